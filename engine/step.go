package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// task is one step being run in its frame.
type task struct {
	*frame
	step *steps.Step
	// stepAddr is the step's own address; address is that of its frame.
	stepAddr string
	env      expression.Env
}

// runSteps runs steps in order, until one leaves the block.
func (f *frame) runSteps(list []*steps.Step) *exit {
	f.list = list
	for i, step := range list {
		f.position = i
		f.m.countStep()
		f.awaitLateGuards()
		if stop := f.pendingExit(); stop != nil {
			return stop
		}
		if stop := f.foreseeRest(list[i:]); stop != nil {
			return stop
		}
		if stop := f.runStep(step); stop != nil {
			return stop
		}
	}
	return nil
}

func (f *frame) runStep(step *steps.Step) *exit {
	t := &task{frame: f, step: step, stepAddr: stepAddress(f.address, step.Key)}
	if stop := f.admit(t.stepAddr); stop != nil {
		return stop
	}
	if r := f.state.records[t.stepAddr]; r != nil && r.end != nil {
		switch {
		case !r.end.final():
			f.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		case t.reusesEnd(r.end):
			t.env = f.envAt(t.stepAddr)
			t.noteKept(r)
			f.addSetup(r.end.Setup...)
			f.publish(step, r)
			if stop := t.recheckBlock(r); stop != nil {
				return stop
			}
			return f.recordedExit(r.end)
		}
	}
	t.env = f.envAt(t.stepAddr)
	end, stop := t.runIfTrue()
	if stop != nil && stop.status == Failed {
		end, stop = t.failed(end, stop)
	}
	if end == nil {
		return stop
	}
	if !t.isRecorded(end) {
		if !t.env.Now.Equal(f.m.now) && end.Role != RoleBlock && end.Role != RoleLoop {
			end.Began = t.env.Now
		}
		f.emit(Event{Kind: KindEnded, Step: t.stepAddr, End: end})
	}
	f.publish(step, f.state.records[t.stepAddr])
	return stop
}

// isRecorded reports whether the log has this end already, because the step was
// kept from an earlier process or only computed again.
func (t *task) isRecorded(end *End) bool {
	r := t.state.records[t.stepAddr]
	if r == nil || r.end == nil {
		return false
	}
	return r.end == end || t.previewer == nil && r.end.Role == end.Role
}

// reusesEnd reports whether a recorded end is reused without running the step. Other
// steps are computed again, or reused only if their fingerprint still matches.
func (t *task) reusesEnd(end *End) bool {
	if end.Role == "" {
		return end.Tolerated && t.step.Let == nil
	}
	return end.Role == RoleWrite || end.Role == RoleBlock || end.Role == RoleLoop
}

// failed turns a failure into the step's end, and applies on_error.
func (t *task) failed(end *End, stop *exit) (*End, *exit) {
	if t.previewer != nil {
		return t.previewFailure(stop), nil
	}
	if end == nil {
		end = &End{}
	}
	end.Status, end.Tolerated = StepFailed, t.step.ContinueOnError
	end.Error = t.errorOf(stop)
	if end.Tolerated {
		return end, nil
	}
	return end, stop
}

func (t *task) errorOf(stop *exit) string { return strings.TrimPrefix(stop.reason, t.stepAddr+": ") }

func (t *task) runIfTrue() (*End, *exit) {
	if t.step.If == nil {
		return t.run()
	}
	due, err := t.step.If.Bool(t.env)
	switch {
	case errors.Is(err, expression.ErrLater):
		return t.runPossibly()
	case err != nil:
		return t.fail(fmt.Errorf("if: %w", err))
	case !due:
		return &End{Status: StepSkipped}, nil
	}
	due, stop := t.stillDue()
	if stop != nil {
		return nil, stop
	}
	if !due {
		// The role keeps the step skipped, though the recorded readings say otherwise.
		return &End{Status: StepSkipped, Role: RoleBlock, Error: noLongerDue}, nil
	}
	return t.run()
}

