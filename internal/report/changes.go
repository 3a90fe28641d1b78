package report

import (
	"cmp"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
)

// Fate is what became of a change.
type Fate string

const (
	restored   Fate = "restored"
	unverified Fate = "undone, not read back"
	byHand     Fate = "released by hand"
	takenOver  Fate = "changed by someone else"
	superseded Fate = "made permanent"
	stillHeld  Fate = "still held"
	permanent  Fate = "permanent"
	inDoubt    Fate = "in doubt"
	refused    Fate = "failed"
	notApplied Fate = "not applied"
)

// routine reports whether the target is known to be as it was found.
func (f Fate) routine() bool { return f == restored || f == notApplied }

var releaseFates = map[engine.Outcome]Fate{engine.Restored: restored, engine.Unchanged: restored,
	engine.Left: takenOver, engine.Superseded: superseded, engine.Released: byHand}

// changeLog pairs writes with their outcomes and releases.
type changeLog struct {
	holds engine.HoldSet
	// held has the report's row for each target in holds.
	held map[string]*Change
	// sent has the rows of each step's latest write.
	sent map[string][]sent
}

type sent struct {
	call   *approvals.Write
	target string
	change *Change
	write  *Write
}

func (rd *reading) intended(e engine.Event) {
	w := e.Intent.Write
	name, attempt := rd.attempt(e.Step, true)
	rd.changes.holds.Apply(e)
	delete(rd.changes.sent, e.Step)
	for _, effect := range w.Changes {
		change := rd.changes.held[effect.Target]
		if change == nil || !w.Temporary {
			change = rd.newChange(name, w, effect)
			attempt.Changes = append(attempt.Changes, change)
		}
		if w.Temporary {
			rd.changes.held[effect.Target] = change
		}
		write := &Write{At: rd.local(e.At), Step: e.Step, Tool: w.Tool, Args: w.Args, Says: w.Says, Outcome: engine.WriteInDoubt, shown: effect.Shown}
		if effect.Probe != nil {
			write.Value = effect.Probe.Becomes
		}
		change.Writes = append(change.Writes, write)
		rd.changes.sent[e.Step] = append(rd.changes.sent[e.Step], sent{w, effect.Target, change, write})
	}
}

func (rd *reading) newChange(subject string, w *approvals.Write, effect approvals.Change) *Change {
	change := &Change{Server: w.Server, Temporary: w.Temporary, Found: effect.Before, Fate: inDoubt, readable: effect.Probe != nil, shown: effect.Shown}
	if w.Temporary {
		change.Fate = stillHeld
	}
	if change.readable {
		change.point = rd.site.pointIn(subject, effect.Probe.Call.Args)
	}
	change.Point = cmp.Or(change.point.name, w.Says)
	return change
}

func (rd *reading) resolved(e engine.Event) {
	rows := rd.changes.sent[e.Step]
	if len(rows) > 0 {
		e.Write = rows[0].call
		rd.changes.holds.Apply(e)
	}
	for _, s := range rows {
		if !rd.changes.holds.Has(s.target) {
			delete(rd.changes.held, s.target)
		}
		change := s.change
		s.write.Outcome, s.write.Reason = e.Outcome, e.Reason
		seen, wasRead := e.Seen[s.target]
		if e.Outcome == engine.Applied {
			change.note(Sample{At: s.write.At}, s.write.Value)
		}
		switch {
		case e.Outcome == engine.WriteInDoubt:
		case !slices.ContainsFunc(change.Writes, (*Write).mayHaveLanded):
			change.settle(notApplied, change.Found, rd.local(e.At))
		case !change.Temporary:
			change.settle(permanent, value.Optional{Value: seen, Set: wasRead}, rd.local(e.At))
			if e.Outcome == engine.WriteFailed {
				change.Fate = refused
			}
		}
	}
}

func (w *Write) mayHaveLanded() bool {
	return w.Outcome != engine.Unsent && w.Outcome != engine.NotApplied
}

func (rd *reading) released(e engine.Event) {
	rd.changes.holds.Apply(e)
	change := rd.changes.held[e.Restore.Target]
	if change == nil {
		return
	}
	if rd.changes.holds.Has(e.Restore.Target) {
		// An inner block has gone back to what an outer one holds.
		change.note(Sample{At: rd.local(e.At)}, e.Value)
		return
	}
	delete(rd.changes.held, e.Restore.Target)
	change.settle(releaseFates[e.Outcome], e.Value, rd.local(e.At))
	if change.Fate == restored && !change.readable {
		change.Fate = unverified
	}
}

// settle records the change's fate, the value that it left, and when that became known.
func (c *Change) settle(fate Fate, left value.Optional, at time.Time) {
	c.Fate, c.Left, c.Settled = fate, left, at
}

// note adds a numeric value to the levels that the chart draws.
func (c *Change) note(level Sample, v value.Optional) {
	var known bool
	level.Value, _, known = amount(v.Value)
	if known {
		c.levels = append(c.levels, level)
	}
}
