package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Hold is a target that a block has written temporarily and must restore.
type Hold struct {
	// Write is the first write, and Change its effect on this target: the
	// original value, and the undo that restores it.
	Write  *approvals.Write
	Change approvals.Change
	Since  time.Time
	// Problem is why the last restore did not work.
	Problem string

	scope    string
	sequence int
	writes   []heldWrite
	// seen holds other values that our own calls left there.
	seen []any
	// next is the undo call to send next; lost is set while it may have been applied.
	next int
	lost bool
	// begun is set once an undo call may have been sent.
	begun bool
}

type heldWrite struct {
	write   *approvals.Write
	becomes value.Optional
	// readBack is set once the target has been read after the write.
	readBack bool
	// mayArrive is set if the server accepted the write, and it was not seen in the target.
	mayArrive bool
}

// leftNote warns that the target was not restored, because someone else changed its value to now.
func (h *Hold) leftNote(now any) Note {
	text := fmt.Sprintf("not restored: after %q someone else changed it to %s, so it was left", h.Write.Says, value.JSON(now))
	if stage := h.Change.WriteBack(); stage != nil {
		text += fmt.Sprintf("; its own value was %s, which a release will not bring back", value.JSON(stage.Awaits.Becomes.Value))
	}
	return Note{h.Write.Step, text}
}

// Written is the value of the hold's last write, if that is known.
func (h *Hold) Written() value.Optional {
	if len(h.writes) == 0 {
		return value.Optional{}
	}
	return h.writes[len(h.writes)-1].becomes
}

// Shown is the hold's last write in the profile's words, going from its new value back to the old. It is nil if there are no words.
func (h *Hold) Shown() *schemas.Shown {
	if len(h.writes) == 0 || h.Change.Shown == nil || h.Change.Shown.Back == "" {
		return nil
	}
	last := h.writes[len(h.writes)-1].write.Shown()
	if last == nil {
		return nil
	}
	undoing := *h.Change.Shown
	undoing.From, undoing.To = last.To, undoing.Back
	return &undoing
}

func (h *Hold) ref() *Restore { return &Restore{Target: h.Change.Target, Scope: h.scope} }

// HoldSet is what a run holds, folded from its events. A State has one; a view that
// follows the events without a State keeps its own. The zero value holds nothing.
type HoldSet struct {
	// byTarget has a stack for each target, since nested blocks may hold the same one. The outermost is first.
	byTarget map[string][]*Hold
	// inScope counts the holds of each block, and taken all that there have ever been.
	inScope map[string]int
	taken   int
}

// Apply folds in the run's next event, at a cost that does not grow with the run.
// A resolved event must have its Write set, as a new one does.
func (hs *HoldSet) Apply(e Event) {
	switch e.Kind {
	case KindIntended:
		if e.Intent.Write.Temporary {
			hs.add(e.Intent.Write, e.At)
		}
	case KindResolved:
		switch {
		case e.Write == nil, e.Outcome == WriteInDoubt:
		case e.Outcome == Applied, e.Outcome == WriteFailed:
			hs.noteUndos(e.Write, e.Undos)
			hs.noteReadBack(e.Write, e.Seen)
			if e.Acknowledged {
				hs.noteMayArrive(e.Write)
			}
		case e.Write.Temporary:
			hs.withdraw(e.Write)
		}
	case KindRestoring, KindStuck, KindReleased:
		hs.applyRestore(e)
	}
}

// Has reports whether any block holds the target.
func (hs *HoldSet) Has(target string) bool { return len(hs.byTarget[target]) > 0 }

// InEffect lists the latest write to each held target, the oldest hold first.
func (hs *HoldSet) InEffect() []*approvals.Write {
	stacks := slices.SortedFunc(maps.Values(hs.byTarget), func(a, b []*Hold) int { return newestFirst(b[0], a[0]) })
	writes := make([]*approvals.Write, len(stacks))
	for i, stack := range stacks {
		innermost := stack[len(stack)-1]
		writes[i] = innermost.writes[len(innermost.writes)-1].write
	}
	return writes
}

