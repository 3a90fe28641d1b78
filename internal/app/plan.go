package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/planner"
	"nmcp/steps"
)

// Planning asks a model for a plan.
type Planning struct {
	Request string
	// From is the ID of a plan to change. A run that can go on is revised, and keeps its finished steps.
	From string
	// File, if set, gets the plan, and a new draft follows it.
	File string
	// Model, if set, stands in for the configured one.
	Model    planner.Model
	Progress func(planner.Progress)
}

// Planned is what came of asking: a plan in Run, or else Prose.
type Planned struct {
	planner.Result
	Run *Run
	// Revision is set if a run that had started was changed.
	Revision *engine.Revision
	// ReadOnly is set if the plan has no write.
	ReadOnly bool
	// Needs lists the inputs that must be given before it can run.
	Needs []steps.Input
}

// drafting is one request at work.
type drafting struct {
	*App
	Planning
	history []planner.Turn
	// last is the plan that the request follows, and revising says that it is to be changed.
	last     *Run
	revising bool
	// apart is set if the plan is not for that run to go on with.
	apart bool
	// also, if set, finds more faults in a plan that is otherwise valid.
	also func(*steps.Plan) diag.List

	// checked is the last plan that was found valid, and inPlace is set if it is a revision of last.
	checked *compiled
	inPlace bool
}

// Plan has the model write a plan, and saves it as a draft. It sends no write.
// Beside planner.ErrInvalid, the last draft is saved too.
func (a *App) Plan(ctx context.Context, asked Planning) (planned Planned, err error) {
	d := &drafting{App: a, Planning: asked, revising: asked.From != ""}
	if d.revising {
		if d.last, err = a.Show(asked.From); err != nil {
			return planned, err
		}
	}
	if _, err := os.Stat(asked.File); err == nil && !d.revising {
		return planned, invalidf("%s exists already; remove it, name another file, or change its plan with --from ID", asked.File)
	}
	return d.plan(ctx)
}

func (d *drafting) plan(ctx context.Context) (planned Planned, err error) {
	planned.Result, err = d.draft(ctx)
	if planned.Plan == "" || ctx.Err() != nil {
		return planned, cmp.Or(err, ctx.Err())
	}
	// A plan is kept before its file is written, so that a bad path loses nothing.
	keepErr := d.keep(ctx, &planned, err == nil)
	if d.File != "" {
		keepErr = errors.Join(keepErr, replaceFile(d.File, []byte(planned.Plan), 0o644))
	}
	return planned, errors.Join(err, keepErr)
}

// draft has the model write, and stores nothing.
func (d *drafting) draft(ctx context.Context) (outcome planner.Result, err error) {
	if err := planner.CheckRequest(d.Request); err != nil {
		return outcome, Invalid(err)
	}
	request := planner.Request{Text: d.Request, History: d.history, Progress: d.Progress,
		Validate: func(yaml string) (diag.List, error) { return d.validate(ctx, yaml) },
		Look:     func(yaml string) (any, error) { return d.look(ctx, yaml) }}
	if request.Last, err = d.lastPlan(); err != nil {
		return outcome, err
	}
	if request.Playbooks, err = d.playbookPlans(); err != nil {
		return outcome, err
	}
	model, err := d.model(d.Model)
	if errors.Is(err, planner.ErrNoModel) {
		hint := "Playbooks need no model; `nmcp playbooks` lists them"
		if nearest := planner.Nearest(request.Text, request.Playbooks); len(nearest) > 0 {
			hint += ". The nearest: " + strings.Join(nearest, ", ")
		}
		err = fmt.Errorf("%w\n%s", err, hint)
	}
	if err == nil {
		err = d.ground(ctx, &request)
	}
	if err != nil {
		return outcome, err
	}
	if outcome, err = planner.Draft(ctx, model, request); errors.Is(err, planner.ErrInvalid) {
		err = Invalid(err)
	}
	return outcome, err
}

func (d *drafting) source(yaml string) steps.Source {
	return steps.Source{Name: cmp.Or(d.File, "draft"), Text: yaml}
}

// keep stores the plan, as a revision or else as a new draft.
func (d *drafting) keep(ctx context.Context, planned *Planned, valid bool) (err error) {
	if valid && d.inPlace {
		planned.Revision, planned.Run, err = d.Revise(ctx, d.last.ID, Edit{Text: planned.Plan}, Driving{})
		if err == nil {
			planned.ReadOnly = !mayWrite(d.checked.plan)
		}
		return err
	}
	id, err := d.SaveDraft(d.source(planned.Plan), d.File, d.Request)
	if err != nil {
		return err
	}
	if valid {
		planned.ReadOnly, planned.Needs = !mayWrite(d.checked.plan), needs(d.checked.plan)
	}
	stored, err := d.load(id)
	if err == nil {
		planned.Run = d.describeStored(stored.State)
	}
	return err
}

// Needs lists the inputs that a draft has yet to be given.
func (a *App) Needs(run *Run) []steps.Input {
	plan, _ := steps.Parse(steps.Source{Name: run.State.Pinned.Source.Name, Text: run.Plan}, pinnedLoader(run.State.Pinned.Used))
	if plan == nil || run.Status != engine.Draft || len(run.State.Pinned.Given) > 0 {
		return nil
	}
	return needs(plan)
}

func needs(plan *steps.Plan) (inputs []steps.Input) {
	for _, input := range plan.Inputs {
		if !input.HasDefault && input.SecretEnv == "" {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// model is the given one, or else the configured one.
func (a *App) model(given planner.Model) (planner.Model, error) {
	if given != nil {
		return given, nil
	}
	return a.NamedModel("")
}

// NamedModel is the configured provider's model of that name, or else the configured model.
func (a *App) NamedModel(name string) (planner.Model, error) {
	loaded, err := a.config()
	if err != nil {
		return nil, err
	}
	settings := loaded.LLM
	settings.Model = cmp.Or(name, settings.Model)
	model, err := planner.Open(settings)
	return model, Invalid(err)
}

// ModelName names the configured model, or says why it cannot be used. It sends nothing.
func (a *App) ModelName() (string, error) {
	if _, err := a.NamedModel(""); err != nil {
		return "", err
	}
	loaded, err := a.config()
	return loaded.LLM.Model, err
}

// ReadReplies is a model that gives the replies in those files, which were fetched by hand.
func ReadReplies(files []string) (*planner.ByHand, error) {
	byHand := &planner.ByHand{}
	for _, file := range files {
		source, err := readSource(file)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(source.Text) == "" {
			return nil, invalidf("%s is empty; paste the model's whole reply into it", file)
		}
		byHand.Replies = append(byHand.Replies, source.Text)
	}
	return byHand, nil
}
