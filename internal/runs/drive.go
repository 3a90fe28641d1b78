package runs

import (
	"context"
	"errors"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
)

// Service drives runs, and records what people decide about them.
type Service struct {
	Records *Records
	Plans   *Plans
}

// Drive restores what an earlier process left held, and then goes on with a run
// until it is done or has to stop. The run is returned with any error, if it could be read.
func (s *Service) Drive(ctx context.Context, id string, options backend.DriveOptions) (*Run, error) {
	store, id, err := s.Records.find(ctx, id)
	if err != nil {
		return nil, err
	}
	accept := options.Accept
	options.Accept = func(state *engine.State) error {
		if accept != nil {
			if err := accept(state); err != nil {
				return err
			}
		}
		return errors.Join(s.Records.CheckSelection(state), s.Records.checkRollbacks(ctx, state, options))
	}
	if finished := s.Records.abridged(ctx, store, id); finished != nil {
		return finished, options.Begin(finished.State)
	}
	chosen := s.Records.Backends(id, false)
	run, err := chosen.Runs.Drive(ctx, id, options)
	return s.describe(ctx, run), err
}

// describe gives nil for a run that could not be read.
func (s *Service) describe(ctx context.Context, run *checkpoints.Run) *Run {
	if run == nil {
		return nil
	}
	// How a run ended is told even after an interruption.
	return s.Records.Describe(context.WithoutCancel(ctx), run.State)
}

// Restore is Drive that does not go on with the plan.
func (s *Service) Restore(ctx context.Context, id string, options backend.DriveOptions) (*Run, error) {
	options.RestoreOnly = true
	return s.Drive(ctx, id, options)
}

// claim runs work on a run that nobody can drive meanwhile.
func (s *Service) claim(ctx context.Context, prefix string, work func(*checkpoints.Run) error) (*Run, error) {
	_, id, err := s.Records.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	run, err := s.Records.Backends(id, false).Runs.Claim(ctx, id, work)
	return s.describe(ctx, run), err
}

// Resumed is a run that ResumeDue took up.
type Resumed struct {
	Run *Run
	Err error
}

var errNotDue = errors.New("the run is not due")

// ResumeDue restores what dead runs hold, and goes on with the runs whose wait
// is over. It never asks, and sends no write that lacks a grant.
func (s *Service) ResumeDue(ctx context.Context, options backend.DriveOptions) ([]Resumed, error) {
	store, err := s.Records.Store()
	if err != nil {
		return nil, err
	}
	s.Records.Selected().Runs.Sync(ctx, 0)
	unfinished, err := store.Unfinished()
	if err != nil {
		return nil, err
	}
	restoring, goingOn := options, options
	restoring.RestoreOnly, restoring.Accept = true, acceptHeld
	goingOn.Accept = s.acceptDue
	var resumed []Resumed
	// Restores go first, since a run that goes on may take hours.
	for _, pass := range []backend.DriveOptions{restoring, goingOn} {
		for _, summary := range unfinished {
			if ctx.Err() != nil || s.Records.driven(summary) || s.Records.Selection.Simulated && !summary.Simulated {
				continue
			}
			run, err := s.Drive(ctx, summary.ID, pass)
			if !errors.Is(err, errNotDue) && !errors.Is(err, ErrDriven) {
				resumed = append(resumed, Resumed{run, err})
			}
		}
	}
	return resumed, nil
}

func acceptHeld(state *engine.State) error {
	if len(state.Holds()) == 0 && !state.Cancelling() {
		return errNotDue
	}
	return nil
}

func (s *Service) acceptDue(state *engine.State) error {
	now, err := s.Records.Now(state.Pinned.Simulated)
	if err != nil {
		return err
	}
	if state.Status.Final() || state.LeftBehind() || !state.Due(now) {
		return errNotDue
	}
	return nil
}
