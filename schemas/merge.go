package schemas

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// with is a schema with a profile's on top: a value must fit both.
func (s *Schema) with(top *Schema) *Schema {
	if s == nil || top == nil {
		return cmp.Or(s, top)
	}
	defs := object{}
	maps.Copy(defs, s.defs)
	maps.Copy(defs, top.defs)
	return &Schema{node: both(s.node, top.node), defs: defs}
}

// both is a schema that accepts what a and b both accept. It merges them in place
// of using allOf where the meaning is the same, since people and models read it.
func both(a, b object) object {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	if !flattens(a, b) && !flattens(b, a) {
		return object{"allOf": []any{a, b}}
	}
	merged := maps.Clone(a)
	maps.Copy(merged, b)
	if required := appendNew(texts(a["required"]), texts(b["required"])...); len(required) > 0 {
		merged["required"] = anyList(required)
	}
	if first, second := asObject(a["properties"]), asObject(b["properties"]); first != nil && second != nil {
		properties := maps.Clone(first)
		for name, property := range second {
			properties[name] = both(asObject(first[name]), asObject(property))
		}
		merged["properties"] = properties
	}
	return merged
}

// flattens reports whether the keywords of plain can stand beside those of other unchanged in meaning.
func flattens(plain, other object) bool {
	for key, v := range plain {
		switch key {
		case "description", "title", "default", "required":
		case "type":
			if other[key] != nil && !reflect.DeepEqual(other[key], v) {
				return false
			}
		case "properties":
			if slices.ContainsFunc(extraFields, func(key string) bool { return other[key] != nil }) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
