package engine

import (
	"fmt"
	"slices"
	"strings"

	"nmcp/internal/value"
)

// ask halts the run for an answer. While something is held it stays instead,
// so that the guards go on running and the timeout can restore.
func (t *task) ask() (*End, *exit) {
	if t.step.ByModel() {
		return t.askModel()
	}
	text, err := t.step.Ask.Text.Eval(t.env)
	if err != nil {
		return t.fail(fmt.Errorf("ask: %w", err))
	}
	question := &Question{Step: t.stepAddr, Text: value.Text(text), Answer: value.Some(t.step.Ask.Answer.Document())}
	fingerprint := value.Digest(t.step.Fingerprint, question.Text)
	if end := t.recordedEnd(fingerprint); end != nil {
		return end, nil
	}
	if err := t.describeAnswer(question); err != nil {
		return t.fail(err)
	}
	timeout, err := duration("timeout", t.step.Timeout, t.env, 0)
	if err != nil {
		return t.fail(err)
	}
	if t.step.Timeout != nil {
		question.Deadline = t.m.after(timeout)
	}
	r := t.begin(Start{Role: RoleAsk, Fingerprint: fingerprint, Deadline: question.Deadline, Question: question})
	if t.previewer != nil && !r.answer.Set {
		t.previewer.questions = append(t.previewer.questions, len(t.previewer.result.Writes))
		return t.knownLater(), nil
	}
	deadline := r.start.Deadline
	if !r.answer.Set && !deadline.IsZero() && t.holding() {
		t.m.asking++
		t.m.sleep(deadline, func() bool { return r.answer.Set || t.stopped() })
		t.m.asking--
	}
	end := &End{Status: StepDone, Role: RoleAsk, Label: question.Text, Fingerprint: fingerprint, Result: r.answer}
	switch {
	case r.answer.Set && r.answer.Value == nil && question.Optional:
		// A skipped answer is missing, so that nothing takes it for a value.
		end.Result = value.Optional{}
	case r.answer.Set:
	case !deadline.IsZero() && !deadline.After(t.m.now):
		end.TimedOut = true
	case t.stopped():
		return nil, t.pendingExit()
	default:
		t.m.unanswered[t.stepAddr] = true
		return nil, &exit{status: AwaitingAnswer}
	}
	return end, nil
}

// describeAnswer gives a question its unit and plausible range, and says whether it may be skipped.
func (t *task) describeAnswer(question *Question) error {
	ask := t.step.Ask
	question.Optional = ask.Optional
	if ask.Unit != nil {
		unit, err := ask.Unit.Eval(t.env)
		if err != nil {
			return fmt.Errorf("unit: %w", err)
		}
		question.Unit = value.Text(unit)
	}
	if ask.Plausible == nil {
		return nil
	}
	plausible, err := ask.Plausible.Eval(t.env)
	if err == nil && !value.HasLater(plausible) {
		question.Plausible, err = rangeIn(plausible, question.Unit)
	}
	if err != nil {
		return fmt.Errorf("plausible: %w", err)
	}
	return nil
}

// Answered is a question that a person has answered or skipped.
type Answered struct {
	Step, Text string
	// Answer is the value with its unit, or "skipped".
	Answer string
}

// LastAnswer is the latest answer that a person has given. It is nil if there is none, or if a permanent write has followed it.
func (s *State) LastAnswer() *Answered {
	var last *record
	for _, r := range s.records {
		isAnswered := r.answer.Set && r.start != nil && r.start.Question != nil && r.start.Question.Server == ""
		if isAnswered && (last == nil || r.sequence > last.sequence) {
			last = r
		}
	}
	if last == nil {
		return nil
	}
	for _, r := range s.records {
		if r.sequence > last.sequence && r.end != nil && r.end.Role == RoleWrite {
			return nil
		}
	}
	question := last.start.Question
	answered := &Answered{Step: question.Step, Text: question.Text, Answer: strings.TrimSpace(value.Text(last.answer.Value) + " " + question.Unit)}
	switch last.answer.Value {
	case nil:
		answered.Answer = "skipped"
	case true:
		answered.Answer = "yes"
	case false:
		answered.Answer = "no"
	}
	return answered
}

// stoppedAtQuestion reports whether an item inside the block has stopped at a question.
// If the block sent a temporary write now, the run would restore it on stopping, and
// the block would restart and lose the answers so far.
func (f *frame) stoppedAtQuestion() bool {
	return len(f.m.unanswered) > 0 && slices.ContainsFunc(f.state.Questions(), func(q *Question) bool {
		return f.m.unanswered[q.Step] && inside(q.Step, f.address)
	})
}
