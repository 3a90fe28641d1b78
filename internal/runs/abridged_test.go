package runs_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/internal/view"
	"nmcp/steps"
)

func newApp(t *testing.T) *app.App {
	a := app.New(app.Options{Home: t.TempDir()})
	t.Cleanup(a.Close)
	return a
}

const longRun = `steps:
  - id: all
    for_each: 1..1500
    max_failures: all
    steps:
      - if: item == 1200
        check: "false"
        name: Late verdict
      - if: item == 1300
        let:
          broken: ${{ number("x" + string(item)) }}
outputs:
  done: ${{ len(steps.all.result) }}
`

func TestAnAbridgedRunShowsAsTheWholeOneDoes(t *testing.T) {
	a := newApp(t)
	id, err := a.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan", Text: longRun}})
	if err != nil {
		t.Fatal(err)
	}
	shown := func(run *runs.Run, err error) ([]string, int) {
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		view.Steps(view.NewPrinter(&text), run, false)
		return []string{value.JSON(run), text.String()}, run.Omitted
	}
	driven, _ := shown(a.Runs.Drive(t.Context(), id, backend.DriveOptions{}))
	for _, want := range []string{"Late verdict", "all[1300]", `"done":1499`} {
		if !strings.Contains(driven[0], want) {
			t.Errorf("the run lacks %s: %s", want, driven[0])
		}
	}
	resume := func(ctx context.Context, id string) (*runs.Run, error) {
		return a.Runs.Drive(ctx, id, backend.DriveOptions{})
	}
	for name, c := range map[string]struct {
		read    func(context.Context, string) (*runs.Run, error)
		omitted int
	}{"show": {a.Records.Show, 0}, "glance": {a.Records.Glance, 498}, "resume": {resume, 498}} {
		if got, omitted := shown(c.read(t.Context(), id)); omitted != c.omitted || !reflect.DeepEqual(got, driven) {
			t.Errorf("%s omits %d and gives\n%s\nwant %d and\n%s", name, omitted, got, c.omitted, driven)
		}
	}
}

const longHalt = `steps:
  - for_each: 1..1500
    steps:
      - let: {n: 1}
  - for_each: [71, 72]
    steps:
      - call: nmcp.point.write
        with:
          ord: station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d102/points/CLG$2dSP
          value: ${{ item }}
`

func TestAnAbridgedRunIsApprovedAsTheWholeOneIs(t *testing.T) {
	a := app.New(app.Options{Home: t.TempDir(), Selection: servers.Selection{Simulated: true}})
	defer a.Close()
	id, err := a.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan", Text: longHalt}})
	if err != nil {
		t.Fatal(err)
	}
	same := func(run *runs.Run, err error) {
		t.Helper()
		whole, wholeErr := a.Records.Show(t.Context(), id)
		if err != nil || wholeErr != nil {
			t.Fatal(err, wholeErr)
		}
		if got, want := value.JSON(run), value.JSON(whole); got != want || run.Omitted < 500 {
			t.Errorf("it omits %d and gives\n%s\nwant at least 500 and\n%s", run.Omitted, got, want)
		}
	}
	for range 2 {
		if run, err := a.Runs.Drive(t.Context(), id, backend.DriveOptions{}); err != nil || run.Status != engine.AwaitingApproval {
			t.Fatal(value.JSON(run), err)
		}
		same(a.Records.Glance(t.Context(), id))
		run, _, err := a.Runs.Approve(t.Context(), id, "command", engine.Choice{})
		same(run, err)
		same(a.Records.Glance(t.Context(), id))
	}
	if run, err := a.Runs.Drive(t.Context(), id, backend.DriveOptions{}); err != nil || run.Status != engine.Done {
		t.Fatal(value.JSON(run), err)
	}
}
