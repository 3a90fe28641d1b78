package expression

import (
	"slices"

	"nmcp/internal/value"
)

// An expression computes with the values of marks (see value.Mark), so that
// marking a value changes no verdict and evades no policy. What it works out
// from one is marked in turn.

// unmarked is a value that an evaluation has taken out of its marks.
type unmarked struct {
	plain, marked any
}

// unmarkText gives the value of text that has marks in it, and any other value as it is.
func (ev *evaluation) unmarkText(v any) any {
	text, isText := v.(string)
	if !isText || !value.HasMark(v) {
		return v
	}
	ev.unmarked = &unmarked{plain: value.Unmark(text), marked: text}
	return ev.unmarked.plain
}

// exportUnmarked is export for a value that is to become text, where a mark would escape its quotes.
func (ev *evaluation) exportUnmarked(v any) (any, error) {
	data, err := ev.export(v)
	if value.HasMark(data) {
		ev.unmarked = &unmarked{}
	}
	return value.Unmark(data), err
}

// markedText is value.Text for a template. A list or object with a mark in it becomes one mark.
func markedText(v any) string {
	if _, isText := v.(string); isText || !value.HasMark(v) {
		return value.Text(v)
	}
	return value.Text(value.Mark(value.Text(value.Unmark(v))))
}

// comparingFunctions order or add up the elements of a list.
var comparingFunctions = []string{"sort", "min", "max", "sum", "mean", "median"}

// unmarkElements unmarks the elements of the lists that such a function is given.
func (ev *evaluation) unmarkElements(function string, args []any) []any {
	if !slices.Contains(comparingFunctions, function) {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if list, isList := arg.([]any); isList {
			plain := make([]any, len(list))
			for j, element := range list {
				plain[j] = ev.unmarkText(element)
			}
			args[i] = plain
		}
	}
	return args
}

// unmarkScalar leaves lists and objects alone, since a walk through one has to be charged for.
func unmarkScalar(v any) any {
	if _, isText := v.(string); isText {
		return value.Unmark(v)
	}
	return v
}

// remark marks the result of an expression that has read a marked value.
func (ev *evaluation) remark(result any) any {
	if ev.unmarked == nil {
		return result
	}
	if result == ev.unmarked.plain {
		// Text that is only passed on keeps its unmarked parts readable.
		return ev.unmarked.marked
	}
	return value.Mark(result)
}

// withoutMarkedValue drops the reason of an error that may quote a marked value.
func (ev *evaluation) withoutMarkedValue(err *evalError) *evalError {
	if ev.unmarked != nil && err.reason != "" {
		err.reason = "the cause is not shown, because it may quote a secret"
	}
	return err
}

// Reads calls visit for each path that the template reads, as in Paths. It
// also gives the keys that lead to the part of the template that reads it,
// with "" for an element of a list.
func (t *Template) Reads(visit func(keys, path []string)) { t.reads(nil, visit) }

func (t *Template) reads(keys []string, visit func(keys, path []string)) {
	if t == nil {
		return
	}
	if t.form == formExpression || t.form == formText {
		for _, path := range t.Paths() {
			visit(keys, path)
		}
		return
	}
	for i, part := range t.parts {
		key := ""
		if t.form != formList {
			key = t.keys[i]
		}
		part.reads(append(slices.Clip(keys), key), visit)
	}
}
