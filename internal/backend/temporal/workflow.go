package temporal

import (
	"errors"
	"maps"
	"slices"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/steps"
)

// Temporal ends a workflow at 51,200 events or 50 MiB. A run that cannot
// continue as new stops well before, with room left to restore.
const (
	lastEvent = 30_000
	lastByte  = 30 << 20
)

var errHistoryFull = errors.New("the run's record has outgrown what Temporal can carry, so it was restored and stopped; resume goes on if it can, and otherwise split the plan")

// stage is a part of an attempt of driving.
type stage int

const (
	// restoring settles and restores what the last attempt left.
	restoring stage = iota
	walking
	// clearing restores after a machine that was given up, and ends a run that was cancelled meanwhile.
	clearing
	over
)

// workflowInput is all of a run, and so the input with which it starts and continues as new.
type workflowInput struct {
	ID      string  `json:"id"`
	Site    string  `json:"site,omitempty"`
	Journal []entry `json:"journal"`
	// Reserved lists the targets that the run may have locked.
	Reserved []string         `json:"reserved,omitempty"`
	Stage    stage            `json:"stage,omitempty"`
	Failure  *backend.Failure `json:"failure,omitempty"`
	// Trace is set while a machine is at work.
	Trace *trace `json:"trace,omitempty"`
	// LinkLost is set while the attempt is being stopped because a worker lost its link.
	LinkLost bool `json:"link_lost,omitempty"`
	// Queue is that of the worker which has the run's sessions, while that worker is there.
	Queue string `json:"queue,omitempty"`
	// LeftAt is when the last attempt that somebody asked for ended, and Retries counts the tries to restore since.
	LeftAt  time.Time `json:"left_at,omitzero"`
	Retries int       `json:"retries,omitempty"`
}

// record is a marker in the history. Clients read the journal from these.
type record struct {
	Entry *entry `json:"entry,omitempty"`
	Turn  *turn  `json:"turn,omitempty"`
}

// run is a run's workflow.
type run struct {
	workflowInput
	*workflows
	ctx      workflow.Context
	position position
	// begunAt counts the entries up to the latest attempt's Begin.
	begunAt int
	// unlockedAt counts the entries as of which nothing is locked that is not held.
	unlockedAt int
	// stopAsked is set once the attempt has been rejected or interrupted.
	stopAsked bool
	// tooLarge is set once the run has been found too large to carry, until it may have shrunk.
	tooLarge  bool
	forgotten bool
	// reports holds those that have yet to be recorded.
	reports []offlineReport
}

// workflows is the code that runs in Temporal's sandbox.
type workflows struct {
	compile func(pinned *engine.Pinned, catalog []byte) (*steps.Plan, error)
	// judge is the policy of the worker.
	judge judge
	// diverged is told of a machine that does not repeat its record.
	diverged func(error)
	// cutOff reports whether a worker may have restored the run by itself since that time. Only a side effect may ask.
	cutOff func(id string, since time.Time) bool
	// unheld gives the IDs of the run's reservations that keep nothing, and whose targets no other run holds. Only a side effect may ask.
	unheld func(id string, effects []engine.Effect) []int
}

func (w *workflows) run(ctx workflow.Context, input workflowInput) error {
	r := &run{workflowInput: input, workflows: w}
	// Cancelling the workflow must not cut a restore short.
	r.ctx, _ = workflow.NewDisconnectedContext(ctx)
	for _, e := range r.Journal {
		r.pass(e)
	}
	err := errors.Join(
		workflow.SetUpdateHandler(r.ctx, offlineUpdate, r.acceptReport),
		workflow.SetUpdateHandler(r.ctx, submitUpdate+policySuffix, r.submit),
		workflow.SetUpdateHandler(r.ctx, submitUpdate, r.submit),
	)
	if err != nil {
		return err
	}
	r.listen(ctx)
	for {
		if r.position.Busy {
			if err := r.runAttempt(); err != nil {
				return err
			}
		}
		r.unlock()
		cancelRetry := r.retryLater()
		r.await(func() bool {
			return r.position.Busy || r.unlockedAt < len(r.Journal) || (r.forgotten || r.shouldContinueAsNew()) && workflow.AllHandlersFinished(r.ctx)
		})
		cancelRetry()
		switch {
		case r.position.Busy || r.unlockedAt < len(r.Journal):
		case r.forgotten:
			return nil
		default:
			if err := r.continueAsNew(); err != nil {
				return err
			}
		}
	}
}

