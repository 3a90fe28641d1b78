package value

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// MarkPrefix begins a mark, which is text that stands for a string or number
// that must not be shown. A mark holds the value's JSON in hex: it is an
// encoding, not encryption. It may stand alone or inside other text.
const MarkPrefix = "⟦secret:"

const (
	markSuffix  = "⟧"
	markPattern = MarkPrefix + `([0-9a-f]+)` + markSuffix
)

var (
	mark = regexp.MustCompile(markPattern)
	// markInJSON tries first a mark that is a whole JSON string.
	markInJSON = regexp.MustCompile(`"` + markPattern + `"|` + markPattern)
)

// Mark returns a copy of v with a mark for each string and number. Null, the
// booleans and empty text stay, since they only say whether there is a value.
func Mark(v any) any {
	return MapScalars(v, func(scalar any) any {
		switch scalar.(type) {
		case string, int, uint64, float64:
			if scalar != "" {
				return MarkPrefix + hex.EncodeToString([]byte(JSON(Unmark(scalar)))) + markSuffix
			}
		}
		return scalar
	})
}

// Unmark returns v with the value of each mark in its place. It copies v only if it has one.
func Unmark(v any) any {
	if !HasMark(v) {
		return v
	}
	return MapScalars(v, func(scalar any) any {
		text, isText := scalar.(string)
		if !isText {
			return scalar
		}
		if mark.FindString(text) == text && text != "" {
			return markedValue(text)
		}
		return mark.ReplaceAllStringFunc(text, func(found string) string { return Text(markedValue(found)) })
	})
}

// markedValue is what one mark holds. A malformed mark stands for itself.
func markedValue(text string) any {
	data, err := hex.DecodeString(text[len(MarkPrefix) : len(text)-len(markSuffix)])
	if err != nil {
		return text
	}
	held, _ := Decode(data)
	switch held.(type) {
	case string, int, uint64, float64:
		if !HasMark(held) {
			return held
		}
	}
	return text
}

// HasMark reports whether any part of v is marked.
func HasMark(v any) bool { return ContainsText(v, MarkPrefix) }

// ContainsText reports whether any string in v contains part.
func ContainsText(v any, part string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, part)
	case Object:
		return ContainsText(map[string]any(v), part)
	case []any:
		return slices.ContainsFunc(v, func(element any) bool { return ContainsText(element, part) })
	case map[string]any:
		for _, field := range v {
			if ContainsText(field, part) {
				return true
			}
		}
	}
	return false
}

// Marked lists, sorted and as text, the values of the marks in v.
func Marked(v any) []string {
	if !HasMark(v) {
		return nil
	}
	var texts []string
	for _, found := range mark.FindAllString(JSON(v), -1) {
		texts = append(texts, Text(markedValue(found)))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// unmarkJSON turns the JSON of a value into the JSON of that value unmarked.
func unmarkJSON(document string) string {
	if !strings.Contains(document, MarkPrefix) {
		return document
	}
	return markInJSON.ReplaceAllStringFunc(document, func(found string) string {
		if found[0] == '"' {
			return JSON(markedValue(found[1 : len(found)-1]))
		}
		quoted := JSON(Text(markedValue(found)))
		return quoted[1 : len(quoted)-1]
	})
}

// MapScalars returns a copy of v with change applied to all that is not a list or an object.
func MapScalars(v any, change func(any) any) any {
	switch v := v.(type) {
	case Object:
		return Object(MapScalars(map[string]any(v), change).(map[string]any))
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = MapScalars(element, change)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, field := range v {
			object[key] = MapScalars(field, change)
		}
		return object
	}
	return change(v)
}
