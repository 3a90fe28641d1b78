package app

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"nmcp/checkpoints"
	"nmcp/internal/backend/local"
	"nmcp/internal/config"
	"nmcp/internal/value"
	"nmcp/internal/watcher"
)

func (a *App) watcherSettings() watcher.Settings {
	settings := watcher.Settings{ConfigFile: a.options.ConfigFile, EnvFile: a.options.EnvFile, Home: a.options.Home, Variables: a.workspace.Variables()}
	if loaded, err := a.workspace.ServersConfig(); err == nil {
		settings.ConfigFile, settings.ConfigText = loaded.File, loaded.Text
	}
	return settings
}

// TakeUpAbandoned has a watcher restore what the dead runs of this machine hold. It does not wait for that.
func (a *App) TakeUpAbandoned(ctx context.Context) {
	// A database that cannot be read is reported with the warning of abandoned holds.
	ids, _ := a.localRuns.Abandoned(ctx)
	if a.watcher == nil || len(ids) == 0 {
		return
	}
	if store, err := a.workspace.Store(); err == nil && a.options.Simulated {
		ids = slices.DeleteFunc(ids, func(id string) bool {
			origin, _ := store.Origin(id)
			return !origin.Simulated
		})
	}
	a.watcher.HandOver(ids)
}

// Watch is the work of a watcher process, which its driver talks to through pipe.
func Watch(ctx context.Context, pipe io.Reader, version string) error {
	return watcher.Serve(ctx, pipe, func(settings watcher.Settings, id string) watcher.Run {
		run := &watchedRun{settings: settings, version: version, rescue: local.Rescue{ID: id}}
		run.app = run.open(settings.ConfigText)
		if dir, err := run.app.workspace.StateDir(); err == nil {
			run.database = filepath.Join(dir, "nmcp.db")
		}
		return run
	})
}

// watchedRun implements watcher.Run.
type watchedRun struct {
	settings watcher.Settings
	version  string
	rescue   local.Rescue
	database string
	// app looks at the database between attempts. Each attempt has an App of its
	// own, and so sees a repaired config or disk, and leaves no connection open.
	app      *App
	adoption *flock.Flock
	// logged is the last failure that went into the log.
	logged string
}

func (r *watchedRun) open(configText []byte) *App {
	s := r.settings
	a := New(Options{ConfigFile: s.ConfigFile, EnvFile: s.EnvFile, Home: s.Home, Version: r.version, configText: configText})
	for name, text := range s.Variables {
		a.workspace.SetVariable(name, text)
	}
	return a
}

func (r *watchedRun) Held() bool {
	if _, err := os.Stat(r.database); err != nil {
		return false
	}
	store, err := r.app.workspace.Store()
	return err != nil || store.MayHold(r.rescue.ID)
}

// Restore tries the config that the driver had, and then the file, if that has changed: it may have a new password.
func (r *watchedRun) Restore(ctx context.Context) error {
	err := r.attempt(ctx, r.settings.ConfigText)
	if err == nil || errors.Is(err, watcher.ErrDriven) {
		return err
	}
	if current, _ := os.ReadFile(r.settings.ConfigFile); len(current) > 0 && !bytes.Equal(current, r.settings.ConfigText) && r.Held() {
		return r.attempt(ctx, current)
	}
	return err
}

func (r *watchedRun) attempt(ctx context.Context, configText []byte) error {
	a := r.open(configText)
	defer a.Close()
	held, err := a.localRuns.Attempt(ctx, &r.rescue, a.reachTimeout())
	switch {
	case errors.Is(err, checkpoints.ErrDriven):
		return watcher.ErrDriven
	case !a.workspace.HasStore():
		// Logging would make the folder again.
	case !held:
		a.workspace.Log().Info("the watcher has restored a run", "id", r.rescue.ID)
	case err.Error() != r.logged:
		r.logged = err.Error()
		a.workspace.Log().Warn("the watcher cannot restore a run yet", "id", r.rescue.ID, "error", err)
	}
	return err
}

// reachTimeout keeps a silent server from spacing the attempts out. A program that has to be started gets longer.
func (a *App) reachTimeout() time.Duration {
	settings, err := a.workspace.ServersConfig()
	if err == nil && slices.ContainsFunc(settings.Servers, func(s config.Server) bool { return s.Transport == config.Stdio }) {
		return time.Minute
	}
	return watcher.LongestPause
}

// Adopt keeps the watchers from piling up when cron fails to restore a run every minute.
// One with other credentials does not stand in for this one, since they may be wrong.
func (r *watchedRun) Adopt() bool {
	store, err := r.app.workspace.Store()
	if err != nil || r.adoption != nil {
		return true
	}
	var entries []config.Server
	if settings, err := r.app.workspace.ServersConfig(); err == nil {
		entries = settings.Servers
	}
	// The key is short enough to give no password away.
	digest := value.Digest(entries)
	r.adoption = store.WatchLock(r.rescue.ID, digest[len(digest)-4:])
	taken, err := r.adoption.TryLock()
	return taken || err != nil
}

func (r *watchedRun) Close() {
	if r.adoption != nil {
		_ = r.adoption.Close()
	}
	r.app.Close()
}