// await cannot fail, since the context is never cancelled.
func (r *run) await(ready func() bool) { _ = workflow.Await(r.ctx, ready) }

func (r *run) listen(cancellable workflow.Context) {
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		// Notes are read from the history.
		for notes := workflow.GetSignalChannel(ctx, noteSignal); notes.Receive(ctx, nil); {
		}
	})
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		for forget := workflow.GetSignalChannel(ctx, forgetSignal); forget.Receive(ctx, nil); {
			r.forgotten = r.state().Status.Final()
		}
	})
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		cancellable.Done().Receive(ctx, nil)
		if !r.state().Status.Final() {
			r.write(ctx, entry{Events: []engine.Event{{Kind: engine.KindCancelled, At: workflow.Now(ctx).UTC(), By: "Temporal"}}})
			if !r.position.Busy {
				r.write(ctx, entry{Begin: &attempt{Token: "cancelled", By: "Temporal", RestoreOnly: true}})
			}
		}
	})
}

// submit takes a person's decision, or reports that it is out of date.
func (r *run) submit(ctx workflow.Context, asked submission) (taken bool, err error) {
	isRepeat := asked.Begin != nil && asked.Begin.Token == r.position.Attempt.Token
	if isRepeat || asked.Interrupt && !r.position.driven() {
		return true, nil
	}
	if err := r.yieldRetry(ctx); err != nil {
		return false, err
	}
	if !asked.ValidAt(r.position) {
		return false, nil
	}
	r.write(ctx, asked.entry)
	// Once a person has released a target, the next command may have it.
	return true, workflow.Await(ctx, func() bool { return r.position.Busy || r.unlockedAt == len(r.Journal) })
}

// write adds an entry to the journal, and to the history for clients to read.
func (r *run) write(ctx workflow.Context, next entry) {
	marker := workflow.SideEffect(ctx, func(workflow.Context) any {
		if next.Begin != nil {
			next.Begin.Version = protocolVersion
		}
		return record{Entry: &next}
	})
	// A replay goes on with the entry as it was recorded, and so with the version of that time.
	var recorded record
	if err := marker.Get(&recorded); err != nil {
		panic(err)
	}
	r.add(*recorded.Entry)
}

func (r *run) add(next entry) {
	r.Journal = append(r.Journal, next)
	r.pass(next)
}

func (r *run) pass(next entry) {
	r.position.Advance(next)
	if next.Begin != nil {
		r.begunAt = r.position.Entries
	}
	rejected := slices.ContainsFunc(next.Events, func(e engine.Event) bool { return e.Kind == engine.KindRejected })
	r.stopAsked = next.Begin == nil && (r.stopAsked || next.Interrupt || rejected)
}

func (r *run) state() *engine.State { return r.stateAt(len(r.Journal)) }

func (r *run) stateAt(entries int) *engine.State {
	state := engine.NewState(r.ID)
	for _, event := range eventsOf(r.Journal[:entries]) {
		state.Apply(event)
	}
	return state
}

func eventsOf(entries []entry) (events []engine.Event) {
	for _, entry := range entries {
		events = append(events, entry.Events...)
	}
	return events
}

// runAttempt drives the run until it has to stop. Its error continues the workflow as new.
func (r *run) runAttempt() error {
	for ; r.Stage < over || len(r.reports) > 0; r.Stage++ {
		if r.Trace == nil {
			r.recordReports()
			r.Trace = r.begin()
		}
		if r.Trace == nil {
			continue
		}
		if err := r.drive(); err != nil {
			return err
		}
		r.Trace, r.tooLarge = nil, false
		r.unlock()
	}
	if r.retryYields() {
		r.write(r.ctx, entry{Driver: true, Events: r.state().SyncStatus(workflow.Now(r.ctx).UTC())})
	}
	if !r.position.Attempt.Retry {
		r.LeftAt, r.Retries = workflow.Now(r.ctx).UTC(), 0
	}
	r.write(r.ctx, entry{End: true, Failure: r.Failure})
	r.Stage, r.Failure, r.LinkLost = restoring, nil, false
	return nil
}

