package checkpoints

import (
	"database/sql"
	"time"

	"nmcp/engine"
	"nmcp/internal/database"
)

// The due table says when an unfinished run next has something to do by itself, so that
// looking for due runs need not read their logs. A row counts only until its log grows.

// SaveDue notes when the run will be due. It notes nothing of one that has something to restore or to end.
func (r *Run) SaveDue() error {
	state := r.State
	if state.Status.Final() || state.Status == engine.Draft || len(state.Holds()) > 0 || state.Cancelling() || r.Damage != nil {
		return nil
	}
	if state.Pinned.Exports != nil {
		// Only its log says which exports its clock comes from.
		return nil
	}
	at := int64(0)
	if due := engine.DueAt(state); !due.IsZero() {
		at = due.UnixMilli()
	}
	return r.store.db.Explain(r.store.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO due VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET upto = ?2, at = ?3 WHERE upto < ?2`, state.ID, r.seen, at)
		return err
	}))
}

// DueTimes gives, by ID, when each run will be due, or the zero time if it never will.
// It leaves out the runs of which only the log can tell.
func (s *Store) DueTimes() (map[string]time.Time, error) {
	times := map[string]time.Time{}
	var id string
	var at int64
	err := database.Each(s.db, `SELECT run, at FROM due WHERE upto >= (SELECT max(seq) FROM commits WHERE commits.run = due.run)
		AND run NOT IN (SELECT run FROM holds)`, nil, []any{&id, &at}, func() error {
		times[id] = time.Time{}
		if at != 0 {
			times[id] = time.UnixMilli(at)
		}
		return nil
	})
	return times, s.db.Explain(err)
}
