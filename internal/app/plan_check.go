package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/steps"
)

// validate finds the faults of a model's plan: those of any plan, and what only a model is held to.
func (d *drafting) validate(ctx context.Context, yaml string) (diag.List, error) {
	pinned := d.fresh(d.source(yaml))
	named, _ := steps.Parse(pinned.Source, d.namedLoader(pinned.Source.Name, map[string]steps.Source{}))
	d.inPlace = d.canRevise() && named != nil && (d.revising || named.Name != "" && named.Name == d.last.Name)
	var bound map[string]engine.Binding
	if d.inPlace {
		pinned, _ = d.edited(d.last.State, Edit{Text: yaml}) // It reads no file.
		bound = d.last.State.Servers
	}
	c, err := d.compileDraft(ctx, pinned, bound)
	if err == nil && d.inPlace && pinned.ReadOnly && mayWrite(c.plan) {
		// That run can never write, and so has nothing to keep.
		d.inPlace = false
	}
	if err == nil && d.inPlace {
		err = d.tryRevision(pinned, c)
	}
	if err != nil {
		if faults, invalid := errors.AsType[diag.List](err); invalid {
			return faults, nil
		}
		return nil, err
	}
	faults, err := unknownORDs(ctx, pinned, c)
	if d.also != nil {
		faults = append(faults, d.also(c.plan)...)
	}
	d.checked = c
	return append(faults, c.warnings...).Sorted(), err
}

// compileDraft is compile for a plan that a model wrote, with its site.
func (d *drafting) compileDraft(ctx context.Context, pinned *engine.Pinned, bound map[string]engine.Binding) (*compiled, error) {
	c, err := d.compile(ctx, pinned, d.namedLoader(pinned.Source.Name, pinned.Used), bound)
	if err != nil {
		return nil, err
	}
	for _, input := range c.plan.Inputs {
		switch {
		case input.SecretEnv == "":
		case d.options.Confined:
			// Saved as a playbook, it would be trusted with the variable.
			return nil, wholeFault(pinned.Source, "unasked-secret", "remove that input", "input %s reads a variable, which only a playbook may do here", input.Name)
		case !d.mentioned(input.SecretEnv):
			return nil, wholeFault(pinned.Source, "unasked-secret", "remove that input, or ask the person",
				"input %s reads the variable %s, which the person has not named", input.Name, input.SecretEnv)
		}
	}
	if err := d.pinSite(ctx, pinned, c); IsInvalid(err) {
		return nil, wholeFault(pinned.Source, "no-site", "find what you need with the tools, or tell the person", "%v", err)
	} else if err != nil {
		return nil, err
	}
	return c, nil
}

// namedLoader keeps a model from reading files, whose lines would go back to it in diagnostics.
func (d *drafting) namedLoader(own string, used map[string]steps.Source) steps.Loader {
	load := d.loader(used)
	return func(ref, from string) (steps.Source, error) {
		if isPlanFile(ref) && from == own && !d.mentioned(filepath.ToSlash(filepath.Clean(ref))) {
			return steps.Source{}, errors.New("the person has not named that file; use a playbook by its name")
		}
		return load(ref, from)
	}
}

// mentioned reports whether a person wrote that name, in a request or in a plan of their own.
func (d *drafting) mentioned(name string) bool {
	whole := regexp.MustCompile(`(?:^|[^\w./-])(?:\./)?` + regexp.QuoteMeta(name) + `(?:$|[^\w/-])`)
	for _, turn := range d.history {
		if turn.Person && whole.MatchString(turn.Text) {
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
func (d *drafting) tryRevision(pinned *engine.Pinned, c *compiled) error {
	state := d.last.State
	err := d.pinInputs(pinned, c.plan, Inputs{})
	if err == nil {
		old, _ := steps.Parse(state.Pinned.Source, pinnedLoader(state.Pinned.Used))
		_, err = engine.Decider{At: state.Updated}.Revise(state, engine.Edit{Old: old, New: c.plan, Pinned: pinned})
	}
	if err == nil {
		return nil
	}
	hint := "leave finished steps as they were and add new ones after them, and give each new input a default"
	if !d.revising {
		hint += "; or give the plan another name, to start afresh"
	}
	return wholeFault(pinned.Source, "cannot-revise", hint, "%v", err)
}

// wholeFault is a fault that has no one place in a plan.
func wholeFault(source steps.Source, code, hint, format string, args ...any) diag.List {
	return diag.List{{File: source.Name, Line: 1, Column: 1, Code: code, Severity: diag.Error, Message: fmt.Sprintf(format, args...), Hint: hint}}
}

func mayWrite(plan *steps.Plan) bool {
	return slices.ContainsFunc(plan.Body.Steps, func(step *steps.Step) bool { return step.MayWrite })
}
