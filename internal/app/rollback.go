package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// Rollback is a new plan that undoes a run's permanent writes.
type Rollback struct {
	// ID is the new plan's; it is empty if there is nothing to undo.
	ID      string
	Skipped []engine.Note
}

// PrepareRollback stores the plan that undoes a run, to be driven and gated like any other.
func (a *App) PrepareRollback(ctx context.Context, id string) (rollback Rollback, original *Run, err error) {
	original, err = a.claimed(id, func(run *checkpoints.Run) error {
		state := run.State
		if err := errors.Join(singleRun(state), a.sameWorld(state)); err != nil {
			return err
		}
		if leftBehind(state) {
			return invalidf("run %s holds something or has a write in doubt; `nmcp show %[1]s` says how to clear that first", state.ID)
		}
		current, err := a.reader(ctx, state)
		if err != nil {
			return err
		}
		var reversals []engine.Reversal
		if reversals, rollback.Skipped = state.Rollback(current); len(reversals) > 0 {
			rollback.ID, err = a.saveRollback(ctx, state, reversals)
		}
		return err
	})
	return rollback, original, err
}

// reader reads targets on the servers that a run is bound to, once it has made sure of them.
func (a *App) reader(ctx context.Context, state *engine.State) (func(string, *schemas.Probe) (any, error), error) {
	if a.elsewhere(state.Pinned.Simulated) {
		return a.readerThere(ctx, state), nil
	}
	w, err := a.world(state.Pinned.Simulated, state.Pinned.Server)
	if err != nil {
		return nil, err
	}
	vault, err := a.vault(state.Pinned)
	if err != nil {
		return nil, err
	}
	caller := servers.Caller{Pool: w.pool, Vault: vault, Bindings: map[string]engine.Binding{}}
	for name, bound := range state.Servers {
		open, err := w.pool.Open(ctx, name)
		if err == nil {
			err = servers.SameServer(name, bound, open.Binding, false)
		}
		if err != nil {
			return nil, err
		}
		caller.Bindings[name] = open.Binding
	}
	return func(server string, probe *schemas.Probe) (any, error) {
		reply := caller.Call(ctx, &engine.Call{Server: server, Tool: probe.Call.Tool, Args: probe.Call.Args, Timeout: 30 * time.Second}, nil)
		if reply.Fault != "" {
			return nil, errors.New(reply.Error)
		}
		return probe.Value(reply.Result)
	}, nil
}

func (a *App) saveRollback(ctx context.Context, state *engine.State, reversals []engine.Reversal) (string, error) {
	plan := madePlan{Name: "rollback of " + state.ID, Description: "Undoes the permanent writes of " + state.ID + ", newest first."}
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
	pinned := a.fresh(*source)
	// An undo may hold the original's references to secrets.
	pinned.Simulated, pinned.Server = state.Pinned.Simulated, state.Pinned.Server
	pinned.Secrets, pinned.Nonce = state.Pinned.Secrets, state.Pinned.Nonce
	if _, err := a.pin(ctx, pinned, Inputs{}, nil); err != nil {
		return "", err
	}
	return a.save(prepared{pinned: pinned})
}

// awaitSteps hold back the next call of an undo until the last has taken effect, as a restore does.
func awaitSteps(undo madeStep, stage schemas.Stage, original string) []madeStep {
	awaited := stage.Awaits
	wanted := value.JSON(awaited.Becomes.Value)
	isBack := fmt.Sprintf("(%s) == %s", awaited.Expression, wanted)
	if _, isNumber := value.Float(awaited.Becomes.Value); isNumber {
		isBack = fmt.Sprintf("abs((%s) - (%s)) <= %s", awaited.Expression, wanted, value.JSON(awaited.Tolerance))
	}
	read := callStep(undo.ID+"_read", undo.Server, awaited.Call)
	poll := madeStep{
		ID:      undo.ID + "_back",
		Steps:   []madeStep{read},
		Outputs: map[string]string{"read": "${{ steps." + read.ID + ".result }}"},
		Poll:    map[string]string{"every": "2s", "timeout": "2m", "until": "let result = last(samples).result.read; " + isBack},
	}
	var first []madeStep
	if stage.Refresh != nil {
		refresh := callStep("", undo.Server, *stage.Refresh)
		if stage.RefreshOptional {
			refresh.OnError = "continue"
		}
		first = []madeStep{refresh, {Wait: engine.RefreshPause.String()}}
		// A poll cannot wait inside a round, so each round asks for the value that the next one reads.
		poll.Steps = append(poll.Steps, refresh)
	}
	confirm := madeStep{
		Name:    "The old value is back",
		Require: "not steps." + poll.ID + ".timed_out",
		Reason:  "It was written and is not confirmed, so the rollback stopped there. When the device answers, run `nmcp rollback " + original + "` again",
	}
	return append(first, poll, confirm)
}
