package engine

import (
	"maps"
	"slices"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// exit says why a block is left before its last step. A nil exit means go on.
type exit struct {
	// status is Failed, or the status that the run halts with; empty if the
	// exit only ends the block of target.
	status Status
	reason string

	target *frame
	// endStatus is the status that target ends with.
	endStatus StepStatus
	// check is the verdict that the target records, if no step has.
	check *Check
}

func failure(address string, err error) *exit {
	return &exit{status: Failed, reason: address + ": " + err.Error()}
}

// recordIn notes in end that the exit ends a block further out.
func (e *exit) recordIn(end *End) {
	end.Status, end.Leaves = e.endStatus, &Leaving{Block: e.target.address, Reason: e.reason, Check: e.check}
}

// recordedExit rebuilds the exit that End.Leaves recorded, if any.
func (f *frame) recordedExit(end *End) *exit {
	for ; end.Leaves != nil && f != nil; f = f.parent {
		if f.address == end.Leaves.Block {
			return &exit{target: f, endStatus: end.Status, reason: end.Leaves.Reason, check: end.Leaves.Check}
		}
	}
	return nil
}

// mostUrgent picks between the exits of concurrent work. An exit that ends a
// block wins over one that waits for a person, whose decision would no longer matter.
func mostUrgent(a, b *exit) *exit {
	switch {
	case a == nil:
		return b
	case b == nil, a.target != nil && b.status.AwaitsPerson():
		return a
	case b.target != nil && a.status.AwaitsPerson():
		return b
	case a.target != nil && b.target != nil && b.target.depth < a.target.depth:
		return b
	case b.status.outranks(a.status):
		return b
	}
	return a
}

// frame is a plan, block or loop item being walked.
type frame struct {
	m      *Machine
	parent *frame
	// state is the run's state, or else a copy or an empty one whose events are not stored.
	state   *State
	address string
	// id is the name by which "temporary:" and "ends:" refer to the frame.
	id    string
	depth int
	// subject is the key of the outermost loop item, which checks are reported under.
	subject string
	// key is set on a loop's item.
	key string
	// plan is set where a plan or playbook begins.
	plan *steps.Plan

	names, results, vars map[string]any
	// list is the block's steps, and position the index of the one that has been reached.
	list     []*steps.Step
	position int

	// watch is the block's guard and timeout, if it has either; they end it by setting stop.
	watch *watch
	stop  *exit
	// round is set inside a guard's steps.
	round *guardRound
	// paced is set on an item of a loop that keeps pace with its servers.
	paced *pacedItem
	// targets lists what the block may have to restore.
	targets []string
	// setup is what comes before the block's next call.
	setup setupList
	// work counts the steps of the walk, for Limits.Work. foreseen is set once the block has had its forecast.
	work     *int
	foreseen bool

	previewScope
}

func (m *Machine) rootFrame(state *State, p *previewer) *frame {
	f := &frame{m: m, state: state, work: new(int), previewScope: previewScope{previewer: p}}
	f.enterPlan(m.config.Plan, state.Pinned.Inputs)
	return f
}

// child is a frame that sees what f sees now.
func (f *frame) child(address, id string) *frame {
	c := &frame{
		m: f.m, parent: f, state: f.state, address: address, id: id, depth: f.depth + 1,
		subject: f.subject, round: f.round, setup: f.setup, work: f.work, previewScope: f.inherit(),
		names: maps.Clone(f.names), results: maps.Clone(f.results), vars: maps.Clone(f.vars),
	}
	c.names["steps"], c.names["vars"] = c.results, c.vars
	return c
}

// scratchChild is a frame whose steps are not recorded, and so run afresh every time.
func (f *frame) scratchChild(address string) *frame {
	c := f.child(address, "")
	c.state, c.work = NewState(f.state.ID), new(int)
	return c
}

func (f *frame) emit(event Event) {
	if event.Kind == KindEnded && len(f.setup) > 0 {
		event.End.Setup = f.setup.inside(event.Step)
	}
	if f.state == f.m.state {
		f.m.emit(event)
		return
	}
	event.At = f.m.now
	f.state.Apply(event)
}

// pendingExit is the exit that the frame has been told to take, if any.
func (f *frame) pendingExit() *exit {
	if f.m.halt != nil {
		return f.m.halt
	}
	var outermost *exit
	for ; f != nil; f = f.parent {
		if f.stop != nil {
			outermost = f.stop
		}
	}
	return outermost
}

func (f *frame) stopped() bool { return f.pendingExit() != nil }

// sleep waits for the deadline, unless the frame is stopped first.
func (f *frame) sleep(deadline time.Time) *exit {
	f.m.sleep(deadline, f.stopped)
	return f.pendingExit()
}

// enclosing is the nearest frame with the given id, or f itself for none.
func (f *frame) enclosing(id string) *frame {
	for outer := f; id != "" && outer != nil; outer = outer.parent {
		if outer.id == id {
			return outer
		}
	}
	return f
}

// holding reports whether this block or one around it has something to restore.
func (f *frame) holding() bool {
	for ; f != nil; f = f.parent {
		if f.state.holds.inScope[f.address] > 0 {
			return true
		}
	}
	return false
}

// envAt is the scope at an address, where now() is the time that was recorded for it.
// In a preview, a step that has not begun has no time yet.
func (f *frame) envAt(address string) expression.Env {
	env := expression.Env{Names: f.names, Now: f.m.now, NoLater: f.previewer == nil}
	if r := f.state.records[address]; r != nil && !r.began.IsZero() {
		env.Now = r.began
	} else if f.previewer != nil {
		env.Now = time.Time{}
	}
	return env
}

// with is env and some more names.
func with(env expression.Env, more map[string]any) expression.Env {
	env.Names = maps.Clone(env.Names)
	maps.Copy(env.Names, more)
	return env
}

// publish puts a step that has ended into scope.
func (f *frame) publish(step *steps.Step, r *record) {
	if step.ID == "" {
		return
	}
	end := r.end
	if end.statusUnknown {
		f.results[step.ID] = value.Later{}
		return
	}
	entry := map[string]any{
		"status": string(end.Status), "error": end.Error, "truncated": end.Truncated, "timed_out": end.TimedOut,
	}
	if end.Result.Set {
		entry["result"], entry["text"] = end.Result.Value, end.text()
	}
	if end.Content.Set {
		entry["content"] = end.Content.Value
	}
	if step.Poll != nil {
		entry["samples"] = append([]any{}, r.samples...)
	}
	if end.Role == RoleLoop {
		entry["result"], entry["items"] = f.loopResults(r)
	}
	if end.mayAbort {
		entry["status"], entry["error"] = value.Later{}, value.Later{}
	}
	if end.resultUnknown {
		for _, field := range []string{"result", "text", "content", "truncated", "timed_out", "samples", "items"} {
			entry[field] = value.Later{}
		}
	}
	f.results[step.ID] = entry
}

// recursing reports whether plan is already being walked.
func (f *frame) recursing(plan *steps.Plan) bool {
	return slices.ContainsFunc(f.chain(), func(outer *frame) bool { return outer.plan == plan })
}

// chain lists the frame and those around it, the innermost first.
func (f *frame) chain() []*frame {
	var chain []*frame
	for ; f != nil; f = f.parent {
		chain = append(chain, f)
	}
	return chain
}
