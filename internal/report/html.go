package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"nmcp/engine"
	"nmcp/internal/inert"
)

var (
	//go:embed report.html
	pageText string
	//go:embed report.css
	styleText string
)

const (
	// maxInFull is how many subjects of one result are printed in full unless Options.Full is set.
	maxInFull = 25
	// maxFindings keeps the first page to one page.
	maxFindings = 6
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(styleText) },
		"period": period, "plural": plural, "display": display, "total": total, "cut": cut,
		"clock": func(at time.Time) string { return at.Format(time.TimeOnly) },
		"next":  func(i int) int { return i + 1 },
	}).Parse(pageText))
})

// page is the report as the template wants it.
type page struct {
	*Report
	Options
	Notice string
	// First is the run that the first page describes; a fleet has none.
	First    *Run
	Findings []*entry
	// MoreFindings counts those that the first page has no room for.
	MoreFindings int
	Sections     []*section
	Exclusions   []*exclusion
	Procedure    []*procedure
	// Lasting holds the changes that are not known to be undone.
	Lasting []lasting
	anchors map[*Subject]int
}

type entry struct {
	*Subject
	Anchor int
	// Open is set for a subject that is printed in full.
	Open bool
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

// procedure is one check of the plan, over all subjects.
type procedure struct {
	Name, Criterion, Source string
	Made, Passed            int
}

type lasting struct {
	Subject string
	*Change
}

func (r *Report) writeHTML(w io.Writer, options Options) error {
	p := &page{Report: r, Options: options, Notice: simulatedNotice, anchors: map[*Subject]int{}}
	if !r.Fleet {
		p.First = r.Runs[len(r.Runs)-1]
	}
	p.arrange()
	p.summarise()
	var text strings.Builder
	if err := pageTemplate().Execute(&text, p); err != nil {
		return err
	}
	_, err := io.WriteString(w, inert.Document(text.String()))
	return err
}

func (p *page) arrange() {
	excluded := map[[2]string]*exclusion{}
	for i, subject := range p.Subjects {
		e := &entry{Subject: subject, Anchor: i + 1, Open: true}
		p.anchors[subject] = e.Anchor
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

func (p *page) summarise() {
	listed := map[string]*procedure{}
	p.attempts(func(s *Subject, a *Attempt) {
		for _, check := range a.Checks {
			// A name may hold its subject's, so one step's checks are told by their place in the plan.
			key := engine.Path(check.Step) + "\n" + check.Criterion
			if listed[key] == nil {
				listed[key] = &procedure{Name: check.Name, Criterion: check.Criterion}
				p.Procedure = append(p.Procedure, listed[key])
			}
			step := listed[key]
			step.Source, step.Made = cmp.Or(step.Source, check.Source), step.Made+1
			if check.Verdict == pass {
				step.Passed++
			}
		}
		for _, change := range a.Changes {
			if !change.Fate.routine() {
				p.Lasting = append(p.Lasting, lasting{s.Title(), change})
			}
		}
	})
}

// Anchor finds an issue's subject on the page.
func (p *page) Anchor(issue Issue) int { return p.anchors[issue.subject] }

// OpenIssues counts those that no retest has closed.
func (p *page) OpenIssues() (open int) {
	for _, issue := range p.Issues {
		if !issue.Closed {
			open++
		}
	}
	return open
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
