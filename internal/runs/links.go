package runs

import (
	"context"
	"errors"
	"slices"

	"nmcp/engine"
)

// Links joins a run to the one that it was made from, and to those that were made from it.
type Links struct {
	RetestOf   string `json:"retest_of,omitempty"`
	RollbackOf string `json:"rollback_of,omitempty"`
	// Retests includes the retests of its retests. It and Rollbacks have the oldest first.
	Retests   []Summary `json:"retests,omitempty"`
	Rollbacks []Summary `json:"rollbacks,omitempty"`
}

func (r *Records) addLinks(ctx context.Context, run *Run) {
	state := run.State
	if retest := state.Pinned.Retest; retest != nil {
		run.RetestOf = retest.Of
	}
	if rollback := state.Pinned.Rollback; rollback != nil {
		run.RollbackOf = rollback.Of
	}
	if !state.Status.Final() && len(state.Rollbacks) == 0 || state.ID == "" {
		return
	}
	store, err := r.Store()
	if err != nil {
		return
	}
	// A database of an earlier format that could be opened only to read has no links, and its runs must still be shown.
	retests, _ := store.Retests(state.ID)
	rollbacks, _ := store.Rollbacks(state.ID)
	run.Retests = r.refreshed(ctx, retests)
	run.Rollbacks = r.refreshed(ctx, rollbacks)

	current, _ := r.currentRollback(ctx, state)
	run.rolledBack = current != nil && (!current.Status.Final() || !hasBadVerdict(current.Checks()))
}

// refreshed completes a short list, in which a run may have gone on elsewhere since it was last copied.
func (r *Records) refreshed(ctx context.Context, list []Summary) []Summary {
	for i, summary := range list {
		if summary.Status.Final() {
			continue
		}
		store, id, err := r.find(ctx, summary.ID)
		if err != nil {
			continue
		}
		if status, err := store.Status(id); err == nil {
			list[i].Status = status
		}
	}
	r.complete(ctx, list)
	return list
}

// latestRetest is the newest that was not cancelled, or nil. Its report has the results of the tests before it.
func latestRetest(retests []Summary) *Summary {
	for _, retest := range slices.Backward(retests) {
		if retest.Status != engine.Cancelled {
			return &retest
		}
	}
	return nil
}

// LatestRetest is the run to retest in place of this one, or nil.
func (r *Run) LatestRetest() *Summary { return latestRetest(r.Retests) }

// currentRollback is the run's last rollback. It is nil if that was cancelled, or if the run has written more since.
func (r *Records) currentRollback(ctx context.Context, state *engine.State) (*engine.State, error) {
	if len(state.Rollbacks) == 0 {
		return nil, nil
	}
	last, err := r.Load(ctx, state.Rollbacks[len(state.Rollbacks)-1])
	if errors.Is(err, ErrNoRun) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rollback := last.State.Pinned.Rollback
	if rollback == nil || rollback.Writes != state.PermanentWrites() || last.State.Cancelling() {
		return nil, nil
	}
	return last.State, nil
}

// lockLinks lets one request at a time look for a retest or a rollback of a run and, if there is none, make it.
func (r *Records) lockLinks(ctx context.Context, prefix string) (unlock func(), err error) {
	store, id, err := r.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return store.LockLinks(ctx, id)
}
