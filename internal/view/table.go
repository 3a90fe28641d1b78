package view

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"nmcp/internal/secret"
)

const (
	columnGap = 2
	// linesAtOnce is how many lines of a table go to the stream in one write.
	linesAtOnce = 256
)

// Table prints rows of plain text in columns.
func (p *Printer) Table(header []string, rows [][]string) { p.table("", header, plainCells(rows)) }

func plainCells(rows [][]string) [][]Styled {
	cells := make([][]Styled, len(rows))
	for i, row := range rows {
		for _, text := range row {
			cells[i] = append(cells[i], plain(text))
		}
	}
	return cells
}

// table prints rows in columns. It never cuts a cell, and leaves out a column that is
// empty below the header. On a terminal, the columns that do not fit go under their row.
func (p *Printer) table(indent string, header []string, rows [][]Styled) {
	columns, _ := p.size()
	for lines := range slices.Chunk(tableLines(header, rows, columns-len(indent)), linesAtOnce) {
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(indent + string(line) + "\n")
		}
		p.Prompt("%s", Styled(text.String()))
	}
}

// tableLines takes a room of 0 or less for no limit.
func tableLines(header []string, rows [][]Styled, room int) (lines []Styled) {
	widths := columnWidths(header, rows)
	beside, used := 0, 0
	for beside < len(widths) && (room <= 0 || beside < 2 || widths[beside] == 0 || used+widths[beside] <= room) {
		if widths[beside] > 0 {
			used += widths[beside] + columnGap
		}
		beside++
	}
	add := func(row []Styled) {
		var line strings.Builder
		for i, cell := range row[:min(beside, len(row))] {
			if widths[i] > 0 {
				line.WriteString(string(cell) + strings.Repeat(" ", max(widths[i]-cellWidth(cell), 0)+columnGap))
			}
		}
		if text := strings.TrimRight(line.String(), " "); text != "" || beside >= len(row) {
			lines = append(lines, Styled(text))
		}
	}
	titles := make([]Styled, len(header))
	for i, title := range header {
		titles[i] = faint(title)
	}
	if strings.Join(header, "") != "" {
		add(titles)
	}
	for _, row := range rows {
		add(row)
		for i := beside; i < len(row); i++ {
			if row[i] != "" {
				lines = append(lines, "      "+join([]Styled{titles[i], row[i]}, ": "))
			}
		}
	}
	return lines
}

func columnWidths(header []string, rows [][]Styled) []int {
	const widest = 72
	widths, titleWidths := make([]int, len(header)), make([]int, len(header))
	for i, title := range header {
		titleWidths[i] = cellWidth(plain(title))
	}
	for _, row := range rows {
		for i, cell := range row {
			if cell != "" {
				widths[i] = max(widths[i], min(cellWidth(cell), widest), titleWidths[i])
			}
		}
	}
	return widths
}

// cellWidth is quick for plain ASCII, which most cells are.
func cellWidth(cell Styled) int {
	if strings.ContainsFunc(string(cell), func(r rune) bool { return r < ' ' || r > '~' }) {
		return lipgloss.Width(string(cell))
	}
	return len(cell)
}

// fill prints a paragraph, broken between words to fit a terminal.
func fill(p *Printer, indent string, paint func(string) Styled, text string) {
	for _, line := range filled(p, len(indent), text) {
		p.Line("%s%s", indent, paint(line))
	}
}

// Paragraph is Line, broken between words to fit a terminal.
func Paragraph(p *Printer, format string, args ...any) {
	columns, _ := p.size()
	for _, line := range breakAtSpaces(string(Format(format, args...)), columns, lipgloss.Width) {
		p.Line("%s", Styled(line))
	}
}

// filled breaks text that is yet to be made safe.
func filled(p *Printer, indent int, text string) []string {
	columns, _ := p.size()
	return breakAtSpaces(secret.Mask(text), columns, func(line string) int { return indent + lipgloss.Width(Safe(line)) })
}

// breakAtSpaces takes 0 columns for no limit. The libraries also break at hyphens, which splits names such as VAV-101.
func breakAtSpaces(text string, columns int, width func(string) int) (lines []string) {
	if columns == 0 {
		return []string{text}
	}
	line := ""
	for word := range strings.SplitSeq(text, " ") {
		if line != "" && width(line+" "+word) > columns {
			lines, line = append(lines, line), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return append(lines, line)
}
