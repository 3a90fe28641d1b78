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
	finding := spec.Finding.Fail
	grades := []struct {
		when    *expression.Expr
		verdict Verdict
		finding *expression.Template
	}{
		{spec.Pass, Pass, nil},
		{spec.Inconclusive, Inconclusive, spec.Finding.Inconclusive},
		{spec.Marginal, Marginal, spec.Finding.Marginal},
	}
	for _, grade := range grades {
		if grade.when == nil {
			continue
		}
		holds, err := grade.when.Bool(t.env)
		if errors.Is(err, expression.ErrMissing) {
			finding = spec.Finding.Missing
			check.Verdict = Inconclusive
			check.Reason = evalText(finding, t.env, err.Error())
			break
		}
		if err != nil {
			return t.fail(err)
		}
		if holds {
			check.Verdict = grade.verdict
			finding = grade.finding
			break
		}
	}
	check.Finding = evalText(finding, t.env, "")
	t.discountUnseen(check)
	return &End{Status: StepDone, Result: value.Some(string(check.Verdict)), Check: check}, nil
}

// discountUnseen makes a verdict inconclusive if it rests on something that was not watched.
func (t *task) discountUnseen(check *Check) {
	if why := t.whyUnseen(); why != "" && check.Verdict.judged() {
		check.overrule(why)
	}
}

// passed ends a requirement that holds, unless the run has to stop before that is certain.
func (t *task) passed(stop *exit) (*End, *exit) {
	if stop != nil {
		return nil, stop
	}
	end := &End{Status: StepDone}
	if t.state == t.m.state && t.holding() && !t.m.config.Format1 {
		end.Met = t.newCheck(t.step, t.step.Require.Holds, t.env)
		end.Met.Verdict = Pass
	}
	return end, nil
}

func (t *task) require() (*End, *exit) {
	spec := t.step.Require
	target := t.enclosing(spec.Ends)
	holds, err := spec.Holds.Bool(t.env)
	env := t.env
	if holds && err == nil && t.guardsAWrite(target) {
		t.verifyHolds()
	}
	if why := t.whyUnseen(); why != "" && holds && err == nil {
		check := t.newCheck(t.step, spec.Holds, env)
		check.Verdict, check.Reason = Inconclusive, why
		t.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		return &End{Status: StepDone, Check: check}, t.endBlock(target, why, nil)
	}
	if holds && err == nil {
		fresh, stop := t.recheck(target)
		if fresh == nil {
			return t.passed(stop)
		}
		t.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		env = *fresh
		_, err = spec.Holds.Bool(env)
	}
	check := t.newCheck(t.step, spec.Holds, env)
	switch {
	case errors.Is(err, expression.ErrLater):
		target.blockMayNotRun = true
		return &End{Status: StepDone}, nil
	case errors.Is(err, expression.ErrMissing):
		check.Verdict, check.Reason = Inconclusive, err.Error()
	case err != nil:
		return t.fail(err)
	default:
		check.Verdict = Verdict(spec.Else)
		check.explain(spec, env)
		t.discountUnseen(check)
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
	if check != nil {
		check.Finding = reason
	}
	t.noteGap("the rest of its block is skipped: " + reason)
	return &exit{target: target, endStatus: StepSkipped, reason: reason, check: check}
}
