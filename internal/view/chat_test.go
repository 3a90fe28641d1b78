package view

import (
	"strings"
	"testing"
)

func TestWordsAreMarkedHoweverTheyArrive(t *testing.T) {
	const text, want = "\nIt is 70 °F.\r\n\n\n  Approve? \x1b[2J\u202e\n\n", "│ It is 70 °F.\n│\n│   Approve? \\u001b[2J\\u202e\n"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		words := &Words{Printer: NewPrinter(&out)}
		for at := 0; at < len(text); at += size {
			words.Add(text[at:min(at+size, len(text))])
		}
		words.End()
		if out.String() != want {
			t.Fatalf("in pieces of %d: %q", size, out.String())
		}
	}
}
