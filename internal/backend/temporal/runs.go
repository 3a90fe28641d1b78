package temporal

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

const (
	// submitTimeout outlasts a dead worker's task, and the time that it takes to tell that a site has none.
	submitTimeout = 3 * time.Minute
	// slowAnswer is when a person is told what a command is waiting for.
	slowAnswer = 8 * time.Second
)

// Runs implements backend.Runs.
type Runs struct {
	Client   *Client
	Store    func() (*checkpoints.Store, error)
	Operator string
	// Local keeps a draft until it is first driven, which hands it over.
	Local backend.Runs

	mu       sync.Mutex
	failure  error
	failedAt time.Time
	syncedAt time.Time
}

var wholeID = regexp.MustCompile(`^[a-z][a-z0-9]{7}$`)

// Find implements backend.Runs.
func (r *Runs) Find(ctx context.Context, prefix string) (string, error) {
	id, err := r.Local.Find(ctx, prefix)
	if errors.Is(err, checkpoints.ErrNoRun) {
		return r.findUncopied(ctx, prefix)
	}
	if err != nil {
		return "", err
	}
	_, mirrored, err := r.position(id)
	if mirrored {
		r.bestEffort(ctx, func() error { return r.pull(ctx, id) })
	}
	return id, err
}

// findUncopied looks for a run that a schedule or another person has started.
func (r *Runs) findUncopied(ctx context.Context, prefix string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(prefix))
	if !wholeID.MatchString(id) {
		r.Sync(ctx, 0)
	} else if err := r.pull(ctx, id); err != nil && !errors.Is(err, errUnknown) {
		return "", err
	}
	return r.Local.Find(ctx, prefix)
}

// Sync implements backend.Runs. It copies every run that Temporal has.
func (r *Runs) Sync(ctx context.Context, maxAge time.Duration) {
	r.mu.Lock()
	isDue := time.Since(r.syncedAt) >= maxAge
	if isDue {
		r.syncedAt = time.Now()
	}
	r.mu.Unlock()
	if isDue {
		r.pullListed(ctx, (*connection).List)
	}
}

// Abandoned implements backend.Runs. It warns of the runs that wait for a worker to come back.
func (r *Runs) Abandoned(ctx context.Context) ([]string, error) {
	// Runs that began on this machine stay on it.
	ids, err := r.Local.Abandoned(ctx)
	for _, id := range r.pullListed(ctx, (*connection).Holders) {
		at, mirrored, _ := r.position(id)
		switch {
		case !mirrored:
		case !at.driven():
			ids = append(ids, id)
		case !r.Client.hasWorker(ctx, at.Site):
			notice.Warnf(ctx, "run %s holds a temporary write, and site %s has no worker to restore it; start `nmcp worker` there", id, at.Site)
		}
	}
	return ids, err
}

// Driven implements backend.Runs, as of when the run was last copied.
func (r *Runs) Driven(id string) bool { return r.busy(id) || r.Local.Driven(id) }

func (r *Runs) busy(id string) bool {
	at, _, err := r.position(id)
	return err == nil && at.driven()
}

func drivenByWorker(id string) error {
	return fmt.Errorf("run %s %w (a worker); wait for it, or stop it with `nmcp cancel %[1]s`", id, checkpoints.ErrDriven)
}

// Refresh implements backend.Runs.
func (r *Runs) Refresh(ctx context.Context, run *checkpoints.Run) error {
	if !r.busy(run.State.ID) {
		return r.Local.Refresh(ctx, run)
	}
	_, err := r.catchUp(ctx, run)
	return err
}

// Claim implements backend.Runs. It keeps off this machine's other processes;
// the workflow itself refuses a decision that another machine has made out of date.
func (r *Runs) Claim(ctx context.Context, id string, work func(*checkpoints.Run) error) (*checkpoints.Run, error) {
	if r.busy(id) {
		return nil, drivenByWorker(id)
	}
	return r.Local.Claim(ctx, id, work)
}

// Append implements backend.Runs.
func (r *Runs) Append(ctx context.Context, run *checkpoints.Run, decide backend.Decision) error {
	id := run.State.ID
	_, mirrored, err := r.position(id)
	if err != nil {
		return err
	}
	if !mirrored {
		return r.Local.Append(ctx, run, decide)
	}
	for {
		at, err := r.catchUpFully(ctx, run)
		if err != nil {
			return err
		}
		events, err := decide(run.State)
		if err != nil || len(events) == 0 || onlyRepins(run.State, events) {
			return err
		}
		if !(submission{entry: entry{Events: events}, Epoch: at.Epoch}).ValidAt(at) {
			return drivenByWorker(id)
		}
		err = r.submit(ctx, id, at, entry{Events: events})
		if err == nil {
			_, err = r.catchUpFully(ctx, run)
		}
		if !errors.Is(err, errOutdated) {
			return err
		}
	}
}

// onlyRepins reports whether the events only pin a draft as it is, which would lengthen its history for nothing.
func onlyRepins(state *engine.State, events []engine.Event) bool {
	return len(events) == 1 && events[0].Kind == engine.KindPinned && value.Digest(events[0].Pinned) == value.Digest(state.Pinned)
}

func (r *Runs) submit(ctx context.Context, id string, at position, next entry) error {
	conn, err := r.Client.connect("run " + id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, submitTimeout)
	defer cancel()
	slow := time.AfterFunc(slowAnswer, func() {
		notice.Warnf(ctx, "waiting for a worker to take this up for run %s; if its worker has died, start `nmcp worker` again", id)
	})
	defer slow.Stop()
	err = conn.Submit(ctx, id, at.Site, submission{entry: next, Epoch: at.Epoch})
	if err != nil && ctx.Err() != nil {
		notice.Warnf(ctx, "Temporal may have this request, and a worker may still act on it; `nmcp reject %s` stops the run", id)
	}
	return err
}

// Forget implements backend.Runs. A finished run's workflow is kept open until it is pruned.
func (r *Runs) Forget(ctx context.Context, id string) error {
	_, mirrored, err := r.position(id)
	if err != nil || !mirrored {
		return err
	}
	conn, err := r.Client.connect("run " + id)
	if err != nil {
		// The config no longer names the server, and the copy can go all the same.
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return conn.Forget(ctx, id)
}
