package engine

import (
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
)

// Kind says what an event records.
type Kind string

// The kinds of event. Their names and fields are the stored format.
const (
	KindPinned    Kind = "pinned"    // Pinned, Servers: the plan, before it starts
	KindRevised   Kind = "revised"   // Pinned, Forget: an edit after it started
	KindResumed   Kind = "resumed"   // Servers, Rejections: a process began to drive the run
	KindStopped   Kind = "stopped"   // Status, Reason: that process stopped driving it
	KindBegan     Kind = "began"     // Start
	KindSampled   Kind = "sampled"   // Value: one round of a poll; Reason: why rounds were missed before it
	KindEnded     Kind = "ended"     // End
	KindReopened  Kind = "reopened"  // a failed or edited step runs again
	KindRestarted Kind = "restarted" // a block that was restored starts again
	KindPreviewed Kind = "previewed" // Preview, and Servers for a run that is not being driven
	KindGranted   Kind = "granted"   // Grant
	KindRejected  Kind = "rejected"  // Reason
	KindCancelled Kind = "cancelled" // a person asked for the run to end
	KindAnswered  Kind = "answered"  // Value
	KindIntended  Kind = "intended"  // Intent: committed before the write is sent
	KindResolved  Kind = "resolved"  // Outcome, Reason, Seen: what became of it
	KindRestoring Kind = "restoring" // Restore: committed before an undo is sent
	KindStuck     Kind = "stuck"     // Restore, Reason, Value: a restore did not work
	KindReleased  Kind = "released"  // Restore, Outcome, Value: a hold is over

	KindRebound  Kind = "rebound"  // Servers, Reason: a person confirmed that changed servers are the same systems
	KindRollback Kind = "rollback" // Reason: the ID of a plan that was made to undo this run
	KindPaused   Kind = "paused"   // a person stopped the run, and only a person has it go on
	KindUnseen   Kind = "unseen"   // Scope, Reason: from Step on, something was not watched
	KindSlowed   Kind = "slowed"   // Reason: the loop at Step runs fewer items at once than it may
)

// Event is one fact about a run.
type Event struct {
	Kind Kind      `json:"kind"`
	At   time.Time `json:"at"`
	Step string    `json:"step,omitempty"`
	// By is the person who decided, where one did.
	By      string             `json:"by,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Status  Status             `json:"status,omitempty"`
	Outcome Outcome            `json:"outcome,omitempty"`
	Value   value.Optional     `json:"value,omitzero"`
	Seen    value.Object       `json:"seen,omitempty"`
	Forget  []string           `json:"forget,omitempty"`
	Servers map[string]Binding `json:"servers,omitempty"`
	Pinned  *Pinned            `json:"pinned,omitempty"`
	Start   *Start             `json:"start,omitempty"`
	End     *End               `json:"end,omitempty"`
	Preview *Preview           `json:"preview,omitempty"`
	Grant   *approvals.Grant   `json:"grant,omitempty"`
	Intent  *Intent            `json:"intent,omitempty"`
	Restore *Restore           `json:"restore,omitempty"`
	// How names the front end in which By decided. A grant has its own.
	How string `json:"how,omitempty"`
	// Rejections counts the rejections that a resuming process knew of. One that raced with its first commit stays in force.
	Rejections int `json:"rejections,omitempty"`

	// Scope is the block whose verdicts an unseen event is about.
	Scope string `json:"scope,omitempty"`
	// Paused is set on a resumption that only restores a paused run.
	Paused bool `json:"paused,omitempty"`
	// Session is the server's session that took a write, and Acknowledged is set
	// if the server accepted a write that was then not seen to arrive.
	Session      string `json:"session,omitempty"`
	Acknowledged bool   `json:"acknowledged,omitempty"`
	// Undos holds those of a resolved write that had to wait for its result.
	Undos []ResultUndo `json:"undos,omitempty"`
	// Keeps counts the writes at the end of the last full list that follow those of Preview.
	Keeps int `json:"keeps,omitempty"`

	// Write and Hold say what the event is about, for the audit trail and
	// progress views. They are not stored with it.
	Write *approvals.Write `json:"-"`
	Hold  *Hold            `json:"-"`
}

// Start is the beginning of a step that may outlast the process.
type Start struct {
	Fingerprint string    `json:"fingerprint,omitempty"`
	Deadline    time.Time `json:"deadline,omitzero"`
	Role        Role      `json:"role,omitempty"`
	Question    *Question `json:"question,omitempty"`
	Items       int       `json:"items,omitempty"`
}

// Question waits for a person's answer.
type Question struct {
	Step     string         `json:"step"`
	Text     string         `json:"text"`
	Answer   value.Optional `json:"answer"`
	Deadline time.Time      `json:"deadline,omitzero"`
	// Server is set on the question whether to go on without that server's session.
	Server string `json:"server,omitempty"`
	// Unit and Plausible are those of a number that is asked for.
	Unit      string `json:"unit,omitempty"`
	Plausible *Range `json:"plausible,omitempty"`
	// Optional is set if the question may be skipped.
	Optional bool `json:"optional,omitempty"`
}

// Role says what a step did, and so what a later walk may keep of it. A step
// that only computed has none, and is computed again.
type Role string

// The roles.
const (
	RoleRead      Role = "read"
	RoleWrite     Role = "write"
	RoleTemporary Role = "temporary"
	RoleWait      Role = "wait"
	RoleAsk       Role = "ask"
	RoleBlock     Role = "block"
	RoleLoop      Role = "loop"
)

// End is how a step or loop item ended.
type End struct {
	Status StepStatus `json:"status"`
	Role   Role       `json:"role,omitempty"`
	// Label is the tool that was called, or a write's sentence.
	Label     string         `json:"label,omitempty"`
	Result    value.Optional `json:"result,omitzero"`
	Text      string         `json:"text,omitempty"`
	Error     string         `json:"error,omitempty"`
	Truncated bool           `json:"truncated,omitempty"`
	TimedOut  bool           `json:"timed_out,omitempty"`
	// Content holds the parts of a result, if the plan reads them.
	Content value.Optional `json:"content,omitzero"`
	// A long Text is not stored if it is the Result too, or if the plan does not read it.
	TextIsResult bool `json:"text_is_result,omitempty"`
	TextOmitted  bool `json:"text_omitted,omitempty"`
	// Unchanged is set on a write that was not sent, because its targets had their new values already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Tolerated is set on a failure that on_error passed over.
	Tolerated bool   `json:"tolerated,omitempty"`
	Check     *Check `json:"check,omitempty"`
	// Met is set on a requirement that held during a temporary write. It becomes the Check if that write turns out not to have lasted.
	Met *Check `json:"met,omitempty"`
	// Guarded is set on a block that ran under a guard.
	Guarded bool `json:"guarded,omitempty"`
	// Leaves is set on a block, loop or item that was cut short by the end of a block around it.
	Leaves *Leaving `json:"leaves,omitempty"`
	// Keys lists a loop's items, whose own ends hold their results.
	Keys        []string  `json:"keys,omitempty"`
	Began       time.Time `json:"began,omitzero"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	// Setup lists the reads in the step that later calls may depend on.
	Setup []Setup `json:"setup,omitempty"`

	// In a preview, these mark what will be known only when the step really runs.
	verdictsUnknown, resultUnknown, statusUnknown bool
	// mayAbort marks, in a preview, a block that its guard or timeout may still abort.
	mayAbort bool
}

