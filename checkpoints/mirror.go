package checkpoints

import (
	"database/sql"
	"errors"

	"nmcp/engine"
	"nmcp/internal/database"
)

// A mirror is a copy of a log that is kept elsewhere. Its position is text
// that says how far the copy has got. That outlives pruning, so that a run's
// audit trail is not copied twice.

// Position returns how far a run has been copied, or "" if it is not a mirror.
func (s *Store) Position(id string) (string, error) {
	position, err := positionOf(s.db, id)
	return position, s.db.Explain(err)
}

func positionOf(q database.Querier, id string) (string, error) {
	found, err := database.Column[string](q, "SELECT position FROM mirrors WHERE run = ?", id)
	if len(found) == 0 {
		return "", err
	}
	return found[0], err
}

// Mirror copies the events that advance finds past the stored position, and
// stores the new position with them. It starts the log of a run that has none.
// It returns all that is new to r, whichever process copied it.
func (r *Run) Mirror(advance func(position string) ([]engine.Event, string, error)) (news []engine.Event, err error) {
	state := r.State
	take := func(event engine.Event) {
		news = append(news, state.Annotate(event))
		state.Apply(event)
	}
	err = r.write(func(tx *sql.Tx) ([]engine.Event, error) {
		position, err := positionOf(tx, state.ID)
		if err == nil {
			err = r.read(tx, take)
		}
		if err != nil {
			return nil, err
		}
		events, next, err := advance(position)
		if err != nil || next == position {
			return nil, err
		}
		copied := len(news)
		for _, event := range events {
			take(event)
		}
		if _, err := tx.Exec("INSERT OR REPLACE INTO mirrors VALUES (?, ?)", state.ID, next); err != nil {
			return nil, err
		}
		if position == "" {
			_, err = tx.Exec("INSERT OR IGNORE INTO runs VALUES (?, '', '', 0, ?, 0)", state.ID, state.Created.UnixMilli())
		}
		return news[copied:], err
	})
	return news, r.store.db.Explain(err)
}

// Origin is what decides where a run is driven.
type Origin struct {
	Mirrored, Started, Simulated bool
}

// Origin describes the run with that very ID. It is zero if there is none.
func (s *Store) Origin(id string) (origin Origin, err error) {
	var status engine.Status
	err = s.db.QueryRow("SELECT EXISTS (SELECT 1 FROM mirrors WHERE run = id), status, simulated FROM runs WHERE id = ?", id).
		Scan(&origin.Mirrored, &status, &origin.Simulated)
	if errors.Is(err, sql.ErrNoRows) {
		return Origin{}, nil
	}
	origin.Started = status != engine.Draft
	if err != nil || origin.Mirrored || status != engine.Rejected {
		return origin, s.db.Explain(err)
	}
	// A draft can be rejected before it has ever been driven.
	origin.Started = false
	_, err = s.History(id, func(event engine.Event) { origin.Started = origin.Started || event.Kind == engine.KindResumed })
	return origin, err
}
