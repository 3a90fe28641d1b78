package expression

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/value"
)

// TypeOf is the type that a JSON Schema describes. An object that lists
// properties is closed unless it explicitly allows more. Whatever cannot be
// followed, such as a recursive or remote $ref, is any.
func TypeOf(schema any) Type {
	if object, ok := schema.(value.Object); ok {
		schema = map[string]any(object)
	}
	return (&schemaReader{root: schema, refs: map[string]Type{}}).read(schema)
}

type schemaReader struct {
	root any
	refs map[string]Type
}

func (r *schemaReader) read(document any) Type {
	schema, ok := document.(map[string]any)
	if !ok {
		return AnyType
	}
	all, open := r.own(schema), allowsMore(schema)
	for _, part := range append([]any{schema}, asList(schema["allOf"])...) {
		// A part that cannot be followed may bring fields of its own.
		object, _ := part.(map[string]any)
		if ref, ok := object["$ref"].(string); ok {
			all, open = intersection(all, r.follow(ref)), open || r.follow(ref).unknown()
		}
	}
	for _, part := range r.each(schema["allOf"]) {
		all = intersection(all, part)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		branches := r.each(schema[keyword])
		either := union(branches...)
		// So may a branch whose fields were lost in a union with any.
		open = open || either.unknown() && slices.ContainsFunc(branches, func(t Type) bool { return !t.unknown() && len(t.fields) > 0 })
		all = intersection(all, either)
	}
	if all.unknown() {
		return AnyType
	}
	s := *all.shape
	if schema["nullable"] == true {
		s.is |= kindNull
	}
	s.open = s.open || open
	return Type{&s}
}

func asList(v any) []any {
	list, _ := v.([]any)
	return list
}

func (r *schemaReader) each(schemas any) []Type {
	var types []Type
	for _, schema := range asList(schemas) {
		types = append(types, r.read(schema))
	}
	return types
}

func allowsMore(schema map[string]any) bool {
	for _, keyword := range []string{"additionalProperties", "unevaluatedProperties", "patternProperties", "then", "else", "dependentSchemas", "dependencies"} {
		if given, ok := schema[keyword]; ok && given != false {
			return true
		}
	}
	return false
}

// own reads the keywords of one schema that involve no other.
func (r *schemaReader) own(schema map[string]any) Type {
	s := shape{is: declaredKinds(schema), fields: map[string]Type{}}
	if s.is == 0 {
		return AnyType
	}
	if _, tuple := schema["prefixItems"]; !tuple {
		s.element = r.read(schema["items"])
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		s.fields[name] = r.read(properties[name])
	}
	s.open = len(properties) == 0 && schema["additionalProperties"] != false
	if schema["patternProperties"] == nil {
		s.rest = r.read(schema["additionalProperties"])
	}
	for _, required := range asList(schema["required"]) {
		if name, ok := required.(string); ok && len(properties) > 0 && properties[name] == nil {
			s.fields[name] = AnyType
		}
	}
	return Type{&s}
}

func declaredKinds(schema map[string]any) (kinds kind) {
	for _, name := range append([]any{schema["type"]}, asList(schema["type"])...) {
		if name, ok := name.(string); ok {
			kinds |= kindNamed(name)
		}
	}
	if kinds != 0 {
		return kinds
	}
	if constant, ok := schema["const"]; ok {
		return kindOf(constant)
	}
	for _, choice := range asList(schema["enum"]) {
		kinds |= kindOf(choice)
	}
	if schema["properties"] != nil {
		kinds |= kindObject
	}
	if schema["items"] != nil {
		kinds |= kindList
	}
	return kinds
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (r *schemaReader) follow(ref string) Type {
	if known, ok := r.refs[ref]; ok {
		return known
	}
	r.refs[ref] = AnyType // what a reference to itself finds
	pointer, err := url.PathUnescape(ref)
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return AnyType
	}
	target := r.root
	for _, token := range strings.Split(pointer, "/")[1:] {
		object, _ := target.(map[string]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(asList(target)) {
			target = asList(target)[i]
		} else {
			target = object[pointerEscapes.Replace(token)]
		}
	}
	r.refs[ref] = r.read(target)
	return r.refs[ref]
}
