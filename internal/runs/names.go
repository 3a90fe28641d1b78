package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/expression"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Names gives meaning to the inputs whose format says that they hold names from a site.
type Names interface {
	// Resolve puts the site's own spelling in place of each name in values. It fails, with a steps.InputError for
	// each input, if a name is unknown or could be two, or if nothing is selected. read asks the plan's server.
	Resolve(inputs []steps.Input, values map[string]any, site value.Object, read func(schemas.Call) (any, error)) error
	// Options lists what an input may name. chosen is the equipment that has been typed so far.
	Options(input steps.Input, site value.Object, chosen []string) []steps.Option
	// Match gives the one of names that was meant.
	Match(typed string, names []string) (string, error)
}

// resolveNames looks up the names among a plan's pinned inputs, and checks those that it hands to playbooks.
func (p *Plans) resolveNames(ctx context.Context, pinned *engine.Pinned, checked *backend.Checked, started *engine.State) error {
	read := p.reader(ctx, pinned, checked, started)
	given := map[string]any{}
	for _, input := range nameInputs(checked.Plan) {
		// A default is the plan's author's, and may name what this site lacks.
		if slices.Contains(pinned.Given, input.Name) {
			given[input.Name] = pinned.Inputs[input.Name]
		}
	}
	if len(given) > 0 {
		if err := p.Names.Resolve(nameInputs(checked.Plan), given, checked.Site, read); err != nil {
			return invalid.Wrap(err)
		}
		maps.Copy(pinned.Inputs, given)
	}
	for _, step := range checked.Plan.Body.Steps {
		if step.Use == nil || step.Use.Plan == nil || step.If != nil {
			continue
		}
		if err := p.checkUse(step.Use, pinned.Inputs, checked.Site, read); err != nil {
			// The fault is not wrapped, since its input is the playbook's and not the plan's.
			return invalid.Errorf("the playbook %s, which the plan uses: %s", step.Use.Plan.Name, err.Error())
		}
	}
	return nil
}

func nameInputs(plan *steps.Plan) []steps.Input {
	return slices.DeleteFunc(slices.Clone(plan.Inputs), func(input steps.Input) bool { return input.Format == "" })
}

// checkUse looks up the names that a use step gives, if all are known before the run. They reach the
// playbook as they are written, so one in another spelling is refused too.
func (p *Plans) checkUse(use *steps.Use, inputs, site value.Object, read func(schemas.Call) (any, error)) error {
	declared := nameInputs(use.Plan)
	env := expression.Env{Names: map[string]any{"inputs": map[string]any(inputs)}, NoLater: true}
	written := map[string]any{}
	for _, binding := range use.With {
		if !slices.ContainsFunc(declared, func(input steps.Input) bool { return input.Name == binding.Name }) {
			continue
		}
		v, err := binding.Value.Eval(env)
		if err != nil {
			// It depends on the site or on an earlier step.
			return nil
		}
		written[binding.Name] = v
	}
	if len(written) == 0 {
		return nil
	}
	resolved := maps.Clone(written)
	if err := p.Names.Resolve(declared, resolved, site, read); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if !sameNames(written[name], resolved[name]) {
			return fmt.Errorf("write its input %s as %s", name, value.JSON(resolved[name]))
		}
	}
	return nil
}

// sameNames disregards a name that a list repeats.
func sameNames(written, resolved any) bool {
	list, isList := written.([]any)
	if !isList {
		return value.JSON(written) == value.JSON(resolved)
	}
	known, _ := resolved.([]any)
	return !slices.ContainsFunc(list, func(name any) bool { return !slices.Contains(known, any(value.Text(name))) })
}

// reader makes a read on the first of a plan's servers that answers it.
func (p *Plans) reader(ctx context.Context, pinned *engine.Pinned, checked *backend.Checked, started *engine.State) func(schemas.Call) (any, error) {
	state := &engine.State{Pinned: pinned, Servers: checked.Servers}
	if started != nil {
		state.ID = started.ID
	}
	return func(call schemas.Call) (result any, err error) {
		err = errors.New("the plan calls no server")
		for _, server := range slices.Sorted(maps.Keys(checked.Servers)) {
			result, err = p.Records.Backends(state.ID, pinned.InProcess()).Servers.Read(ctx, state, server, call)
			if err == nil {
				break
			}
		}
		return result, err
	}
}

// Options lists what an input may name on a server, or on the selected ones if server is "".
// chosen is the equipment that has been typed so far.
func (p *Plans) Options(ctx context.Context, input steps.Input, server string, chosen []string) ([]steps.Option, error) {
	selection := p.Records.Selection
	selection.Server = cmp.Or(server, selection.Server)
	site, err := p.Records.Selected().Servers.Site(ctx, selection)
	if err != nil {
		return nil, err
	}
	return p.Names.Options(input, site, chosen), nil
}

// matchSubjects gives the subjects that a person meant, out of those of a run.
func (p *Plans) matchSubjects(typed, all []string) (subjects []string, err error) {
	for _, text := range typed {
		entries := []string{text}
		if !slices.Contains(all, text) {
			entries, err = schemas.SplitList(text)
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			subject, err := p.Names.Match(entry, all)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(subjects, subject) {
				subjects = append(subjects, subject)
			}
		}
	}
	return subjects, nil
}

// subjectsOf names all that a run tested or was to test.
func subjectsOf(results *report.Report) []string {
	var names []string
	for _, subject := range results.Subjects {
		names = append(names, subject.Name)
	}
	return append(names, results.NotReached...)
}
