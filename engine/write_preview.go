package engine

import (
	"slices"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// preview lists the write, with the old values and the undo that it will have.
func (wt *writeTask) preview() (*End, *exit) {
	if p := wt.previewer; p.limit > 0 && len(p.result.Writes) == p.limit {
		return nil, &exit{status: AwaitingApproval}
	}
	for i := range wt.write.Changes {
		if !wt.previewOldValue(i) {
			return nil, wt.pendingExit()
		}
		if stop := wt.readForUndo(i); stop != nil {
			return nil, stop
		}
	}
	unchanged, expected := wt.unchangedEnd(), wt.expectation()
	if unchanged != nil && !wt.unknownItems && !wt.mayChangeMeanwhile() {
		wt.previewer.result.Unchanged = append(wt.previewer.result.Unchanged, Note{wt.stepAddr, wt.write.Says})
		return unchanged, nil
	}
	// Such a write is sent only if earlier ones change its target, so its old value is not the present one.
	awaitsChange := unchanged != nil || expected != nil && expected.Deferred && wt.readsStale
	for i := range wt.write.Changes {
		if awaitsChange && wt.write.Changes[i].Probe != nil {
			wt.write.Changes[i].Before, wt.found[i].Result = value.Optional{}, value.Later{}
		}
	}
	reads := wt.previewShow(awaitsChange)
	if stop := wt.checkRefuseIf(func(target string) bool { return wt.previewer.pending[target].held }); stop != nil {
		return wt.skippedEnd(stop), stop
	}
	if wt.write.Temporary && wt.readErr != nil && !wt.readsStale {
		return wt.fail(wt.unreadable())
	}
	if err := wt.checkForbid(); err != nil {
		return wt.fail(err)
	}
	if err := wt.resolveUndo(); err != nil {
		return wt.fail(err)
	}
	wt.write.Ruling = wt.applyPolicy()
	wt.setDigest()
	wt.write.Possible = wt.uncertain() || awaitsChange
	whyNot, waiting := wt.previewer.blockedWrites[wt.stepAddr]
	wt.write.Waiting = waiting
	if wt.outOfBounds != nil {
		whyNot = wt.outOfBounds.Error()
		if wt.write.Ruling.Action != approvals.Deny {
			wt.write.Ruling.Action = approvals.Ask
		}
	}
	if whyNot != "" {
		wt.note(wt.stepAddr, whyNot)
	}
	if wt.unknownItems {
		wt.write.Digest, wt.write.Blocker = "", "its loop's items are known only later, so it asks when it is reached"
	}
	wt.recordPending(reads)
	wt.blockEnclosingHolds()
	wt.previewer.result.Writes = append(wt.previewer.result.Writes, wt.write)
	if !wt.previewer.comparing() {
		wt.previewer.subjects[wt.subject] = true
	}
	wt.state.writes++
	wt.readsStale = true
	return wt.knownLater(), nil
}

func (wt *writeTask) mayChangeMeanwhile() bool {
	return slices.ContainsFunc(wt.write.Changes, func(change approvals.Change) bool { return wt.previewer.listed.mayChange(wt.write.Server, change) })
}

// previewOldValue finds a change's old value: what an earlier write will have
// left there, or else what is there now.
func (wt *writeTask) previewOldValue(i int) bool {
	change := &wt.write.Changes[i]
	if change.Probe == nil {
		return true
	}
	// This also counts an earlier write of the same target, whose read-back may differ a little from what it set.
	wt.previewer.noteRead(wt.write.Server, change.Probe.Call)
	if earlier, written := wt.previewer.pending[change.Target]; written || wt.previewer.comparing() {
		change.Before, wt.found[i].Result = earlier.value, value.Later{}
		change.Probe.Predict(earlier.value)
		return true
	}
	if !wt.readOldValue(i) {
		return false
	}
	if !change.Before.Set && wt.readsStale && wt.mayBeCreated(*change) {
		wt.found[i].Result = value.Later{}
	}
	return true
}

// mayBeCreated reports whether a target that cannot be read now may be there by the time of the write.
// Writes that only set other targets of the same kind create nothing.
func (wt *writeTask) mayBeCreated(change approvals.Change) bool {
	listed := &wt.previewer.listed
	return wt.m.config.Format1 || !wt.tool.HasForbid() || len(listed.readers) == 0 || listed.mayChange(wt.write.Server, change)
}

// previewShow words each change, and gives the read of each target that it used.
func (wt *writeTask) previewShow(awaitsChange bool) []any {
	reads := make([]any, len(wt.write.Changes))
	for i, change := range wt.write.Changes {
		earlier, written := wt.previewer.pending[change.Target]
		reads[i] = wt.found[i].Result
		if written {
			reads[i] = earlier.read
		}
		wt.show(i, reads[i], written || awaitsChange)
	}
	return reads
}

// recordPending records what the write will leave in its targets, for later writes of the preview.
func (wt *writeTask) recordPending(reads []any) {
	if wt.write.Temporary {
		wt.owner.temporaryWrites = append(wt.owner.temporaryWrites, wt.write)
	}
	for i, change := range wt.write.Changes {
		wt.previewer.listed.add(wt.write.Server, change)
		if change.Probe == nil {
			continue
		}
		if wt.write.Temporary {
			wt.owner.rememberRestore(change.Target, wt.write.OwnUndo)
		} else {
			for _, outer := range wt.chain() {
				delete(outer.restoresTo, change.Target)
			}
		}
		next := pendingValue{held: wt.write.Temporary}
		if change.Shown != nil {
			next.read = reads[i]
		}
		// A write that may not happen, or may fail and be passed over, leaves either value.
		if !wt.mayBeSkipped() && !value.HasLater(change.Probe.Becomes.Value) {
			next.value = change.Probe.Becomes
		}
		wt.previewer.pending[change.Target] = next
	}
}

func (wt *writeTask) mayBeSkipped() bool { return wt.write.Possible || wt.step.ContinueOnError }

// rememberRestore notes what a target goes back to when the block ends. Where a
// plan's own undo leads is known only later.
func (f *frame) rememberRestore(target string, ownUndo bool) {
	if _, known := f.restoresTo[target]; known {
		return
	}
	if f.restoresTo == nil {
		f.restoresTo = map[string]*pendingValue{}
	}
	f.restoresTo[target] = nil
	under, written := f.previewer.pending[target]
	if ownUndo {
		under.value = value.Optional{}
	}
	if written || ownUndo {
		f.restoresTo[target] = &under
	}
}

// blockEnclosingHolds handles a write that cannot be approved in advance. The temporary
// writes in effect around it cannot be either: the run would only stop here and restore them.
func (wt *writeTask) blockEnclosingHolds() {
	if wt.write.Digest != "" || wt.write.Ruling.Action != approvals.Ask {
		return
	}
	for _, outer := range wt.chain() {
		for _, w := range outer.temporaryWrites {
			if w.Digest != "" {
				w.Digest, w.Blocker = "", "while it is held, "+wt.stepAddr+" needs a value that is known only later"
			}
		}
		outer.temporaryWrites = nil
	}
}
