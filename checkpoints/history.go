package checkpoints

import "nmcp/engine"

// History calls handle for each event of the run with that full ID, and
// returns the state that those events produce.
func (s *Store) History(id string, handle func(engine.Event)) (*engine.State, error) {
	run := &Run{store: s, State: engine.NewState(id)}
	err := run.read(s.db, func(event engine.Event) {
		run.State.Apply(event)
		handle(event)
	})
	return run.State, s.db.Explain(err)
}
