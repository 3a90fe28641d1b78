package runs

import (
	"context"
	"errors"
	"strings"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
)

// CreateMember stores a member of a fleet. It is bound to its server at once, since its wave may come days later.
func (p *Plans) CreateMember(pinned *engine.Pinned, bound map[string]engine.Binding) (string, error) {
	return p.createBound(pinned, bound)
}

// approveFleet chooses from the members' lists as one, and records each grant with its own run.
func (s *Service) approveFleet(ctx context.Context, run *checkpoints.Run, choice engine.Choice) ([]engine.Event, error) {
	states, err := s.Records.Members(ctx, run.State)
	if err != nil {
		return nil, err
	}
	var grants []engine.Event
	_, err = s.record(ctx, run, func(d engine.Decider, state *engine.State) (_ []engine.Event, err error) {
		grants, err = d.ApproveFleet(state, states, choice)
		return nil, err
	})
	for i, member := range run.State.Pinned.Fleet.Members {
		var own []engine.Event
		for _, grant := range grants {
			if step, mine := member.Own(grant.Step); mine {
				grant.Step = step
				own = append(own, grant)
			}
		}
		if len(own) == 0 || err != nil {
			continue
		}
		_, err = s.decide(ctx, member.ID, func(_ engine.Decider, state *engine.State) ([]engine.Event, error) {
			if state.Status != states[i].Status || state.Preview == nil || state.Preview.Digest() != states[i].Preview.Digest() {
				return nil, errors.New("it has gone on meanwhile, so the rest of the list was not approved")
			}
			return own, nil
		})
	}
	return grants, err
}

// eachUnfinished applies a decision to every member of a fleet that it can still change.
func (s *Service) eachUnfinished(ctx context.Context, state *engine.State, decide func(member *engine.State) error) error {
	if state.Pinned.Fleet == nil {
		return nil
	}
	states, err := s.Records.Members(ctx, state)
	errs := backend.InParallel(len(states), state.Pinned.Fleet.Parallel, func(i int) error {
		if states[i].Status.Final() {
			return nil
		}
		return decide(states[i])
	})
	return errors.Join(err, errors.Join(errs...))
}

func (s *Service) rejectMembers(ctx context.Context, state *engine.State, reason string) error {
	return s.eachUnfinished(ctx, state, func(member *engine.State) (err error) {
		if member.Status != engine.Draft || member.Preview != nil {
			_, err = s.Reject(ctx, member.ID, reason)
		}
		return err
	})
}

// CancelMembers cancels the members of a fleet. Any other run has none.
func (s *Service) CancelMembers(ctx context.Context, state *engine.State) error {
	return s.eachUnfinished(ctx, state, func(member *engine.State) error {
		_, err := s.Cancel(ctx, member.ID, backend.DriveOptions{})
		return err
	})
}

// memberAt turns a fleet's ID and step into those of the one member that is meant. Any other run's stay as they are.
func (s *Service) memberAt(ctx context.Context, id, step string, concerned func(*engine.State) bool) (string, string, error) {
	run, err := s.Records.Load(ctx, id)
	if err != nil || run.State.Pinned.Fleet == nil {
		return id, step, err
	}
	states, err := s.Records.Members(ctx, run.State)
	var meant []string
	own := ""
	for i, state := range states {
		member := run.State.Pinned.Fleet.Members[i]
		if inner, mine := member.Own(step); concerned(state) && (mine || step == "") {
			meant = append(meant, member.ID)
			own = inner
		}
	}
	switch {
	case err != nil:
		return "", "", err
	case len(meant) == 0:
		return "", "", invalid.Errorf("no run of %s waits for that; `nmcp show %[1]s` says what does", run.State.ID)
	case len(meant) > 1:
		return "", "", invalid.Errorf("several runs of %s wait for that; name one of them: %s", run.State.ID, strings.Join(meant, ", "))
	}
	return meant[0], own, nil
}

// refuseFleet refuses a fleet where only one server's run will do.
func refuseFleet(state *engine.State) error {
	if state.Pinned.Fleet != nil {
		return invalid.Errorf("%s stands for many runs; do this to each of them, which `nmcp show %[1]s` lists", state.ID)
	}
	return nil
}
