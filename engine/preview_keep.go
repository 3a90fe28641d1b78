package engine

import (
	"fmt"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Making a list reads the target of every write in it. So when a run has sent a few writes of a long
// list and halts again, it previews only the next ones, and keeps the rest if nothing suggests that
// they have changed. This affects only what is shown: each write is checked again before it is sent.

// keepFor is how long after a list was made the rest of it may be kept.
const keepFor = 10 * time.Minute

// These are variables so that tests can have short lists kept.
var (
	// longList is the most writes that are always listed afresh.
	longList = 100
	// freshWrites is how many are previewed again, beyond those at which the run has halted.
	freshWrites = 10
)

// fullList is the last list that was made whole, and when, if its rest may be kept.
type fullList struct {
	preview *Preview
	at      time.Time
}

// applyPreviewed gives the run its list, whose end may be kept from the last full one.
func applyPreviewed(s *State, e Event) {
	if e.Keeps == 0 {
		s.Preview, s.fullList = e.Preview, fullList{}
		if e.Preview != nil && e.Preview.Settings != "" {
			s.fullList = fullList{e.Preview, e.At}
		}
		return
	}
	full := s.fullList.preview
	if full == nil || len(full.Writes) < e.Keeps {
		// Its commit is damaged.
		s.Preview = nil
		return
	}
	hasEnded := func(note Note) bool {
		r := findRecord(s, note.Step)
		return r != nil && r.end != nil
	}
	kept := full.Writes[len(full.Writes)-e.Keeps:]
	list := *full
	list.Writes = slices.Concat(e.Preview.Writes, kept)
	list.Unchanged = slices.DeleteFunc(slices.Clone(full.Unchanged), hasEnded)
	list.Notes = slices.DeleteFunc(slices.Clone(full.Notes), hasEnded)
	list.Notes = append(list.Notes, Note{kept[0].Step, fmt.Sprintf(
		"from here on, the list is as it was found at %s; each write is checked again before it is sent", value.Time(s.fullList.at.Truncate(time.Second)))})
	list.Name = value.Digest(full.Name, e.Preview.Digest(), e.Keeps)[:digestLength]
	s.Preview = &list
}

// earlierList is the list that a run had halted with, and how many writes it had sent by then.
type earlierList struct {
	preview           *Preview
	writes, permanent int
	// unsent holds its writes by step, but for those that this process has sent as they were listed.
	unsent map[string]*approvals.Write
}

// newEarlierList is zero unless the rest of the run's list may be kept.
func newEarlierList(s *State) earlierList {
	if s.Preview == nil || s.Preview.Settings == "" {
		return earlierList{}
	}
	earlier := earlierList{preview: s.Preview, writes: s.writes, permanent: len(s.permanent), unsent: map[string]*approvals.Write{}}
	for _, w := range s.Preview.Writes {
		earlier.unsent[w.Step] = w
	}
	return earlier
}

func (l earlierList) noteSent(w *approvals.Write) {
	if listed := l.unsent[w.Step]; listed != nil && listed.Grant("", "", time.Time{}).Covers(w) {
		delete(l.unsent, w.Step)
	}
}

// keepList gives the event that keeps the rest of the earlier list, unless the list has to be made again.
func (m *Machine) keepList() (Event, bool) {
	rest := m.unsentWrites()
	fresh := len(m.blockedWrites) + freshWrites
	if len(rest) <= max(longList, fresh) {
		return Event{}, false
	}
	// What follows the fresh writes has to be the end of the full list, with nothing sent from it.
	full := m.state.fullList.preview
	keeps := len(rest) - fresh
	if rest[fresh] != full.Writes[len(full.Writes)-keeps] {
		return Event{}, false
	}
	head := m.previewFirst(fresh, m.state, m.blockedWrites)
	isAsListed := slices.EqualFunc(head.Writes, rest[:fresh], sameWrite) &&
		containsAll(full.Notes, head.Notes) &&
		containsAll(full.Unchanged, head.Unchanged)
	if !isAsListed || countWaiting(head.Writes) != len(m.blockedWrites) || countWaiting(rest[fresh:]) > 0 {
		return Event{}, false
	}
	return Event{Kind: KindPreviewed, Preview: &Preview{Writes: head.Writes}, Keeps: keeps}, true
}

// unsentWrites is what is left of the earlier list. It is nil unless that list is recent,
// was made with the same settings, and foresaw all that this process has sent.
func (m *Machine) unsentWrites() []*approvals.Write {
	earlier, state := m.earlier, m.state
	if earlier.preview == nil || earlier.preview.Settings != m.listSettings() {
		return nil
	}
	if age := m.now.Sub(state.fullList.at); age < 0 || age > keepFor || len(m.awaitingStretch)+len(m.unanswered) > 0 {
		return nil
	}
	sent := state.permanent[earlier.permanent:]
	if len(sent) == 0 {
		// Whoever resumes a run that can send nothing wants a fresh look.
		return nil
	}
	isForeseen := len(sent) == state.writes-earlier.writes && len(sent) == len(earlier.preview.Writes)-len(earlier.unsent)
	if !isForeseen || slices.ContainsFunc(sent, func(w permanentWrite) bool { return w.unusual != nil }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(earlier.preview.Writes), func(w *approvals.Write) bool { return earlier.unsent[w.Step] == nil })
}

// sameWrite leaves out whether the run has stopped at the write, and the words, which hold live readings.
func sameWrite(a, b *approvals.Write) bool {
	bare := func(w *approvals.Write) string {
		clone := *w.WithoutShown()
		clone.Waiting = false
		return value.Digest(&clone)
	}
	return bare(a) == bare(b)
}

func containsAll(notes, wanted []Note) bool {
	has := map[Note]bool{}
	for _, note := range notes {
		has[note] = true
	}
	return !slices.ContainsFunc(wanted, func(note Note) bool { return !has[note] })
}

func countWaiting(writes []*approvals.Write) (count int) {
	for _, w := range writes {
		if w.Waiting {
			count++
		}
	}
	return count
}

// markLong names a long list once, and says under which settings its rest may be kept, if any.
func (m *Machine) markLong(p *previewer) {
	list := &p.result
	if len(list.Writes) <= longList || m.config.Format1 {
		return
	}
	list.Name = list.Digest()
	isOpen := func(w *approvals.Write) bool {
		return w.Digest == "" || w.Possible || w.Temporary || w.Stretch != "" || value.HasLater(map[string]any(w.Args))
	}
	// A preview by itself is not followed by the steps that it has looked at.
	if m.config.Mode == ModeRun && !p.dependent && list.Gap == "" && len(p.questions) == 0 && !slices.ContainsFunc(list.Writes, isOpen) {
		list.Settings = m.listSettings()
	}
}

// listSettings is a digest of all besides the plan and the reads that a list depends on.
// It is empty if the rulings of policy may change unseen.
func (m *Machine) listSettings() string {
	config := m.config
	if m.judgedElsewhere {
		return ""
	}
	settings := []any{config.Yes, config.ConfirmModel, config.Model, config.Servers}
	for _, rule := range config.Policy {
		if slices.ContainsFunc(rule.Match.Paths(), func(path []string) bool { return path[0] == "now()" }) {
			return ""
		}
		settings = append(settings, rule.Match.String(), rule.Action, rule.Reason)
	}
	visited := map[*steps.Plan]bool{}
	var addTools func(*steps.Plan)
	addTools = func(plan *steps.Plan) {
		visited[plan] = true
		steps.Walk(plan.Body.Steps, func(step *steps.Step) {
			if step.Call != nil {
				settings = append(settings, m.termsOf(step.Call.Tool))
			}
			if step.Use != nil && !visited[step.Use.Plan] {
				addTools(step.Use.Plan)
			}
		})
	}
	addTools(config.Plan)
	return value.Digest(settings...)
}

// noteRead notes whether the writes listed so far may change what a read of the preview gives.
func (p *previewer) noteRead(server string, call schemas.Call) {
	if p != nil && !p.dependent {
		p.dependent = p.listed.mayChange(server, approvals.Change{Probe: &schemas.Probe{Call: call}})
	}
}
