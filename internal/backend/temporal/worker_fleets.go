package temporal

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

// fleetWork is what a person's machine would do for a fleet.
type fleetWork func(ctx context.Context, runs *Runs, fleets backend.Fleets) (backend.RolloutResult, error)

// withCopies does that work on a worker, with copies of the runs that last only as long as the work.
func (w *Worker) withCopies(ctx context.Context, operator string, work fleetWork) (backend.RolloutResult, error) {
	dir, err := os.MkdirTemp("", "nmcp-fleet-")
	if err != nil {
		return backend.RolloutResult{}, err
	}
	defer os.RemoveAll(dir)
	store, err := checkpoints.Open(dir)
	if err != nil {
		return backend.RolloutResult{}, err
	}
	defer store.Close()
	runs, fleets := w.Open(store, operator)
	return work(ctx, runs, fleets)
}

// rollOut drives a fleet. After an error it is called again, perhaps on another worker.
func (job rolloutJob) rollOut(ctx context.Context, runs *Runs, fleets backend.Fleets) (backend.RolloutResult, error) {
	conn, err := runs.Client.connect("a fleet")
	if err != nil {
		return backend.RolloutResult{}, err
	}
	tell := func(n note) {
		n.Token = job.Attempt.Token
		_ = conn.Tell(ctx, job.ID, n) // A note is only for show, so one that is lost stops nothing.
	}
	var told sync.Map
	rolling, interrupt := context.WithCancelCause(notice.WithHandler(ctx, func(n notice.Notice) {
		if _, isRepeat := told.LoadOrStore(n.Text, true); !isRepeat {
			tell(note{Warning: n.Text})
		}
	}))
	defer interrupt(nil)
	request := backend.RolloutRequest{ID: job.ID, From: job.From, Options: backend.DriveOptions{
		Yes:      job.Attempt.Yes,
		Token:    job.ID + " " + job.Attempt.Token,
		OnMember: func(member backend.Member) { tell(note{Member: []byte(value.JSON(member))}) },
	}}
	request.Driven, err = runs.drivenMembers(ctx, job.ID, request.Options.Token)
	if err != nil {
		return backend.RolloutResult{}, err
	}
	if at, _, _ := runs.position(job.ID); at.Interrupted {
		interrupt(nil)
	}
	go func() { interrupt(job.awaitInterrupt(rolling, conn)) }()
	status, reason, err := fleets.RollOut(rolling, request)
	if cause := context.Cause(rolling); errors.Is(cause, backend.ErrDetached) {
		return backend.RolloutResult{}, cause
	}
	return backend.RolloutResult{Status: status, Reason: reason, Failure: backend.NewFailure(err)}, nil
}

// drivenMembers copies a fleet, and gives the error or nil of each member whose attempt with that token has ended.
func (r *Runs) drivenMembers(ctx context.Context, id, token string) (map[string]error, error) {
	if err := r.pull(ctx, id); err != nil {
		return nil, err
	}
	fleet, err := r.load(id)
	if err != nil {
		return nil, err
	}
	members := fleet.State.Pinned.Fleet.Members
	errs := backend.InParallel(len(members), backend.MaxParallel, func(i int) error { return r.pull(ctx, members[i].ID) })
	driven := map[string]error{}
	for _, member := range members {
		at, mirrored, _ := r.position(member.ID)
		if mirrored && at.Attempt.Token == token && !at.driven() {
			driven[member.ID] = at.Failure.Err()
		}
	}
	// A member that has been pruned is for the rollout to report.
	return driven, errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errUnknown) })...)
}

// awaitInterrupt returns nil once a person interrupts the job. If it loses sight of the fleet, the job is left to another worker.
func (job rolloutJob) awaitInterrupt(ctx context.Context, conn *connection) error {
	var at position
	err := conn.Follow(ctx, job.ID, func(read *page) (bool, error) {
		for i, next := range read.Entries {
			if read.First+i == at.Entries {
				at.Advance(next)
			}
		}
		return at.Attempt.Token == job.Attempt.Token && at.Interrupted, nil
	})
	if err != nil {
		return errors.Join(err, backend.ErrDetached)
	}
	return nil
}

// launch makes the fleet of a schedule, and hands it over.
func launch(schedule backend.Schedule) fleetWork {
	return func(ctx context.Context, runs *Runs, fleets backend.Fleets) (backend.RolloutResult, error) {
		id, err := fleets.Launch(ctx, schedule)
		if err == nil {
			err = runs.handOverMembers(ctx, []engine.Member{{ID: id}})
		}
		if err != nil {
			return backend.RolloutResult{Status: engine.Failed, Failure: backend.NewFailure(err)}, nil
		}
		return backend.RolloutResult{ID: id}, nil
	}
}

// attend drives a schedule's fleet until it stops.
func attend(id, token string) fleetWork {
	return func(ctx context.Context, runs *Runs, _ backend.Fleets) (backend.RolloutResult, error) {
		if err := runs.pull(ctx, id); err != nil {
			return backend.RolloutResult{}, err
		}
		run, err := runs.Drive(ctx, id, backend.DriveOptions{Token: token})
		if run == nil || run.State.Status == engine.Running {
			return backend.RolloutResult{}, errors.Join(err, backend.ErrDetached)
		}
		return backend.RolloutResult{ID: id, Status: run.State.Status, Reason: run.State.Error, Failure: backend.NewFailure(err)}, nil
	}
}
