package checkpoints

import (
	"database/sql"
	"errors"

	"nmcp/engine"
)

// itemsKept is how many uneventful loop items an abridged log has. A run with
// no more than that is quick to read whole.
const itemsKept = 1000

// Abridge stores a short form of a long run that has finished. The log stays as it is.
func (r *Run) Abridge() error {
	events, omitted := r.State.Abridge(itemsKept)
	if omitted == 0 {
		return nil
	}
	lines, err := encodeEvents(events)
	if err != nil {
		return err
	}
	return r.store.db.Explain(r.store.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT OR REPLACE INTO abridged VALUES (?, ?, ?, ?)", r.State.ID, r.seen, omitted, lines)
		return err
	}))
}

// Abridged is the short form of a run, and how many loop items it leaves out.
// It is nil if there is none, or if the log has grown since.
func (s *Store) Abridged(id string) (state *engine.State, omitted int, err error) {
	var lines string
	err = s.db.QueryRow("SELECT omitted, events FROM abridged WHERE run = ?1 AND upto >= (SELECT max(seq) FROM commits WHERE run = ?1)",
		id).Scan(&omitted, &lines)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, s.db.Explain(err)
	}
	state = engine.NewState(id)
	if err := decodeEvents(lines, state.Apply); err != nil {
		return nil, 0, s.db.Explain(err)
	}
	return state, omitted, nil
}
