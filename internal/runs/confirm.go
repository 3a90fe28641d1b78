package runs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/servers"
	"nmcp/steps"
)

// Confirm records that each server of a run whose settings have changed is still
// the same system, and returns those changes. It fails for a server with another identity.
func (s *Service) Confirm(ctx context.Context, id string) (*Run, []servers.Change, error) {
	run, err := s.Records.Load(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if err := s.Records.CheckSelection(run.State); err != nil {
		return nil, nil, err
	}
	states, parallel := []*engine.State{run.State}, 1
	if fleet := run.State.Pinned.Fleet; fleet != nil {
		parallel = fleet.Parallel
		states, err = s.Records.Members(ctx, run.State)
		if err != nil {
			return nil, nil, err
		}
	}
	changes := make([][]servers.Change, len(states))
	errs := backend.InParallel(len(states), parallel, func(i int) (err error) {
		changes[i], err = s.confirmServers(ctx, states[i])
		return err
	})
	confirmed, err := slices.Concat(changes...), errors.Join(errs...)
	if err != nil && len(confirmed) == 0 {
		return nil, nil, err
	}
	if err != nil {
		// A server that is down must not keep another's holds from being restored.
		notice.Warnf(ctx, "not every server was confirmed: %v", err)
	}
	described, err := s.Records.Show(ctx, run.State.ID)
	return described, confirmed, err
}

// confirmServers confirms the servers of one run. It returns those that it could, with the errors of the rest.
func (s *Service) confirmServers(ctx context.Context, state *engine.State) (confirmed []servers.Change, err error) {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(state.Servers)) {
		change, err := s.confirmServer(ctx, state, name)
		if err != nil {
			errs = append(errs, err)
		} else if change != nil {
			confirmed = append(confirmed, *change)
		}
	}
	return confirmed, errors.Join(errs...)
}

// confirmServer gives nil for a server that has not changed.
func (s *Service) confirmServer(ctx context.Context, state *engine.State, name string) (*servers.Change, error) {
	now, err := s.Records.identify(ctx, state, name)
	if err != nil {
		return nil, err
	}
	change, err := servers.Compare(name, state.Servers[name], now)
	if err != nil || change == nil {
		return nil, invalid.Wrap(err)
	}
	_, err = s.decide(ctx, state.ID, func(d engine.Decider, _ *engine.State) ([]engine.Event, error) {
		return d.Confirm(name, now, change.String()), nil
	})
	return change, err
}

// identify gives what one of a run's server names stands for now. It checks a plan
// that calls nothing, because the run's own may no longer be valid or name that server.
func (r *Records) identify(ctx context.Context, state *engine.State, name string) (engine.Binding, error) {
	source := steps.Source{Name: "confirm", Text: "steps: [{wait: 1s}]"}
	plan, faults := steps.Parse(source, steps.PinnedLoader(nil))
	if plan == nil {
		return engine.Binding{}, faults
	}
	checked, err := r.Backend(state).Servers.Check(ctx, backend.CheckRequest{
		Plan:   plan,
		Pinned: &engine.Pinned{Source: source, Server: name, Simulated: state.Pinned.Simulated, Exports: state.Pinned.Exports},
		Bound:  map[string]engine.Binding{name: state.Servers[name]},
	})
	if err != nil {
		return engine.Binding{}, err
	}
	return checked.Servers[name], nil
}

// AsksToConfirm reports whether an error's text is about a changed setting, which Confirm can clear.
// It goes by the text because that is all that a run stores, and all that a worker sends.
func AsksToConfirm(text string) bool {
	// Flags may have been added to the command.
	_, afterName, _ := strings.Cut(servers.ConfirmAdvice, "nmcp ")
	return strings.Contains(text, afterName)
}

// awaitsConfirmation reports whether the run was last stopped by a changed setting.
func (r *Run) awaitsConfirmation() bool {
	if r.DriveErr != nil && AsksToConfirm(r.DriveErr.Error()) {
		return true
	}
	return AsksToConfirm(r.Error)
}

// Refused notes why a run could not be driven, which may change what to do next.
func (r *Run) Refused(err error) {
	r.DriveErr = err
	r.Next = r.nextCommands()
}
