package approvals

import (
	"maps"
	"time"

	"nmcp/internal/value"
	"nmcp/schemas"
)

// MaxIdle is how long a run may be idle before its grants expire.
const MaxIdle = 24 * time.Hour

// Terms is everything that a grant is bound to.
type Terms struct {
	PlanID string
	// Basis is a digest of the plan's text and inputs.
	Basis    string
	Step     string
	Identity string
	Profile  string
	Tool     string
	Schema   string
	Args     map[string]any
	// Within holds the bounds that stand in for some of Args.
	Within map[string]any
	// Undo is the step's own undo, where it has one, with the values that it is made from.
	Undo *schemas.Call
}

// Digest hashes the terms. It reports false if they cannot be granted, because
// an argument is neither known nor bounded.
func (t Terms) Digest() (string, bool) {
	exact := t.exactArgs()
	if value.HasLater(exact) || value.HasLater(t.Within) || t.Undo != nil && value.HasLater(t.Undo.Args) {
		return "", false
	}
	t.Args = exact
	return value.Digest(t), true
}

// exactArgs are those that no bounds stand in for.
func (t Terms) exactArgs() map[string]any {
	if len(t.Within) == 0 {
		return t.Args
	}
	exact := maps.Clone(t.Args)
	for name := range t.Within {
		delete(exact, name)
	}
	return exact
}

// The values of Grant.How when no person approved that write.
const (
	ByYes    = "--yes"
	ByPolicy = "policy"
)

// Grant lets one write be sent once.
type Grant struct {
	Digest string `json:"digest"`
	// Marks is as in Terms.
	Marks string `json:"marks,omitempty"`
	// Before holds the old values that the approver saw, by target.
	Before value.Object `json:"before,omitempty"`
	By     string       `json:"by"`
	How    string       `json:"how"`
	At     time.Time    `json:"at"`
}

// Drifted reports whether an old value that the approver saw no longer holds.
func (g Grant) Drifted(changes []Change) bool {
	for _, change := range changes {
		seen, shown := g.Before[change.Target]
		if shown && (!change.Before.Set || !change.Probe.Same(seen, change.Before.Value)) {
			return true
		}
	}
	return false
}

// Covers reports whether the grant is for this exact write, with the old values that the approver saw.
func (g *Grant) Covers(w *Write) bool {
	return g != nil && w.Digest != "" && g.Digest == w.Digest && !g.Drifted(w.Changes)
}
