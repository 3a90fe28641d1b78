package expression

import (
	"maps"
	"slices"
	"strings"

	"nmcp/internal/value"
)

// Type is what is known of a value before the run. The zero Type is any.
type Type struct{ *shape }

type shape struct {
	is      kind // 0 for the items of an empty list, of which nothing can be wrong
	element Type
	fields  map[string]Type
	open    bool // there may be other fields, of type rest
	rest    Type
}

// The scalar types, and the type of which nothing is known.
var (
	AnyType    Type
	StringType = scalar(kindString)
	BoolType   = scalar(kindBool)
	IntType    = scalar(kindInt)
	NumberType = scalar(kindNumber)
	NullType   = scalar(kindNull)
)

var (
	timeType     = scalar(kindTime)
	durationType = scalar(kindDuration)
	noType       = scalar(0)
)

func scalar(kinds kind) Type { return Type{&shape{is: kinds, open: true}} }

// ObjectType is an object with these fields and no others. It keeps the map.
func ObjectType(fields map[string]Type) Type { return Type{&shape{is: kindObject, fields: fields}} }

// MapType is an object whose fields have any names and one type.
func MapType(field Type) Type { return Type{&shape{is: kindObject, open: true, rest: field}} }

// ListType is a list of element.
func ListType(element Type) Type { return Type{&shape{is: kindList, element: element}} }

// OneOf is the type of a value that is of any one of these types.
func OneOf(types ...Type) Type { return union(types...) }

// TypeOfValue is the type of plain data.
func TypeOfValue(v any) Type {
	switch v := v.(type) {
	case []any:
		element := noType
		for _, item := range v {
			element = union(element, TypeOfValue(item))
		}
		return ListType(element)
	case map[string]any:
		fields := make(map[string]Type, len(v))
		for key, field := range v {
			fields[key] = TypeOfValue(field)
		}
		return ObjectType(fields)
	}
	if kindOf(v) == 0 {
		return AnyType
	}
	return scalar(kindOf(v))
}

func (t Type) unknown() bool { return t.shape == nil || t.is == 0 }

func (t Type) kinds() kind {
	if t.unknown() {
		return kindAny
	}
	return t.is
}

func (t Type) may(kinds kind) bool { return t.kinds()&kinds != 0 }

// only narrows t to kinds. If that leaves nothing, the mistake has been reported, and any avoids a second report.
func (t Type) only(kinds kind) Type {
	if t.unknown() || !t.may(kinds) {
		return AnyType
	}
	narrow := *t.shape
	narrow.is &= kinds
	return Type{&narrow}
}

// Element is the type of a list's items, or any.
func (t Type) Element() Type {
	if t.unknown() || !t.may(kindList) {
		return AnyType
	}
	return t.element
}

// innermost is the type of what flatten leaves.
func (t Type) innermost() Type {
	switch {
	case t.unknown() || !t.may(kindList):
		return t
	case t.is == kindList:
		return t.element.innermost()
	}
	return union(t.only(^kindList), t.element.innermost())
}

// Field is the type of a field, and whether there could be such a field.
func (t Type) Field(name string) (Type, bool) {
	if t.unknown() || !t.may(kindObject) {
		return AnyType, t.unknown()
	}
	if field, ok := t.fields[name]; ok {
		return field, true
	}
	return t.rest, t.open
}

func (t Type) fieldNames() []string { return slices.Sorted(maps.Keys(t.fields)) }

// anyField is the type of a field whose name is computed.
func (t Type) anyField() Type {
	if t.unknown() || !t.may(kindObject) {
		return AnyType
	}
	var types []Type
	for _, name := range t.fieldNames() {
		types = append(types, t.fields[name])
	}
	if t.open {
		types = append(types, t.rest)
	}
	return union(types...)
}

// Fits reports whether a value of this type could be of one of the JSON Schema types. None means any.
func (t Type) Fits(jsonTypes []string) bool {
	return len(jsonTypes) == 0 || slices.ContainsFunc(jsonTypes, func(name string) bool { return t.may(kindNamed(name)) })
}

// stored is t once times and durations have become text.
func (t Type) stored(done map[Type]Type) Type {
	if t.unknown() {
		return t
	}
	if known, ok := done[t]; ok {
		return known
	}
	s := shape{is: t.is, open: t.open, element: t.element.stored(done), rest: t.rest.stored(done), fields: make(map[string]Type, len(t.fields))}
	if t.may(kindTime | kindDuration) {
		s.is = s.is&^(kindTime|kindDuration) | kindString
	}
	for name, field := range t.fields {
		s.fields[name] = field.stored(done)
	}
	done[t] = Type{&s}
	return done[t]
}

// String is compact, such as {name: string, tags: [string], ...}. It leaves out
// the deeper levels of a type that would be long.
func (t Type) String() string {
	const longest = 1200
	for depth := 8; ; depth-- {
		var text strings.Builder
		t.write(&text, depth, longest)
		if text.Len() <= longest || depth == 1 {
			return value.Shorten(text.String(), longest)
		}
	}
}

func (t Type) write(text *strings.Builder, depth, longest int) {
	if t.kinds() == kindAny {
		text.WriteString("any")
		return
	}
	left, separator := t.is, ""
	for _, known := range kindNames {
		if left&known.kinds != known.kinds || text.Len() > longest {
			continue
		}
		text.WriteString(separator)
		left, separator = left&^known.kinds, "|"
		switch {
		case known.kinds == kindList && depth > 0:
			text.WriteString("[")
			t.element.write(text, depth-1, longest)
			text.WriteString("]")
		case known.kinds == kindObject && depth > 0 && (len(t.fields) > 0 || !t.open || !t.rest.unknown()):
			t.writeFields(text, depth-1, longest)
		default:
			text.WriteString(known.name)
		}
	}
}

func (t Type) writeFields(text *strings.Builder, depth, longest int) {
	text.WriteString("{")
	separator := ""
	for _, name := range t.fieldNames() {
		text.WriteString(separator + name + ": ")
		t.fields[name].write(text, depth, longest)
		separator = ", "
	}
	if t.open {
		text.WriteString(separator + "...")
		if !t.rest.unknown() {
			text.WriteString(": ")
			t.rest.write(text, depth, longest)
		}
	}
	text.WriteString("}")
}
