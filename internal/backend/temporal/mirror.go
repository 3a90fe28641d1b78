package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

// A run on Temporal is mirrored in the database, so that whatever reads runs
// reads it like any other. Only its workflow adds to its log.

// outage is how long after a failure the copies serve without another try.
const outage = 10 * time.Second

func decodePosition(text string) (at position, err error) {
	if text != "" {
		err = json.Unmarshal([]byte(text), &at)
	}
	return at, err
}

// position says how far the copy of a run has got. It reports false for a draft that has not been handed over.
func (r *Runs) position(id string) (at position, mirrored bool, err error) {
	store, err := r.Store()
	if err != nil {
		return at, false, err
	}
	text, err := store.Position(id)
	if err != nil {
		return at, false, err
	}
	at, err = decodePosition(text)
	return at, text != "", err
}

// copyPage copies what is new in a page, which may be nil, and brings the run up to date with the database.
func copyPage(run *checkpoints.Run, read *page) (at position, news []engine.Event, err error) {
	news, err = run.Mirror(func(text string) ([]engine.Event, string, error) {
		stored, err := decodePosition(text)
		at = stored
		if err != nil || read == nil {
			return nil, text, err
		}
		var events []engine.Event
		for i, next := range read.Entries {
			if read.First+i != at.Entries {
				continue
			}
			// The machine that handed the run over has its first entry already.
			if at.Entries > 0 || run.State.Created.IsZero() {
				events = append(events, next.Events...)
			}
			at.Advance(next)
		}
		at.Site, at.Mark = read.Site, read.Mark
		return events, value.JSON(at), nil
	})
	return at, news, err
}

// readNews reads a run's journal, or gives nil if the copy has all of it.
func (r *Runs) readNews(ctx context.Context, id string) (*page, error) {
	at, _, err := r.position(id)
	if err != nil || at.Over() {
		return nil, err
	}
	return r.readFrom(ctx, id, at)
}

func (r *Runs) readFrom(ctx context.Context, id string, at position) (*page, error) {
	conn, err := r.Client.connect("run " + id)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return conn.Read(ctx, id, at.Mark)
}

// catchUp brings a loaded run up to date with its workflow.
func (r *Runs) catchUp(ctx context.Context, run *checkpoints.Run) (position, error) {
	read, err := r.readNews(ctx, run.State.ID)
	if err != nil {
		return position{}, err
	}
	at, _, err := copyPage(run, read)
	return at, err
}

// catchUpFully is catchUp that also asks about a finished run, whose journal a person's decision can still add to.
func (r *Runs) catchUpFully(ctx context.Context, run *checkpoints.Run) (position, error) {
	at, _, err := r.position(run.State.ID)
	if err != nil {
		return at, err
	}
	read, err := r.readFrom(ctx, run.State.ID, at)
	if err != nil {
		return at, err
	}
	at, _, err = copyPage(run, read)
	return at, err
}

// pull brings the copy of a run up to date, or makes it.
func (r *Runs) pull(ctx context.Context, id string) error {
	read, err := r.readNews(ctx, id)
	if read == nil || err != nil {
		return err
	}
	run, err := r.load(id)
	if err != nil {
		return err
	}
	_, _, err = copyPage(run, read)
	return err
}

func (r *Runs) load(id string) (*checkpoints.Run, error) {
	store, err := r.Store()
	if err != nil {
		return nil, err
	}
	return store.Load(id)
}

// bestEffort does what only updates the copies, and so warns where it cannot.
func (r *Runs) bestEffort(ctx context.Context, update func() error) {
	r.mu.Lock()
	err := r.failure
	isDown := time.Since(r.failedAt) < outage
	r.mu.Unlock()
	if !isDown {
		err = update()
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	notice.Warnf(ctx, "what is shown of runs on Temporal may be out of date: %v", err)
	if !isDown && !errors.Is(err, errUnknown) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failure, r.failedAt = err, time.Now()
	}
}

// pullListed brings up to date the runs that list names, and returns them.
func (r *Runs) pullListed(ctx context.Context, list func(*connection, context.Context) ([]string, error)) (ids []string) {
	r.bestEffort(ctx, func() error {
		conn, err := r.Client.connect("a list of runs")
		if err != nil {
			return err
		}
		listing, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		ids, err = list(conn, listing)
		return err
	})
	backend.InParallel(len(ids), backend.MaxParallel, func(i int) error {
		r.bestEffort(ctx, func() error { return r.pull(ctx, ids[i]) })
		return nil
	})
	return ids
}
