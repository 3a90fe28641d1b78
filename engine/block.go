package engine

import (
	"fmt"
	"maps"

	"nmcp/internal/expression"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/steps"
)

// enterPlan gives the frame a scope of its own, for a plan or a used playbook.
func (f *frame) enterPlan(plan *steps.Plan, given map[string]any) {
	state := f.m.state
	inputs := map[string]any{}
	maps.Copy(inputs, given)
	for _, input := range plan.Inputs {
		if input.SecretEnv != "" {
			inputs[input.Name] = secret.Reference(input.SecretEnv, state.Pinned.Nonce)
		}
	}
	run := map[string]any{"id": state.ID, "started": value.Time(state.Started)}
	if state.Started.IsZero() {
		run["started"] = value.Later{}
	}
	site := map[string]any{}
	if state.Pinned.Site != nil {
		site = state.Pinned.Site
	}
	f.plan = plan
	f.results, f.vars = map[string]any{}, map[string]any{}
	f.names = map[string]any{"inputs": inputs, "site": site, "run": run, "steps": f.results, "vars": f.vars}
}

func (f *frame) runPlan() *exit {
	if f.state.records[""].end.final() {
		return nil
	}
	f.restartIfRestored("")
	body := f.plan.Body
	if f.previewer != nil {
		body.Outputs = nil
	}
	_, stop := f.runBlock(body)
	return stop
}

// block runs a step's block, or the playbook that it uses.
func (t *task) block() (*End, *exit) {
	if t.step.Use != nil && t.previewer != nil && t.uncertain() && t.recursing(t.step.Use.Plan) {
		t.noteGap("it recurses on a value that is known later; any further writes are shown when it is reached")
		return t.knownLater(), nil
	}
	t.restartIfRestored(t.stepAddr)
	t.begin(Start{Role: RoleBlock})
	inner := t.child(t.stepAddr, t.step.ID)
	end, stop := inner.runBody(t.step, t.env)
	t.readsStale = t.readsStale || inner.readsStale
	if t.previewer != nil {
		t.spend(inner.takesAtMost())
	}
	return end, stop
}

// runBody runs the block or playbook of step, whose arguments are evaluated in env.
func (f *frame) runBody(step *steps.Step, env expression.Env) (*End, *exit) {
	if f.depth > steps.MaxDepth {
		return nil, failure(f.address, fmt.Errorf("blocks and playbooks nest more than the limit of %d levels deep", steps.MaxDepth))
	}
	if step.OutputsOnly && !f.previewer.comparing() {
		f.state = NewState(f.state.ID)
	}
	if step.Guard != nil || step.Timeout != nil {
		f.watch = &watch{step: step, scope: f.child(f.address, "")}
	}
	if step.Use == nil {
		return f.runBlock(*step.Block)
	}
	given, err := evaluate(step.Use.With, env, (*expression.Template).Eval)
	if err == nil {
		given, err = checkedInputs(step.Use.Plan, given)
	}
	if err != nil {
		return nil, failure(f.address, err)
	}
	f.enterPlan(step.Use.Plan, given)
	return f.runBlock(step.Use.Plan.Body)
}

// checkedInputs checks a playbook's inputs and adds its defaults. What is
// secret or known later has no value to check.
func checkedInputs(plan *steps.Plan, given map[string]any) (map[string]any, error) {
	inputs := maps.Clone(given)
	for _, input := range plan.Inputs {
		v, isGiven := given[input.Name]
		switch {
		case !isGiven && input.HasDefault:
			inputs[input.Name] = input.Default
		case isGiven && !value.HasLater(v) && !secret.In(v):
			if violations := input.Schema.Validate(v); len(violations) > 0 {
				return nil, fmt.Errorf("input %s: %s", input.Name, violations[0])
			}
		}
	}
	return inputs, nil
}

// restartIfRestored makes a block that was restored before it finished start again.
func (f *frame) restartIfRestored(address string) {
	if r := f.state.records[address]; r != nil && r.held > 0 && !r.end.final() {
		f.emit(Event{Kind: KindRestarted, Step: address})
	}
}

// runBlock runs a block under its watch, if it has one, and restores it
// however it ends. Its end is recorded first, so that a crash while restoring
// does not make finished work run again.
func (f *frame) runBlock(block steps.Block) (*End, *exit) {
	stop := f.watch.start(f)
	switch {
	case stop != nil:
	case f.previewer != nil && f.parent == nil:
		stop = f.previewSteps(block.Steps)
	default:
		stop = f.runSteps(block.Steps)
	}
	f.awaitLateGuards()
	f.watch.finish(f)
	end, stop := f.blockEnd(block, mostUrgent(stop, f.stop))
	if f.previewer != nil {
		f.previewRestore(end)
		return end, stop
	}
	if end.final() && (f.parent == nil || len(f.targets) > 0) {
		f.emit(Event{Kind: KindEnded, Step: f.address, End: end})
	}
	if stuck := f.restore(); stuck != nil {
		return end, stuck
	}
	if end == nil {
		f.restartIfRestored(f.address)
	}
	return end, stop
}

// blockEnd is the end of a block that was left by stop, and the exit that remains.
func (f *frame) blockEnd(block steps.Block, stop *exit) (*End, *exit) {
	end := &End{Status: StepDone, Role: RoleBlock, Guarded: f.watch != nil && f.watch.step.Guard != nil}
	env := f.envAt(stepAddress(f.address, "outputs."))
	switch {
	case stop == nil:
		outputs, err := evaluate(block.Outputs, env, (*expression.Template).Eval)
		if err != nil {
			return f.blockEnd(block, failure(stepAddress(f.address, "outputs"), err))
		}
		end.Result = value.Some(outputs)
		if f.watch != nil && f.watch.lapse != "" {
			end.Check = &Check{Step: f.address, Subject: f.subject, Name: "The guard is read throughout", Verdict: Inconclusive, Reason: f.watch.lapse}
		}
	case stop.status == Failed:
		end.Status, end.Error = StepFailed, stop.reason
		return end, stop
	case stop.target == nil:
		return nil, stop
	case stop.target != f:
		stop.recordIn(end)
		return end, stop
	default:
		end.Status, end.Error, end.Check = stop.endStatus, stop.reason, stop.check
		if f.parent == nil {
			end.Result = value.Some(available(block.Outputs, env))
		}
	}
	return end, nil
}

// available evaluates the bindings that can be, and leaves out the rest.
func available(bindings []steps.Binding, env expression.Env) map[string]any {
	values := map[string]any{}
	for _, binding := range bindings {
		if v, err := binding.Value.Eval(env); err == nil {
			values[binding.Name] = v
		}
	}
	return values
}
