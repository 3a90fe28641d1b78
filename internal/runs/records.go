// Package runs holds the use cases of a run, which every front end goes through.
//
// Records reads runs, Plans checks plans and stores them as drafts, and Service
// drives runs and takes a person's decisions. None of them knows where a run
// happens: they ask a backend.Chooser.
package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
)

// The errors that a front end may want to tell apart.
var (
	ErrNoRun  = checkpoints.ErrNoRun
	ErrDriven = checkpoints.ErrDriven
)

// Records reads stored runs. Wherever it takes an ID, a prefix of one will do.
type Records struct {
	Backends backend.Chooser
	Store    func() (*checkpoints.Store, error)
	// HasStore keeps a command that only looks from making a database.
	HasStore func() bool
	// Now is the time on the selected servers: the real one, the simulated one, or the end of the exports.
	Now       func(servers.Selection) (time.Time, error)
	Selection servers.Selection
	// Operator is who the audit trail says is acting.
	Operator string
	Version  string
	// Flags go into the commands that a described run suggests.
	Flags Flags
}

// Backend is where a run happens, or will.
func (r *Records) Backend(state *engine.State) backend.Backend {
	return r.Backends(state.ID, state.Pinned.InProcess())
}

// Selected is where new runs on the selected servers happen.
func (r *Records) Selected() backend.Backend { return r.Backends("", r.Selection.InProcess()) }

// find gives the whole ID of a run, whose record is then up to date.
func (r *Records) find(ctx context.Context, prefix string) (*checkpoints.Store, string, error) {
	store, err := r.Store()
	if err != nil {
		return nil, "", err
	}
	// A run that the database lacks is looked for where new ones go.
	known, _ := store.Find(prefix)
	id, err := r.Backends(known, r.Selection.InProcess()).Runs.Find(ctx, prefix)
	return store, id, err
}

// Load reads a run's log.
func (r *Records) Load(ctx context.Context, prefix string) (*checkpoints.Run, error) {
	store, id, err := r.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return store.Load(id)
}

// CheckSelection refuses --sim, --trends and --server where they contradict what a run was made for.
func (r *Records) CheckSelection(state *engine.State) error {
	server := r.Selection.Server
	switch {
	case r.Selection.OnExports() && state.Pinned.Exports == nil:
		return invalid.Errorf("plan %s is not for trend exports, so --trends cannot apply to it; run its file with --trends", state.ID)
	case r.Selection.OnExports() && wholePath(r.Selection.Exports.Path) != state.Pinned.Exports.Path:
		return invalid.Errorf("plan %s is for the trend exports at %s, so --trends cannot move it to others; start a new run on those", state.ID, state.Pinned.Exports.Path)
	case r.Selection.Simulated && !state.Pinned.InProcess():
		return invalid.Errorf("plan %s is for a real server, so --sim cannot apply to it; to rehearse it, run its file with --sim", state.ID)
	case server != "" && state.Status != engine.Draft && !isFor(state, server):
		return invalid.Errorf("run %s has started, so --server cannot move it to %s", state.ID, server)
	}
	return nil
}

// isFor reports whether a run is confined or bound to the server, or is a fleet that has it.
func isFor(state *engine.State, server string) bool {
	if fleet := state.Pinned.Fleet; fleet != nil {
		return slices.ContainsFunc(fleet.Members, func(member engine.Member) bool { return member.Server == server })
	}
	if state.Preview != nil && slices.ContainsFunc(state.Preview.Writes, func(w *approvals.Write) bool { return w.Server == server }) {
		return true
	}
	_, bound := state.Servers[server]
	return bound || server == state.Pinned.Server
}

// Show describes a run.
func (r *Records) Show(ctx context.Context, id string) (*Run, error) {
	run, err := r.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	described := r.Describe(ctx, run.State)
	if run.State.Status == engine.Draft && run.State.Pinned.File != "" {
		if source, err := currentSource(ctx, run.State); err == nil {
			described.Plan = source.Text
		}
	}
	return described, nil
}

// Glance is Show, but quick for a long run that has stopped, whose State it abridges.
func (r *Records) Glance(ctx context.Context, id string) (*Run, error) {
	store, id, err := r.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if run := r.abridged(ctx, store, id); run != nil {
		return run, nil
	}
	return r.Show(ctx, id)
}

// abridged is nil wherever the whole log has to be read, which reports any fault.
func (r *Records) abridged(ctx context.Context, store *checkpoints.Store, id string) *Run {
	short, _ := store.Abridged(id)
	if short == nil {
		return nil
	}
	run := r.Describe(ctx, short.State)
	run.Omitted = short.Omitted
	return run
}

// loadAbridged is Load, but gives the short form of a run that has one.
func (r *Records) loadAbridged(ctx context.Context, prefix string) (*checkpoints.Run, error) {
	store, id, err := r.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if short, _ := store.Abridged(id); short != nil {
		return short, nil
	}
	return store.Load(id)
}

// correctStatus gives a run whose driver has died the status that it could not record. It reports whether one is alive.
func (r *Records) correctStatus(state *engine.State) (driven bool) {
	if state.Status != engine.Running {
		return false
	}
	if state.ID != "" && r.Backend(state).Runs.Driven(state.ID) {
		return true
	}
	for _, event := range state.SyncStatus(state.Updated) {
		state.Apply(event)
	}
	return false
}

// Members reads the runs of a fleet.
func (r *Records) Members(ctx context.Context, fleet *engine.State) ([]*engine.State, error) {
	members := fleet.Pinned.Fleet.Members
	states := make([]*engine.State, len(members))
	errs := backend.InParallel(len(members), backend.MaxParallel, func(i int) error {
		run, err := r.Load(ctx, members[i].ID)
		if err != nil {
			return err
		}
		r.correctStatus(run.State)
		states[i] = run.State
		return nil
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return states, nil
}
