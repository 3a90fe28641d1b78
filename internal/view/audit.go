package view

import (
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

// Audit prints the audit trail as a table.
func (p *Printer) Audit(entries []runs.AuditEntry) {
	if len(entries) == 0 {
		p.Line("The audit trail is empty.")
	}
	var rows [][]Styled
	for _, e := range entries {
		who, run, change := e.By, e.Run, brief(optional(e.New), 40)
		if e.How != "" {
			who += " (" + e.How + ")"
		}
		if e.Simulated {
			run += " (simulated)"
		}
		if e.Old.Set && e.New.Set {
			change = brief(optional(e.Old), 40) + " → " + change
		}
		what := join([]Styled{plain(brief(e.Says, sentenceLimit)), faint(brief(e.Note, sentenceLimit))}, " ")
		rows = append(rows, []Styled{Format("%d", e.Seq), plain(clock(e.At)), plain(run), bold(e.Action), plain(who), plain(change), plain(e.Step), what})
	}
	p.table("", []string{"#", "when", "run", "action", "who", "value", "step", "what"}, rows)
}

// AuditCSV prints the audit trail for a spreadsheet.
func (p *Printer) AuditCSV(entries []runs.AuditEntry) error {
	rows := [][]string{{"seq", "at", "run", "simulated", "action", "by", "how", "step", "server", "identity", "tool", "args", "says", "old", "new", "note", "hash"}}
	for _, e := range entries {
		args := ""
		if e.Args != nil {
			args = value.JSON(e.Args)
		}
		row := []string{strconv.FormatInt(e.Seq, 10), e.At.Format(time.RFC3339), e.Run, strconv.FormatBool(e.Simulated), e.Action, e.By, e.How,
			e.Step, e.Server, e.Identity, e.Tool, args, e.Says, optional(e.Old), optional(e.New), e.Note, e.Hash}
		for i := range row {
			row[i] = inert.Cell(row[i])
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(p).WriteAll(rows)
}
