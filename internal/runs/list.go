package runs

import (
	"context"
	"slices"
	"strings"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/notice"
)

// inboxLife is how old the inbox's view of runs elsewhere may be, since a page asks every second.
const inboxLife = 10 * time.Second

// Summary is a run's line in the list of runs.
type Summary = checkpoints.Summary

// List gives the newest runs; a limit of 0 means all.
func (r *Records) List(ctx context.Context, limit int) ([]Summary, error) {
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	r.Selected().Runs.Sync(ctx, 0)
	list, err := store.Runs(limit)
	r.complete(ctx, list)
	return list, err
}

// complete gives each run its details and its true status. It reads a run's log only if the database's line for it will not do.
func (r *Records) complete(ctx context.Context, list []Summary) {
	store, err := r.Store()
	if err != nil || len(list) == 0 {
		return
	}
	stored, _ := store.Details(list) // The logs have all that these do.
	var learned []Summary
	for i := range list {
		summary := &list[i]
		details, isStored := stored[summary.ID]
		summary.Details = details
		hasDied := summary.Status == engine.Running && !r.driven(*summary)
		if isStored && !hasDied {
			continue
		}
		state, err := r.listedState(ctx, store, summary.ID)
		if err != nil {
			// One run that cannot be read must not hide the others.
			notice.Warnf(ctx, "%v", err)
			if hasDied {
				summary.Status = engine.NeedsAttention
			}
			continue
		}
		summary.Details = checkpoints.DetailsOf(state)
		if hasDied {
			summary.Status = state.Status
		} else if summary.Status.Final() || summary.Status != engine.Running && state.Pinned.Fleet == nil {
			learned = append(learned, *summary)
		}
	}
	_ = store.KeepDetails(learned) // Without them the next list is only slower.
}

// listedState is as much of a run as its line in a list needs.
func (r *Records) listedState(ctx context.Context, store *checkpoints.Store, id string) (*engine.State, error) {
	if short, _ := store.Abridged(id); short != nil {
		return short.State, nil
	}
	log, err := store.Load(id)
	if err != nil {
		return nil, err
	}
	state := log.State
	r.correctStatus(state)
	if state.Pinned.Fleet == nil {
		return state, nil
	}
	members, err := r.Members(ctx, state)
	if err != nil {
		return nil, err
	}
	return state.Merged(members), nil
}

func (r *Records) driven(summary Summary) bool {
	return r.Backends(summary.ID, summary.Simulated).Runs.Driven(summary.ID)
}

// Abandoned lists the runs that hold something while nobody drives them.
func (r *Records) Abandoned(ctx context.Context) ([]*Run, error) {
	ids, err := r.Selected().Runs.Abandoned(ctx)
	var abandoned []*Run
	for _, id := range ids {
		log, err := r.Load(ctx, id)
		if err != nil {
			r.warnUnreadable(ctx, id, err)
			continue
		}
		run := r.Describe(ctx, log.State)
		switch {
		case log.Damage != nil && len(run.Holding) == 0:
			r.warnUnreadable(ctx, id, log.Damage)
		case len(run.Holding) == 0:
			// Its process died between reserving a target and writing to it; claiming the run frees that.
			_, _ = r.Backend(run.State).Runs.Claim(ctx, id, func(*checkpoints.Run) error { return nil })
		case run.Status != engine.Running:
			abandoned = append(abandoned, run)
		}
	}
	return abandoned, err
}

// warnUnreadable names the targets of a run whose log cannot say what it holds.
func (r *Records) warnUnreadable(ctx context.Context, id string, cause error) {
	store, err := r.Store()
	if err != nil {
		return
	}
	if targets, _ := store.Targets(id); len(targets) > 0 {
		notice.Warnf(ctx, "MAY BE STILL HELD by run %s: %s. Look at the system, release that by hand, and run `nmcp cancel %[1]s`: %[3]v",
			id, strings.Join(targets, ", "), cause)
	}
}

// UnderWay lists the runs that a process on this machine is driving.
func (r *Records) UnderWay() (states []*engine.State, err error) {
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	unfinished, err := store.Unfinished()
	for _, summary := range unfinished {
		if !store.Driven(summary.ID) {
			continue
		}
		run, err := store.Load(summary.ID)
		if err != nil {
			return nil, err
		}
		states = append(states, run.State)
	}
	return states, err
}

// Inbox lists the runs that wait for a person, the oldest first. A fleet speaks for its members.
func (r *Records) Inbox(ctx context.Context) (ids []string, err error) {
	r.Selected().Runs.Sync(ctx, inboxLife)
	if !r.HasStore() {
		return nil, nil
	}
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	unfinished, err := store.Unfinished()
	if err != nil || len(unfinished) == 0 {
		return nil, err
	}
	fleets, err := store.UnfinishedFleets()
	if err != nil {
		return nil, err
	}
	members := map[string]bool{}
	for _, fleet := range fleets {
		for _, member := range fleet.Members {
			members[member.ID] = true
		}
	}
	for _, summary := range unfinished {
		if !members[summary.ID] && r.needsPerson(ctx, summary) {
			ids = append(ids, summary.ID)
		}
	}
	return ids, nil
}

func (r *Records) needsPerson(ctx context.Context, summary Summary) bool {
	waiting := []engine.Status{engine.AwaitingApproval, engine.AwaitingAnswer, engine.Interrupted, engine.InDoubt, engine.NeedsAttention}
	if summary.Status != engine.Running {
		return slices.Contains(waiting, summary.Status)
	}
	// It may be staying for an answer, or its process may have died.
	run, err := r.Show(ctx, summary.ID)
	if err != nil {
		notice.Warnf(ctx, "%v", err)
		return false
	}
	return len(run.Questions) > 0 || slices.Contains(waiting, run.Status)
}
