package checkpoints

import (
	"database/sql"
	"fmt"

	"nmcp/engine"
	"nmcp/internal/database"
	"nmcp/internal/value"
)

// The holds table has a row for every target that a run may be holding. A row
// is added before the write's intent and removed after its release, so the
// log is the truth and the table errs towards too many.

// Reserve fails if another run holds one of the targets. Otherwise, if
// reservation.Keep is set, it marks them as held by this run.
func (r *Run) Reserve(reservation *engine.Reservation) error {
	id, targets := r.State.ID, value.JSON(reservation.Targets)
	var holders []string
	find := func(q database.Querier) (err error) {
		holders, err = database.Column[string](q, "SELECT run FROM holds WHERE run != ? AND target IN (SELECT value FROM json_each(?))", id, targets)
		return err
	}
	var err error
	if reservation.Keep {
		err = r.store.db.Transact(func(tx *sql.Tx) error {
			if err := find(tx); err != nil || len(holders) > 0 {
				return err
			}
			_, err := tx.Exec("INSERT OR IGNORE INTO holds SELECT value, ? FROM json_each(?)", id, targets)
			return err
		})
	} else {
		err = find(r.store.db)
	}
	if err == nil && len(holders) > 0 {
		return fmt.Errorf("run %s holds the same target; wait for it, or restore it with `nmcp cancel %[1]s`", holders[0])
	}
	return r.store.db.Explain(err)
}

// Free lets other runs have the targets.
func (r *Run) Free(targets []string) error {
	return r.deleteHolds("IN", targets)
}

// FreeUnheld frees the targets that the log does not show as held. The caller must hold the run's claim.
func (r *Run) FreeUnheld() error {
	// The damaged commit may be the one that began a hold, so only a person's cancel frees the rest.
	if r.Damage != nil && !r.State.Status.Final() {
		return nil
	}
	held := []string{}
	for _, hold := range r.State.Holds() {
		held = append(held, hold.Change.Target)
	}
	return r.deleteHolds("NOT IN", held)
}

func (r *Run) deleteHolds(operator string, targets []string) error {
	return r.store.db.Explain(r.store.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM holds WHERE run = ? AND target "+operator+" (SELECT value FROM json_each(?))", r.State.ID, value.JSON(targets))
		return err
	}))
}

// Holders lists the runs that may be holding something.
func (s *Store) Holders() ([]string, error) {
	ids, err := database.Column[string](s.db, "SELECT DISTINCT run FROM holds ORDER BY run")
	return ids, s.db.Explain(err)
}

// MayHold reports whether the run is among the Holders, or that cannot be told.
func (s *Store) MayHold(id string) bool {
	targets, err := s.Targets(id)
	return err != nil || len(targets) > 0
}

// Targets lists what a run may be holding. It does not depend on the run's log.
func (s *Store) Targets(id string) ([]string, error) {
	targets, err := database.Column[string](s.db, "SELECT target FROM holds WHERE run = ? ORDER BY target", id)
	return targets, s.db.Explain(err)
}
