package checkpoints

import (
	"context"
	"database/sql"
	"time"

	"github.com/gofrs/flock"

	"nmcp/engine"
)

// addLinks notes which run a retest or a rollback was made from, so that it can be found from that run.
func addLinks(tx *sql.Tx, id string, events []engine.Event) error {
	for _, event := range events {
		if event.Kind != engine.KindPinned {
			continue
		}
		var err error
		switch pinned := event.Pinned; {
		case pinned.Retest != nil:
			_, err = tx.Exec("INSERT OR IGNORE INTO links VALUES (?, 'retest', ?)", id, pinned.Retest.Of)
		case pinned.Rollback != nil:
			_, err = tx.Exec("INSERT OR IGNORE INTO links VALUES (?, 'rollback', ?)", id, pinned.Rollback.Of)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Retests lists the retests of the run with that full ID, and theirs in turn, the oldest first.
func (s *Store) Retests(id string) ([]Summary, error) {
	return s.summaries(`WHERE id IN (
		WITH RECURSIVE later (run) AS (
			SELECT run FROM links WHERE original = ? AND kind = 'retest'
			UNION SELECT links.run FROM links JOIN later ON links.original = later.run WHERE kind = 'retest')
		SELECT run FROM later) ORDER BY rowid`, id)
}

// Rollbacks lists the plans that were made to undo the run with that full ID, the oldest first.
func (s *Store) Rollbacks(id string) ([]Summary, error) {
	return s.summaries("WHERE id IN (SELECT run FROM links WHERE original = ? AND kind = 'rollback') ORDER BY rowid", id)
}

// LockLinks waits until nobody else, in any process, is making a retest or a rollback of the run with that full ID.
func (s *Store) LockLinks(ctx context.Context, id string) (unlock func(), err error) {
	lock := flock.New(s.lockPath(id) + ".links")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, s.db.Explain(err)
	}
	return func() { _ = lock.Close() }, nil
}
