// Package readiness says which playbooks can run on a site's equipment, and what the rest waits for. It holds no
// playbook's rules: it evaluates each one's own choice of equipment against the site file, less the calls to the station.
package readiness

import (
	"slices"
	"strings"

	"nmcp/internal/building/site"
	"nmcp/internal/expression"
	"nmcp/internal/library"
	"nmcp/internal/value"
	"nmcp/steps"
)

// The parts with which playbooks choose their equipment, and the loop of the first that judges each one.
const (
	choosePart = "parts/choose"
	narrowPart = "parts/narrow"
	chooseLoop = "ready"
)

// historyParts are how a review of trends reads them.
var historyParts = []string{"parts/history", "parts/trends"}

// lackLists are where chooseLoop keeps the names of what the site file lacks, and whether those are guards.
var lackLists = []struct {
	path    []string
	isGuard bool
}{
	{[]string{"vars", "untold"}, false},
	{[]string{"vars", "lacks"}, false},
	{[]string{"steps", "safety", "result", "unbound"}, true},
}

// Report is how far a site file is from running each playbook.
type Report struct {
	Playbooks []Playbook `json:"playbooks"`
	// Needs has what would unlock most first.
	Needs   []site.Need    `json:"needs"`
	Blocked []site.Blocked `json:"-"`
}

// Playbook is the equipment that one playbook is for, with its default inputs.
type Playbook struct {
	Name  string   `json:"name"`
	Ready []string `json:"ready"`
	// Waiting is the equipment for which the site file lacks something, and Lacks is what.
	Waiting []string `json:"waiting"`
	Lacks   []string `json:"lacks"`
	// LeftOut lists the rest by the playbook's reason.
	LeftOut map[string][]string `json:"left_out"`
}

// Assess covers the playbooks that choose equipment from the site file and need no input to do so.
func Assess(of *site.Site, playbooks []library.Playbook) *Report {
	report := &Report{Playbooks: []Playbook{}}
	siteValue := of.Value()
	for _, playbook := range playbooks {
		a := newAssessment(of, playbook)
		if a.assess(playbook.Plan, siteValue) {
			report.Playbooks = append(report.Playbooks, a.Playbook)
			report.Blocked = append(report.Blocked, a.blocked...)
		}
	}
	report.Needs = site.Needs(report.Blocked)
	return report
}

// AssessOne is one playbook's view of one piece of equipment, which is in none of its lists if the playbook is not for it.
// The file is nil where only its value is at hand. Equipment that would wait is then left out, with the playbook's reason.
func AssessOne(file *site.Site, siteValue map[string]any, playbook library.Playbook, name string) Playbook {
	a := newAssessment(file, playbook)
	a.only = name
	a.assess(playbook.Plan, siteValue)
	return a.Playbook
}

type assessment struct {
	Playbook
	site *site.Site
	// only, if set, is the one piece of equipment to judge.
	only    string
	blocked []site.Blocked
}

func newAssessment(of *site.Site, playbook library.Playbook) *assessment {
	return &assessment{site: of, Playbook: Playbook{Name: playbook.Name, Ready: []string{}, Waiting: []string{}, Lacks: []string{}, LeftOut: map[string][]string{}}}
}

