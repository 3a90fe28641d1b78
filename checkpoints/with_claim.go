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
	return s.withRun(id, work)
}

// WithTurn is WithClaim for the watcher. The run does not count as driven
// meanwhile, and a process that claims it waits for work to end.
func (s *Store) WithTurn(id string, work func(*Run) error) (*Run, error) {
	release, err := s.claimTurn(id)
	if err != nil {
		return nil, err
	}
	defer release()
	return s.withRun(id, work)
}

func (s *Store) withRun(id string, work func(*Run) error) (*Run, error) {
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
	run.removeMarkers()
	if run.Damage == nil {
		_ = run.Abridge() // Without it the run is only slower to show.
		_ = run.SaveDue() // Without it the run is only slower to pass over.
	}
	return run, err
}
