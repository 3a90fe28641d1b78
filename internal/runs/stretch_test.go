package runs

import (
	"slices"
	"testing"

	"nmcp/approvals"
	"nmcp/engine"
)

// haltedAtStretch is a run that waits at the first of three writes, of which the first two are a stretch.
func haltedAtStretch() *engine.State {
	ask := approvals.Ruling{Action: approvals.Ask}
	state := engine.NewState("run")
	state.Apply(engine.Event{Kind: engine.KindPreviewed, Preview: &engine.Preview{Writes: []*approvals.Write{
		{Step: "begin", Digest: "1", Ruling: ask, Stretch: "begin", Waiting: true},
		{Step: "commit", Digest: "2", Ruling: ask, Stretch: "begin"},
		{Step: "tell", Digest: "3", Ruling: ask},
	}}})
	state.Apply(engine.Event{Kind: engine.KindStopped, Status: engine.AwaitingApproval})
	return state
}

func grant(t *testing.T, state *engine.State, choice engine.Choice) *Run {
	t.Helper()
	events, err := engine.Decider{}.Approve(state, choice)
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range events {
		state.Apply(event)
	}
	return (&Records{}).Describe(t.Context(), state)
}

func TestTheFirstCommandApprovesTheWholeStretch(t *testing.T) {
	state := haltedAtStretch()
	run := (&Records{}).Describe(t.Context(), state)
	if want := "nmcp approve run --together --list " + run.List; run.Next[0] != want {
		t.Fatalf("the commands are %q, want %q first", run.Next, want)
	}
	run = grant(t, state, engine.Choice{Stretch: true, Shown: run.List})
	if run.Count(Approved) != 2 || run.Blocked() || !slices.Equal(run.Next, []string{"nmcp resume run"}) {
		t.Fatalf("%d writes are approved, and the commands are %q", run.Count(Approved), run.Next)
	}
}

func TestARunIsBlockedUntilAllOfItsStretchIsApproved(t *testing.T) {
	state := haltedAtStretch()
	run := grant(t, state, engine.Choice{})
	if run.Count(Approved) != 1 || run.RestOfStretch() != 1 || !run.Blocked() || run.Can(Resume) || !run.Can(Approve) {
		t.Fatalf("%d writes are approved, and the actions are %+v", run.Count(Approved), run.Actions())
	}
	run = grant(t, state, engine.Choice{})
	if run.RestOfStretch() != 0 || run.Blocked() || !run.Can(Resume) {
		t.Fatalf("the stretch is approved, and the actions are %+v", run.Actions())
	}
}
