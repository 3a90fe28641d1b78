package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/secret"
	"nmcp/steps"
)

// Limits of one look.
const (
	lookTime  = time.Minute
	lookReads = 1_000
)

// look runs a plan for the model, and keeps no record of it. Three things stand
// between it and a write: the check below, the engine's read-only mode, and a
// log that can hold nothing.
func (d *drafting) look(ctx context.Context, yaml string) (any, error) {
	pinned := d.fresh(steps.Source{Name: "look", Text: yaml})
	pinned.ReadOnly = true
	c, err := d.compileDraft(ctx, pinned, nil)
	if err != nil {
		return nil, err
	}
	if faults := notALook(pinned.Source, c.plan); faults != nil {
		return nil, faults
	}
	if err := d.pinInputs(pinned, c.plan, Inputs{}); err != nil || len(c.plan.Secrets()) > 0 {
		return nil, wholeFault(pinned.Source, "not-a-look", "give each input a default", "a look is given no inputs and no secrets")
	}
	now, err := d.now(pinned.Simulated)
	if err != nil {
		return nil, err
	}
	state := engine.NewState("look")
	state.Apply(engine.Event{Kind: engine.KindPinned, At: now, Pinned: pinned})
	looking, stop := context.WithTimeout(ctx, lookTime)
	defer stop()
	reads := 0
	count := Driving{Observe: func(event engine.Event) {
		if event.Kind == engine.KindSampled || event.Kind == engine.KindEnded && event.End.Role == engine.RoleRead {
			if reads++; reads > lookReads {
				stop()
			}
		}
	}}
	config := engine.Config{Plan: c.plan, Servers: c.bindings(), Operator: d.operator}
	if err := d.drive(looking, unrecorded{}, state, c.world, config, secret.Vault{}, count); err != nil || ctx.Err() != nil {
		return nil, fmt.Errorf("the model's look: %w", cmp.Or(ctx.Err(), err))
	}
	d.log().Info("look", "status", state.Status, "reads", reads)
	if state.Status == engine.Interrupted {
		return map[string]any{"status": "stopped", "why": fmt.Sprintf("a look may take %v and %d reads", lookTime, lookReads)}, nil
	}
	return resultOf(d.describe(state, false)), nil
}

// notALook finds the steps that do more than read.
func notALook(source steps.Source, plan *steps.Plan) (faults diag.List) {
	steps.Walk(plan.Body.Steps, func(step *steps.Step) {
		if step.Block == nil && (step.MayWrite || pauses(step, map[*steps.Plan]bool{})) {
			faults = append(faults, diag.Diagnostic{File: source.Name, Line: step.Line, Column: 1, Code: "not-a-look", Severity: diag.Error,
				Message: "a look only reads, and this step writes, waits or asks", Hint: "remove it; or, if this is the plan itself, remove the line # look"})
		}
	})
	return faults
}

// pauses reports whether a step, or the playbook that it uses, waits or asks.
func pauses(step *steps.Step, seen map[*steps.Plan]bool) bool {
	found := step.Wait != nil || step.Ask != nil
	if step.Use != nil && !seen[step.Use.Plan] {
		seen[step.Use.Plan] = true
		steps.Walk(step.Use.Plan.Body.Steps, func(inner *steps.Step) { found = found || pauses(inner, seen) })
	}
	return found
}
