package runs

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
)

// These are the words for writes that the terminal and the page share.

// Reversibility says whether a write is restored, can be rolled back or cannot be undone.
type Reversibility string

// The kinds of reversibility.
const (
	Temporary    Reversibility = "temporary, restored when its block ends"
	Undoable     Reversibility = "permanent, can be rolled back"
	Undecided    Reversibility = "permanent; whether it can be rolled back is known later"
	Irreversible Reversibility = "cannot be undone"
)

// Reversibility is that of the write.
func (w Write) Reversibility() Reversibility {
	switch {
	case w.Temporary:
		return Temporary
	case w.Detail != nil && w.Detail.UndoUndecided():
		return Undecided
	case w.Undoable:
		return Undoable
	}
	return Irreversible
}

// Remark says how far a write has got, unless it simply waits.
func (w Write) Remark() string {
	switch w.Approval {
	case Approved:
		return "approved"
	case Allowed, Denied:
		return string(w.Approval) + ": " + w.Reason
	case InDoubt:
		return "in doubt"
	}
	return w.Reason
}

// GoesBack says what restoring a change does: "back to automatic", or else its old value exactly. It is "" if that is not known.
func GoesBack(change approvals.Change) string {
	switch {
	case change.Shown != nil && change.Shown.Back != "":
		return change.Shown.Back
	case change.Before.Set:
		return "back to " + value.JSON(change.Before.Value)
	}
	return ""
}

// heldSentence says at what value a target is held now.
func heldSentence(hold *engine.Hold) string {
	if shown := hold.Shown(); shown != nil {
		return shown.Name() + " at " + shown.Amount(shown.From)
	}
	return hold.Write.Says
}

// Restored says what restoring a hold has done.
func Restored(hold *engine.Hold) string {
	if shown := hold.Change.Shown; shown != nil && shown.Back != "" {
		return shown.Name() + ": " + shown.Back
	}
	return "what was there before: " + hold.Write.Says
}

// Takes says how long the preview's waits and polls can take, or is "" if that is short or not known.
func (r *Run) Takes() string {
	if r.State.Preview == nil || r.State.Preview.Takes < time.Minute {
		return ""
	}
	return "It takes up to " + Span(r.State.Preview.Takes) + "."
}

// LeftOut names the subjects that the preview has no write for, with a line for each reason.
func (r *Run) LeftOut() (lines []string) {
	if r.State.Preview == nil {
		return nil
	}
	var reasons []string
	subjects := map[string][]string{}
	for _, check := range r.State.Preview.LeftOut {
		reason := check.Sentence()
		if subjects[reason] == nil {
			reasons = append(reasons, reason)
		}
		subjects[reason] = append(subjects[reason], check.Subject)
	}
	for _, reason := range reasons {
		lines = append(lines, NameList(subjects[reason])+": "+reason)
	}
	return lines
}

// leftOutSteps holds the steps that LeftOut tells of.
func (r *Run) leftOutSteps() map[string]bool {
	steps := map[string]bool{}
	if r.State.Preview != nil && r.List != "" {
		for _, check := range r.State.Preview.LeftOut {
			steps[check.Step] = true
		}
	}
	return steps
}

// OtherChecks lists the checks that LeftOut does not tell of.
func (r *Run) OtherChecks() []engine.Check {
	told := r.leftOutSteps()
	return slices.DeleteFunc(slices.Clone(r.Checks), func(check engine.Check) bool { return told[check.Step] })
}

// OtherWarnings lists the warnings that LeftOut does not tell of.
func (r *Run) OtherWarnings() []engine.Note {
	told := r.leftOutSteps()
	return slices.DeleteFunc(slices.Clone(r.Warnings), func(note engine.Note) bool { return told[note.Step] })
}

// Count is a number and its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "x") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var numbered = regexp.MustCompile(`^(.*?)(\d{1,9})$`)

// NameList lists names in their order. Four or more that count up with no gap become "VAV-101 to VAV-112".
func NameList(names []string) string {
	const shortestRange = 4
	var parts []string
	for start := 0; start < len(names); {
		end := start + 1
		for end < len(names) && names[end] == successor(names[end-1]) {
			end++
		}
		if end-start >= shortestRange {
			parts = append(parts, names[start]+" to "+names[end-1])
		} else {
			parts = append(parts, names[start:end]...)
		}
		start = end
	}
	return strings.Join(parts, ", ")
}

// successor is the name with the next number, or a text that no name equals.
func successor(name string) string {
	match := numbered.FindStringSubmatch(name)
	if match == nil {
		return "\x00"
	}
	number, _ := strconv.Atoi(match[2])
	return fmt.Sprintf("%s%0*d", match[1], len(match[2]), number+1)
}
