package temporal

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/value"
)

// trace is all that a machine has been told. The machine is pure, so telling
// a new one the same leaves it exactly where the old one stood, with its holds,
// guards and timers. That is how a run continues as new at any point.
type trace struct {
	// From counts the journal's entries before the machine began.
	From int `json:"from"`
	// Version is that of the attempt. It is 0 in a history that the release of stored format 1 began.
	Version int `json:"version,omitempty"`
	// Catalog is empty for a machine that only restores.
	Catalog json.RawMessage           `json:"catalog,omitempty"`
	Servers map[string]engine.Binding `json:"servers,omitempty"`
	Model   string                    `json:"model,omitempty"`
	Turns   []turn                    `json:"turns,omitempty"`
	// Pending holds the effects that have yet to be answered.
	Pending []engine.Effect `json:"pending,omitempty"`
}

// turn is one decision.
type turn struct {
	At time.Time `json:"at,omitzero"`
	// Seen counts the journal's entries that the machine has been told of, or has made.
	Seen      int     `json:"seen,omitempty"`
	Replies   []reply `json:"replies,omitempty"`
	Interrupt bool    `json:"interrupt,omitempty"`
	Paused    bool    `json:"paused,omitempty"`
	// Rulings are what policy said, since the policy itself stays on the worker.
	Rulings []approvals.Ruling `json:"rulings,omitempty"`
	// Unheld has the IDs of the reservations that were answered within the turn, since no other run held their targets.
	Unheld []int `json:"unheld,omitempty"`

	// Check is a digest of the decision.
	Check    string          `json:"check,omitempty"`
	Effects  []engine.Effect `json:"effects,omitempty"`
	WakeAt   time.Time       `json:"wake_at,omitzero"`
	Stopping bool            `json:"stopping,omitempty"`
	Finished bool            `json:"finished,omitempty"`
	Size     int             `json:"size,omitempty"`
	// GivenUp is why the decision was thrown away, and the machine with it.
	GivenUp string `json:"given_up,omitempty"`
	// LinkLost is set in place of a decision, if the machine's holds may not have lasted.
	LinkLost bool `json:"link_lost,omitempty"`
}

// reply is an engine.Reply whose numbers stay exact in JSON.
type reply struct {
	ID          int              `json:"id,omitempty"`
	Result      value.Optional   `json:"result,omitzero"`
	Text        string           `json:"text,omitempty"`
	Content     value.Optional   `json:"content,omitzero"`
	Fault       engine.FaultKind `json:"fault,omitempty"`
	Error       string           `json:"error,omitempty"`
	Transient   bool             `json:"transient,omitempty"`
	Session     string           `json:"session,omitempty"`
	SessionLost bool             `json:"session_lost,omitempty"`
	Model       string           `json:"model,omitempty"`
	// Took is how long the worker spent on the call, and Unattended how long it waited for a worker, if that was long.
	Took       time.Duration `json:"took,omitempty"`
	Unattended time.Duration `json:"unattended,omitempty"`
	// Size is set on a large one.
	Size int `json:"size,omitempty"`
}

var errDiverged = errors.New("this version of nmcp does not decide as the one that began the run did")

// replica is this worker's copy of a machine. The workflow acts only on
// recorded decisions, so a replica that cannot repeat them never blocks the
// workflow: it is given up at the next decision, as if its process had died.
type replica struct {
	machine *engine.Machine
	// state is the machine's own.
	state *engine.State
	// policy is the worker's and the attempt's together. judge records its rulings, or plays them back.
	policy, judge judge
	rules         []backend.Rule
	// unheld is as in workflows.
	unheld func(id string, effects []engine.Effect) []int
	// broken is why it can decide no more.
	broken error
}

func (r *run) newReplica() *replica {
	state := r.stateAt(r.Trace.From)
	rules := r.position.Attempt.Policy
	c := &replica{state: state, policy: judgeByBoth(r.judge, rules), rules: rules, unheld: r.unheld}
	config := engine.Config{Mode: engine.ModeRestore, Servers: r.Trace.Servers, Operator: r.position.Attempt.By,
		Judge: func(write approvals.Subject) approvals.Ruling { return c.judge(write) }}
	config.Format1 = r.Trace.Version == 0
	if len(r.Trace.Catalog) > 0 {
		config.Mode, config.Yes = engine.ModeRun, r.position.Attempt.Yes
		config.ConfirmModel = r.position.Attempt.ConfirmModel
		config.Model = r.Trace.Model
		config.Plan, c.broken = r.compile(state.Pinned, r.Trace.Catalog)
	}
	c.machine = engine.New(config, state)
	return c
}

