package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/approvals"
	"nmcp/internal/diag"
	"nmcp/internal/value"
)

// Decider is the person behind a decision. Each decision checks the state and
// returns the events that record it; none sends anything.
type Decider struct {
	By string
	// How names the front end, such as "prompt" or "command".
	How string
	At  time.Time
}

// Choice picks writes from the recorded list: the next one unless All or Step says otherwise.
type Choice struct {
	All bool
	// Step is an address or a path, and covers the steps inside it.
	Step string
	// Stretch adds the writes that have to be approved before the chosen ones can be sent.
	Stretch bool
	// Shown, if set, is the Preview.Digest of the list that the person saw.
	Shown string
	// Seen, if set, reports whether the person has seen a write. Nothing is granted if they have missed one.
	Seen func(*approvals.Write) bool
	// SeenList, if set, is the Preview.Digest of a list that the person saw whole. Seen is not asked about that list.
	SeenList string
}

// ErrListChanged is the error of a decision about a list that is no longer the run's.
var ErrListChanged = errors.New("the list of writes has changed since it was shown")

const digestLength = 12

// Digest changes whenever the list does. It is short enough to be part of a command.
// What only explains the list is left out, since it holds live readings.
func (p *Preview) Digest() string {
	if p.Name != "" {
		return p.Name
	}
	bare := Preview{Writes: slices.Clone(p.Writes), Notes: p.Notes, Gap: p.Gap, Unchanged: p.Unchanged}
	for i, w := range bare.Writes {
		bare.Writes[i] = w.WithoutShown()
	}
	return value.Digest(&bare)[:digestLength]
}

// Offers reports whether the run waits for a decision on the list with that digest.
func (s *State) Offers(list string) bool {
	return s.Preview != nil && (s.Status == AwaitingApproval || s.Status == Draft) && s.Preview.Digest() == list
}

// Approve grants the chosen writes, and the rest of any block with temporary writes.
func (d Decider) Approve(s *State, choice Choice) ([]Event, error) {
	if s.Preview == nil && s.Status == AwaitingApproval {
		return nil, errors.New("the plan has been edited since its writes were listed; resume the run to list them again")
	}
	if s.Preview == nil || s.Status != AwaitingApproval && s.Status != Draft {
		return nil, fmt.Errorf("no write waits for approval: the run is %s", s.Status)
	}
	if choice.Shown != "" && !s.Offers(choice.Shown) {
		return nil, fmt.Errorf("%w, so nothing was approved", ErrListChanged)
	}
	pending := s.Pending()
	if s.Stale(d.At) {
		pending = slices.DeleteFunc(slices.Clone(s.Preview.Writes), func(w *approvals.Write) bool { return w.Ruling.Action != approvals.Ask })
	}
	chosen, err := choice.pick(pending)
	if err != nil {
		return nil, err
	}
	group := func(w *approvals.Write) string { return w.Group }
	chosen = withRelated(chosen, pending, group)
	if choice.Stretch {
		chosen = withRelated(chosen, pending, func(w *approvals.Write) string { return w.Stretch })
		chosen = withRelated(chosen, pending, group)
	}
	mayBeUnseen := choice.Seen != nil && (choice.SeenList == "" || !s.Offers(choice.SeenList))
	var events []Event
	for _, w := range chosen {
		if mayBeUnseen && !choice.Seen(w) {
			return nil, fmt.Errorf("%w, so nothing was approved", ErrListChanged)
		}
		events = append(events, Event{Kind: KindGranted, At: d.At, Step: w.Step, By: d.By, Write: w, Grant: w.Grant(d.By, d.How, d.At)})
	}
	return events, nil
}

// withRelated adds to the chosen writes those that can be granted and share a key with one. An empty key relates none.
func withRelated(chosen, pending []*approvals.Write, key func(*approvals.Write) string) []*approvals.Write {
	steps, keys := map[string]bool{}, map[string]bool{}
	for _, w := range chosen {
		steps[w.Step] = true
		keys[key(w)] = key(w) != ""
	}
	return slices.DeleteFunc(slices.Clone(pending), func(w *approvals.Write) bool {
		return w.Digest == "" || !steps[w.Step] && !keys[key(w)]
	})
}

func (c Choice) pick(pending []*approvals.Write) ([]*approvals.Write, error) {
	if len(pending) == 0 {
		return nil, errors.New("every write in the list is approved already")
	}
	chosen := pending
	switch {
	case c.Step != "":
		var err error
		chosen, err = pickStep(pending, c.Step, func(w *approvals.Write) string { return w.Step })
		if err != nil {
			return nil, err
		}
	case !c.All:
		chosen = pending[:1]
	}
	grantable := slices.DeleteFunc(slices.Clone(chosen), func(w *approvals.Write) bool { return w.Digest == "" })
	if len(grantable) == 0 {
		return nil, fmt.Errorf("%s cannot be approved yet: %s", chosen[0].Step, chosen[0].Blocker)
	}
	return grantable, nil
}

// pickStep keeps the things at or inside a step, named by its address or its path.
func pickStep[T any](things []T, step string, address func(T) string) ([]T, error) {
	var picked []T
	var addresses []string
	for _, thing := range things {
		addresses = append(addresses, address(thing))
		if inside(address(thing), step) || inside(Path(address(thing)), step) {
			picked = append(picked, thing)
		}
	}
	if len(picked) == 0 {
		return nil, fmt.Errorf("nothing waits at %q; %s", step, diag.Suggest(step, addresses))
	}
	return picked, nil
}

