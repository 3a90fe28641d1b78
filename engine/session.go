package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// A stateful server may keep something, such as a transaction, for as long as its session
// lasts, and a halt ends that session. So its writes are approved together, and
// once the run has written, every later call must be made in the same session.

const (
	// unknownSession stands for the session of a write that got no reply. No session matches it.
	unknownSession = "unknown"
	// goOn is the only answer to the question about a lost session.
	goOn = "go-on"
)

// noteSession remembers the session that a permanent write may have changed.
func (s *State) noteSession(write *approvals.Write, e Event) {
	if !write.Temporary && s.Servers[write.Server].Stateful && e.Outcome != Unsent && e.Outcome != NotApplied {
		s.sessions[write.Server] = cmp.Or(e.Session, s.sessions[write.Server], unknownSession)
	}
}

// leaveSessions is for a person who goes again from a step. That is a choice of a new session only where all the run's writes go again.
func (s *State) leaveSessions() {
	kept := map[string]bool{}
	for _, write := range s.permanent {
		if findRecord(s, write.step).end != nil {
			kept[write.intent().Write.Server] = true
		}
	}
	maps.DeleteFunc(s.sessions, func(server, _ string) bool { return !kept[server] })
}

// InSession reports whether the run has written in a session that it still depends on.
func (s *State) InSession() bool { return len(s.sessions) > 0 }

// sessionFor is the session in which a call to the server must be made, or "" for any.
func (f *frame) sessionFor(server string) string {
	if f.previewer != nil || !f.m.config.Servers[server].Stateful {
		return ""
	}
	return f.m.state.sessions[server]
}

// haltForSession stops the run until a person says how to go on without the session.
func (m *Machine) haltForSession(server string) *exit {
	m.lostSession = server
	m.stopAll(AwaitingAnswer, "")
	return m.halt
}

// askAboutSession comes after the restores, since a block that starts again forgets its questions.
func (m *Machine) askAboutSession(server string) {
	address := "session." + value.Digest(server)[:6]
	if r := m.state.records[address]; r != nil && r.answer.Set {
		m.emit(Event{Kind: KindReopened, Step: address})
	}
	text := fmt.Sprintf("The session in which this run wrote to server %s has ended, with any transaction or open page that it had. "+
		"Answer %s to go on in a new session, or go again from an earlier step with `nmcp resume %s --from STEP`.", server, goOn, m.state.ID)
	m.askOnce(&Question{Step: address, Text: text, Server: server, Answer: value.Some(map[string]any{"type": "string", "enum": []any{goOn}})})
}

// mayBeginStretch reports whether the write has to wait until a preview shows that the rest of its stretch is approved.
func (wt *writeTask) mayBeginStretch() bool {
	server := wt.write.Server
	opensSession := wt.m.config.Servers[server].Stateful && wt.m.state.sessions[server] == ""
	return opensSession && !wt.m.config.Yes && !wt.holding() && !wt.m.clearedWrites[wt.stepAddr]
}

// clearStretches lets the writes go that lie in no stretch, or in one that is approved
// whole. It reports whether a write at which the walk stopped for its stretch can now go.
func (m *Machine) clearStretches(preview *Preview) bool {
	needsPerson, stretchOf := map[string]bool{}, map[string]string{}
	for _, w := range preview.Writes {
		stretchOf[w.Step] = w.Stretch
		if w.Stretch != "" && w.Ruling.Action == approvals.Ask && !m.state.Granted(w) {
			needsPerson[w.Stretch] = true
		}
	}
	for step, stretch := range stretchOf {
		m.clearedWrites[step] = !needsPerson[stretch]
	}
	canGo := false
	for _, step := range m.awaitingStretch {
		m.clearedWrites[step] = !needsPerson[stretchOf[step]]
		canGo = canGo || m.clearedWrites[step]
	}
	return canGo
}

// markStretches finds the stretches between the places where the run must halt
// anyway. questions holds the number of writes before each question.
func (m *Machine) markStretches(preview *Preview, questions []int) {
	writes := preview.Writes
	opened := map[string]bool{}
	start := 0
	for i, w := range writes {
		if _, afterQuestion := slices.BinarySearch(questions, i); afterQuestion {
			m.markStretch(writes[start:i])
			start = i
		}
		if w.Digest == "" && w.Ruling.Action == approvals.Ask {
			m.markStretch(writes[start:i])
			start = i + 1
			if opened[w.Server] {
				preview.Notes = append(preview.Notes, Note{w.Step, "the run halts here, after writing to server " + w.Server +
					". To keep that session, run the plan on a terminal, or bound the argument with within"})
			}
		}
		opened[w.Server] = opened[w.Server] || !w.Temporary && m.config.Servers[w.Server].Stateful
	}
	m.markStretch(writes[start:])
}

// markStretch marks the writes from a stateful server's first permanent one to its last of
// any kind. Those to other servers in between belong too, since a halt at them would split it.
func (m *Machine) markStretch(writes []*approvals.Write) {
	first, last := len(writes), -1
	opened := map[string]int{}
	for i, w := range writes {
		at, isOpen := opened[w.Server]
		if isOpen {
			first, last = min(first, at), i
		} else if !w.Temporary && m.config.Servers[w.Server].Stateful {
			opened[w.Server] = i
		}
	}
	for i := first; i <= last; i++ {
		writes[i].Stretch = writes[first].Step
	}
}
