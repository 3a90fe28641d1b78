package checkpoints

import "errors"

// WithClaim runs work on a run that no other process can drive meanwhile. It
// returns the run as it is on record afterwards, if it could be read, with any error.
func (s *Store) WithClaim(id string, work func(*Run) error) (*Run, error) {
	claim, err := s.Claim(id)
	if err != nil {
		return nil, err
	}
	defer claim.Release()
	run, err := s.Load(id)
	if err != nil {
		return nil, err
	}
	err = work(run)
	if run.Unsaved() {
		// The state in memory is ahead of the record.
		recorded, _ := s.Load(id)
		return recorded, err
	}
	err = errors.Join(err, run.FreeUnheld())
	_ = run.Abridge() // Without it the run is only slower to show.
	return run, err
}
