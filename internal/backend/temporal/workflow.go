package temporal

import (
	"errors"
	"maps"
	"slices"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/remote"
)

// Temporal ends a workflow at 51,200 events or 50 MiB. A run that cannot
// continue as new stops well before, with room left to restore.
const (
	lastEvent = 30_000
	lastByte  = 30 << 20
)

var errOvergrown = errors.New("the run's record has outgrown what Temporal can carry, so it was restored and stopped; resume goes on if it can, and otherwise split the plan")

// stage is a part of a spell of driving.
type stage int

const (
	// restoring settles and restores what the last spell left.
	restoring stage = iota
	walking
	// clearing restores after a machine that was given up, and ends a run that was cancelled meanwhile.
	clearing
	over
)

// carried is all of a run, and so the input with which it starts and continues as new.
type carried struct {
	ID      string         `json:"id"`
	Site    string         `json:"site,omitempty"`
	Journal []remote.Entry `json:"journal"`
	// Reserved lists the targets that the run may have locked.
	Reserved []string        `json:"reserved,omitempty"`
	Stage    stage           `json:"stage,omitempty"`
	Failure  *remote.Failure `json:"failure,omitempty"`
	// Trace is set while a machine is at work.
	Trace *trace `json:"trace,omitempty"`
}

// record is a marker in the history. Clients read the journal from these.
type record struct {
	Entry *remote.Entry `json:"entry,omitempty"`
	Turn  *turn         `json:"turn,omitempty"`
}

// run is a run's workflow.
type run struct {
	carried
	*workflows
	ctx      workflow.Context
	position remote.Position
	// tidied counts the entries as of which nothing is locked that is not held.
	tidied int
	// calledOff is set once the spell has been rejected or interrupted.
	calledOff bool
	// unwieldy is set once the run has been found too large to carry, until it may have shrunk.
	unwieldy  bool
	forgotten bool
}

// workflows is the code that runs in Temporal's sandbox.
type workflows struct {
	host remote.Host
	// diverged is told of a machine that does not repeat its record.
	diverged func(error)
}

func (w *workflows) run(ctx workflow.Context, input carried) error {
	r := &run{carried: input, workflows: w}
	// Cancelling the workflow must not cut a restore short.
	r.ctx, _ = workflow.NewDisconnectedContext(ctx)
	for _, entry := range r.Journal {
		r.pass(entry)
	}
	if err := workflow.SetUpdateHandler(r.ctx, submitUpdate, r.submit); err != nil {
		return err
	}
	r.listen(ctx)
	for {
		if r.position.Busy {
			if err := r.spell(); err != nil {
				return err
			}
		}
		r.tidy()
		r.await(func() bool {
			return r.position.Busy || r.tidied < len(r.Journal) || (r.forgotten || r.due()) && workflow.AllHandlersFinished(r.ctx)
		})
		switch {
		case r.position.Busy || r.tidied < len(r.Journal):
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
			r.write(ctx, remote.Entry{Events: []engine.Event{{Kind: engine.KindCancelled, At: workflow.Now(ctx).UTC(), By: "Temporal"}}})
			if !r.position.Busy {
				r.write(ctx, remote.Entry{Begin: &remote.Spell{Token: "cancelled", By: "Temporal", RestoreOnly: true}})
			}
		}
	})
}

// submit takes a person's decision, or reports that it is out of date.
func (r *run) submit(ctx workflow.Context, request remote.Request) (taken bool, err error) {
	switch {
	case request.Begin != nil && request.Begin.Token == r.position.Spell.Token, request.Interrupt && !r.position.Busy:
		return true, nil
	case !request.Holds(r.position):
		return false, nil
	}
	r.write(ctx, request.Entry)
	// Once a person has released a target, the next command may have it.
	return true, workflow.Await(ctx, func() bool { return r.position.Busy || r.tidied == len(r.Journal) })
}

// write adds an entry to the journal, and to the history for clients to read.
func (r *run) write(ctx workflow.Context, entry remote.Entry) {
	workflow.SideEffect(ctx, func(workflow.Context) any { return record{Entry: &entry} })
	r.add(entry)
}

func (r *run) add(entry remote.Entry) {
	r.Journal = append(r.Journal, entry)
	r.pass(entry)
}

func (r *run) pass(entry remote.Entry) {
	r.position.Pass(entry)
	rejected := slices.ContainsFunc(entry.Events, func(e engine.Event) bool { return e.Kind == engine.KindRejected })
	r.calledOff = entry.Begin == nil && (r.calledOff || entry.Interrupt || rejected)
}

func (r *run) state() *engine.State { return r.stateAt(len(r.Journal)) }

func (r *run) stateAt(entries int) *engine.State {
	state := engine.NewState(r.ID)
	for _, event := range eventsOf(r.Journal[:entries]) {
		state.Apply(event)
	}
	return state
}

