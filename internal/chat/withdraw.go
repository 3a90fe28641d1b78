package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"nmcp/engine"
	"nmcp/internal/memory"
	"nmcp/internal/runs"
)

// withdrawEarlier leaves the reply's plan as the conversation's only one with writes to approve. It withdraws the
// model's earlier plans, and last, which the request followed. A plan that only reads replaces nothing.
func (c *Conversation) withdrawEarlier(ctx context.Context, last *runs.Run, reply *Reply) error {
	// The new plan is stored, so a turn that is stopped now must not leave the old one open beside it.
	ctx = context.WithoutCancel(ctx)
	ids := c.plans(memory.Replied)
	if last != nil && !slices.Contains(ids, last.ID) {
		ids = append(ids, last.ID)
	}
	var errs []error
	for _, id := range ids {
		if id == reply.Run.ID {
			continue
		}
		if err := c.withdraw(ctx, id, reply); err != nil {
			errs = append(errs, fmt.Errorf("plan %s could not be withdrawn; end it with `nmcp cancel %[1]s`: %w", id, err))
		}
	}
	return errors.Join(errs...)
}

func (c *Conversation) withdraw(ctx context.Context, id string, reply *Reply) error {
	records := c.service.Records
	earlier, err := records.Glance(ctx, id)
	if errors.Is(err, runs.ErrNoRun) { // It has been pruned.
		return nil
	}
	if err != nil || earlier.Status.Final() || records.CheckSelection(earlier.State) != nil {
		return err
	}
	var withdrawn *runs.Run
	if !reply.ReadOnly {
		withdrawn, err = c.service.Runs.Withdraw(ctx, id, reply.Run.ID)
	}
	var note string
	switch {
	case err != nil:
		return err
	case withdrawn != nil:
		note = describeWithdrawal(withdrawn, reply.Run.ID)
		reply.Mended = reply.Mended || earlier.Status != engine.Draft || earlier.List != ""
	case earlier.List != "":
		note = fmt.Sprintf("Plan %s still waits for approval. /resume %[1]s shows it again, and /cancel %[1]s ends it.", id)
	case earlier.Status == engine.Running && !reply.ReadOnly:
		note = fmt.Sprintf("Plan %s is still running. /cancel %[1]s restores what it holds, and ends it.", id)
	default:
		return nil
	}
	reply.Notes = append(reply.Notes, note)
	return c.append(memory.Entry{Role: memory.Noted, Text: note, Run: id})
}

func describeWithdrawal(run *runs.Run, successor string) string {
	text := fmt.Sprintf("Plan %s is withdrawn, and plan %s replaces it.", run.ID, successor)
	switch {
	case len(run.Holding) > 0:
		return text + fmt.Sprintf(" It still holds a temporary write, which /cancel %s restores.", run.ID)
	case run.State.LeftBehind():
		return text + fmt.Sprintf(" One of its writes may or may not have been applied; /show %s says which.", run.ID)
	case run.HasWritten():
		return text + " What it has changed for good stays so until it is rolled back."
	}
	return text + " It had changed nothing."
}
