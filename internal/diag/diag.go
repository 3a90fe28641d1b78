// Package diag is the one form in which a problem in a user's file reaches
// people, JSON and the planner.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a problem stops the file from being used.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one problem, at a line and column that count characters from 1.
type Diagnostic struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	// Source is the line of the file that the problem is on.
	Source string `json:"source,omitempty"`
}

// Headline is the problem on one line, in the form that editors link to its place.
func (d Diagnostic) Headline() string {
	place := d.File
	if d.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column)
	}
	return fmt.Sprintf("%s: %s: %s [%s]", place, d.Severity, d.Message, d.Code)
}

// Lines is the headline, the source line with a mark under the place, and the hint.
func (d Diagnostic) Lines() []string {
	lines := []string{d.Headline()}
	if d.Source != "" {
		excerpt, column := window([]rune(strings.ReplaceAll(d.Source, "\t", " ")), d.Column)
		number := fmt.Sprintf("%4d", d.Line)
		lines = append(lines,
			number+" | "+excerpt,
			strings.Repeat(" ", len(number))+" | "+strings.Repeat(" ", max(column-1, 0))+"^")
	}
	if d.Hint != "" {
		lines = append(lines, "  hint: "+d.Hint)
	}
	return lines
}

// window cuts a very long line, such as a plan in one line of JSON, down to
// the part around column.
func window(line []rune, column int) (string, int) {
	const reach = 80
	column = min(column, len(line)+1)
	if end := column + reach; end < len(line) {
		line = append(line[:end:end], '…')
	}
	if start := column - reach; start > 0 {
		return "…" + string(line[start:]), reach + 1
	}
	return string(line), column
}

// List is every problem that was found. As an error, it means invalid input.
type List []Diagnostic

// Invalid reports whether any problem is an error.
func (l List) Invalid() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Sorted returns the problems by place, each once.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

func (l List) Error() string {
	var lines []string
	for _, d := range l {
		lines = append(lines, d.Lines()...)
	}
	return strings.Join(lines, "\n")
}
