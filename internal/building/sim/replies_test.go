package sim_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// reply is a call to nMCP's real code, on classes that follow Niagara's API, and its result.
type reply struct {
	Case, Tool string
	Arguments  map[string]any
	IsError    bool
	Result     map[string]any
}

// caseFaults make the simulated building like the one that a case was recorded in.
var caseFaults = map[string]string{
	"status-suffix-restore": "VAV-101/HTG-SP:no-priority-array VAV-101/HTG-SP:never-polled",
	"no-prioritized-slot":   "VAV-101/HTG-SP:no-priority-array VAV-101/HTG-SP:never-polled",
	"down-left-held":        "VAV-102:down",
	"rollback-level-10":     "VAV-102/HTG-SP:no-priority-array",
}

// simulatedNames turns the recording's ORDs and history IDs into the simulator's.
var simulatedNames = strings.NewReplacer("BacnetNetwork/VAV", "BacnetNetwork/MSTP1/VAV", "/Rig/", "/SimulatedBuilding/")

// recordedReplies reads the recording, which is kept beside the repository, case by case.
func recordedReplies(t *testing.T) map[string][]reply {
	t.Helper()
	data, err := os.ReadFile("../../../../shared/niagara/replies.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("there is no ../shared/niagara/replies.jsonl beside the repository")
	}
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string][]reply{}
	for line := range bytes.Lines(data) {
		var r reply
		err := json.Unmarshal([]byte(simulatedNames.Replace(string(line))), &r)
		if err != nil {
			t.Fatal(err)
		}
		cases[r.Case] = append(cases[r.Case], r)
	}
	if len(cases) == 0 {
		t.Fatal("the recording is empty")
	}
	return cases
}

func TestRecordedReplies(t *testing.T) {
	for name, replies := range recordedReplies(t) {
		t.Run(name, func(t *testing.T) {
			r := replay{client: faulty(t, caseFaults[name])}
			for i, recorded := range replies {
				r.prepare(recorded, i)
				r.repeat(recorded, i)
			}
		})
	}
}

// replay repeats the calls of one case.
type replay struct {
	*client
	// outputs are the spellings of a point's output so far. In the recording an
	// output lags behind a write, so it may match an earlier one.
	outputs []string
}

// prepare does what happened to the recorded station between two calls.
func (r *replay) prepare(recorded reply, i int) {
	const folder = sandbox + "/Thermostat"
	switch {
	case recorded.Case == "transient-links" && i == 0:
		r.apply(
			create(sandbox, "Thermostat", "baja:Folder"),
			create(folder, "HeatCall", "kitControl:LessThan"),
			create(folder, "HeatCmd", "control:BooleanWritable"),
			operation{"type": "link", "from": folder + "/HeatCall/out", "to": folder + "/HeatCmd/in10"})
	case recorded.Case == "transient-links" && recorded.Result["linkCount"] == 0.0:
		r.restart()
	}
	output := outputIn(recorded.Result)
	if strings.Contains(output, "{") && !strings.Contains(output, "stale") {
		r.forceRead(recorded.Result["ord"].(string))
	}
}

func outputIn(result map[string]any) string {
	summary, _ := result["summary"].(map[string]any)
	output, isSlot := summary["out"].(string)
	if !isSlot {
		output, _ = result["raw"].(string)
	}
	return output
}

func (r *replay) repeat(recorded reply, i int) {
	var args []any
	for name, v := range recorded.Arguments {
		switch name {
		case "startTime":
			v = r.Now().Add(-time.Hour).UnixMilli()
		case "endTime":
			v = r.Now().UnixMilli()
		}
		args = append(args, name, v)
	}
	simulated, isError := r.try(strings.TrimPrefix(recorded.Tool, "nmcp."), args...)
	where := fmt.Sprintf("call %d, %s", i+1, recorded.Tool)
	r.equal(where+": isError", isError, recorded.IsError)
	r.outputs = append(r.outputs, spelling(outputIn(simulated)))
	if recorded.Tool == "nmcp.point.override" || recorded.Tool == "nmcp.point.write" {
		r.outputs = append(r.outputs, spelling(outputIn(r.call("point.read", "ord", recorded.Arguments["ord"]))))
	}
	if recorded.Tool == "nmcp.point.read" && simulated["raw"] != recorded.Result["raw"] {
		// The status goes with the output, which is compared by itself.
		r.matches(where+": raw", simulated["raw"], fmt.Sprintf("%s {%s}.*", simulated["value"], simulated["status"]))
		simulated["status"] = recorded.Result["status"]
	}
	r.compare(where, "", recorded.Result, simulated)
}

