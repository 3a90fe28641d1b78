package playtest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"nmcp/approvals"
	"nmcp/internal/building/sim"
	"nmcp/internal/playtest"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// maximumFlow is 1,000 cfm in its controller, and reads 0 because nothing polls it.
const maximumFlow = "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/CLG$2dMAXFLOW"

func callStation(t *testing.T, station *sim.Station, call schemas.Call) (any, error) {
	t.Helper()
	arguments, _ := json.Marshal(call.Args)
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, call.Tool, arguments)
	request, _ := http.NewRequest(http.MethodPost, sim.URL, strings.NewReader(body))
	request.Header.Set("X-MCP-Token", station.Token())
	response, err := station.Transport().RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	if err != nil {
		return nil, err
	}
	return value.Decode([]byte(reply.Result.Content[0].Text))
}

func TestAStalePointDoesNotHideWhatItsControllerKeeps(t *testing.T) {
	for name, test := range map[string]struct {
		overrides []any
		want      string
	}{
		"the test value is left":        {[]any{800, nil}, "the value that its controller keeps was 1000 and is now 800"},
		"the stale 0 is written back":   {[]any{800, 0, nil}, "the value that its controller keeps was 1000 and is now 0"},
		"the old value is written back": {[]any{800, 1000, nil}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			station, err := sim.Open(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			defer station.Close()
			read := func(_ string, call schemas.Call) (any, error) { return callStation(t, station, call) }
			probe := &schemas.Probe{
				Call:       schemas.Call{Tool: "nmcp.component.read", Args: value.Object{"ord": maximumFlow}},
				Expression: "result.summary.in8",
			}
			found := playtest.NewFound(read, station)
			found.Note(&approvals.Write{Temporary: true, Changes: []approvals.Change{{Target: maximumFlow, Probe: probe}}})

			for _, v := range test.overrides {
				_, err := callStation(t, station, schemas.Call{Tool: "nmcp.point.override", Args: value.Object{"ord": maximumFlow, "value": v}})
				if err != nil {
					t.Fatal(err)
				}
			}

			var details []string
			for _, problem := range found.Differences() {
				details = append(details, problem.Details...)
			}
			if got := strings.Join(details, "; "); got != test.want {
				t.Errorf("the differences are %q, want %q", got, test.want)
			}
		})
	}
}
