package report

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/inert"
	"nmcp/internal/value"
)

// markup matches what could begin emphasis, code, a link, a tag, a formula, a mention or another cell.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]|:/|www\\.")

func literal(text string) string {
	return markup.ReplaceAllStringFunc(inert.Line(text), func(match string) string {
		return match[:len(match)-1] + `\` + match[len(match)-1:]
	})
}

func writeMarkdown(w io.Writer, marks []string, summary table, tables []table) error {
	var out strings.Builder
	out.WriteString("# " + joinText(": ", summary.header[0], literal(summary.header[1])) + "\n\n")
	for _, mark := range marks {
		out.WriteString("> **" + literal(mark) + "**\n\n")
	}
	for _, row := range summary.rows {
		out.WriteString("- **" + literal(value.Text(row[0])) + ":** " + literal(value.Text(row[1])) + "\n")
	}
	for _, t := range tables {
		t.markdown(&out)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// markdown writes a table that has rows. Of its empty columns, it keeps only the contractor's.
func (t table) markdown(out *strings.Builder) {
	if len(t.rows) == 0 {
		return
	}
	var shown []int
	for i, name := range t.header {
		isUsed := slices.ContainsFunc(t.rows, func(row []any) bool { return row[i] != "" })
		if isUsed && !slices.Contains(t.notInMarkdown, name) || slices.Contains(contractorColumns, name) {
			shown = append(shown, i)
		}
	}
	line := func(cell func(int) string) {
		for _, i := range shown {
			out.WriteString("| " + cell(i) + " ")
		}
		out.WriteString("|\n")
	}
	out.WriteString("\n## " + literal(t.name) + "\n\n")
	line(func(i int) string { return literal(t.header[i]) })
	line(func(int) string { return "---" })
	for _, row := range t.rows {
		line(func(i int) string { return literal(value.Text(row[i])) })
	}
}
