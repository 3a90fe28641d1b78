package runs

import (
	"context"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
)

// replacedBy starts the reason that the audit trail has for a withdrawal.
const replacedBy = "replaced by plan "

// Withdraw takes back a plan that another has replaced, so that no list of its writes can be approved and no
// earlier approval is acted on. A run that has changed nothing is cancelled. Any other is only rejected, and can
// still be restored, settled, resumed or rolled back. The run is nil if it was left as it is.
func (s *Service) Withdraw(ctx context.Context, id, successor string) (*Run, error) {
	driven := s.Records.Backends(id, false).Runs.Driven(id)
	withdrawn := false
	run, err := s.decide(ctx, id, func(d engine.Decider, state *engine.State) ([]engine.Event, error) {
		withdrawn = isWithdrawable(state, driven)
		if !withdrawn {
			return nil, nil
		}
		return d.Reject(state, replacedBy+successor)
	})
	switch {
	case err != nil || !withdrawn:
		return nil, err
	case run.State.Pinned.Fleet != nil:
		return run, s.rejectMembers(ctx, run.State, replacedBy+successor)
	case run.HasWritten():
		return run, nil
	}
	return s.Cancel(ctx, id, backend.DriveOptions{})
}

// isWithdrawable leaves out a run that is at work on what a person approved, or that has stopped and asks nothing.
func isWithdrawable(state *engine.State, driven bool) bool {
	// A model's plan that has written nothing yet is on its way to a write, or to asking for one.
	beforeItsWrite := state.Pinned.ByModel() && !state.Pinned.ReadOnly && !hasWritten(state)
	if state.Status == engine.Running && driven {
		return beforeItsWrite
	}
	switch state.Status {
	case engine.Draft, engine.AwaitingApproval, engine.AwaitingAnswer, engine.InDoubt, engine.NeedsAttention:
		return true
	case engine.Interrupted, engine.Running:
		// One that stands at a wait is due some day, and then goes on by itself.
		const century = 100
		return beforeItsWrite || !state.Due(state.Updated.AddDate(century, 0, 0))
	}
	return false
}

// HasWritten reports whether the run has sent a write that is done, held or in doubt.
func (r *Run) HasWritten() bool { return hasWritten(r.State) }

func hasWritten(state *engine.State) bool {
	return state.LeftBehind() || state.PermanentWrites() > 0 || engine.HasWriteStep(state)
}

// Rejections lists the times that a person has rejected a run, the oldest first.
func (r *Records) Rejections(ctx context.Context, id string) (rejections []AuditEntry, err error) {
	err = r.Audit(ctx, id, func(entry AuditEntry) error {
		if entry.Action == string(engine.Rejected) && !strings.HasPrefix(entry.Note, replacedBy) {
			rejections = append(rejections, entry)
		}
		return nil
	})
	return rejections, err
}
