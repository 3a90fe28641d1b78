package engine

import (
	"iter"
	"maps"
	"slices"
	"time"

	"nmcp/approvals"
)

// StepRecord is a step or loop item that the run has reached.
type StepRecord struct {
	Address string
	Depth   int
	// Start is set for a step that may outlast the process; End is nil while it is unfinished.
	Start        *Start
	End          *End
	Began, Ended time.Time
	// Samples holds a poll's {at, result} objects.
	Samples []any
}

// Steps lists what the run has reached, in the order that it ran.
func (s *State) Steps() []StepRecord { return slices.Collect(EachStep(s)) }

// EachStep gives the Steps one at a time, which takes far less memory for a long run.
func EachStep(s *State) iter.Seq[StepRecord] {
	return func(yield func(StepRecord) bool) {
		for r := range s.records[""].all() {
			if r.address == "" || r.end == nil && r.start == nil {
				continue
			}
			if !yield(StepRecord{r.address, len(ancestry(r.address)) - 1, r.start, r.end, r.began, r.ended, r.samples}) {
				return
			}
		}
	}
}

// HasWriteStep reports whether a step has ended that sent a permanent write.
func HasWriteStep(s *State) bool {
	for r := range s.records[""].all() {
		if r.end != nil && r.end.Role == RoleWrite {
			return true
		}
	}
	return false
}

// Checks lists the recorded verdicts.
func (s *State) Checks() []Check {
	var checks []Check
	s.records[""].walk(func(r *record) {
		if r.end != nil && r.end.Check != nil {
			checks = append(checks, *r.end.Check)
		}
	})
	return checks
}

// Warnings lists what went less than well without stopping the run.
func (s *State) Warnings() []Note {
	notes := slices.Concat(s.notRestored, s.restoreNotes)
	s.records[""].walk(func(r *record) {
		if r.unseen != "" && !slices.ContainsFunc(s.notRestored, func(note Note) bool { return note.Step == r.unseenFrom }) {
			notes = append(notes, Note{r.unseenFrom, r.unseen})
		}
		switch {
		case r.end == nil:
		case r.end.Error == noLongerDue:
			notes = append(notes, Note{r.address, "skipped: " + noLongerDue})
		case r.end.Truncated:
			notes = append(notes, Note{r.address, "the result may be cut short by the server's limit"})
		case r.end.Tolerated, r.end.Status == StepFailed && isItem(r.address) && s.loopSucceeded(parentAddress(r.address)):
			notes = append(notes, Note{r.address, "failed, and the run went on: " + r.end.Error})
		}
	})
	for _, write := range s.permanent {
		intent := write.unusual
		if intent == nil {
			continue
		}
		if write.hasWarning() {
			notes = append(notes, Note{intent.Write.Step, intent.Reason})
		}
		if problem := intent.Write.Changes[0].NoUndo; problem != "" && intent.Write.OwnUndo && intent.Outcome == Applied {
			notes = append(notes, Note{intent.Write.Step, problem})
		}
	}
	return notes
}

// loopSucceeded reports whether a loop has ended without failing.
func (s *State) loopSucceeded(loop string) bool {
	end := s.records[loop].end
	return end != nil && end.Status != StepFailed
}

// Outputs is what the plan gave back, once it is done.
func (s *State) Outputs() map[string]any {
	if end := s.records[""].end; end != nil {
		outputs, _ := end.Result.Value.(map[string]any)
		return outputs
	}
	return nil
}

// Questions lists the questions that wait for an answer, in blocks that have not ended. A cancelled run has none.
func (s *State) Questions() []*Question {
	if s.Status.Final() || s.Cancelling() {
		return nil
	}
	ended := func(address string) bool { return s.records[address].end != nil }
	return slices.DeleteFunc(byAddress(s.questions), func(q *Question) bool {
		return slices.ContainsFunc(ancestry(q.Step), ended)
	})
}

// Unresolved lists the writes that may have been sent and have no known outcome.
func (s *State) Unresolved() []*Intent { return byAddress(s.unresolved) }

func byAddress[T any](things map[string]T) []T {
	var list []T
	for _, address := range slices.Sorted(maps.Keys(things)) {
		list = append(list, things[address])
	}
	return list
}

// Granted reports whether a previewed write has a grant.
func (s *State) Granted(w *approvals.Write) bool {
	r := s.records[w.Step]
	return r != nil && r.grant.Covers(w)
}

// Pending lists the previewed writes that wait for a person, the next first.
func (s *State) Pending() []*approvals.Write {
	if s.Preview == nil {
		return nil
	}
	var waiting, later []*approvals.Write
	for _, w := range s.Preview.Writes {
		switch {
		case w.Ruling.Action != approvals.Ask || s.Granted(w):
		case w.Waiting:
			waiting = append(waiting, w)
		default:
			later = append(later, w)
		}
	}
	return append(waiting, later...)
}

// Due reports whether the run stands at a wait or a question whose time is up, and no person has stopped it.
func (s *State) Due(now time.Time) bool {
	at := DueAt(s)
	return !at.IsZero() && !at.After(now)
}

// DueAt is the time from which the run is Due. It is zero if time alone will never make it so.
func DueAt(s *State) time.Time {
	switch {
	case s.rejection != nil, s.paused:
	case s.Status == AwaitingAnswer:
		return s.records[""].firstDeadline(RoleAsk)
	case s.Status == Running, s.Status == Interrupted:
		return s.records[""].firstDeadline(RoleWait)
	}
	return time.Time{}
}

// firstDeadline leaves out the blocks that have ended, whose waits were cut short.
func (r *record) firstDeadline(role Role) (first time.Time) {
	switch {
	case r.end != nil:
		return first
	case r.start != nil && r.start.Role == role:
		return r.start.Deadline
	}
	for _, child := range r.children {
		deadline := child.firstDeadline(role)
		if !deadline.IsZero() && (first.IsZero() || deadline.Before(first)) {
			first = deadline
		}
	}
	return first
}

// Cancelling reports whether a person has asked for the run to end.
func (s *State) Cancelling() bool { return s.cancelling }

// LeftBehind reports whether the run holds something, or has a write with no known outcome.
func (s *State) LeftBehind() bool { return len(s.holds.byTarget) > 0 || len(s.unresolved) > 0 }
