package engine

import (
	"fmt"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// UndoneCheck names the check that a rollback fails for each write that it leaves standing.
const UndoneCheck = "The write is undone"

// Expectation is what a target must read for its change to be undone. A rollback judges it when it is
// planned, and again just before the undo is sent, since the undos before that may change the target too.
type Expectation struct {
	// Of is the write's address and sentence.
	Of Note `json:"of"`
	// Change has no undo. Left is what the write left, and Found the value before the run first wrote there.
	Change approvals.Change `json:"change"`
	Left   value.Optional   `json:"left,omitzero"`
	Found  value.Optional   `json:"found,omitzero"`
	// Deferred is set if the target did not read so when the rollback was planned, and an earlier undo may yet make it.
	Deferred bool `json:"deferred,omitempty"`
}

func (i *Intent) expectation(change approvals.Change, found value.Optional) *Expectation {
	left, seen := i.Seen[change.Target]
	if !seen {
		left = change.Probe.Becomes.Value
	}
	change.Undo = nil
	return &Expectation{Of: Note{i.Write.Step, i.Write.Says}, Change: change, Left: value.Some(left), Found: found}
}

// obstacle says why the target no longer holds what the write left there, or is "".
func (e *Expectation) obstacle(read func(*schemas.Probe) (any, error)) string {
	probe, old := e.Change.Probe, e.Change.Before
	now, err := read(probe)
	if err != nil {
		return "its value cannot be read: " + err.Error()
	}
	if stage := e.Change.WriteBack(); stage != nil {
		if stage.Leaves.Set && probe.Same(stage.Leaves.Value, now) {
			// An earlier rollback stopped between its calls.
			return ""
		}
		if probe.Same(old.Value, now) {
			// A release, as at a restart, leaves the written value in the device.
			kept, err := read(stage.Awaits)
			if err != nil {
				return ""
			}
			old, now = stage.Awaits.Becomes, kept
		}
	}
	switch {
	case old.Set && probe.Same(old.Value, now):
		return hasOldValue
	case probe.Same(e.Left.Value, now):
		return ""
	case e.Found.Set && probe.Same(e.Found.Value, now):
		// It is further back than this write's undo would take it.
		return hasOldValue
	}
	return fmt.Sprintf("it has drifted, and now reads %.200s rather than %.200s", value.JSON(now), value.JSON(e.Left.Value))
}

// expectation is that of the undo which a step of a rollback begins, or nil.
func (t *task) expectation() *Expectation {
	rollback := t.m.state.Pinned.Rollback
	if rollback == nil {
		return nil
	}
	if t.m.expectations == nil {
		t.m.expectations = map[string]*Expectation{}
		for _, undo := range rollback.Undos {
			t.m.expectations[undo.First] = undo.Expects
		}
	}
	return t.m.expectations[t.stepAddr]
}

// skipIfDrifted ends the first step of an undo as skipped, unless its target still holds what the write left there.
func (wt *writeTask) skipIfDrifted() (*End, *exit) {
	expected := wt.expectation()
	if expected == nil {
		return nil, nil
	}
	var unreachable error
	obstacle := expected.obstacle(func(probe *schemas.Probe) (any, error) {
		reading, _ := wt.m.probe(callFor(wt.write), probe, wt.stopped)
		if reading.unreachable {
			unreachable = reading.err
		}
		return reading.value.Value, reading.err
	})
	// The role keeps the step skipped, whatever its target reads later.
	end := &End{Status: StepSkipped, Role: RoleBlock, Error: obstacle}
	switch {
	case wt.stopped():
		return nil, wt.pendingExit()
	case unreachable != nil:
		return nil, failure(wt.stepAddr, fmt.Errorf("not sent, because its target could not be read: %w", unreachable))
	case obstacle == "":
		return nil, nil
	case obstacle != hasOldValue:
		end.Check = &Check{Step: wt.stepAddr, Name: UndoneCheck, Verdict: Fail,
			Finding:  "Not undone: " + expected.Of.Text + ": " + obstacle,
			Evidence: value.Object{"step": expected.Of.Step, "cause": expected.Of.Text + ": " + obstacle}}
	}
	return end, nil
}
