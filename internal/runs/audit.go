package runs

import (
	"context"

	"nmcp/checkpoints"
	"nmcp/engine"
)

// AuditEntry is one line of the audit trail.
type AuditEntry = checkpoints.AuditEntry

// Audit hands over the audit trail of one run, or of all for "".
func (r *Records) Audit(ctx context.Context, prefix string, handle func(AuditEntry) error) error {
	store, err := r.Store()
	if err != nil {
		return err
	}
	if prefix == "" {
		r.Selected().Runs.Sync(ctx, 0)
		return store.Audit("", handle)
	}
	run, err := r.Load(ctx, prefix)
	if err != nil {
		if pruned, unknown := store.FindAudited(prefix); unknown == nil {
			return store.Audit(pruned, handle)
		}
		return err
	}
	fleet := run.State.Pinned.Fleet
	if fleet == nil {
		return store.Audit(run.State.ID, handle)
	}
	// Reading the members brings their trails up to date.
	if _, err := r.Members(ctx, run.State); err != nil {
		return err
	}
	return auditFleet(store, fleet, handle)
}

// auditFleet hands over the members' trails, with their steps as the fleet shows them.
func auditFleet(store *checkpoints.Store, fleet *engine.Fleet, handle func(AuditEntry) error) error {
	for _, member := range fleet.Members {
		err := store.Audit(member.ID, func(entry AuditEntry) error {
			entry.Step = member.Address(entry.Step)
			return handle(entry)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// VerifyAudit checks the trail's hash chain, and returns its length and last hash.
func (r *Records) VerifyAudit() (entries int64, head string, err error) {
	store, err := r.Store()
	if err != nil {
		return 0, "", err
	}
	return store.VerifyAudit()
}
