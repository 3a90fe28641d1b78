package playbooks_test

import (
	"fmt"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/building/sim"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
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
	a := app.New(app.Options{Home: b.TempDir(), Selection: servers.Selection{Simulated: true}, Warn: func(text string) { b.Error(text) }})
	defer a.Close()
	if err := a.Simulator.Reset(sim.Scenario{Boxes: boxes}, []string{"VAV-103:damper-stuck=20"}); err != nil {
		b.Fatal(err)
	}
	id, err := a.Plans.Prepare(b.Context(), runs.Target{Name: "vav-airflow"})
	if err != nil {
		b.Fatal(err)
	}
	if _, err := a.Runs.Drive(b.Context(), id, backend.DriveOptions{}); err != nil {
		b.Fatal(err)
	}
	_, granted, err := a.Runs.Approve(b.Context(), id, "benchmark", engine.Choice{All: true})
	if err != nil {
		b.Fatal(err)
	}
	run, err := a.Runs.Drive(b.Context(), id, backend.DriveOptions{})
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
