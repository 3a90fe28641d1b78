package app

import (
	"context"

	"nmcp/checkpoints"
	"nmcp/internal/backend"
	"nmcp/internal/backend/local"
	"nmcp/internal/backend/temporal"
	"nmcp/internal/building/names"
	"nmcp/internal/fleet"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
)

// wiredRuns is the services for runs on one database, in one person's name.
type wiredRuns struct {
	*fleet.Service
	localRuns    *local.Runs
	temporalRuns *temporal.Runs
}

func (a *App) localServers(operator string) *local.Servers {
	return &local.Servers{
		Environments: a.environments, Config: a.workspace.Config, Policy: a.workspace.Policy,
		Store: a.workspace.Store, Model: a.model, Sites: a.Sites, Operator: operator,
	}
}

// model is the one that answers a plan's questions on this machine.
func (a *App) model() (backend.Model, error) {
	if a.options.model != nil {
		return *a.options.model, nil
	}
	settings, err := a.workspace.Config()
	if err != nil {
		return backend.Model{}, err
	}
	return local.ConfiguredModel(settings)
}

// restorer is localServers, with only the servers of a config that has a fault.
func (a *App) restorer(operator string) *local.Servers {
	restorer := a.localServers(operator)
	if _, err := a.workspace.Config(); err != nil {
		restorer.Environments, restorer.Config = a.salvaged, a.workspace.ServersConfig
	}
	return restorer
}

func (a *App) wireRuns(store func() (*checkpoints.Store, error), hasStore func() bool, operator string) wiredRuns {
	fleets := &fleet.Service{}
	localServers := a.localServers(operator)
	localRuns := &local.Runs{
		Store: store, HasStore: hasStore, Log: a.workspace.Log, Servers: localServers, Fleets: fleets,
		Restorer: func() *local.Servers { return a.restorer(operator) }, KeepRunning: a.options.KeepRunning,
	}
	if a.watcher != nil {
		localRuns.Watcher = a.watcher
	}
	temporalServers := &temporal.Servers{Client: a.temporal, Store: store, Local: localServers}
	temporalRuns := &temporal.Runs{Client: a.temporal, Store: store, Operator: operator, Local: localRuns}
	choose := func(id string, inProcess bool) backend.Backend {
		if a.onTemporal(store, id, inProcess) {
			return backend.Backend{Servers: temporalServers, Runs: temporalRuns}
		}
		return backend.Backend{Servers: localServers, Runs: localRuns}
	}
	fleets.Records = &runs.Records{
		Backends: choose, Store: store, HasStore: hasStore, Now: a.environments.Now,
		Selection: a.options.Selection, Operator: operator, Version: a.options.Version,
	}
	fleets.Plans = &runs.Plans{Records: fleets.Records, Library: a.Library, Names: names.Resolver{}}
	fleets.Runs = &runs.Service{Records: fleets.Records, Plans: fleets.Plans}
	return wiredRuns{Service: fleets, localRuns: localRuns, temporalRuns: temporalRuns}
}

// onTemporal is the one place that decides where a run happens. A run stays
// where it began. A new one, or a draft, goes where the config says, unless it is simulated or on exports.
func (a *App) onTemporal(open func() (*checkpoints.Store, error), id string, inProcess bool) bool {
	if id != "" {
		// A database that cannot be read is reported by whichever back end tries it next.
		store, err := open()
		if err != nil {
			return false
		}
		origin, err := store.Origin(id)
		switch {
		case err != nil || origin.Mirrored:
			return origin.Mirrored
		case origin.Started:
			return false
		}
		inProcess = origin.Simulated || isOnExports(store, id)
	}
	if inProcess {
		return false
	}
	settings, err := a.workspace.Config()
	return err == nil && settings.Temporal != nil
}

// isOnExports is for a draft, whose log is short.
func isOnExports(store *checkpoints.Store, id string) bool {
	draft, err := store.Load(id)
	return err == nil && draft.State.Pinned.Exports != nil
}

// Work drives the runs of this machine's site on Temporal until ctx ends.
func (a *App) Work(ctx context.Context, ready func(backend.WorkerInfo)) error {
	if a.options.Selection != (servers.Selection{}) {
		return invalid.Errorf("a worker serves every server of its config, so it goes with none of --sim, --trends, --server and --site")
	}
	policy, err := a.workspace.Policy()
	if err != nil {
		return err
	}
	stateDir, err := a.workspace.StateDir()
	if err != nil {
		return err
	}
	open := func(store *checkpoints.Store, operator string) (*temporal.Runs, backend.Fleets) {
		wired := a.wireRuns(func() (*checkpoints.Store, error) { return store, nil }, func() bool { return true }, operator)
		return wired.temporalRuns, wired.Service
	}
	worker := &temporal.Worker{Client: a.temporal, Site: a.localServers(a.Records.Operator), Policy: policy, StateDir: stateDir, Open: open}
	return worker.Serve(ctx, ready)
}
