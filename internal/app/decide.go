package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
)

// decision is one of engine.Decider's.
type decision func(engine.Decider, *engine.State) ([]engine.Event, error)

// record stores a person's decision, whether or not a process is driving the run.
func (a *App) record(run *checkpoints.Run, how string, decide decision) (events []engine.Event, err error) {
	now, err := a.now(run.State.Pinned.Simulated)
	if err != nil {
		return nil, err
	}
	err = a.commit(run, func(state *engine.State) (_ []engine.Event, err error) {
		if events, err = decide(engine.Decider{By: a.operator, How: how, At: now}, state); err != nil {
			return nil, Invalid(fmt.Errorf("run %s: %w", state.ID, err))
		}
		return events, nil
	})
	return events, err
}

// rest records the true status of a claimed run whose last driver could not.
func (a *App) rest(run *checkpoints.Run) error {
	_, err := a.record(run, "", func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		return state.SyncStatus(d.At), nil
	})
	return err
}

func (a *App) decide(id, how string, decide decision) (*Run, error) {
	run, err := a.load(id)
	if err != nil {
		return nil, err
	}
	if _, err := a.record(run, how, decide); err != nil {
		return nil, err
	}
	return a.describeStored(run.State), nil
}

// Approve grants writes from the run's recorded list, and returns those that
// it granted. how names the front end for the audit trail.
func (a *App) Approve(id, how string, choice engine.Choice) (*Run, []Write, error) {
	run, err := a.load(id)
	if err != nil {
		return nil, nil, err
	}
	var grants []engine.Event
	if run.State.Pinned.Fleet != nil {
		grants, err = a.approveFleet(run, how, choice)
	} else {
		grants, err = a.record(run, how, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
			return d.Approve(state, choice)
		})
	}
	if err != nil {
		return nil, nil, err
	}
	return a.describeStored(run.State), granted(grants, Approved), nil
}

func granted(events []engine.Event, standing string) (writes []Write) {
	for _, event := range events {
		writes = append(writes, Describe(event.Write, standing))
	}
	return writes
}

// NextWrites lists what approving the next write would grant.
func (r *Run) NextWrites() ([]Write, error) {
	events, err := engine.Decider{At: r.State.Updated}.Approve(r.State, engine.Choice{})
	return granted(events, Waiting), err
}

// Reject voids the run's grants, and stops it if a process is driving it.
func (a *App) Reject(id, reason string) (*Run, error) {
	run, err := a.decide(id, "", func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		if state.Status == engine.Draft && state.Preview == nil {
			return nil, errors.New("there is nothing to reject: it is a draft that has not been run")
		}
		return d.Reject(state, reason)
	})
	if err != nil || run.State.Pinned.Fleet == nil {
		return run, err
	}
	if err := a.rejectMembers(run.State, reason); err != nil {
		return nil, err
	}
	return a.Show(run.ID)
}

// Answer answers the question at step, or the run's only one.
func (a *App) Answer(id, step, text string) (*Run, error) {
	id, step, err := a.within(id, step, func(member *engine.State) bool { return len(member.Questions()) > 0 })
	if err != nil {
		return nil, err
	}
	run, err := a.decide(id, "", func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		return d.Answer(state, step, text)
	})
	return run, err
}

// Answerable reports whether the question at step can still be answered.
func (a *App) Answerable(id, step string) (bool, error) {
	run, err := a.Show(id)
	if err != nil {
		return false, err
	}
	now, err := a.now(run.Simulated)
	return slices.ContainsFunc(run.Questions, func(q *engine.Question) bool {
		return q.Step == step && (q.Deadline.IsZero() || q.Deadline.After(now))
	}), err
}

// Settle records what a person found of a write in doubt, or that they released what was held.
func (a *App) Settle(id, step string, outcome engine.Outcome) (*Run, error) {
	id, step, err := a.within(id, step, (*engine.State).LeftBehind)
	if err != nil {
		return nil, err
	}
	return a.claimed(id, func(run *checkpoints.Run) error {
		_, err := a.record(run, "", func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
			return d.Settle(state, step, outcome)
		})
		if err != nil || run.State.Status.Final() {
			return err
		}
		return a.rest(run)
	})
}

// Cancel restores and ends a run. If another process is driving it, that one
// does so, and Cancel waits for it.
func (a *App) Cancel(ctx context.Context, id string, how Driving) (*Run, error) {
	told, err := a.decide(id, "", func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		if err := a.sameWorld(state); err != nil {
			return nil, err
		}
		return d.Cancel(state)
	})
	if err == nil {
		err = a.cancelMembers(ctx, told.State)
	}
	for err == nil {
		run, err := a.claimed(id, func(run *checkpoints.Run) error { return a.recover(ctx, run, how) })
		if !errors.Is(err, checkpoints.ErrDriven) {
			return run, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil, err
}
