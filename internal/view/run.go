package view

import (
	"fmt"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

// SimulatedMark heads all that is printed about the simulated station.
const SimulatedMark = "SIMULATED: this is nmcp's simulated station, not real equipment."

// listLimit is how many like lines are printed before the rest are counted.
const listLimit = 40

// Simulated prints the mark.
func Simulated(p *Printer) { p.Line("%s", cyan(SimulatedMark)) }

// Exports says that what follows comes from trend exports.
func Exports(p *Printer, exports *engine.Exports) { p.Line("%s", cyan(runs.ExportsNotice(exports))) }

func status(s engine.Status) Styled {
	switch s {
	case engine.Done:
		return green(string(s))
	case engine.Failed, engine.NeedsAttention, engine.InDoubt:
		return alarm(string(s))
	case engine.Draft, engine.Running, engine.Cancelled:
		return plain(string(s))
	}
	return yellow(string(s))
}

func verdict(v engine.Verdict) Styled {
	switch {
	case v == engine.Pass:
		return green(string(v))
	case v.Bad():
		return alarm(string(v))
	}
	return yellow(string(v))
}

// Run prints where a run stands, and what to type next.
func Run(p *Printer, run *runs.Run) {
	if (len(run.Writes) > 0 || len(run.LeftOut()) > 0) && run.List != "" {
		Preview(p, run)
		if runs.AnyInWords(run.Writes) {
			p.Line("%s", faint("Add --exact to `nmcp show` for the exact calls."))
		}
		p.Line("")
	} else {
		printUnchanged(p, run.Unchanged)
	}
	if doubts := slices.DeleteFunc(slices.Clone(run.Pending), func(w runs.Write) bool { return w.Approval != runs.InDoubt }); len(doubts) > 0 {
		p.Line("%s Look at the system, then settle it; nmcp will not send it again by itself.", alarm("No reply came, so this may or may not have been applied."))
		Writes(p, doubts)
	}
	printChecks(p, run.OtherChecks())
	printMembers(p, run.Members)
	printOutputs(p, run.Outputs)
	Notes(p, run.OtherWarnings())
	for _, question := range run.Questions {
		Question(p, question)
	}
	Holding(p, run)
	Status(p, run)
}

// Status prints a run's status and what to type next.
func Status(p *Printer, run *runs.Run) {
	name := run.Name
	if run.Simulated {
		name = strings.TrimPrefix(name+", simulated", ", ")
	}
	if run.Exports != nil {
		name = strings.TrimPrefix(name+", on trend exports", ", ")
	}
	if name != "" {
		name = " (" + brief(name, sentenceLimit) + ")"
	}
	if run.State.Pinned.Assistant {
		name += ", started by an assistant"
	}
	outcome := status(run.Status)
	if run.NothingTested {
		outcome = yellow("done, but nothing was tested")
	}
	line := Format("Plan %s%s: %s", bold(run.ID), name, outcome)
	if run.Error != "" {
		line = Format("%s: %s", line, run.Error)
	}
	Paragraph(p, "%s", line)
	if rest := run.RestOfStretch(); rest > 0 && run.List != "" {
		p.Line("%s", yellow(RestOfStretch(rest)))
	}
	Next(p, run)
}

// RestOfStretch says why writes that are approved are not sent yet.
func RestOfStretch(rest int) string {
	return "What is approved is not sent until you also approve " + Count(rest, "more write") + ", because a halt between them would end the server's session."
}

// Next prints the commands that take a run further.
func Next(p *Printer, run *runs.Run) {
	if len(run.Next) > 0 {
		p.Line("Next:")
	}
	for _, command := range run.Next {
		p.Line("  %s", bold(command))
	}
}

// Notes prints warnings about steps.
func Notes(p *Printer, notes []engine.Note) {
	for _, note := range notes[:min(len(notes), listLimit)] {
		Paragraph(p, "%s %s: %s", yellow("warning:"), note.Step, note.Text)
	}
	if more := len(notes) - listLimit; more > 0 {
		p.Warn(fmt.Sprintf("and %d more, which --json lists", more))
	}
}

// Question prints a question, and the kind of answer that it takes.
func Question(p *Printer, q *engine.Question) {
	expects := "an answer that fits " + value.JSON(q.Answer.Value)
	if schema, _ := q.Answer.Value.(map[string]any); len(schema) == 1 {
		if simple := map[any]string{"boolean": "yes or no", "number": "a number", "integer": "a whole number", "string": "text"}[fmt.Sprint(schema["type"])]; simple != "" {
			expects = simple
		}
	}
	if !q.Deadline.IsZero() {
		expects += ", by " + clock(q.Deadline)
	}
	Paragraph(p, "%s %s %s", cyan("?"), bold(q.Text), faint("("+expects+")"))
}

// Holding prints what a run has not restored, and how a person can.
func Holding(p *Printer, run *runs.Run) {
	if len(run.Holding) == 0 {
		return
	}
	headline := fmt.Sprintf("STILL HELD: run %s has %s that could not be restored yet.", run.ID, Count(len(run.Holding), "temporary write"))
	if run.Status == engine.Running {
		headline = fmt.Sprintf("Run %s is holding %s.", run.ID, Count(len(run.Holding), "temporary write"))
	}
	if run.Simulated {
		headline += " (simulated)"
	}
	p.Line("%s", alarm(headline))
	for _, hold := range run.Holding {
		p.Line("  %s, since %s", brief(hold.Sentence, sentenceLimit), clock(hold.Since))
		for _, call := range hold.Undo {
			printField(p, "undo", Format("%s %s on %s", call.Tool, value.JSON(call.Args), hold.Server))
		}
		printField(p, "problem", plain(hold.Problem))
	}
}

// Abandoned warns of a run that holds something while nobody drives it.
func Abandoned(p *Printer, run *runs.Run) {
	Holding(p, run)
	p.Line("  Restore it with `nmcp resume %s` or `nmcp cancel %[1]s`; if you have done so by hand, `nmcp settle %[1]s released`.", run.ID)
}

// Steps prints what a run has reached. Unless all is set, the inside of an item that went well is left out.
func Steps(p *Printer, run *runs.Run, all bool) {
	var rows [][]Styled
	steps, quietBelow, items, hidden := run.State.Steps(), -1, 0, run.Omitted
	for _, step := range steps {
		if quietBelow >= 0 && step.Depth > quietBelow {
			continue
		}
		quietBelow = -1
		if fine := step.End != nil && step.End.Status == engine.StepDone; !all && fine && strings.HasSuffix(step.Address, "]") {
			items++
			if items > listLimit {
				quietBelow, hidden = step.Depth, hidden+1
				continue
			}
			if len(steps) > 2*listLimit {
				quietBelow = step.Depth
			}
		}
		rows = append(rows, stepRow(step))
	}
	p.table("", make([]string, 3), rows)
	if hidden > 0 {
		p.Line("%s", faint(fmt.Sprintf("and %s that are done, which --steps lists", Count(hidden, "more item"))))
	}
	if len(rows) > 0 {
		p.Line("")
	}
}

func stepRow(step engine.StepRecord) []Styled {
	end := step.End
	if end == nil {
		return []Styled{yellow("unfinished"), plain(step.Address), ""}
	}
	paint, detail := green, end.Label
	switch {
	case end.Status == engine.StepFailed || end.Status == engine.StepAborted:
		paint = alarm
	case end.Status == engine.StepSkipped:
		paint = faint
	case end.Check != nil:
		detail = end.Check.Name + ": " + string(end.Check.Verdict)
	case end.TimedOut:
		detail += " (timed out)"
	}
	if end.Error != "" {
		detail = end.Error
	}
	return []Styled{paint(string(end.Status)), plain(step.Address), plain(brief(detail, sentenceLimit))}
}

// Revision prints what an edit keeps and what it runs again.
func Revision(p *Printer, revision *engine.Revision) {
	for _, part := range []struct {
		title string
		steps []string
	}{{"Kept", revision.Kept}, {"Runs again", revision.Again}} {
		if len(part.steps) == 0 {
			continue
		}
		list := strings.Join(part.steps[:min(len(part.steps), listLimit)], ", ")
		if more := len(part.steps) - listLimit; more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		p.Line("%s: %s", bold(part.title), list)
	}
	p.Line("The edit is recorded. Earlier approvals are void.")
}
