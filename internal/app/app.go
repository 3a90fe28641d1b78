// Package app holds the use cases. Every front end goes through them, so a
// rule about plans, runs or approvals is stated here once.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"sync/atomic"

	"nmcp/checkpoints"
	"nmcp/internal/building"
	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/diag"
	"nmcp/internal/remote"
	"nmcp/internal/servers"
)

// Options is what the global flags and the front end say.
type Options struct {
	ConfigFile, EnvFile string
	// Server picks the server for tools whose step names none.
	Server    string
	Simulated bool
	// SiteFile, if set, stands in for the server's site setting.
	SiteFile string
	// Confined is set where plans come from a page: they read no local file
	// outside the playbooks folder, and only a playbook reads a secret.
	Confined bool
	// Home, if set, stands in for NMCP_HOME.
	Home    string
	Version string
	// Verbose gets a copy of the log.
	Verbose io.Writer
	// Warn is told of what is odd but stops nothing.
	Warn func(string)
	// Inform is told how a file was understood.
	Inform func(string)
	// Temporal connects to a Temporal server. Without it the config's temporal key has no effect.
	Temporal func(config.Temporal, *slog.Logger) (remote.Service, error)
	// Member is told how each run of a fleet has stopped.
	Member   func(Member)
	Progress func(connect.Progress)
	Elicit   func(context.Context, connect.Question) (connect.Answer, error)
}

// App is one process's access to the config, the database and the servers.
// Each is opened when it is first needed. It is safe for concurrent use.
type App struct {
	options  Options
	operator string
	settings atomic.Pointer[settings]
	store    func() (*checkpoints.Store, error)
	station  func() (*sim.Station, error)
	link     *link

	// configuring is held while the config file is being changed.
	configuring sync.Mutex
	// unkept holds, by variable, the secrets that were typed where there is no keyring.
	unkept sync.Map

	mu      sync.Mutex
	worlds  map[worldKey]*world
	closers []io.Closer
}

// New opens nothing yet.
func New(options Options) *App {
	building.Install()
	a := &App{options: options, operator: operator(), link: &link{}, worlds: map[worldKey]*world{}}
	if a.options.Warn == nil {
		a.options.Warn = func(string) {}
	}
	a.store, a.station = sync.OnceValues(a.openStore), sync.OnceValues(a.openStation)
	a.forgetSettings()
	return a
}

// settings is one reading of the config, with the log that masks its secrets.
type settings struct {
	config func() (*config.Config, error)
	log    func() *slog.Logger
}

func (a *App) forgetSettings() {
	a.settings.Store(&settings{sync.OnceValues(a.loadConfig), sync.OnceValue(a.openLog)})
}

func (a *App) config() (*config.Config, error) { return a.settings.Load().config() }

func (a *App) log() *slog.Logger { return a.settings.Load().log() }

func operator() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

func (a *App) getenv(name string) (string, bool) {
	if name == "NMCP_HOME" && a.options.Home != "" {
		return a.options.Home, true
	}
	if secret, typed := a.unkept.Load(name); typed {
		return secret.(string), true
	}
	return os.LookupEnv(name)
}

func (a *App) configOptions() config.Options {
	return config.Options{File: a.options.ConfigFile, EnvFile: a.options.EnvFile, Getenv: a.getenv}
}

func (a *App) loadConfig() (*config.Config, error) {
	loaded, err := config.Load(a.configOptions())
	if err != nil {
		return nil, Invalid(err)
	}
	for _, warning := range loaded.Warnings {
		a.options.Warn(warning.Headline())
	}
	return loaded, nil
}

// stateDir does not depend on the config, so that a broken config hides no held point.
func (a *App) stateDir() (string, error) {
	_, dir, err := config.Folders(a.configOptions())
	return dir, err
}

func (a *App) openStore() (*checkpoints.Store, error) {
	dir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	store, err := checkpoints.Open(dir)
	if err == nil {
		a.closeLater(store)
	}
	return store, err
}

// hasStore reports whether there is a database yet, without making one.
func (a *App) hasStore() bool {
	dir, err := a.stateDir()
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "nmcp.db"))
	}
	return err == nil
}

func (a *App) openLog() *slog.Logger {
	loaded, err := a.config()
	if err != nil {
		return slog.New(slog.DiscardHandler)
	}
	log, closer := connect.NewLog(loaded.StateDir, a.options.Verbose, loaded.Secrets())
	a.closeLater(closer)
	return log
}

func (a *App) closeLater(closer io.Closer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, closer)
}

// Close ends the connections and closes the files.
func (a *App) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.worlds {
		w.pool.Close()
	}
	for _, closer := range a.closers {
		closer.Close()
	}
	a.worlds, a.closers = map[worldKey]*world{}, nil
}

type invalidError struct{ error }

func (e invalidError) Unwrap() error { return e.error }

// Invalid marks an error as the fault of a plan, an input, the config or the usage.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}

func invalidf(format string, args ...any) error { return Invalid(fmt.Errorf(format, args...)) }

// IsInvalid reports whether the user has something to mend before trying again.
func IsInvalid(err error) bool {
	_, marked := errors.AsType[invalidError](err)
	_, diagnosed := errors.AsType[diag.List](err)
	_, misconfigured := errors.AsType[*servers.ConfigError](err)
	return marked || diagnosed || misconfigured || errors.Is(err, checkpoints.ErrNoRun) || errors.Is(err, checkpoints.ErrAmbiguous)
}