// assess reports false for a playbook that does not choose from the site's equipment.
func (a *assessment) assess(plan *steps.Plan, siteValue map[string]any) bool {
	at := slices.IndexFunc(plan.Body.Steps, func(step *steps.Step) bool {
		return step.Use != nil && step.Use.Plan != nil && slices.Contains([]string{choosePart, narrowPart}, step.Use.Plan.Name)
	})
	if at < 0 {
		return false
	}
	outer := newScope(plan, siteValue, nil)
	outer.run(plan.Body.Steps[:at])
	use := plan.Body.Steps[at].Use
	part, isWhole := outer.enter(use)
	from, _ := part.lookup("inputs", "from").([]any)
	if !isWhole || len(from) > 0 && !isEntry(from[0]) {
		return false
	}
	loop := slices.IndexFunc(use.Plan.Body.Steps, func(step *steps.Step) bool { return step.ID == chooseLoop && step.Loop != nil })
	if loop >= 0 {
		part.run(use.Plan.Body.Steps[:loop])
	}
	needsHistory := uses(plan, historyParts)
	for _, item := range from {
		entry, _ := item.(map[string]any)
		name := value.Text(entry["name"])
		histories, _ := entry["histories"].(map[string]any)
		switch {
		case a.only != "" && name != a.only:
		case needsHistory && len(histories) == 0:
			a.leaveOut(name, "The site file gives it no history")
		case len(outer.unmet) > 0:
			a.judge(name, outer)
		case loop >= 0:
			step := use.Plan.Body.Steps[loop]
			each := part.with(step.Loop.As, entry)
			each.run(step.Block.Steps)
			a.judge(name, each)
		default:
			a.Ready = append(a.Ready, name)
		}
	}
	return true
}

func isEntry(item any) bool {
	entry, _ := item.(map[string]any)
	return entry["kind"] != nil && entry["points"] != nil
}

// uses reports whether a playbook uses one of the parts, however indirectly.
func uses(plan *steps.Plan, parts []string) bool {
	return plan.Contains(func(step *steps.Step) bool {
		return step.Use != nil && step.Use.Plan != nil && slices.Contains(parts, step.Use.Plan.Name)
	})
}

func (a *assessment) leaveOut(name, reason string) {
	a.LeftOut[reason] = append(a.LeftOut[reason], name)
}

// judge sorts equipment by the requirements that it does not meet. It waits if answers could meet them all.
func (a *assessment) judge(name string, each *scope) {
	var lacks []site.Lack
	for _, unmet := range each.unmet {
		found := a.lacksBehind(name, unmet, each)
		if len(found) == 0 {
			a.leaveOut(name, unmet.reason)
			return
		}
		lacks = append(lacks, found...)
	}
	if len(lacks) == 0 {
		a.Ready = append(a.Ready, name)
		return
	}
	var distinct []site.Lack
	for _, lack := range lacks {
		if !slices.Contains(a.Lacks, lack.About) {
			a.Lacks = append(a.Lacks, lack.About)
		}
		i := slices.IndexFunc(distinct, func(other site.Lack) bool { return other.About == lack.About && other.Of == lack.Of })
		if i < 0 {
			distinct = append(distinct, lack)
		}
	}
	a.Waiting = append(a.Waiting, name)
	a.blocked = append(a.blocked, site.Blocked{Playbook: a.Name, Equipment: name, Lacks: distinct})
}

// lacksBehind lists what would meet a requirement, or nothing if no answer can.
func (a *assessment) lacksBehind(name string, unmet unmet, each *scope) (lacks []site.Lack) {
	if a.site == nil {
		return nil
	}
	for _, list := range lackLists {
		if !reads(unmet.condition, list.path) {
			continue
		}
		items, _ := each.lookup(list.path...).([]any)
		for _, item := range items {
			// An item is a name, perhaps with more words, as in "airflow with a unit" and "zone_temp of VAV-1".
			about, rest, _ := strings.Cut(value.Text(item), " ")
			owner, isOthers := strings.CutPrefix(rest, "of ")
			if !isOthers {
				owner = name
			}
			lack, canBeMet := a.site.LackOf(owner, about, list.isGuard)
			if !canBeMet {
				return nil
			}
			lacks = append(lacks, lack)
		}
		return lacks
	}
	// A playbook's own reason names what it wants, as in "… minimum of outdoor air (min_outdoor_air)".
	for _, word := range wordsOf(unmet.reason) {
		if a.site.IsUnanswered(name, word) {
			lacks = append(lacks, site.Lack{About: word, Of: name})
		}
	}
	return lacks
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,()", r) })
}

func reads(condition *expression.Expr, path []string) bool {
	return slices.ContainsFunc(condition.Paths(), func(read []string) bool { return slices.Equal(read, path) })
}
