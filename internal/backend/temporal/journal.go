package temporal

import (
	"encoding/json"
	"slices"

	"nmcp/engine"
	"nmcp/internal/backend"
)

// entry is one line of a run's journal: its events, and the attempts of driving between them.
type entry struct {
	Events []engine.Event `json:"events,omitempty"`
	// Driver is set on the entries of whoever drives the run, and Asking while that stays for an answer.
	Driver bool `json:"driver,omitempty"`
	Asking bool `json:"asking,omitempty"`
	// Begin asks for the run to be driven, and Interrupt for that to restore and stop.
	Begin     *attempt `json:"begin,omitempty"`
	Interrupt bool     `json:"interrupt,omitempty"`
	// End closes an attempt, with the Failure that a command would have reported.
	End     bool             `json:"end,omitempty"`
	Failure *backend.Failure `json:"failure,omitempty"`
}

// attempt is one command's driving of a run.
type attempt struct {
	// Token makes asking twice the same as asking once.
	Token string `json:"token"`
	By    string `json:"by"`
	Yes   bool   `json:"yes,omitempty"`
	// ConfirmModel is as in backend.DriveOptions.
	ConfirmModel bool `json:"confirm_model,omitempty"`
	// RestoreOnly keeps it from going on with the plan.
	RestoreOnly bool `json:"restore_only,omitempty"`
	// Retry is set on an attempt that the workflow began by itself, to restore what the last one left.
	Retry bool `json:"retry,omitempty"`
	// Policy is that of the machine on which the command was given.
	Policy []backend.Rule `json:"policy,omitempty"`
	// Version is the protocolVersion of the worker that recorded it.
	Version int `json:"version,omitempty"`
}

// position is what a journal adds up to, besides the run's state.
type position struct {
	Site    string `json:"site,omitempty"`
	Mark    string `json:"mark,omitempty"`
	Entries int    `json:"entries"`
	// Epoch counts the entries that could make a person's decision out of date.
	Epoch int `json:"epoch"`
	// Attempt is the latest, and Busy is set until it ends.
	Attempt     attempt          `json:"spell,omitzero"`
	Busy        bool             `json:"busy,omitempty"`
	Asking      bool             `json:"asking,omitempty"`
	Interrupted bool             `json:"interrupted,omitempty"`
	Failure     *backend.Failure `json:"failure,omitempty"`
	Final       bool             `json:"final,omitempty"`
}

// Over reports whether no driver will add to the journal again.
func (p *position) Over() bool { return p.Final && !p.Busy }

func (p *position) retrying() bool { return p.Busy && p.Attempt.Retry }

// driven reports whether an attempt that somebody asked for is under way. A retry gives way to any decision.
func (p *position) driven() bool { return p.Busy && !p.Attempt.Retry }

// Advance moves past an entry.
func (p *position) Advance(e entry) {
	p.Entries++
	p.Final = p.Final || slices.ContainsFunc(e.Events, func(e engine.Event) bool { return e.Status.Final() })
	switch {
	case e.Driver:
		p.Asking = e.Asking
		return
	case e.Begin != nil && e.Begin.Retry:
		p.Attempt, p.Busy, p.Interrupted = *e.Begin, true, false
	case e.Begin != nil:
		p.Attempt, p.Busy, p.Interrupted, p.Failure = *e.Begin, true, false, nil
	case e.Interrupt:
		p.Interrupted = true
	case e.End:
		p.Busy, p.Asking, p.Failure = false, false, e.Failure
	}
	p.Epoch++
}

// submission is an entry that a person's machine asks for.
type submission struct {
	entry
	// Epoch is that of the position from which it was decided.
	Epoch int `json:"epoch"`
}

// ValidAt reports whether the request may be taken at a position. One that only stops the run always may.
func (r submission) ValidAt(p position) bool {
	only := func(kinds ...engine.Kind) bool {
		return r.Begin == nil && !slices.ContainsFunc(r.Events, func(e engine.Event) bool { return !slices.Contains(kinds, e.Kind) })
	}
	return only(engine.KindRejected, engine.KindCancelled) || r.Epoch == p.Epoch && (!p.driven() || only(engine.KindAnswered))
}

// page is a stretch of a journal.
type page struct {
	Site string
	// Mark, if set, stands for the journal as it was read.
	Mark string
	// First counts the entries before these.
	First   int
	Entries []entry
	Notes   []note
}

// note is news of a fleet's rollout, which its journal does not keep.
type note struct {
	Token   string          `json:"token"`
	Member  json.RawMessage `json:"member,omitempty"`
	Warning string          `json:"warning,omitempty"`
}
