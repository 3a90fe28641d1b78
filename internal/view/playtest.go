package view

import (
	"fmt"

	"nmcp/internal/playtest"
)

// problemLimit is how many of a case's problems, and of a problem's details, are printed.
const problemLimit = 8

// TestResult prints a line for a case, and what went wrong in it.
func TestResult(p *Printer, result playtest.TestResult) {
	mark, effort := green("ok  "), fmt.Sprintf("%.1fs", result.Seconds)
	if !result.Passed {
		mark = alarm("FAIL")
	}
	if result.Runs > 1 {
		effort += ", " + Count(result.Runs, "run")
	}
	if result.Kills > 0 {
		effort += ", " + Count(result.Kills, "kill")
	}
	p.Line("%s %s: %s %s", mark, result.Playbook, result.Case, faint("("+effort+")"))
	for _, problem := range result.Problems[:min(len(result.Problems), problemLimit)] {
		if problem.During != "" {
			problem.Message += " (" + problem.During + ")"
		}
		p.Line("     %s:%d: %s", result.File, problem.Line, bold(problem.Message))
		for _, detail := range problem.Details[:min(len(problem.Details), problemLimit)] {
			p.Line("       %s", detail)
		}
		printMore(p, "       ", len(problem.Details)-problemLimit)
	}
	printMore(p, "     ", len(result.Problems)-problemLimit)
}

func printMore(p *Printer, indent string, count int) {
	if count > 0 {
		p.Line("%s%s", indent, faint(fmt.Sprintf("and %d more, which --json lists", count)))
	}
}
