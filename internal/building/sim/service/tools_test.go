package service

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim/framework"
)

var shorthand = strings.NewReplacer("~", driversOrd, "^", driversOrd+"/BacnetNetwork/AHU$2d1/points")

func use(t *testing.T, handler http.Handler, tool, arguments string) string {
	t.Helper()
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nmcp.%s","arguments":%s}}`, tool, arguments)
	reply := decode[struct {
		Result struct {
			Content []struct{ Text string }
		}
	}](t, post(handler, body).Body.Bytes()).Result
	if len(reply.Content) != 1 {
		t.Fatalf("%s %s has no result", tool, arguments)
	}
	return reply.Content[0].Text
}

// TestTranscript runs testdata/quirks.txt on one station, in order.
func TestTranscript(t *testing.T) {
	script, err := os.ReadFile("testdata/quirks.txt")
	if err != nil {
		t.Fatal(err)
	}
	handler, used := Handler(memory{furnished()}, Settings{}), map[string]bool{}
	var reply, last string
	for line := range bytes.Lines(script) {
		verb, rest, _ := strings.Cut(shorthand.Replace(strings.TrimSpace(string(line))), " ")
		switch verb {
		case "", "#":
		case "has":
			if !strings.Contains(reply, rest) {
				t.Errorf("%s\ngave %s\nwant %s", last, reply, rest)
			}
		default:
			reply = use(t, handler, verb, rest)
			last, used[verb] = verb+" "+rest, true
		}
	}
	for _, tool := range tools {
		if !used[tool.name] {
			t.Errorf("the transcript never calls %s", tool.name)
		}
	}
}

func TestTwelveToolsAreRefusedInReadOnlyMode(t *testing.T) {
	handler := Handler(memory{fixture()}, Settings{ReadOnly: true})
	refused := func(arguments string) (count int) {
		for _, tool := range tools {
			if text := use(t, handler, tool.name, arguments); strings.Contains(text, "read-only mode") {
				count++
			}
		}
		return count
	}
	for arguments, want := range map[string]int{`{"dryRun":false}`: 12, `{"dryRun":"yes"}`: 12, `{}`: 10, `{"dryRun":"TRUE","debug":true}`: 7} {
		if got := refused(arguments); got != want {
			t.Errorf("with %s, %d tools are refused, want %d", arguments, got, want)
		}
	}
}

// A write is stored before it runs, so one that panicked would do so at every later opening.
func TestOddArgumentsGetAnAnswer(t *testing.T) {
	odd := []string{
		`null`, `true`, `-1`, `0`, `1e300`, `9223372036854775807`, `""`, `"x"`, `"~"`, `"~/"`, `"^/ZoneSetpoint"`, `"/demo/Zone"`, `{}`, `[]`,
		`[null,1,{}]`, `[{"type":"link","from":"~","to":"~"}]`, `[{"type":"setSlot","componentOrd":"~/sandbox/N1","slot":"in","value":{}}]`,
	}
	handler, names := Handler(memory{furnished()}, Settings{}), regexp.MustCompile(`(\w+)(\*?)\S*`)
	for _, tool := range tools {
		arguments := names.FindAllStringSubmatch(tool.arguments, -1)
		for _, varied := range arguments {
			for _, v := range odd {
				given := map[string]json.RawMessage{"dryRun": []byte("false")}
				for _, other := range arguments {
					if other[2] == "*" {
						given[other[1]] = []byte(shorthand.Replace(`"^/ZoneSetpoint"`))
					}
				}
				given["id"], given[varied[1]] = []byte(`"/demo/Zone"`), []byte(shorthand.Replace(v))
				encoded, _ := json.Marshal(given)
				if text := use(t, handler, tool.name, string(encoded)); !json.Valid([]byte(text)) {
					t.Errorf("%s %s gave %s", tool.name, encoded, text)
				}
			}
		}
	}
}

// furnished is the fixture with a schedule, a history, an alarm and a secret.
func furnished() *framework.Station {
	station := fixture()
	drivers, zone := station.Find(driversOrd), station.Find(shorthand.Replace("^/Zone$20Temp"))
	drivers.Add("Hours", "schedule:BooleanSchedule").Schedule = &framework.Schedule{
		Occupied: func(at time.Time) bool { return at.Hour() < 18 },
		Next:     func(at time.Time) time.Time { return at.Add(6 * time.Hour) },
	}
	station.AddHistory(&framework.History{ID: "/demo/Zone", Point: zone.Point, Interval: time.Minute, Capacity: 600, Since: station.Now().AddDate(0, 0, -1)})
	station.Alarms = []*framework.Alarm{{At: station.Now(), Source: "local:|" + zone.Ord, Class: "HVAC", Priority: 255}}
	station.Root.Add("Hidden", "baja:Folder").Set("keypadLabel", "String", "Lobby")
	return station
}
