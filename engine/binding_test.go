package engine_test

import (
	"testing"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
)

func TestConfirmingAServerDoesNotRenewGrants(t *testing.T) {
	halted := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	later := halted.Add(2 * approvals.MaxIdle)
	state := engine.NewState("run")
	state.Apply(engine.Event{Kind: engine.KindStopped, At: halted, Status: engine.AwaitingApproval})
	for _, event := range (engine.Decider{At: later}).Confirm("db", engine.Binding{Identity: "db"}, "a new password") {
		state.Apply(event)
	}
	if state.Servers["db"].Identity != "db" || !state.Stale(later) {
		t.Fatalf("the servers are %v, and stale is %v", state.Servers, state.Stale(later))
	}
}
