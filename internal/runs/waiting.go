package runs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/servers"
)

// watchEvery is how often the database is asked whether a waiting run has a decision.
const watchEvery = 500 * time.Millisecond

// waitingRuns watches the runs that have halted for a person. One query tells which logs have grown, however many wait.
type waitingRuns struct {
	records *Records

	mu      sync.Mutex
	waiters map[*waiter]bool
	// lastCommit is how far the database has been looked at.
	lastCommit int64
}

// waiter is a run that is woken when it may be able to go on.
type waiter struct {
	id    string
	woken chan struct{}
	// mirrored is set if the run is kept elsewhere, so that its log here grows only when it is asked for.
	mirrored bool
	// due is when a question times out, if one does, on the clock of selection.
	due       time.Time
	selection servers.Selection
}

func newWaitingRuns(records *Records) *waitingRuns {
	return &waitingRuns{records: records, waiters: map[*waiter]bool{}}
}

// watch wakes the waiters until ctx ends.
func (w *waitingRuns) watch(ctx context.Context) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			w.wake()
		}
	}
}

func (w *waitingRuns) wake() {
	waiters, changed, err := w.changes()
	for _, one := range waiters {
		if err != nil || changed[one.id] || one.mirrored || w.isOverdue(one) {
			select {
			case one.woken <- struct{}{}:
			default:
			}
		}
	}
}

// changes gives the waiters, and the runs whose logs have grown since it was last called.
func (w *waitingRuns) changes() (waiters []*waiter, changed map[string]bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiters) == 0 {
		return nil, nil, nil
	}
	store, err := w.records.Store()
	if err == nil {
		changed, w.lastCommit, err = store.ChangedSince(w.lastCommit)
	}
	return slices.Collect(maps.Keys(w.waiters)), changed, err
}

func (w *waitingRuns) isOverdue(one *waiter) bool {
	if one.due.IsZero() {
		return false
	}
	now, err := w.records.Now(one.selection)
	return err == nil && !one.due.After(now)
}

// add has a run woken at each commit from now on, until it is removed.
func (w *waitingRuns) add(store *checkpoints.Store, state *engine.State) (*waiter, error) {
	position, err := store.Position(state.ID)
	if err != nil {
		return nil, err
	}
	one := &waiter{id: state.ID, woken: make(chan struct{}, 1), mirrored: position != "",
		due: engine.DueAt(state), selection: servers.SelectionOf(state.Pinned)}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiters) == 0 {
		w.lastCommit, err = store.LastCommit()
		if err != nil {
			return nil, err
		}
	}
	w.waiters[one] = true
	return one, nil
}

func (w *waitingRuns) remove(one *waiter) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiters, one)
}

// awaitDecision reports whether a run that has halted for a person has come to be able to go on.
func (w *waitingRuns) awaitDecision(ctx context.Context, halted *Run) bool {
	if !halted.Status.AwaitsPerson() || halted.State.Pinned.Fleet != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, approvals.MaxIdle)
	defer cancel()
	r := w.records
	store, err := r.Store()
	if err != nil {
		return false
	}
	// It is added before its log is read, so that no commit falls between the two.
	one, err := w.add(store, halted.State)
	if err != nil {
		return false
	}
	defer w.remove(one)
	log, err := r.loadAbridged(ctx, halted.ID)
	if err != nil {
		return false
	}
	takenOver := func(e engine.Event) bool { return e.Kind == engine.KindResumed || e.Kind == engine.KindRevised }
	changed := true
	for log.State.Status.AwaitsPerson() {
		if changed && decidedSince(halted, r.Describe(ctx, log.State)) || r.answerOverdue(log.State) {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-one.woken:
		}
		// Finding a run brings its record up to date.
		if _, _, err := r.find(ctx, halted.ID); err != nil {
			return false
		}
		news, err := log.News()
		if err != nil || slices.ContainsFunc(news, takenOver) {
			return false
		}
		for _, event := range news {
			log.State.Apply(event)
		}
		changed = len(news) > 0
	}
	return false
}

func decidedSince(halted, now *Run) bool {
	return now.Count(Approved) > halted.Count(Approved) && !now.Blocked() || len(now.Questions) < len(halted.Questions)
}

func (r *Records) answerOverdue(state *engine.State) bool {
	if state.Status != engine.AwaitingAnswer {
		return false
	}
	now, err := r.Now(servers.SelectionOf(state.Pinned))
	return err == nil && state.Due(now)
}