// Leaving records that an outer block must end, and why. Restoring the blocks inside
// it may outlast the process, and the next process must not continue that block.
type Leaving struct {
	Block  string `json:"block"`
	Reason string `json:"reason,omitempty"`
	Check  *Check `json:"check,omitempty"`
}

func (e *End) final() bool { return e != nil && (e.Status != StepFailed || e.Tolerated) }

// Wrote reports whether the step sent a write that went through, or whose failure was passed over.
func (e *End) Wrote() bool { return e.final() && (e.Role == RoleWrite || e.Role == RoleTemporary) }

// Check is a recorded verdict.
type Check struct {
	Step      string       `json:"step"`
	Subject   string       `json:"subject"`
	Name      string       `json:"name"`
	Verdict   Verdict      `json:"verdict"`
	Evidence  value.Object `json:"evidence"`
	Criterion string       `json:"criterion,omitempty"`
	Reason    string       `json:"reason,omitempty"`
	// Finding is the plan's wording of a verdict that is no pass. Sentence is what to show.
	Finding string `json:"finding,omitempty"`
}

// Preview lists the writes that the rest of the plan would send.
type Preview struct {
	Writes []*approvals.Write `json:"writes"`
	Notes  []Note             `json:"notes,omitempty"`
	// Gap is the first of the notes that say why a part of the plan was not looked at, if any does.
	Gap string `json:"gap,omitempty"`
	// Unchanged has the sentence of each write that will not be sent, because its targets have their new values already.
	Unchanged []Note `json:"unchanged,omitempty"`
	// LeftOut says why subjects have no write in the list.
	LeftOut []Check `json:"left_out,omitempty"`
	// Takes is the longest that the waits and polls can take, or zero if that is known only later.
	Takes time.Duration `json:"takes,omitempty"`
	// Name is the Digest of a long list, which is slow to work out.
	Name string `json:"name,omitempty"`
	// Settings is set if the rest of the list may be kept at a later halt, for as long as these settings hold.
	Settings string `json:"settings,omitempty"`
}

// Note is something that an approver should know about a step.
type Note struct {
	Step string `json:"step"`
	Text string `json:"text"`
}

// Intent is a write that may have been sent.
type Intent struct {
	Write *approvals.Write `json:"write"`
	Grant *approvals.Grant `json:"grant"`
	// Fingerprint is a digest of the resolved call.
	Fingerprint string `json:"fingerprint"`

	// Outcome, Reason and Seen are filled in as they become known.
	Outcome Outcome      `json:"-"`
	Reason  string       `json:"-"`
	Seen    value.Object `json:"-"`

	// superseded holds, by target, the temporary changes that the write took over from.
	superseded map[string]approvals.Change
}

// Outcome is what became of a write or a hold.
type Outcome string

// The outcomes of a write, then those of a hold.
const (
	Applied      Outcome = "applied"
	NotApplied   Outcome = "not-applied"
	Unsent       Outcome = "unsent"
	WriteFailed  Outcome = "failed"
	WriteInDoubt Outcome = "in-doubt"

	Restored   Outcome = "restored"
	Unchanged  Outcome = "unchanged"
	Left       Outcome = "left"
	Superseded Outcome = "superseded"
	Released   Outcome = "released"
)

// Restore names a hold, and how far its undo has got.
type Restore struct {
	Target string `json:"target"`
	Scope  string `json:"scope"`
	// Call is the index of the undo call that is being sent, or is to be sent next.
	Call int `json:"call,omitempty"`
	// Lost is set on a stuck restore whose undo may have been applied.
	Lost bool `json:"lost,omitempty"`
}
