package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// This file keeps a verdict from resting on what nobody saw: a poll or a guard that
// lapsed while nmcp was not running, or a temporary write that did not last.

// lateTolerance is how late a timer may be on a busy machine, and still count as on time.
const lateTolerance = 2 * time.Second

// missedRound reports whether a delay is long enough for something that repeats to have missed a round.
func missedRound(delay, every time.Duration) bool { return delay > max(every, lateTolerance) }

func notRunning(delay time.Duration) string {
	return fmt.Sprintf("nmcp was not watching for %s", delay.Round(time.Second))
}

// markUnseen makes the verdicts inconclusive that lie in scope from step onwards, or that read what scope gives.
func (m *Machine) markUnseen(scope, step, reason string) {
	r := m.state.records[scope]
	if !m.config.Format1 && (r == nil || r.unseen == "") {
		m.emit(Event{Kind: KindUnseen, Scope: scope, Step: step, Reason: reason})
	}
}

func (s *State) applyUnseen(e Event) {
	s.anyUnseen = true
	scope := s.record(e.Scope)
	scope.unseen, scope.unseenFrom = e.Reason, e.Step
	from := s.record(e.Step).sequence
	scope.walk(func(r *record) {
		if r.sequence < from || r.end == nil {
			return
		}
		judged := cmp.Or(r.end.Check, r.end.Met)
		if judged == nil || !judged.Verdict.judged() {
			return
		}
		// The end is shared with the event that recorded it.
		end, check := *r.end, *judged
		check.overrule(e.Reason)
		end.Check = &check
		if end.Role == "" && end.Result.Set {
			end.Result = value.Some(string(Inconclusive))
		}
		r.end = &end
	})
}

// judged reports whether the verdict says something about the equipment.
func (v Verdict) judged() bool { return v == Pass || v == Marginal || v == Fail }

// whyUnseen says why the step's verdict cannot be trusted, or is "".
func (t *task) whyUnseen() string {
	state := t.m.state
	if !state.anyUnseen {
		return ""
	}
	own := state.records[t.stepAddr]
	for _, outer := range t.chain() {
		r := state.records[outer.address]
		if r != nil && r.unseen != "" && (own == nil || own.sequence >= findRecord(state, r.unseenFrom).sequence) {
			return r.unseen
		}
	}
	needed := namesIn(t.step.Reads())
	plan := t.planFrame()
	for _, outer := range t.chain() {
		// A value also comes in as a loop's item, or as a playbook's input.
		if step := outer.current(); step != nil && step.Loop != nil {
			needed.add(step.Loop.Items.Paths())
		} else if step != nil && outer.depth < plan.depth && step.Use != nil {
			needed.add(step.Reads())
		}
	}
	for earlier := range t.earlierSteps() {
		if earlier.item != nil || !needed.hasAny(provides(earlier.step)) {
			continue
		}
		if why := earlier.record.firstUnseen(); why != "" {
			return why
		}
		needed.add(earlier.step.Reads())
	}
	return ""
}

// HasUnseen reports whether a poll or guard of the run lapsed, or a temporary write did not last.
func (s *State) HasUnseen() bool { return s.records[""].firstUnseen() != "" }

func (r *record) firstUnseen() (why string) {
	if r != nil {
		r.walk(func(inner *record) {
			if why == "" {
				why = inner.unseen
			}
		})
	}
	return why
}

// verifyHolds reads the targets that this block and those around it hold, to see that the run's values are still there.
func (t *task) verifyHolds() {
	if t.state != t.m.state || t.m.config.Format1 {
		return
	}
	for _, outer := range t.chain() {
		for _, hold := range outer.holds() {
			if hold.Change.Probe == nil {
				continue
			}
			// Another item may be writing a target that they share.
			target := []string{hold.Change.Target}
			t.m.lock(target)
			reading, _ := t.m.probe(callFor(hold.Write), hold.Change.Probe, t.stopped)
			t.m.noteIfLost(hold, reading.value)
			t.m.verified = verifiedRead{server: hold.Write.Server, call: hold.Change.Probe.Call, reply: reading.reply, effects: t.m.effects}
			t.m.unlock(target)
		}
	}
}

// noteIfLost marks a hold's block if its target, which now reads found, no longer has the run's value.
func (m *Machine) noteIfLost(hold *Hold, found value.Optional) {
	stack := m.state.holds.stackFrom(hold.ref())
	if hold.begun || !found.Set || len(stack) == 0 {
		return
	}
	innermost := stack[len(stack)-1]
	last := innermost.writes[len(innermost.writes)-1]
	// A write that failed says so itself.
	wentThrough := m.state.unresolved[last.write.Step] == nil && !m.state.records[last.write.Step].partly
	if !wentThrough || m.state.holds.mayHoldAnyValue(hold) || m.state.holds.isOurValue(hold, found.Value) {
		return
	}
	// The plan itself may have released the target for good.
	sameTarget := func(change approvals.Change) bool { return change.Target == hold.Change.Target }
	written := m.state.records[hold.Write.Step].sequence
	for _, permanent := range m.state.permanent {
		if findRecord(m.state, permanent.step).sequence > written && slices.ContainsFunc(permanent.intent().Write.Changes, sameTarget) {
			return
		}
	}
	reason := fmt.Sprintf("%q did not last: something else changed the value to %.200s", last.write.Says, value.JSON(found.Value))
	m.markUnseen(hold.scope, last.write.Step, reason)
}
