package temporal

import (
	"testing"

	"nmcp/approvals"
	"nmcp/engine"
)

func TestALateReportDoesNotEndANewerHold(t *testing.T) {
	write := &approvals.Write{Step: "warm", Temporary: true, Changes: []approvals.Change{{Target: "zone"}}}
	intended := engine.Event{Kind: engine.KindIntended, Step: "warm", Intent: &engine.Intent{Write: write}}
	released := engine.Event{Kind: engine.KindReleased, Step: "warm", Outcome: engine.Restored, Restore: &engine.Restore{Target: "zone"}}
	for name, test := range map[string]struct {
		since        []engine.Event
		valid, holds int
	}{
		"nothing has happened":       {nil, 1, 0},
		"another worker restored it": {[]engine.Event{released}, 0, 0},
		"it is held again":           {[]engine.Event{released, intended}, 0, 1},
	} {
		state := engine.NewState("")
		state.Apply(intended)
		for _, event := range test.since {
			state.Apply(event)
		}
		valid := stillValid([]engine.Event{released}, state, test.since)
		if len(valid) != test.valid || len(state.Holds()) != test.holds {
			t.Errorf("%s: %d events are recorded, and %d holds are left", name, len(valid), len(state.Holds()))
		}
	}
}
