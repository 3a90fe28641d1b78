package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/inert"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
)

// decision is one of engine.Decider's.
type decision func(engine.Decider, *engine.State) ([]engine.Event, error)

// By gives a Service whose decisions are recorded under a name, beside the system's user. Nothing checks that name.
func (s *Service) By(name string) (*Service, error) {
	const longest = 200
	name = strings.TrimSpace(name)
	if name == "" || len(name) > longest || inert.Line(name) != name {
		return nil, invalid.Errorf("--by takes a name on one line, of at most %d characters", longest)
	}
	named := *s
	named.person = name
	return &named, nil
}

// Via gives a Service whose decisions the audit trail says were made that way, such as "prompt".
func (s *Service) Via(how string) *Service {
	other := *s
	other.How = how
	return &other
}

func (s *Service) decider() string {
	if s.person == "" {
		return s.Records.Operator
	}
	return s.person + " via " + s.Records.Operator
}

// record stores a person's decision, whether or not a process is driving the run.
func (s *Service) record(ctx context.Context, run *checkpoints.Run, decide decision) ([]engine.Event, error) {
	// A person who believes that they are on the simulated station decides nothing about a real one.
	if err := s.Records.CheckSelection(run.State); err != nil {
		return nil, err
	}
	// --server may move a draft, but the writes that it has listed stay where they are.
	server := s.Records.Selection.Server
	if server != "" && run.State.Preview != nil && !isFor(run.State, server) && run.State.Status == engine.Draft {
		return nil, invalid.Errorf("the writes of plan %s are not for %s; leave out --server, or preview it again", run.State.ID, server)
	}
	now, err := s.Records.Now(servers.SelectionOf(run.State.Pinned))
	if err != nil {
		return nil, err
	}
	var recorded []engine.Event
	err = s.Records.Backend(run.State).Runs.Append(ctx, run, func(state *engine.State) ([]engine.Event, error) {
		events, err := decide(engine.Decider{By: s.decider(), How: s.How, At: now}, state)
		if err != nil {
			return nil, invalid.Errorf("run %s: %w", state.ID, err)
		}
		for i, event := range events {
			// A grant says how it was given itself.
			if event.By != "" && event.Grant == nil {
				events[i].How = s.How
			}
		}
		recorded = events
		return events, nil
	})
	return recorded, err
}

func (s *Service) decide(ctx context.Context, id string, decide decision) (*Run, error) {
	run, err := s.Records.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if _, err := s.record(ctx, run, decide); err != nil {
		return nil, err
	}
	return s.describe(ctx, run), nil
}

// Approve grants writes from the run's recorded list, and returns those that
// it granted. how names the front end for the audit trail.
func (s *Service) Approve(ctx context.Context, id, how string, choice engine.Choice) (*Run, []Write, error) {
	run, err := s.Records.loadAbridged(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	var grants []engine.Event
	if run.State.Pinned.Fleet != nil {
		grants, err = s.Via(how).approveFleet(ctx, run, choice)
	} else {
		grants, err = s.Via(how).record(ctx, run, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
			return d.Approve(state, choice)
		})
	}
	if err != nil {
		return nil, nil, err
	}
	return s.describe(ctx, run), writesOf(grants, Approved), nil
}

// Reject voids the run's grants, and stops it if a process is driving it.
func (s *Service) Reject(ctx context.Context, id, reason string) (*Run, error) {
	return s.RejectList(ctx, id, "", reason)
}

// RejectList is Reject, but only while the run waits on the list with that digest. An empty one stands for any.
func (s *Service) RejectList(ctx context.Context, id, list, reason string) (*Run, error) {
	offers, err := s.Records.offerTest(ctx, id, list)
	if err != nil {
		return nil, err
	}
	run, err := s.decide(ctx, id, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		if !offers(state) {
			return nil, fmt.Errorf("%w, so nothing was rejected; the run is %s", engine.ErrListChanged, state.Status)
		}
		if state.Status == engine.Draft && state.Preview == nil {
			return nil, errors.New("there is nothing to reject: it is a draft that has not been run")
		}
		return d.Reject(state, reason)
	})
	if err != nil || run.State.Pinned.Fleet == nil {
		return run, err
	}
	if err := s.rejectMembers(ctx, run.State, reason); err != nil {
		return nil, err
	}
	return s.Records.Show(ctx, run.ID)
}

// offerTest gives the test of whether a run waits on a list. It reads a fleet's members
// beforehand, since the test is made while the run's own log is locked.
func (r *Records) offerTest(ctx context.Context, id, list string) (func(*engine.State) bool, error) {
	if list == "" {
		return func(*engine.State) bool { return true }, nil
	}
	run, err := r.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.State.Pinned.Fleet == nil {
		return func(state *engine.State) bool { return state.Offers(list) }, nil
	}
	members, err := r.Members(ctx, run.State)
	return func(state *engine.State) bool { return state.Merged(members).Offers(list) }, err
}

// Answer answers the question at step, or the run's only one.
func (s *Service) Answer(ctx context.Context, id, step, text string) (*Run, error) {
	id, step, err := s.memberAt(ctx, id, step, func(member *engine.State) bool { return len(member.Questions()) > 0 })
	if err != nil {
		return nil, err
	}
	return s.decide(ctx, id, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		return d.Answer(state, step, text)
	})
}

// Answerable reports whether the question at step can still be answered.
func (s *Service) Answerable(ctx context.Context, id, step string) (bool, error) {
	run, err := s.Records.Show(ctx, id)
	if err != nil {
		return false, err
	}
	now, err := s.Records.Now(servers.SelectionOf(run.State.Pinned))
	return slices.ContainsFunc(run.Questions, func(q *engine.Question) bool {
		return q.Step == step && (q.Deadline.IsZero() || q.Deadline.After(now))
	}), err
}

// Settle records what a person found of a write in doubt, or that they released what was held.
func (s *Service) Settle(ctx context.Context, id, step string, outcome engine.Outcome) (*Run, error) {
	if !slices.Contains([]engine.Outcome{engine.Applied, engine.NotApplied, engine.Released}, outcome) {
		return nil, invalid.Errorf("settle takes applied, not-applied or released, not %q", outcome)
	}
	id, step, err := s.memberAt(ctx, id, step, (*engine.State).LeftBehind)
	if err != nil {
		return nil, err
	}
	return s.claim(ctx, id, func(run *checkpoints.Run) error {
		_, err := s.record(ctx, run, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
			return d.Settle(state, step, outcome)
		})
		if err != nil || run.State.Status.Final() {
			return err
		}
		// Record the status that the run has now, which its last driver could not.
		_, err = s.record(ctx, run, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
			return state.SyncStatus(d.At), nil
		})
		return err
	})
}

// cancelRetry is how often Cancel looks whether the run's driver has stopped.
const cancelRetry = 100 * time.Millisecond

// Cancel restores and ends a run. If another process is driving it, that one
// does so, and Cancel waits for it.
func (s *Service) Cancel(ctx context.Context, id string, options backend.DriveOptions) (*Run, error) {
	run, err := s.decide(ctx, id, engine.Decider.Cancel)
	if err != nil && ctx.Err() == nil && !invalid.Is(err) {
		// A cancel that cannot be recorded, as on a full disk, still restores.
		run, _ = s.Restore(ctx, id, options)
		return run, err
	}
	if err != nil {
		return nil, err
	}
	if err := s.CancelMembers(ctx, run.State); err != nil {
		return nil, err
	}
	for {
		run, err := s.Restore(ctx, id, options)
		if !errors.Is(err, ErrDriven) {
			return run, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(cancelRetry):
		}
	}
}
