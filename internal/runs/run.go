package runs

import (
	"context"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Run is a run as every front end shows it, and as --json prints it.
type Run struct {
	ID        string             `json:"id"`
	Name      string             `json:"name"`
	Status    engine.Status      `json:"status"`
	Simulated bool               `json:"simulated"`
	Exports   *engine.Exports    `json:"exports,omitempty"`
	Outputs   value.Object       `json:"outputs"`
	Error     string             `json:"error"`
	Pending   []Write            `json:"pending"`
	Holding   []Holding          `json:"holding"`
	Checks    []engine.Check     `json:"checks"`
	Questions []*engine.Question `json:"questions"`
	Warnings  []engine.Note      `json:"warnings"`
	// Writes is the whole preview: also what is approved, allowed or denied.
	Writes []Write `json:"writes"`
	// Unchanged lists the writes that are left out, because what they would set holds already.
	Unchanged []engine.Note `json:"unchanged,omitempty"`
	// List names that preview while it waits for a decision, so that a decision can say which one it is about.
	List string `json:"list,omitempty"`
	// Members lists the runs that a fleet stands for.
	Members []backend.Member `json:"members,omitempty"`
	// LeftOpen lists the subjects that a finished retest was to repeat, and that still have an open issue or no result.
	LeftOpen []string `json:"left_open,omitempty"`
	// NothingTested is set if the run is done, but wrote nothing, and skipped or put off each of its checks.
	NothingTested bool `json:"nothing_tested,omitempty"`
	Links
	// Next lists the commands that take the run further.
	Next []string `json:"next"`
	Plan string   `json:"plan"`

	// State is the rest of what is known, for views that need more.
	State *engine.State `json:"-"`
	// Omitted counts the uneventful loop items that State leaves out. If there are any, it lacks the writes too.
	Omitted int `json:"-"`
	// Overall sums up a finished retest with the earlier tests, if anything in them is still open.
	Overall string `json:"-"`
	// DriveErr is why a Background could not drive the run last time, and Notices is what was said while it did.
	DriveErr error    `json:"-"`
	Notices  []string `json:"-"`

	flags Flags
	// rolledBack is set if a rollback is under way, or has undone all that the run wrote.
	rolledBack bool
}

// Write is a write that is previewed or in doubt.
type Write struct {
	Step   string       `json:"step"`
	Server string       `json:"server"`
	Tool   string       `json:"tool"`
	Args   value.Object `json:"args"`
	Within value.Object `json:"within,omitempty"`
	Says   string       `json:"says"`
	// Omitted names the arguments that omit has left out.
	Omitted []string `json:"omitted,omitempty"`
	// Before is null both for an empty value and, without BeforeKnown, for an unknown one.
	Before      any            `json:"before"`
	BeforeKnown bool           `json:"before_known"`
	After       value.Optional `json:"after,omitzero"`
	Temporary   bool           `json:"temporary"`
	Possible    bool           `json:"possible"`
	Undoable    bool           `json:"undoable"`
	Undo        []schemas.Call `json:"undo,omitempty"`
	Approval    ApprovalState  `json:"standing"`
	Reason      string         `json:"reason,omitempty"`
	// MayBePartlyApplied is set if an earlier attempt failed.
	MayBePartlyApplied bool `json:"may_be_partly_applied,omitempty"`

	Detail *approvals.Write `json:"-"`
}

// ApprovalState is how far a write has got.
type ApprovalState string

// The states of a write.
const (
	Waiting ApprovalState = "waiting"
	// Later is a write that cannot be approved yet.
	Later    ApprovalState = "later"
	Approved ApprovalState = "approved"
	Allowed  ApprovalState = "allowed"
	Denied   ApprovalState = "denied"
	InDoubt  ApprovalState = "in_doubt"
)

// HoldNotice is said before anything is held.
const HoldNotice = "Only a running nmcp can release a temporary write: it has no expiry of its own. Keep the machine that runs it awake and connected."

// Holding is a temporary write that has not been restored.
type Holding struct {
	Step   string         `json:"step"`
	Server string         `json:"server"`
	Tool   string         `json:"tool"`
	Args   value.Object   `json:"args"`
	Says   string         `json:"says"`
	Before any            `json:"before"`
	Since  time.Time      `json:"since"`
	Undo   []schemas.Call `json:"undo"`
	// Problem is why restoring it last failed.
	Problem string `json:"problem,omitempty"`

	// Sentence and Back say, in people's words, what is held and what restoring it does.
	Sentence string `json:"-"`
	Back     string `json:"-"`
}

func describeWrite(w *approvals.Write, approval ApprovalState) Write {
	before := w.Before()
	write := Write{Step: w.Step, Server: w.Server, Tool: w.Tool, Args: w.Args, Within: w.Within, Says: w.Says, Omitted: w.Omitted,
		Before: before.Value, BeforeKnown: before.Set, After: w.After(), Temporary: w.Temporary, Possible: w.Possible,
		Undoable: w.Undoable(), Approval: approval, Reason: w.Ruling.Reason, MayBePartlyApplied: w.Partly, Detail: w}
	if approval == Later {
		write.Reason = w.Blocker
	}
	for _, change := range w.Changes {
		write.Undo = append(write.Undo, change.Undo...)
	}
	return write
}

func approvalOf(state *engine.State, w *approvals.Write) ApprovalState {
	switch {
	case w.Ruling.Action == approvals.Deny:
		return Denied
	case w.Ruling.Action == approvals.Allow:
		return Allowed
	case state.Granted(w):
		return Approved
	case w.Digest == "":
		return Later
	}
	return Waiting
}

// Describe may change state, and keeps it, and gives the run with its true status: also if its driver has died, or if it is a fleet.
func (r *Records) Describe(ctx context.Context, state *engine.State) *Run {
	driven := r.correctStatus(state)
	var members []backend.Member
	if state.Pinned.Fleet != nil {
		state, members = r.withMembers(ctx, state)
	}
	run := &Run{
		ID: state.ID, Name: state.Pinned.Name, Status: state.Status, Simulated: state.Pinned.Simulated, Exports: state.Pinned.Exports,
		Error: state.Error, Plan: hideSecrets(state.Pinned.Source.Text), Members: members, State: state,
		Checks: orNone(state.Checks()), Questions: orNone(state.Questions()), Warnings: orNone(state.Warnings()),
		Outputs: value.Object{}, Pending: []Write{}, Holding: []Holding{}, Writes: []Write{},
	}
	if outputs := state.Outputs(); outputs != nil {
		run.Outputs = outputs
	}
	for i := range run.Checks {
		if run.Checks[i].Evidence == nil {
			run.Checks[i].Evidence = value.Object{}
		}
	}
	run.NothingTested = run.Status == engine.Done && allUntested(run.Checks) && !hasWritten(state)
	run.addWrites(driven)
	for _, hold := range state.Holds() {
		w := hold.Write
		run.Holding = append(run.Holding, Holding{
			Step: w.Step, Server: w.Server, Tool: w.Tool, Args: w.Args, Says: w.Says,
			Before: hold.Change.Before.Value, Since: hold.Since, Undo: hold.Change.Undo, Problem: hold.Problem,
			Sentence: heldSentence(hold), Back: GoesBack(hold.Change),
		})
	}
	r.noteConfirmed(run)
	r.addRetestResults(ctx, run)
	r.addLinks(ctx, run)
	run.SetFlags(r.Flags)
	return run
}

// withMembers is a fleet's state with its members' runs in it, and where each stands.
func (r *Records) withMembers(ctx context.Context, state *engine.State) (*engine.State, []backend.Member) {
	states, err := r.Members(ctx, state)
	if err != nil {
		notice.Warnf(ctx, "%v", err)
		return state, nil
	}
	var members []backend.Member
	for i, member := range state.Pinned.Fleet.Members {
		members = append(members, backend.DescribeMember(member, states[i]))
	}
	return state.Merged(states), members
}

func orNone[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (r *Run) addWrites(driven bool) {
	state := r.State
	for _, intent := range state.Unresolved() {
		if !driven || intent.Outcome == engine.WriteInDoubt {
			write := describeWrite(intent.Write, InDoubt)
			write.Reason = intent.Reason
			r.Pending = append(r.Pending, write)
		}
	}
	r.Unchanged = state.Unchanged()
	if state.Preview == nil {
		return
	}
	pending := state.Pending()
	r.Pending = slices.Grow(r.Pending, len(pending))
	r.Writes = slices.Grow(r.Writes, len(state.Preview.Writes))
	for _, w := range pending {
		r.Pending = append(r.Pending, describeWrite(w, approvalOf(state, w)))
	}
	for _, w := range state.Preview.Writes {
		r.Writes = append(r.Writes, describeWrite(w, approvalOf(state, w)))
	}
	r.Warnings = append(r.Warnings, state.Preview.Notes...)
	if state.Status == engine.AwaitingApproval || state.Status == engine.Draft {
		r.List = state.Preview.Digest()
	}
}

// Count says how many of the preview's writes are in that state.
func (r *Run) Count(approval ApprovalState) (count int) {
	for _, write := range r.Writes {
		if write.Approval == approval {
			count++
		}
	}
	return count
}

// Blocked reports whether the run cannot take another step without an approval.
func (r *Run) Blocked() bool {
	unapproved := r.unapprovedByStretch()
	waitsHere := func(w Write) bool {
		return w.Detail.Waiting && (w.Approval == Waiting || w.Approval == Later || unapproved[w.Detail.Stretch] > 0)
	}
	mayGo := func(w Write) bool { return w.Detail.Waiting && w.Approval == Approved && !waitsHere(w) }
	return r.Status == engine.AwaitingApproval && slices.ContainsFunc(r.Writes, waitsHere) && !slices.ContainsFunc(r.Writes, mayGo)
}

// unapprovedByStretch counts the writes of each stretch that wait for approval.
func (r *Run) unapprovedByStretch() map[string]int {
	counts := map[string]int{}
	for _, w := range r.Writes {
		if w.Approval == Waiting && w.Detail.Stretch != "" {
			counts[w.Detail.Stretch]++
		}
	}
	return counts
}

// RestOfStretch counts the writes that have to be approved before those that are approved already can be sent.
func (r *Run) RestOfStretch() (count int) {
	unapproved := r.unapprovedByStretch()
	for _, w := range r.Writes {
		if w.Approval == Approved {
			count += unapproved[w.Detail.Stretch]
			delete(unapproved, w.Detail.Stretch)
		}
	}
	return count
}

// Successful reports whether the run is done with no bad verdict and, if it is a retest, has left nothing open.
func (r *Run) Successful() bool {
	return r.Status == engine.Done && !hasBadVerdict(r.Checks) && len(r.LeftOpen) == 0
}

func allUntested(checks []engine.Check) bool {
	tested := func(check engine.Check) bool {
		return check.Verdict != engine.Skipped && check.Verdict != engine.Deferred
	}
	return len(checks) > 0 && !slices.ContainsFunc(checks, tested)
}

func hasBadVerdict(checks []engine.Check) bool {
	return slices.ContainsFunc(checks, func(check engine.Check) bool { return check.Verdict.Bad() })
}

// NextWrites lists what approving the next write and its stretch would grant.
func (r *Run) NextWrites() ([]Write, error) { return r.wouldGrant(engine.Choice{Stretch: true}) }

func (r *Run) wouldGrant(choice engine.Choice) ([]Write, error) {
	events, err := engine.Decider{At: r.State.Updated}.Approve(r.State, choice)
	return writesOf(events, Waiting), err
}

func writesOf(grants []engine.Event, approval ApprovalState) (writes []Write) {
	for _, event := range grants {
		writes = append(writes, describeWrite(event.Write, approval))
	}
	return writes
}
