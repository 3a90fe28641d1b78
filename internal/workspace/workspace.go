// Package workspace is one process's access to the config, the database and
// the log. Each is opened when it is first needed.
package workspace

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/invalid"
)

// Options says where the config and the state folder are.
type Options struct {
	ConfigFile, EnvFile string
	// Home, if set, stands in for NMCP_HOME.
	Home string
	// Config, if set, stands in for any file.
	Config *config.Config
	// ConfigText, if set, stands in for the contents of the config file.
	ConfigText []byte
	// Verbose gets a copy of the log.
	Verbose io.Writer
	// Warn is told of what is odd in the config, each time that it is read.
	Warn func(string)
}

// Workspace is safe for concurrent use.
type Workspace struct {
	options Options
	current atomic.Pointer[loaded]
	store   func() (*checkpoints.Store, error)
	// variables holds the secrets that were typed where there is no keyring.
	variables sync.Map

	mu      sync.Mutex
	closers []io.Closer
}

// loaded is one reading of the config, with the log that masks its secrets.
type loaded struct {
	config  func() (*config.Config, error)
	servers func() (*config.Config, error)
	log     func() *slog.Logger
}

// New opens nothing yet.
func New(options Options) *Workspace {
	w := &Workspace{options: options}
	w.store = sync.OnceValues(w.openStore)
	w.Reload()
	return w
}

// Reload has the config read again when it is next needed.
func (w *Workspace) Reload() {
	w.current.Store(&loaded{config: sync.OnceValues(w.loadConfig), servers: sync.OnceValues(w.loadServers), log: sync.OnceValue(w.openLog)})
}

// Config is the config as it was last read.
func (w *Workspace) Config() (*config.Config, error) { return w.current.Load().config() }

// ServersConfig is Config, or the servers that can be read from a config that has a fault. It is for restores.
func (w *Workspace) ServersConfig() (*config.Config, error) { return w.current.Load().servers() }

// Log is the log in the state folder.
func (w *Workspace) Log() *slog.Logger { return w.current.Load().log() }

// Store is the database of runs.
func (w *Workspace) Store() (*checkpoints.Store, error) { return w.store() }

// ConfigOptions says how the config is loaded.
func (w *Workspace) ConfigOptions() config.Options {
	return config.Options{File: w.options.ConfigFile, EnvFile: w.options.EnvFile, Getenv: w.getenv, Text: w.options.ConfigText}
}

// SetVariable sets a variable that the config can refer to, for this process alone.
func (w *Workspace) SetVariable(name, value string) { w.variables.Store(name, value) }

// UnsetVariable undoes SetVariable.
func (w *Workspace) UnsetVariable(name string) { w.variables.Delete(name) }

// Variables gives what SetVariable has set.
func (w *Workspace) Variables() map[string]string {
	variables := map[string]string{}
	for name, value := range w.variables.Range {
		variables[name.(string)] = value.(string)
	}
	return variables
}

func (w *Workspace) getenv(name string) (string, bool) {
	if name == "NMCP_HOME" && w.options.Home != "" {
		return w.options.Home, true
	}
	if value, isSet := w.variables.Load(name); isSet {
		return value.(string), true
	}
	return os.LookupEnv(name)
}

func (w *Workspace) loadConfig() (*config.Config, error) {
	if w.options.Config != nil {
		return w.options.Config, nil
	}
	settings, err := config.Load(w.ConfigOptions())
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	for _, warning := range settings.Warnings {
		w.options.Warn(warning.Headline())
	}
	return settings, nil
}

func (w *Workspace) loadServers() (*config.Config, error) {
	if settings, err := w.Config(); err == nil {
		return settings, nil
	}
	settings, err := config.LoadServers(w.ConfigOptions())
	return settings, invalid.Wrap(err)
}

// Policy is the config's rules.
func (w *Workspace) Policy() (approvals.Policy, error) {
	settings, err := w.Config()
	if err != nil {
		return nil, err
	}
	var policy approvals.Policy
	for _, rule := range settings.Policy {
		policy = append(policy, approvals.Rule{Match: rule.Match, Action: approvals.Action(rule.Action), Reason: rule.Reason})
	}
	return policy, nil
}

// StateDir does not depend on the config, so that a broken config hides no held point.
func (w *Workspace) StateDir() (string, error) {
	_, dir, err := config.Folders(w.ConfigOptions())
	return dir, err
}

func (w *Workspace) openStore() (*checkpoints.Store, error) {
	dir, err := w.StateDir()
	if err != nil {
		return nil, err
	}
	store, err := checkpoints.Open(dir)
	if err != nil {
		return nil, err
	}
	w.closeLater(store)
	return store, nil
}

// HasStore reports whether there is a database yet, without making one.
func (w *Workspace) HasStore() bool {
	dir, err := w.StateDir()
	if err != nil {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, "nmcp.db"))
	return err == nil
}

func (w *Workspace) openLog() *slog.Logger {
	settings, err := w.ServersConfig()
	if err != nil || w.options.Config != nil {
		return slog.New(slog.DiscardHandler)
	}
	log, closer := connect.NewLog(settings.StateDir, w.options.Verbose, settings.Secrets())
	w.closeLater(closer)
	return log
}

func (w *Workspace) closeLater(closer io.Closer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closers = append(w.closers, closer)
}

// Close closes the database and the log.
func (w *Workspace) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, closer := range w.closers {
		closer.Close()
	}
	w.closers = nil
}
