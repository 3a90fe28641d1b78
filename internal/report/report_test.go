package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// script builds the record of a run, with one event a second.
type script struct {
	Record
	now time.Time
}

// start begins a run with one loop, boxes, of that many items.
func start(id string, pinned engine.Pinned, items int) *script {
	s := &script{Record: Record{State: engine.NewState(id)}, now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)}
	pinned.Site = value.Object{"timezone": "UTC"}
	s.emit(engine.Event{Kind: engine.KindPinned, By: "ana", Pinned: &pinned})
	s.emit(engine.Event{Kind: engine.KindResumed, Servers: map[string]engine.Binding{"station": {Identity: "Tower"}}})
	s.emit(engine.Event{Kind: engine.KindBegan, Step: "boxes", Start: &engine.Start{Role: engine.RoleLoop, Items: items}})
	return s
}

func (s *script) emit(event engine.Event) {
	s.now = s.now.Add(time.Second)
	event.At = s.now
	s.State.Apply(event)
	s.Add(event)
}

func (s *script) end(step string, end engine.End) {
	s.emit(engine.Event{Kind: engine.KindEnded, Step: step, End: &end})
}

func item(box string) string { return "boxes[" + box + "]" }

// override holds a box's point at 80, and polls its response.
func (s *script) override(box, point string) {
	step := item(box) + "/open"
	s.emit(engine.Event{Kind: engine.KindBegan, Step: item(box), Start: &engine.Start{}})
	write := &approvals.Write{Step: step, Server: "station", Tool: "override", Says: "Open " + point, Temporary: true, Scope: item(box),
		Changes: []approvals.Change{{Target: box, Before: value.Some(40), Undo: []schemas.Call{{Tool: "auto", Args: value.Object{"ord": point}}},
			Probe: &schemas.Probe{Call: schemas.Call{Tool: "read", Args: value.Object{"ord": point}}, Becomes: value.Some(80)}}}}
	s.emit(engine.Event{Kind: engine.KindIntended, Step: step, Intent: &engine.Intent{Write: write, Grant: &approvals.Grant{By: "ana", How: approvals.ByYes, At: s.now}}})
	s.emit(engine.Event{Kind: engine.KindResolved, Step: step, Outcome: engine.Applied, Seen: value.Object{box: 80}})
	for _, reading := range []int{40, 78} {
		s.emit(engine.Event{Kind: engine.KindSampled, Step: item(box) + "/watch", Value: value.Some(map[string]any{"ord": point, "value": reading})})
	}
	s.end(item(box)+"/watch", engine.End{Status: engine.StepDone, Role: engine.RoleRead})
}

func (s *script) check(box string, check engine.Check) {
	s.end(item(box)+"/flow", engine.End{Status: engine.StepDone, Result: value.Some(string(check.Verdict)), Check: &check})
}

// test overrides a box's point, makes one check, and restores the point.
func (s *script) test(box, point string, check engine.Check) {
	s.override(box, point)
	s.check(box, check)
	s.emit(engine.Event{Kind: engine.KindReleased, Restore: &engine.Restore{Target: box, Scope: item(box)}, Outcome: engine.Restored, Value: value.Some(40)})
	s.end(item(box), engine.End{Status: engine.StepDone})
}

func (s *script) finish() *Record {
	s.end("boxes", engine.End{Status: engine.StepDone, Role: engine.RoleLoop})
	s.emit(engine.Event{Kind: engine.KindStopped, Status: engine.Done})
	return &s.Record
}

func flow(verdict engine.Verdict) engine.Check {
	return engine.Check{Name: "Airflow rises", Verdict: verdict, Evidence: value.Object{"flow": 120, "expected": "over 400", "cause": "Stuck damper"}}
}

func build(records ...*Record) *Report {
	return Build(records[len(records)-1].State, records, Zone(records))
}

// twoBoxes is a simulated run in which VAV-1 passes and VAV-2 fails.
func twoBoxes() *Record {
	s := start("first234", engine.Pinned{Name: "Box test", Simulated: true}, 2)
	s.test("VAV-1", "damper1", flow(engine.Pass))
	s.test("VAV-2", "damper2", flow(engine.Fail))
	return s.finish()
}

func render(t *testing.T, r Document, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(&out, Options{Format: format, Project: "North wing"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v; want %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing", part)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q is there: %q", part, text[max(at-60, 0):at+len(part)])
		}
	}
}

func csvRows(t *testing.T, r Document) [][]string {
	t.Helper()
	text, marked := strings.CutPrefix(render(t, r, CSV), "\uFEFF")
	equal(t, "has a byte order mark", marked, true)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// sheets reads the workbook's rows by sheet, and fails the test if any cell is a formula.
func sheets(t *testing.T, r Document) map[string][][]string {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(render(t, r, XLSX)))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	all := map[string][][]string{}
	for _, sheet := range book.GetSheetList() {
		all[sheet], err = book.GetRows(sheet)
		if err != nil {
			t.Fatal(err)
		}
		for y, row := range all[sheet] {
			for x := range row {
				cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
				if formula, err := book.GetCellFormula(sheet, cell); formula != "" || err != nil {
					t.Errorf("%s!%s has the formula %q (%v)", sheet, cell, formula, err)
				}
			}
		}
	}
	return all
}