// CloneHolds returns a copy of what the run holds, to which later events can be applied.
func (s *State) CloneHolds() *HoldSet {
	clone := &HoldSet{byTarget: map[string][]*Hold{}, inScope: map[string]int{}, taken: s.holds.taken}
	maps.Copy(clone.inScope, s.holds.inScope)
	for target, stack := range s.holds.byTarget {
		for _, original := range stack {
			hold := *original
			hold.writes, hold.seen = slices.Clone(hold.writes), slices.Clone(hold.seen)
			clone.byTarget[target] = append(clone.byTarget[target], &hold)
		}
	}
	return clone
}

func (hs *HoldSet) add(write *approvals.Write, at time.Time) {
	if hs.byTarget == nil {
		hs.byTarget, hs.inScope = map[string][]*Hold{}, map[string]int{}
	}
	for _, change := range write.Changes {
		held := heldWrite{write: write}
		if change.Probe != nil {
			held.becomes = change.Probe.Becomes
		}
		stack := hs.byTarget[change.Target]
		first := slices.IndexFunc(stack, func(h *Hold) bool { return inside(h.scope, write.Scope) })
		if first < 0 {
			hs.taken++
			hs.inScope[write.Scope]++
			hs.byTarget[change.Target] = append(stack, &Hold{Write: write, Change: change, Since: at,
				scope: write.Scope, sequence: hs.taken, writes: []heldWrite{held}})
			continue
		}
		// The new write lasts at least as long as these, so they become one hold.
		hold := stack[first]
		for _, inner := range stack[first+1:] {
			hold.writes = append(hold.writes, inner.writes...)
			hold.seen = append(hold.seen, inner.seen...)
		}
		hs.drop(change.Target, first)
		hold.scope = write.Scope
		hold.writes = append(hold.writes, held)
		hs.inScope[write.Scope]++
		hs.byTarget[change.Target] = append(hs.byTarget[change.Target], hold)
	}
}

// withdraw takes back a write that turned out not to have been applied.
func (hs *HoldSet) withdraw(write *approvals.Write) {
	for _, change := range write.Changes {
		stack := hs.byTarget[change.Target]
		if len(stack) == 0 {
			continue
		}
		top := stack[len(stack)-1]
		top.writes = slices.DeleteFunc(top.writes, func(w heldWrite) bool { return w.write.Step == write.Step })
		if len(top.writes) == 0 {
			hs.drop(change.Target, len(stack)-1)
		}
	}
}

// drop ends the holds on a target from the given depth inwards.
func (hs *HoldSet) drop(target string, from int) {
	stack := hs.byTarget[target]
	for _, hold := range stack[from:] {
		hs.inScope[hold.scope]--
		if hs.inScope[hold.scope] == 0 {
			delete(hs.inScope, hold.scope)
		}
	}
	hs.byTarget[target] = stack[:from]
	if from == 0 {
		delete(hs.byTarget, target)
	}
}

// noteUndos gives the holds that a write began the undos that its result has completed.
func (hs *HoldSet) noteUndos(write *approvals.Write, undos []ResultUndo) {
	if len(undos) == 0 {
		return
	}
	for _, change := range withUndos(write, undos).Changes {
		for _, hold := range hs.byTarget[change.Target] {
			if hold.Write.Step == write.Step && hold.Change.UndoLater {
				hold.Change = change
			}
		}
	}
}

// noteReadBack notes a write's read-back, since a device may clamp or round what it is sent.
func (hs *HoldSet) noteReadBack(write *approvals.Write, seen map[string]any) {
	for _, change := range write.Changes {
		v, wasRead := seen[change.Target]
		stack := hs.byTarget[change.Target]
		if !wasRead || len(stack) == 0 {
			continue
		}
		hs.noteOurValue(change, v)
		if writes := stack[len(stack)-1].writes; write.Temporary {
			writes[len(writes)-1].readBack = true
		}
	}
}

func (hs *HoldSet) noteMayArrive(write *approvals.Write) {
	for _, change := range write.Changes {
		if stack := hs.byTarget[change.Target]; len(stack) > 0 {
			writes := stack[len(stack)-1].writes
			writes[len(writes)-1].mayArrive = true
		}
	}
}

