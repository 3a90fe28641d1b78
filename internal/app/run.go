package app

import (
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Run is a run as every front end shows it, and as --json prints it.
type Run struct {
	ID        string             `json:"id"`
	Name      string             `json:"name"`
	Status    engine.Status      `json:"status"`
	Simulated bool               `json:"simulated"`
	Outputs   value.Object       `json:"outputs"`
	Error     string             `json:"error"`
	Pending   []Write            `json:"pending"`
	Holding   []Holding          `json:"holding"`
	Checks    []engine.Check     `json:"checks"`
	Questions []*engine.Question `json:"questions"`
	Warnings  []engine.Note      `json:"warnings"`
	// Writes is the whole preview: also what is approved, allowed or denied.
	Writes []Write `json:"writes"`
	// Members lists the runs that a fleet stands for.
	Members []Member `json:"members,omitempty"`
	// Next lists the commands that take the run further.
	Next []string `json:"next"`
	Plan string   `json:"plan"`

	// State is the rest of what is known, for views that need more.
	State *engine.State `json:"-"`
	// Omitted counts the uneventful loop items that State leaves out. If there are any, it lacks the writes too.
	Omitted int `json:"-"`
}

// Write is a write that is foreseen or in doubt.
type Write struct {
	Step   string       `json:"step"`
	Server string       `json:"server"`
	Tool   string       `json:"tool"`
	Args   value.Object `json:"args"`
	Within value.Object `json:"within,omitempty"`
	Says   string       `json:"says"`
	// Before is null both for an empty value and, without BeforeKnown, for an unknown one.
	Before      any            `json:"before"`
	BeforeKnown bool           `json:"before_known"`
	After       value.Optional `json:"after,omitzero"`
	Temporary   bool           `json:"temporary"`
	Possible    bool           `json:"possible"`
	Undoable    bool           `json:"undoable"`
	Undo        []schemas.Call `json:"undo,omitempty"`
	// Standing is waiting, later (it cannot be approved yet), approved, allowed, denied or in_doubt.
	Standing string `json:"standing"`
	Reason   string `json:"reason,omitempty"`
	// MayBePartlyApplied is set if an earlier attempt failed.
	MayBePartlyApplied bool `json:"may_be_partly_applied,omitempty"`

	Detail *approvals.Write `json:"-"`
}

// The standings of a write.
const (
	Waiting  = "waiting"
	Later    = "later"
	Approved = "approved"
	Allowed  = "allowed"
	Denied   = "denied"
	InDoubt  = "in_doubt"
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
}

// Describe is a foreseen write as front ends show it.
func Describe(w *approvals.Write, standing string) Write {
	before := w.Before()
	write := Write{Step: w.Step, Server: w.Server, Tool: w.Tool, Args: w.Args, Within: w.Within, Says: w.Says,
		Before: before.Value, BeforeKnown: before.Set, After: w.After(), Temporary: w.Temporary, Possible: w.Possible,
		Undoable: w.Undoable(), Standing: standing, Reason: w.Ruling.Reason, MayBePartlyApplied: w.Partly, Detail: w}
	if standing == Later {
		write.Reason = w.Blocker
	}
	for _, change := range w.Changes {
		write.Undo = append(write.Undo, change.Undo...)
	}
	return write
}

func standing(state *engine.State, w *approvals.Write) string {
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

// describeStored describes a run that another process may be driving.
func (a *App) describeStored(state *engine.State) *Run {
	return a.describe(state, a.driven(state))
}

func (a *App) driven(state *engine.State) bool {
	if state.Status != engine.Running {
		return false
	}
	store, err := a.store()
	return err == nil && (a.busyThere(state.ID) || store.Driven(state.ID))
}

// correctStatus gives a run whose driver has died the status that it could not record.
func correctStatus(state *engine.State, driven bool) {
	if state.Status == engine.Running && !driven {
		for _, event := range state.SyncStatus(state.Updated) {
			state.Apply(event)
		}
	}
}

// withMembers is a fleet's state with its members' runs in it, and where each stands.
func (a *App) withMembers(state *engine.State) (*engine.State, []Member) {
	states, err := a.members(state)
	if err != nil {
		a.options.Warn(err.Error())
		return state, nil
	}
	var members []Member
	for i, member := range state.Pinned.Fleet.Members {
		members = append(members, describeMember(member, states[i]))
	}
	return state.Merged(states), members
}

// describe takes over state, whose status it corrects if its driver has died.
func (a *App) describe(state *engine.State, driven bool) *Run {
	correctStatus(state, driven)
	var members []Member
	if state.Pinned.Fleet != nil {
		state, members = a.withMembers(state)
	}
	run := &Run{Members: members, ID: state.ID, Name: state.Pinned.Name, Status: state.Status, Simulated: state.Pinned.Simulated,
		Outputs: value.Object{}, Error: state.Error, Pending: []Write{}, Holding: []Holding{}, Writes: []Write{},
		Checks: orNone(state.Checks()), Questions: orNone(state.Questions()), Warnings: orNone(state.Warnings()),
		Plan: state.Pinned.Source.Text, State: state}
	if outputs := state.Outputs(); outputs != nil {
		run.Outputs = outputs
	}
	for i := range run.Checks {
		if run.Checks[i].Evidence == nil {
			run.Checks[i].Evidence = value.Object{}
		}
	}
	run.addWrites(driven)
	for _, hold := range state.Holds() {
		w := hold.Write
		run.Holding = append(run.Holding, Holding{w.Step, w.Server, w.Tool, w.Args, w.Says,
			hold.Change.Before.Value, hold.Since, hold.Change.Undo, hold.Problem})
	}
	run.Next = run.next()
	return run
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
			write := Describe(intent.Write, InDoubt)
			write.Reason = intent.Reason
			r.Pending = append(r.Pending, write)
		}
	}
	if state.Preview == nil {
		return
	}
	for _, w := range state.Pending() {
		r.Pending = append(r.Pending, Describe(w, standing(state, w)))
	}
	for _, w := range state.Preview.Writes {
		r.Writes = append(r.Writes, Describe(w, standing(state, w)))
	}
	r.Warnings = append(r.Warnings, state.Preview.Notes...)
}

