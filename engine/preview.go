package engine

import (
	"cmp"
	"maps"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/steps"
)

// foresight makes a walk a preview: it runs on a copy of the state, makes
// reads, and lists the writes instead of sending them.
type foresight struct {
	preview Preview
	// gates holds the writes at which the real walk halted, with any reason.
	gates map[string]string
	// shadow is what earlier writes of the preview will have left in each target.
	shadow map[string]shade
	// comparison is set when the walk only compares an edited plan with the log, and makes no call.
	comparison *comparison
}

type shade struct {
	// value is unset if it is known later.
	value value.Optional
	held  bool
}

func (s *foresight) offline() bool { return s != nil && s.comparison != nil }

// outlook is what a frame of a preview knows. It is zero in a real walk.
type outlook struct {
	sight *foresight
	// tainted is set after a write or wait, when a read made now would tell nothing.
	tainted bool
	// possible is set once the rest of the block may not run; conditional, while one step may not.
	possible, conditional bool
	// unlisted is set inside a loop whose items are known later.
	unlisted bool
	// opened lists the temporary writes that the block will restore, and covered the shades under them.
	opened  []*approvals.Write
	covered map[string]*shade
}

func (o outlook) inherit() outlook {
	return outlook{sight: o.sight, tainted: o.tainted, unlisted: o.unlisted}
}

// foresee walks the rest of the plan without writing, waiting, polling or asking.
func (m *Machine) foresee(state *State, gates map[string]string) *Preview {
	sight := &foresight{gates: gates, shadow: map[string]shade{}, preview: Preview{Writes: []*approvals.Write{}}}
	for _, hold := range state.Holds() {
		sight.shadow[hold.Change.Target] = shade{value: hold.Change.Before}
	}
	if !state.Status.Final() {
		m.rootFrame(state.fork(), sight).runPlan()
	}
	group(sight.preview.Writes)
	return &sight.preview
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
		outward := append([]string{""}, lineage(w.Step)...)
		if i := slices.IndexFunc(outward, func(address string) bool { return scopes[address] }); i >= 0 {
			w.Group = cmp.Or(outward[i], ".")
		}
	}
}

// upToLastWrite spares a preview the reads that no write depends on.
func upToLastWrite(list []*steps.Step) []*steps.Step {
	for len(list) > 0 && !list[len(list)-1].MayWrite {
		list = list[:len(list)-1]
	}
	return list
}

func (f *frame) uncertain() bool {
	return slices.ContainsFunc(f.chain(), func(outer *frame) bool { return outer.possible || outer.conditional || outer.unlisted })
}

func (f *frame) note(address, text string) {
	if f.sight != nil {
		f.sight.preview.Notes = append(f.sight.preview.Notes, Note{address, text})
	}
}

func (t *task) knownLater() *End {
	t.sight.passOver(t.at)
	return &End{Status: StepDone, later: true, unsure: t.step.ContinueOnError}
}

// runPossibly previews a step whose condition is known later.
func (t *task) runPossibly() (*End, *exit) {
	t.conditional = true
	end, stop := t.run()
	t.conditional = false
	for _, binding := range t.step.Let {
		t.vars[binding.Name] = value.Later{}
	}
	if end == nil {
		return nil, stop
	}
	return &End{Status: end.Status, unsure: true}, stop
}

// foreseeFailure notes a step that fails as things stand. The preview goes
// on, since things may stand otherwise by the time that it runs.
func (t *task) foreseeFailure(stop *exit) *End {
	t.sight.passOver(t.at)
	if !t.step.ContinueOnError {
		t.note(t.at, "fails as things stand: "+t.errorOf(stop))
		t.possible = t.possible || !t.conditional
	}
	for _, binding := range t.step.Let {
		t.vars[binding.Name] = value.Later{}
	}
	return &End{Status: StepDone, unsure: true}
}

// foreseeUnlisted previews one stand-in item of a loop whose list is known later.
func (l *loop) foreseeUnlisted() *End {
	if l.step.MayWrite && !l.sight.offline() {
		unlisted := l.unlisted
		l.unlisted = true
		l.runItem("?", value.Later{})
		l.unlisted = unlisted
	}
	l.tainted = l.tainted || l.anyTainted
	return l.knownLater()
}

