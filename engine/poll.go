package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

const (
	defaultPollEvery   = 10 * time.Second
	defaultPollTimeout = 5 * time.Minute
)

// poll repeats a read, or a block of reads, until its condition holds or its time is up.
func (t *task) poll() (*End, *exit) {
	spec := t.step.Poll
	every, err := duration("poll: every", spec.Every, t.env, defaultPollEvery)
	timeout, timeoutErr := duration("poll: timeout", spec.Timeout, t.env, defaultPollTimeout)
	fingerprint := t.pollFingerprint()
	if end := t.recordedEnd(fingerprint); end != nil {
		return end, nil
	}
	if t.previewer != nil {
		t.spend(lengthOf(spec.Timeout, t.env, defaultPollTimeout))
		return t.knownLater(), nil
	}
	if err := errors.Join(err, timeoutErr); err != nil {
		return t.fail(err)
	}
	r := t.begin(Start{Role: RoleRead, Fingerprint: fingerprint, Deadline: t.m.after(timeout)})
	return t.sampleUntilOver(r, every, fingerprint)
}

func (t *task) sampleUntilOver(r *record, every time.Duration, fingerprint string) (*End, *exit) {
	truncated := false
	due := r.began
	if !r.sampled.IsZero() {
		due = r.sampled.Add(every)
	}
	for {
		round, asleep := t.m.now, t.m.asleep
		end, stop := t.sample(r.samples)
		if stop != nil && stop.status == Failed {
			return &End{Role: RoleRead, Fingerprint: fingerprint}, stop
		}
		if stop != nil {
			return nil, stop
		}
		// A slow reply is no lapse, but time in which nmcp did not run is.
		readAt := round.Add(t.m.asleep - asleep)
		lapse, tooLate := t.m.lapseOf(readAt.Sub(due), readAt.Sub(r.start.Deadline), every)
		t.emit(Event{Kind: KindSampled, Step: t.stepAddr, Value: end.Result, Reason: lapse})
		truncated = truncated || end.Truncated
		holds, err := t.until(end.Result.Value, r.samples)
		if err != nil {
			return t.fail(err)
		}
		holds = holds && !tooLate
		if holds || !r.start.Deadline.After(t.m.now) {
			end.Role, end.Fingerprint = RoleRead, fingerprint
			end.TimedOut = !holds
			// A poll that pages until its condition holds has read everything, unless it timed out.
			end.Truncated = end.Truncated || truncated && !holds
			if r.gap != "" && (!holds || t.readsSamples()) {
				t.m.markUnseen(t.stepAddr, t.stepAddr, r.gap)
			}
			return end, nil
		}
		due = round.Add(every)
		if due.After(r.start.Deadline) {
			due = r.start.Deadline
		}
		if due.Before(t.m.now) {
			due = t.m.now
		}
		t.m.countStep()
		if stop := t.sleep(due); stop != nil {
			return nil, stop
		}
	}
}

// lapseOf says why a sample leaves a gap, if it does, given how long after its time and after the deadline it was read.
func (m *Machine) lapseOf(delay, pastDeadline, every time.Duration) (lapse string, tooLate bool) {
	tooLate = pastDeadline > lateTolerance
	if m.config.Format1 || !tooLate && !missedRound(delay, every) {
		return "", false
	}
	return "the poll lapsed: " + notRunning(max(delay, pastDeadline)), tooLate
}

// readsSamples reports whether anything depends on a poll's samples, besides the last.
func (t *task) readsSamples() bool {
	inUntil := slices.ContainsFunc(t.step.Poll.Until.Paths(), func(path []string) bool { return path[0] == "samples" })
	return inUntil || t.step.SamplesRead()
}

// pollFingerprint covers what the first round reads, as far as that can be told without reading.
func (t *task) pollFingerprint() string {
	env := with(t.env, map[string]any{"samples": []any{}})
	var args map[string]any
	var inner []string
	switch {
	case t.step.Call != nil:
		args, _ = t.arguments(env)
	case t.step.Use != nil:
		args, _ = evaluate(t.step.Use.With, env, (*expression.Template).Eval)
	default:
		for _, step := range t.step.Block.Steps {
			inner = append(inner, step.Fingerprint)
		}
	}
	return value.Digest(t.step.Fingerprint, args, inner)
}

func (t *task) sample(samples []any) (*End, *exit) {
	if len(samples) >= steps.MaxItems {
		return t.fail(fmt.Errorf("the poll has taken the limit of %d samples; make every longer or timeout shorter", steps.MaxItems))
	}
	if stop := t.checkKept(t.stepAddr); stop != nil {
		return nil, stop
	}
	round := t.scratchChild(t.stepAddr)
	if samples == nil {
		samples = []any{}
	}
	round.names["samples"] = samples
	env := expression.Env{Names: round.names, Now: t.m.now, NoLater: true}
	if t.step.Call == nil {
		end, stop := round.runBody(t.step, env)
		if stop == nil && end.Status != StepDone {
			return t.fail(errors.New(end.Error))
		}
		return end, stop
	}
	args, err := t.arguments(env)
	if err == nil && t.step.Call.Tool.IsWrite(args) {
		err = errors.New("these arguments make the call a write, which cannot be polled")
	}
	if err != nil {
		return t.fail(err)
	}
	return t.read(args)
}

func (t *task) until(result any, samples []any) (bool, error) {
	if t.step.Poll.Until == nil {
		return false, nil
	}
	env := with(t.env, map[string]any{"result": result, "samples": samples})
	env.Now = t.m.now
	holds, err := t.step.Poll.Until.Bool(env)
	if err != nil && !errors.Is(err, expression.ErrMissing) {
		return false, fmt.Errorf("until: %w", err)
	}
	return holds, nil
}
