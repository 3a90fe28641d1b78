package memory

import "database/sql"

// Move gives the notes of one station to another name.
func (s *Store) Move(from, to string) error {
	return s.db.Explain(s.db.Transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE notes SET station = ? WHERE station = ?", to, from)
		return err
	}))
}