// run returns the step's end, if it has one, and the exit that it causes.
func (t *task) run() (*End, *exit) {
	if t.step.Poll != nil {
		return t.poll()
	}
	switch t.step.Kind {
	case steps.KindCall:
		return t.call()
	case steps.KindLet:
		return t.let()
	case steps.KindBlock, steps.KindUse:
		if t.step.Loop != nil {
			return t.loop()
		}
		return t.block()
	case steps.KindWait:
		return t.wait()
	case steps.KindAsk:
		return t.ask()
	case steps.KindCheck:
		return t.check()
	case steps.KindRequire:
		return t.require()
	}
	return t.fail(fmt.Errorf("the engine cannot run a step of kind %q", t.step.Kind))
}

// fail ends the step with an error. In a preview, needing a value that is
// known later is no failure: the step's own result is then known later.
func (t *task) fail(err error) (*End, *exit) {
	if errors.Is(err, expression.ErrLater) {
		return t.knownLater(), nil
	}
	return nil, failure(t.stepAddr, err)
}

// recordedEnd returns the step's recorded end if its fingerprint matches. Otherwise
// it clears whatever was recorded before the plan was edited.
func (t *task) recordedEnd(fingerprint string) *End {
	r := t.state.records[t.stepAddr]
	switch {
	case r == nil:
	case r.end != nil && r.end.Fingerprint == fingerprint && r.end.TextOmitted && t.step.TextRead():
		t.previewer.noteLacksText(r)
		t.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		t.env = t.envAt(t.stepAddr)
	case r.end != nil && r.end.Fingerprint == fingerprint && fingerprint != "":
		t.previewer.markOpaque(t.stepAddr)
		t.addSetup(r.end.Setup...)
		return r.end
	case r.end != nil, r.start != nil && r.start.Fingerprint != fingerprint:
		t.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		t.env = t.envAt(t.stepAddr)
	}
	return nil
}

// begin records the start of a step, unless an earlier process has.
func (t *task) begin(start Start) *record {
	if r := t.state.records[t.stepAddr]; r == nil || r.start == nil {
		if t.previewer != nil {
			return t.state.record(t.stepAddr)
		}
		t.emit(Event{Kind: KindBegan, Step: t.stepAddr, Start: &start})
	}
	return t.state.records[t.stepAddr]
}

func (t *task) let() (*End, *exit) {
	for _, binding := range t.step.Let {
		v, err := orLater(binding.Value.Eval(t.env))
		if err != nil {
			return t.fail(fmt.Errorf("%s: %w", binding.Name, err))
		}
		t.vars[binding.Name] = v
	}
	return &End{Status: StepDone}, nil
}

// orLater turns the need for a later value into a value that is known later.
func orLater(v any, err error) (any, error) {
	if errors.Is(err, expression.ErrLater) {
		return value.Later{}, nil
	}
	return v, err
}

// evaluator is Template.Eval or Template.Argument.
type evaluator func(*expression.Template, expression.Env) (any, error)

func evaluate(bindings []steps.Binding, env expression.Env, eval evaluator) (map[string]any, error) {
	values := make(map[string]any, len(bindings))
	for _, binding := range bindings {
		v, err := orLater(eval(binding.Value, env))
		if errors.Is(err, expression.ErrOmitted) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", binding.Name, err)
		}
		values[binding.Name] = v
	}
	return values, nil
}

// setting evaluates an optional key of a step.
func setting[T any](key string, template *expression.Template, env expression.Env, fallback T, read func(any) (T, error)) (T, error) {
	if template == nil {
		return fallback, nil
	}
	v, err := template.Eval(env)
	if err != nil {
		return fallback, fmt.Errorf("%s: %w", key, err)
	}
	result, err := read(v)
	if err != nil {
		return fallback, fmt.Errorf("%s: %w", key, err)
	}
	return result, nil
}

func duration(key string, template *expression.Template, env expression.Env, fallback time.Duration) (time.Duration, error) {
	return setting(key, template, env, fallback, expression.Duration)
}

func count(key string, template *expression.Template, env expression.Env, fallback, least int) (int, error) {
	return setting(key, template, env, fallback, func(v any) (int, error) { return steps.Count(v, least) })
}

// evalText evaluates a name or a reason, which is never worth failing for.
func evalText(template *expression.Template, env expression.Env, fallback string) string {
	if v, err := template.Eval(env); err == nil && v != nil {
		return value.Text(v)
	}
	return fallback
}
