package view

import (
	"slices"

	"nmcp/engine"
	"nmcp/internal/runs"
)

// Runs prints the list of runs.
func Runs(p *Printer, list []runs.Summary) {
	if len(list) == 0 {
		p.Line("There are no runs yet; `nmcp playbooks` lists what there is to run.")
	}
	var rows [][]Styled
	for _, run := range list {
		var marks []Styled
		if run.Simulated {
			marks = append(marks, cyan("simulated"))
		}
		if run.OnExports {
			marks = append(marks, cyan("trend exports"))
		}
		if run.RetestOf != "" {
			marks = append(marks, plain("retest of "+run.RetestOf))
		}
		rows = append(rows, []Styled{bold(run.ID), status(run.Status), verdictCounts(run.Verdicts),
			plain(clock(run.Updated)), plain(brief(run.Name, 60)), join(marks, ", ")})
	}
	p.table("", []string{"id", "status", "verdicts", "updated", "name", ""}, rows)
}

// verdictCounts has the worst first.
func verdictCounts(counts map[engine.Verdict]int) Styled {
	var parts []Styled
	for _, v := range slices.Backward(engine.Verdicts()) {
		if counts[v] > 0 {
			parts = append(parts, Format("%d %s", counts[v], verdict(v)))
		}
	}
	return join(parts, ", ")
}

// Links prints the run that a retest was made from, and a run's own retests and rollbacks.
func Links(p *Printer, links runs.Links) {
	if links.RetestOf != "" {
		p.Line("Retest of: %s", bold(links.RetestOf))
	}
	if links.RollbackOf != "" {
		p.Line("Rollback of: %s", bold(links.RollbackOf))
	}
	for _, retest := range links.Retests {
		p.Line("Retest %s: %s", bold(retest.ID), outcome(retest))
	}
	for _, rollback := range links.Rollbacks {
		p.Line("Rollback %s: %s", bold(rollback.ID), outcome(rollback))
	}
}

func outcome(run runs.Summary) Styled {
	if len(run.Verdicts) == 0 {
		return status(run.Status)
	}
	return Format("%s, %s", status(run.Status), verdictCounts(run.Verdicts))
}