// pickOne is the single thing that a decision is about.
func pickOne[T any](things []T, step, what string, address func(T) string) (one T, err error) {
	if len(things) == 0 {
		return one, fmt.Errorf("the run has no %s", what)
	}
	if step != "" {
		things, err = pickStep(things, step, address)
		if err != nil {
			return one, err
		}
	}
	if len(things) > 1 {
		var addresses []string
		for _, thing := range things {
			addresses = append(addresses, address(thing))
		}
		return one, fmt.Errorf("the run has more than one %s; name one with --step: %s", what, strings.Join(addresses, ", "))
	}
	return things[0], nil
}

// Reject voids every grant. A process that drives the run restores and stops.
func (d Decider) Reject(s *State, reason string) ([]Event, error) {
	if s.Status.Final() {
		return nil, fmt.Errorf("there is nothing to reject: the run is %s", s.Status)
	}
	event := Event{Kind: KindRejected, At: d.At, By: d.By, Reason: reason}
	if pending := s.Pending(); len(pending) > 0 {
		event.Step, event.Write = pending[0].Step, pending[0]
	}
	return []Event{event}, nil
}

// Confirm binds the run to a server as it is now, which the person says is the same system. change says what differs.
func (d Decider) Confirm(server string, now Binding, change string) []Event {
	return []Event{{Kind: KindRebound, At: d.At, By: d.By, Servers: map[string]Binding{server: now}, Reason: change}}
}

// Cancel asks for the run to be restored and ended, which takes a driver.
func (d Decider) Cancel(s *State) ([]Event, error) {
	if s.Status == Done {
		return nil, errors.New("there is nothing to cancel: the run is done")
	}
	if s.cancelling {
		return nil, nil
	}
	return []Event{{Kind: KindCancelled, At: d.At, By: d.By}}, nil
}

// Answer answers the question at step, or the only one.
func (d Decider) Answer(s *State, step, text string) ([]Event, error) {
	question, err := pickOne(s.Questions(), step, "open question", func(q *Question) string { return q.Step })
	if err != nil {
		return nil, err
	}
	if !question.Deadline.IsZero() && d.At.After(question.Deadline) {
		return nil, fmt.Errorf("the question timed out at %s; resume the run to go on without an answer", value.Time(question.Deadline))
	}
	answer, err := question.read(text)
	if _, isDoubtful := errors.AsType[*DoubtfulAnswerError](err); isDoubtful {
		return nil, err
	}
	if err != nil {
		return nil, &AnswerError{Question: question.Text, Err: err}
	}
	return []Event{{Kind: KindAnswered, At: d.At, Step: question.Step, By: d.By, Value: value.Some(answer)}}, nil
}

// Settle records what a person found: that a write in doubt was Applied or
// NotApplied, or that they have Released what the run held.
func (d Decider) Settle(s *State, step string, outcome Outcome) ([]Event, error) {
	events, err := s.settledByHand(step, outcome)
	if err != nil {
		return nil, err
	}
	for i := range events {
		events[i].At, events[i].By = d.At, d.By
	}
	return events, nil
}

func (s *State) settledByHand(step string, outcome Outcome) ([]Event, error) {
	if outcome == Released {
		return s.releasedByHand(step)
	}
	intent, err := pickOne(s.Unresolved(), step, "write in doubt", func(i *Intent) string { return i.Write.Step })
	if err != nil {
		return nil, err
	}
	return s.settlement(intent, outcome, "", nil), nil
}

func (s *State) releasedByHand(step string) (events []Event, err error) {
	holds := s.Holds()
	if len(holds) == 0 {
		return nil, errors.New("the run holds nothing")
	}
	if step != "" {
		holds, err = pickStep(holds, step, func(h *Hold) string { return h.Write.Step })
		if err != nil {
			return nil, err
		}
	}
	for _, hold := range holds {
		for _, intent := range s.unresolvedOn(hold) {
			events = append(events, Event{Kind: KindResolved, Step: intent.Write.Step, Write: intent.Write,
				Outcome: WriteFailed, Reason: "its outcome was never known; a person released the target"})
		}
		events = append(events, released(hold, Released, value.Optional{}))
	}
	return events, nil
}

// SyncStatus returns the event, if any, that updates the status of a run with no
// driver. It is needed after a crash, and after a person settles a write.
func (s *State) SyncStatus(at time.Time) []Event {
	if s.Status != Running && s.Status != InDoubt && s.Status != NeedsAttention {
		return nil
	}
	status, reason := s.effectiveStatus(Interrupted, "")
	return []Event{{Kind: KindStopped, At: at, Status: status, Reason: reason}}
}

// effectiveStatus corrects the status that a walk stopped with. Unrestored holds, a
// cancellation and writes in doubt take precedence, in that order.
func (s *State) effectiveStatus(status Status, reason string) (Status, string) {
	if holds := s.Holds(); len(holds) > 0 {
		reason = fmt.Sprintf("%s is not restored", holds[0].Write.Step)
		if holds[0].Problem != "" {
			reason += ": " + holds[0].Problem
		}
		return NeedsAttention, reason
	}
	if s.cancelling && status != Done {
		return Cancelled, ""
	}
	if doubts := s.Unresolved(); len(doubts) > 0 {
		return InDoubt, fmt.Sprintf("%s may or may not have been applied: %s", doubts[0].Write.Step, doubts[0].Reason)
	}
	return status, reason
}