func (c *replica) decide(t *turn, news []entry) (decision engine.Decision) {
	if c.broken != nil {
		return decision
	}
	// A panic would fail every workflow task from here on, and nothing would be restored.
	defer func() {
		if cause := recover(); cause != nil {
			c.broken = fmt.Errorf("nmcp has a fault: %v", cause)
		}
	}()
	in := engine.Input{At: t.At, Interrupt: t.Interrupt, Paused: t.Paused}
	for _, entry := range news {
		if !entry.Driver {
			in.Events = append(in.Events, entry.Events...)
		}
	}
	for _, r := range t.Replies {
		in.Asleep = max(in.Asleep, r.Unattended)
		in.Replies = append(in.Replies, engine.Reply{ID: r.ID, Result: r.Result.Value, Text: r.Text, Content: r.Content, Model: r.Model,
			Fault: r.Fault, Error: r.Error, Transient: r.Transient, Session: r.Session, SessionLost: r.SessionLost})
	}
	return c.machine.Decide(in)
}

// answerUnheld answers the turn's unheld reservations, and gives the decision together with what follows from that.
func (c *replica) answerUnheld(t turn, first engine.Decision) engine.Decision {
	if len(t.Unheld) == 0 {
		return first
	}
	events := slices.Clone(first.Events)
	effects := slices.DeleteFunc(slices.Clone(first.Effects), func(e engine.Effect) bool {
		return e.Reserve != nil && slices.Contains(t.Unheld, e.ID)
	})
	answers := turn{At: t.At, Interrupt: t.Interrupt, Paused: t.Paused}
	for _, id := range t.Unheld {
		answers.Replies = append(answers.Replies, reply{ID: id})
	}
	next := c.decide(&answers, nil)
	next.Events = append(events, next.Events...)
	next.Effects = append(effects, next.Effects...)
	return next
}

func (c *replica) holding() bool { return engine.HoldsAnything(c.state) }

// digest differs if the attempt has rules, so that an older worker which takes the run over restores and stops it.
func (c *replica) digest(d engine.Decision) string {
	return nameFor(value.Digest(d.Events, d.Effects, d.WakeAt, d.Stopping, d.Finished)[:12], c.rules)
}

// decideAndRecord makes a decision for the first time.
func (c *replica) decideAndRecord(t turn, news []entry, wasAsking bool) record {
	made := record{Turn: &turn{}}
	c.judge = func(write approvals.Subject) approvals.Ruling {
		ruling := c.policy(write)
		made.Turn.Rulings = append(made.Turn.Rulings, ruling)
		return ruling
	}
	d := c.decide(&t, news)
	// Asking takes a moment, for which a guard or a restore must not wait.
	if !c.holding() && !d.Stopping {
		t.Unheld = c.unheld(c.state.ID, d.Effects)
	}
	d = c.answerUnheld(t, d)
	*made.Turn = turn{Rulings: made.Turn.Rulings, Unheld: t.Unheld, Check: c.digest(d), Effects: d.Effects, WakeAt: d.WakeAt, Stopping: d.Stopping, Finished: d.Finished}
	if len(d.Events) > 0 || d.Asking != wasAsking {
		made.Entry = &entry{Driver: true, Events: d.Events, Asking: d.Asking}
	}
	made.Turn.Size = sizeIfLarge(made)
	if c.broken == nil {
		c.broken = within("what the run would record next", made.Turn.Size, maxEntry)
	}
	if c.broken != nil {
		return record{Turn: &turn{GivenUp: c.broken.Error()}}
	}
	return made
}

// replay repeats a recorded decision.
func (c *replica) replay(t turn, news []entry, diverged func(error)) {
	rulings, whole := t.Rulings, c.broken == nil
	c.judge = func(approvals.Subject) approvals.Ruling {
		if len(rulings) == 0 {
			return approvals.Ruling{Action: approvals.Deny}
		}
		ruling := rulings[0]
		rulings = rulings[1:]
		return ruling
	}
	d := c.answerUnheld(t, c.decide(&t, news))
	if c.broken == nil && c.digest(d) != t.Check {
		c.broken = errDiverged
	}
	if whole && c.broken != nil {
		diverged(c.broken)
	}
}

// sizeIfLarge spares small values a second compression, and gives their plain size, which is no less.
func sizeIfLarge(v any) int {
	if size := len(value.JSON(v)); size < 16<<10 {
		return size
	}
	return packedSize(v)
}
