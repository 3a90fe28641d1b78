package checkpoints

import "nmcp/internal/database"

// LastCommit is the number of the newest commit, of whichever run.
func (s *Store) LastCommit() (last int64, err error) {
	err = s.db.QueryRow("SELECT coalesce(max(seq), 0) FROM commits").Scan(&last)
	return last, s.db.Explain(err)
}

// ChangedSince gives the IDs of the runs that have a commit after that one, and the commit to ask from next time.
func (s *Store) ChangedSince(commit int64) (ids map[string]bool, last int64, err error) {
	ids, last = map[string]bool{}, commit
	var id string
	err = database.Each(s.db, "SELECT seq, run FROM commits WHERE seq > ? ORDER BY seq", []any{commit}, []any{&last, &id}, func() error {
		ids[id] = true
		return nil
	})
	return ids, last, s.db.Explain(err)
}
