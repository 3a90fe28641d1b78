package checkpoints

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// What a person was last shown of a run is kept in a file, outside the run's log:
// it is true of this machine only, and showing a run must not change the run.

func (s *Store) shownPath(id string) string { return filepath.Join(s.dir, "shown", id) }

// SaveShown replaces the record of what was last shown of a run.
func (s *Store) SaveShown(id string, record []byte) error {
	path := s.shownPath(id)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, record, 0o600)
}

// Shown reads that record. Its error matches fs.ErrNotExist if there is none.
func (s *Store) Shown(id string) ([]byte, error) { return os.ReadFile(s.shownPath(id)) }

// ForgetShown deletes the records of those runs.
func (s *Store) ForgetShown(ids []string) error {
	for _, id := range ids {
		err := os.Remove(s.shownPath(id))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