var (
	figure    = regexp.MustCompile(`\d+`)
	boolean   = regexp.MustCompile(`^(true|false) {|^(true|false)$`)
	dataValue = regexp.MustCompile(`=[^,]*`)
	timestamp = regexp.MustCompile(`^\d\d-\w{3}-\d\d \d+:\d\d [AP]M \w+$`)
)

// spelling is a text without the figures and states that the recording invented.
func spelling(text string) string {
	text = timestamp.ReplaceAllString(text, "TIMESTAMP")
	text = figure.ReplaceAllString(text, "N")
	return boolean.ReplaceAllString(text, "BOOLEAN")
}

func (r *replay) compare(where, key string, recorded, simulated any) {
	if fmt.Sprintf("%T", recorded) != fmt.Sprintf("%T", simulated) {
		r.Errorf("%s is %#v, and was recorded as %#v", where, simulated, recorded)
		return
	}
	switch recorded := recorded.(type) {
	case map[string]any:
		r.compareObjects(where, recorded, simulated.(map[string]any))
	case []any:
		r.compareLists(where, key, recorded, simulated.([]any))
	case string:
		r.compareTexts(where, key, recorded, simulated.(string))
	case bool:
		r.equal(where, simulated, recorded)
	}
}

func (r *replay) compareObjects(where string, recorded, simulated map[string]any) {
	both := maps.Clone(recorded)
	maps.Copy(both, simulated)
	for key := range both {
		want, isRecorded := recorded[key]
		got, isSimulated := simulated[key]
		// The two buildings differ in which points have tags, histories and alarms.
		switch {
		case isRecorded && isSimulated:
			r.compare(where+"."+key, key, want, got)
		case strings.HasPrefix(key, "h4$3a"):
			r.equal(where+"."+key, r.slot("VAV_201/BoxFlow", "h4$3apoint"), want)
		case isRecorded || !strings.HasSuffix(key, "Interval"):
			r.Errorf("%s.%s: recorded %t, simulated %t", where, key, isRecorded, isSimulated)
		}
	}
}

func (r *replay) compareLists(where, key string, recorded, simulated []any) {
	count := len(recorded)
	switch key {
	case "alarms": // only the oldest are from the same point
		count = 1
	case "records":
		count = min(count, 3)
	default:
		r.equal(where+": length", len(simulated), count)
	}
	if len(simulated) < count || count == 0 && len(simulated) > 0 {
		r.Errorf("%s has %d items, and was recorded with %d", where, len(simulated), len(recorded))
		return
	}
	for i := range count {
		r.compare(fmt.Sprintf("%s[%d]", where, i), key, recorded[i], simulated[i])
	}
}

func (r *replay) compareTexts(where, key, recorded, simulated string) {
	switch key {
	case "out", "raw":
		// More of the simulator's points print a facet after their status.
		want := spelling(recorded)
		if !slices.ContainsFunc(r.outputs, func(output string) bool { return strings.HasPrefix(output, want) }) {
			r.Errorf("%s has been %q, and was recorded as %q", where, r.outputs, recorded)
		}
	case "data":
		r.equal(where, dataValue.ReplaceAllString(simulated, ""), dataValue.ReplaceAllString(recorded, ""))
	case "ackState", "alarmClass": // the building's own
	default:
		r.equal(where, spelling(simulated), spelling(recorded))
	}
}
