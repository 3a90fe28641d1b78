package view

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"nmcp/engine"
	"nmcp/internal/report"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

const (
	// passLimit is the number of checks up to which each pass is printed. Past it, the report has them.
	passLimit = 15
	// widestSubject bounds how far a long subject pushes the other rows to the right.
	widestSubject = 24
	// shortOutput is the length up to which an output that is no table stands beside its name.
	shortOutput = 100
)

func printChecks(p *Printer, checks []engine.Check) {
	if len(checks) == 0 {
		return
	}
	counts := map[engine.Verdict]int{}
	var listed []engine.Check
	verdictWidth, subjectWidth := 0, 0
	for _, check := range checks {
		counts[check.Verdict]++
		if check.Verdict != engine.Pass || len(checks) <= passLimit {
			listed = append(listed, check)
			verdictWidth = max(verdictWidth, len(check.Verdict))
			subjectWidth = max(subjectWidth, min(lipgloss.Width(Safe(check.Subject)), widestSubject))
		}
	}
	for _, check := range listed {
		printCheck(p, check, padded(verdict(check.Verdict), verdictWidth)+padded(plain(check.Subject), subjectWidth))
	}
	if passed := passedAll(checks); len(passed) > 0 && len(checks) > passLimit {
		fill(p, "", plain, "Passed every check: "+runs.NameList(passed))
	}
	var totals []Styled
	for _, v := range engine.Verdicts() {
		if counts[v] > 0 {
			totals = append(totals, Format("%d %s", counts[v], verdict(v)))
		}
	}
	p.Line("%s: %s\n", Count(len(checks), "check"), join(totals, ", "))
}

// padded is a cell with the gap after it, or nothing for a column that is empty.
func padded(cell Styled, width int) Styled {
	if width == 0 {
		return ""
	}
	return cell + Styled(strings.Repeat(" ", max(width-lipgloss.Width(string(cell)), 0)+columnGap))
}

// printCheck prints what was found after the lead, and the details under that.
func printCheck(p *Printer, check engine.Check, lead Styled) {
	indent := strings.Repeat(" ", lipgloss.Width(string(lead)))
	explained := report.Explain(check)
	if check.Finding != "" {
		dropRepeats(explained)
	}
	sentence, measured := brief(check.Sentence(), 2*sentenceLimit), brief(explained.Measured(), sentenceLimit)
	if check.Verdict == engine.Pass && measured != "" {
		sentence += "  (" + measured + ")"
	}
	for _, line := range filled(p, len(indent), sentence) {
		p.Line("%s%s", lead, line)
		lead = Styled(indent)
	}
	if check.Verdict == engine.Pass {
		return
	}
	for _, detail := range [][2]string{{"found: ", measured}, {"expected: ", explained.Expected}, {"suspect: ", explained.Cause}} {
		if detail[1] != "" && !strings.Contains(sentence, detail[1]) {
			fill(p, indent, faint, detail[0]+brief(detail[1], sentenceLimit))
		}
	}
}

// dropRepeats leaves out of a check what its finding has said, and addresses and blanks. The report and --json have it all.
func dropRepeats(check *report.Check) {
	words := func(text string) string {
		isSeparator := func(r rune) bool { return strings.ContainsRune(" ,;:()", r) }
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), " ") + " "
	}
	finding := words(check.Finding)
	if strings.Contains(finding, words(check.Reason)) {
		check.Reason = ""
	}
	check.Evidence = slices.DeleteFunc(check.Evidence, func(field report.Field) bool {
		list, isList := field.Value.([]any)
		return value.IsAddress(field.Name) || isList && len(list) == 0 || strings.Contains(finding, words(field.Text()))
	})
}

// passedAll names the subjects that have nothing but passes.
func passedAll(checks []engine.Check) (subjects []string) {
	passes := map[string]bool{"": false}
	for _, check := range checks {
		soFar, seen := passes[check.Subject]
		if !seen {
			subjects = append(subjects, check.Subject)
		}
		passes[check.Subject] = (soFar || !seen) && check.Verdict == engine.Pass
	}
	return slices.DeleteFunc(subjects, func(subject string) bool { return !passes[subject] })
}

func printOutputs(p *Printer, outputs map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		printOutput(p, name, outputs[name])
	}
	if len(outputs) > 0 {
		p.Line("")
	}
}

func printOutput(p *Printer, name string, output any) {
	rows, line := value.AsRows(output), value.JSON(output)
	text, isText := output.(string)
	list, isList := output.([]any)
	if (rows == nil || rows.Header == nil) && len(line) <= shortOutput && !strings.Contains(text, "\n") {
		p.Line("%s: %s", bold(name), line)
		return
	}
	p.Line("%s:", bold(name))
	switch {
	case rows != nil:
		header := rows.Header
		if header == nil {
			header = make([]string, 2)
		}
		p.table("  ", header, plainCells(rows.Cells))
	case isList && !slices.ContainsFunc(list, func(item any) bool { return !value.IsScalar(item) }):
		for _, item := range list {
			p.Line("  %s", value.Text(item))
		}
	case isText:
		p.Text("  ", text)
	default:
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(line), "", "  ") // It has just been encoded.
		p.Text("  ", indented.String())
	}
}
