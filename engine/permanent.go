package engine

import (
	"nmcp/approvals"
	"nmcp/internal/value"
)

// permanentWrite is what a run keeps of a permanent write that was applied, or may have been in part.
// Only a rollback needs more than its step, so the rest is kept as JSON until then.
type permanentWrite struct {
	step string
	// unusual is set if the write failed, has something to warn of, or took over from a hold. Otherwise packed is.
	unusual *Intent
	packed  string
}

func newPermanentWrite(intent *Intent) permanentWrite {
	write := intent.Write
	lacksUndo := len(write.Changes) > 0 && write.Changes[0].NoUndo != ""
	if intent.Outcome != Applied || intent.Reason != "" || intent.superseded != nil || lacksUndo {
		return permanentWrite{step: write.Step, unusual: intent}
	}
	return permanentWrite{step: write.Step, packed: value.JSON(rollbackFields(intent))}
}

// rollbackFields points to all that a rollback reads. How the write was approved is left to the log.
func rollbackFields(intent *Intent) []any {
	write := intent.Write
	return []any{&write.Server, &write.Tool, &write.Args, &write.Says, &write.Changes, &write.OwnUndo, &write.Setup, &intent.Seen}
}

func (p permanentWrite) intent() *Intent {
	if p.unusual != nil {
		return p.unusual
	}
	intent := &Intent{Write: &approvals.Write{Step: p.step}, Outcome: Applied}
	fields := rollbackFields(intent)
	mustUnmarshal(p.packed, &fields)
	return intent
}

func (p permanentWrite) outcome() Outcome {
	if p.unusual != nil {
		return p.unusual.Outcome
	}
	return Applied
}

// hasWarning reports whether the write went through with something to say about how.
func (p permanentWrite) hasWarning() bool {
	return p.unusual != nil && p.unusual.Outcome == Applied && p.unusual.Reason != ""
}
