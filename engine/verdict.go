package engine

import (
	"cmp"
	"errors"
	"fmt"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

func (f *frame) newCheck(step *steps.Step, criterion *expression.Expr, env expression.Env) *Check {
	return &Check{
		Step: stepAddress(f.address, step.Key), Subject: f.subject, Criterion: criterion.String(),
		Name: evalText(step.Name, env, cmp.Or(step.ID, criterion.String())),
	}
}

func (t *task) check() (*End, *exit) {
	spec := t.step.Check
	check := t.newCheck(t.step, spec.Pass, t.env)
	check.Verdict, check.Evidence = Fail, available(spec.Evidence, t.env)
	for _, grade := range []struct {
		when    *expression.Expr
		verdict Verdict
	}{{spec.Pass, Pass}, {spec.Inconclusive, Inconclusive}, {spec.Marginal, Marginal}} {
		if grade.when == nil {
			continue
		}
		holds, err := grade.when.Bool(t.env)
		if errors.Is(err, expression.ErrMissing) {
			check.Verdict, check.Reason = Inconclusive, err.Error()
			break
		}
		if err != nil {
			return t.fail(err)
		}
		if holds {
			check.Verdict = grade.verdict
			break
		}
	}
	return &End{Status: StepDone, Result: value.Some(string(check.Verdict)), Check: check}, nil
}

func (t *task) require() (*End, *exit) {
	spec := t.step.Require
	target := t.enclosing(spec.Ends)
	holds, err := spec.Holds.Bool(t.env)
	check := t.newCheck(t.step, spec.Holds, t.env)
	switch {
	case errors.Is(err, expression.ErrLater):
		target.blockMayNotRun = true
		return &End{Status: StepDone}, nil
	case errors.Is(err, expression.ErrMissing):
		check.Verdict, check.Reason = Inconclusive, err.Error()
	case err != nil:
		return t.fail(err)
	case holds:
		return &End{Status: StepDone}, nil
	default:
		check.Verdict, check.Reason = Verdict(spec.Else), evalText(spec.Reason, t.env, "")
	}
	reason := cmp.Or(check.Reason, fmt.Sprintf("%q does not hold", check.Name))
	return &End{Status: StepDone, Check: check}, t.endBlock(target, reason, nil)
}

// endBlock is the exit that ends target as skipped. In a preview, a step that
// may not be reached can only make the rest of that block uncertain.
func (t *task) endBlock(target *frame, reason string, check *Check) *exit {
	for f := t.frame; f != target && t.previewer != nil; f = f.parent {
		if f.blockMayNotRun || f.stepMayNotRun {
			target.blockMayNotRun = true
		}
	}
	if t.stepMayNotRun {
		target.blockMayNotRun = true
		return nil
	}
	if target.blockMayNotRun && target != t.frame {
		target = t.frame
	}
	t.note(t.stepAddr, "the rest of its block is skipped: "+reason)
	return &exit{target: target, endStatus: StepSkipped, reason: reason, check: check}
}
