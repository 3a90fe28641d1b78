package checkpoints

import (
	"database/sql"
	"encoding/json"

	"nmcp/engine"
	"nmcp/internal/database"
	"nmcp/internal/value"
)

// Details is the part of a run's line in the list that comes from its log. It is
// stored whenever the run stops, so that a list need not read any log.
type Details struct {
	// Verdict is the worst of Verdicts, which counts the run's checks.
	Verdict    engine.Verdict         `json:"verdict,omitempty"`
	Verdicts   map[engine.Verdict]int `json:"verdicts,omitempty"`
	OnExports  bool                   `json:"on_exports,omitempty"`
	RetestOf   string                 `json:"retest_of,omitempty"`
	RollbackOf string                 `json:"rollback_of,omitempty"`
}

// DetailsOf sums up a run.
func DetailsOf(state *engine.State) Details {
	pinned := state.Pinned
	details := Details{Verdicts: map[engine.Verdict]int{}, OnExports: pinned.Exports != nil}
	for _, check := range state.Checks() {
		details.Verdicts[check.Verdict]++
	}
	for _, verdict := range engine.Verdicts() {
		if details.Verdicts[verdict] > 0 {
			details.Verdict = verdict
		}
	}
	if pinned.Retest != nil {
		details.RetestOf = pinned.Retest.Of
	}
	if pinned.Rollback != nil {
		details.RollbackOf = pinned.Rollback.Of
	}
	return details
}

// updateDetails stores none for a fleet, whose verdicts are in the logs of its members.
func (r *Run) updateDetails(tx *sql.Tx) error {
	state := r.State
	if state.Pinned.Fleet != nil {
		return nil
	}
	details := DetailsOf(state)
	if state.Status == engine.Running {
		// They would be out of date by the next check.
		details.Verdict, details.Verdicts = "", nil
	}
	_, err := tx.Exec("INSERT OR REPLACE INTO details VALUES (?, ?)", state.ID, value.JSON(details))
	return err
}

// Details gives those that are stored of the runs, by ID. A fleet has none, and nor has a run of an
// earlier format, until KeepDetails is given them.
func (s *Store) Details(runs []Summary) (map[string]Details, error) {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	found := map[string]Details{}
	var id string
	var text []byte
	err := database.Each(s.db, "SELECT run, details FROM details WHERE run IN (SELECT value FROM json_each(?))",
		[]any{value.JSON(ids)}, []any{&id, &text}, func() error {
			var details Details
			if err := json.Unmarshal(text, &details); err != nil {
				return err
			}
			found[id] = details
			return nil
		})
	return found, s.db.Explain(err)
}

// KeepDetails stores the details of runs that had none. Any that a commit has stored meanwhile are newer, and stay.
func (s *Store) KeepDetails(runs []Summary) error {
	if len(runs) == 0 {
		return nil
	}
	return s.db.Explain(s.db.Transact(func(tx *sql.Tx) error {
		for _, run := range runs {
			if _, err := tx.Exec("INSERT OR IGNORE INTO details SELECT id, ? FROM runs WHERE id = ?", value.JSON(run.Details), run.ID); err != nil {
				return err
			}
		}
		return nil
	}))
}
