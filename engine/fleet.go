package engine

import (
	"maps"
	"slices"
	"strings"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// Fleet makes a run stand for a rollout of its plan over many servers. It
// runs no step itself: each member is a run of its own.
type Fleet struct {
	Members []Member `json:"members"`
	// Waves and MaxFailures are as in a loop.
	Waves       value.Optional `json:"waves,omitzero"`
	MaxFailures value.Optional `json:"max_failures,omitzero"`
	Parallel    int            `json:"parallel"`
}

// Member is one server's run in a fleet.
type Member struct {
	Server string `json:"server"`
	ID     string `json:"id"`
}

const fleetLoop = "on"

// Address is one of the member's own addresses as its fleet shows it.
func (m Member) Address(own string) string {
	return strings.TrimSuffix(stepAddress(itemAddress(fleetLoop, m.Server), own), "/")
}

// Own is the reverse of Address. It reports false for another member's.
func (m Member) Own(address string) (string, bool) {
	return strings.TrimPrefix(strings.TrimPrefix(address, m.Address("")), "/"), inside(address, m.Address(""))
}

// Merged is a fleet's state as if its members, given in order, were the items
// of one loop. It is for showing and for choosing writes, never for driving.
func (s *State) Merged(members []*State) *State {
	merged := NewState(s.ID)
	merged.Status, merged.Error, merged.Pinned = s.Status, s.Error, s.Pinned
	merged.Created, merged.Started, merged.Updated = s.Created, s.Started, s.Updated
	merged.Preview, merged.holds.byTarget = &Preview{}, map[string][]*Hold{}
	outputs := map[string]any{}
	for i, member := range s.Pinned.Fleet.Members {
		merged.addMember(member, members[i])
		maps.Copy(merged.Servers, members[i].Servers)
		if own := members[i].Outputs(); len(own) > 0 {
			outputs[member.Server] = own
		}
		if members[i].Updated.After(merged.Updated) {
			merged.Updated = members[i].Updated
		}
	}
	merged.records[""].end = &End{Status: StepDone, Result: value.Some(outputs)}
	if !slices.ContainsFunc(members, func(member *State) bool { return member.Status != Done }) {
		merged.Status, merged.Error = Done, ""
	}
	return merged
}

// ApproveFleet is Approve over the members' lists as one. It changes their states:
// the expired grants of an idle member are dropped, so those writes are offered again.
func (d Decider) ApproveFleet(s *State, members []*State, choice Choice) ([]Event, error) {
	for _, member := range members {
		if member.Stale(d.At) {
			member.records[""].voidGrants()
		}
	}
	return d.Approve(s.Merged(members), choice)
}

// addMember copies a member's state into the merged one, under the member's address.
func (s *State) addMember(m Member, own *State) {
	for r := range own.records[""].all() {
		clone := s.record(m.Address(r.address))
		s.assignSequence(clone)
		clone.began, clone.ended = r.began, r.ended
		clone.start, clone.end = r.start, m.end(r.end)
		clone.samples, clone.grant = r.samples, r.grant
	}
	for _, question := range own.Questions() {
		clone := *question
		clone.Step = m.Address(question.Step)
		s.questions[clone.Step] = &clone
	}
	for _, intent := range own.Unresolved() {
		// A member that is being driven has writes in flight, which are in no doubt.
		if own.Status != Running || intent.Outcome == WriteInDoubt {
			s.unresolved[m.Address(intent.Write.Step)] = m.intent(intent)
		}
	}
	for _, write := range own.permanent {
		write.step = m.Address(write.step)
		if write.unusual != nil {
			write.unusual = m.intent(write.unusual)
		}
		s.permanent = append(s.permanent, write)
	}
	for _, hold := range slices.Backward(own.Holds()) {
		clone := *hold
		s.holds.taken++
		clone.Write, clone.sequence = m.write(hold.Write), s.holds.taken
		s.holds.byTarget[m.Address(hold.Change.Target)] = []*Hold{&clone}
	}
	s.notRestored = append(s.notRestored, m.notes(own.notRestored)...)
	// A member that was rejected before it began is asked about again once its fleet is resumed.
	notStarted := own.Status == Draft || own.Status == Rejected && own.Started.IsZero() && s.Status != Rejected
	if own.Preview == nil || !notStarted && own.Status != AwaitingApproval {
		return
	}
	s.Preview.Notes = append(s.Preview.Notes, m.notes(own.Preview.Notes)...)
	s.Preview.Unchanged = append(s.Preview.Unchanged, m.notes(own.Preview.Unchanged)...)
	for _, check := range own.Preview.LeftOut {
		s.Preview.LeftOut = append(s.Preview.LeftOut, m.check(check))
	}
	first := slices.IndexFunc(own.Preview.Writes, func(w *approvals.Write) bool { return w.Ruling.Action == approvals.Ask })
	for i, w := range own.Preview.Writes {
		clone := m.write(w)
		clone.Waiting = w.Waiting || notStarted && i == first
		s.Preview.Writes = append(s.Preview.Writes, clone)
	}
}

func (m Member) end(own *End) *End {
	if own == nil || own.Check == nil {
		return own
	}
	end, check := *own, m.check(*own.Check)
	end.Check = &check
	return &end
}

func (m Member) check(check Check) Check {
	check.Step = m.Address(check.Step)
	check.Subject = strings.TrimSuffix(m.Server+"/"+check.Subject, "/")
	return check
}

func (m Member) write(own *approvals.Write) *approvals.Write {
	w := *own
	w.Step, w.Scope = m.Address(w.Step), m.Address(w.Scope)
	if w.Group != "" {
		w.Group = m.Address(w.Group)
	}
	if w.Stretch != "" {
		w.Stretch = m.Address(w.Stretch)
	}
	return &w
}

func (m Member) intent(own *Intent) *Intent {
	intent := *own
	intent.Write = m.write(own.Write)
	return &intent
}

func (m Member) notes(own []Note) (notes []Note) {
	for _, note := range own {
		notes = append(notes, Note{m.Address(note.Step), note.Text})
	}
	return notes
}

// MostUrgent is the status that wins where several compete; Done if none of them is unfinished.
func MostUrgent(statuses ...Status) Status {
	urgent := Done
	for _, status := range statuses {
		if status.outranks(urgent) {
			urgent = status
		}
	}
	return urgent
}

// Resumption is the event with which a process begins to drive a fleet.
func (s *State) Resumption() Event { return Event{Kind: KindResumed, Rejections: s.rejections} }

// StopRequested reports whether a person has rejected or cancelled the run since it was resumed.
func (s *State) StopRequested() bool { return s.rejection != nil || s.cancelling }