func TestEachFormatTellsTheRun(t *testing.T) {
	const headline = "Of 2 items, 1 failed, 1 passed."
	const asLeft = "Nothing is still held. Changes: 2 restored and read back."
	r := build(twoBoxes())

	t.Run("html", func(t *testing.T) {
		page := render(t, r, HTML)
		contains(t, page, "North wing", "Box test", headline, asLeft, "SIMULATED", "Stuck damper", "Tower", "ana approved 2 writes in advance",
			`aria-label="Command and response: damper2 80 to 80; damper2 40 to 78"`)
		lacks(t, page, "NaN", "ZgotmplZ", "<script")
	})
	t.Run("markdown", func(t *testing.T) {
		contains(t, render(t, r, Markdown), "# Test report: Box test\n", "> **SIMULATED", headline, asLeft,
			"| 1 | VAV-2 | Not true: Airflow rises | Unassigned | open |  |  |  | fail | Stuck damper | over 400 | flow: 120 |", "| VAV-2 | damper2 | 40 | 80 | 40 | restored |")
	})
	t.Run("csv", func(t *testing.T) {
		var got []string
		for _, row := range csvRows(t, r) {
			got = append(got, strings.Join(append(row[:8], row[len(row)-1]), "|"))
		}
		equal(t, "rows", got, []string{"subject|check|verdict|finding|expected|observation|issue|suspected cause|simulated",
			"VAV-2|Airflow rises|fail|Not true: Airflow rises|over 400|flow: 120|1|Stuck damper|true", "VAV-1|Airflow rises|pass||over 400|flow: 120|||true"})
	})
	t.Run("xlsx", func(t *testing.T) {
		all := sheets(t, r)
		for _, name := range []string{"Summary", "Issues", "Results", "Checks", "Changes", "Samples", "Runs"} {
			if rows := all[name]; len(rows) < 3 || rows[0][0] != simulatedNotice {
				t.Fatalf("%s: got %q; want the notice, a header and rows", name, rows)
			}
		}
		contains(t, fmt.Sprint(all["Summary"]), "North wing", headline, asLeft)
		equal(t, "the issue", all["Issues"][2][:4], []string{"1", "VAV-2", "", "Not true: Airflow rises"})
	})
	t.Run("json", func(t *testing.T) {
		var got struct {
			Project string
			Report
		}
		if err := json.Unmarshal([]byte(render(t, r, JSON)), &got); err != nil {
			t.Fatal(err)
		}
		equal(t, "project", got.Project, "North wing")
		equal(t, "simulated", got.Simulated, true)
		equal(t, "counts", got.BySubject, map[Result]int{pass: 1, fail: 1})
		equal(t, "as found", got.Subjects[0].Attempts[0].Changes[0].Found, value.Some(40))
	})
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "=1+1 <img src=x> \"><b id=x> | [link](http://host.invalid) `code`\n# forged \u202e\x1b"
	const shown = "=1+1 <img src=x> \"><b id=x> | [link](http://host.invalid) `code`\\n# forged \\u202e\\u001b"
	s := start("first234", engine.Pinned{Name: hostile, Request: hostile}, 1)
	s.test("@SUM(1)<img>", hostile, engine.Check{Name: hostile, Verdict: engine.Fail, Reason: hostile, Finding: hostile, Criterion: "false",
		Evidence: value.Object{hostile: hostile, "expected": "-5", "cause": hostile, "action": hostile, "source": hostile}})
	r := build(s.finish())

	t.Run("html", func(t *testing.T) {
		page := render(t, r, HTML)
		lacks(t, page, "<img", "<b id", "\u202e", "\x1b")
		contains(t, html.UnescapeString(page), "<svg", `=1+1 <img src=x> "><b id=x>`)
	})
	t.Run("markdown", func(t *testing.T) {
		text := render(t, r, Markdown)
		contains(t, text, `\<img src=x\>`, `\| \[link\]`)
		unescaped := strings.NewReplacer(`\\`, "", `\<`, "", `\[`, "", "\\`", "", `\|`, "", `\@`, "").Replace(text)
		lacks(t, unescaped, "<", "[", "`", "@", "://", "| link", "\n# forged", "\u202e", "\x1b")
	})
	t.Run("csv", func(t *testing.T) {
		rows := csvRows(t, r)
		equal(t, "cells", rows[1][:5], []string{"'@SUM(1)<img>", "'" + shown, "fail", "'" + shown, "-5"})
		equal(t, "has a formula", slices.ContainsFunc(rows[1], func(cell string) bool { return strings.HasPrefix(cell, "=") }), false)
	})
	t.Run("xlsx", func(t *testing.T) {
		all := sheets(t, r)
		equal(t, "cells", all["Checks"][1][:2], []string{"@SUM(1)<img>", shown})
		lacks(t, fmt.Sprint(all), "\n", "\u202e", "\x1b")
	})
	t.Run("json", func(t *testing.T) {
		text := render(t, r, JSON)
		lacks(t, text, "\u202e", "\x1b")
		var got Report
		if err := json.Unmarshal([]byte(text), &got); err != nil {
			t.Fatal(err)
		}
		equal(t, "name", got.Name, hostile)
	})
}

