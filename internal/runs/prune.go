package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"nmcp/checkpoints"
	"nmcp/internal/backend"
)

// Prune deletes the finished runs that have not changed for that long, and
// returns their IDs. It keeps the audit trail, the members of a fleet that stays, and the rollbacks of an unfinished run.
func (r *Records) Prune(ctx context.Context, age time.Duration, dryRun bool) ([]string, error) {
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	runs, err := store.Runs(0)
	if err != nil {
		return nil, err
	}
	old := func(run checkpoints.Summary) bool {
		// A simulated run's clock may be days ahead of the real one.
		return run.Status.Final() && (age == 0 || time.Since(run.Updated) > age) && !store.Driven(run.ID)
	}
	fleets, err := store.Fleets()
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for _, run := range runs {
		if fleet := fleets[run.ID]; fleet != nil && !old(run) {
			for _, member := range fleet.Members {
				needed[member.ID] = true
			}
		}
	}
	for _, id := range rollbacksOfUnfinished(store, runs) {
		needed[id] = true
	}
	ids := []string{}
	for _, run := range slices.Backward(runs) {
		if old(run) && !needed[run.ID] {
			ids = append(ids, run.ID)
		}
	}
	if dryRun {
		return ids, nil
	}
	errs := backend.InParallel(len(ids), backend.MaxParallel, func(i int) error { return r.Backends(ids[i], false).Runs.Forget(ctx, ids[i]) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	pruned, err := store.Prune(ids)
	return orNone(pruned), errors.Join(err, store.ForgetShown(pruned))
}

// rollbacksOfUnfinished lists the rollbacks that say whether a run may go on. A run that cannot be read goes on in no case.
func rollbacksOfUnfinished(store *checkpoints.Store, runs []checkpoints.Summary) (ids []string) {
	for _, summary := range runs {
		if summary.Status.Final() {
			continue
		}
		if run, err := store.Load(summary.ID); err == nil {
			ids = append(ids, run.State.Rollbacks...)
		}
	}
	return ids
}
