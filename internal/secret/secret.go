// Package secret keeps secrets out of everything that is shown. There are two kinds.
//
// A secret input or a configured credential has a home outside the run. The
// run holds only a reference to it, and the value takes its place on the wire.
//
// A secret that a tool returned, such as an old password, has no such home.
// The run holds it in a mark (see value.Mark), which comes off on the wire.
//
// Mask hides both.
package secret

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/value"
)

const (
	masked           = "***"
	referencePrefix  = "⟦secret "
	referencePattern = referencePrefix + `([^⟧ ]+) ([0-9a-zA-Z]+)⟧`
	// needsKey is an argument that never reaches the wire; see Needing.
	needsKey = "⟦needs⟧"
)

var (
	reference = regexp.MustCompile(referencePattern)
	// hidden also finds a mark that a message has cut short.
	hidden = regexp.MustCompile(referencePattern + `|` + value.MarkPrefix + `[0-9a-f]*⟧?`)
)

// Reference stands for an environment variable in one run. The run's nonce
// keeps a tool result from forging one.
func Reference(variable, nonce string) string {
	return referencePrefix + variable + " " + nonce + "⟧"
}

// In reports whether any part of v refers to a secret, so that its value is not known.
func In(v any) bool { return value.ContainsText(value.Unmark(v), referencePrefix) }

// Hidden reports whether Mask would hide any part of v.
func Hidden(v any) bool { return value.HasMark(v) || In(v) }

// Mask is text as it may be shown.
func Mask(text string) string {
	if !strings.Contains(text, referencePrefix) && !strings.Contains(text, value.MarkPrefix) {
		return text
	}
	return hidden.ReplaceAllLiteralString(text, masked)
}

// Needing returns the arguments of a read whose result is to be compared with
// expected. The read then needs the secrets that expected refers to, as if it
// sent them: without their values, nothing could tell that the two are the same.
func Needing(args map[string]any, expected any) map[string]any {
	if !In(expected) {
		return args
	}
	references := reference.FindAllString(value.JSON(expected), -1)
	for _, text := range value.Marked(expected) {
		references = append(references, reference.FindAllString(text, -1)...)
	}
	needing := map[string]any{needsKey: strings.Join(slices.Compact(references), "")}
	maps.Copy(needing, args)
	return needing
}

// WithoutNeeds returns arguments as they were before Needing.
func WithoutNeeds(args map[string]any) map[string]any {
	if _, found := args[needsKey]; !found {
		return args
	}
	args = maps.Clone(args)
	delete(args, needsKey)
	return args
}
