package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"nmcp/engine"
	"nmcp/internal/memory"
	"nmcp/internal/secret"
	"nmcp/planner"
)

// Aside prints a line that can be passed over.
func (p *Printer) Aside(format string, args ...any) {
	Paragraph(p, "%s", faint(fmt.Sprintf(format, args...)))
}

// Busy says, on a terminal alone, what is being waited for. "" takes that away.
func (p *Printer) Busy(text string) {
	var lines []Styled
	if text != "" {
		lines = append(lines, faint(text+"… Ctrl-C stops it."))
	}
	p.setFooter(lines)
}

// Said prints what a person typed.
func Said(p *Printer, prompt, text string) {
	for line := range strings.Lines(text) {
		p.Line("%s%s", prompt, bold(strings.TrimRight(line, "\r\n")))
		prompt = "  "
	}
}

// Some names the first few, and counts the rest.
func Some(names []string) string {
	const few = 4
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

// ModelProgress says what a model's turn is taking time for.
func ModelProgress(p *Printer, progress planner.Progress) {
	switch {
	case progress.Call > 0:
		p.Busy("Waiting for the model")
	case progress.Writing:
		p.Busy("The model is writing a plan")
	case progress.Look != "":
		p.Busy("Reading")
		p.Aside("Looking, with reads only: %s", brief(strings.Join(planner.Calls(progress.Look), ", "), sentenceLimit))
	case len(progress.Faults) > 0:
		p.Aside("The draft goes back with %s: %s", Count(len(progress.Faults), "fault"), brief(progress.Faults[0].Message, sentenceLimit))
	}
}

// Cost prints what the model was used for, if it was.
func Cost(p *Printer, cost planner.Cost) {
	if cost.Usage == (planner.Usage{}) && cost.Calls > 0 {
		p.Aside("%s; the server gave no count of tokens.", Count(cost.Calls, "model call"))
	} else if cost.Calls > 0 {
		p.Aside("Tokens: %d in, %d out, over %s.", cost.Usage.Input, cost.Usage.Output, Count(cost.Calls, "model call"))
	}
}

// modelMark starts each line of a model's words, so that none can pass for nmcp's own.
const modelMark = "│ "

// Words prints a model's words as they arrive. It is for one goroutine at a time.
type Words struct {
	*Printer
	// held is the word that may be unfinished. A secret is masked only if it is whole.
	held           string
	column, blanks int
	begun          bool
}

// Add prints the next piece.
func (w *Words) Add(piece string) {
	text := w.held + piece
	end := strings.LastIndexAny(text, " \n") + 1
	w.held = text[end:]
	for line := range strings.Lines(secret.Mask(text[:end])) {
		words, ends := strings.CutSuffix(line, "\n")
		for word := range strings.SplitAfterSeq(strings.ReplaceAll(strings.TrimSuffix(words, "\r"), "\t", "    "), " ") {
			w.word(plain(word))
		}
		if ends {
			w.newLine()
		}
	}
}

func (w *Words) word(word Styled) {
	if word == "" {
		return
	}
	size := lipgloss.Width(string(word))
	if columns, _ := w.size(); columns > 0 && w.column > 0 && w.column+size > columns {
		w.newLine()
	}
	if w.column == 0 {
		if w.blanks > 0 && w.begun {
			w.Line("%s", cyan(strings.TrimSpace(modelMark)))
		}
		w.Prompt("%s", cyan(modelMark))
		w.column, w.blanks, w.begun = lipgloss.Width(modelMark), 0, true
	}
	w.Prompt("%s", word)
	w.column += size
}

func (w *Words) newLine() {
	if w.column == 0 {
		w.blanks++
		return
	}
	w.Line("")
	w.column = 0
}

// End finishes the line, so that something else can be printed.
func (w *Words) End() {
	w.Add("\n")
	w.blanks, w.begun = 0, false
}

// Difference prints the lines of a unified diff.
func Difference(p *Printer, lines []string) {
	if len(lines) == 0 {
		p.Line("    Nothing differs.")
	}
	for _, line := range lines {
		styled := faint(line)
		switch {
		case strings.HasPrefix(line, "+"):
			styled = green(line)
		case strings.HasPrefix(line, "-"):
			styled = red(line)
		}
		p.Line("    %s", styled)
	}
}

// Reach says where a note holds.
func Reach(note memory.Note) string { return cmp.Or(note.Station, "every station") }

// Memories prints notes.
func Memories(p *Printer, notes []memory.Note) {
	if len(notes) == 0 {
		p.Line("There is no such note; `nmcp memory add TEXT` stores one.")
	}
	for _, note := range notes {
		about := []Styled{plain(Reach(note)), plain(note.Created.Local().Format(time.DateOnly))}
		if note.By != memory.Person {
			about = append(about, yellow("stored by an assistant"))
		}
		for _, tag := range note.Tags {
			about = append(about, cyan("#"+tag))
		}
		p.Line("%s  %s", bold(fmt.Sprint(note.ID)), join(about, "  "))
		p.Text("    ", note.Text)
	}
}

// Conversations prints the list of them.
func Conversations(p *Printer, list []memory.Conversation) {
	if len(list) == 0 {
		p.Line("There are no conversations yet; `nmcp chat` starts one.")
	}
	var rows [][]Styled
	for _, c := range list {
		where := Styled("")
		if c.Simulated {
			where = cyan("simulated")
		}
		rows = append(rows, []Styled{bold(fmt.Sprint(c.ID)), plain(clock(c.Updated)), plain(brief(c.Title, 50)), where})
	}
	p.table("", []string{"number", "updated", "began with", ""}, rows)
}

// Verdicts prints the checks that did not pass, if there are any.
func Verdicts(p *Printer, checks []engine.Check) {
	if slices.ContainsFunc(checks, func(check engine.Check) bool { return check.Verdict != engine.Pass }) {
		printChecks(p, slices.DeleteFunc(slices.Clone(checks), func(check engine.Check) bool { return check.Verdict == engine.Pass }))
	}
}
