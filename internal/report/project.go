package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Unassigned stands for the trade of an issue whose check names none.
const Unassigned = "Unassigned"

// Project is the report of several tests, with one issue log.
type Project struct {
	TimeZone string `json:"time_zone"`
	Version  string `json:"version,omitempty"`
	Filter   Filter `json:"filter,omitzero"`
	// Issues holds those that Filter picks. They are numbered through all tests, whatever it picks.
	Issues []Issue `json:"issues"`
	// Tests holds each first run with its retests, the oldest first.
	Tests []*Report `json:"tests"`

	all []Issue
}

// Filter picks issues. The zero value picks all.
type Filter struct {
	Open  bool   `json:"open,omitempty"`
	Trade string `json:"trade,omitempty"`
}

// NewProject joins the reports of tests, and numbers their issues anew: in the
// order of the runs that found them, so that a later run only adds to the log.
func NewProject(tests []*Report) *Project {
	tests = slices.Clone(tests)
	slices.SortFunc(tests, func(a, b *Report) int { return olderFirst(a.Runs[0], b.Runs[0]) })
	p := &Project{Tests: tests, TimeZone: tests[0].TimeZone, Version: tests[0].Version, all: []Issue{}}
	runs := map[string]*Run{}
	for _, run := range p.runs() {
		runs[run.ID] = run
	}
	var issues []*Issue
	for _, test := range tests {
		for i := range test.Issues {
			issues = append(issues, &test.Issues[i])
		}
	}
	slices.SortStableFunc(issues, func(a, b *Issue) int { return olderFirst(runs[a.Run], runs[b.Run]) })
	for i, issue := range issues {
		issue.Number = i + 1
		p.all = append(p.all, *issue)
	}
	p.Issues = p.all
	return p
}

func olderFirst(a, b *Run) int { return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.ID, b.ID)) }

func (p *Project) runs() (runs []*Run) {
	for _, test := range p.Tests {
		runs = append(runs, test.Runs...)
	}
	return runs
}

// Pick narrows the issue log. It refuses a trade that has no issue, since an empty log for a misspelt one would read as good news.
func (p *Project) Pick(filter Filter) error {
	if filter.Trade != "" {
		var names []string
		for _, trade := range p.Trades() {
			names = append(names, trade.Name)
		}
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(filter.Trade)) })
		if i < 0 {
			return fmt.Errorf("these runs have no issue for the trade %q; those with issues are: %s", filter.Trade, cmp.Or(strings.Join(names, ", "), "none"))
		}
		filter.Trade = names[i]
	}
	p.Filter = filter
	p.Issues = slices.DeleteFunc(slices.Clone(p.all), func(issue Issue) bool {
		return filter.Open && issue.Closed || filter.Trade != "" && !strings.EqualFold(issue.Assignee(), filter.Trade)
	})
	return nil
}

// Trade counts the issues of one trade.
type Trade struct {
	Name         string
	Open, Closed int
}

// Trades counts all issues, picked or not.
func (p *Project) Trades() (trades []Trade) {
	for _, issue := range p.all {
		i := slices.IndexFunc(trades, func(t Trade) bool { return strings.EqualFold(t.Name, issue.Assignee()) })
		if i < 0 {
			i = len(trades)
			trades = append(trades, Trade{Name: issue.Assignee()})
		}
		if issue.Closed {
			trades[i].Closed++
		} else {
			trades[i].Open++
		}
	}
	slices.SortFunc(trades, func(a, b Trade) int { return cmp.Compare(a.Name, b.Name) })
	return trades
}

// Headline is the project in one sentence.
func (p *Project) Headline() string {
	tests := plural(len(p.Tests), "test")
	if len(p.all) == 0 {
		return tests + " raised no issue."
	}
	open := countOpen(p.all)
	return fmt.Sprintf("%s raised %s: %d open, %d closed.", tests, plural(len(p.all), "issue"), open, len(p.all)-open)
}

func countOpen(issues []Issue) (open int) {
	for _, issue := range issues {
		if !issue.Closed {
			open++
		}
	}
	return open
}

// Picked says what the filter has left in the issue log. It is "" if there is no filter.
func (p *Project) Picked() string {
	if p.Filter == (Filter{}) {
		return ""
	}
	what := "issues"
	if p.Filter.Open {
		what = "open issues"
	}
	if p.Filter.Trade != "" {
		what += " for the trade " + p.Filter.Trade
	}
	return fmt.Sprintf("This log has only the %s: %d of %d.", what, len(p.Issues), len(p.all))
}

// Marks says which results are not from a live station.
func (p *Project) Marks() (marks []string) {
	isReal := func(test *Report) bool { return !test.Simulated }
	isMixed := slices.ContainsFunc(p.Tests, isReal)
	for _, test := range p.Tests {
		for _, mark := range test.Marks() {
			if isMixed && len(p.Tests) > 1 {
				mark = test.Title() + ": " + mark
			}
			marks = appendNew(marks, mark)
		}
	}
	return marks
}

// Cautions names each test that is not complete or has left something held, which no issue would show.
func (p *Project) Cautions() (cautions []string) {
	for _, test := range p.Tests {
		if why := test.Incomplete(); why != "" {
			cautions = append(cautions, test.Title()+": "+why)
		}
		for _, held := range test.Holding {
			cautions = append(cautions, test.Title()+": NOT AS FOUND: "+held.Text())
		}
	}
	return cautions
}

// Title names a test by its plan and its first run.
func (r *Report) Title() string {
	id := r.Runs[0].ID
	if r.Fleet {
		id = r.ID
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(r.Name, "Untitled plan"), id)
}

// Period is from the start of the first run to the end of the last.
func (r *Report) Period() string {
	from, to := r.Runs[0].Started, r.Runs[0].Ended
	for _, run := range r.Runs {
		if run.Ended.After(to) {
			to = run.Ended
		}
	}
	return period(from, to)
}
