package engine

import (
	"cmp"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// ChangeRef names one change of one of a run's permanent writes. Both are counted from 0, the writes in the order that they ended.
type ChangeRef struct {
	Write  int `json:"write"`
	Change int `json:"change"`
}

// Reversal is the calls that take back one change of a permanent write.
type Reversal struct {
	Of    ChangeRef
	Write *approvals.Write
	Calls []schemas.Call
	// Stages lie between the calls.
	Stages []schemas.Stage
	// Expects is nil if the target cannot be read.
	Expects *Expectation
}

// Skip is a write that a rollback does not undo.
type Skip struct {
	Note
	// Stands is set unless the write is known to be gone already.
	Stands bool
}

// The reasons for skipping a write that is gone already.
const (
	hasOldValue = "it has its old value already"
	wasUndone   = "an earlier rollback has undone it"
)

// ReadTarget reads the value that a write's target has now.
type ReadTarget func(write *approvals.Write, probe *schemas.Probe) (any, error)

// Rollback works out how to take back the run's permanent writes, newest first,
// and what has to be skipped. undone lists what earlier rollbacks have taken back.
func (s *State) Rollback(current ReadTarget, undone ...ChangeRef) (reversals []Reversal, skipped []Skip) {
	// values holds what each target will read once the reversals so far are done.
	values := map[string]any{}
	setups := map[string][]schemas.Call{}
	var undoing overlaps
	found := s.valuesFound()
	isUndone := map[ChangeRef]bool{}
	for _, ref := range undone {
		isUndone[ref] = true
	}
	for i, permanent := range slices.Backward(s.permanent) {
		intent := permanent.intent()
		write := intent.Write
		for j, change := range slices.Backward(intent.changesToUndo()) {
			ref := ChangeRef{Write: i, Change: j}
			obstacle := ""
			var expects *Expectation
			switch {
			case len(change.Undo) == 0:
				obstacle = cmp.Or(change.NoUndo, "it cannot be undone")
			case isUndone[ref]:
				obstacle = wasUndone
			case !Overrides(write.Setup, setups[write.Server]):
				obstacle = "it needs a session in which less is set up, so roll back again once this is done"
			case change.Probe != nil:
				expects = intent.expectation(change, found[change.Target])
				obstacle = expects.obstacle(func(probe *schemas.Probe) (any, error) {
					if predicted, isKnown := values[change.Target]; isKnown && probe == change.Probe {
						return predicted, nil
					}
					return current(write, probe)
				})
				if obstacle != "" && undoing.mayChange(write.Server, change) {
					obstacle, expects.Deferred = "", true
				}
			case intent.Outcome != Applied:
				obstacle = "it failed, and nothing shows how much of it was applied"
			}
			if obstacle != "" {
				stands := obstacle != hasOldValue && obstacle != wasUndone
				skipped = append(skipped, Skip{Note{write.Step, write.Says + ": " + obstacle}, stands})
				continue
			}
			values[change.Target], setups[write.Server] = change.Before.Value, write.Setup
			reversals = append(reversals, Reversal{ref, write, change.Undo, change.Stages, expects})
			undoing.add(write.Server, change)
		}
	}
	// A write of many targets may meet the same obstacle at each.
	return reversals, slices.Compact(skipped)
}

// changesToUndo is the write's changes, each going back to what the run found rather than to a temporary value.
func (i *Intent) changesToUndo() []approvals.Change {
	changes := slices.Clone(i.Write.Changes)
	for j, change := range changes {
		if first, superseded := i.superseded[change.Target]; superseded {
			changes[j].Before, changes[j].Undo, changes[j].Stages = first.Before, first.Undo, first.Stages
			changes[j].NoUndo = first.NoUndo
		}
	}
	return changes
}

// valuesFound holds, by target, the value before the run's first permanent write to it.
func (s *State) valuesFound() map[string]value.Optional {
	found := map[string]value.Optional{}
	for _, write := range slices.Backward(s.permanent) {
		for _, change := range slices.Backward(write.intent().changesToUndo()) {
			found[change.Target] = change.Before
		}
	}
	return found
}

// PermanentWrites counts the permanent writes that were applied, or may have been in part.
func (s *State) PermanentWrites() int { return len(s.permanent) }

// UndoProgress says how far a rollback has got. begun lists the changes for which it may have sent
// a call, and finished those for which every call was applied.
func (s *State) UndoProgress() (begun, finished []ChangeRef) {
	if s.Pinned.Rollback == nil {
		return nil, nil
	}
	outcomes := map[string]Outcome{}
	for _, write := range s.permanent {
		outcomes[write.step] = write.outcome()
	}
	for _, intent := range s.Unresolved() {
		outcomes[intent.Write.Step] = intent.Outcome
	}
	for _, undo := range s.Pinned.Rollback.Undos {
		if _, sent := outcomes[undo.First]; sent {
			begun = append(begun, undo.ChangeRef)
		}
		if outcomes[undo.Last] == Applied {
			finished = append(finished, undo.ChangeRef)
		}
	}
	return begun, finished
}

// StillDone lists, oldest first, the steps that made those changes and that the run would not run again.
func (s *State) StillDone(changes []ChangeRef) (addresses []string) {
	isListed := map[int]bool{}
	for _, ref := range changes {
		isListed[ref.Write] = true
	}
	// A step that has run again counts by its latest write.
	seen := map[string]bool{}
	for i, write := range slices.Backward(s.permanent) {
		step := write.step
		if isListed[i] && !seen[step] && findRecord(s, step).wrotePermanently() {
			addresses = append(addresses, step)
		}
		seen[step] = true
	}
	slices.Reverse(addresses)
	return addresses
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
