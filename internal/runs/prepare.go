package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/notice"
	"nmcp/internal/servers"
	"nmcp/steps"
)

// Plans checks plans, and stores them as drafts that are ready to be driven.
type Plans struct {
	Records *Records
	Library *library.Library
	Names   Names
}

// Target is a plan to run or preview, and what it is given.
type Target struct {
	// Name is a file, a playbook's name or a plan ID; ID can only be a plan ID; Source is the plan itself.
	Name, ID string
	Source   *steps.Source
	Inputs   Inputs
	ReadOnly bool
	// Confirm has every write of a new run wait for a person, whatever policy allows.
	Confirm bool
	// Server, if set, confines a new run to that one of the selected servers.
	Server string
	// Exports, if set, stands in for the selected servers of a new run.
	Exports *engine.Exports
}

// Prepare checks a target and stores it, ready to be driven. It calls no tool
// of the plan, and stores nothing if the plan or its inputs are invalid.
func (p *Plans) Prepare(ctx context.Context, target Target) (id string, err error) {
	if target.ID != "" && target.Source == nil && target.Inputs.Empty() && !target.ReadOnly {
		// A run that has started is ready as it is, and its log may be long.
		store, id, err := p.Records.find(ctx, target.ID)
		if err != nil {
			return "", err
		}
		if started, err := store.Started(id); started || err != nil {
			return id, err
		}
	}
	run, pinned, err := p.prepare(ctx, target)
	switch {
	case err != nil:
		return "", err
	case run == nil:
		return p.Create(pinned)
	}
	err = p.repin(ctx, run, pinned)
	return run.State.ID, err
}

// prepare gives the stored run that a target names, if it names one, and what
// is to be pinned. That is nil for a run that has started, whose plan is pinned already.
func (p *Plans) prepare(ctx context.Context, target Target) (run *checkpoints.Run, pinned *engine.Pinned, err error) {
	run, pinned, err = p.resolve(ctx, target)
	if err != nil {
		return nil, nil, err
	}
	if run != nil {
		pinned, err = p.draftOf(ctx, run.State, target)
	}
	if pinned == nil || err != nil {
		return run, nil, err
	}
	if target.Server != "" && target.Exports == nil && run == nil {
		pinned.Server = target.Server
	}
	if target.Exports != nil && run == nil {
		pinned.Simulated, pinned.Exports = false, target.Exports
	}
	pinned.ReadOnly = pinned.ReadOnly || target.ReadOnly
	pinned.Confirm = pinned.Confirm || target.Confirm
	_, err = p.Pin(ctx, pinned, target.Inputs, boundDraft(run))
	return run, pinned, err
}

// boundDraft is the state of a draft that is bound to servers already, by a preview or by the run that it undoes or repeats. Otherwise it is nil.
func boundDraft(draft *checkpoints.Run) *engine.State {
	if draft == nil || len(draft.State.Servers) == 0 {
		return nil
	}
	return draft.State
}

// resolve finds the run that a target names, or else the text of a new one.
func (p *Plans) resolve(ctx context.Context, target Target) (*checkpoints.Run, *engine.Pinned, error) {
	if target.Source != nil {
		return nil, p.New(*target.Source), nil
	}
	if target.ID != "" {
		run, err := p.Records.Load(ctx, target.ID)
		return run, nil, err
	}
	source, err := p.Library.Source(target.Name)
	if err == nil {
		return nil, p.New(source), nil
	}
	if !errors.Is(err, library.ErrNoPlaybook) {
		return nil, nil, err
	}
	run, runErr := p.Records.Load(ctx, target.Name)
	if errors.Is(runErr, ErrNoRun) {
		return nil, nil, invalid.Errorf("%q is not a file or a plan ID, and %w", target.Name, err)
	}
	return run, nil, runErr
}

// New is an unchecked plan, on the selected servers.
func (p *Plans) New(source steps.Source) *engine.Pinned {
	selection := p.Records.Selection
	return &engine.Pinned{Source: source, Used: map[string]steps.Source{}, Server: selection.Server, Simulated: selection.Simulated, Exports: p.selectedExports()}
}

