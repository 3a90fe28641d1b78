package report

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/value"
)

// forPeople gives the report in each format that people read.
func forPeople(t *testing.T, r Document) map[Format]string {
	t.Helper()
	return map[Format]string{
		HTML:     html.UnescapeString(render(t, r, HTML)),
		Markdown: strings.ReplaceAll(render(t, r, Markdown), `\`, ""),
		CSV:      fmt.Sprint(csvRows(t, r)),
		XLSX:     fmt.Sprint(sheets(t, r)),
	}
}

func (s *script) graded(step string, check engine.Check) {
	s.end(step, engine.End{Status: engine.StepDone, Result: value.Some(string(check.Verdict)), Check: &check})
}

func TestTheFirstPageAndTheLogStateFindings(t *testing.T) {
	s := start("first234", engine.Pinned{Name: "Points"}, 2)
	s.test("VAV-1", "damper1", engine.Check{Name: "ZN-CO2 is as listed", Verdict: engine.Fail, Finding: "ZN-CO2 is missing"})
	s.test("VAV-2", "damper2", engine.Check{Name: "It is not protected", Verdict: engine.Skipped, Reason: "It serves the server room"})
	r := build(s.finish())

	for _, text := range forPeople(t, r) {
		contains(t, text, "ZN-CO2 is missing", "It serves the server room")
	}
	front, _, _ := strings.Cut(render(t, r, HTML), "Test records")
	lacks(t, front, "is as listed", "It is not protected")
}

func TestASkipOutsideTheItemsIsNoFinding(t *testing.T) {
	s := start("first234", engine.Pinned{}, 1)
	s.test("VAV-1", "damper1", flow(engine.Pass))
	s.end("plant", engine.End{Status: engine.StepDone, Check: &engine.Check{Name: "There is a plant", Verdict: engine.Skipped}})
	equal(t, "headline", build(s.finish()).Headline(), "Of 1 item, 1 passed. A part of the plan was skipped.")
}

func TestAValvesFailureIsNotChargedToTheDamper(t *testing.T) {
	s := start("first234", engine.Pinned{}, 2)
	for _, box := range []string{"VAV-1", "VAV-2"} {
		for _, role := range []string{"damper", "valve"} {
			check := engine.Check{Name: "The " + role + " of " + box + " moves", Criterion: "vars.gap <= 5", Verdict: engine.Pass}
			if box == "VAV-2" && role == "valve" {
				check.Verdict = engine.Fail
			}
			s.graded(item(box)+"/outputs["+role+"]/moves", check)
		}
		s.end(item(box), engine.End{Status: engine.StepDone})
	}
	equal(t, "criteria", build(s.finish()).criteriaTable().rows, [][]any{
		{"The damper of (item) moves", "", "", 2, 2, ""},
		{"The valve of (item) moves", "", "", 2, 1, "fail: VAV-2"},
	})
}

func TestCriteriaAreNeverExpressions(t *testing.T) {
	s := start("first234", engine.Pinned{}, 1)
	for i, check := range []engine.Check{
		{Name: "It has no override", Criterion: "vars.sanction != nil"},
		{Name: "It is warm", Criterion: "steps.room.result.value >= 70.5"},
		{Name: "steps.duct.result < inputs.max_static", Criterion: "steps.duct.result < inputs.max_static"},
		{Name: "all(vars.rows, .ok)", Criterion: "all(vars.rows, .ok)"},
	} {
		check.Verdict = engine.Fail
		check.Step = fmt.Sprintf("%s/%d", item("VAV-1"), i)
		s.graded(check.Step, check)
	}
	for _, text := range forPeople(t, build(s.finish())) {
		contains(t, text, "room value is at least 70.5", "Not true: duct is below max static", "unnamed check at step boxes/3")
		lacks(t, text, "vars.", "steps.", "inputs.")
	}
}

func TestALongValueIsWhole(t *testing.T) {
	s := start("first234", engine.Pinned{}, 1)
	s.test("VAV-1", "damper1", engine.Check{Name: "Reads", Verdict: engine.Fail, Evidence: value.Object{"reply": strings.Repeat("word ", 9000) + "last"}})
	for _, text := range forPeople(t, build(s.finish())) {
		contains(t, text, "word last")
		lacks(t, text, "…")
	}
}

func TestRowsBecomeTables(t *testing.T) {
	r := build(twoBoxes())
	var rows, names []any
	for i := range 300 {
		rows = append(rows, map[string]any{"ord": "slot:/a", "point": fmt.Sprint("P", i), "row": i})
		names = append(names, fmt.Sprint("VAV-1/N", i))
	}
	const long = "a name/that no [sheet] can have, for it is too long"
	r.Runs[0].Outputs = []Field{
		{Name: "rows", Value: rows},
		{Name: "unlisted", Value: names},
		{Name: "hours", Value: map[string]any{"AHU-1": map[string]any{"start": "06:00"}}},
		{Name: long + " 1", Value: rows},
		{Name: long + " 2", Value: rows},
	}
	all := sheets(t, r)
	equal(t, "header", all["rows (output)"][1], []string{"row", "point", "ord"})
	equal(t, "last row", all["rows (output)"][301], []string{"299", "P299", "slot:/a"})
	equal(t, "last name", all["unlisted (output)"][301], []string{"VAV-1/N299"})
	equal(t, "by key", all["hours (output)"][1:], [][]string{{"item", "start"}, {"AHU-1", "06:00"}})
	contains(t, fmt.Sprint(all), long+" 1", long+" 2")
	contains(t, render(t, r, HTML), ">P299</td>", "<li>VAV-1/N299</li>")
	contains(t, render(t, r, Markdown), "| 299 | P299 |", "| VAV-1/N299 |")
}

func TestTheTechnicianAndInstrumentsOfAnyPlanAreNamed(t *testing.T) {
	pinned := engine.Pinned{Inputs: value.Object{"technician": "Ana Ruiz", "instruments": []any{"Probe 17", "Hood 4"}}}
	pinned.Source.Text = "inputs: {technician: {type: string}, instruments: {type: array}}\nsteps: [{check: 'true'}]"
	s := start("first234", pinned, 1)
	s.test("VAV-1", "damper1", flow(engine.Fail))
	r := build(s.finish())
	for _, text := range forPeople(t, r) {
		contains(t, text, "Ana Ruiz", "Probe 17", "Hood 4")
	}
	contains(t, render(t, r, HTML), "<td>Tested by</td><td>Ana Ruiz</td>", "<td>Hood 4</td>")
}

func TestAReportHasOneZoneAndNamesIt(t *testing.T) {
	first := twoBoxes()
	first.State.Pinned.Site = value.Object{"timezone": "America/Chicago"}
	equal(t, "the zone of the simulated building", Zone([]*Record{first}), time.Local)
	first.State.Pinned.Simulated = false
	retest := start("again234", engine.Pinned{Retest: &engine.Retest{Of: "first234"}}, 1)
	retest.State.Pinned.Site = nil
	retest.test("VAV-2", "damper2", flow(engine.Pass))
	r := build(first, retest.finish())
	for format, text := range forPeople(t, r) {
		contains(t, text, "CST")
		lacks(t, text, "UTC", "12:00:")
		if format != CSV {
			contains(t, text, "America/Chicago")
		}
	}

	retest.State.Pinned.Site = value.Object{"timezone": "Europe/Paris"}
	equal(t, "the zone of sites that disagree", Zone([]*Record{first, &retest.Record}), time.Local)
}

// project has two tests. The first one's issue is closed by a retest, which finds another.
func project() *Project {
	trade := func(name, trade string, verdict engine.Verdict) engine.Check {
		return engine.Check{Name: name, Verdict: verdict, Evidence: value.Object{"trade": trade, "action": "See to " + name}}
	}
	first := start("first234", engine.Pinned{Name: "Airflow"}, 1)
	first.State.Pinned.Site["equipment"] = map[string]any{"VAV-1": map[string]any{"room": "Office 101"}}
	first.test("VAV-1", "damper1", trade("flow", "Mechanical", engine.Fail))
	other := start("other234", engine.Pinned{Name: "Points"}, 2)
	other.State.Created = first.State.Created.Add(time.Hour)
	other.test("VAV-2", "damper2", trade("point", "Controls", engine.Fail))
	retest := start("again234", engine.Pinned{Name: "Airflow", Retest: &engine.Retest{Of: "first234", Keys: []string{"VAV-1"}}}, 1)
	retest.State.Created = first.State.Created.Add(2 * time.Hour)
	retest.test("VAV-1", "damper1", trade("flow", "Mechanical", engine.Pass))
	retest.graded(item("VAV-1")+"/leak", trade("leak", "Mechanical", engine.Fail))
	return NewProject([]*Report{build(other.finish()), build(first.finish(), retest.finish())})
}

func TestAProjectHasOneIssueLog(t *testing.T) {
	p := project()
	var log []string
	for _, row := range csvRows(t, p) {
		log = append(log, strings.Join(row[:11], "|"))
	}
	equal(t, "log", log, []string{
		"number|subject|room|finding|trade|action|status|retest|contractor's response|fixed by|fixed on",
		"1|VAV-1|Office 101|Not true: flow|Mechanical|See to flow|closed|pass|||",
		"2|VAV-2||Not true: point|Controls|See to point|open||||",
		"3|VAV-1|Office 101|Not true: leak|Mechanical|See to leak|open||||",
		"|||Points (other234): The test is not complete: 1 item not reached.|||||||",
	})
	checks := sheets(t, p)["Checks"]
	equal(t, "the number beside its check", checks[len(checks)-2][slices.Index(checks[0], "issue")], "2")
	equal(t, "logs", strings.Count(render(t, p, HTML), ">Issue log"), 1)
}

func TestPickedIssuesKeepTheirNumbers(t *testing.T) {
	p := project()
	if err := p.Pick(Filter{Open: true, Trade: "mechanical"}); err != nil {
		t.Fatal(err)
	}
	equal(t, "picked", p.Picked(), "This log has only the open issues for the trade Mechanical: 1 of 3.")
	equal(t, "number", p.Issues[0].Number, 3)
	for _, text := range forPeople(t, p) {
		contains(t, text, "See to leak", "1 item not reached")
		lacks(t, text, "See to flow", "See to point")
	}
	contains(t, fmt.Sprint(p.Pick(Filter{Trade: "Mecanical"})), "Controls, Mechanical")
}
