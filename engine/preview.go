package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/steps"
)

// previewer makes a walk a preview: it runs on a copy of the state, makes
// reads, and lists the writes instead of sending them.
type previewer struct {
	result Preview
	// blockedWrites is Machine.blockedWrites from the real walk.
	blockedWrites map[string]string
	// pending holds, by target, the value that earlier writes of the preview will leave there.
	pending map[string]pendingValue
	// listed is what the writes so far may change besides their targets.
	listed overlaps
	// questions holds the number of writes before each question that is yet to be answered.
	questions []int
	// subjects holds those of the writes so far.
	subjects map[string]bool
	// rereads is as in Machine.
	rereads map[string]any
	// comparison is set when the walk only compares an edited plan with the log, and makes no call.
	comparison *comparison
	// limit is the number of writes after which the walk stops, or 0.
	limit int
	// dependent is set once the list rests on a read that one of its writes may change.
	dependent bool
}

// pendingValue is what a target will hold after a write that the preview has listed.
type pendingValue struct {
	// value is unset if it is known later.
	value value.Optional
	held  bool
	// read is the target as the preview found it, if the profile words its changes from that.
	read any
}

func (p *previewer) comparing() bool { return p != nil && p.comparison != nil }

// previewScope is what a frame of a preview knows. It is zero in a real walk.
type previewScope struct {
	previewer *previewer
	// readsStale is set after a write or wait, when a read made now would tell nothing.
	readsStale bool
	// blockMayNotRun is set once the rest of the block may not run.
	blockMayNotRun bool
	// stepMayNotRun is set during a step whose "if:" is known later.
	stepMayNotRun bool
	// unknownItems is set inside a loop whose items are known later.
	unknownItems bool
	// temporaryWrites lists the temporary writes that the block will restore.
	temporaryWrites []*approvals.Write
	// restoresTo holds, by target, the pending value to go back to then; nil if there was none.
	restoresTo map[string]*pendingValue
	// takes is the longest that the steps so far can take.
	takes time.Duration
}

func (o previewScope) inherit() previewScope {
	return previewScope{previewer: o.previewer, readsStale: o.readsStale, unknownItems: o.unknownItems}
}

// preview walks the rest of the plan without writing, waiting, polling or asking.
func (m *Machine) preview(state *State, blockedWrites map[string]string) *Preview {
	return m.previewFirst(0, state, blockedWrites)
}

// previewFirst is preview, but stops after so many writes unless that is 0.
func (m *Machine) previewFirst(limit int, state *State, blockedWrites map[string]string) *Preview {
	p := &previewer{limit: limit, blockedWrites: blockedWrites, pending: map[string]pendingValue{}, result: Preview{Writes: []*approvals.Write{}}}
	p.rereads, p.subjects = map[string]any{}, map[string]bool{}
	for _, hold := range state.Holds() {
		p.pending[hold.Change.Target] = pendingValue{value: hold.Change.Before}
	}
	if !state.Status.Final() {
		m.rootFrame(state.fork(), p).runPlan()
	}
	group(p.result.Writes)
	m.markStretches(&p.result, p.questions)
	if limit == 0 {
		m.markLong(p)
	}
	return &p.result
}

// group marks the writes of each outermost block with temporary writes, which are granted together.
func group(writes []*approvals.Write) {
	scopes := map[string]bool{}
	for _, w := range writes {
		if w.Temporary {
			scopes[w.Scope] = true
		}
	}
	for _, w := range writes {
		outward := append([]string{""}, ancestry(w.Step)...)
		if i := slices.IndexFunc(outward, func(address string) bool { return scopes[address] }); i >= 0 {
			w.Group = cmp.Or(outward[i], ".")
		}
	}
}

// leftOut gives the first verdict of each subject that has no write in the list, because it is not going to be tested.
func (p *previewer) leftOut(state *State) (checks []Check) {
	named := p.subjects
	named[""] = true
	wasTested := func(address string) bool {
		r := state.records[address]
		return isItem(address) && r != nil && r.wrote()
	}
	for _, check := range state.Checks() {
		untested := slices.Contains([]Verdict{Skipped, Deferred, Inconclusive}, check.Verdict)
		if untested && !named[check.Subject] && !slices.ContainsFunc(append(ancestry(check.Step), check.Step), wasTested) {
			named[check.Subject] = true
			check.Evidence = nil
			checks = append(checks, check)
		}
	}
	return checks
}

// isPreviewed reports whether a step has something for a preview to list.
func isPreviewed(step *steps.Step) bool { return step.MayWrite || step.MayAskModel }

func (f *frame) uncertain() bool {
	return slices.ContainsFunc(f.chain(), func(outer *frame) bool { return outer.blockMayNotRun || outer.stepMayNotRun || outer.unknownItems })
}

func (f *frame) note(address, text string) {
	if f.previewer != nil {
		f.previewer.result.Notes = append(f.previewer.result.Notes, Note{address, text})
	}
}

// noteGap is note, for something that keeps the preview from looking at a part of the plan.
func (t *task) noteGap(text string) {
	t.note(t.stepAddr, text)
	if t.previewer != nil && t.previewer.result.Gap == "" && !t.m.config.Format1 {
		t.previewer.result.Gap = t.stepAddr + ": " + text
	}
}

func (t *task) knownLater() *End {
	t.previewer.markOpaque(t.stepAddr)
	return &End{Status: StepDone, resultUnknown: true, statusUnknown: t.step.ContinueOnError}
}

// runPossibly previews a step whose condition is known later.
func (t *task) runPossibly() (*End, *exit) {
	t.stepMayNotRun = true
	end, stop := t.run()
	t.stepMayNotRun = false
	for _, binding := range t.step.Let {
		t.vars[binding.Name] = value.Later{}
	}
	if end == nil {
		return nil, stop
	}
	return &End{Status: end.Status, statusUnknown: true}, stop
}

// previewFailure notes a step that would fail now. The preview goes on, since
// the step may succeed by the time that it runs.
func (t *task) previewFailure(stop *exit) *End {
	t.previewer.markOpaque(t.stepAddr)
	if !t.step.ContinueOnError {
		t.noteGap("fails as things stand: " + t.errorOf(stop))
		t.blockMayNotRun = t.blockMayNotRun || !t.stepMayNotRun
	}
	for _, binding := range t.step.Let {
		t.vars[binding.Name] = value.Later{}
	}
	return &End{Status: StepDone, statusUnknown: true}
}

// previewUnknownItems previews one stand-in item of a loop whose list is known later.
func (l *loop) previewUnknownItems() *End {
	if isPreviewed(l.step) && !l.previewer.comparing() {
		unknownItems := l.unknownItems
		l.unknownItems = true
		l.runItem("?", value.Later{}, nil)
		l.unknownItems = unknownItems
	}
	if mayTakeTime(l.step) {
		l.spend(unknownTime)
	}
	l.readsStale = l.readsStale || l.anyReadsStale
	return l.knownLater()
}

// previewRestore ends a block in a preview: its targets are as they were.
func (f *frame) previewRestore(end *End) {
	for _, target := range slices.Sorted(maps.Keys(f.restoresTo)) {
		delete(f.previewer.pending, target)
		if under := f.restoresTo[target]; under != nil {
			f.previewer.pending[target] = *under
		}
	}
	if end != nil {
		end.verdictsUnknown = true
		end.statusUnknown = f.blockMayNotRun
		end.mayAbort = f.watch != nil
	}
}
