package view

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// footer is lines that stay below all else on a terminal. The cursor rests on
// a blank line above them, so an echoed ^C or Enter, or a resize, spoils nothing.
// The terminal stays in its usual mode: signals and line editing are untouched.
type footer struct {
	lines          []Styled
	drawn, midLine bool
	// conversations counts those under way; waiting holds the lines that would break into one.
	conversations int
	waiting       string
}

// size is that of the terminal, or zero for any other stream.
func (p *Printer) size() (columns, rows int) {
	if p.file != nil {
		columns, rows, _ = term.GetSize(int(p.file.Fd()))
	}
	return max(columns, 0), max(rows, 0)
}

// put writes text above the footer, in one piece so that nothing flickers. The caller holds mu.
func (p *Printer) put(w io.Writer, text string) error {
	f := &p.footer
	if text != "" {
		f.midLine = !strings.HasSuffix(text, "\n")
	}
	if f.drawn {
		text, f.drawn = "\r"+ansi.EraseScreenBelow+text, false
	}
	if len(f.lines) > 0 && !f.midLine && f.conversations == 0 {
		if columns, rows := p.size(); rows > len(f.lines) {
			for _, line := range f.lines {
				text += "\n" + ansi.Truncate(string(line), columns-1, "…")
			}
			text, f.drawn = text+ansi.CursorUp(len(f.lines))+"\r", true
		}
	}
	if text == "" {
		return nil
	}
	_, err := io.WriteString(w, text)
	return err
}

// change alters the footer, and prints the text that alter returns above it.
func (p *Printer) change(alter func(*footer) string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A stream that has closed must not stop a run from restoring.
	_ = p.put(p.out, alter(&p.footer))
}

func (p *Printer) setFooter(lines []Styled) {
	p.change(func(f *footer) string { f.lines = lines; return "" })
}

// aside prints a line that can wait until nobody is being asked anything.
func (p *Printer) aside(line Styled) {
	p.change(func(f *footer) string {
		if f.conversations == 0 {
			return string(line) + "\n"
		}
		f.waiting += string(line) + "\n"
		return ""
	})
}

// Converse keeps progress off the screen until done is called.
func (p *Printer) Converse() (done func()) {
	p.change(func(f *footer) string { f.conversations++; return "" })
	return func() {
		p.change(func(f *footer) (waited string) {
			// The person's Enter has ended the prompt's line.
			f.conversations--
			if f.conversations == 0 {
				waited, f.waiting, f.midLine = f.waiting, "", false
			}
			return waited
		})
	}
}
