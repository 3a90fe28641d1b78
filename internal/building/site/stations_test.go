package site_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim"
	"nmcp/internal/building/site"
	"nmcp/internal/expression"
	"nmcp/internal/value"
)

const network = "station:|slot:/Drivers/BacnetNetwork"

// sleepTool is how a test moves the simulated station's clock.
const sleepTool = "sleep"

// simulated reads the simulated station through its tools, and fails the test at any that is not a read.
func simulated(t testing.TB, scenario sim.Scenario, faults ...string) site.ReadFunc {
	t.Helper()
	for _, text := range faults {
		fault, err := sim.ParseFault(text)
		must(t, err)
		scenario.Faults = append(scenario.Faults, fault)
	}
	dir := t.TempDir()
	must(t, sim.Reset(dir, scenario))
	station, err := sim.Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = station.Close() })
	transport, token := station.Transport(), station.Token()
	const reads = " station.info history.list equipment.status alarm.query wiresheet.links component.search component.children component.slots component.read "
	return func(ctx context.Context, tool string, args map[string]any) (any, error) {
		if tool == sleepTool {
			return nil, station.AdvanceTo(station.Now().Add(args["for"].(time.Duration)))
		}
		if !strings.Contains(reads, " "+strings.TrimPrefix(tool, "nmcp.")+" ") && args["action"] != "forceRead" {
			t.Errorf("discovery called %s", tool)
		}
		body := value.JSON(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": args}})
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, sim.URL, bytes.NewReader([]byte(body)))
		request.Header.Set("X-MCP-Token", token)
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		var reply struct {
			Result struct {
				Content []struct{ Text string }
				IsError bool
			}
		}
		must(t, json.NewDecoder(response.Body).Decode(&reply))
		if reply.Result.IsError {
			return nil, errors.New(reply.Result.Content[0].Text)
		}
		return value.Decode([]byte(reply.Result.Content[0].Text))
	}
}

// madeUp is a station of the points listed, as "Folder/Device/Name | TYPE | facets | tags", that cuts its lists at limit.
type madeUp struct {
	limit    int
	types    map[string]string
	children map[string][]string
	slots    map[string]map[string]any
}

func newMadeUp(t testing.TB, limit int, lines ...string) *madeUp {
	s := &madeUp{limit: limit, types: map[string]string{}, children: map[string][]string{}, slots: map[string]map[string]any{}}
	s.types["station:|slot:/Drivers"] = "DriverContainer"
	for _, line := range lines {
		fields := strings.Split(line+" |  | ", " | ")
		ord, names := "station:|slot:/Drivers", strings.Split(fields[0], "/")
		for i, name := range names {
			parent := ord
			ord += "/" + evaluate(t, map[string]any{"name": name}, "slotEscape(site.name)").(string)
			if s.types[ord] == "" {
				s.types[ord], s.children[parent] = "Folder", append(s.children[parent], ord)
			}
			if i+1 < len(names) && names[i+1] == "points" {
				s.types[ord] = "BacnetDevice"
			}
		}
		s.types[ord], s.slots[ord] = fields[1], map[string]any{"facets": fields[2], "out": "50.00 {ok}"}
		for tag := range strings.FieldsSeq(fields[3]) {
			s.slots[ord]["h4$3a"+tag] = "M"
		}
	}
	return s
}

func (s *madeUp) describe(ords []string, limit int) (list []any) {
	for _, ord := range ords[:min(limit, len(ords))] {
		list = append(list, map[string]any{"ord": ord, "name": ord[strings.LastIndex(ord, "/")+1:], "type": s.types[ord]})
	}
	return list
}

func (s *madeUp) subtree(ord string) []string {
	all := []string{ord}
	for _, child := range s.children[ord] {
		all = append(all, s.subtree(child)...)
	}
	return all
}

func (s *madeUp) read(_ context.Context, tool string, args map[string]any) (any, error) {
	ord, _ := args["ord"].(string)
	if root, ok := args["root"].(string); ok {
		ord = root
	}
	if ord != "" && s.types[ord] == "" {
		return nil, errors.New("ORD not found: " + ord)
	}
	return map[string]any{
		"nmcp.station.info":       func() any { return map[string]any{"stationName": "MadeUp", "hostId": "1"} },
		"nmcp.history.list":       func() any { return map[string]any{"limit": s.limit} },
		"nmcp.alarm.query":        func() any { return map[string]any{} },
		"nmcp.component.search":   func() any { return map[string]any{"components": s.describe(s.subtree(ord), s.limit)} },
		"nmcp.component.children": func() any { return map[string]any{"children": s.describe(s.children[ord], s.limit)} },
		"nmcp.component.slots":    func() any { return map[string]any{"slots": s.describe(s.children[ord], len(s.types))} },
		"nmcp.component.read":     func() any { return map[string]any{"summary": s.slots[ord]} },
	}[tool].(func() any)(), nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func discover(t testing.TB, read site.ReadFunc, options site.Options) *site.Site {
	t.Helper()
	options.Sleep = func(d time.Duration) {
		_, err := read(t.Context(), sleepTool, map[string]any{"for": d})
		must(t, err)
	}
	found, err := site.Discover(t.Context(), read, options)
	must(t, err)
	return found
}

func load(t testing.TB, text string) *site.Site {
	t.Helper()
	loaded, faults := site.Load("site.yaml", []byte(text))
	if faults.Invalid() {
		t.Fatal(faults)
	}
	return loaded
}

func evaluate(t testing.TB, v map[string]any, source string) any {
	t.Helper()
	compiled, err := expression.Compile(source)
	must(t, err)
	result, err := compiled.Eval(expression.Env{Names: map[string]any{"site": v, "e": v["equipment"], "questions": v["questions"]}})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return result
}

// expect takes lines of "EXPRESSION => JSON", in which e is site.equipment and questions are the site's.
func expect(t *testing.T, s *site.Site, lines string) {
	t.Helper()
	v := s.Value()
	v["questions"], _ = value.Normalize(append([]site.Question{}, s.Questions...))
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		source, text, _ := strings.Cut(line, " => ")
		want, err := value.Decode([]byte(strings.ReplaceAll(text, "~", network)))
		must(t, err)
		if got := evaluate(t, v, source); value.JSON(got) != value.JSON(want) {
			t.Errorf("%s\n got %s\nwant %s", strings.TrimSpace(source), value.JSON(got), value.JSON(want))
		}
	}
}
