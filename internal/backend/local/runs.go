package local

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/runner"
)

// The runner finds these methods by a type assertion.
var _ runner.UndoMarker = (*checkpoints.Run)(nil)

// Runs implements backend.Runs.
type Runs struct {
	Store func() (*checkpoints.Store, error)
	// HasStore keeps a command that only looks from making a database.
	HasStore func() bool
	Log      func() *slog.Logger
	Servers  *Servers
	// Restorer gives the Servers for a restore, which a fault elsewhere in the config does not stop.
	Restorer func() *Servers
	Fleets   backend.Fleets
	// Watcher and KeepRunning protect the holds and guards of real runs. Either may be nil.
	Watcher Watcher
	// KeepRunning keeps the process from being suspended until done is called.
	KeepRunning func() (done func())
}

// Find implements backend.Runs.
func (r *Runs) Find(_ context.Context, prefix string) (string, error) {
	store, err := r.Store()
	if err != nil {
		return "", err
	}
	return store.Find(prefix)
}

// Sync implements backend.Runs. The database is the record itself.
func (r *Runs) Sync(context.Context, time.Duration) {}

// Forget implements backend.Runs. Nothing is kept outside the database.
func (r *Runs) Forget(context.Context, string) error { return nil }

// Abandoned implements backend.Runs.
func (r *Runs) Abandoned(context.Context) ([]string, error) {
	if !r.HasStore() {
		return nil, nil
	}
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	ids, err := store.Holders()
	return slices.DeleteFunc(ids, store.Driven), err
}

// Driven implements backend.Runs.
func (r *Runs) Driven(id string) bool {
	store, err := r.Store()
	return err == nil && store.Driven(id)
}

// Refresh implements backend.Runs.
func (r *Runs) Refresh(_ context.Context, run *checkpoints.Run) error {
	news, err := run.News()
	for _, event := range news {
		run.State.Apply(event)
	}
	return err
}

// Append implements backend.Runs.
func (r *Runs) Append(_ context.Context, run *checkpoints.Run, decide backend.Decision) error {
	if err := run.Record(decide); err != nil {
		return err
	}
	_ = run.SaveDue() // Without it the run is only slower to pass over.
	return nil
}

// Claim implements backend.Runs.
func (r *Runs) Claim(_ context.Context, id string, work func(*checkpoints.Run) error) (*checkpoints.Run, error) {
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	return store.WithClaim(id, work)
}

// Drive implements backend.Runs. It restores before it so much as checks the plan.
func (r *Runs) Drive(ctx context.Context, id string, options backend.DriveOptions) (*checkpoints.Run, error) {
	if options.Detach {
		return nil, invalid.Errorf("--detach leaves a run to a worker, and so is only for runs on Temporal")
	}
	protection := &protection{runs: r, id: id}
	// It ends after the claim, which the watcher may need.
	defer protection.end()
	return r.Claim(ctx, id, func(run *checkpoints.Run) error {
		state := run.State
		if err := options.Begin(state); err != nil {
			return err
		}
		if state.Pinned.Fleet != nil {
			return r.driveFleet(ctx, run, options)
		}
		protection.begin(run)
		options.OnEvent = protection.observing(r.logging(state, options.OnEvent))
		if backend.NeedsRestore(state) {
			if err := r.Restorer().run(ctx, run, state, r.Servers.restoreConfig(state), options); err != nil {
				return err
			}
		}
		if options.RestoreOnly || state.Status.Final() || state.LeftBehind() || ctx.Err() != nil {
			return nil
		}
		if run.Damage != nil {
			return run.Damage
		}
		config, err := r.Servers.configure(ctx, state)
		if err != nil {
			return err
		}
		protection.guard(config.Plan)
		config.Yes, config.ConfirmModel = options.Yes, options.ConfirmModel
		return r.Servers.run(ctx, run, state, config, options)
	})
}

// logging notes in the log when a run resumes and stops, and hands every event on.
func (r *Runs) logging(state *engine.State, next func(engine.Event)) func(engine.Event) {
	return func(event engine.Event) {
		if event.Kind == engine.KindResumed || event.Kind == engine.KindStopped {
			r.Log().Info("run "+string(event.Kind), "id", state.ID, "status", state.Status)
		}
		if next != nil {
			next(event)
		}
	}
}

func (r *Runs) driveFleet(ctx context.Context, run *checkpoints.Run, options backend.DriveOptions) error {
	from := run.State.Status
	if from.Final() || options.RestoreOnly && !run.State.Cancelling() {
		return nil
	}
	note := func(event engine.Event) error {
		event.At = time.Now().UTC()
		return run.Record(func(*engine.State) ([]engine.Event, error) { return []engine.Event{event}, nil })
	}
	if err := note(run.State.Resumption()); err != nil {
		return err
	}
	status, reason, err := r.Fleets.RollOut(ctx, backend.RolloutRequest{ID: run.State.ID, Options: options, From: from})
	return errors.Join(err, note(engine.Event{Kind: engine.KindStopped, Status: status, Reason: reason}))
}
