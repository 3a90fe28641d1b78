package runs

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/schemas"
	"nmcp/steps"
)

// CheckOptions is a plan to check against its servers.
type CheckOptions struct {
	Pinned *engine.Pinned
	// Started is the run whose servers the plan keeps to, and is nil for a new one.
	Started *engine.State
	// Loader, if set, stands in for the library's.
	Loader steps.Loader
	// ToRun asks for the site and the secrets to be looked up too.
	ToRun bool
}

// Check parses a plan and checks it against its servers. An invalid plan's error is a diag.List.
func (p *Plans) Check(ctx context.Context, options CheckOptions) (*backend.Checked, error) {
	pinned, load := options.Pinned, options.Loader
	if load == nil {
		load = p.Library.Loader(pinned.Used)
	}
	plan, faults := p.Library.Parse(pinned, load)
	if plan == nil {
		return nil, faults
	}
	request := backend.CheckRequest{Plan: plan, Pinned: pinned, ToRun: options.ToRun, SiteFile: p.Records.Selection.SiteFile}
	id := ""
	if options.Started != nil {
		id, request.Bound = options.Started.ID, options.Started.Servers
	}
	chosen := p.Records.Backends(id, pinned.InProcess())
	checked, err := chosen.Servers.Check(ctx, request)
	if _, diagnosed := errors.AsType[diag.List](err); err != nil && !diagnosed && faults.Invalid() {
		// These need no server to be seen.
		return nil, faults.Sorted()
	}
	return checked, err
}

// Outline is what checking a plan's text found.
type Outline struct {
	// Plan is nil unless the text is valid.
	Plan *steps.Plan
	// File is what the diagnostics call the text.
	File        string
	Diagnostics diag.List
}

// Diagnose is Check with the faults as a result. The error is for a check that could not be made.
func (p *Plans) Diagnose(ctx context.Context, options CheckOptions) (Outline, error) {
	file := options.Pinned.Source.Name
	checked, err := p.Check(ctx, options)
	if faults, diagnosed := errors.AsType[diag.List](err); diagnosed {
		return Outline{File: file, Diagnostics: faults}, nil
	}
	if err != nil {
		return Outline{}, err
	}
	return Outline{Plan: checked.Plan, File: file, Diagnostics: checked.Warnings}, nil
}

// Outline checks text as an edit of the plan with that ID, or as a new plan if id is empty. It stores nothing.
func (p *Plans) Outline(ctx context.Context, id, text string) (Outline, error) {
	if id == "" {
		return p.Diagnose(ctx, CheckOptions{Pinned: p.New(steps.Source{Name: "plan", Text: text})})
	}
	run, err := p.Records.Load(ctx, id)
	if err != nil {
		return Outline{}, err
	}
	return p.Diagnose(ctx, CheckOptions{Pinned: WithText(run.State, text), Started: run.State})
}

// Validate checks files or playbooks against the live servers or, if
// toolsFile is given, against that saved list with no server at all.
func (p *Plans) Validate(ctx context.Context, targets []string, toolsFile string) (diag.List, error) {
	catalog, err := readCatalog(toolsFile)
	if err != nil {
		return nil, err
	}
	all := diag.List{}
	for _, target := range targets {
		faults, err := p.validate(ctx, target, catalog)
		if err != nil {
			return nil, err
		}
		all = append(all, faults...)
	}
	return all, nil
}

func (p *Plans) validate(ctx context.Context, target string, offline *schemas.Catalog) (diag.List, error) {
	source, err := p.Library.Source(target)
	if faults, diagnosed := errors.AsType[diag.List](err); diagnosed {
		return faults, nil
	}
	if err != nil {
		return diag.List{{File: target, Code: "unreadable-file", Severity: diag.Error, Message: err.Error()}}, nil
	}
	if offline == nil {
		outline, err := p.Diagnose(ctx, CheckOptions{Pinned: p.New(source)})
		return outline.Diagnostics, err
	}
	plan, faults := steps.Parse(source, p.Library.Loader(map[string]steps.Source{}))
	if plan == nil {
		return faults, nil
	}
	return plan.Check(offline), nil
}

// readCatalog gives nil for no path.
func readCatalog(path string) (*schemas.Catalog, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	catalog, err := schemas.ParseCatalog(data)
	if err != nil {
		return nil, invalid.Errorf("%s: %w", path, err)
	}
	return catalog, nil
}

// Declared lists the inputs that a stored plan takes. It needs no server.
func (p *Plans) Declared(run *Run) []steps.Input {
	used := map[string]steps.Source{}
	maps.Copy(used, run.State.Pinned.Used)
	stored := run.State.Pinned.Source
	plan, _ := steps.Parse(steps.Source{Name: stored.Name, Text: keepSecrets(run.Plan, stored.Text)}, p.Library.Loader(used))
	if plan == nil {
		return nil
	}
	return plan.Inputs
}

// Needs lists the inputs that a draft has yet to be given.
func (p *Plans) Needs(run *Run) []steps.Input {
	if run.Status != engine.Draft || len(run.State.Pinned.Given) > 0 {
		return nil
	}
	return slices.DeleteFunc(p.Declared(run), func(input steps.Input) bool {
		return input.HasDefault && input.RequiredUnless == "" || input.SecretEnv != ""
	})
}