// foreseeRestore ends a block in a preview: its targets are as they were.
func (f *frame) foreseeRestore(end *End) {
	for _, target := range slices.Sorted(maps.Keys(f.covered)) {
		delete(f.sight.shadow, target)
		if under := f.covered[target]; under != nil {
			f.sight.shadow[target] = *under
		}
	}
	if end != nil {
		end.foreseen, end.unsure, end.mayAbort = true, f.possible, f.watch != nil
	}
}

// foresee lists the write, with the old values and the undo that it will have.
func (p *proposal) foresee() (*End, *exit) {
	sight := p.sight
	for i := range p.Changes {
		if !p.foreseeBefore(i) {
			return nil, p.stopping()
		}
		if stop := p.readForUndo(i); stop != nil {
			return nil, stop
		}
	}
	if stop := p.refusal(func(target string) bool { return sight.shadow[target].held }); stop != nil {
		return p.skippedBy(stop), stop
	}
	if p.Temporary && p.unread != nil && !p.tainted {
		return p.fail(p.unreadable())
	}
	if err := p.forbidden(); err != nil {
		return p.fail(err)
	}
	if err := p.resolveUndo(); err != nil {
		return p.fail(err)
	}
	p.judge()
	p.digest()
	p.Possible = p.uncertain()
	whyNot, waiting := sight.gates[p.at]
	p.Waiting = waiting
	if p.outside != nil {
		p.Ruling.Action, whyNot = cmp.Or(onlyDeny(p.Ruling.Action), approvals.Ask), p.outside.Error()
	}
	if whyNot != "" {
		p.note(p.at, whyNot)
	}
	if p.unlisted {
		p.Digest, p.Blocker = "", "its loop's items are known only later, so it asks when it is reached"
	}
	p.castShadow()
	p.blockOpenHolds()
	sight.preview.Writes = append(sight.preview.Writes, p.Write)
	p.ledger.writes++
	p.tainted = true
	return p.knownLater(), nil
}

func onlyDeny(action approvals.Action) approvals.Action {
	if action == approvals.Deny {
		return action
	}
	return ""
}

// foreseeBefore finds a change's old value: what an earlier write will have
// left there, or else what is there now.
func (p *proposal) foreseeBefore(i int) bool {
	change := &p.Changes[i]
	if change.Probe == nil {
		return true
	}
	if shade, written := p.sight.shadow[change.Target]; written || p.sight.offline() {
		change.Before, p.found[i].Result = shade.value, value.Later{}
		return true
	}
	if !p.readBefore(i) {
		return false
	}
	if !change.Before.Set && p.tainted {
		// An earlier write may yet create it.
		p.found[i].Result = value.Later{}
	}
	return true
}

func (p *proposal) castShadow() {
	if p.Temporary {
		p.owner.opened = append(p.owner.opened, p.Write)
	}
	for _, change := range p.Changes {
		if change.Probe == nil {
			continue
		}
		if p.Temporary {
			p.owner.cover(change.Target, p.OwnUndo)
		} else {
			for _, outer := range p.chain() {
				delete(outer.covered, change.Target)
			}
		}
		next := shade{held: p.Temporary}
		// A write that may not happen, or may fail and be passed over, leaves either value.
		if !p.mayBeSkipped() && !value.HasLater(change.Probe.Becomes.Value) {
			next.value = change.Probe.Becomes
		}
		p.sight.shadow[change.Target] = next
	}
}

func (p *proposal) mayBeSkipped() bool { return p.Possible || p.step.ContinueOnError }

// cover remembers what a target goes back to when the block ends. Where a
// plan's own undo leads is known only later.
func (f *frame) cover(target string, ownUndo bool) {
	if _, covered := f.covered[target]; covered {
		return
	}
	if f.covered == nil {
		f.covered = map[string]*shade{}
	}
	f.covered[target] = nil
	under, written := f.sight.shadow[target]
	if ownUndo {
		under.value = value.Optional{}
	}
	if written || ownUndo {
		f.covered[target] = &under
	}
}

// blockOpenHolds keeps a hold from being granted ahead of a write inside it
// that cannot be: the run would only halt there and restore.
func (p *proposal) blockOpenHolds() {
	if p.Digest != "" || p.Ruling.Action != approvals.Ask {
		return
	}
	for _, outer := range p.chain() {
		for _, w := range outer.opened {
			if w.Digest != "" {
				w.Digest, w.Blocker = "", "while it is held, "+p.at+" needs a value that is known only later"
			}
		}
		outer.opened = nil
	}
}
