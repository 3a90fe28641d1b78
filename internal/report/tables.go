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
}

func (t *table) add(cells ...any) { t.rows = append(t.rows, cells) }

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
	for _, row := range [][2]string{{"Project", options.Project}, {"Plan ID", r.ID}, {"Purpose", r.Description},
		{"Incomplete", r.Incomplete()}, {"Result", r.Headline()}, {"As left", r.Aftermath()}} {
		if row[1] != "" {
			t.add(row[0], row[1])
		}
	}
	for _, held := range r.Holding {
		t.add("NOT AS FOUND", held.Text())
	}
	for _, field := range r.Coverage() {
		t.add(field.Name, field.Value)
	}
	if len(r.NotReached) > 0 {
		t.add("Items not reached", cut(strings.Join(r.NotReached, ", "), longValue))
	}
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

func (r *Report) issueTable() table {
	t := table{name: "Issues", header: []string{"number", "subject", "check", "verdict", "expected", "observation",
		"suspected cause", "severity", "trade", "action", "state", "retest", "retest run", "run", "time"}}
	for _, i := range r.Issues {
		t.add(i.Number, i.Title(), i.Check, string(i.Verdict), i.Expected, i.Observation,
			i.Cause, i.Severity, i.Trade, i.Action, i.Status(), r.RetestText(i), i.RetestRun, i.Run, stamp(i.At))
	}
	return t
}

// checkTable has a row for each check, and for each attempt whose result no check explains.
func (r *Report) checkTable() table {
	t := table{name: "Checks", header: []string{"subject", "check", "verdict", "expected", "observation", "issue",
		"suspected cause", "action", "source", "criterion", "seconds waited", "time", "run", "step"}}
	r.attempts(func(s *Subject, a *Attempt) {
		issue := func(key checkKey) any {
			if number := s.issues[key]; number > 0 {
				return number
			}
			return ""
		}
		for _, c := range a.Checks {
			t.add(s.Title(), c.Name, string(c.Verdict), c.Expected, c.Observation(), issue(c.key()),
				c.Cause, c.Action, c.Source, c.Criterion, c.Waited, stamp(c.At), a.Run, c.Step)
		}
		isExplained := slices.ContainsFunc(a.Checks, func(c *Check) bool { return c.isError })
		if !isExplained && !a.Result.clean() && (a.Error != "" || a.Result == Unfinished) {
			t.add(s.Title(), engine.RunsToItsEnd, string(a.Result), "", a.Error, issue(checkKey{}), "", "", "", "", "", stamp(a.Ended), a.Run, "")
		}
	})
	// CSV has only this table, which must not look complete if the test is not.
	isTold := slices.ContainsFunc(r.Subjects, func(s *Subject) bool { return s.Name == "" && s.Result == Unfinished })
	if r.Incomplete() != "" && !isTold {
		why := joinText(" Not reached: ", r.Incomplete(), cut(strings.Join(r.NotReached, ", "), longValue))
		t.add(title("", ""), engine.RunsToItsEnd, string(Unfinished), "", why, "", "", "", "", "", "", "", r.ID, "")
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
			t.add(s.Title(), answer.Question, display(answer.Value), answer.By, stamp(answer.At), a.Run)
		}
	})
	return t
}

// sampleTable holds what was commanded and polled. Trends in evidence can run to millions of rows, and are left to JSON.
func (r *Report) sampleTable() table {
	t := table{name: "Samples", header: []string{"subject", "point", "kind", "time", "value", "unit", "run", "address"}}
	r.attempts(func(s *Subject, a *Attempt) {
		for _, series := range cmp.Or(a.Chart, &Chart{}).Series {
			kind := map[bool]string{true: "written", false: "read"}[series.Command]
			for _, sample := range series.Samples {
				t.add(s.Title(), series.Name, kind, sample.At, sample.Value, series.Unit, a.Run, series.Ord)
			}
		}
	})
	return t
}

func (r *Report) runTable() table {
	t := table{name: "Runs", header: []string{"run", "kind", "name", "value", "note"}}
	for _, run := range r.Runs {
		for i, list := range [][]Field{run.Facts(), run.Conditions, run.Inputs, run.Outputs} {
			for _, field := range list {
				t.add(run.ID, []string{"record", "condition", "input", "output"}[i], field.Name, field.Text(), field.Note)
			}
		}
	}
	return t
}
