// Package app wires the services together. It holds no rule of its own but
// one: whether a run happens on this machine or on Temporal.
package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/user"
	"time"

	"nmcp/internal/assistant"
	"nmcp/internal/backend"
	"nmcp/internal/backend/local"
	"nmcp/internal/backend/temporal"
	"nmcp/internal/building"
	"nmcp/internal/building/equipment"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/building/station"
	"nmcp/internal/chat"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/fleet"
	"nmcp/internal/library"
	"nmcp/internal/playtest"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/setup"
	"nmcp/internal/watcher"
	"nmcp/internal/workspace"
)

// Options is what the global flags and the front end say.
type Options struct {
	ConfigFile, EnvFile string
	// Home, if set, stands in for NMCP_HOME.
	Home string
	servers.Selection
	// Confined is set where plans come from a page, and so may read few files and no secret.
	Confined bool
	Version  string
	// Verbose gets a copy of the log.
	Verbose io.Writer
	// Warn is told of what is odd in the config or a connection, which belong to no one request.
	Warn     func(string)
	Progress func(connect.Progress)
	Elicit   func(context.Context, connect.Question) (connect.Answer, error)
	// Watch starts a watcher with the first hold. The program must then act on watcher.Command.
	Watch bool
	// KeepRunning, if set, keeps the process from being suspended until done is called.
	KeepRunning func() (done func())

	// configText, if set, stands in for the contents of the config file.
	configText []byte
	// model, if set, stands in for the configured one.
	model *backend.Model
}

// App is one process's services. They open the config, the database and the
// servers when those are first needed, and are safe for concurrent use.
type App struct {
	Records   *runs.Records
	Plans     *runs.Plans
	Runs      *runs.Service
	Tools     *runs.Tools
	Library   *library.Library
	Fleets    *fleet.Service
	Schedules backend.Schedules
	Chat      *chat.Service
	Notes     *chat.Notes
	Setup     *setup.Service
	Doctor    *setup.Doctor
	Monitor   *setup.Monitor
	Sites     *station.Sites
	Equipment *equipment.Service
	Simulator *station.Simulator
	Exports   *station.Exports
	Tests     *playtest.Runner

	ProjectNames *runs.ProjectNames

	options      Options
	workspace    *workspace.Workspace
	environments *servers.Environments
	// salvaged stands in for environments in a restore, if the config has a fault.
	salvaged  *servers.Environments
	temporal  *temporal.Client
	localRuns *local.Runs
	// watcher is nil unless Options.Watch is set.
	watcher *watcher.Client
}

// New opens nothing yet.
func New(options Options) *App { return newApp(options, nil) }

