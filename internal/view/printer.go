// Package view writes what the use cases return, for people and as JSON. Text
// from plans, servers and models passes through Safe, so it can neither forge
// a line nor hide one.
package view

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"

	"nmcp/internal/inert"
	"nmcp/internal/runs"
	"nmcp/internal/secret"
	"nmcp/internal/value"
)

// Styled is text that is safe already, and may hold colours.
type Styled string

var (
	bold   = style(lipgloss.NewStyle().Bold(true))
	faint  = style(lipgloss.NewStyle().Faint(true))
	red    = style(lipgloss.NewStyle().Foreground(lipgloss.Red))
	green  = style(lipgloss.NewStyle().Foreground(lipgloss.Green))
	yellow = style(lipgloss.NewStyle().Foreground(lipgloss.Yellow))
	cyan   = style(lipgloss.NewStyle().Foreground(lipgloss.Cyan))
	alarm  = style(lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true))
)

func style(s lipgloss.Style) func(string) Styled {
	return func(text string) Styled {
		if text == "" {
			return ""
		}
		return Styled(s.Render(Safe(text)))
	}
}

func plain(text string) Styled { return Styled(Safe(text)) }

// Safe is text on one line, with its secrets masked and its invisible characters spelt out.
func Safe(text string) string { return inert.Line(text) }

// brief is text that is there to be recognised rather than checked. It says when it is cut.
func brief(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(secret.Mask(text), func(r rune) bool { return r == ' ' }), " ")
	if head, omitted := value.Cut(text, limit); omitted > 20 {
		return fmt.Sprintf("%s… (%d more characters)", head, omitted)
	}
	return text
}

// data is a value as it is exactly.
func data(v any) string {
	if _, later := v.(value.Later); later || v == laterText {
		return laterText
	}
	return value.JSON(v)
}

var laterText = value.Text(value.Later{})

// Printer writes lines to one stream, in colour if that is a terminal. It is safe for concurrent use.
type Printer struct {
	mu       sync.Mutex
	raw, out io.Writer
	footer   footer
	// file is the stream that raw leads to, if that is a file.
	file *os.File
	// stalled, if set, reports whether earlier output still waits for the stream.
	stalled func() bool
}

// NewPrinter prints to w.
func NewPrinter(w io.Writer) *Printer {
	return &Printer{raw: w, out: colorprofile.NewWriter(w, os.Environ())}
}

// newFilePrinter prints to w, in the colours and the width of the file that w leads to.
func newFilePrinter(file *os.File, w io.Writer) *Printer {
	return &Printer{file: file, raw: w, out: &colorprofile.Writer{Forward: w, Profile: colorprofile.Detect(file, os.Environ())}}
}

// Format is fmt.Sprintf that makes every argument safe, unless it is Styled.
func Format(format string, args ...any) Styled {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case Styled, int, int64, float64:
			safe[i] = arg
		default:
			safe[i] = Safe(fmt.Sprint(arg))
		}
	}
	return Styled(fmt.Sprintf(format, safe...))
}

// Line prints one line, as Format makes it.
func (p *Printer) Line(format string, args ...any) { p.Prompt("%s\n", Format(format, args...)) }

// Prompt prints the start of a line.
func (p *Printer) Prompt(format string, args ...any) {
	p.change(func(*footer) string { return string(Format(format, args...)) })
}

// Text prints text of many lines, each made safe and indented.
func (p *Printer) Text(indent, text string) {
	for line := range strings.Lines(text) {
		p.Line("%s%s", indent, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
}

// Warn prints a warning.
func (p *Printer) Warn(text string) { p.Line("%s %s", yellow("warning:"), text) }

// Error prints an error, a line for each of its causes.
func (p *Printer) Error(err error) {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined && strings.Contains(err.Error(), "\n") {
		for _, cause := range joined.Unwrap() {
			p.Error(cause)
		}
		return
	}
	first, rest, _ := strings.Cut(err.Error(), "\n")
	p.Line("%s %s", alarm("nmcp:"), first)
	p.Text("      ", rest)
}

// JSON prints v as one indented document.
func (p *Printer) JSON(v any) error { return p.encode(v, "  ") }

// JSONLine prints v on one line.
func (p *Printer) JSONLine(v any) error { return p.encode(v, "") }

func (p *Printer) encode(v any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := p.Write([]byte(inert.JSON(text.String())))
	return err
}

// Write passes bytes on as they are, for formats with their own escaping.
func (p *Printer) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.put(p.raw, string(b)); err != nil {
		return 0, err
	}
	return len(b), nil
}

// Count is a number and its noun.
func Count(n int, noun string) string { return runs.Count(n, noun) }

func join(parts []Styled, separator string) Styled {
	var texts []string
	for _, part := range parts {
		if part != "" {
			texts = append(texts, string(part))
		}
	}
	return Styled(strings.Join(texts, separator))
}
