package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"nmcp/approvals"
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// RollbackPlan is a new plan that undoes a run's permanent writes.
type RollbackPlan struct {
	// ID is the new plan's; it is empty if none of the run's writes stands.
	ID string
	// Skipped lists the writes that it does not undo. For each that may still stand, the plan has a check that fails.
	Skipped []engine.Note
	// Existing is set if the plan was made earlier.
	Existing bool
}

// RollbackOptions is how a rollback is to be made.
type RollbackOptions struct {
	// Confirm has every write wait for a person, whatever policy allows.
	Confirm bool
	// Once is for a button, which may be pressed twice. A rollback that has finished is given again, unless more can be undone now.
	Once bool
}

// PrepareRollback stores the plan that undoes a run, to be driven and gated like any other.
// If the run has a rollback that can still go on, it gives that one.
func (s *Service) PrepareRollback(ctx context.Context, id string, options RollbackOptions) (rollback RollbackPlan, original *Run, err error) {
	unlock, err := s.Records.lockLinks(ctx, id)
	if err != nil {
		return rollback, nil, err
	}
	defer unlock()
	original, err = s.claim(ctx, id, func(run *checkpoints.Run) error {
		rollback, err = s.Plans.rollback(ctx, run.State, options)
		if err != nil || rollback.ID == "" || rollback.Existing {
			return err
		}
		return s.Records.Backend(run.State).Runs.Append(ctx, run, func(state *engine.State) ([]engine.Event, error) {
			// The run itself does nothing now, so its end and the age of its grants stay as they are.
			return []engine.Event{{Kind: engine.KindRollback, At: state.Updated, By: s.Records.Operator, Reason: rollback.ID}}, nil
		})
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
	current, err := p.Records.currentRollback(ctx, state)
	if err != nil {
		return rollback, err
	}
	if current != nil && !current.Status.Final() {
		return RollbackPlan{ID: current.ID, Existing: true}, p.checkSameServers(ctx, current)
	}
	reversals, skipped, err := p.reversals(ctx, state)
	if err != nil {
		return rollback, err
	}
	if current != nil && options.Once && len(reversals) == 0 {
		return RollbackPlan{ID: current.ID, Existing: true}, nil
	}
	var standing []engine.Note
	for _, skip := range skipped {
		rollback.Skipped = append(rollback.Skipped, skip.Note)
		if skip.Stands {
			standing = append(standing, skip.Note)
		}
	}
	if len(reversals)+len(standing) > 0 {
		rollback.ID, err = p.saveRollback(ctx, state, reversals, standing, options)
	}
	return rollback, err
}

// checkSameServers refuses a rollback that has yet to start, as it would a new one, if a server has changed.
func (p *Plans) checkSameServers(ctx context.Context, rollback *engine.State) error {
	if rollback.Status != engine.Draft {
		return nil
	}
	checked, err := p.Check(ctx, CheckOptions{Pinned: WithText(rollback, rollback.Pinned.Source.Text), Started: rollback})
	if err != nil {
		return err
	}
	return checked.SameServers(rollback.Servers)
}

// reversals reads the targets of a run's writes, to see which of them can be undone now.
func (p *Plans) reversals(ctx context.Context, state *engine.State) ([]engine.Reversal, []engine.Skip, error) {
	undone, err := p.Records.undone(ctx, state)
	if err != nil {
		return nil, nil, err
	}
	// A target that its server will not show is skipped, but a server that is out of reach is an error.
	var unreachable error
	read := func(write *approvals.Write, probe *schemas.Probe) (any, error) {
		if unreachable != nil {
			return nil, unreachable
		}
		result, err := p.Records.Backend(state).Servers.Read(ctx, state, write.Server, probe.Call, write.Setup...)
		_, refused := errors.AsType[backend.RefusedError](err)
		if refused && probe.Absent(err.Error()) {
			return nil, nil
		}
		if !refused {
			unreachable = err
		}
		if err != nil {
			return nil, err
		}
		return probe.Value(result)
	}
	reversals, skipped := state.Rollback(read, undone...)
	return reversals, skipped, unreachable
}

func (p *Plans) saveRollback(ctx context.Context, state *engine.State, reversals []engine.Reversal, standing []engine.Note, options RollbackOptions) (string, error) {
	plan, undos := rollbackPlan(state.ID, reversals, standing)
	source, err := plan.source("rollback")
	if err != nil {
		return "", err
	}
	pinned := p.New(*source)
	pinned.Confirm = options.Confirm
	pinned.Rollback = &engine.Rollback{Of: state.ID, Writes: state.PermanentWrites(), Undos: undos}
	// An undo may hold the original's references to secrets.
	pinned.Simulated, pinned.Server, pinned.Exports = state.Pinned.Simulated, state.Pinned.Server, state.Pinned.Exports
	pinned.Secrets, pinned.Nonce = state.Pinned.Secrets, state.Pinned.Nonce
	return p.createFrom(ctx, state, pinned, Inputs{})
}

// rollbackPlan also says which of the plan's steps undo which change.
func rollbackPlan(original string, reversals []engine.Reversal, standing []engine.Note) (plan generatedPlan, undos []engine.Undo) {
	plan = generatedPlan{Name: "rollback of " + original, Description: "Undoes the permanent writes of " + original + ", newest first."}
	// These come first, so that they are on record however far the rollback gets.
	for i, note := range standing {
		plan.Steps = append(plan.Steps, generatedStep{
			ID:       fmt.Sprintf("skipped_%d", i+1),
			Name:     engine.UndoneCheck,
			Check:    "false",
			Evidence: literal(map[string]any{"step": note.Step, "cause": note.Text}),
		})
	}
	calls, setups := 0, map[string]string{}
	for _, reversal := range reversals {
		server, setup := reversal.Write.Server, engine.SetupDigest(reversal.Write.Setup)
		if setups[server] != setup {
			setups[server] = setup
			for _, read := range reversal.Write.Setup {
				plan.Steps = append(plan.Steps, callStep("", server, read))
			}
		}
		undo := engine.Undo{ChangeRef: reversal.Of, Expects: reversal.Expects}
		second := len(plan.Steps) + 1
		for i, call := range reversal.Calls {
			calls++
			step := callStep(fmt.Sprintf("undo_%d", calls), server, call)
			undo.First, undo.Last = cmp.Or(undo.First, step.ID), step.ID
			plan.Steps = append(plan.Steps, step)
			if i < len(reversal.Stages) && reversal.Stages[i].Awaits != nil {
				plan.Steps = append(plan.Steps, awaitSteps(step, reversal.Stages[i], original)...)
			}
		}
		for i := second; i < len(plan.Steps) && undo.Expects != nil; i++ {
			// The first is skipped if the target has drifted by the time that it is reached.
			plan.Steps[i].If = "steps." + undo.First + `.status == "done"`
		}
		undos = append(undos, undo)
	}
	return plan, undos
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
