package assistant_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/assistant"
	"nmcp/internal/runs"
)

// limit is how many runs an assistant may have going.
const limit = 200

// newAssistant also gives the person, and each run as it stops.
func newAssistant(t *testing.T) (*assistant.Assistant, *app.App, chan *runs.Run) {
	person, stops := app.New(app.Options{Home: t.TempDir()}), make(chan *runs.Run, 2*limit)
	t.Cleanup(person.Close)
	model, err := person.Assistant(func(run *runs.Run) { stops <- run })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	return model, person, stops
}

func startJob(t *testing.T, model *assistant.Assistant, plan string) string {
	t.Helper()
	id, err := model.Run(t.Context(), assistant.Job{Plan: plan})
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func wantStop(t *testing.T, stops chan *runs.Run, want engine.Status) *runs.Run {
	t.Helper()
	select {
	case run := <-stops:
		if run.Status != want {
			t.Fatalf("the run is %s, want %s: %s", run.Status, want, run.Error)
		}
		return run
	case <-time.After(time.Minute):
		t.Fatalf("the run has not come to be %s", want)
		return nil
	}
}

func TestABackgroundRunGoesOnWhenItsQuestionTimesOut(t *testing.T) {
	model, _, stops := newAssistant(t)
	startJob(t, model, `{steps: [{id: q, ask: Ready, timeout: 2s}], outputs: {late: "${{ steps.q.timed_out }}"}}`)
	wantStop(t, stops, engine.AwaitingAnswer)
	if run := wantStop(t, stops, engine.Done); run.Outputs["late"] != true {
		t.Error(run.Outputs)
	}
}

func TestAnAssistantHasOnlySoManyRunsGoing(t *testing.T) {
	model, person, _ := newAssistant(t)
	job := assistant.Job{Plan: "steps: [{wait: 1h}]"}
	var last string
	for range limit {
		last = startJob(t, model, job.Plan)
	}
	if _, err := model.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "200 runs") {
		t.Errorf("one more: %v", err)
	}
	if run, err := model.Cancel(t.Context(), last); err != nil || run.Status != engine.Cancelled {
		t.Fatalf("%+v, %v", run, err)
	}
	model.Close()
	if _, err := model.Run(t.Context(), job); !errors.Is(err, runs.ErrStopping) {
		t.Errorf("after Close: %v", err)
	}
	if stored, _ := person.Records.List(t.Context(), 0); len(stored) != limit {
		t.Errorf("%d runs are stored", len(stored))
	}
}
