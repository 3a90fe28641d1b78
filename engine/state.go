package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// State is what a run's events add up to. Only Apply changes it.
type State struct {
	ID       string
	Status   Status
	Pinned   *Pinned
	Revision int
	Servers  map[string]Binding
	// Error is why the run last stopped short.
	Error                     string
	Created, Started, Updated time.Time
	// Preview is the list that approvals choose from, until the run goes on.
	Preview *Preview
	// Rollbacks lists the plans that were made to undo this run.
	Rollbacks []string

	records  map[string]*record
	sequence int
	// bytes is about the memory that the records' results and samples take.
	bytes     int
	questions map[string]*Question
	// unresolved holds, by step, the writes with no known outcome.
	unresolved map[string]*Intent
	permanent  []permanentWrite
	writes     int
	holds      HoldSet
	// notRestored warns of each hold that was not restored because someone else changed it.
	notRestored []Note
	// restoreNotes warns of each hold that was restored in an unusual way.
	restoreNotes []Note
	rejection    *Event
	rejections   int
	cancelling   bool
	paused       bool
	// drives counts the times that a process has begun to drive the run.
	drives int
	// sessions holds, by stateful server, the session in which the run has written.
	sessions map[string]string
	// anyUnseen is set once some record has been marked as unseen.
	anyUnseen bool
	// lastActive is when the run was last known not to be idle.
	lastActive time.Time
	// isFork is set on a copy that a preview walks.
	isFork   bool
	fullList fullList
}

// NewState is the state of a run with no events.
func NewState(id string) *State {
	return &State{
		ID: id, Status: Draft, Pinned: &Pinned{}, Servers: map[string]Binding{},
		records:    map[string]*record{"": {}},
		questions:  map[string]*Question{},
		unresolved: map[string]*Intent{},
		sessions:   map[string]string{},
	}
}

// Apply folds one event into the state.
func (s *State) Apply(e Event) {
	if s.Created.IsZero() {
		s.Created = e.At
	}
	if e.Kind == KindRebound {
		// The run itself does nothing, so its end and the age of its grants stay as they are.
		maps.Copy(s.Servers, e.Servers)
		return
	}
	if s.grantsExpired(e) {
		s.records[""].expireGrants()
	}
	if e.At.After(s.Updated) {
		s.Updated = e.At
	}
	// An answer does not show that a driver is alive. If one is, its own events follow.
	if e.At.After(s.lastActive) && (e.Kind != KindAnswered || s.Status != Running) {
		s.lastActive = e.At
	}
	switch e.Kind {
	case KindBegan, KindSampled, KindEnded, KindReopened, KindRestarted, KindAnswered:
		s.applyToStep(e)
	case KindUnseen:
		s.applyUnseen(e)
	case KindIntended:
		s.applyIntended(e)
	case KindResolved:
		s.applyResolved(e)
	case KindRestoring, KindStuck:
		s.holds.Apply(e)
	case KindReleased:
		s.applyReleased(e)
	default:
		s.applyToRun(e)
	}
}

// grantsExpired reports whether e comes after the run was idle for too long. A
// process that sleeps for days is not idle, and its events are of other kinds.
func (s *State) grantsExpired(e Event) bool {
	afterIdling := []Kind{KindPinned, KindResumed, KindPreviewed, KindGranted, KindResolved, KindAnswered, KindReleased}
	settled := e.By != "" && (e.Kind == KindResolved || e.Kind == KindReleased)
	idle := e.Kind == KindResumed || settled || s.Status != Running && slices.Contains(afterIdling, e.Kind)
	return idle && s.Stale(e.At)
}

// Stale reports whether the run has lain idle for so long that its grants are void.
func (s *State) Stale(now time.Time) bool {
	return !s.lastActive.IsZero() && now.Sub(s.lastActive) > approvals.MaxIdle
}

