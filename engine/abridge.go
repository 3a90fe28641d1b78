package engine

import "slices"

// Abridge returns a shorter log for a run that has stopped, for showing it and approving its
// writes quickly. The log has the same status, checks, warnings, questions, list and grants, but no
// write events, and of the loop items with nothing to report it has only the first keep. No run
// can go on from it. If it would save little or lose something, Abridge returns no events.
func (s *State) Abridge(keep int) (events []Event, omitted int) {
	if !canAbridge(s) {
		return nil, 0
	}
	events = []Event{{Kind: KindPinned, At: s.Created, Pinned: s.Pinned}, {Kind: KindResumed, At: s.Started, Servers: s.Servers}}
	var visit func(*record)
	visit = func(r *record) {
		if isItem(r.address) && r.end != nil && r.end.Status == StepDone && r.uneventful() {
			keep--
			if keep < 0 {
				omitted++
				return
			}
		}
		switch {
		case r.end != nil:
			end := *r.end
			end.Keys, end.Began = nil, r.began
			events = append(events, Event{Kind: KindEnded, At: r.ended, Step: r.address, End: &end})
		case r.start != nil:
			events = append(events, Event{Kind: KindBegan, At: r.began, Step: r.address, Start: r.start})
			if r.answer.Set {
				events = append(events, Event{Kind: KindAnswered, At: r.began, Step: r.address, Value: r.answer})
			}
		}
		for _, ref := range r.childRefs() {
			if ref.unpacked == nil && keep <= 0 {
				// A packed item is uneventful, so it need not be read.
				omitted++
				continue
			}
			visit(r.child(ref))
		}
	}
	visit(s.records[""])
	if omitted == 0 || s.Preview != nil && len(s.Preview.Writes) > omitted {
		return nil, 0
	}
	events = append(events, listEvents(s)...)
	if s.paused && !s.Status.Final() {
		events = append(events, Event{Kind: KindPaused, At: s.Updated})
	}
	return append(events, Event{Kind: KindStopped, At: s.Updated, Status: s.Status, Reason: s.Error}), omitted
}

// canAbridge reports whether all that is shown of the run comes from its records and its list.
func canAbridge(s *State) bool {
	hasWarning := len(s.notRestored)+len(s.restoreNotes) > 0 || s.anyUnseen || slices.ContainsFunc(s.permanent, permanentWrite.hasWarning)
	switch {
	case hasWarning:
		return false
	case s.Status.Final():
		return true
	case s.LeftBehind(), s.cancelling, s.rejection != nil, len(s.Rollbacks) > 0, !s.lastActive.Equal(s.Updated):
		return false
	}
	return s.Status.AwaitsPerson() || s.Status == Interrupted || s.Status == Failed
}

// listEvents restates the run's list of writes, and the grants for them.
func listEvents(s *State) []Event {
	if s.Preview == nil {
		return nil
	}
	events := []Event{{Kind: KindPreviewed, At: s.Updated, Preview: s.Preview}}
	for _, w := range s.Preview.Writes {
		if r := s.records[w.Step]; r != nil && r.grant != nil {
			events = append(events, Event{Kind: KindGranted, At: s.Updated, Step: w.Step, Grant: r.grant})
		}
	}
	return events
}

// uneventful reports whether the tree has no verdict and nothing to warn of.
func (r *record) uneventful() bool {
	if end := r.end; end != nil && (end.Check != nil || end.Truncated || end.Unchanged || end.Status == StepFailed) {
		return false
	}
	return !slices.ContainsFunc(r.children, func(child *record) bool { return !child.uneventful() })
}
