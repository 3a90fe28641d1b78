package runs_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/report"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/steps"
)

const hostileName = "=cmd|' /C calc'!A0 <script>alert(1)</script> [x](http://x.example)\x1b[2J\u202e"

func hostileReport(t *testing.T, format report.Format) []byte {
	t.Helper()
	a := newApp(t)
	id, err := a.Plans.Prepare(t.Context(), runs.Target{Inputs: runs.Inputs{Values: map[string]any{"name": hostileName}}, Source: &steps.Source{Name: "plan.yaml", Text: `
inputs:
  name: {type: string}
steps:
  - for_each: "[inputs.name]"
    steps:
      - name: ${{ item }}
        check: "false"
        evidence: {cause: "${{ item }}", reading: "${{ item }}"}
outputs:
  conditions: ${{ fromPairs([[inputs.name, inputs.name]]) }}
`}})
	if err == nil {
		_, err = a.Runs.Drive(t.Context(), id, backend.DriveOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	built, err := a.Records.Report(t.Context(), id)
	var file bytes.Buffer
	if err == nil {
		err = built.Write(&file, report.Options{Format: format, Project: hostileName})
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestStationTextStaysTextInAReport(t *testing.T) {
	for format, escaped := range map[report.Format]string{report.HTML: "&lt;script&gt;", report.Markdown: `\<script\>`} {
		text := string(hostileReport(t, format))
		if !strings.Contains(text, escaped) {
			t.Errorf("the %s report lacks %q", format, escaped)
		}
		for _, live := range []string{"<script>", "\x1b", "\u202e"} {
			if strings.Contains(text, live) {
				t.Errorf("the %s report has %q", format, live)
			}
		}
	}
}

func TestStationTextIsNoFormula(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(hostileReport(t, report.CSV))).ReadAll()
	if err != nil || len(rows) != 2 || !strings.HasPrefix(rows[1][0], "'=cmd") {
		t.Fatalf("the CSV report is %q (%v)", rows, err)
	}
	if slices.ContainsFunc(rows[1], func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
		t.Errorf("a cell is a formula: %q", rows[1])
	}
	book, err := excelize.OpenReader(bytes.NewReader(hostileReport(t, report.XLSX)))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	subject, _ := book.GetCellValue("Issues", "B2")
	if formula, _ := book.GetCellFormula("Issues", "B2"); formula != "" || !strings.HasPrefix(subject, "=cmd") {
		t.Errorf("the issue's subject is %q, with the formula %q", subject, formula)
	}
}

func TestProgressFollowsItemsAndHolds(t *testing.T) {
	a := app.New(app.Options{Home: t.TempDir(), Selection: servers.Selection{Simulated: true}})
	defer a.Close()
	id, err := a.Plans.Prepare(t.Context(), runs.Target{Name: "temporary-override", Inputs: runs.Inputs{
		Pairs: []string{`equipment=["VAV-101","VAV-102","VAV-103"]`, "role=damper_cmd", "value=100", "parallel=1"}}})
	if err != nil {
		t.Fatal(err)
	}
	var tracker *runs.Tracker
	var minutesLeft []int
	mostHeld := 0
	run, err := a.Runs.Drive(t.Context(), id, backend.DriveOptions{Yes: true,
		OnBegin: func(state *engine.State) { tracker = runs.NewTracker(state) },
		OnEvent: func(event engine.Event) {
			if item, loop := tracker.Observe(event); item != nil && loop.Step == "units" {
				minutesLeft = append(minutesLeft, int(loop.Left.Minutes()+0.5))
			}
			mostHeld = max(mostHeld, len(tracker.Progress(event.At).Held))
		}})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(minutesLeft, []int{20, 10, 0}) || mostHeld != 1 {
		t.Errorf("the minutes left were %v, with at most %d held", minutesLeft, mostHeld)
	}
	stored := run.Progress()
	if last := stored.Loops[len(stored.Loops)-1]; last.Done != 3 || !last.Ended || len(stored.Held) > 0 {
		t.Errorf("afterwards the progress is %+v", stored)
	}
}
