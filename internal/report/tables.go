package report

import (
	"cmp"
	"slices"
	"strings"

	"nmcp/engine"
)

// table is a part of the report in rows, for spreadsheets and Markdown. A cell is text, a number or a boolean.
type table struct {
	name   string
	header []string
	rows   [][]any
	// notInMarkdown names the columns that are too much for a page of text.
	notInMarkdown []string
}

func (t *table) add(cells ...any) { t.rows = append(t.rows, cells) }

// addNamed adds a row that has only some of the columns.
func (t *table) addNamed(cells map[string]any) {
	row := make([]any, len(t.header))
	for i, name := range t.header {
		row[i] = cmp.Or(cells[name], "")
	}
	t.add(row...)
}

// addFact adds a line to a summary, if there is anything to say.
func (t *table) addFact(name, text string) {
	if text != "" {
		t.add(name, text)
	}
}

func (t *table) addPeople(runs []*Run) {
	people := signingOf(runs)
	t.addFact("Technician", strings.Join(people.Technicians, ", "))
	for _, instrument := range people.Instruments {
		t.addFact("Instrument", joinText(", calibrated ", instrument.Name, instrument.Calibrated))
	}
}

// tables is all that follows the summary.
func (r *Report) tables(format Format) []table {
	var tables []table
	if r.Fleet {
		tables = append(tables, r.serverTable())
	}
	tables = append(tables, issueTable(r.Issues))
	return slices.Concat(tables, r.recordTables(format), r.dataTables())
}

// recordTables have the same columns for every test, so that a project can join them.
func (r *Report) recordTables(format Format) []table {
	tables := []table{r.subjectTable(), r.criteriaTable(), r.checkTable(), r.changeTable(), r.answerTable()}
	if format == XLSX {
		tables = append(tables, r.sampleTable())
	}
	return append(tables, r.runTable())
}

// attempts visits every attempt, those of the worst subjects first.
func (r *Report) attempts(visit func(*Subject, *Attempt)) {
	for _, subject := range r.Subjects {
		for _, attempt := range subject.Attempts {
			visit(subject, attempt)
		}
	}
}

func (r *Report) summaryTable(options Options) table {
	t := table{name: "Summary", header: []string{"Test report", r.Name}}
	t.addFact("Project", options.Project)
	t.addFact("Plan ID", r.ID)
	t.addFact("Purpose", r.Description)
	t.addFact("Incomplete", r.Incomplete())
	t.addFact("Result", r.Headline())
	t.addFact("As left", r.Aftermath())
	for _, sequel := range r.Sequels() {
		t.addFact("Since then", sequel)
	}
	if !r.Fleet {
		last := r.Runs[len(r.Runs)-1]
		t.addFact("Retest of", last.RetestOf)
		t.addFact("Rollback of", last.RollbackOf)
	}
	t.addPeople(r.Runs)
	t.addFact("Time zone", r.TimeZone)
	for _, held := range r.Holding {
		t.add("NOT AS FOUND", held.Text())
	}
	for _, field := range r.Coverage() {
		t.add(field.Name, field.Value)
	}
	t.addFact("Items not reached", strings.Join(r.NotReached, ", "))
	for _, warning := range r.Warnings {
		t.add("Warning", warning.Step+": "+warning.Text)
	}
	return t
}

func (r *Report) serverTable() table {
	results := r.Results()
	t := table{name: "Servers", header: []string{"server", "station", "run", "status"}}
	for _, result := range results {
		t.header = append(t.header, string(result))
	}
	for _, run := range r.Runs {
		row := []any{run.Server, run.Station(), run.ID, joinText(": ", string(run.Status), run.Error)}
		for _, result := range results {
			row = append(row, r.Counted(run.Tally)[result])
		}
		t.add(row...)
	}
	return t
}

// Counted is a tally's subjects, or its checks where the plan has no loop.
func (r *Report) Counted(tally Tally) map[Result]int {
	if total(r.BySubject) == 0 {
		return tally.ByCheck
	}
	return tally.BySubject
}

// Results lists every verdict, the worst first, with those other results that occur.
func (r *Report) Results() []Result {
	return slices.DeleteFunc(slices.Clone(worstFirst), func(result Result) bool {
		return (result == Error || result == Unfinished || result == Unchecked) && r.BySubject[result] == 0
	})
}

// contractorColumns are left empty, for whoever does the work.
var contractorColumns = []string{"contractor's response", "fixed by", "fixed on"}

const issuesName = "Issues"

func issueTable(issues []Issue) table {
	t := table{name: issuesName, notInMarkdown: []string{"check", "time"}}
	t.header = slices.Concat(
		[]string{"number", "subject", "room", "finding", "trade", "action", "status", "retest"},
		contractorColumns,
		[]string{"verdict", "severity", "suspected cause", "expected", "observation", "check", "test", "run", "retest run", "time"})
	for _, i := range issues {
		t.add(i.Number, i.Title(), i.Room, i.Finding, i.Assignee(), i.Action, i.Status(), i.RetestText(),
			"", "", "",
			string(i.Verdict), i.Severity, i.Cause, i.Expected, i.Measured(), i.first.Title(), i.Test, i.Run, i.RetestRun, stamp(i.At))
	}
	return t
}

func (r *Report) criteriaTable() table {
	t := table{name: "Criteria", header: []string{"check", "criterion", "source", "made", "passed", "did not pass"}}
	for _, c := range r.Criteria {
		t.add(c.Name, strings.Join(c.Wordings(), "; "), strings.Join(c.Sources, "; "), c.Made, c.Passed, strings.Join(c.Exceptions(), "; "))
	}
	return t
}

