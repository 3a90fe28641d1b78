package web

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"nmcp/internal/runs"
	"nmcp/internal/view"
)

// pageSize is how many runs or audit entries a page lists.
const pageSize = 100

func inboxPage(r request) (page, error) {
	ids, err := r.app.Records.Inbox(r.Context())
	if err != nil {
		return page{}, err
	}
	var waiting struct {
		Runs  []shownRun
		Newer int
	}
	skip := r.number("skip")
	if skip >= len(ids) {
		// Those runs have been dealt with, and others may still wait.
		skip = 0
	}
	ids = ids[skip:]
	if len(ids) > pageSize {
		ids, waiting.Newer = ids[:pageSize], skip+pageSize
	}
	for _, id := range ids {
		run, err := r.run(id)
		if err != nil {
			return page{}, err
		}
		waiting.Runs = append(waiting.Runs, run)
	}
	return page{Title: "Inbox", Section: "/inbox", Template: "inbox", Data: waiting, Live: []string{"inbox-runs"}}, nil
}

// number reads a count from the address; it is 0 if there is none.
func (r request) number(name string) int {
	n, _ := strconv.ParseUint(r.FormValue(name), 10, 30)
	return int(n)
}

func runsPage(r request) (page, error) {
	skip := r.number("skip")
	newest, err := r.app.Records.List(r.Context(), skip+pageSize+1)
	list := struct {
		Runs  []runs.Summary
		Older int
	}{Runs: newest[min(skip, len(newest)):]}
	if len(list.Runs) > pageSize {
		list.Runs, list.Older = list.Runs[:pageSize], skip+pageSize
	}
	return page{Title: "Runs", Section: "/runs", Template: "runs", Data: list, Live: []string{"run-list"}}, err
}

// runTab is one of the pages of a run.
type runTab struct {
	shownRun
	Tab  string
	Data any
}

// runTab gives the page whose template is run-TAB, with what fill adds.
func (r request) runTab(tab string, fill func(shownRun) (any, error), live ...string) (page, error) {
	run, err := r.run(r.id())
	if err != nil {
		return page{}, err
	}
	data, err := fill(run)
	return page{Title: fmt.Sprintf("%s %s", run.Name, run.ID), Section: "/runs", Template: "run-" + tab,
		Data: runTab{run, tab, data}, Live: append(live, "run-head")}, err
}

func runPage(r request) (page, error) {
	return r.runTab("overview", func(run shownRun) (any, error) { return r.overview(run) }, "run-start", "run-progress")
}

// trail is a page of the audit trail, the newest first.
type trail struct {
	Run     string
	Entries []runs.AuditEntry
	// Older is where the next page starts, if there is one.
	Older int64
}

func (r request) trail(id string) (trail, error) {
	t, before := trail{Run: id}, int64(r.number("before"))
	err := r.app.Records.Audit(r.Context(), id, func(entry runs.AuditEntry) error {
		if before == 0 || entry.Seq < before {
			t.Entries = append(t.Entries, entry)
			if len(t.Entries) > pageSize {
				t.Entries = t.Entries[1:]
				t.Older = t.Entries[0].Seq
			}
		}
		return nil
	})
	slices.Reverse(t.Entries)
	return t, err
}

func auditPage(r request) (page, error) {
	t, err := r.trail("")
	return page{Title: "Audit trail", Section: "/audit", Template: "audit", Data: t}, err
}

func runAuditPage(r request) (page, error) {
	return r.runTab("audit", func(run shownRun) (any, error) { return r.trail(run.ID) })
}

func verifyAudit(r request) (reply, error) {
	entries, head, err := r.app.Records.VerifyAudit()
	return reply{template: "success", data: fmt.Sprintf("The chain is intact. Entries: %d. Last hash: %s", entries, head)}, err
}

func (wb *Workbench) sendAudit(w http.ResponseWriter, r request) {
	var entries []runs.AuditEntry
	var out bytes.Buffer
	err := r.app.Records.Audit(r.Context(), r.FormValue("run"), func(entry runs.AuditEntry) error {
		entries = append(entries, entry)
		return nil
	})
	if err == nil {
		err = view.AuditCSV(view.NewPrinter(&out), entries)
	}
	if err != nil {
		wb.showFault(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="audit.csv"`)
	_, _ = out.WriteTo(w) // The browser has gone.
}
