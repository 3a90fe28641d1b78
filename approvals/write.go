package approvals

import (
	"slices"
	"time"

	"nmcp/internal/value"
	"nmcp/schemas"
)

// Write is a call that changes something, as a person sees it before it is sent.
type Write struct {
	Step   string       `json:"step"`
	Server string       `json:"server"`
	Tool   string       `json:"tool"`
	Args   value.Object `json:"args"`
	Within value.Object `json:"within,omitempty"`
	Says   string       `json:"says"`
	// Omitted names the arguments, or fields inside them, that omit has left out.
	Omitted []string `json:"omitted,omitempty"`
	// Changes has an entry for each target, or one without a probe if the tool has no state.
	Changes []Change `json:"changes"`
	// Temporary writes are restored when the block at Scope ends.
	Temporary bool   `json:"temporary,omitempty"`
	Scope     string `json:"scope,omitempty"`
	// OwnUndo is set where the plan, not the profile, says how to undo it.
	OwnUndo bool   `json:"own_undo,omitempty"`
	Ruling  Ruling `json:"policy"`
	// Digest is empty if the write cannot be granted yet; Blocker then says why.
	Digest  string `json:"digest,omitempty"`
	Blocker string `json:"blocker,omitempty"`
	// Marks is as in Terms.
	Marks string `json:"marks,omitempty"`
	// Group is shared by the writes that are granted together.
	Group string `json:"group,omitempty"`
	// Stretch is shared by the writes that must all be approved before the first is sent,
	// because a halt between them would end a server's session.
	Stretch string `json:"stretch,omitempty"`
	// Setup lists the reads that prepared the server's session for it, which its undo needs too.
	Setup []schemas.Call `json:"setup,omitempty"`
	// Possible is set if the write depends on a condition that is known later.
	Possible bool `json:"possible,omitempty"`
	// Partly is set if an earlier attempt was sent and failed.
	Partly bool `json:"partly,omitempty"`
	// Waiting is set if the run has stopped at this write.
	Waiting bool `json:"waiting,omitempty"`
}

// Change is what a write does to one target.
type Change struct {
	Target string         `json:"target,omitempty"`
	Probe  *schemas.Probe `json:"probe,omitempty"`
	// Before is unset if the old value is unknown.
	Before value.Optional `json:"before,omitzero"`
	Undo   []schemas.Call `json:"undo,omitempty"`
	// Stages say what to wait for after each call of the undo.
	Stages []schemas.Stage `json:"stages,omitempty"`
	// UndoLater is set if the undo depends on a value that is known later.
	UndoLater bool `json:"undo_later,omitempty"`
	// UndoUndecided is set with it if that value decides whether there is an undo at all.
	UndoUndecided bool `json:"undo_undecided,omitempty"`
	// NoUndo says why an undo that depends on the write's result is missing.
	NoUndo string `json:"no_undo,omitempty"`
	// Shown is nil unless the profile says how to show the change.
	Shown *schemas.Shown `json:"shown,omitempty"`
}

// Shown is the write's change in people's words, if it has one change and the profile gives words for it.
func (w *Write) Shown() *schemas.Shown {
	if len(w.Changes) != 1 {
		return nil
	}
	return w.Changes[0].Shown
}

// WithoutShown is the write without the words for its changes.
func (w *Write) WithoutShown() *Write {
	if !slices.ContainsFunc(w.Changes, func(change Change) bool { return change.Shown != nil }) {
		return w
	}
	bare := *w
	bare.Changes = slices.Clone(w.Changes)
	for i := range bare.Changes {
		bare.Changes[i].Shown = nil
	}
	return &bare
}

// Sentence is what to call the write: its change in people's words, or else what the profile says of the call.
func (w *Write) Sentence() string {
	shown := w.Shown()
	if shown == nil {
		return w.Says
	}
	return shown.Name() + " " + shown.Change()
}

// WriteBack is the stage at which the undo waits for a value that it has written back to be fetched again, or nil.
func (c Change) WriteBack() *schemas.Stage {
	for i, stage := range c.Stages {
		if stage.Refresh != nil {
			return &c.Stages[i]
		}
	}
	return nil
}

// Undoable reports whether every change of the write has an undo.
func (w *Write) Undoable() bool {
	for _, change := range w.Changes {
		if len(change.Undo) == 0 && !change.UndoLater {
			return false
		}
	}
	return len(w.Changes) > 0
}

// UndoUndecided reports whether it is known only later if the write can be undone.
func (w *Write) UndoUndecided() bool {
	return w.Undoable() && slices.ContainsFunc(w.Changes, func(change Change) bool { return change.UndoUndecided })
}

// Grant is the grant for this write, with the old values that it showed.
func (w *Write) Grant(by, how string, at time.Time) *Grant {
	grant := &Grant{Digest: w.Digest, Marks: w.Marks, By: by, How: how, At: at, Before: value.Object{}}
	for _, change := range w.Changes {
		if change.Before.Set {
			grant.Before[change.Target] = change.Before.Value
		}
	}
	return grant
}

// Values gathers a value from each change that has a probe: that value alone
// if there is one, else a list. It is unset if any is.
func (w *Write) Values(of func(Change) value.Optional) value.Optional {
	var values []any
	for _, change := range w.Changes {
		if change.Probe == nil || !of(change).Set {
			return value.Optional{}
		}
		values = append(values, of(change).Value)
	}
	if len(values) == 1 {
		return value.Some(values[0])
	}
	return value.Optional{Value: values, Set: len(values) > 0}
}

// Before is the old value.
func (w *Write) Before() value.Optional {
	return w.Values(func(change Change) value.Optional { return change.Before })
}

// After is the new value.
func (w *Write) After() value.Optional {
	return w.Values(func(change Change) value.Optional { return change.Probe.Becomes })
}
