package runs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"nmcp/engine"
	"nmcp/internal/backend"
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

// resolveNames looks up the names among a plan's pinned inputs.
func (p *Plans) resolveNames(ctx context.Context, pinned *engine.Pinned, checked *backend.Checked, started *engine.State) error {
	inputs := slices.DeleteFunc(slices.Clone(checked.Plan.Inputs), func(input steps.Input) bool { return input.Format == "" })
	given := map[string]any{}
	for _, input := range inputs {
		// A default is the plan's author's, and may name what this site lacks.
		if slices.Contains(pinned.Given, input.Name) {
			given[input.Name] = pinned.Inputs[input.Name]
		}
	}
	if len(given) == 0 {
		return nil
	}
	state := &engine.State{Pinned: pinned, Servers: checked.Servers}
	if started != nil {
		state.ID = started.ID
	}
	read := func(call schemas.Call) (result any, err error) {
		err = errors.New("the plan calls no server")
		for _, server := range slices.Sorted(maps.Keys(checked.Servers)) {
			if err != nil {
				result, err = p.Records.Backends(state.ID, pinned.InProcess()).Servers.Read(ctx, state, server, call)
			}
		}
		return result, err
	}
	if err := p.Names.Resolve(inputs, given, checked.Site, read); err != nil {
		return invalid.Wrap(err)
	}
	for _, input := range inputs {
		if resolved, isGiven := given[input.Name]; isGiven {
			pinned.Inputs[input.Name] = resolved
		}
	}
	return nil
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
