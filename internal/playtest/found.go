package playtest

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Reader makes a read call, apart from the run.
type Reader func(server string, call schemas.Call) (any, error)

// Found remembers what temporary writes are about to touch. It makes its own
// reads, so it does not take the engine's word for a restore.
type Found struct {
	read    Reader
	station *sim.Station
	targets map[string]target
	// changed holds the state calls of permanent writes, which are meant to leave a difference.
	changed map[string]bool
}

type target struct {
	write *approvals.Write
	probe *schemas.Probe
	facts map[string]any
}

// NewFound remembers nothing yet.
func NewFound(read Reader, station *sim.Station) *Found {
	return &Found{read: read, station: station, targets: map[string]target{}, changed: map[string]bool{}}
}

// Note looks at the targets of a write that has yet to be sent.
func (f *Found) Note(write *approvals.Write) {
	for _, change := range write.Changes {
		switch _, known := f.targets[change.Target]; {
		case change.Probe == nil:
		case !write.Temporary:
			f.changed[value.Digest(write.Server, change.Probe.Call)] = true
		case !known:
			t := target{write: write, probe: change.Probe}
			t.facts = f.look(t)
			f.targets[change.Target] = t
		}
	}
}

// The facts about a target, besides a point's slots.
const (
	itsValue  = "its value"
	keptValue = "the value that its controller keeps"
)

var prioritySlot = regexp.MustCompile(`^(in\d+|fallback)$`)

func mustCompile(source string) *expression.Expr {
	compiled, err := expression.Compile(source)
	if err != nil {
		panic(err)
	}
	return compiled
}

// slotValue is the value in a slot's text. What cannot be read is null, before and after.
func slotValue(slot any) any {
	if text, isText := slot.(string); isText {
		return niagara.ParseReading(text).Value
	}
	return slot
}

// look reads a target and, if it is a station's point, its whole priority array.
func (f *Found) look(t target) map[string]any {
	result, err := f.read(t.write.Server, t.probe.Call)
	facts := map[string]any{}
	if err == nil {
		facts[itsValue], err = t.probe.Value(result)
	}
	if err != nil {
		return map[string]any{itsValue: "unreadable: " + err.Error()}
	}
	fields, _ := result.(map[string]any)
	slots, _ := fields["summary"].(map[string]any)
	if slots["fallback"] == nil {
		return facts
	}
	for name, slot := range slots {
		if prioritySlot.MatchString(name) {
			facts["its slot "+name] = slotValue(slot)
		}
	}
	// The point's output may be stale or old, so the simulator is asked what the controller really has.
	kept, keeps, err := f.station.Kept(value.Text(fields["ord"]))
	switch {
	case err != nil:
		facts[keptValue] = "unreadable: " + err.Error()
	case keeps:
		facts[keptValue] = math.Round(kept*100) / 100
	}
	return facts
}

// Differences reads every target again, and lists what is not as it was found.
func (f *Found) Differences() (problems []Problem) {
	for _, key := range slices.Sorted(maps.Keys(f.targets)) {
		t := f.targets[key]
		if f.changed[value.Digest(t.write.Server, t.probe.Call)] {
			continue
		}
		now := f.look(t)
		var details []string
		for _, name := range slices.Sorted(maps.Keys(t.facts)) {
			if was, is := t.facts[name], now[name]; !t.probe.Same(was, is) && (name != keptValue || !near(was, is)) {
				details = append(details, fmt.Sprintf("%s was %s and is now %s", name, shown(was), shown(is)))
			}
		}
		if details != nil {
			problems = append(problems, Problem{Message: "not as found after: " + t.write.Says, Details: details})
		}
	}
	return problems
}

// near allows for a controller's loop, which moves the value between the plan's reading and ours.
func near(a, b any) bool {
	first, isNumber := value.Float(a)
	second, bothNumbers := value.Float(b)
	return isNumber && bothNumbers && math.Abs(first-second) <= max(1, 0.02*math.Abs(first))
}