func TestSecretsAreMasked(t *testing.T) {
	reference := secret.Reference("PIN", "n0nce")
	s := start("first234", engine.Pinned{Name: "Box test"}, 1)
	s.test("VAV-1", "damper1", engine.Check{Name: "Logs in with " + reference, Verdict: engine.Fail,
		Evidence: value.Object{"reply": strings.Repeat("x", maxCellText-12) + reference + strings.Repeat("x", 50)}})
	r := build(s.finish())
	for _, text := range []string{render(t, r, HTML), render(t, r, Markdown), render(t, r, CSV), render(t, r, JSON), fmt.Sprint(sheets(t, r))} {
		contains(t, text, "Logs in with ")
		lacks(t, text, "⟦", "n0nce")
	}
}

func TestAnUnfinishedRunClaimsNoPassAndNamesWhatItHolds(t *testing.T) {
	s := start("first234", engine.Pinned{Name: "Box test"}, 3)
	s.override("VAV-1", "damper1")
	s.check("VAV-1", flow(engine.Pass))
	r := build(&s.Record)

	equal(t, "headline", r.Headline(), "Of 3 items, 1 unfinished, 2 not reached.")
	equal(t, "as left", r.Aftermath(), "Changes: 1 still held.")
	for _, text := range []string{render(t, r, HTML), render(t, r, Markdown), fmt.Sprint(sheets(t, r))} {
		contains(t, text, "This run did not finish", "Open damper1", "auto")
	}
	contains(t, fmt.Sprint(csvRows(t, r)), "VAV-1 "+engine.RunsToItsEnd+" unfinished")
}

func TestOnlyAPassOnRetestClosesAnIssue(t *testing.T) {
	for verdict, want := range map[engine.Verdict]Result{engine.Pass: pass, engine.Marginal: marginal, engine.Inconclusive: fail, engine.Skipped: fail} {
		t.Run(string(verdict), func(t *testing.T) {
			retest := start("again234", engine.Pinned{Name: "Box test", Retest: &engine.Retest{Of: "first234"}}, 1)
			retest.test("VAV-2", "damper2", flow(verdict))
			r := build(twoBoxes(), retest.finish())
			if len(r.Issues) != 1 {
				t.Fatalf("got %v; want one issue", r.Issues)
			}
			issue := r.Issues[0]
			equal(t, "retest", issue.Retest, Result(verdict))
			equal(t, "closed", issue.Closed, verdict == engine.Pass)
			equal(t, "the box's result", issue.subject.Result, want)
		})
	}
}

func TestOneGuardDoesNotAnswerForAnother(t *testing.T) {
	tripped := func(id, criterion string, retest *engine.Retest) *Record {
		s := start(id, engine.Pinned{Retest: retest}, 1)
		guard := &engine.Check{Step: item("VAV-1"), Name: "Guard", Criterion: criterion, Verdict: engine.Aborted}
		s.end(item("VAV-1"), engine.End{Status: engine.StepAborted, Check: guard})
		return s.finish()
	}
	records := []*Record{tripped("first234", "fan", nil), tripped("again234", "smoke", &engine.Retest{Of: "first234", Keys: []string{"VAV-1"}})}
	r := build(records...)
	equal(t, "issues", len(r.Issues), 2)
	equal(t, "the first guard's retest", r.Issues[0].RetestText(), "not retested")

	last := start("third234", engine.Pinned{Retest: &engine.Retest{Of: "again234", Keys: []string{"VAV-1"}}}, 1)
	last.test("VAV-1", "damper1", flow(engine.Pass))
	r = build(append(records, last.finish())...)
	equal(t, "closed", []bool{r.Issues[0].Closed, r.Issues[1].Closed}, []bool{true, true})
	equal(t, "headline", r.Headline(), "Of 1 item, 1 passed.")
}

func TestAFleetKeepsItsServersApart(t *testing.T) {
	north, south := twoBoxes(), twoBoxes()
	north.Server, south.Server = "north", "south"
	south.State.ID = "other234"
	whole := start("fleet234", engine.Pinned{Name: "Box test", Fleet: &engine.Fleet{}}, 0).finish()
	r := Build(whole.State, []*Record{north, south}, time.UTC)

	equal(t, "headline", r.Headline(), "Of 4 items, 2 failed, 2 passed.")
	contains(t, render(t, r, Markdown), "## Servers", "| 1 | north / VAV-2 |", "| 2 | south / VAV-2 |")
	contains(t, render(t, r, HTML), "north / VAV-2", "south / VAV-2")
}

func TestParseFormat(t *testing.T) {
	for name, want := range map[string]Format{".HTM": HTML, "markdown": Markdown, ".xlsx": XLSX, "pdf": "", "": ""} {
		if got, err := ParseFormat(name); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseFormat(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}
