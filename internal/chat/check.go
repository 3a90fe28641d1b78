package chat

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/planner"
	"nmcp/schemas"
	"nmcp/steps"
)

// validate finds the faults of a model's plan: those of any plan, and what only a model is held to.
func (d *drafter) validate(ctx context.Context, yaml string) (diag.List, error) {
	pinned := d.Plans.New(d.source(yaml))
	parsed, _ := steps.Parse(pinned.Source, d.namedLoader(pinned.Source.Name, map[string]steps.Source{}))
	d.inPlace = d.canRevise() && parsed != nil && (d.revising || parsed.Name != "" && parsed.Name == d.last.Name)
	var started *engine.State
	if d.inPlace {
		started = d.last.State
		pinned = runs.WithText(started, yaml)
	}
	checked, err := d.checkDraft(ctx, pinned, started)
	if err == nil && d.inPlace && pinned.ReadOnly && mayWrite(checked.Plan) {
		// That run can never write, and so has nothing to keep.
		d.inPlace = false
	}
	if err == nil && d.inPlace {
		err = d.tryRevision(ctx, pinned, checked.Plan)
	}
	if faults, diagnosed := errors.AsType[diag.List](err); diagnosed {
		return faults, nil
	}
	if err != nil {
		return nil, err
	}
	faults, err := d.CheckTargets(ctx, pinned, checked, d.reader(pinned, checked))
	if d.extraCheck != nil {
		faults = append(faults, d.extraCheck(checked.Plan)...)
	}
	d.valid = checked.Plan
	return append(faults, checked.Warnings...).Sorted(), err
}

// reader reads from the servers that a plan has been checked against.
func (d *drafter) reader(pinned *engine.Pinned, checked *backend.Checked) ReadFunc {
	state := engine.NewState("")
	state.Pinned, state.Servers = pinned, checked.Servers
	servers := d.Records.Backend(state).Servers
	return func(ctx context.Context, server string, call schemas.Call) (any, error) {
		return servers.Read(ctx, state, server, call)
	}
}

// checkDraft checks a plan that a model wrote, and pins its site.
func (d *drafter) checkDraft(ctx context.Context, pinned *engine.Pinned, started *engine.State) (*backend.Checked, error) {
	file := pinned.Source.Name
	checked, err := d.Plans.Check(ctx, runs.CheckOptions{Pinned: pinned, Started: started, Loader: d.namedLoader(file, pinned.Used), ToRun: true})
	if err != nil {
		return nil, err
	}
	for _, input := range checked.Plan.Inputs {
		switch {
		case input.SecretEnv == "":
		case d.Library.Confined:
			// Saved as a playbook, it would be trusted with the variable.
			return nil, diag.WholeFile(file, "unasked-secret", "remove that input", "input %s reads a variable, which only a playbook may do here", input.Name)
		case !d.mentioned(input.SecretEnv):
			return nil, diag.WholeFile(file, "unasked-secret", "remove that input, or ask the person",
				"input %s reads the variable %s, which the person has not named", input.Name, input.SecretEnv)
		}
	}
	if invalid.Is(checked.SiteErr) {
		return nil, diag.WholeFile(file, "no-site", "find what you need with the tools, or tell the person", "%v", checked.SiteErr)
	}
	pinned.Site = checked.Site
	return checked, checked.SiteErr
}

// namedLoader keeps a model from reading files, whose lines would go back to it in diagnostics.
func (d *drafter) namedLoader(own string, used map[string]steps.Source) steps.Loader {
	load := d.Library.Loader(used)
	return func(ref, from string) (steps.Source, error) {
		if steps.IsPlanFile(ref) && from == own && !d.mentioned(filepath.ToSlash(filepath.Clean(ref))) {
			return steps.Source{}, errors.New("the person has not named that file; use a playbook by its name")
		}
		return load(ref, from)
	}
}

// mentioned reports whether a person wrote that name, in a request or in a plan of their own.
func (d *drafter) mentioned(name string) bool {
	whole := regexp.MustCompile(`(?:^|[^\w./-])(?:\./)?` + regexp.QuoteMeta(name) + `(?:$|[^\w/-])`)
	for _, turn := range d.history {
		if turn.Kind == planner.FromPerson && whole.MatchString(turn.Text) {
			return true
		}
	}
	if asked := whole.MatchString(d.Request); asked || d.last == nil {
		return asked
	}
	pinned := d.last.State.Pinned
	// A plan that a model wrote could have slipped the name into a comment.
	if pinned.Request != "" {
		return whole.MatchString(pinned.Request)
	}
	return whole.MatchString(d.last.Plan)
}

// tryRevision says why the run could not go on with the plan. It records nothing.
func (d *drafter) tryRevision(ctx context.Context, pinned *engine.Pinned, plan *steps.Plan) error {
	state := d.last.State
	err := d.Plans.PinInputs(ctx, pinned, plan, runs.Inputs{})
	if err == nil {
		_, err = engine.Decider{At: state.Updated}.Revise(state, runs.EngineEdit(state, pinned, plan))
	}
	if err == nil {
		return nil
	}
	hint := "leave finished steps as they were and add new ones after them, and give each new input a default"
	if !d.revising {
		hint += "; or give the plan another name, to start afresh"
	}
	return diag.WholeFile(pinned.Source.Name, "cannot-revise", hint, "%v", err)
}

func mayWrite(plan *steps.Plan) bool {
	return slices.ContainsFunc(plan.Body.Steps, func(step *steps.Step) bool { return step.MayWrite })
}
