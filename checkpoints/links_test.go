package checkpoints

import (
	"testing"

	"nmcp/engine"
)

func idsOf(t *testing.T, list func(string) ([]Summary, error), id string) (ids []string) {
	t.Helper()
	runs, err := list(id)
	check(t, err)
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func TestLinksAreFoundAlsoInAnEarlierFormat(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	create := func(plan engine.Pinned) string {
		run, err := s.Create(engine.Event{Kind: engine.KindPinned, At: noon, Pinned: &plan})
		check(t, err)
		return run.State.ID
	}
	first := create(engine.Pinned{})
	retest := create(engine.Pinned{Retest: &engine.Retest{Of: first}})
	rollback := create(engine.Pinned{Rollback: &engine.Rollback{Of: first}})
	second := create(engine.Pinned{Retest: &engine.Retest{Of: retest}})
	wantLinks := func(s *Store) {
		t.Helper()
		equal(t, "retests", idsOf(t, s.Retests, first), []string{retest, second})
		equal(t, "rollbacks", idsOf(t, s.Rollbacks, first), []string{rollback})
		equal(t, "the last retest's retests", idsOf(t, s.Retests, second), nil)
	}
	wantLinks(s)

	// A damaged commit must not keep the database from being opened.
	execSQL(t, s, `INSERT INTO commits VALUES (99, 'damaged', '{"of":', 0); DROP TABLE links; DROP TABLE details; PRAGMA user_version = 2`)
	wantLinks(open(t, dir))
}
