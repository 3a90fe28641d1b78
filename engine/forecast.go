package engine

import (
	"maps"
	"slices"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// forecast counts the steps and items that are sure to come, so that a run that cannot fit is refused before it writes.
// It calls nothing. What depends on a result to come counts as little as it can, and admit catches the rest.
type forecast struct {
	m *Machine
	// recorded and work are the counts that Limits.Steps and Limits.Work bound.
	recorded, work int
	// multiplying caches multiplies.
	multiplying map[*steps.Step]bool
	// mayLeave is set once a requirement may end a block further out than its own.
	mayLeave bool
}

// forecastScope is what a block will see.
type forecastScope struct {
	names, results, vars map[string]any
	depth                int
	// unrecorded is set under "record: outputs".
	unrecorded bool
}

// foresee refuses the run if count finds more steps, from address on, than the limits leave room for.
func (f *frame) foresee(address string, count func(*forecast, forecastScope)) *exit {
	// A retest leaves out items, and is no larger than its first run.
	if f.m.config.Format1 || f.m.state.Pinned.Retest != nil {
		return nil
	}
	fc := &forecast{m: f.m, recorded: f.state.sequence, work: *f.work, multiplying: f.m.multiplying}
	if r := f.state.records[address]; r != nil && r.sequence > 0 {
		// What an earlier process recorded from here on is about to be counted again.
		fc.recorded = r.sequence - 1
	}
	count(fc, forecastScope{names: f.names, results: f.results, vars: f.vars, depth: f.depth})
	switch limits := f.m.config.Limits; {
	case fc.recorded > limits.Steps:
		return f.m.refuse(address, "from here on the run would pass its limit of %d steps and items; "+splitTheWork, limits.Steps)
	case fc.work > limits.Work:
		return f.m.refuse(address, "from here on the run would pass its limit of %d steps, recorded or not; split the work over several runs", limits.Work)
	}
	return nil
}

// foreseeRest looks ahead from a block's first step that may write, or in a plan with none, from its first use of a playbook.
// Inside an item it does not, since the loop has looked ahead for all of them.
func (f *frame) foreseeRest(rest []*steps.Step) *exit {
	next := rest[0]
	if f.foreseen || f.subject != "" {
		return nil
	}
	if !next.MayWrite && (next.Use == nil || f.parent != nil || slices.ContainsFunc(rest, mayWrite)) {
		return nil
	}
	f.foreseen = true
	return f.foresee(stepAddress(f.address, next.Key), func(fc *forecast, scope forecastScope) { fc.steps(rest, scope.child()) })
}

func mayWrite(step *steps.Step) bool { return step.MayWrite }

// foreseeItems looks ahead from the start of a loop. An inner loop that only reads is not worth the time.
func (l *loop) foreseeItems() *exit {
	if l.subject != "" && !l.step.MayWrite {
		return nil
	}
	return l.foresee(l.stepAddr, func(fc *forecast, scope forecastScope) { fc.items(l.step, l.items, scope) })
}

func (s forecastScope) child() forecastScope {
	s.names, s.results, s.vars = maps.Clone(s.names), maps.Clone(s.results), maps.Clone(s.vars)
	s.names["steps"], s.names["vars"] = s.results, s.vars
	return s
}

func (s forecastScope) env() expression.Env { return expression.Env{Names: s.names} }

func (fc *forecast) add(count int, scope forecastScope) {
	fc.work += count
	if !scope.unrecorded {
		fc.recorded += count
	}
}

func (fc *forecast) isOver() bool {
	limits := fc.m.config.Limits
	return fc.mayLeave || fc.recorded > limits.Steps || fc.work > limits.Work || fc.m.halt != nil
}

// multiplies reports whether a step has a loop or a playbook in it, so that its count depends on values.
func (fc *forecast) multiplies(step *steps.Step) bool {
	found, known := fc.multiplying[step]
	if !known {
		found = step.Contains(func(inner *steps.Step) bool { return inner.Loop != nil || inner.Use != nil })
		fc.multiplying[step] = found
	}
	return found
}

// steps counts a list up to its first requirement. It works out values only while a later step may need them.
func (fc *forecast) steps(list []*steps.Step, scope forecastScope) {
	needValues := len(upToLast(list, fc.multiplies))
	for i, step := range list {
		if fc.isOver() {
			return
		}
		fc.add(1, scope)
		if step.Require != nil {
			fc.mayLeave = step.Require.Ends != ""
			return
		}
		switch {
		case i < needValues:
			fc.step(step, scope)
		case step.Block != nil && step.If == nil && step.Poll == nil:
			inner := scope
			inner.unrecorded = scope.unrecorded || step.OutputsOnly
			fc.steps(step.Block.Steps, inner)
		default:
			fc.mayLeave = step.Block != nil && leavesItsBlock(step)
		}
	}
}

// leavesItsBlock reports whether a step has a requirement that names the block which it ends.
func leavesItsBlock(step *steps.Step) bool {
	return step.Contains(func(inner *steps.Step) bool { return inner.Require != nil && inner.Require.Ends != "" })
}

func (fc *forecast) step(step *steps.Step, scope forecastScope) {
	fc.m.countStep()
	isSure := step.Poll == nil
	if isSure && step.If != nil {
		due, err := step.If.Bool(scope.env())
		isSure = due && err == nil
	}
	for _, binding := range step.Let {
		v, err := binding.Value.Eval(scope.env())
		if err != nil || !isSure {
			v = value.Later{}
		}
		scope.vars[binding.Name] = v
	}
	switch {
	case step.Block == nil && step.Use == nil:
	case !isSure:
		fc.mayLeave = step.Block != nil && leavesItsBlock(step)
	case step.Loop != nil:
		listed, _ := step.Loop.Items.Eval(scope.env())
		if items, _ := listed.([]any); len(items) <= steps.MaxItems {
			fc.items(step, items, scope)
		}
	default:
		fc.body(step, scope.child())
	}
	if step.ID != "" {
		scope.results[step.ID] = value.Later{}
	}
}

func (fc *forecast) items(step *steps.Step, items []any, scope forecastScope) {
	fc.add(len(items), scope)
	areAlike := step.Block != nil && !slices.ContainsFunc(step.Block.Steps, fc.multiplies)
	for _, item := range items {
		if fc.isOver() {
			return
		}
		inner := scope.child()
		inner.names[step.Loop.As] = item
		recorded, work := fc.recorded, fc.work
		fc.body(step, inner)
		if areAlike && !fc.mayLeave {
			fc.recorded += (fc.recorded - recorded) * (len(items) - 1)
			fc.work += (fc.work - work) * (len(items) - 1)
			return
		}
	}
}

// body counts the block or playbook of step, in a scope of its own.
func (fc *forecast) body(step *steps.Step, scope forecastScope) {
	scope.depth++
	scope.unrecorded = scope.unrecorded || step.OutputsOnly
	switch {
	case scope.depth > steps.MaxDepth:
		// The run fails there, and says why.
		fc.mayLeave = true
	case step.Guard != nil:
		// The guard may skip the block.
	case step.Use == nil:
		fc.steps(step.Block.Steps, scope)
	default:
		inputs, err := evaluate(step.Use.With, scope.env(), (*expression.Template).Eval)
		if err == nil {
			inputs, err = checkedInputs(step.Use.Plan, inputs)
		}
		if err != nil {
			return
		}
		playbook := &frame{m: fc.m}
		playbook.enterPlan(step.Use.Plan, inputs)
		scope.names, scope.results, scope.vars = playbook.names, playbook.results, playbook.vars
		fc.steps(step.Use.Plan.Body.Steps, scope)
	}
}
