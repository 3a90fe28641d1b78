package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/building/readiness"
	"nmcp/internal/building/site"
)

// SiteCounts says how much equipment of each kind a site has.
func SiteCounts(of *site.Site) string {
	var counts []string
	for _, kind := range of.Counts() {
		if kind.Count > 0 {
			counts = append(counts, Count(kind.Count, kind.Noun))
		}
	}
	if len(counts) < 2 {
		return cmp.Or(strings.Join(counts, ""), "no equipment")
	}
	return strings.Join(counts[:len(counts)-1], ", ") + " and " + counts[len(counts)-1]
}

// Readiness prints how much equipment each playbook is ready for, and what would unlock most.
func Readiness(p *Printer, report *readiness.Report) {
	var rows [][]string
	for _, playbook := range report.Playbooks {
		total := len(playbook.Ready) + len(playbook.Waiting)
		var rest []string
		if len(playbook.Waiting) > 0 {
			rest = append(rest, fmt.Sprintf("%d waiting for %s", len(playbook.Waiting), someNames(playbook.Lacks)))
		}
		reasons := slices.Sorted(maps.Keys(playbook.LeftOut))
		slices.SortStableFunc(reasons, func(a, b string) int { return cmp.Compare(len(playbook.LeftOut[b]), len(playbook.LeftOut[a])) })
		leftOut := 0
		for _, names := range playbook.LeftOut {
			leftOut += len(names)
		}
		switch {
		case total+leftOut == 0:
			continue
		case len(reasons) == 1:
			rest = append(rest, fmt.Sprintf("%d left out (%s)", leftOut, reasons[0]))
		case len(reasons) > 1:
			rest = append(rest, fmt.Sprintf("%d left out (%d: %s)", leftOut, len(playbook.LeftOut[reasons[0]]), reasons[0]))
		}
		rows = append(rows, []string{playbook.Name, fmt.Sprintf("%d of %d", len(playbook.Ready), total+leftOut), strings.Join(rest, "; ")})
	}
	p.Table([]string{"PLAYBOOK", "READY", "THE REST"}, rows)
	if len(report.Needs) == 0 {
		return
	}
	need := report.Needs[0]
	p.Line("\n%s %s, for %s.", bold("What would unlock most:"), need.About, someNames(need.Equipment))
	p.Line("%s", gain(need.Gain))
	if need.InSchedule {
		p.Line("`nmcp site import FILE` takes it from the mechanical schedule, or `nmcp site review` asks for it.")
	} else {
		p.Line("`nmcp site review` asks about it.")
	}
}

func gain(g site.Gain) string {
	waiting := Count(g.Waiting, "unit") + " need"
	if g.Waiting == 1 {
		waiting += "s"
	}
	if g.Unlocks == 0 {
		return fmt.Sprintf("%s it for %s, among other things.", waiting, someNames(g.Playbooks))
	}
	return fmt.Sprintf("%s it for %s. It alone would unlock %d.", waiting, someNames(g.Playbooks), g.Unlocks)
}

var promptHelp = map[site.Topic]string{
	site.AboutPoint:    "a point's name, list to see them, none if there is no such point",
	site.AboutUse:      "yes, no",
	site.AboutGuard:    "yes, no",
	site.AboutFact:     "none",
	site.AboutDesign:   "the value",
	site.AboutTimezone: "its name",
}

// SitePrompt prints a question with its choices, as one of so many that are left.
func SitePrompt(p *Printer, prompt site.Prompt, left int) {
	title := prompt.About
	if prompt.Meaning != "" {
		title += " (" + prompt.Meaning + ")"
	}
	p.Line("\n%s  %s", bold(title), faint(Count(left, "question")+" left"))
	if len(prompt.Equipment) > 0 {
		p.Line("For %s.", someNames(prompt.Equipment))
	}
	if prompt.Waiting > 0 {
		p.Line("%s", faint(gain(prompt.Gain)))
	}
	p.Line("%s", prompt.Text)
	if len(prompt.Choices) > 0 {
		SiteChoices(p, prompt)
	}
	if prompt.InSchedule && len(prompt.Equipment) > 1 {
		p.Line("One answer is for all %d. If they differ, `nmcp site import FILE` reads this from the mechanical schedule.", len(prompt.Equipment))
	}
	help := promptHelp[prompt.Topic]
	if len(prompt.Choices) > 0 {
		help = "a number, " + help
	}
	if len(prompt.Equipment) > 1 {
		help += ", each to answer one by one"
	}
	p.Line("%s", faint("Type "+help+", skip or quit."))
}

// SiteChoices prints a question's choices by number.
func SiteChoices(p *Printer, prompt site.Prompt) {
	for i, choice := range prompt.Choices {
		p.Line("  %d  %s", i+1, prompt.Label(choice))
	}
	if len(prompt.Choices) == 0 {
		p.Line("No point of the right type is without a role.")
	}
}

// SiteAnswered prints what an answer wrote, and what it did not settle.
func SiteAnswered(p *Printer, answered *site.Answered) {
	p.Line("%s %s", green("Saved"), answered.Summary)
	for _, note := range answered.Notes {
		p.Line("%s", yellow(note))
	}
}

// SiteQuestion prints one of discovery's questions on a line.
func SiteQuestion(p *Printer, question site.Question) {
	var about, candidates []string
	if len(question.Equipment) > 0 {
		about = []string{question.Equipment[0]}
	}
	if len(question.Equipment) > 1 {
		about = append(about, fmt.Sprintf("and %d more", len(question.Equipment)-1))
	}
	for _, candidate := range question.Candidates {
		candidates = append(candidates, site.Prompt{Topic: site.AboutPoint}.Label(candidate))
	}
	line := strings.TrimSpace(question.Text + " " + strings.Join(candidates, ", "))
	if about != nil {
		line += " (" + strings.Join(about, " ") + ")"
	}
	p.Line("? %s", line)
}
