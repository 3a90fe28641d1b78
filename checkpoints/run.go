package checkpoints

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/internal/database"
	"nmcp/internal/invalid"
)

// These are matched by the errors for an ID that names no run, or more than one.
var (
	ErrNoRun     = invalid.Errorf("there is no plan with the ID")
	ErrAmbiguous = invalid.Errorf("more than one plan ID begins with")
)

// Run is one run's log, and the state that it adds up to.
type Run struct {
	State *engine.State
	// Damage is set if State lacks a damaged commit. Such a run may be restored, and must not go on.
	Damage error
	// Omitted counts the loop items that State leaves out, if it is the short form from Store.Abridged.
	Omitted int

	store *Store
	// salvaging has damaged commits passed over.
	salvaging bool
	// seen is the last commit that has been read or written here.
	seen int64
	// tip is where the database ended after the last write here.
	tip tip
	// storedStatus is the status that the runs table has.
	storedStatus engine.Status
	// unsaved is set if the last write failed.
	unsaved bool
}

// Unsaved reports whether State holds events that could not be stored.
func (r *Run) Unsaved() bool { return r.unsaved }

// Summary is a run's line in the list of runs.
type Summary struct {
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Status    engine.Status `json:"status"`
	Simulated bool          `json:"simulated"`
	Created   time.Time     `json:"created"`
	Updated   time.Time     `json:"updated"`
	// Details is left for the caller to fill in, from Store.Details.
	Details
}

// newID is eight letters and digits that are not mistaken for each other. It
// starts with a letter, so that nothing reads it as a number.
func newID() string {
	const alphabet, letters = "abcdefghjkmnpqrstvwxyz23456789", 22
	id := make([]byte, 8)
	_, _ = rand.Read(id) // It never fails.
	for i, random := range id {
		choices := len(alphabet)
		if i == 0 {
			choices = letters
		}
		id[i] = alphabet[int(random)%choices]
	}
	return string(id)
}

// Create starts the log of a new run with the event that pins its plan.
func (s *Store) Create(pinned engine.Event) (*Run, error) {
	run := &Run{store: s}
	err := s.db.Transact(func(tx *sql.Tx) error {
		for added := int64(0); added == 0; {
			run.State = engine.NewState(newID())
			result, err := tx.Exec("INSERT OR IGNORE INTO runs VALUES (?, '', '', ?, ?, 0)",
				run.State.ID, pinned.Pinned.Simulated, pinned.At.UnixMilli())
			if err == nil {
				added, err = result.RowsAffected()
			}
			if err != nil {
				return err
			}
		}
		run.State.Apply(pinned)
		_, err := run.append(tx, []engine.Event{pinned}, nil)
		return err
	})
	if err != nil {
		return nil, s.db.Explain(err)
	}
	return s.Load(run.State.ID)
}

// Find returns the plan ID that a prefix stands for, in any letter case.
func (s *Store) Find(prefix string) (string, error) { return s.find(prefix, "runs") }

// FindAudited is Find among the runs in the audit trail, which outlasts pruning.
func (s *Store) FindAudited(prefix string) (string, error) {
	return s.find(prefix, "(SELECT DISTINCT run AS id FROM audit)")
}

func (s *Store) find(prefix, among string) (string, error) {
	lower := strings.ToLower(strings.TrimSpace(prefix))
	ids, err := database.Column[string](s.db, "SELECT id FROM "+among+" WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 6", lower)
	switch {
	case err != nil:
		return "", s.db.Explain(err)
	case len(ids) == 0 || lower == "":
		return "", fmt.Errorf("%w %q; `nmcp runs` lists them", ErrNoRun, prefix)
	case len(ids) > 1:
		return "", fmt.Errorf("%w %q (%s); type more of it", ErrAmbiguous, prefix, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// Load reads the log of the run with that full ID. A damaged commit is an error, unless the run may hold something.
func (s *Store) Load(id string) (*Run, error) {
	run := &Run{store: s, State: engine.NewState(id)}
	err := run.read(s.db, run.State.Apply)
	if err != nil && s.MayHold(id) {
		run.salvaging = true
		err = run.read(s.db, run.State.Apply)
	}
	if err != nil {
		return nil, s.db.Explain(err)
	}
	run.storedStatus = run.State.Status
	return run, nil
}

// Started reports whether the run with that full ID is past being a draft.
func (s *Store) Started(id string) (bool, error) {
	started, err := database.Column[string](s.db, "SELECT id FROM runs WHERE id = ? AND status != ?", id, engine.Draft)
	return len(started) > 0, s.db.Explain(err)
}

// Status is the stored status of the run with that full ID.
func (s *Store) Status(id string) (status engine.Status, err error) {
	found, err := s.summaries("WHERE id = ?", id)
	if len(found) > 0 {
		status = found[0].Status
	}
	return status, err
}

// Runs lists runs, the newest first; a limit of 0 means all.
func (s *Store) Runs(limit int) ([]Summary, error) {
	if limit == 0 {
		limit = -1
	}
	return s.summaries("ORDER BY rowid DESC LIMIT ?", limit)
}

// Unfinished lists the runs that have started and can still go on, the oldest first.
func (s *Store) Unfinished() ([]Summary, error) {
	return s.summaries("WHERE status NOT IN (?, ?, ?) ORDER BY rowid", engine.Draft, engine.Done, engine.Cancelled)
}

func (s *Store) summaries(clause string, args ...any) ([]Summary, error) {
	list := []Summary{}
	var run Summary
	var created, updated int64
	err := database.Each(s.db, "SELECT id, name, status, simulated, created, updated FROM runs "+clause, args,
		[]any{&run.ID, &run.Name, &run.Status, &run.Simulated, &created, &updated}, func() error {
			run.Created, run.Updated = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC()
			list = append(list, run)
			return nil
		})
	return list, s.db.Explain(err)
}