// mayYetChange reports whether one of the hold's writes may still be on its way to a slow device.
func (hs *HoldSet) mayYetChange(hold *Hold) bool {
	return slices.ContainsFunc(hs.stackFrom(hold.ref()), func(h *Hold) bool {
		return slices.ContainsFunc(h.writes, func(w heldWrite) bool { return w.mayArrive })
	})
}

// noteOurValue notes the value that one of the run's calls left in a target. What was
// there before the change may be someone else's, and does not become ours.
func (hs *HoldSet) noteOurValue(change approvals.Change, v any) {
	stack := hs.byTarget[change.Target]
	if len(stack) > 0 && (!change.Before.Set || !change.Probe.Same(change.Before.Value, v)) {
		top := stack[len(stack)-1]
		top.seen = append(top.seen, v)
	}
}

// stackFrom lists a hold and those that inner blocks took on top of it.
func (hs *HoldSet) stackFrom(ref *Restore) []*Hold {
	stack := hs.byTarget[ref.Target]
	if i := slices.IndexFunc(stack, func(h *Hold) bool { return h.scope == ref.Scope }); i >= 0 {
		return stack[i:]
	}
	return nil
}

// isOurValue reports whether v is a value that the hold's own calls could have left.
func (hs *HoldSet) isOurValue(hold *Hold, v any) bool {
	same := func(other any) bool { return hold.Change.Probe.Same(other, v) }
	return slices.ContainsFunc(hs.stackFrom(hold.ref()), func(h *Hold) bool {
		return slices.ContainsFunc(h.seen, same) || slices.ContainsFunc(h.writes, func(w heldWrite) bool {
			return w.becomes.Set && same(w.becomes.Value)
		})
	})
}

// mayHoldAnyValue reports whether one of the hold's writes may have left any value at all.
func (hs *HoldSet) mayHoldAnyValue(hold *Hold) bool {
	return slices.ContainsFunc(hs.stackFrom(hold.ref()), func(h *Hold) bool {
		return slices.ContainsFunc(h.writes, func(w heldWrite) bool { return !w.becomes.Set && !w.readBack })
	})
}

// repeatsHeldValue reports whether a temporary write only sets again what the run
// holds. Reading that value does not show that it landed, and if it landed
// after the restore it would stay.
func (hs *HoldSet) repeatsHeldValue(write *approvals.Write) bool {
	overrides := false
	for _, change := range write.Changes {
		stack, probe := hs.byTarget[change.Target], change.Probe
		if !write.Temporary || len(stack) == 0 || !probe.Same(change.Before.Value, probe.Becomes.Value) {
			return false
		}
		overrides = overrides || !probe.Same(stack[0].Change.Before.Value, probe.Becomes.Value)
	}
	return overrides
}

// HoldsAnything reports whether Holds would list any, at a cost that does not grow with their number.
func HoldsAnything(s *State) bool { return len(s.holds.byTarget) > 0 }

func newestFirst(a, b *Hold) int { return cmp.Compare(b.sequence, a.sequence) }

// Holds lists what the run has yet to restore, a target once, the newest first.
func (s *State) Holds() []*Hold {
	var all []*Hold
	for _, stack := range s.holds.byTarget {
		all = append(all, stack[0])
	}
	slices.SortFunc(all, newestFirst)
	return all
}

func (hs *HoldSet) applyRestore(e Event) {
	stack := hs.stackFrom(e.Restore)
	if len(stack) == 0 {
		return
	}
	hold := stack[0]
	switch e.Kind {
	case KindRestoring:
		hold.next, hold.lost = e.Restore.Call, true
		hold.begun = true
		hold.Problem = ""
	case KindStuck:
		hold.next, hold.lost = e.Restore.Call, e.Restore.Lost
		hold.Problem = e.Reason
		if e.Value.Set {
			hold.seen = append(hold.seen, e.Value.Value)
		}
	case KindReleased:
		hs.drop(e.Restore.Target, len(hs.byTarget[e.Restore.Target])-len(stack))
		if e.Outcome == Restored && e.Value.Set {
			// A plan's own undo may leave another value, which a hold further out must recognise as ours.
			hs.noteOurValue(hold.Change, e.Value.Value)
		}
	}
}
