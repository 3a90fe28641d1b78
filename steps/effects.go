package steps

import (
	"cmp"
	"fmt"
	"slices"
)

// markWrites sets MayWrite on blocks and uses, from the calls in them.
func (t *tree) markWrites() {
	users := map[*Plan][]*Step{}
	owner := map[*Step]*Plan{}
	var writers []*Step
	for _, plan := range t.plans {
		Walk(plan.Body.Steps, func(step *Step) {
			owner[step] = plan
			if step.Use != nil {
				users[step.Use.Plan] = append(users[step.Use.Plan], step)
			}
			if step.MayWrite {
				writers = append(writers, step)
			}
		})
	}
	for len(writers) > 0 {
		step := writers[0]
		writers = writers[1:]
		for around := step; around != nil; around = around.parent {
			around.MayWrite = true
		}
		if plan := owner[step]; !plan.mayWrite {
			plan.mayWrite = true
			writers = append(writers, users[plan]...)
		}
	}
}

// checkWriteKeys checks the keys that only a write takes.
func checkWriteKeys(step *Step) {
	call, f := step.Call, step.file
	if !step.MayWrite {
		for _, key := range []string{"temporary", "undo", "within"} {
			if step.keys.has(key) && (key != "temporary" || call.Temporary) {
				f.Errorf(step.keys[key].Key, "not-a-write", "remove it, or move it to the write", "%s belongs on a write, and this call to %s only reads", key, call.Tool.Name)
			}
		}
		return
	}
	if call.Temporary && call.Undo == nil && !call.Tool.HasUndo() && !slices.Contains(step.badKeys, "undo") {
		f.Errorf(step.keys["temporary"].Key, "no-undo", `give the step an "undo:" with the call that puts it back, or remove temporary`,
			"nothing says how to undo %s, so it cannot be temporary", call.Tool.Name)
	}
}

// readOnlyChecker checks that polls, guards and blocks with "record: outputs" only read.
// It caches the contents of each used plan.
type readOnlyChecker map[*Plan]*contents

// contents points to the first step of each restricted sort in a plan, or in the plans that it uses.
type contents struct {
	// active is a write, or a step of a kind that must be recorded.
	active, require *Step
}

func (c *contents) add(other contents) {
	c.active, c.require = cmp.Or(c.active, other.active), cmp.Or(c.require, other.require)
}

// walkSkippingGuards is Walk without the steps of guards, which checkGuard covers.
func walkSkippingGuards(list []*Step, visit func(*Step)) {
	for _, step := range list {
		visit(step)
		if step.Block != nil {
			walkSkippingGuards(step.Block.Steps, visit)
		}
	}
}

func contentsOf(step *Step) (holds contents) {
	switch {
	case step.Require != nil:
		holds.require = step
	case step.Call != nil && step.MayWrite, step.Kind.spec().recorded:
		holds.active = step
	}
	return holds
}

func (w readOnlyChecker) each(list []*Step, visit func(*Step, contents)) {
	walkSkippingGuards(list, func(step *Step) {
		if step.Use != nil && step.Use.Plan != nil {
			visit(step, w.plan(step.Use.Plan))
		} else {
			visit(step, contentsOf(step))
		}
	})
}

// plan searches afresh from each plan, since plans may use each other in a circle.
func (w readOnlyChecker) plan(start *Plan) contents {
	if w[start] != nil {
		return *w[start]
	}
	w[start] = &contents{}
	reached, seen := []*Plan{start}, map[*Plan]bool{start: true, nil: true}
	for i := 0; i < len(reached); i++ {
		walkSkippingGuards(reached[i].Body.Steps, func(step *Step) {
			w[start].add(contentsOf(step))
			if step.Use != nil && !seen[step.Use.Plan] {
				seen[step.Use.Plan] = true
				reached = append(reached, step.Use.Plan)
			}
		})
	}
	return *w[start]
}

func (w readOnlyChecker) check(step *Step) {
	if step.Poll != nil {
		w.each([]*Step{step}, func(inner *Step, holds contents) {
			if culprit := cmp.Or(holds.active, holds.require); culprit != nil {
				step.file.Errorf(inner.place(), "poll-not-read", "move it out of the poll: write once, then poll a read, then check what the poll found",
					"a poll repeats only reads, let and blocks, and %s", describeCulprit(inner, culprit))
			}
		})
	}
	if step.OutputsOnly {
		w.each([]*Step{step}, func(inner *Step, holds contents) {
			if culprit := cmp.Or(holds.active, holds.require); culprit != nil {
				step.file.Errorf(inner.place(), "record-not-read", "move it after the block, and pass what it needs through the block's outputs",
					"a block that records only its outputs holds only reads, let and blocks, and %s", describeCulprit(inner, culprit))
			}
		})
	}
	if step.Guard != nil && len(step.Guard.Steps) > 0 {
		w.checkGuard(step)
	}
}

func (w readOnlyChecker) checkGuard(step *Step) {
	excused := false
	w.each(step.Guard.Steps, func(inner *Step, holds contents) {
		unread := inner.Kind == "" || inner.Use != nil && inner.Use.Plan == nil || slices.Contains(inner.badKeys, "require")
		excused = excused || holds.require != nil || inner.Check != nil || unread
		if holds.active != nil {
			hint := "move it to the block's own steps"
			if holds.active.Check != nil {
				hint = "write require, with a name, in place of check"
			}
			step.file.Errorf(inner.place(), "guard-not-read", hint, "a guard holds only reads, let, blocks and require, and %s", describeCulprit(inner, holds.active))
		}
		switch {
		case holds.require == nil:
		case holds.require.parent != step:
			step.file.Errorf(inner.place(), "guard-not-read", "pass the readings out through outputs, and require them in the guard's own steps",
				"the require %s would end only its own block, and not trip the guard", holds.require.whereFrom(inner))
		case !inner.keys.has("name"):
			step.file.Errorf(inner.place(), "guard-unnamed", `add "name:" with what must stay true; the report shows it if the guard trips`, "a require in a guard needs a name")
		}
	})
	if !excused {
		step.file.Errorf(step.keys["guard"].Key, "guard-no-require", `add a step such as "- require: CONDITION" with a name`, "this guard has no require, so it watches for nothing")
	}
}

func describeCulprit(inner, culprit *Step) string {
	what := culprit.Kind.spec().noun
	if culprit.Call != nil {
		what = "a write, " + culprit.Call.Tool.Name
	}
	if inner == culprit {
		return "this is " + what
	}
	return fmt.Sprintf("this playbook has %s, %s", what, culprit.whereFrom(inner))
}

// whereFrom says where a step is, in a message about another.
func (s *Step) whereFrom(other *Step) string {
	if s.file == other.file {
		return fmt.Sprintf("on line %d", s.Line)
	}
	return fmt.Sprintf("at %s:%d", s.file.source.Name, s.Line)
}
