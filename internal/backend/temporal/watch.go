package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
)

// Drive implements backend.Runs. It has a worker drive the run, unless one does already, and watches until it stops.
func (r *Runs) Drive(ctx context.Context, id string, options backend.DriveOptions) (*checkpoints.Run, error) {
	at, mirrored, err := r.position(id)
	switch {
	case err != nil:
		return nil, err
	case options.RestoreOnly && !mirrored:
		return r.Local.Drive(ctx, id, options)
	case options.RestoreOnly && at.driven():
		return nil, drivenByWorker(id)
	}
	run, err := r.load(id)
	if err != nil {
		return nil, err
	}
	if err := options.Begin(run.State); err != nil {
		return run, err
	}
	if options.RestoreOnly && !backend.NeedsRestore(run.State) {
		return run, nil
	}
	if err := r.handOver(ctx, run); err != nil {
		return run, err
	}
	return run, r.attempt(ctx, run, options)
}

// handOver starts the workflow of a draft, and those of a fleet's members first.
func (r *Runs) handOver(ctx context.Context, run *checkpoints.Run) error {
	state := run.State
	_, mirrored, err := r.position(state.ID)
	if mirrored || err != nil {
		return err
	}
	conn, err := r.Client.connect("run " + state.ID)
	if err != nil {
		return err
	}
	// A fleet has no site, and goes to any worker.
	site := ""
	if fleet := state.Pinned.Fleet; fleet != nil {
		err = r.handOverMembers(ctx, fleet.Members)
	} else {
		site, err = r.Client.siteFor(ctx, serversOf(state))
	}
	if err != nil {
		return err
	}
	events, err := storedEvents(r.Store, state.ID)
	if err != nil {
		return err
	}
	if err := conn.Open(ctx, state.ID, site, events); err != nil {
		return err
	}
	// Temporal has the run now, and the database must say so even if the person has given up.
	_, err = r.catchUp(context.WithoutCancel(ctx), run)
	return err
}

func (r *Runs) handOverMembers(ctx context.Context, members []engine.Member) error {
	return cmp.Or(backend.InParallel(len(members), backend.MaxParallel, func(i int) error {
		member, err := r.load(members[i].ID)
		if err != nil {
			return err
		}
		return r.handOver(ctx, member)
	})...)
}

// attempt asks for the run to be driven, and watches.
func (r *Runs) attempt(ctx context.Context, run *checkpoints.Run, options backend.DriveOptions) error {
	own := attempt{Token: cmp.Or(options.Token, rand.Text()), By: r.Operator, Yes: options.Yes, ConfirmModel: options.ConfirmModel, RestoreOnly: options.RestoreOnly}
	if !own.RestoreOnly {
		var err error
		own.Policy, err = r.Client.rules(ctx)
		if err != nil {
			return err
		}
	}
	// A request that is given up may still be taken. So it is seen through, and watch then interrupts the run.
	steady := context.WithoutCancel(ctx)
	for {
		at, err := r.catchUp(steady, run)
		switch {
		case err != nil:
			return err
		case at.driven():
			return r.watch(ctx, run, options, at, at.Entries)
		case at.Attempt.Token == own.Token:
			return at.Failure.Err()
		case run.State.Status.Final() || ctx.Err() != nil:
			return nil
		}
		err = r.submit(steady, run.State.ID, at, entry{Begin: &own})
		if err == nil {
			at.Attempt = own
			return r.watch(ctx, run, options, at, at.Entries+1)
		}
		if !errors.Is(err, errOutdated) {
			return err
		}
	}
}

// watch follows an attempt, which has begun within that many entries, to its end. If ctx ends, it interrupts the run.
func (r *Runs) watch(ctx context.Context, run *checkpoints.Run, options backend.DriveOptions, start position, begun int) error {
	id := run.State.ID
	conn, err := r.Client.connect("run " + id)
	if err != nil {
		return err
	}
	watching, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), backend.ErrDetached) {
			stop(backend.ErrDetached)
		} else if err := r.submit(context.WithoutCancel(ctx), id, start, entry{Interrupt: true}); err != nil {
			notice.Warnf(ctx, "run %s has not been stopped: %v", id, err)
			stop(err)
		}
	})()
	at := start
	err = conn.Follow(watching, id, func(read *page) (bool, error) {
		next, news, err := copyPage(run, read)
		if err != nil {
			return false, err
		}
		wasAsking := at.Asking
		at = next
		relay(ctx, read.Notes, start.Attempt.Token, options)
		for _, event := range news {
			if options.OnEvent != nil {
				options.OnEvent(event)
			}
		}
		if options.OnQuestions != nil && (at.Asking || wasAsking) {
			options.OnQuestions(run.State.Questions())
		}
		attemptSeen := at.Entries >= begun
		canDetach := options.Detach && run.State.Status == engine.Running
		return attemptSeen && (!at.driven() || canDetach), nil
	})
	switch {
	case errors.Is(context.Cause(watching), backend.ErrDetached):
		return nil
	case err != nil:
		return fmt.Errorf("lost sight of run %s, which may still be going on: %w", id, cmp.Or(context.Cause(watching), err))
	}
	return at.Failure.Err()
}

// relay passes on what a fleet's worker has said during the attempt with that token.
func relay(ctx context.Context, notes []note, token string, options backend.DriveOptions) {
	for _, n := range notes {
		var member backend.Member
		switch {
		case n.Token != token:
		case n.Warning != "":
			notice.Warnf(ctx, "%s", n.Warning)
		case options.OnMember != nil && json.Unmarshal(n.Member, &member) == nil:
			options.OnMember(member)
		}
	}
}
