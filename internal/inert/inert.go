// Package inert makes text from plans, servers and models safe to show, so
// that it can neither forge a line, hide one, nor run as a formula.
package inert

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"nmcp/internal/secret"
)

// invisible reports whether a character would move the cursor, turn the text
// round or not show at all.
func invisible(r rune) bool {
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Line is text on one line, with its secrets masked and its invisible characters escaped.
func Line(text string) string { return escape(secret.Mask(text), invisible) }

// JSON does the same for a JSON document, which keeps its layout.
func JSON(document string) string {
	return escape(secret.Mask(document), func(r rune) bool { return r > '~' && invisible(r) })
}

// Document does the same for text of many lines.
func Document(text string) string {
	return escape(secret.Mask(text), func(r rune) bool { return r != '\n' && invisible(r) })
}

var numeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// Cell is a Line that a spreadsheet does not take for a formula when it reads it from CSV.
func Cell(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 && !numeral.MatchString(text) {
		return "'" + Line(text)
	}
	return Line(text)
}

// escape writes characters as JSON does, so that JSON stays valid.
func escape(text string, needs func(rune) bool) string {
	if !strings.ContainsFunc(text, needs) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !needs(r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return out.String()
}
