package web

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/internal/view"
	"nmcp/steps"
)

const starterPlan = `name: my-plan
steps:
  - id: station
    call: nmcp.station.info
outputs:
  station: ${{ steps.station.result }}
`

// editor is the form for a plan's text.
type editor struct {
	// ID is empty where saving makes a new plan.
	ID      string
	Text    verbatim
	Started bool
	// File is the one that a draft follows.
	File string
}

// Shown names the text that the editor was given.
func (e editor) Shown() string { return value.Digest(string(e.Text)) }

func newPlanPage(r request) (page, error) {
	e := editor{Text: starterPlan}
	if name := r.FormValue("playbook"); name != "" {
		playbook, err := r.app.Library.Playbook(name)
		if err != nil {
			return page{}, err
		}
		e.Text = verbatim(playbook.Source.Text)
	}
	return page{Title: "New plan", Section: "/runs", Template: "new-plan", Data: e}, nil
}

func editorOf(run *runs.Run) editor {
	e := editor{Text: verbatim(run.Plan)}
	if !run.Status.Final() {
		e.ID, e.Started = run.ID, run.Status != engine.Draft
	}
	if run.Status == engine.Draft {
		e.File = run.State.Pinned.File
	}
	return e
}

func planPage(r request) (page, error) {
	return r.runTab("plan", func(run shownRun) (any, error) { return editorOf(run.Run), nil })
}

// checked is what is known of a plan's text.
type checked struct {
	// File is what diagnostics call the text in the editor.
	File        string
	Diagnostics diag.List
	Valid       bool
	Diagram     []box
}

func (r request) planText() (string, error) {
	text := typed(r.PostFormValue("plan"))
	if strings.TrimSpace(text) == "" {
		return "", invalid.Errorf("the plan is empty")
	}
	return text, nil
}

func checkPlan(r request) (reply, error) {
	text, err := r.planText()
	if err != nil {
		return reply{}, err
	}
	outline, err := r.app.Plans.Outline(r.Context(), r.FormValue("id"), text)
	faults := slices.Concat(outline.Diagnostics, unseen(outline.File, text))
	return reply{template: "checked", data: checked{outline.File, faults, outline.Plan != nil, diagramOf(outline.Plan)}}, err
}

// unseen spells out the first line with a character that the editor, which has to keep the text as it is, cannot show.
func unseen(file, text string) diag.List {
	for i, line := range strings.Split(strings.ReplaceAll(text, "\t", " "), "\n") {
		if view.Safe(line) != line && !strings.Contains(line, "⟦secret ") {
			return diag.List{{File: file, Line: i + 1, Column: 1, Severity: diag.Warning, Source: line,
				Message: "this line has characters that the editor does not show, and later lines may too"}}
		}
	}
	return nil
}

func saveNewPlan(r request) (reply, error) {
	text, err := r.planText()
	if err != nil {
		return reply{}, err
	}
	outline, err := r.app.Plans.Outline(r.Context(), "", text)
	if err == nil && outline.Plan == nil {
		return reply{}, outline.Diagnostics
	}
	// A plan that cannot be checked yet, for want of its server, is worth keeping.
	id, err := r.app.Plans.SaveDraft(runs.Draft{Source: steps.Source{Name: "plan", Text: text}})
	return toRun(id), err
}

func savePlan(r request) (reply, error) {
	return r.backToRun(r.id()), r.saveEdit(r.FormValue("shown"), r.word("from"))
}

// savingEdit has an action save the editor's text first, if the page has sent an edit along. Nothing starts unless that works.
func savingEdit(action func(request) (reply, error)) func(request) (reply, error) {
	return func(r request) (reply, error) {
		if r.PostForm.Has("plan-shown") {
			if err := r.saveEdit(r.FormValue("plan-shown"), r.word("plan-from")); err != nil {
				return reply{}, err
			}
		}
		return action(r)
	}
}

// saveEdit stores the form's plan in place of the text that shown names.
func (r request) saveEdit(shown, from string) error {
	text, err := r.planText()
	if err != nil {
		return err
	}
	run, err := r.app.Records.Show(r.Context(), r.id())
	if err != nil {
		return err
	}
	if shown != editorOf(run).Shown() {
		if text == run.Plan && from == "" {
			// An earlier click saved this very text.
			return nil
		}
		return fmt.Errorf("%w; copy your text first", errStale)
	}
	return r.background.Do(r.Context(), func(ctx context.Context) error {
		revision, _, err := r.app.Runs.Revise(ctx, run.ID, runs.Edit{Text: text, From: from}, backend.DriveOptions{})
		if err == nil {
			r.notices.keep(run.ID, describeRevision(revision))
		}
		return err
	})
}

func describeRevision(revision *engine.Revision) []string {
	if revision == nil {
		return nil
	}
	notices := []string{"The edit is recorded. Earlier approvals are void."}
	if len(revision.Kept) > 0 {
		notices = append(notices, "Kept: "+view.Brief(strings.Join(revision.Kept, ", ")))
	}
	if len(revision.Again) > 0 {
		notices = append(notices, "Runs again: "+view.Brief(strings.Join(revision.Again, ", ")))
	}
	return notices
}
