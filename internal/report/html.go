package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"nmcp/internal/inert"
)

var (
	//go:embed *.html
	templateFiles embed.FS
	//go:embed report.css
	styleText string
)

const (
	// maxInFull is how many subjects of one result are printed in full unless Options.Full is set.
	maxInFull = 25
	// maxFindings subjects, with maxReasons findings each, keep the first page to one page.
	maxFindings = 6
	maxReasons  = 3
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(styleText) },
		"period": period, "plural": plural, "display": display, "total": total, "join": strings.Join, "hasLongWord": hasLongWord,
		"cssString":     cssString,
		"clock":         func(at time.Time) string { return at.Format(time.TimeOnly) },
		"next":          func(i int) int { return i + 1 },
		"subjectAnchor": func(s *Subject) string { return s.anchor },
		"issueAnchor":   func(i Issue) string { return i.subject.anchor },
		"issueDay":      func(i Issue) string { return i.At.Format(time.DateOnly) },
		"simulated":     func(i Issue) bool { return i.run.simulated },
	}).ParseFS(templateFiles, "*.html"))
})

// cssString quotes text for a style sheet. The template would take a quoted value for a URL, and drop one with a colon.
func cssString(text string) template.CSS {
	var quoted strings.Builder
	for _, c := range text {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" .,-", c) {
			quoted.WriteRune(c)
		} else {
			fmt.Fprintf(&quoted, `\%x `, c)
		}
	}
	return template.CSS(`"` + quoted.String() + `"`)
}

func writeHTML(w io.Writer, name string, data any) error {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	_, err := io.WriteString(w, inert.Document(strings.TrimSpace(text.String())+"\n"))
	return err
}

// frame is what a document has around its content.
type frame struct {
	Title  string
	Footer string
	// Simulated and OnExports mark every printed page.
	Simulated, OnExports bool
}

// page is the report as the template wants it.
type page struct {
	*Report
	Options
	Frame   frame
	Log     issueLog
	Signing signing
	// First is the run that the first page describes; a fleet has none.
	First    *Run
	Findings []*entry
	// MoreFindings counts those that the first page has no room for.
	MoreFindings int
	Sections     []*section
	Exclusions   []*exclusion
	// Lasting holds the changes that are not known to be undone.
	Lasting []lasting
	Data    []dataTable
}

// issueLog is the table of issues.
type issueLog struct {
	Issues []Issue
	// Linked is set if the subjects' records are in the document, and NamesTests if it has several tests.
	Linked, NamesTests bool
}

// Open counts the issues that no retest has closed.
func (l issueLog) Open() int { return countOpen(l.Issues) }

type entry struct {
	*Subject
	// Open is set for a subject that is printed in full.
	Open bool
}

// FirstReasons is as many of the subject's findings as the first page has room for.
func (e *entry) FirstReasons() []string {
	reasons := e.Reasons()
	if len(reasons) <= maxReasons {
		return reasons
	}
	return append(reasons[:maxReasons-1], fmt.Sprintf("And %d more, in the issue log", len(reasons)-maxReasons+1))
}

// section is the subjects of one result.
type section struct {
	Result  Result
	Entries []*entry
	Brief   bool
}

// exclusion is the subjects that were left out for one reason.
type exclusion struct {
	Result   Result
	Why      string
	Subjects []string
}

type lasting struct {
	Subject string
	*Change
}

// dataTable is an output or an input that holds rows.
type dataTable struct {
	Name   string
	Header []string
	Rows   [][]any
}

func newPage(r *Report, options Options) *page {
	p := &page{Report: r, Options: options, Log: issueLog{Issues: r.Issues, Linked: true}, Signing: signingOf(r.Runs)}
	p.Frame = frame{Title: "Test report: " + r.Name + ", " + r.ID, Footer: "Plan " + r.ID, Simulated: r.Simulated, OnExports: r.OnExports()}
	if r.Incomplete() != "" {
		p.Frame.Footer += ", not finished"
	}
	p.Frame.Footer += ". Times are in " + r.TimeZone + "."
	if !r.Fleet {
		p.First = r.Runs[len(r.Runs)-1]
	}
	p.arrange()
	r.attempts(func(s *Subject, a *Attempt) {
		for _, change := range a.Changes {
			if !change.Fate.routine() {
				p.Lasting = append(p.Lasting, lasting{s.Title(), change})
			}
		}
	})
	for _, t := range r.dataTables() {
		p.Data = append(p.Data, dataTable{t.name, t.header, t.rows})
	}
	return p
}

func (p *page) arrange() {
	excluded := map[[2]string]*exclusion{}
	for _, subject := range p.Subjects {
		e := &entry{Subject: subject, Open: true}
		if len(p.Sections) == 0 || p.Sections[len(p.Sections)-1].Result != subject.Result {
			p.Sections = append(p.Sections, &section{Result: subject.Result})
		}
		s := p.Sections[len(p.Sections)-1]
		s.Entries = append(s.Entries, e)
		if subject.Result == skipped || subject.Result == deferred {
			key := [2]string{string(subject.Result), subject.Why()}
			if excluded[key] == nil {
				excluded[key] = &exclusion{Result: subject.Result, Why: key[1]}
				p.Exclusions = append(p.Exclusions, excluded[key])
			}
			excluded[key].Subjects = append(excluded[key].Subjects, subject.Title())
		} else if !subject.Result.clean() {
			p.Findings = append(p.Findings, e)
		}
	}
	p.MoreFindings = max(len(p.Findings)-maxFindings, 0)
	p.Findings = p.Findings[:len(p.Findings)-p.MoreFindings]
	for _, s := range p.Sections {
		s.Brief = !p.Full && len(s.Entries) > maxInFull && s.Result != fail
		for _, e := range s.Entries {
			e.Open = !s.Brief || len(e.Attempts) > 1 || e.Name == ""
		}
	}
}

// Settings lists the runs whose inputs are worth a table: a fleet's all have the same.
func (p *page) Settings() []*Run {
	var runs []*Run
	for _, run := range p.Runs {
		same := func(a, b Field) bool { return a.Name == b.Name && a.Text() == b.Text() }
		if len(run.Inputs) > 0 && (len(runs) == 0 || !slices.EqualFunc(runs[len(runs)-1].Inputs, run.Inputs, same)) {
			runs = append(runs, run)
		}
	}
	return runs
}

// projectPage is a project's report as the template wants it.
type projectPage struct {
	*Project
	Name    string
	Frame   frame
	Log     issueLog
	Signing signing
	// Pages holds each test's own report, unless only some issues are picked.
	Pages []*page
}

func newProjectPage(project *Project, options Options) *projectPage {
	isWhole := project.Filter == Filter{}
	p := &projectPage{Project: project, Name: options.Project, Signing: signingOf(project.runs())}
	p.Log = issueLog{Issues: project.Issues, Linked: isWhole, NamesTests: true}
	p.Frame = frame{
		Title:     joinText(": ", "Project report", options.Project),
		Footer:    "Project report. Times are in " + project.TimeZone + ".",
		Simulated: slices.ContainsFunc(project.Tests, func(test *Report) bool { return test.Simulated }),
		OnExports: !slices.ContainsFunc(project.Tests, func(test *Report) bool { return !test.OnExports() }),
	}
	if isWhole {
		for _, test := range project.Tests {
			p.Pages = append(p.Pages, newPage(test, options))
		}
	}
	return p
}