func (s *State) applyToRun(e Event) {
	switch e.Kind {
	case KindPinned:
		s.applyPinned(e)
	case KindRollback:
		s.Rollbacks = append(s.Rollbacks, e.Reason)
	case KindPaused:
		s.paused = true
	case KindRevised:
		s.applyRevised(e)
	case KindResumed:
		s.Status, s.Error = Running, ""
		s.Preview = nil
		s.paused = e.Paused
		s.drives++
		if e.Rejections == s.rejections {
			s.rejection = nil
		}
		maps.Copy(s.Servers, e.Servers)
		if s.Started.IsZero() {
			s.Started = e.At
		}
	case KindStopped:
		s.Status, s.Error = e.Status, e.Reason
		s.applyRejection()
	case KindPreviewed:
		applyPreviewed(s, e)
		maps.Copy(s.Servers, e.Servers)
	case KindGranted:
		r := s.record(e.Step)
		r.grant, r.grantExpired = e.Grant, false
	case KindRejected:
		s.reject(e)
	case KindCancelled:
		s.cancelling = true
		s.records[""].voidGrants()
	}
}

func (s *State) applyPinned(e Event) {
	_, isBound := s.Servers[e.Pinned.Server]
	if len(s.Servers) > 0 && !isBound && e.Pinned.Server != s.Pinned.Server {
		// The draft has been moved to another server, where it starts afresh.
		clear(s.Servers)
		s.records[""].voidGrants()
	}
	s.Pinned, s.Preview = e.Pinned, nil
	maps.Copy(s.Servers, e.Servers)
}

func (s *State) reject(e Event) {
	s.rejection = &e
	s.rejections++
	s.records[""].voidGrants()
	if s.Status != Running {
		s.applyRejection()
	}
}

// applyRejection applies a rejection even if it raced with the driver's last event.
func (s *State) applyRejection() {
	if s.rejection != nil && s.Status != Done && !s.Status.outranks(Rejected) {
		s.Status, s.Error = Rejected, s.rejection.Reason
	}
}

func (s *State) applyRevised(e Event) {
	s.Pinned, s.Preview = e.Pinned, nil
	s.Revision++
	unpackAll(s, s.records[""])
	s.records[""].voidGrants()
	for _, address := range e.Forget {
		s.forget(s.record(address), func(*record) bool { return false })
		for _, outer := range ancestry(parentAddress(address)) {
			s.record(outer).end = nil
		}
	}
	if len(e.Forget) > 0 {
		s.leaveSessions()
	}
	s.records[""].end = nil
	s.records[""].reopenComputed()
	s.bytes = s.records[""].size()
	// An open question is asked afresh, if the new plan still has it.
	for address := range s.questions {
		s.reopen(s.records[address])
	}
}

func (s *State) applyToStep(e Event) {
	r := s.record(e.Step)
	switch e.Kind {
	case KindBegan:
		s.assignSequence(r)
		r.start = e.Start
		if r.began.IsZero() {
			r.began, r.drive = e.At, s.drives
		}
		if e.Start.Question != nil {
			s.questions[e.Step] = e.Start.Question
		}
	case KindSampled:
		r.samples = append(r.samples, sample(e.At, value.Reuse(r.lastResult(), e.Value.Value)))
		s.bytes += value.Size(r.samples[len(r.samples)-1])
		r.sampled, r.gap = e.At, cmp.Or(r.gap, e.Reason)
	case KindEnded:
		s.assignSequence(r)
		s.bytes += e.End.size() - r.end.size()
		r.end, r.ended = e.End, e.At
		if r.began.IsZero() {
			r.began, r.drive = e.At, s.drives
		}
		if !e.End.Began.IsZero() {
			r.began = e.End.Began
		}
		delete(s.questions, e.Step)
		packItem(s, r)
	case KindAnswered:
		if question := s.questions[e.Step]; question != nil {
			r.answer = e.Value
			delete(s.sessions, question.Server)
			delete(s.questions, e.Step)
		}
	case KindReopened:
		s.reopen(r)
	case KindRestarted:
		s.forget(r, (*record).wrotePermanently)
	}
}

