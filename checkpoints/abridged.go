package checkpoints

import (
	"database/sql"
	"errors"
	"slices"

	"nmcp/engine"
	"nmcp/internal/database"
)

// itemsKept is how many uneventful loop items an abridged log has. A run with
// no more than that is quick to read whole.
const itemsKept = 1000

// Abridge stores a short form of a long run that has stopped. The log stays as it is.
func (r *Run) Abridge() error {
	events, omitted := r.State.Abridge(itemsKept)
	if omitted == 0 {
		return nil
	}
	// A decision about a mirrored run is checked where the run is kept, against all of it.
	if position, err := r.store.Position(r.State.ID); err != nil || position != "" && !r.State.Status.Final() {
		return err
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

// errOutdated ends the reading of a log that has gone beyond its short form.
var errOutdated = errors.New("the short form is out of date")

// Abridged is the short form of a run, with Omitted set. It is nil if there is none, or if
// anything but a grant has been recorded since. It can record grants, and must not be driven.
func (s *Store) Abridged(id string) (*Run, error) {
	run := &Run{store: s, State: engine.NewState(id)}
	var lines string
	err := s.db.QueryRow("SELECT upto, omitted, events FROM abridged WHERE run = ?", id).Scan(&run.seen, &run.Omitted, &lines)
	var grants []engine.Event
	if err == nil {
		grants, err = run.grantsSince()
	}
	if errors.Is(err, sql.ErrNoRows) || errors.Is(err, errOutdated) {
		return nil, nil
	}
	if err == nil {
		err = decodeEvents(lines, run.State.Apply)
	}
	if err != nil {
		return nil, s.db.Explain(err)
	}
	for _, grant := range grants {
		run.State.Apply(grant)
	}
	run.storedStatus = run.State.Status
	return run, nil
}

// grantsSince reads the rest of the log, and fails with errOutdated at any other event.
func (r *Run) grantsSince() (grants []engine.Event, err error) {
	var lines string
	err = database.Each(r.store.db, "SELECT seq, events FROM commits WHERE run = ? AND seq > ? ORDER BY seq",
		[]any{r.State.ID, r.seen}, []any{&r.seen, &lines}, func() error {
			events, err := parseCommit(r.State.ID, r.seen, lines)
			if slices.ContainsFunc(events, func(e engine.Event) bool { return e.Kind != engine.KindGranted }) {
				return errOutdated
			}
			grants = append(grants, events...)
			return err
		})
	return grants, err
}