// begin sets up the stage's machine, if it needs one.
func (r *run) begin() *trace {
	state := r.state()
	toCancel := state.Cancelling() && state.Status != engine.NeedsAttention
	machineDied := state.Status == engine.Running
	leftHeld := r.Stage == restoring && state.LeftBehind()
	switch {
	case state.Status.Final(), r.retryYields():
	case state.Pinned.Fleet != nil:
		if r.Stage == walking && (!r.stopAsked || state.Cancelling()) || r.Stage == clearing && state.Cancelling() {
			r.rollOut(state)
		}
	case r.Stage == walking:
		if !r.position.Attempt.RestoreOnly && !state.LeftBehind() && r.Failure == nil && !r.stopAsked {
			return r.bind(state)
		}
	case toCancel, machineDied, leftHeld, r.LinkLost:
		return &trace{From: len(r.Journal), Version: r.position.Attempt.Version, Servers: maps.Clone(state.Servers)}
	}
	return nil
}

// bind has a worker check the plan against its servers as they are now.
func (r *run) bind(state *engine.State) *trace {
	if r.historyFull() {
		r.Failure = backend.NewFailure(errHistoryFull)
		return nil
	}
	p := state.Pinned
	answer := askWorker(r.ctx, request{Purpose: bindRun, Bound: state.Servers,
		Pinned: &engine.Pinned{Source: p.Source, Used: p.Used, Server: p.Server, Secrets: p.Secrets}})
	r.Failure = answer.Failure
	if r.Failure != nil || r.stopAsked || r.state().Cancelling() {
		return nil
	}
	if r.Queue == "" || !state.InSession() {
		r.Queue = answer.Queue
	}
	return &trace{From: len(r.Journal), Version: r.position.Attempt.Version, Catalog: answer.Catalog, Servers: answer.Servers, Model: answer.Model}
}

// rollOut has any worker roll a fleet out, and another go on if that one dies.
func (r *run) rollOut(state *engine.State) {
	note := func(event engine.Event) {
		event.At = workflow.Now(r.ctx).UTC()
		r.write(r.ctx, entry{Driver: true, Events: []engine.Event{event}})
	}
	note(state.Resumption())
	job := rolloutJob{ID: r.ID, Attempt: r.position.Attempt, From: state.Status}
	outcome := retryForever(r.ctx, nameFor(rolloutActivity, job.Attempt.Policy), job)
	r.Failure = outcome.Failure
	note(engine.Event{Kind: engine.KindStopped, Status: outcome.Status, Reason: outcome.Reason})
}

// unlock unlocks the targets that the journal does not show as held.
func (r *run) unlock() {
	entries := len(r.Journal)
	if len(r.Reserved) > 0 {
		held := map[string]bool{}
		for _, hold := range r.state().Holds() {
			held[hold.Change.Target] = true
		}
		r.lock(r.ctx, engine.Effect{Free: slices.DeleteFunc(slices.Clone(r.Reserved), func(target string) bool { return held[target] })})
	}
	r.unlockedAt = entries
}

// due reports whether the workflow should continue as new.
func (r *run) shouldContinueAsNew() bool {
	return workflow.GetInfo(r.ctx).GetContinueAsNewSuggested() && !r.tooLarge
}

func (r *run) historyFull() bool {
	info := workflow.GetInfo(r.ctx)
	return info.GetCurrentHistoryLength() > lastEvent || info.GetCurrentHistorySize() > lastByte
}

// continueAsNew gives the error that does so, or nil if the run is too large to carry.
func (r *run) continueAsNew() error {
	// How well it compresses may differ between builds, so the answer is recorded.
	measured := workflow.SideEffect(r.ctx, func(workflow.Context) any { return record{Turn: &turn{Size: packedSize(r.workflowInput)}} })
	var recorded record
	if err := measured.Get(&recorded); err != nil || recorded.Turn.Size > maxCarried {
		r.tooLarge = true
		return nil
	}
	return workflow.NewContinueAsNewError(r.ctx, runWorkflow, r.workflowInput)
}

// retryForever runs an activity that can be taken up again, for as long as that takes.
func retryForever(ctx workflow.Context, activity string, args ...any) (outcome backend.RolloutResult) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: forever, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumInterval: 30 * time.Second}})
	if err := workflow.ExecuteActivity(ctx, activity, args...).Get(ctx, &outcome); err != nil {
		return backend.RolloutResult{Status: engine.Failed, Failure: backend.NewFailure(err)}
	}
	return outcome
}
