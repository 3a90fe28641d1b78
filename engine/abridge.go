package engine

import "slices"

// Abridge returns a shorter log for a finished run, for showing it quickly. The log
// has the same status, checks and warnings, but no write events, and of the loop
// items with nothing to report it has only the first keep. If no item would be
// omitted, it returns no events.
func (s *State) Abridge(keep int) (events []Event, omitted int) {
	if !s.Status.Final() || len(s.notRestored) > 0 || slices.ContainsFunc(s.permanent, permanentWrite.hasWarning) {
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
		}
		for child := range r.allChildren() {
			visit(child)
		}
	}
	visit(s.records[""])
	if omitted == 0 {
		return nil, 0
	}
	return append(events, Event{Kind: KindStopped, At: s.Updated, Status: s.Status, Reason: s.Error}), omitted
}

// uneventful reports whether the tree has no verdict and nothing to warn of.
func (r *record) uneventful() bool {
	if end := r.end; end != nil && (end.Check != nil || end.Truncated || end.Unchanged || end.Status == StepFailed) {
		return false
	}
	return !slices.ContainsFunc(r.children, func(child *record) bool { return !child.uneventful() })
}
