package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/expression"
)

// While a temporary write is in effect (a hold), the run must never have to exit
// and wait for a person. This file traces each value to its origin, and reports
// the writes that could not be approved before the hold begins because an
// argument is known only during it.

// hold is an unbroken stretch in which something is held, and the write that began it.
type hold struct{ by *Step }

// origin is what makes a value known only during a hold. Once that hold has
// ended, the value is as well known as any other.
type origin struct {
	during *hold
	what   string
}

// provenance is the origin of a name, and of its parts where they differ.
type provenance struct {
	whole origin
	// result and outputs are set for a block.
	result  *origin
	outputs map[string]origin
}

// frame is a block being walked.
type frame struct {
	parent *frame
	id     string
	holds  bool
	// names are keyed "steps.ID", "vars.NAME", "inputs.NAME", or by a loop item's name.
	names map[string]provenance
	// latest is the last origin of anything under "steps", "vars" or "inputs".
	latest map[string]origin
}

func newFrame(parent *frame, id string) *frame {
	return &frame{parent: parent, id: id, names: map[string]provenance{}, latest: map[string]origin{}}
}

// entry is the cache key of a summary: the plan, whether it runs during a hold, and which inputs are known only then.
type entry struct {
	plan        *Plan
	held        bool
	laterInputs string
}

// summary is what the user of a playbook needs to know about it.
type summary struct {
	// outputs says what makes each output known later, if anything does.
	outputs    map[string]string
	untimedAsk *Step
}

type holdSummaries map[entry]*summary

// holdWalk walks one plan.
type holdWalk struct {
	known holdSummaries
	hold  *hold
	// inherited is set if the hold is that of a plan that uses this one.
	inherited bool
	// observed is the last call or ask, and untimedAsks those with no timeout that stood outside any hold.
	observed    origin
	untimedAsks []*Step
}

// plan walks a plan once for each way of entering it. It gives nil for a plan that is still being walked.
func (known holdSummaries) plan(plan *Plan, during *hold, inputs map[string]origin) *summary {
	key := entry{plan, during != nil, strings.Join(slices.Sorted(maps.Keys(inputs)), " ")}
	if done, begun := known[key]; begun {
		return done
	}
	known[key] = nil
	w := &holdWalk{known: known, hold: during, inherited: during != nil}
	top := newFrame(nil, "")
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		w.set(top, "inputs", name, provenance{whole: inputs[name]})
	}
	done := &summary{outputs: map[string]string{}}
	for name, from := range w.block(&plan.Body, top) {
		done.outputs[name] = from.what
	}
	if len(w.untimedAsks) > 0 {
		done.untimedAsk = w.untimedAsks[0]
	}
	known[key] = done
	return done
}

func (w *holdWalk) knownOnlyInHold(from origin) bool { return w.hold != nil && from.during == w.hold }

func (w *holdWalk) either(a, b origin) origin {
	if w.knownOnlyInHold(a) {
		return a
	}
	return b
}

func (w *holdWalk) set(in *frame, root, name string, source provenance) {
	in.names[root+"."+name] = source
	in.latest[root] = w.either(in.latest[root], source.whole)
}

func (w *holdWalk) trace(t *expression.Template, in *frame) origin {
	if w.hold == nil {
		return origin{}
	}
	for _, path := range t.Paths() {
		if from := w.tracePath(path, in); w.knownOnlyInHold(from) {
			return from
		}
	}
	return origin{}
}

func (w *holdWalk) tracePath(path []string, in *frame) origin {
	name := path[0]
	if name == "now()" {
		return origin{w.hold, "now()"}
	}
	if slices.Contains(namespaces, name) && len(path) > 1 {
		name += "." + path[1]
	}
	for ; in != nil; in = in.parent {
		if w.knownOnlyInHold(in.latest[name]) {
			return in.latest[name]
		}
		source, found := in.names[name]
		switch {
		case !found:
		case len(path) > 3 && path[2] == "result" && source.outputs != nil:
			return source.outputs[path[3]]
		case len(path) > 2 && path[2] == "result" && source.result != nil:
			return *source.result
		default:
			return source.whole
		}
	}
	return origin{}
}

// block walks a block to its end, and gives those of its outputs that are still known only later.
func (w *holdWalk) block(block *Block, in *frame) map[string]origin {
	for _, step := range block.Steps {
		if source := w.step(step, in); step.ID != "" {
			w.set(in, "steps", step.ID, source)
		}
	}
	stillHeld := w.inherited
	for outer := in.parent; outer != nil; outer = outer.parent {
		stillHeld = stillHeld || outer.holds
	}
	if !stillHeld {
		w.hold = nil
	}
	outputs := map[string]origin{}
	for _, output := range block.Outputs {
		if from := w.trace(output.Value, in); w.knownOnlyInHold(from) {
			outputs[output.Name] = from
		}
	}
	return outputs
}

