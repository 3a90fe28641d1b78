package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
)

const simulatedNotice = "SIMULATED: these results come from nmcp's simulated station, not from real equipment."

// Link is a run that was made from another: a retest or a rollback.
type Link struct {
	ID      string        `json:"id"`
	Status  engine.Status `json:"status"`
	Created time.Time     `json:"created"`
}

// Text names the run, and says how far it got.
func (l Link) Text() string {
	return fmt.Sprintf("%s (%s, %s)", l.ID, label(string(l.Status)), stamp(l.Created))
}

// Marks says where the results come from, if that is not a live station. Every page and sheet carries them.
func (r *Report) Marks() (marks []string) {
	if r.Simulated {
		marks = append(marks, simulatedNotice)
	}
	for _, run := range r.Runs {
		marks = appendNew(marks, run.Exports)
	}
	return marks
}

// OnExports reports whether the results come from trend exports.
func (r *Report) OnExports() bool {
	return slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.Exports != "" })
}

// Sequels tells of the retests and rollbacks that the report does not cover, since they may have outdated it.
func (r *Report) Sequels() (sentences []string) {
	first := r.Runs[0]
	for _, retest := range first.Retests {
		if !r.covers(retest.ID) && retest.Status != engine.Cancelled {
			sentences = append(sentences, fmt.Sprintf("The retest %s is not counted here. For the issues as they stand with it, make a project report: nmcp report %s %s",
				retest.Text(), first.ID, retest.ID))
		}
	}
	for _, run := range r.Runs {
		for _, rollback := range run.Rollbacks {
			sentences = append(sentences, fmt.Sprintf("Run %s has a rollback, %s. The changes here are as they stood before it.", run.ID, rollback.Text()))
		}
	}
	return sentences
}

func (r *Report) covers(id string) bool {
	return slices.ContainsFunc(r.Runs, func(run *Run) bool { return run.ID == id })
}

// Links lists the runs that this one came from, and those that were made from it.
func (r *Run) Links() []Field {
	links := []Field{
		{Name: "Retest of", Value: r.RetestOf},
		{Name: "Rollback of", Value: r.RollbackOf},
		{Name: "Retests", Value: linkTexts(r.Retests)},
		{Name: "Rollback", Value: linkTexts(r.Rollbacks)},
	}
	return slices.DeleteFunc(links, func(f Field) bool { return f.Value == "" })
}

func linkTexts(links []Link) string {
	var texts []string
	for _, link := range links {
		texts = append(texts, link.Text())
	}
	return strings.Join(texts, "; ")
}
