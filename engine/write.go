package engine

import (
	"errors"
	"fmt"

	"nmcp/approvals"
	"nmcp/internal/expression"
	"nmcp/schemas"
	"nmcp/steps"
)

// writeTask is a write being prepared, for sending or for a preview.
type writeTask struct {
	*task
	write *approvals.Write
	tool  *schemas.Tool
	// owner is the block that restores a temporary write.
	owner *frame
	// outOfBounds says how an argument breaks its within bounds, if one does.
	outOfBounds error
	// found holds what has been read for each change.
	found []schemas.Found
	// readErr says why an old value could not be read.
	readErr error
	// unchanged is the end of a write that prepare found to have nothing to change.
	unchanged *End
	// locked lists the targets that it has claimed.
	locked []string
}

func (t *task) runWrite(args map[string]any) (*End, *exit) {
	unrecorded := t.state != t.m.state
	if unrecorded && t.previewer == nil {
		return t.fail(errors.New("these arguments make the call a write, which a guard or poll cannot send"))
	}
	if end := t.keptUnchanged(args); end != nil {
		return end, nil
	}
	wt, err := t.newWriteTask(args)
	if err != nil {
		return t.fail(err)
	}
	if t.previewer != nil {
		return wt.preview()
	}
	// Before an edit of the plan, this step may have been a read. Clear its record.
	t.recordedEnd("")
	retry, err := t.retryPolicy()
	if err != nil {
		return t.fail(err)
	}
	for attempt := 0; ; attempt++ {
		end, stop, unsent := wt.attempt(retry)
		if !unsent || !retry.declared || attempt >= retry.retries {
			return end, stop
		}
		if stop := t.sleep(t.m.after(retry.every)); stop != nil {
			return nil, stop
		}
		wt, err = t.newWriteTask(args)
		if err != nil {
			return t.fail(err)
		}
	}
}

// newWriteTask fills in all of the write that needs no call to the server.
func (t *task) newWriteTask(args map[string]any) (*writeTask, error) {
	call := t.step.Call
	wt := &writeTask{task: t, tool: call.Tool, write: &approvals.Write{
		Step: t.stepAddr, Server: call.Tool.Server.Name, Tool: call.Tool.Name, Args: args,
		Says: call.Tool.Says(args, t.m.state.Pinned.Site), Temporary: call.Temporary, OwnUndo: call.Undo != nil,
		Setup: t.setup.on(call.Tool.Server.Name), Omitted: omittedFrom(args, call.With),
	}}
	if r := t.state.records[t.stepAddr]; r != nil {
		wt.write.Partly = r.partly
	}
	if call.Temporary {
		wt.owner = t.enclosing(call.Until)
		wt.write.Scope = wt.owner.address
	}
	if err := wt.checkBounds(); err != nil {
		return nil, err
	}
	probes, err := call.Tool.Probes(args)
	targetsLater := errors.Is(err, expression.ErrLater)
	if err != nil && !targetsLater {
		return nil, fmt.Errorf("the profile's state: %w", err)
	}
	for _, probe := range probes {
		wt.write.Changes = append(wt.write.Changes, approvals.Change{Probe: &probe, Target: wt.target(probe.Target())})
	}
	if len(wt.write.Changes) == 0 {
		hasUndo := wt.write.OwnUndo || wt.tool.HasUndo()
		wt.write.Changes = []approvals.Change{{UndoLater: targetsLater && hasUndo}}
	}
	wt.found = make([]schemas.Found, len(wt.write.Changes))
	return wt, nil
}

func omittedFrom(args map[string]any, with []steps.Binding) (paths []string) {
	for _, binding := range with {
		v, given := args[binding.Name]
		if !given {
			paths = append(paths, binding.Name)
		}
		for _, inner := range binding.Value.Omitted(v) {
			paths = append(paths, binding.Name+"."+inner)
		}
	}
	return paths
}

// callFor is a call that goes with a write, such as a read of its target or its undo. The caller fills in the rest.
func callFor(write *approvals.Write) Call {
	return Call{Step: write.Step, Server: write.Server, Setup: write.Setup}
}

// restoreCallFor is callFor, for a call that is made even while the run is stopping.
func restoreCallFor(write *approvals.Write) Call {
	call := callFor(write)
	call.Restore = true
	return call
}

// target identifies something on the write's server, the same way in every run.
func (wt *writeTask) target(what any) string {
	return wt.m.config.Servers[wt.write.Server].digest(what)
}

// attempt takes the write through its checks and sends it once. It also
// reports whether the write was never sent, and so may be retried.
func (wt *writeTask) attempt(retry retryPolicy) (end *End, stop *exit, unsent bool) {
	wt.write.Ruling = wt.applyPolicy()
	if wt.write.Ruling.Action == approvals.Deny && !wt.maySkip() {
		return nil, wt.denied(), false
	}
	wt.awaitGuards()
	if end, stop := wt.skipIfDrifted(); end != nil || stop != nil {
		return end, stop, false
	}
	defer wt.unlock()
	if stop := wt.prepare(); stop != nil {
		return wt.skippedEnd(stop), stop, false
	}
	if wt.unchanged != nil {
		return wt.unchanged, nil, false
	}
	wt.awaitGuards()
	// Nothing blocks between here and recording the intent, so policy and the grant apply to exactly what is sent.
	if stop := wt.pendingExit(); stop != nil {
		return nil, stop, false
	}
	wt.write.Ruling = wt.applyPolicy()
	if wt.write.Ruling.Action == approvals.Deny {
		return nil, wt.denied(), false
	}
	wt.setDigest()
	grant, whyNot := wt.findGrant()
	if grant == nil {
		wt.begin(Start{})
		wt.m.blockedWrites[wt.stepAddr] = whyNot
		return nil, &exit{status: AwaitingApproval}, false
	}
	if wt.mayBeginStretch() {
		wt.begin(Start{})
		wt.m.blockedWrites[wt.stepAddr] = ""
		wt.m.awaitingStretch = append(wt.m.awaitingStretch, wt.stepAddr)
		return nil, &exit{status: AwaitingApproval}, false
	}
	if wt.write.Temporary && wt.owner.stoppedAtQuestion() {
		return nil, &exit{status: AwaitingAnswer}, false
	}
	return wt.send(grant, retry)
}

func (wt *writeTask) skippedEnd(stop *exit) *End {
	if stop.check == nil || stop.check.Step != wt.stepAddr {
		return nil
	}
	return &End{Status: StepSkipped}
}

func (wt *writeTask) denied() *exit {
	return failure(wt.stepAddr, fmt.Errorf("%s is denied: %s", wt.tool.Name, wt.write.Ruling.Reason))
}