func (s *State) applyIntended(e Event) {
	intent := *e.Intent
	s.unresolved[e.Step] = &intent
	s.writes++
	r := s.record(e.Step)
	s.assignSequence(r)
	r.grant, r.grantExpired = nil, false
	if intent.Write.Temporary {
		s.record(intent.Write.Scope).held++
	}
	s.holds.Apply(e)
}

func (s *State) applyResolved(e Event) {
	intent := s.unresolved[e.Step]
	if intent == nil {
		return
	}
	intent.Outcome, intent.Reason, intent.Seen = e.Outcome, e.Reason, e.Seen
	s.noteSession(intent.Write, e)
	if e.Outcome == WriteInDoubt {
		return
	}
	delete(s.unresolved, e.Step)
	if len(e.Undos) > 0 {
		intent.Write = withUndos(intent.Write, e.Undos)
	}
	write, r := intent.Write, s.record(e.Step)
	e.Write = write
	s.holds.Apply(e)
	if e.Outcome == Applied || e.Outcome == WriteFailed {
		r.partly = e.Outcome == WriteFailed
		if !write.Temporary {
			s.supersedeHolds(intent)
			s.permanent = append(s.permanent, newPermanentWrite(intent))
		}
		return
	}
	s.writes--
	if write.Temporary {
		scope := s.record(write.Scope)
		scope.held = max(scope.held-1, 0)
		if e.Outcome == NotApplied {
			// The rest of the block has been restored, so it starts again under new grants.
			scope.voidGrants()
		}
	}
	// Only a person's grant outlives the command that it was given in.
	personal := intent.Grant.How != approvals.ByYes && intent.Grant.How != approvals.ByPolicy
	if e.Outcome == Unsent && personal && s.rejection == nil && !s.cancelling {
		r.grant = intent.Grant
	}
}

func (s *State) applyReleased(e Event) {
	stack := s.holds.stackFrom(e.Restore)
	if len(stack) == 0 {
		return
	}
	hold := stack[0]
	s.holds.Apply(e)
	if e.Outcome == Left {
		s.notRestored = append(s.notRestored, hold.leftNote(e.Value.Value))
	}
	if e.Reason != "" && e.By == "" {
		s.restoreNotes = append(s.restoreNotes, Note{hold.Write.Step, e.Reason})
	}
	// If the block starts again, it does so under new grants.
	if e.Outcome != Superseded && s.holds.inScope[hold.scope] == 0 {
		s.record(hold.scope).voidGrants()
	}
}

// fork is a copy for a preview to walk. It shares nothing that a preview changes.
func (s *State) fork() *State {
	fork := NewState(s.ID)
	fork.isFork = true
	fork.Status, fork.Started = Running, s.Started
	fork.Pinned, fork.Servers = s.Pinned, s.Servers
	fork.sequence, fork.writes = s.sequence, s.writes
	fork.bytes = s.bytes
	s.records[""].copyInto(fork.records)
	return fork
}

// Annotate fills in a stored event's Write or Hold, which are not stored with it.
// Call it before the event is applied to the state.
func (s *State) Annotate(e Event) Event {
	switch {
	case e.Intent != nil:
		e.Write = e.Intent.Write
	case e.Kind == KindResolved && s.unresolved[e.Step] != nil:
		e.Write = s.unresolved[e.Step].Write
	case e.Restore != nil:
		if stack := s.holds.stackFrom(e.Restore); len(stack) > 0 {
			e.Hold = stack[0]
		}
	case s.Preview != nil && (e.Kind == KindGranted || e.Kind == KindRejected):
		for _, w := range s.Preview.Writes {
			if w.Step == e.Step {
				e.Write = w
				break
			}
		}
	}
	return e
}
