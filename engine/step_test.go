package engine_test

import (
	"testing"

	"nmcp/engine"
)

func TestUnknownStepKindFailsTheRun(t *testing.T) {
	s := &scenario{t: t}
	s.begin("", "steps: [{id: odd, let: {a: 1}}]")
	s.plan.Body.Steps[0].Kind = "teleport"
	s.do("drive", "")
	const want = `odd: the engine cannot run a step of kind "teleport"`
	if s.stored.Status != engine.Failed || s.stored.Error != want {
		t.Errorf("the run is %s: %s", s.stored.Status, s.stored.Error)
	}
}
