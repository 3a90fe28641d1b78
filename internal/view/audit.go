package view

import (
	"cmp"
	"encoding/csv"
	"strconv"
	"time"

	"nmcp/internal/inert"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

func optional(v value.Optional) string {
	if !v.Set {
		return ""
	}
	return data(v.Value)
}

// OldToNew is what an entry says of a value: an answer, or a target's change. A side that was not read is unknown.
func OldToNew(e runs.AuditEntry) string {
	const longest = 40
	if e.Change != "" {
		return brief(e.Change, sentenceLimit)
	}
	before, after := brief(optional(e.Old), longest), brief(optional(e.New), longest)
	if !e.Old.Set {
		return after
	}
	return before + " → " + cmp.Or(after, "unknown")
}

// WhoAndHow is who decided, with the front end, flag or rule that they used.
func WhoAndHow(e runs.AuditEntry) string {
	if e.How == "" {
		return e.By
	}
	return e.By + " (" + e.How + ")"
}

// Audit prints the audit trail as a table.
func Audit(p *Printer, entries []runs.AuditEntry) {
	if len(entries) == 0 {
		p.Line("The audit trail is empty.")
	}
	var rows [][]Styled
	for _, e := range entries {
		run := e.Run
		if e.Simulated {
			run += " (simulated)"
		}
		what := join([]Styled{plain(brief(cmp.Or(e.Target, e.Says), sentenceLimit)), faint(brief(e.Note, sentenceLimit))}, " ")
		rows = append(rows, []Styled{Format("%d", e.Seq), plain(clock(e.At)), plain(run), bold(e.Action),
			plain(WhoAndHow(e)), plain(OldToNew(e)), plain(e.Step), what})
	}
	p.table("", []string{"#", "when", "run", "action", "who (how)", "old → new", "step", "what"}, rows)
}

// AuditCSV prints the audit trail for a spreadsheet.
func AuditCSV(p *Printer, entries []runs.AuditEntry) error {
	rows := [][]string{{"seq", "at", "run", "simulated", "action", "by", "how", "step", "server", "identity", "tool", "args", "says", "old", "new", "note", "hash", "time_zone", "target", "change"}}
	for _, e := range entries {
		args := ""
		if e.Args != nil {
			args = value.JSON(e.Args)
		}
		row := []string{strconv.FormatInt(e.Seq, 10), e.At.Local().Format(time.RFC3339), e.Run, strconv.FormatBool(e.Simulated), e.Action, e.By, e.How,
			e.Step, e.Server, e.Identity, e.Tool, args, e.Says, optional(e.Old), optional(e.New), e.Note, e.Hash, zoneName(e.At), e.Target, e.Change}
		for i := range row {
			row[i] = inert.Cell(row[i])
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(p).WriteAll(rows)
}
