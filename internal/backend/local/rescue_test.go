package local

import (
	"testing"
	"time"

	"nmcp/checkpoints"
	"nmcp/engine"
)

func TestARepeatedFailureIsRecordedOnce(t *testing.T) {
	store, err := checkpoints.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	run, err := store.Create(engine.Event{Kind: engine.KindPinned, At: time.Now(), Pinned: &engine.Pinned{}})
	if err != nil {
		t.Fatal(err)
	}
	recorded := map[string]bool{}
	for _, reason := range []string{"port 4001 is closed", "port 4002 is closed", "it is forbidden", "it is forbidden"} {
		log := &quietLog{Run: run, recorded: recorded}
		stuck := engine.Event{Kind: engine.KindStuck, Restore: &engine.Restore{Target: "a"}, Reason: reason}
		for _, event := range []engine.Event{{Kind: engine.KindResumed}, stuck, {Kind: engine.KindStopped}} {
			if _, err := log.Commit([]engine.Event{event}); err != nil {
				t.Fatal(err)
			}
		}
	}
	events := 0
	if _, err := store.History(run.State.ID, func(engine.Event) { events++ }); err != nil || events != 7 {
		t.Errorf("the log has %d events, want the plan and two whole attempts; the error is %v", events, err)
	}
}
