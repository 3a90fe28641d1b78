package engine

import (
	"fmt"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Reversal is the calls that take back one change of a permanent write.
type Reversal struct {
	Write *approvals.Write
	Calls []schemas.Call
	// Stages lie between the calls.
	Stages []schemas.Stage
}

// Rollback works out how to take back the run's permanent writes, newest
// first, and what has to be skipped. current reads a target's value.
func (s *State) Rollback(current func(server string, probe *schemas.Probe) (any, error)) (reversals []Reversal, skipped []Note) {
	// values holds what each target will read once the reversals so far are done.
	values := map[string]any{}
	for _, intent := range slices.Backward(s.permanent) {
		write := intent.Write
		for _, change := range slices.Backward(write.Changes) {
			if first, superseded := intent.superseded[change.Target]; superseded {
				change.Before, change.Undo, change.Stages = first.Before, first.Undo, first.Stages
			}
			obstacle := ""
			switch {
			case len(change.Undo) == 0:
				obstacle = "it cannot be undone"
			case change.Probe == nil && intent.Outcome != Applied:
				obstacle = "it failed, and nothing shows how much of it was applied"
			case change.Probe != nil:
				obstacle = intent.drift(change, values, current)
			}
			if obstacle != "" {
				skipped = append(skipped, Note{write.Step, write.Says + ": " + obstacle})
				continue
			}
			values[change.Target] = change.Before.Value
			reversals = append(reversals, Reversal{write, change.Undo, change.Stages})
		}
	}
	// A write of many targets may meet the same obstacle at each.
	return reversals, slices.Compact(skipped)
}

// supersedeHolds handles a permanent write over a held target: rolling it back must
// restore the original value, not the run's temporary one.
func (s *State) supersedeHolds(intent *Intent) {
	for _, change := range intent.Write.Changes {
		stack := s.holds.byTarget[change.Target]
		if len(stack) == 0 || intent.Outcome != Applied {
			continue
		}
		if intent.superseded == nil {
			intent.superseded = map[string]approvals.Change{}
		}
		intent.superseded[change.Target] = stack[0].Change
	}
}

// drift says why a target no longer holds what the write left there, or "".
func (i *Intent) drift(change approvals.Change, values map[string]any, current func(string, *schemas.Probe) (any, error)) string {
	now, known := values[change.Target]
	if !known {
		var err error
		now, err = current(i.Write.Server, change.Probe)
		if err != nil {
			return "its value cannot be read: " + err.Error()
		}
		values[change.Target] = now
	}
	left, seen := i.Seen[change.Target]
	if !seen {
		left = change.Probe.Becomes.Value
	}
	old := change.Before
	if stage := change.WriteBack(); stage != nil {
		if stage.Leaves.Set && change.Probe.Same(stage.Leaves.Value, now) {
			// An earlier rollback stopped between its calls.
			return ""
		}
		if change.Probe.Same(old.Value, now) {
			// A release, as at a restart, leaves the written value in the device.
			kept, err := current(i.Write.Server, stage.Awaits)
			if err != nil {
				return ""
			}
			old, now = stage.Awaits.Becomes, kept
		}
	}
	switch {
	case old.Set && change.Probe.Same(old.Value, now):
		return "it has its old value already"
	case !change.Probe.Same(left, now):
		return fmt.Sprintf("it has drifted, and now reads %.200s rather than %.200s", value.JSON(now), value.JSON(left))
	}
	return ""
}