// Count says how many of the preview's writes have that standing.
func (r *Run) Count(standing string) (count int) {
	for _, write := range r.Writes {
		if write.Standing == standing {
			count++
		}
	}
	return count
}

// Blocked reports whether the run cannot take another step without an approval.
func (r *Run) Blocked() bool {
	waitsHere := func(w Write) bool { return w.Detail.Waiting }
	mayGo := func(w Write) bool { return w.Detail.Waiting && w.Standing == Approved }
	return r.Status == engine.AwaitingApproval && slices.ContainsFunc(r.Pending, waitsHere) && !slices.ContainsFunc(r.Writes, mayGo)
}

// Successful reports whether the run is done with no bad verdict.
func (r *Run) Successful() bool {
	return r.Status == engine.Done && !slices.ContainsFunc(r.Checks, func(check engine.Check) bool { return check.Verdict.Bad() })
}

// Show describes the run with that ID or prefix.
func (a *App) Show(id string) (*Run, error) {
	run, err := a.load(id)
	if err != nil {
		return nil, err
	}
	described := a.describeStored(run.State)
	if run.State.Status == engine.Draft && run.State.Pinned.File != "" {
		if pinned, err := a.followed(run.State); err == nil {
			described.Plan = pinned.Source.Text
		}
	}
	return described, nil
}

// Glance is Show, but quick for a long run that has finished, whose State it abridges.
func (a *App) Glance(id string) (*Run, error) {
	if run := a.abridged(id); run != nil {
		return run, nil
	}
	return a.Show(id)
}

// abridged is nil wherever the whole log has to be read, which reports any fault.
func (a *App) abridged(prefix string) *Run {
	store, id, err := a.find(prefix)
	if err != nil {
		return nil
	}
	state, omitted, _ := store.Abridged(id)
	if state == nil {
		return nil
	}
	run := a.describe(state, false)
	run.Omitted = omitted
	return run
}

// Summary is a run's line in the list of runs.
type Summary = checkpoints.Summary

// Runs lists the newest runs; a limit of 0 means all.
func (a *App) Runs(limit int) ([]Summary, error) {
	store, err := a.store()
	if err != nil {
		return nil, err
	}
	a.discover()
	list, err := store.Runs(limit)
	for i, summary := range list {
		if summary.Status == engine.Running && !store.Driven(summary.ID) {
			run, err := a.Show(summary.ID)
			if err != nil {
				return nil, err
			}
			list[i].Status = run.Status
		}
	}
	return list, err
}

// Abandoned lists the runs that hold something while nobody drives them.
func (a *App) Abandoned() ([]*Run, error) {
	there := a.holdersThere()
	if !a.hasStore() {
		return nil, nil
	}
	store, err := a.store()
	if err != nil {
		return nil, err
	}
	ids, err := store.Holders()
	var abandoned []*Run
	for _, id := range append(ids, there...) {
		if store.Driven(id) {
			continue
		}
		run, err := a.Show(id)
		if err == nil && len(run.Holding) == 0 {
			// Its process died between reserving a target and writing to it; claiming the run frees that.
			_, _ = a.claimed(id, func(*checkpoints.Run) error { return nil })
		} else if err == nil && run.Status != engine.Running {
			abandoned = append(abandoned, run)
		}
	}
	return abandoned, err
}

// AuditEntry is one line of the audit trail.
type AuditEntry = checkpoints.AuditEntry

// Audit hands over the audit trail of one run, or of all for "".
func (a *App) Audit(prefix string, handle func(AuditEntry) error) error {
	store, err := a.store()
	if err != nil {
		return err
	}
	if prefix == "" {
		a.discover()
		return store.Audit("", handle)
	}
	run, err := a.load(prefix)
	if err != nil {
		if pruned, unknown := store.FindAudited(prefix); unknown == nil {
			return store.Audit(pruned, handle)
		}
		return err
	}
	if fleet := run.State.Pinned.Fleet; fleet != nil {
		if _, err := a.members(run.State); err != nil {
			return err
		}
		return auditFleet(store, fleet, handle)
	}
	return store.Audit(run.State.ID, handle)
}

// VerifyAudit checks the trail's hash chain, and returns its length and last hash.
func (a *App) VerifyAudit() (entries int64, head string, err error) {
	store, err := a.store()
	if err != nil {
		return 0, "", err
	}
	return store.VerifyAudit()
}
