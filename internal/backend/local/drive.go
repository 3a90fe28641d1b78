package local

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"time"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/runner"
	"nmcp/internal/servers"
)

// configure checks a stored plan again, and says how the engine is to go on with it.
func (s *Servers) configure(ctx context.Context, state *engine.State) (engine.Config, error) {
	checked, err := s.Recheck(ctx, state)
	if err != nil {
		return engine.Config{}, err
	}
	policy, err := s.Policy()
	return engine.Config{Plan: checked.Plan, Servers: checked.Servers, Model: checked.Model, Policy: policy, Operator: s.Operator}, err
}

// restoreConfig needs no plan, so a plan that has become invalid keeps nothing held.
func (s *Servers) restoreConfig(state *engine.State) engine.Config {
	return engine.Config{Mode: engine.ModeRestore, Servers: maps.Clone(state.Servers), Operator: s.Operator}
}

// run has the runner drive the engine, with log as the record and this machine's connections for the calls.
func (s *Servers) run(ctx context.Context, log runner.Log, state *engine.State, config engine.Config, options backend.DriveOptions) error {
	driver, release, err := s.driver(log, state, config, options)
	if err != nil {
		return err
	}
	defer release()
	return runner.Drive(ctx, driver)
}

// driver gives all that the runner needs. Call release once the driving is over.
func (s *Servers) driver(log runner.Log, state *engine.State, config engine.Config, options backend.DriveOptions) (_ runner.Driver, release func(), _ error) {
	pinned := *state.Pinned
	if config.Mode == engine.ModeRestore && !state.LeftBehind() {
		// Ending a run that holds nothing makes no call.
		pinned.Secrets, pinned.Exports = nil, nil
	}
	if pinned.InProcess() && pinned.Server == "" && config.Plan != nil {
		pinned.Server = onlyServer(config.Plan.Wanted())
	}
	environment, err := s.Environments.Get(context.Background(), servers.SelectionOf(&pinned))
	if err != nil {
		return runner.Driver{}, nil, err
	}
	caller, err := s.Caller(&pinned, config.Servers)
	if err != nil {
		return runner.Driver{}, nil, err
	}
	release = s.lease(&caller, log, state)
	return runner.Driver{
		Machine:  engine.New(config, state),
		Log:      log,
		Call:     caller.Call,
		Ask:      s.Ask,
		Clock:    runner.Clock{Now: environment.Now, Skip: environment.Skip},
		Attended: options.Attended,
		Observe:  options.OnEvent,
		OnQuestions: func() {
			if options.OnQuestions != nil {
				options.OnQuestions(state.Questions())
			}
		},
	}, release, nil
}

// lease gives the caller the run's sessions, until release is called.
func (s *Servers) lease(caller *servers.Caller, log runner.Log, state *engine.State) (release func()) {
	if _, isDry := log.(noLog); isDry {
		// The run itself may be driven meanwhile.
		caller.Run = rand.Text()
		return func() { caller.Release(servers.EndSession) }
	}
	caller.Run = state.ID
	caller.Pool.TakeUp(state.ID)
	if !state.InSession() {
		// A session that was reserved for it is stale, as when a person goes again from a step.
		caller.Release(servers.EndSession)
	}
	return func() {
		if servers.DisposalOf(state) == servers.EndSession {
			caller.Release(servers.EndSession)
			return
		}
		caller.Pool.Reserve(caller.Run, func() bool { return s.stillWaits(caller.Run) })
	}
}

// stillWaits reports whether a run that halted for a person has not been ended or driven since.
func (s *Servers) stillWaits(id string) bool {
	store, err := s.Store()
	if err != nil {
		return false
	}
	status, err := store.Status(id)
	return err == nil && status.AwaitsPerson()
}

// DryRun implements backend.Servers.
func (s *Servers) DryRun(ctx context.Context, state *engine.State, purpose backend.DryRun) ([]engine.Event, error) {
	config, err := s.configure(ctx, state)
	if err != nil {
		return nil, err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()
	switch {
	case purpose == backend.Preview:
		config.Mode = engine.ModePreview
	case !state.Pinned.ReadOnly:
		return nil, errors.New("a look has to be read-only")
	default:
		defer time.AfterFunc(backend.LookTime, stop).Stop()
	}
	var events []engine.Event
	reads := 0
	keep := func(event engine.Event) {
		events = append(events, event)
		if event.Kind == engine.KindSampled || event.Kind == engine.KindEnded && event.End.Role == engine.RoleRead {
			reads++
		}
		if reads > backend.LookReads {
			stop()
		}
	}
	err = s.run(limited, noLog{}, state, config, backend.DriveOptions{OnEvent: keep})
	return events, errors.Join(err, ctx.Err(), refusal(config, events))
}

// noLog is the log of a dry run, which keeps nothing and holds nothing.
type noLog struct{}

func (noLog) Commit([]engine.Event) ([]engine.Event, error) { return nil, nil }
func (noLog) News() ([]engine.Event, error)                 { return nil, nil }
func (noLog) Free([]string) error                           { return nil }
func (noLog) Reserve(*engine.Reservation) error             { return errors.New("a preview holds nothing") }
