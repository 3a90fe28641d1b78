package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim"
	"nmcp/internal/building/sim/framework"
)

const (
	network = "station:|slot:/Drivers/BacnetNetwork"
	sandbox = "station:|slot:/Drivers/sandbox"
)

// client reaches a station as a plan does: through its tools, on its clock.
type client struct {
	testing.TB
	*sim.Station
	transport http.RoundTripper
	token     string
}

func open(t testing.TB, dir string) *client {
	t.Helper()
	station, err := sim.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = station.Close() })
	return &client{t, station, station.Transport(), station.Token()}
}

func build(t testing.TB, scenario sim.Scenario, faults ...string) *client {
	t.Helper()
	for _, text := range faults {
		fault, err := sim.ParseFault(text)
		if err != nil {
			t.Fatal(err)
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
	dir := t.TempDir()
	if err := sim.Reset(dir, scenario); err != nil {
		t.Fatal(err)
	}
	return open(t, dir)
}

func toolCall(tool string, args ...any) string {
	arguments := map[string]any{}
	for i := 0; i < len(args); i += 2 {
		arguments[args[i].(string)] = args[i+1]
	}
	data, _ := json.Marshal(arguments)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nmcp.%s","arguments":%s}}`, tool, data)
}

// call takes its arguments as name, value, name, value.
func (c *client) call(tool string, args ...any) map[string]any {
	c.Helper()
	result, isError := c.try(tool, args...)
	if isError {
		c.Fatalf("%s %v: %v", tool, args, result)
	}
	return result
}

// try is call for a tool that may refuse.
func (c *client) try(tool string, args ...any) (result map[string]any, isError bool) {
	c.Helper()
	request, _ := http.NewRequest(http.MethodPost, sim.URL, strings.NewReader(toolCall(tool, args...)))
	request.Header.Set("X-MCP-Token", c.token)
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || len(reply.Result.Content) != 1 {
		c.Fatalf("%s %v: status %d, %+v, %v", tool, args, response.StatusCode, reply, err)
	}
	if err := json.Unmarshal([]byte(reply.Result.Content[0].Text), &result); err != nil {
		c.Fatal(err)
	}
	return result, reply.Result.IsError
}

// ord turns a name such as VAV-101/SA-F into its ORD in the default layout.
func ord(name string) string {
	trunk := map[string]string{"VAV-1": "/MSTP1", "VAV_2": "/MSTP2"}[name[:5]]
	return network + trunk + "/" + strings.ReplaceAll(strings.Replace(name, "/", "/points/", 1), "-", "$2d")
}

func (c *client) raw(name string) string {
	return c.call("point.read", "ord", ord(name))["raw"].(string)
}

func (c *client) slot(name, slot string) any {
	return c.slots(ord(name))[slot]
}

func (c *client) slots(ord string) map[string]any {
	return c.call("component.read", "ord", ord)["summary"].(map[string]any)
}

// forceRead has a point read from its controller, and waits for the answer.
func (c *client) forceRead(ord string) {
	c.call("component.invokeAction", "ord", ord+"/proxyExt", "action", "forceRead")
	c.wait(framework.ReadDelay)
}

// operation is one step of a wiresheet.
type operation = map[string]any

func create(parent, name, componentType string) operation {
	return operation{"type": "createComponent", "parentOrd": parent, "name": name, "componentType": componentType}
}

// apply fails the test unless the station says that it applied every operation.
func (c *client) apply(operations ...operation) {
	c.Helper()
	result := c.call("wiresheet.apply", "rootOrd", sandbox, "dryRun", false, "strict", false, "operations", operations)
	if result["applied"] != float64(len(operations)) {
		c.Fatalf("not everything was applied: %v", result)
	}
}

func (c *client) restart() {
	c.Helper()
	err := c.Restart()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) parse(text any) float64 {
	c.Helper()
	number, err := strconv.ParseFloat(text.(string), 64)
	if err != nil {
		c.Fatal(err)
	}
	return number
}

func (c *client) number(name string) float64 {
	return c.parse(c.call("point.read", "ord", ord(name))["value"])
}

func (c *client) hold(name string, v any) { c.call("point.override", "ord", ord(name), "value", v) }

func (c *client) release(name string) {
	c.call("component.invokeAction", "ord", ord(name), "action", "auto")
}

func (c *client) wait(d time.Duration) {
	c.Helper()
	if err := c.AdvanceTo(c.Now().Add(d)); err != nil {
		c.Fatal(err)
	}
}

// mean averages a point over the next minute.
func (c *client) mean(name string) (mean float64) {
	const samples = 12
	for range samples {
		c.wait(time.Minute / samples)
		mean += c.number(name) / samples
	}
	return mean
}

func (c *client) near(what string, got, want, tolerance float64) {
	c.Helper()
	if !(got >= want-tolerance && got <= want+tolerance) {
		c.Errorf("%s is %.2f, want %g ± %g", what, got, want, tolerance)
	}
}

func (c *client) equal(what string, got, want any) {
	c.Helper()
	if got != want {
		c.Errorf("%s is %#v, want %#v", what, got, want)
	}
}
