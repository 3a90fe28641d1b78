package checkpoints

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"

	"nmcp/engine"
	"nmcp/internal/database"
)

// Fleets returns the fleet runs, each of which lists a member run for every server, by ID.
func (s *Store) Fleets() (map[string]*engine.Fleet, error) { return s.fleets("") }

// UnfinishedFleets is Fleets without those that are done or cancelled. It reads no log of a
// finished run, nor of one with details, which an unfinished fleet never has.
func (s *Store) UnfinishedFleets() (map[string]*engine.Fleet, error) {
	const unfinished = "WHERE status NOT IN (?, ?)"
	fleets, err := s.fleets(unfinished+" AND id NOT IN (SELECT run FROM details)", engine.Done, engine.Cancelled)
	if err != nil {
		// A database of an earlier format that could be opened only to read has no details.
		return s.fleets(unfinished, engine.Done, engine.Cancelled)
	}
	return fleets, nil
}

func (s *Store) fleets(clause string, args ...any) (map[string]*engine.Fleet, error) {
	fleets := map[string]*engine.Fleet{}
	var id, text string
	// A fleet is pinned once, by the first line of its first commit.
	// A damaged commit is passed over, so that it hides no other run.
	err := database.Each(s.db, `SELECT run, CASE WHEN json_valid(line) THEN coalesce(line ->> '$.pinned.fleet', '') ELSE '' END
		FROM (SELECT run, substr(events, 1, instr(events || char(10), char(10))) AS line FROM commits
		WHERE seq IN (SELECT (SELECT min(seq) FROM commits WHERE run = id) FROM runs `+clause+"))", args, []any{&id, &text}, func() error {
		if text == "" {
			return nil
		}
		fleets[id] = &engine.Fleet{}
		return json.Unmarshal([]byte(text), fleets[id])
	})
	return fleets, s.db.Explain(err)
}

// Prune deletes the logs of those of the runs that are done or cancelled, and
// returns them. Their audit trail stays.
func (s *Store) Prune(ids []string) (pruned []string, err error) {
	err = s.db.Transact(func(tx *sql.Tx) error {
		for _, id := range ids {
			result, err := tx.Exec("DELETE FROM runs WHERE id = ? AND status IN (?, ?) AND id NOT IN (SELECT run FROM holds)", id, engine.Done, engine.Cancelled)
			if err != nil {
				return err
			}
			if deleted, _ := result.RowsAffected(); deleted == 0 {
				continue
			}
			// The newest commit is blanked instead of deleted. Its number must not be
			// used again under a live driver, and it records the audit trail's length.
			if _, err := tx.Exec("UPDATE commits SET run = '', events = '' WHERE run = ? AND seq = (SELECT max(seq) FROM commits)", id); err != nil {
				return err
			}
			for _, table := range []string{"commits", "abridged", "details", "due", "links"} {
				if _, err := tx.Exec("DELETE FROM "+table+" WHERE run = ?", id); err != nil {
					return err
				}
			}
			pruned = append(pruned, id)
		}
		return nil
	})
	if err != nil || len(pruned) == 0 {
		return nil, s.db.Explain(err)
	}
	for _, id := range pruned {
		locks, _ := filepath.Glob(s.lockPath(id) + ".*")
		for _, lock := range append(locks, s.lockPath(id)) {
			os.Remove(lock)
		}
	}
	// Freed pages are used again either way. Giving them back would keep a live run waiting, and may fail on a full disk.
	if running, err := database.Column[string](s.db, "SELECT id FROM runs WHERE status = ? LIMIT 1", engine.Running); err == nil && len(running) == 0 {
		_, _ = s.db.Exec("VACUUM")
	}
	return pruned, nil
}
