package engine

import (
	"errors"
	"time"

	"nmcp/internal/value"
	"nmcp/schemas"
)

// ErrPaused is the cause with which a driver's context is cancelled when a person stops a run.
var ErrPaused = errors.New("interrupted")

// Input is what has happened since the last decision.
type Input struct {
	At      time.Time
	Replies []Reply
	// Events were recorded by other processes: answers, rejections and cancellations.
	Events []Event
	// Interrupt asks the run to restore and stop.
	Interrupt bool
	// Paused is set with Interrupt if a person asked for it, and not a shutdown or a fault.
	Paused bool
	// Asleep is how long the driver has not been running since the last decision, as far as it can tell.
	Asleep time.Duration
}

// Decision is what to do about an input. The events are already applied to
// the state; the driver commits them before it performs any effect.
type Decision struct {
	Events  []Event
	Effects []Effect
	// WakeAt is when to decide again if nothing else happens first; zero if never.
	WakeAt time.Time
	// Asking is set while the run stays for a person's answer.
	Asking bool
	// Stopping is set once no write that is still queued should be sent.
	Stopping bool
	// Finished is set when there is nothing more to drive.
	Finished bool
}

// Effect is one of a call, a question for the model, a reservation and a release
// of targets. Each but the last is answered by a Reply with its ID.
type Effect struct {
	ID      int
	Call    *Call
	Ask     *ModelQuestion `json:",omitempty"`
	Reserve *Reservation
	Free    []string
}

// Call is a tool call to be made once.
type Call struct {
	Step    string
	Server  string
	Tool    string
	Args    value.Object
	Timeout time.Duration
	Write   bool
	// Restore is set on the calls that restore, and on a write's read-back. They
	// go first, and are made even while the run is stopping.
	Restore bool
	// Guard is set on a guard's reads. They go after restores, and before all other calls.
	Guard bool `json:",omitempty"`
	// Repeatable is set on an undo that a read has shown to be needed. It may
	// go out even if its event could not be committed.
	Repeatable bool
	// Session, if set, is the server's session in which the call must be made.
	Session string `json:",omitempty"`
	// Holding is set on a write while the run has something to restore, which may have to wait for it.
	Holding bool `json:",omitempty"`
	// WithContent asks for the parts of the result too.
	WithContent bool `json:",omitempty"`
	// Alone is set if the call is all that its plan does. It then belongs in no session of the run's own.
	Alone bool `json:",omitempty"`
	// Setup is what that session must have seen first. SetupAfter is set if the call adds to it, and is the whole list then.
	Setup      []schemas.Call `json:",omitempty"`
	SetupAfter []schemas.Call `json:",omitempty"`

	// round is the guard's round that the call is part of, if any.
	round *guardRound
}

// Reservation asks whether another run holds any of the targets. With Keep,
// they become this run's until it frees them.
type Reservation struct {
	Targets []string
	Keep    bool
}

// FaultKind is the way in which an effect failed.
type FaultKind string

// The faults.
const (
	// FaultRefused is an error result, or a reservation that another run holds.
	FaultRefused FaultKind = "refused"
	// FaultUnsent is a call that cannot have reached the tool.
	FaultUnsent FaultKind = "unsent"
	// FaultLost is any other call without a result.
	FaultLost FaultKind = "lost"
	// FaultTimedOut is a question that the model did not answer within its Timeout.
	FaultTimedOut FaultKind = "timed-out"
)

// Reply answers an effect.
type Reply struct {
	ID     int
	Result any
	Text   string
	// Content is the list of the result's parts, if the call asked for it.
	Content value.Optional
	Fault   FaultKind
	Error   string
	// Transient is set on a fault that may pass by itself.
	Transient bool
	// Session is the session of a stateful server that answered the call.
	Session string
	// SessionLost is set on a call that was not sent because its Session has ended.
	SessionLost bool
	// Model names the model that was asked.
	Model string
}
