package playbooks_test

import (
	"fmt"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/building/sim"
)

// BenchmarkAirflow times all that `nmcp run vav-airflow --sim` does on a new
// building: discovery, the preview, one approval and the run, with its log on disk.
func BenchmarkAirflow(b *testing.B) {
	for _, boxes := range []int{24, 500} {
		b.Run(fmt.Sprint(boxes, "boxes"), func(b *testing.B) {
			for b.Loop() {
				testEveryBox(b, boxes)
			}
		})
	}
}

func testEveryBox(b *testing.B, boxes int) {
	a := app.New(app.Options{Home: b.TempDir(), Simulated: true, Warn: func(text string) { b.Error(text) }})
	defer a.Close()
	if err := a.ResetStation(sim.Scenario{Boxes: boxes}, []string{"VAV-103:damper-stuck=20"}); err != nil {
		b.Fatal(err)
	}
	id, err := a.Prepare(b.Context(), app.Target{Name: "vav-airflow"})
	if err != nil {
		b.Fatal(err)
	}
	if _, err := a.Drive(b.Context(), id, app.Driving{}); err != nil {
		b.Fatal(err)
	}
	_, granted, err := a.Approve(id, "benchmark", engine.Choice{All: true})
	if err != nil {
		b.Fatal(err)
	}
	run, err := a.Drive(b.Context(), id, app.Driving{})
	if err != nil {
		b.Fatal(err)
	}
	if run.Status != engine.Done {
		b.Fatalf("after one approval the run is %s: %s", run.Status, run.Error)
	}
	judged := map[string]bool{}
	for _, check := range run.Checks {
		judged[check.Subject] = true
		if (check.Verdict == engine.Pass || check.Verdict == engine.Skipped) == (check.Subject == "VAV-103") {
			b.Errorf("%s: %s: %s %v", check.Subject, check.Name, check.Verdict, check.Evidence)
		}
	}
	if len(judged) != boxes {
		b.Errorf("%d of %d boxes have a verdict", len(judged), boxes)
	}
	b.ReportMetric(float64(len(granted)), "writes")
}
