package view

import (
	"strings"

	"nmcp/internal/backend"
)

// Findings prints the doctor's findings, each with how to repair it.
func Findings(p *Printer, findings []backend.Finding) {
	marks := map[backend.Health]Styled{backend.Healthy: green("ok     "), backend.Warning: yellow("warning"), backend.Broken: alarm("error  ")}
	const indent = "         "
	for _, finding := range findings {
		first, rest, _ := strings.Cut(finding.Message, "\n")
		p.Line("%s  %s: %s", marks[finding.Health], bold(finding.Check), first)
		p.Text(indent, rest)
		p.Text(indent, finding.Hint)
	}
}
