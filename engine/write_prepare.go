package engine

import (
	"cmp"
	"errors"
	"fmt"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// prepare makes sure that nobody else holds the targets, reads their old
// values and works out the undo. It stops short if there is nothing to change.
func (wt *writeTask) prepare() *exit {
	if stop := wt.claim(); stop != nil {
		return stop
	}
	for i := range wt.write.Changes {
		if !wt.readOldValue(i) {
			return wt.pendingExit()
		}
		if stop := wt.readForUndo(i); stop != nil {
			return stop
		}
	}
	wt.unchanged = wt.unchangedEnd()
	if wt.unchanged != nil {
		return nil
	}
	for i := range wt.write.Changes {
		wt.show(i, wt.found[i].Result, false)
	}
	if wt.write.Temporary && wt.readErr != nil {
		return failure(wt.stepAddr, wt.unreadable())
	}
	if stop := wt.checkRefuseIf(wt.state.holds.Has); stop != nil {
		return stop
	}
	if err := wt.checkForbid(); err != nil {
		return failure(wt.stepAddr, err)
	}
	if err := wt.resolveUndo(); err != nil {
		return failure(wt.stepAddr, err)
	}
	if wt.write.Temporary && wt.write.Changes[0].Probe == nil {
		// The profile has no probe to identify the target, so its undo call identifies it.
		change := &wt.write.Changes[0]
		change.Target = wt.target(change.Undo)
		if undoAwaitsResult(*change) {
			// What it makes is not there yet, so nothing else can hold it.
			change.Target = wt.target([]string{wt.state.ID, wt.stepAddr})
		}
		return wt.claim()
	}
	return nil
}

func (wt *writeTask) unreadable() error {
	return fmt.Errorf("not sent, because the value to restore could not be read: %w", wt.readErr)
}

// readOldValue reads the old value of one change. It reports false if the run stopped first.
func (wt *writeTask) readOldValue(i int) bool {
	change := &wt.write.Changes[i]
	if change.Probe == nil {
		return true
	}
	reading, ok := wt.m.probe(callFor(wt.write), change.Probe, wt.stopped)
	change.Before, wt.found[i].Result = reading.value, reading.found
	change.Probe.Predict(reading.value)
	wt.readErr = errors.Join(wt.readErr, reading.err)
	return ok
}

// show words one change, from a read of its target. If earlier is set, another write of the preview comes after that read.
func (wt *writeTask) show(i int, read any, earlier bool) {
	change, found := &wt.write.Changes[i], wt.profileScope(i)
	found.Result = read
	change.Shown = wt.tool.Show(wt.write.Args, change.Probe, change.Before, found, earlier)
	if change.Shown != nil {
		change.Shown.Within = wt.tool.ShowWithin(wt.write.Args, wt.write.Within, change.Probe, found, *change.Shown)
	}
}

// checkForbid applies the profile's forbid rule. If the rule cannot be evaluated, the write is not sent either.
func (wt *writeTask) checkForbid() error {
	for i, change := range wt.write.Changes {
		reason, err := wt.tool.Forbids(wt.write.Args, change.Probe, wt.profileScope(i))
		switch {
		case errors.Is(err, expression.ErrLater):
		case err != nil:
			return fmt.Errorf("not sent, because the profile could not tell that it is safe: %w", cmp.Or(wt.readErr, err))
		case reason != "" && wt.readErr != nil && wt.found[i].Result == nil && !wt.m.config.Format1:
			return fmt.Errorf("not sent, because %s: %w", reason, wt.readErr)
		case reason != "":
			return errors.New("not sent, because " + reason)
		}
	}
	return nil
}

// profileScope is what the profile's expressions see of one change.
func (wt *writeTask) profileScope(i int) schemas.Found {
	found := wt.found[i]
	found.Site = wt.m.state.Pinned.Site
	found.Rollback = wt.m.state.Pinned.Rollback != nil
	switch before := wt.write.Changes[i].Before; {
	case before.Set:
		found.Before = before.Value
	case value.HasLater(found.Result):
		found.Before = value.Later{}
	}
	return found
}

// checkRefuseIf applies the profile's refuse_if to a temporary write, except on targets that the run already holds.
func (wt *writeTask) checkRefuseIf(held func(target string) bool) *exit {
	for i, change := range wt.write.Changes {
		if !wt.write.Temporary || !change.Before.Set || held(change.Target) {
			continue
		}
		refused, err := wt.tool.Refuses(*change.Probe, wt.found[i].Result)
		if err != nil && !errors.Is(err, expression.ErrLater) {
			return failure(wt.stepAddr, fmt.Errorf("not sent, because the profile's refuse_if could not be judged: %w", err))
		}
		if refused {
			reason := "refused, because someone else has it under their control"
			return wt.endBlock(wt.owner, wt.write.Says+": "+reason, &Check{Step: wt.stepAddr, Subject: wt.subject, Name: wt.write.Says,
				Verdict: Skipped, Reason: reason, Evidence: value.Object{"found": change.Before.Value}})
		}
	}
	return nil
}
