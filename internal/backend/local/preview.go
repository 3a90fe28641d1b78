package local

import (
	"context"
	"errors"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/backend"
)

// Preview is DryRun's preview with judge in place of this machine's policy, for a worker that applies a requester's policy too.
func (s *Servers) Preview(ctx context.Context, state *engine.State, judge func(approvals.Subject) approvals.Ruling) ([]engine.Event, error) {
	config, err := s.configure(ctx, state)
	if err != nil {
		return nil, err
	}
	config.Mode, config.Judge = engine.ModePreview, judge
	var events []engine.Event
	keep := func(event engine.Event) { events = append(events, event) }
	err = s.run(ctx, noLog{}, state, config, backend.DriveOptions{OnEvent: keep})
	return events, errors.Join(err, ctx.Err(), refusal(config, events))
}

// refusal is the error of a preview that met one of the run's limits.
func refusal(config engine.Config, events []engine.Event) error {
	if config.Mode == engine.ModePreview && len(events) == 1 && events[0].Kind == engine.KindStopped {
		return errors.New(events[0].Reason)
	}
	return nil
}
