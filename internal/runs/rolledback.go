package runs

import (
	"context"
	"errors"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
)

// checkRollbacks keeps a run and its rollback from going on behind each other's backs. Either may always be restored or cancelled.
func (r *Records) checkRollbacks(ctx context.Context, state *engine.State, options backend.DriveOptions) error {
	if options.RestoreOnly || state.Status.Final() || state.Cancelling() {
		return nil
	}
	for _, id := range state.Rollbacks {
		if err := r.refuseUndone(ctx, state, id); err != nil {
			return err
		}
	}
	return r.refuseOutdated(ctx, state)
}

// refuseUndone fails if a run would go on as if writes stood that the rollback with that ID has taken back.
func (r *Records) refuseUndone(ctx context.Context, state *engine.State, id string) error {
	rollback, err := r.Load(ctx, id)
	if errors.Is(err, ErrNoRun) {
		return invalid.Errorf("the rollback %s of run %s has been pruned, so it is not known which of the run's writes stand; `nmcp cancel %[2]s` ends it", id, state.ID)
	}
	if err != nil {
		return err
	}
	if r.correctStatus(rollback.State) {
		return invalid.Errorf("run %s is being rolled back by plan %s; wait for that to stop", state.ID, id)
	}
	begun, _ := rollback.State.UndoProgress()
	undone := state.StillDone(begun)
	if len(undone) == 0 {
		return nil
	}
	from := undone[0]
	if len(undone) > 1 {
		// Going again from one item of a loop would keep the other items' writes.
		from = engine.Path(from)
	}
	return invalid.Errorf("run %s has been rolled back by plan %s, so it cannot go on as if its writes stood; "+
		"`nmcp resume %[1]s --from %[3]s` makes them again, and `nmcp cancel %[1]s` ends it", state.ID, id, ShellWord(from))
}

// refuseOutdated fails for a rollback that may not know which writes stand, because its original or a later rollback has gone on.
func (r *Records) refuseOutdated(ctx context.Context, state *engine.State) error {
	rollback := state.Pinned.Rollback
	if rollback == nil {
		return nil
	}
	original, err := r.Load(ctx, rollback.Of)
	if errors.Is(err, ErrNoRun) {
		// Only a finished run is pruned, and this plan is then the one way left to undo it.
		return nil
	}
	if err != nil {
		return err
	}
	isDriven := r.correctStatus(original.State)
	if isDriven || original.State.LeftBehind() || original.State.PermanentWrites() != rollback.Writes {
		return invalid.Errorf("run %s has gone on since this rollback was made; `nmcp cancel %s` ends this one, and `nmcp rollback %[1]s` makes another", rollback.Of, state.ID)
	}
	made := original.State.Rollbacks
	if len(made) > 0 && made[len(made)-1] != state.ID {
		return invalid.Errorf("plan %s is a later rollback of run %s, and takes the place of this one; `nmcp cancel %s` ends this one", made[len(made)-1], rollback.Of, state.ID)
	}
	return nil
}

// undone lists the changes of a run that its rollbacks are known to have taken back.
func (r *Records) undone(ctx context.Context, state *engine.State) ([]engine.ChangeRef, error) {
	var undone []engine.ChangeRef
	for _, id := range state.Rollbacks {
		rollback, err := r.Load(ctx, id)
		if errors.Is(err, ErrNoRun) {
			continue
		}
		if err != nil {
			return nil, err
		}
		_, finished := rollback.State.UndoProgress()
		undone = append(undone, finished...)
	}
	return undone, nil
}
