package framework

import (
	"strconv"
	"strings"
)

// Kind is the type of a value, spelt as it is in a point's type name.
type Kind string

// The four kinds of point.
const (
	Numeric Kind = "Numeric"
	Boolean Kind = "Boolean"
	Enum    Kind = "Enum"
	String  Kind = "String"
)

// Value is what a slot carries. The zero Value is null.
type Value struct {
	Set    bool
	Kind   Kind
	Number float64 // a Boolean is 0 or 1
	Text   string  // of an Enum or a String
}

// Number returns a numeric value.
func Number(n float64) Value { return Value{Set: true, Kind: Numeric, Number: n} }

// Bool returns a Boolean value.
func Bool(on bool) Value {
	v := Value{Set: true, Kind: Boolean}
	if on {
		v.Number = 1
	}
	return v
}

// Text returns an Enum or String value.
func Text(kind Kind, text string) Value { return Value{Set: true, Kind: kind, Text: text} }

// String is the value as a station prints it with no display settings.
func (v Value) String() string {
	switch {
	case !v.Set:
		return "-"
	case v.Kind == Numeric:
		return strconv.FormatFloat(v.Number, 'f', 2, 64)
	case v.Kind == Boolean:
		return strconv.FormatBool(v.Number != 0)
	}
	return v.Text
}

// zero is what a point holds before anything is put in it.
func zero(kind Kind) Value {
	if kind == Enum {
		return Text(Enum, "0")
	}
	return Value{Set: true, Kind: kind}
}

func (v Value) withStatus(flags ...string) string {
	if !v.Set && len(flags) == 0 {
		return "- {null}"
	}
	return v.String() + " " + statusText(flags)
}

func statusText(flags []string) string {
	if len(flags) == 0 {
		return "{ok}"
	}
	return "{" + strings.Join(flags, ",") + "}"
}