// newApp takes a config that stands in for the user's, or nil.
func newApp(options Options, fixed *config.Config) *App {
	building.Install()
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	w := workspace.New(workspace.Options{
		ConfigFile: options.ConfigFile, EnvFile: options.EnvFile, Home: options.Home,
		Config: fixed, ConfigText: options.configText, Verbose: options.Verbose, Warn: options.Warn,
	})
	a := &App{options: options, workspace: w}
	a.temporal = &temporal.Client{Config: w.Config, Log: w.Log}
	a.Simulator = &station.Simulator{StateDir: w.StateDir}
	a.Exports = &station.Exports{StateDir: w.StateDir, Version: options.Version}
	a.environments, a.salvaged = a.newEnvironments(w.Config), a.newEnvironments(w.ServersConfig)
	if options.Watch {
		a.watcher = &watcher.Client{Settings: a.watcherSettings, Warn: options.Warn}
	}
	a.Sites = &station.Sites{Environments: a.environments, Simulator: a.Simulator, Config: w.Config, Version: options.Version}
	a.Library = &library.Library{Config: w.Config, Confined: options.Confined}

	own := a.wireRuns(w.Store, w.HasStore, operator())
	a.Records, a.Plans, a.Runs, a.Fleets = own.Records, own.Plans, own.Runs, own.Service
	a.localRuns = own.localRuns
	a.Tools = &runs.Tools{Records: a.Records}
	a.ProjectNames = &runs.ProjectNames{StateDir: w.StateDir}
	a.Schedules = temporal.Schedules{Client: a.temporal}
	a.Notes = &chat.Notes{StateDir: w.StateDir, Selection: options.Selection, ServerNames: a.realServerNames}
	a.Chat = &chat.Service{
		Records: a.Records, Plans: a.Plans, Runs: a.Runs, Library: a.Library, Notes: a.Notes, Config: w.Config,
		DescribeSite: niagara.DescribeSite, CheckTargets: station.CheckORDs,
	}
	a.Setup = &setup.Service{Workspace: w, ConnectOptions: a.connectOptions, Reload: a.reload, Records: a.Records, MoveNotes: a.Notes.Move}
	a.Monitor = &setup.Monitor{Records: a.Records}
	a.Equipment = &equipment.Service{
		Records: a.Records, Plans: a.Plans, Library: a.Library, Sites: a.Sites, Config: w.Config,
		ConfigFile: a.Setup.ConfigFile, NameSiteFile: a.Setup.NameSiteFile, Sleep: time.Sleep,
	}
	a.Doctor = &setup.Doctor{Workspace: w, Records: a.Records}
	a.Tests = &playtest.Runner{Library: a.Library, NewServices: a.testServices, Version: options.Version}
	return a
}

func (a *App) newEnvironments(settings func() (*config.Config, error)) *servers.Environments {
	return &servers.Environments{
		Config: settings, Options: a.connectOptions, SimulatorURL: sim.URL, Exports: a.Exports.Open,
		Simulator: func() (servers.Simulator, error) { return a.Simulator.Station() },
	}
}

func operator() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

func (a *App) connectOptions(settings *config.Config) connect.Options {
	return connect.Options{
		Version: a.options.Version, Log: a.workspace.Log(), Getenv: settings.Getenv, StateDir: settings.StateDir,
		Progress: a.options.Progress, Elicit: a.options.Elicit, Notice: a.options.Warn, Vendor: niagara.Vendor(),
	}
}

func (a *App) realServerNames(ctx context.Context) ([]string, error) {
	return a.Records.Backends("", false).Servers.Names(ctx, servers.Selection{})
}

// reload has later work read the config again. A run that is under way keeps its servers and policy until it stops.
func (a *App) reload() {
	a.workspace.Reload()
	if underWay, err := a.Records.UnderWay(); err == nil && len(underWay) == 0 {
		a.environments.Close()
	}
}

// Assistant gives what a model may do by itself. It has to be closed before the App is.
// onStop, which may be nil, is shown each run as it stops.
func (a *App) Assistant(onStop func(*runs.Run)) (*assistant.Assistant, error) {
	// A fault in the config quotes its line, so it is for the person who starts the server.
	if _, err := a.workspace.Config(); err != nil {
		return nil, err
	}
	own := a.wireRuns(a.workspace.Store, a.workspace.HasStore, "an assistant of "+a.Records.Operator)
	return assistant.New(own.Runs.Via("assistant"), a.Notes, onStop), nil
}

func (a *App) testServices(options playtest.BenchOptions) *playtest.Services {
	selection := servers.Selection{Simulated: true, SiteFile: options.SiteFile}
	bench := newApp(Options{Home: options.Home, Selection: selection, Version: a.options.Version, model: &options.Model}, options.Config)
	bench.environments.Fixed = options.Environment
	return &playtest.Services{Runs: bench.Runs, Simulator: bench.Simulator, Close: bench.Close}
}

// Close ends the connections and closes the files.
func (a *App) Close() {
	a.environments.Close()
	a.salvaged.Close()
	a.temporal.Close()
	a.Simulator.Close()
	a.Exports.Close()
	a.workspace.Close()
}
