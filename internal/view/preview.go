package view

import (
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

const (
	sentenceLimit = 200
	// longValue is where old and new text is shown as a diff rather than in a cell.
	longValue = 60
)

// Preview prints the writes of a run's preview, what it leaves out, and a count.
func Preview(p *Printer, run *runs.Run) {
	printUnchanged(p, run.Unchanged)
	Writes(p, run.Writes)
	if lines := run.LeftOut(); len(lines) > 0 {
		p.Line("%s", bold("Left out:"))
		for _, line := range lines {
			fill(p, "    ", plain, line)
		}
		p.Line("")
	}
	if len(run.Writes) == 0 {
		p.Line("No write is foreseen.")
		return
	}
	fill(p, "", bold, strings.TrimSpace(summary(run.Writes)+" "+run.Takes()))
	if slices.ContainsFunc(run.Writes, func(w runs.Write) bool { return w.Temporary }) {
		fill(p, "", yellow, runs.HoldNotice)
	}
}

// printUnchanged names the first few writes that need not be sent, and counts the rest.
func printUnchanged(p *Printer, writes []engine.Note) {
	const named = 10
	for _, write := range writes[:min(len(writes), named)] {
		p.Line("%s %s %s", faint("="), brief(write.Text, sentenceLimit), faint("(unchanged)"))
	}
	if more := len(writes) - named; more > 0 {
		p.Line("%s", faint("= and "+value.Text(more)+" more that are unchanged"))
	}
	if len(writes) > 0 {
		p.Line("")
	}
}

func summary(writes []runs.Write) string {
	kinds := map[runs.Reversibility]int{}
	approval := map[runs.ApprovalState]int{}
	possible := 0
	for _, w := range writes {
		kinds[w.Reversibility()]++
		approval[w.Approval]++
		if w.Possible {
			possible++
		}
	}
	var parts []string
	add := func(n int, label string) {
		if n > 0 {
			parts = append(parts, value.Text(n)+" "+label)
		}
	}
	add(kinds[runs.Temporary], "temporary")
	add(kinds[runs.Undoable]+kinds[runs.Undecided], "permanent")
	add(kinds[runs.Irreversible], "that cannot be undone")
	add(possible, "only possible (behind a condition known later)")
	add(approval[runs.Later], "to be approved later")
	add(approval[runs.Approved], "approved")
	add(approval[runs.Allowed], "allowed by policy")
	add(approval[runs.Denied], "denied")
	return Count(len(writes), "write") + ": " + strings.Join(parts, ", ") + "."
}

// Writes prints writes in order, with like ones folded. Those that have no words are printed as their calls.
func Writes(p *Printer, writes []runs.Write) {
	for _, entry := range runs.Fold(writes) {
		if entry.Title == "" {
			printCalls(p, entry.Writes)
			continue
		}
		mark, paint := markOf(entry.Writes[0])
		for i, line := range filled(p, len("± "), entry.Title) {
			if i > 0 {
				mark = " "
			}
			p.Line("%s %s", paint(mark), bold(line))
		}
		for _, line := range entry.Lines {
			fill(p, "    ", plain, line)
		}
		for _, note := range entry.Notes {
			fill(p, "    ", noteStyle(entry.Writes[0]), note)
		}
		fill(p, "    ", faint, entry.Calls())
		p.Line("")
	}
}

func markOf(w runs.Write) (mark string, paint func(string) Styled) {
	switch w.Reversibility() {
	case runs.Temporary:
		return "±", cyan
	case runs.Irreversible:
		return "!", red
	}
	return "~", yellow
}

func noteStyle(w runs.Write) func(string) Styled {
	switch w.Approval {
	case runs.Approved, runs.Allowed:
		return green
	case runs.Denied, runs.InDoubt:
		return alarm
	}
	return yellow
}
