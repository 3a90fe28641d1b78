package checkpoints

import (
	"testing"
	"time"

	"nmcp/engine"
)

func TestADueTimeCountsUntilTheLogGrows(t *testing.T) {
	s := open(t, t.TempDir())
	sleeping, waiting := create(t, s), create(t, s)
	deadline := noon.Add(time.Hour)
	wait := engine.Event{Kind: engine.KindBegan, At: noon, Step: "pause", Start: &engine.Start{Role: engine.RoleWait, Deadline: deadline}}
	drive(t, sleeping, resumed(), wait, stopped(engine.Interrupted))
	drive(t, waiting, resumed(), stopped(engine.AwaitingApproval))
	check(t, sleeping.SaveDue())
	check(t, waiting.SaveDue())

	times, err := s.DueTimes()
	check(t, err)
	equal(t, "runs", len(times), 2)
	equal(t, "the end of the wait", times[sleeping.State.ID].UTC(), deadline)
	equal(t, "never", times[waiting.State.ID].IsZero(), true)

	check(t, record(waiting, cancelled()))
	check(t, waiting.SaveDue())
	times, err = s.DueTimes()
	check(t, err)
	if _, isKnown := times[waiting.State.ID]; isKnown {
		t.Error("a run that has to be ended would be passed over")
	}
}