func eventsOf(entries []remote.Entry) (events []engine.Event) {
	for _, entry := range entries {
		events = append(events, entry.Events...)
	}
	return events
}

// spell drives the run until it has to stop. Its error continues the workflow as new.
func (r *run) spell() error {
	for ; r.Stage < over; r.Stage++ {
		if r.Trace == nil {
			r.Trace = r.begin()
		}
		if r.Trace == nil {
			continue
		}
		if err := r.drive(); err != nil {
			return err
		}
		r.Trace, r.unwieldy = nil, false
		r.tidy()
	}
	r.write(r.ctx, remote.Entry{End: true, Failure: r.Failure})
	r.Stage, r.Failure = restoring, nil
	return nil
}

// begin sets up the stage's machine, if it needs one.
func (r *run) begin() *trace {
	state := r.state()
	switch {
	case state.Status.Final():
	case state.Pinned.Fleet != nil:
		if r.Stage == walking && (!r.calledOff || state.Cancelling()) || r.Stage == clearing && state.Cancelling() {
			r.conduct(state)
		}
	case r.Stage == walking:
		if !r.position.Spell.RestoreOnly && !state.LeftBehind() && r.Failure == nil && !r.calledOff {
			return r.bind(state)
		}
	case state.Cancelling() && state.Status != engine.NeedsAttention, state.Status == engine.Running, r.Stage == restoring && state.LeftBehind():
		return &trace{From: len(r.Journal), Servers: maps.Clone(state.Servers)}
	}
	return nil
}

// bind has a worker check the plan against its servers as they are now.
func (r *run) bind(state *engine.State) *trace {
	if r.overgrown() {
		r.Failure = remote.Failed(errOvergrown)
		return nil
	}
	p := state.Pinned
	answer := runErrand(r.ctx, remote.Errand{Purpose: remote.BindRun, Bound: state.Servers,
		Pinned: &engine.Pinned{Source: p.Source, Used: p.Used, Server: p.Server, Secrets: p.Secrets}})
	if r.Failure = answer.Failure; r.Failure != nil || r.calledOff || r.state().Cancelling() {
		return nil
	}
	return &trace{From: len(r.Journal), Catalog: answer.Catalog, Servers: answer.Servers}
}

// conduct has any worker roll a fleet out, and another go on if that one dies.
func (r *run) conduct(state *engine.State) {
	note := func(event engine.Event) {
		event.At = workflow.Now(r.ctx).UTC()
		r.write(r.ctx, remote.Entry{Driver: true, Events: []engine.Event{event}})
	}
	note(state.Resumption())
	outcome := persevere(r.ctx, conductActivity, remote.Campaign{ID: r.ID, Spell: r.position.Spell, From: state.Status})
	r.Failure = outcome.Failure
	note(engine.Event{Kind: engine.KindStopped, Status: outcome.Status, Reason: outcome.Reason})
}

// tidy unlocks the targets that the journal does not show as held.
func (r *run) tidy() {
	entries := len(r.Journal)
	if len(r.Reserved) > 0 {
		held := map[string]bool{}
		for _, hold := range r.state().Holds() {
			held[hold.Change.Target] = true
		}
		r.lock(r.ctx, engine.Effect{Free: slices.DeleteFunc(slices.Clone(r.Reserved), func(target string) bool { return held[target] })})
	}
	r.tidied = entries
}

// due reports whether the workflow should continue as new.
func (r *run) due() bool { return workflow.GetInfo(r.ctx).GetContinueAsNewSuggested() && !r.unwieldy }

func (r *run) overgrown() bool {
	info := workflow.GetInfo(r.ctx)
	return info.GetCurrentHistoryLength() > lastEvent || info.GetCurrentHistorySize() > lastByte
}

// continueAsNew gives the error that does so, or nil if the run is too large to carry.
func (r *run) continueAsNew() error {
	// How well it compresses may differ between builds, so the answer is recorded.
	measured := workflow.SideEffect(r.ctx, func(workflow.Context) any { return record{Turn: &turn{Size: packedSize(r.carried)}} })
	var recorded record
	if err := measured.Get(&recorded); err != nil || recorded.Turn.Size > maxCarried {
		r.unwieldy = true
		return nil
	}
	return workflow.NewContinueAsNewError(r.ctx, runWorkflow, r.carried)
}

// persevere runs an activity that can be taken up again, for as long as that takes.
func persevere(ctx workflow.Context, activity string, args ...any) (outcome remote.Outcome) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: forever, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumInterval: 30 * time.Second}})
	if err := workflow.ExecuteActivity(ctx, activity, args...).Get(ctx, &outcome); err != nil {
		return remote.Outcome{Status: engine.Failed, Failure: remote.Failed(err)}
	}
	return outcome
}
