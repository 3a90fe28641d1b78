package runs

import (
	"context"
	"errors"
	"slices"
	"sync"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
)

// Service drives runs, and records what people decide about them.
type Service struct {
	Records *Records
	Plans   *Plans
	// How names the front end for the audit trail, such as "command" or "web".
	How string
	// person is who the operator says is deciding, if that is somebody else.
	person string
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
	if status, _ := store.Status(id); status.Final() {
		if finished := s.Records.abridged(ctx, store, id); finished != nil && finished.Status.Final() {
			return finished, options.Begin(finished.State)
		}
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
	described := s.Records.Describe(context.WithoutCancel(ctx), run.State)
	described.Omitted = run.Omitted
	return described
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

// ResumeDue restores what dead runs hold, and goes on with the runs whose wait is over. It
// never asks, and sends no write that lacks a grant. newOptions is called for each run.
func (s *Service) ResumeDue(ctx context.Context, newOptions func() backend.DriveOptions) ([]Resumed, error) {
	store, err := s.Records.Store()
	if err != nil {
		return nil, err
	}
	s.Records.Selected().Runs.Sync(ctx, 0)
	unfinished, err := store.Unfinished()
	if err != nil {
		return nil, err
	}
	unfinished = slices.DeleteFunc(unfinished, s.Records.notDueTest(store))
	restores, resumptions := make([]Resumed, len(unfinished)), make([]Resumed, len(unfinished))
	// Restores go first, since a run that goes on may take hours. They go at
	// once, so that a silent server keeps no other run's restore waiting.
	var restoring sync.WaitGroup
	for i, summary := range unfinished {
		options := newOptions()
		options.RestoreOnly, options.Accept = true, acceptHeld
		restore := func() { restores[i] = s.resumeIfDue(ctx, summary, options) }
		if summary.Status == engine.NeedsAttention || store.MayHold(summary.ID) {
			restoring.Go(restore)
		} else {
			restore()
		}
	}
	restoring.Wait()
	for i, summary := range unfinished {
		options := newOptions()
		options.Accept = func(state *engine.State) error { return s.acceptDue(ctx, state) }
		if restores[i].Err == nil {
			resumptions[i] = s.resumeIfDue(ctx, summary, options)
		}
	}
	return slices.DeleteFunc(append(restores, resumptions...), func(r Resumed) bool { return r.Run == nil && r.Err == nil }), nil
}

// notDueTest gives the test of whether a run is known, without its log, to have nothing to do yet.
func (r *Records) notDueTest(store *checkpoints.Store) func(Summary) bool {
	times, _ := store.DueTimes() // The logs have all that these do.
	return func(summary Summary) bool {
		due, isKnown := times[summary.ID]
		if !isKnown || due.IsZero() {
			return isKnown
		}
		now, err := r.Now(servers.Selection{Simulated: summary.Simulated})
		return err == nil && due.After(now)
	}
}

// resumeIfDue gives the zero value for a run that it leaves alone.
func (s *Service) resumeIfDue(ctx context.Context, summary Summary, options backend.DriveOptions) Resumed {
	if ctx.Err() != nil || s.Records.driven(summary) || s.Records.Selection.InProcess() && !summary.Simulated {
		return Resumed{}
	}
	run, err := s.Drive(ctx, summary.ID, options)
	if errors.Is(err, errNotDue) || errors.Is(err, ErrDriven) {
		return Resumed{}
	}
	return Resumed{run, err}
}

func acceptHeld(state *engine.State) error {
	if len(state.Holds()) == 0 && !state.Cancelling() {
		return errNotDue
	}
	return nil
}

func (s *Service) acceptDue(ctx context.Context, state *engine.State) error {
	now, err := s.Records.Now(servers.SelectionOf(state.Pinned))
	if err != nil {
		return err
	}
	if state.Status.Final() || state.LeftBehind() || !state.Due(now) {
		return errNotDue
	}
	// Only a person can have a run that was rolled back go again.
	err = s.Records.checkRollbacks(ctx, state, backend.DriveOptions{})
	if invalid.Is(err) {
		return errNotDue
	}
	return err
}