// checkTable has a row for each check, and for each attempt whose result no check explains.
func (r *Report) checkTable() table {
	t := table{name: "Checks", notInMarkdown: []string{"suspected cause", "action", "step"}}
	t.header = []string{"subject", "check", "verdict", "finding", "expected", "observation", "issue",
		"suspected cause", "action", "source", "seconds waited", "time", "run", "step"}
	r.attempts(func(s *Subject, a *Attempt) {
		issue := func(key checkKey) any {
			if place := s.issues[key]; place > 0 {
				return r.Issues[place-1].Number
			}
			return ""
		}
		for _, c := range a.Checks {
			t.add(s.Title(), c.Title(), string(c.Verdict), c.Finding, c.Expects(), c.Measured(), issue(c.key()),
				c.Cause, c.Action, c.Source, c.Waited, stamp(c.At), a.Run, c.Step)
		}
		isExplained := slices.ContainsFunc(a.Checks, func(c *Check) bool { return c.isError })
		if !isExplained && !a.Result.clean() && (a.Error != "" || a.Result == Unfinished) {
			t.addNamed(map[string]any{"subject": s.Title(), "check": engine.RunsToItsEnd, "verdict": string(a.Result),
				"finding": a.cutShort(), "issue": issue(checkKey{}), "time": stamp(a.Ended), "run": a.Run})
		}
	})
	// CSV has only this table, which must not look complete if the test is not.
	isTold := slices.ContainsFunc(r.Subjects, func(s *Subject) bool { return s.Name == "" && s.Result == Unfinished })
	if r.Incomplete() != "" && !isTold {
		why := joinText(" Not reached: ", r.Incomplete(), strings.Join(r.NotReached, ", "))
		t.addNamed(map[string]any{"subject": title("", ""), "check": engine.RunsToItsEnd, "verdict": string(Unfinished), "finding": why, "run": r.ID})
	}
	return t
}

// originColumns end each row of a CSV report, which has no head to say such things once.
var originColumns = []string{"technician", "instruments", "retest of", "trend exports", "simulated"}

func (r *Run) origin() []any {
	return []any{r.Technician, strings.Join(r.Instruments, "; "), r.RetestOf, r.Exports, r.simulated}
}

// csvTable is every check, the worst subjects first.
func (r *Report) csvTable() table {
	t := r.checkTable()
	if len(t.rows) == 0 {
		// Only a row can say where the run was made.
		t.addNamed(map[string]any{"subject": title("", ""), "finding": "No check was made.", "run": r.ID})
	}
	runs := map[any]*Run{}
	for _, run := range r.Runs {
		runs[run.ID] = run
	}
	runColumn := slices.Index(t.header, "run")
	t.header = append(t.header, originColumns...)
	for i, row := range t.rows {
		// The row of a fleet as a whole is of no one run.
		run := cmp.Or(runs[row[runColumn]], &Run{simulated: r.Simulated})
		t.rows[i] = append(row, run.origin()...)
	}
	return t
}

func (r *Report) subjectTable() table {
	t := table{name: "Results", header: []string{"subject", "place", "result", "why", "retests"}}
	for _, s := range r.Subjects {
		t.add(s.Title(), s.Place, string(s.Result), s.Why(), s.History())
	}
	return t
}

func (r *Report) changeTable() table {
	t := table{name: "Changes", header: []string{"subject", "point", "as found", "written", "as left", "outcome", "first written", "verified", "run", "address"}}
	r.attempts(func(s *Subject, a *Attempt) {
		for _, c := range a.Changes {
			t.add(s.Title(), c.Point, c.AsFound(), c.Written(), c.AsLeft(), string(c.Fate), stamp(c.Writes[0].At), stamp(c.Settled), a.Run, c.Ord())
		}
	})
	return t
}

func (r *Report) answerTable() table {
	t := table{name: "Observations", header: []string{"subject", "question", "answer", "by", "time", "run"}}
	r.attempts(func(s *Subject, a *Attempt) {
		for _, answer := range a.Answers {
			t.add(s.Title(), answer.Question, answer.Text(), answer.By, stamp(answer.At), a.Run)
		}
	})
	return t
}

// sampleTable holds what was commanded and polled. Trends in evidence can run to millions of rows, and are left to JSON.
func (r *Report) sampleTable() table {
	t := table{name: "Samples", header: []string{"subject", "point", "kind", "time", "time zone", "value", "unit", "run", "address"}}
	r.attempts(func(s *Subject, a *Attempt) {
		for _, series := range cmp.Or(a.Chart, &Chart{}).Series {
			kind := map[bool]string{true: "written", false: "read"}[series.Command]
			for _, sample := range series.Samples {
				t.add(s.Title(), series.Name, kind, wallClock(sample.At), sample.At.Format("MST"), sample.Value, series.Unit, a.Run, series.Ord)
			}
		}
	})
	return t
}

func (r *Report) runTable() table {
	t := table{name: "Runs", header: []string{"run", "kind", "name", "value", "note"}}
	for _, run := range r.Runs {
		for i, list := range [][]Field{run.Facts(), run.OtherConditions, run.Inputs, run.Outputs} {
			for _, field := range list {
				kind := []string{"record", "condition", "input", "output"}[i]
				text := field.Brief()
				if kind == "condition" {
					text = field.Text()
				}
				t.add(run.ID, kind, field.Name, text, field.Note)
			}
		}
	}
	return t
}
