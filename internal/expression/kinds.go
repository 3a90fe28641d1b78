package expression

import (
	"strings"
	"time"
)

// kind is a set of the sorts of value that evaluation handles.
type kind uint16

const (
	kindBool kind = 1 << iota
	kindInt
	kindFloat
	kindString
	kindList
	kindObject
	kindTime
	kindDuration
	kindZone
	kindNull

	kindAny     = kindNull<<1 - 1
	kindNumber  = kindInt | kindFloat
	kindOrdered = kindNumber | kindString | kindTime | kindDuration
)

// kindNames lists number before integer and decimal, so that a kind with both is named once.
var kindNames = []struct {
	kinds        kind
	name, phrase string
}{
	{kindBool, "boolean", "a boolean"},
	{kindNumber, "number", "a number"},
	{kindInt, "integer", "an integer"},
	{kindFloat, "number", "a decimal number"},
	{kindString, "string", "text"},
	{kindList, "array", "a list"},
	{kindObject, "object", "an object"},
	{kindTime, "time", "a time"},
	{kindDuration, "duration", "a duration"},
	{kindZone, "timezone", "a time zone"},
	{kindNull, "null", "null"},
}

// kindOf is 0 for a Go value that is not data.
func kindOf(v any) kind {
	switch v.(type) {
	case nil:
		return kindNull
	case bool:
		return kindBool
	case int, uint64:
		return kindInt
	case float64:
		return kindFloat
	case string:
		return kindString
	case []any:
		return kindList
	case map[string]any:
		return kindObject
	case time.Time:
		return kindTime
	case time.Duration:
		return kindDuration
	case zone:
		return kindZone
	}
	return 0
}

// kindNamed reads a JSON Schema type. One that it does not know could be anything.
func kindNamed(name string) kind {
	for _, known := range kindNames {
		if known.name == name && known.kinds&(kindTime|kindDuration|kindZone) == 0 {
			return known.kinds
		}
	}
	return kindAny
}

func (k kind) phrase() string {
	var phrases []string
	for _, known := range kindNames {
		if k&known.kinds == known.kinds {
			phrases = append(phrases, known.phrase)
			k &^= known.kinds
		}
	}
	if len(phrases) == 0 {
		return "something that is not data"
	}
	return strings.Join(phrases, " or ")
}
