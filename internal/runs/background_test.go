package runs_test

import (
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/steps"
)

// startQuestion leaves a run that has halted at a question, and is watched in the background.
func startQuestion(t *testing.T, a *app.App) (id string, background *runs.Background, stops chan *runs.Run) {
	t.Helper()
	stops = make(chan *runs.Run, 10)
	background = runs.NewBackground(a.Runs, func(run *runs.Run) { stops <- run })
	t.Cleanup(background.Close)
	id, err := a.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan", Text: "steps: [{ask: Ready}]"}})
	if err == nil {
		err = background.Go(id)
	}
	if err != nil {
		t.Fatal(err)
	}
	if run := <-stops; run.Status != engine.AwaitingAnswer {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	return id, background, stops
}

func TestARunThatAPersonResumesIsLeftToThem(t *testing.T) {
	t.Parallel()
	a := newApp(t)
	id, background, stops := startQuestion(t, a)
	deadline := time.Now().Add(time.Minute)
	for background.Watching(id) {
		_, err := a.Runs.Drive(t.Context(), id, backend.DriveOptions{})
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("the run is still watched: %v", err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	run, err := a.Runs.Answer(t.Context(), id, "", "true")
	if err != nil || run.Status != engine.AwaitingAnswer || len(stops) > 0 {
		t.Errorf("%+v, %v", run, err)
	}
}

func TestAnErrorInDrivingIsForgottenOnceTheRunMovesOn(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	person := app.New(app.Options{Home: home})
	t.Cleanup(person.Close)
	id, _, stops := startQuestion(t, person)

	// A real run cannot be driven with --sim.
	simulated := app.New(app.Options{Home: home, Selection: servers.Selection{Simulated: true}})
	defer simulated.Close()
	background := runs.NewBackground(simulated.Runs, nil)
	defer background.Close()
	if err := background.Go(id); err != nil {
		t.Fatal(err)
	}
	if run, err := background.Wait(t.Context(), id); run == nil || err == nil {
		t.Fatalf("%+v, %v", run, err)
	}

	if _, err := person.Runs.Answer(t.Context(), id, "", "true"); err != nil {
		t.Fatal(err)
	}
	if run := <-stops; run.Status != engine.Done {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	if _, err := background.Wait(t.Context(), id); err != nil {
		t.Error(err)
	}
}