// selectedExports is nil without --trends.
func (p *Plans) selectedExports() *engine.Exports {
	selection := p.Records.Selection
	if !selection.OnExports() {
		return nil
	}
	exports := selection.Exports
	exports.Path = wholePath(exports.Path)
	if selection.SiteFile != "" {
		exports.SiteFile = wholePath(selection.SiteFile)
	}
	return &exports
}

// wholePath lets a plan be taken up in another folder. A path that cannot be made whole is reported when it is opened.
func wholePath(path string) string {
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

// draftOf is a copy of a draft's settings, with the text that its file has now. It is nil if the run is no longer open to change.
func (p *Plans) draftOf(ctx context.Context, state *engine.State, target Target) (*engine.Pinned, error) {
	if err := p.Records.CheckSelection(state); err != nil {
		return nil, err
	}
	if state.Status != engine.Draft || state.Pinned.Fleet != nil {
		if !target.Inputs.Empty() || target.ReadOnly && !state.Pinned.ReadOnly {
			return nil, invalid.Errorf("run %s has started, so its inputs and --read-only are fixed; `nmcp resume %[1]s --file FILE` can change its inputs", state.ID)
		}
		return nil, nil
	}
	server := p.Records.Selection.Server
	followsRun := state.Pinned.Rollback != nil || state.Pinned.Retest != nil
	if server != "" && followsRun && !isFor(state, server) {
		return nil, invalid.Errorf("plan %s keeps to the servers of the run that it undoes or repeats, so --server cannot move it to %s", state.ID, server)
	}
	pinned := *state.Pinned
	pinned.Server = cmp.Or(server, pinned.Server)
	pinned.Exports = cmp.Or(p.selectedExports(), pinned.Exports.AsTheyAreNow())
	pinned.Used = map[string]steps.Source{}
	if pinned.File == "" {
		maps.Copy(pinned.Used, state.Pinned.Used)
		return &pinned, nil
	}
	source, err := currentSource(ctx, state)
	pinned.Source = source
	return &pinned, err
}

// currentSource reads the file that a draft follows.
func currentSource(ctx context.Context, draft *engine.State) (steps.Source, error) {
	source, err := library.ReadSource(draft.Pinned.File)
	if errors.Is(err, os.ErrNotExist) {
		notice.Warnf(ctx, "%s is gone, so plan %s keeps the text that it last had", draft.Pinned.File, draft.ID)
		return draft.Pinned.Source, nil
	}
	return source, err
}

// Pin checks a plan and its inputs, and fills in pinned with all that a run of it depends on.
// started is the run that it replaces or repeats, and is nil for a new one.
func (p *Plans) Pin(ctx context.Context, pinned *engine.Pinned, inputs Inputs, started *engine.State) (*backend.Checked, error) {
	checked, err := p.Check(ctx, CheckOptions{Pinned: pinned, Started: started, ToRun: true})
	if err != nil {
		return nil, err
	}
	for _, warning := range checked.Warnings {
		notice.Warnf(ctx, "%s", warning.Headline())
	}
	if err := p.PinInputs(ctx, pinned, checked.Plan, inputs); err != nil {
		return nil, err
	}
	if checked.SiteErr != nil {
		return nil, checked.SiteErr
	}
	if err := p.resolveNames(ctx, pinned, checked, started); err != nil {
		return nil, err
	}
	pinned.Site = checked.Site
	pinned.Name = cmp.Or(checked.Plan.Name, pinned.Name, library.PlanName(pinned.Source.Name))
	pinned.Nonce = cmp.Or(pinned.Nonce, rand.Text())
	if secrets := checked.Plan.Secrets(); len(secrets) > 0 {
		if err := p.Library.MayReadSecrets(ctx, pinned.Source); err != nil {
			return nil, err
		}
		pinned.Secrets = secrets
	}
	return checked, checked.SecretErr
}

func (p *Plans) pinEvent(pinned *engine.Pinned) (engine.Event, error) {
	// A run on exports is listed and pruned by when it was made, though its own clock stands at their end.
	now, err := p.Records.Now(servers.Selection{Simulated: pinned.Simulated})
	return engine.Event{Kind: engine.KindPinned, At: now, By: p.Records.Operator, Pinned: pinned}, err
}

// Create stores a new draft as it is, and returns its ID.
func (p *Plans) Create(pinned *engine.Pinned) (string, error) { return p.createBound(pinned, nil) }

// createFrom checks and stores a plan that undoes or repeats a run. It is bound to that run's servers from the start.
func (p *Plans) createFrom(ctx context.Context, original *engine.State, pinned *engine.Pinned, inputs Inputs) (string, error) {
	checked, err := p.Pin(ctx, pinned, inputs, original)
	if err != nil {
		return "", err
	}
	if err := checked.SameServers(original.Servers); err != nil {
		return "", err
	}
	return p.createBound(pinned, original.Servers)
}

func (p *Plans) createBound(pinned *engine.Pinned, servers map[string]engine.Binding) (string, error) {
	event, err := p.pinEvent(pinned)
	if err != nil {
		return "", err
	}
	event.Servers = servers
	store, err := p.Records.Store()
	if err != nil {
		return "", err
	}
	run, err := store.Create(event)
	if err != nil {
		return "", err
	}
	return run.State.ID, nil
}

// repin stores a draft's latest text and settings, if there are any.
func (p *Plans) repin(ctx context.Context, draft *checkpoints.Run, pinned *engine.Pinned) error {
	if pinned == nil {
		return nil
	}
	event, err := p.pinEvent(pinned)
	if err != nil {
		return err
	}
	return p.Records.Backend(draft.State).Runs.Append(ctx, draft, func(state *engine.State) ([]engine.Event, error) {
		if state.Status != engine.Draft {
			return nil, fmt.Errorf("run %s has just been started by another process", state.ID)
		}
		return []engine.Event{event}, nil
	})
}

// Draft is a plan to store whether or not it is valid.
type Draft struct {
	Source steps.Source
	// File, if set, is a file that the draft follows. Request is what a model was asked for.
	File, Request string
	Confirm       bool
}

// SaveDraft stores a plan unchecked, and returns its ID.
func (p *Plans) SaveDraft(draft Draft) (string, error) {
	pinned := p.New(draft.Source)
	pinned.Request, pinned.Confirm = draft.Request, draft.Confirm
	pinned.Nonce = rand.Text()
	if plan, _ := steps.Parse(draft.Source, p.Library.Loader(pinned.Used)); plan != nil {
		pinned.Name = plan.Name
	}
	if draft.File != "" {
		absolute, err := filepath.Abs(draft.File)
		if err != nil {
			return "", err
		}
		pinned.File = absolute
	}
	return p.Create(pinned)
}

// Preview lists the writes that a run of the target would make, and sends
// none. A draft keeps the list, so that it can be approved before it is run.
func (p *Plans) Preview(ctx context.Context, target Target) (*Run, error) {
	run, pinned, err := p.prepare(ctx, target)
	if err != nil {
		return nil, err
	}
	if run == nil {
		state := engine.NewState("")
		state.Apply(engine.Event{Kind: engine.KindPinned, Pinned: pinned})
		if _, err := p.Records.Backend(state).Servers.DryRun(ctx, state, backend.Preview); err != nil {
			return nil, err
		}
		return p.Records.Describe(ctx, state), nil
	}
	if run.State.Pinned.Fleet == nil {
		if err := p.previewStored(ctx, run, pinned); err != nil {
			return nil, err
		}
	}
	return p.Records.Describe(ctx, run.State), nil
}

func (p *Plans) previewStored(ctx context.Context, run *checkpoints.Run, pinned *engine.Pinned) error {
	if err := p.repin(ctx, run, pinned); err != nil {
		return err
	}
	where := p.Records.Backend(run.State)
	previewed, err := where.Servers.DryRun(ctx, run.State, backend.Preview)
	if err != nil {
		return err
	}
	return where.Runs.Append(ctx, run, func(state *engine.State) ([]engine.Event, error) {
		if state.Status != engine.Draft {
			return nil, nil
		}
		return previewed, nil
	})
}
