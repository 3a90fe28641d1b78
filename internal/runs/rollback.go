package runs

import (
	"context"
	"errors"
	"fmt"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// RollbackPlan is a new plan that undoes a run's permanent writes.
type RollbackPlan struct {
	// ID is the new plan's; it is empty if there is nothing to undo.
	ID      string
	Skipped []engine.Note
}

// RollbackOptions is how a rollback is to be made.
type RollbackOptions struct {
	// Confirm has every write wait for a person, whatever policy allows.
	Confirm bool
}

// PrepareRollback stores the plan that undoes a run, to be driven and gated like any other.
func (s *Service) PrepareRollback(ctx context.Context, id string, options RollbackOptions) (rollback RollbackPlan, original *Run, err error) {
	original, err = s.claim(ctx, id, func(run *checkpoints.Run) error {
		rollback, err = s.Plans.rollback(ctx, run.State, options)
		return err
	})
	return rollback, original, err
}

func (p *Plans) rollback(ctx context.Context, state *engine.State, options RollbackOptions) (rollback RollbackPlan, err error) {
	if err := errors.Join(refuseFleet(state), p.Records.CheckSelection(state)); err != nil {
		return rollback, err
	}
	if state.LeftBehind() {
		return rollback, invalid.Errorf("run %s holds something or has a write in doubt; `nmcp show %[1]s` says how to clear that first", state.ID)
	}
	// A target that its server will not show is skipped, but a server that is out of reach must not pass for nothing to undo.
	var unreachable error
	reversals, skipped := state.Rollback(func(server string, probe *schemas.Probe) (any, error) {
		if unreachable != nil {
			return nil, unreachable
		}
		result, err := p.Records.Backend(state).Servers.Read(ctx, state, server, probe.Call)
		if _, refused := errors.AsType[backend.RefusedError](err); !refused {
			unreachable = err
		}
		if err != nil {
			return nil, err
		}
		return probe.Value(result)
	})
	if unreachable != nil {
		return rollback, unreachable
	}
	rollback.Skipped = skipped
	if len(reversals) > 0 {
		rollback.ID, err = p.saveRollback(ctx, state, reversals, options)
	}
	return rollback, err
}

func (p *Plans) saveRollback(ctx context.Context, state *engine.State, reversals []engine.Reversal, options RollbackOptions) (string, error) {
	plan := generatedPlan{Name: "rollback of " + state.ID, Description: "Undoes the permanent writes of " + state.ID + ", newest first."}
	calls := 0
	for _, reversal := range reversals {
		for i, call := range reversal.Calls {
			calls++
			undo := callStep(fmt.Sprintf("undo_%d", calls), reversal.Write.Server, call)
			plan.Steps = append(plan.Steps, undo)
			if i < len(reversal.Stages) && reversal.Stages[i].Awaits != nil {
				plan.Steps = append(plan.Steps, awaitSteps(undo, reversal.Stages[i], state.ID)...)
			}
		}
	}
	source, err := plan.source("rollback")
	if err != nil {
		return "", err
	}
	pinned := p.New(*source)
	pinned.Confirm = options.Confirm
	// An undo may hold the original's references to secrets.
	pinned.Simulated, pinned.Server = state.Pinned.Simulated, state.Pinned.Server
	pinned.Secrets, pinned.Nonce = state.Pinned.Secrets, state.Pinned.Nonce
	if _, err := p.Pin(ctx, pinned, Inputs{}, nil); err != nil {
		return "", err
	}
	return p.Create(pinned)
}

// awaitSteps hold back the next call of an undo until the last has taken effect, as a restore does.
func awaitSteps(undo generatedStep, stage schemas.Stage, original string) []generatedStep {
	awaited := stage.Awaits
	wanted := value.JSON(awaited.Becomes.Value)
	isBack := fmt.Sprintf("(%s) == %s", awaited.Expression, wanted)
	if _, isNumber := value.Float(awaited.Becomes.Value); isNumber {
		isBack = fmt.Sprintf("abs((%s) - (%s)) <= %s", awaited.Expression, wanted, value.JSON(awaited.Tolerance))
	}
	read := callStep(undo.ID+"_read", undo.Server, awaited.Call)
	poll := generatedStep{
		ID:      undo.ID + "_back",
		Steps:   []generatedStep{read},
		Outputs: map[string]string{"read": "${{ steps." + read.ID + ".result }}"},
		Poll:    map[string]string{"every": "2s", "timeout": "2m", "until": "let result = last(samples).result.read; " + isBack},
	}
	var first []generatedStep
	if stage.Refresh != nil {
		refresh := callStep("", undo.Server, *stage.Refresh)
		if stage.RefreshOptional {
			refresh.OnError = "continue"
		}
		first = []generatedStep{refresh, {Wait: engine.RefreshPause.String()}}
		// A poll cannot wait inside a round, so each round asks for the value that the next one reads.
		poll.Steps = append(poll.Steps, refresh)
	}
	confirm := generatedStep{
		Name:    "The old value is back",
		Require: "not steps." + poll.ID + ".timed_out",
		Reason:  "It was written and is not confirmed, so the rollback stopped there. When the device answers, run `nmcp rollback " + original + "` again",
	}
	return append(first, poll, confirm)
}
