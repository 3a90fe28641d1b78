package runs

import (
	"cmp"
	"context"
	"maps"
	"os"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/steps"
)

// Edit is a change to a stored plan. Each part is optional.
type Edit struct {
	// File holds the new text; Text is the new text itself.
	File, Text string
	From       string
	Inputs     Inputs
	// Confirm has every later write wait for a person, whatever policy allows.
	Confirm bool
	// ByModel is set if a model wrote Text.
	ByModel bool
}

// Revise changes a plan. For a run that has started it adds a revision, and
// says what that keeps and what runs again; for a draft the revision is nil.
func (s *Service) Revise(ctx context.Context, id string, edit Edit, options backend.DriveOptions) (*engine.Revision, *Run, error) {
	// A faulty edit must not keep a point overridden, so restoring comes first.
	options.Accept = refuseFleet
	if run, err := s.Restore(ctx, id, options); err != nil {
		return nil, run, err
	}
	var revision *engine.Revision
	run, err := s.claim(ctx, id, func(run *checkpoints.Run) error {
		pinned, err := s.edited(run.State, edit)
		if err != nil {
			return err
		}
		if run.State.Status == engine.Draft {
			return s.reviseDraft(ctx, run, pinned, edit)
		}
		revision, err = s.reviseStarted(ctx, run, pinned, edit)
		return err
	})
	return revision, run, err
}

// WithText is a copy of a run's settings with another text. The playbooks that it used stay as they were pinned.
func WithText(state *engine.State, text string) *engine.Pinned {
	pinned := *state.Pinned
	pinned.Source.Text = keepSecrets(text, pinned.Source.Text)
	pinned.Used = map[string]steps.Source{}
	maps.Copy(pinned.Used, state.Pinned.Used)
	return &pinned
}

func (s *Service) edited(state *engine.State, edit Edit) (*engine.Pinned, error) {
	pinned := WithText(state, cmp.Or(edit.Text, state.Pinned.Source.Text))
	pinned.Confirm = pinned.Confirm || edit.Confirm
	pinned.ModelRevised = pinned.ModelRevised || edit.ByModel
	if edit.File == "" {
		return pinned, nil
	}
	source, err := s.Plans.Library.Source(edit.File)
	pinned.Source, pinned.File = source, ""
	clear(pinned.Used)
	return pinned, err
}

// EngineEdit pairs a run's plan with the one that is to replace it.
func EngineEdit(state *engine.State, pinned *engine.Pinned, plan *steps.Plan) engine.Edit {
	old, _ := steps.Parse(state.Pinned.Source, steps.PinnedLoader(state.Pinned.Used))
	return engine.Edit{Old: old, New: plan, Pinned: pinned}
}

func (s *Service) reviseStarted(ctx context.Context, run *checkpoints.Run, pinned *engine.Pinned, edit Edit) (*engine.Revision, error) {
	checked, err := s.Plans.Pin(ctx, pinned, edit.Inputs, run.State)
	if err != nil {
		return nil, err
	}
	change := EngineEdit(run.State, pinned, checked.Plan)
	change.From = edit.From
	var revision *engine.Revision
	_, err = s.record(ctx, run, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		made, err := d.Revise(state, change)
		if err != nil {
			return nil, err
		}
		revision = made
		return []engine.Event{made.Event}, nil
	})
	return revision, err
}

func (s *Service) reviseDraft(ctx context.Context, run *checkpoints.Run, pinned *engine.Pinned, edit Edit) (err error) {
	switch {
	case edit.From != "":
		err = invalid.Errorf("plan %s has not started, so there is nothing to go again from", run.State.ID)
	case edit.Inputs.Empty():
		// A draft's inputs may still be to come.
		_, err = s.Plans.Check(ctx, CheckOptions{Pinned: pinned, Started: boundDraft(run)})
	default:
		_, err = s.Plans.Pin(ctx, pinned, edit.Inputs, boundDraft(run))
	}
	if err != nil {
		return err
	}
	if pinned.File != "" && edit.Text != "" {
		if err := os.WriteFile(pinned.File, []byte(edit.Text), 0o644); err != nil {
			return err
		}
	}
	return s.Plans.repin(ctx, run, pinned)
}
