// Package chat turns a request in words into a draft plan, keeps conversations
// and notes, and holds the rules for a plan that a model wrote.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/runs"
	"nmcp/planner"
	"nmcp/schemas"
	"nmcp/steps"
)

// Service has a model write plans.
type Service struct {
	Records *runs.Records
	Plans   *runs.Plans
	Runs    *runs.Service
	Library *library.Library
	Notes   *Notes
	Config  func() (*config.Config, error)
	// DescribeSite gives the prompt's section on a site.
	DescribeSite func(site map[string]any) *planner.Site
	// CheckTargets finds the things that a plan writes to and that its servers do not have.
	CheckTargets func(ctx context.Context, pinned *engine.Pinned, checked *backend.Checked, read ReadFunc) (diag.List, error)
}

// ReadFunc makes one read on a server of the plan.
type ReadFunc = func(ctx context.Context, server string, call schemas.Call) (any, error)

// PlanRequest asks a model for a plan.
type PlanRequest struct {
	Request string
	// From is the ID of a plan to change. A run that can go on is revised, and keeps its finished steps.
	From string
	// File, if set, gets the plan, and a new draft follows it.
	File string
	// Model, if set, stands in for the configured one.
	Model    planner.Model
	Progress func(planner.Progress)
}

// PlanResult is what came of asking: a plan in Run, or else Prose.
type PlanResult struct {
	planner.Result
	Run *runs.Run
	// Revision is set if a run that had started was changed.
	Revision *engine.Revision
	// ReadOnly is set if the plan has no write.
	ReadOnly bool
	// Needs lists the inputs that must be given before it can run.
	Needs []steps.Input
}

// drafter works on one request.
type drafter struct {
	*Service
	PlanRequest
	history []planner.Turn
	// confirm has every write of the plan wait for a person.
	confirm bool
	// last is the plan that the request follows, and revising says that it is to be changed.
	last     *runs.Run
	revising bool
	// separate is set if the plan is not for that run to go on with.
	separate bool
	// extraCheck, if set, finds more faults in a plan that is otherwise valid.
	extraCheck func(*steps.Plan) diag.List

	// valid is the last plan that was found valid, and inPlace is set if it is a revision of last.
	valid   *steps.Plan
	inPlace bool
}

// Plan has the model write a plan, and saves it as a draft. It sends no write.
// Beside planner.ErrInvalid, the last draft is saved too.
func (s *Service) Plan(ctx context.Context, request PlanRequest) (PlanResult, error) {
	d := &drafter{Service: s, PlanRequest: request, revising: request.From != ""}
	if d.revising {
		last, err := s.Records.Show(ctx, request.From)
		if err != nil {
			return PlanResult{}, err
		}
		d.last = last
	} else if _, err := os.Stat(request.File); err == nil {
		return PlanResult{}, invalid.Errorf("%s exists already; remove it, name another file, or change its plan with --from ID", request.File)
	}
	result, err := d.plan(ctx)
	if err == nil && d.revising && d.last.List != "" && result.Run != nil && result.Run.ID != d.last.ID {
		// The old list of writes must not stay open to approval beside the plan that changes it.
		_, err = s.Runs.Withdraw(ctx, d.last.ID, result.Run.ID)
	}
	return result, err
}

func (d *drafter) plan(ctx context.Context) (result PlanResult, err error) {
	result.Result, err = d.draft(ctx)
	if result.Plan == "" || ctx.Err() != nil {
		return result, cmp.Or(err, ctx.Err())
	}
	// A plan is stored before its file is written, so that a bad path loses nothing.
	storeErr := d.store(ctx, &result, err == nil)
	if d.File != "" {
		storeErr = errors.Join(storeErr, files.Replace(d.File, []byte(result.Plan), 0o644))
	}
	return result, errors.Join(err, storeErr)
}

// draft has the model write, and stores nothing.
func (d *drafter) draft(ctx context.Context) (outcome planner.Result, err error) {
	if err := planner.CheckRequest(d.Request); err != nil {
		return outcome, invalid.Wrap(err)
	}
	request := planner.Request{
		Text: d.Request, History: d.history, Progress: d.Progress,
		Validate: func(yaml string) (diag.List, error) { return d.validate(ctx, yaml) },
		Look:     func(yaml string) (any, error) { return d.look(ctx, yaml) },
	}
	request.Last, err = d.lastPlan(ctx)
	if err != nil {
		return outcome, err
	}
	request.Playbooks, err = d.playbookPlans(ctx)
	if err != nil {
		return outcome, err
	}
	model, err := d.model(d.Model)
	if errors.Is(err, planner.ErrNoModel) {
		return outcome, fmt.Errorf("%w\n%s", err, playbookHint(request))
	}
	if err != nil {
		return outcome, err
	}
	if err := d.addContext(ctx, &request); err != nil {
		return outcome, err
	}
	outcome, err = planner.Draft(ctx, model, request)
	if errors.Is(err, planner.ErrInvalid) {
		err = invalid.Wrap(err)
	}
	return outcome, err
}

func playbookHint(request planner.Request) string {
	hint := "Playbooks need no model; `nmcp playbooks` lists them"
	if nearest := planner.Nearest(request.Text, request.Playbooks); len(nearest) > 0 {
		hint += ". The nearest: " + strings.Join(nearest, ", ")
	}
	return hint
}

func (d *drafter) source(yaml string) steps.Source {
	return steps.Source{Name: cmp.Or(d.File, "draft"), Text: yaml}
}

// store keeps the plan, as a revision or else as a new draft.
func (d *drafter) store(ctx context.Context, result *PlanResult, isValid bool) (err error) {
	if isValid && d.inPlace {
		edit := runs.Edit{Text: result.Plan, Confirm: d.confirm, ByModel: true}
		result.Revision, result.Run, err = d.Runs.Revise(ctx, d.last.ID, edit, backend.DriveOptions{})
		result.ReadOnly = err == nil && !mayWrite(d.valid)
		return err
	}
	id, err := d.Plans.SaveDraft(runs.Draft{Source: d.source(result.Plan), File: d.File, Request: d.Request, Confirm: d.confirm})
	if err != nil {
		return err
	}
	stored, err := d.Records.Load(ctx, id)
	if err != nil {
		return err
	}
	result.Run = d.Records.Describe(ctx, stored.State)
	if isValid {
		result.ReadOnly = !mayWrite(d.valid)
		result.Needs = d.Plans.Needs(result.Run)
	}
	return nil
}

// Prepare makes a stored plan ready to be driven from a chat or a page. The
// person there has not chosen a model's plan as they have one that they give to
// `nmcp run`, so each of its writes waits for them, whatever policy allows.
func (s *Service) Prepare(ctx context.Context, target runs.Target) (id string, err error) {
	stored, err := s.Records.Load(ctx, target.ID)
	if err != nil {
		return "", err
	}
	target.Confirm = target.Confirm || stored.State.Pinned.ByModel()
	return s.Plans.Prepare(ctx, target)
}
