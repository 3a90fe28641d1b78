package service

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nmcp/internal/building/sim/framework"
)

const testToken = "test-token"

// memory is a Host that stores nothing.
type memory struct{ station *framework.Station }

func (memory) Token() (string, error)             { return testToken, nil }
func (memory) Accepts(token string) (bool, error) { return token == testToken, nil }

func (m memory) Read(look func(*framework.Station)) error {
	look(m.station)
	return nil
}

func (m memory) Write(_ Change, apply func(*framework.Station)) error { return m.Read(apply) }

// fixture is the small station that the recorded exchanges were made on.
func fixture() *framework.Station {
	station := framework.NewStation("demo", "Stub-0000", time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC))
	station.OlderSpellings = true
	drivers := station.Root.Add("Drivers", "driver:DriverContainer")
	points := drivers.Add("BacnetNetwork", "bacnet:BacnetNetwork").Add("AHU$2d1", "bacnet:BacnetDevice").
		Add("points", "bacnet:BacnetPointDeviceExt")
	sensor := func(name string, reads float64, flags ...string) {
		point := points.AddPoint(name, framework.Numeric).Point
		point.Flags, point.Proxy = flags, &framework.Proxy{Read: func(time.Time) framework.Value { return framework.Number(reads) }}
	}
	sensor("Zone$20Temp", 72.4)
	sensor("SupplyTemp", 0, "fault", "stale")
	points.AddWritable("ZoneSetpoint", framework.Numeric).Point.Write(framework.Fallback, framework.Number(70))
	points.AddWritable("FanCmd", framework.Boolean)
	drivers.Add("sandbox", "baja:Folder").AddWritable("N1", framework.Numeric).Handle = 0x10f
	return station
}

// recorded reads a recording of the real server, which is kept beside the repository.
func recorded(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "..", "shared", "niagara", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("there is no ../shared/niagara/%s beside the repository", name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return v
}

func post(handler http.Handler, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/nmcp", strings.NewReader(body))
	request.Header.Set(tokenHeader, testToken)
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	return reply
}

func TestRecordedExchanges(t *testing.T) {
	station, readOnly, count := fixture(), true, 0
	for line := range bytes.Lines(recorded(t, "exchanges.jsonl")) {
		exchange := decode[struct {
			Name     string
			Method   string `json:"http_method"`
			Headers  map[string]string
			Request  json.RawMessage
			Status   int
			Response any
		}](t, line)
		readOnly = readOnly && exchange.Name != "point-write"
		settings, body := Settings{ReadOnly: readOnly}, string(exchange.Request)
		switch exchange.Name {
		case "missing-agent", "unapproved-agent", "children-silent-truncation":
			settings.RequireAgent, settings.RequireApprovedAgent = true, true
			settings.ApprovedAgents, settings.MaxResults = []string{"nmcp-cli"}, 2
		case "empty-body":
			body = ""
		case "batch-rejected": // the reply quotes the body, which was sent with spaces
			body = strings.NewReplacer(":", ": ", ",", ", ").Replace(body)
		}
		request := httptest.NewRequest(exchange.Method, "/nmcp", strings.NewReader(body))
		for name, text := range exchange.Headers {
			request.Header.Set(name, text)
		}
		reply := httptest.NewRecorder()
		Handler(memory{station}, settings).ServeHTTP(reply, request)
		if diff := cmp.Diff(exchange.Response, decode[any](t, reply.Body.Bytes())); diff != "" || reply.Code != exchange.Status {
			t.Errorf("%s: status %d, want %d (-real +simulated):\n%s", exchange.Name, reply.Code, exchange.Status, diff)
		}
		count++
	}
	if count == 0 {
		t.Error("no exchange was replayed")
	}
}

func TestToolsHaveTheRealSchemas(t *testing.T) {
	type listing struct {
		Tools []struct {
			Name        string
			InputSchema any
		}
	}
	want := decode[listing](t, recorded(t, "tools-list.json"))
	reply := post(Handler(memory{fixture()}, Settings{}), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	if diff := cmp.Diff(want, decode[struct{ Result listing }](t, reply.Body.Bytes()).Result); diff != "" {
		t.Errorf("(-real +simulated):\n%s", diff)
	}
}
