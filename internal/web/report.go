package web

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
	"nmcp/internal/runs"
)

// reportPolicy lets the report have its own styles and lie in a frame of the workbench, as a page of no origin.
const reportPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-modals"

// shownReport is a report in its frame, with its downloads and its project's name.
type shownReport struct {
	Name string
	// NameAddress is where the name is sent.
	NameAddress string
	Address     string
	Downloads   []link
}

// showReport takes the path that a report's formats are under, and the query that picks its runs.
func showReport(name, path string, query url.Values) *shownReport {
	address := func(last string) string {
		return (&url.URL{Path: path + "/" + last, RawQuery: query.Encode()}).String()
	}
	shown := &shownReport{Name: name, Address: address("html")}
	query.Set("download", "yes")
	for _, format := range []report.Format{report.HTML, report.XLSX, report.CSV, report.Markdown, report.JSON} {
		shown.Downloads = append(shown.Downloads, link{address(string(format)), string(format)})
	}
	return shown
}

// runReport is the report of the run in the address, and its project's name.
func (r request) runReport() (*report.Report, string, error) {
	built, err := r.app.Records.Report(r.Context(), r.id())
	if err != nil {
		return nil, "", err
	}
	name, err := r.app.ProjectNames.Get(built)
	return built, name, err
}

func reportPage(r request) (page, error) {
	return r.runTab("report", func(run shownRun) (any, error) {
		_, name, err := r.runReport()
		shown := showReport(name, "/runs/"+run.ID+"/report", url.Values{})
		shown.NameAddress = "/runs/" + run.ID + "/project"
		return shown, err
	})
}

func nameRunsProject(r request) (reply, error) {
	built, _, err := r.runReport()
	if err != nil {
		return reply{}, err
	}
	return goTo("/runs/" + built.ID + "/report"), r.app.ProjectNames.Set(r.FormValue("project"), built)
}

func (wb *Workbench) sendReport(w http.ResponseWriter, r request) {
	built, name, err := r.runReport()
	if err != nil {
		wb.showFault(w, r, err)
		return
	}
	wb.sendDocument(w, r, built, name)
}

func (wb *Workbench) sendDocument(w http.ResponseWriter, r request, document report.Document, project string) {
	format, err := report.ParseFormat(r.PathValue("format"))
	if err != nil {
		wb.showFault(w, r, invalid.Wrap(err))
		return
	}
	var out bytes.Buffer
	if err := document.Write(&out, report.Options{Format: format, Project: project}); err != nil {
		wb.showFault(w, r, err)
		return
	}
	if format == report.HTML && r.FormValue("download") == "" {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", reportPolicy)
	} else {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s"`, document.FileName(format)))
	}
	_, _ = out.WriteTo(w) // The browser has gone.
}

// projectChoice is the page that picks a project report's runs and issues, and shows it.
type projectChoice struct {
	Runs   []offeredRun
	Picked int
	// AllAddress picks every run that is offered.
	AllAddress string
	Filter     report.Filter
	Trades     []report.Trade
	// Refusal is why the filter cannot apply.
	Refusal error
	Report  *shownReport
}

type offeredRun struct {
	runs.Summary
	IsPicked bool
}

func (r request) pickedRuns() []string { return r.URL.Query()["run"] }

func (r request) issueFilter() report.Filter {
	return report.Filter{Open: r.FormValue("open") != "", Trade: r.FormValue("trade")}
}

// projectQuery is the part of the address that says which report is meant.
func (r request) projectQuery() url.Values {
	query := url.Values{"run": r.pickedRuns()}
	for _, name := range []string{"open", "trade"} {
		if text := r.FormValue(name); text != "" {
			query.Set(name, text)
		}
	}
	return query
}

// project is the report of the picked runs, and its name.
func (r request) project() (*report.Project, string, error) {
	project, err := r.app.Records.Project(r.Context(), r.pickedRuns())
	if err != nil {
		return nil, "", err
	}
	name, err := r.app.ProjectNames.Get(project.Tests...)
	return project, name, err
}

func projectPage(r request) (page, error) {
	list, err := r.app.Records.List(r.Context(), 0)
	if err != nil {
		return page{}, err
	}
	choice := &projectChoice{Picked: len(r.pickedRuns()), Filter: r.issueFilter()}
	all := url.Values{}
	for _, run := range list {
		if run.Status != engine.Draft {
			choice.Runs = append(choice.Runs, offeredRun{run, slices.Contains(r.pickedRuns(), run.ID)})
			all.Add("run", run.ID)
		}
	}
	choice.AllAddress = "/reports?" + all.Encode()
	shown := page{Title: "Project report", Section: "/reports", Template: "project-report", Data: choice}
	if choice.Picked == 0 {
		return shown, nil
	}
	project, name, err := r.project()
	if err != nil {
		return page{}, err
	}
	choice.Trades = project.Trades()
	choice.Refusal = project.Pick(choice.Filter)
	if choice.Refusal == nil {
		choice.Filter = project.Filter
		choice.Report = showReport(name, "/reports", r.projectQuery())
		choice.Report.NameAddress = "/reports/project?" + r.projectQuery().Encode()
	}
	return shown, nil
}

func nameProject(r request) (reply, error) {
	project, _, err := r.project()
	if err != nil {
		return reply{}, err
	}
	return goTo("/reports?" + r.projectQuery().Encode()), r.app.ProjectNames.Set(r.FormValue("project"), project.Tests...)
}

func (wb *Workbench) sendProject(w http.ResponseWriter, r request) {
	project, name, err := r.project()
	if err != nil {
		wb.showFault(w, r, err)
		return
	}
	if err := project.Pick(r.issueFilter()); err != nil {
		wb.showFault(w, r, invalid.Wrap(err))
		return
	}
	wb.sendDocument(w, r, project, name)
}
