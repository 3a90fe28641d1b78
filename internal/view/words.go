package view

import (
	"strings"

	"nmcp/internal/runs"

	"github.com/rogpeppe/go-internal/diff"
)

// These give other front ends the terminal's words. None is made safe yet.

// Tally counts writes by whether they can be undone and by their approval, in a sentence.
func Tally(writes []runs.Write) string { return summary(writes) }

// Argument is one of a write's arguments exactly, with any bounds.
func Argument(w runs.Write, name string) string { return argumentName(name) + ": " + argument(w, name) }

// Exact is a value as it is exactly.
func Exact(v any) string { return data(v) }

// Brief is text that is there to be recognised rather than checked.
func Brief(text string) string { return brief(text, sentenceLimit) }

// Hunks gives the lines of a diff, if a write's old and new values are text that reads better as one.
func Hunks(w runs.Write) []string {
	before, after, isText := texts(w)
	_, hunks, changed := strings.Cut(string(diff.Diff("old", []byte(before), "new", []byte(after))), "+++ new\n")
	if !isText || !changed {
		return nil
	}
	return strings.Split(strings.TrimSuffix(hunks, "\n"), "\n")
}

// Sentence is the first sentence of a description.
func Sentence(text string) string { return Brief(firstSentence(text)) }