func (w *holdWalk) step(step *Step, in *frame) (source provenance) {
	switch {
	case step.Call != nil:
		w.call(step, in)
		return w.observe(step)
	case step.Ask != nil:
		if !step.keys.has("timeout") {
			w.untimedAsk(step)
		}
		return w.observe(step)
	case step.Block != nil:
		source = w.nested(step, in)
	case step.Use != nil && step.Use.Plan != nil:
		source = w.use(step, in)
	case step.Check != nil:
		for _, condition := range []*expression.Expr{step.Check.Pass, step.Check.Inconclusive, step.Check.Marginal} {
			source.whole = w.either(source.whole, w.trace(expression.Of(condition), in))
		}
	}
	for _, binding := range step.Let {
		w.set(in, "vars", binding.Name, provenance{whole: w.trace(binding.Value, in)})
	}
	if step.Poll != nil {
		return w.observe(step)
	}
	return source
}

func (w *holdWalk) observe(step *Step) provenance {
	if w.hold == nil || step.ID == "" && w.knownOnlyInHold(w.observed) {
		return provenance{}
	}
	w.observed = origin{w.hold, fmt.Sprintf("the result of the step on line %d", step.Line)}
	if step.ID != "" {
		w.observed.what = "the result of " + step.ID
	}
	return provenance{whole: w.observed}
}

func (w *holdWalk) untimedAsk(step *Step) {
	if w.hold == nil {
		w.untimedAsks = append(w.untimedAsks, step)
		return
	}
	step.file.Errorf(step.place(), "held-ask", `add a timeout, such as "timeout: 10m", and test steps.ID.timed_out afterwards`,
		"this question could wait for ever %s", w.while(step))
}

func (w *holdWalk) while(step *Step) string {
	return "while the temporary write " + w.hold.by.whereFrom(step) + " is held"
}

func (w *holdWalk) call(step *Step, in *frame) {
	call := step.Call
	if !step.MayWrite {
		return
	}
	if call.Temporary {
		restorer := in
		for call.Until != "" && restorer.id != call.Until {
			restorer = restorer.parent
		}
		restorer.holds = true
		if w.hold == nil {
			w.hold = &hold{step}
		}
	}
	for _, argument := range call.With {
		if bound, bounded := call.Within[argument.Name]; bounded {
			if from := w.trace(bound, in); w.knownOnlyInHold(from) {
				step.file.Errorf(step.file.descend(step.keys["within"], []string{argument.Name}).Key, "held-argument", "bound it with literals, inputs or what is read before the first temporary write",
					"the bounds of %s come from %s, known only %s", argument.Name, from.what, w.while(step))
			}
		} else if from := w.trace(argument.Value, in); w.knownOnlyInHold(from) && !call.withinFaulty {
			step.file.Errorf(argument.entry.Value, "held-argument",
				fmt.Sprintf(`work it out before the first temporary write, or bound it on this step, as in "within: {%s: %s}"`, argument.Name, sampleBound(call, argument.Name)),
				"%s comes from %s, known only %s, so this write cannot be approved beforehand", argument.Name, from.what, w.while(step))
		}
	}
}

func sampleBound(call *Call, argument string) string {
	if wantsText(call.Tool.Input.Property(argument)) {
		return "{enum: [A, B]}"
	}
	return "{type: number, minimum: 0, maximum: 100}"
}

func (w *holdWalk) nested(step *Step, in *frame) provenance {
	inner := newFrame(in, step.ID)
	earlier, asked := w.observed, len(w.untimedAsks)
	w.observed = origin{}
	var list origin
	if step.Loop != nil {
		list = w.trace(step.Loop.Items, in)
		if w.knownOnlyInHold(list) && step.MayWrite {
			step.file.Errorf(step.keys.node("for_each"), "held-loop", "read the list before the first temporary write",
				"this loop writes, and its list comes from %s, known only %s", list.what, w.while(step))
			list = origin{}
		}
		inner.names[step.Loop.As] = provenance{whole: list}
	}
	source := w.ofOutputs(w.block(step.Block, inner))
	if step.Loop != nil {
		source.outputs, *source.result = nil, w.either(*source.result, list)
		w.repeatAsks(asked)
	}
	source.whole = w.either(*source.result, w.observed)
	w.observed = w.either(w.observed, earlier)
	return source
}

// repeatAsks refuses the questions of a loop whose first item leaves something held for the second.
func (w *holdWalk) repeatAsks(from int) {
	if w.hold == nil {
		return
	}
	for _, ask := range w.untimedAsks[from:] {
		w.untimedAsk(ask)
	}
	w.untimedAsks = w.untimedAsks[:from]
}

func (w *holdWalk) ofOutputs(outputs map[string]origin) provenance {
	var result origin
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		result = w.either(result, outputs[name])
	}
	return provenance{result: &result, outputs: outputs}
}

func (w *holdWalk) use(step *Step, in *frame) provenance {
	inputs := map[string]origin{}
	for _, binding := range step.Use.With {
		if from := w.trace(binding.Value, in); w.knownOnlyInHold(from) {
			inputs[binding.Name] = from
		}
	}
	done := w.known.plan(step.Use.Plan, w.hold, inputs)
	whole := w.observe(step)
	if done == nil {
		return whole
	}
	if done.untimedAsk != nil {
		w.untimedAsk(done.untimedAsk)
	}
	outputs := map[string]origin{}
	for name, what := range done.outputs {
		outputs[name] = origin{w.hold, what}
	}
	source := w.ofOutputs(outputs)
	source.whole = whole.whole
	return source
}
