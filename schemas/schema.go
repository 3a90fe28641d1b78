// Package schemas knows what a server's tools take, return and change: JSON
// Schema, the catalogue of tools, and the profiles that say what a server
// does not. It does no I/O.
package schemas

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"nmcp/internal/expression"
)

// Schema is a JSON Schema, safe for concurrent use. A nil Schema accepts everything.
type Schema struct {
	// node is in draft 2020-12, and every reference in it names an entry of defs.
	node object
	defs object
	// own marks a user's schema, whose formats are checked too.
	own bool

	once     sync.Once
	compiled *jsonschema.Schema
	err      error

	secretOnce sync.Once
	hasSecret  bool
}

type object = map[string]any

// Compile reads a schema that a user wrote, in any draft from 4 to 2020-12.
// It is strict: whatever would be ignored, such as a misspelt keyword, is an
// error. It never touches the network or the disk.
func Compile(document any) (*Schema, error) {
	schema, schemaProblems := normalize(document, true)
	if len(schemaProblems) == 0 {
		return schema, nil
	}
	messages := make([]string, len(schemaProblems))
	for i, f := range schemaProblems {
		messages[i] = f.String()
	}
	return nil, errors.New(strings.Join(messages, "; "))
}

// Document is the schema as self-contained data in draft 2020-12. Do not change it.
func (s *Schema) Document() any {
	if s == nil {
		return nil
	}
	if len(s.defs) == 0 {
		return s.node
	}
	used := object{}
	s.collectDefs(s.node, used)
	if len(used) == 0 {
		return s.node
	}
	document := maps.Clone(s.node)
	document["$defs"] = used
	return document
}

func (s *Schema) collectDefs(node, used object) {
	if name, ok := refName(node); ok && used[name] == nil {
		used[name] = s.defs[name]
		s.collectDefs(asObject(s.defs[name]), used)
	}
	for key := range node {
		for _, child := range subschemas(node, key) {
			s.collectDefs(child, used)
		}
	}
}

// validator compiles on first use, since most tools of a server are never called.
func (s *Schema) validator() (*jsonschema.Schema, error) {
	s.once.Do(func() {
		const location = "nmcp:///schema"
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(nil)
		compiler.DefaultDraft(jsonschema.Draft2020)
		if s.own {
			compiler.AssertFormat()
			compiler.RegisterFormat(&jsonschema.Format{Name: "duration", Validate: checkDuration})
			registerDateFormats(compiler)
		}
		s.err = compiler.AddResource(location, s.Document())
		if s.err == nil {
			s.compiled, s.err = compiler.Compile(location)
		}
	})
	return s.compiled, s.err
}

// checkDuration gives `format: duration` the meaning that durations have in a plan.
func checkDuration(v any) (err error) {
	if _, isText := v.(string); isText {
		_, err = expression.Duration(v)
	}
	return err
}

// Types lists the JSON types that the schema allows, or nil for any.
func (s *Schema) Types() []string {
	if s == nil {
		return nil
	}
	return s.typesOf(s.node)
}

func (s *Schema) typesOf(node object) []string {
	types := declaredTypes(node)
	for _, part := range s.conjuncts(node) {
		types = commonTypes(types, s.typesOf(part))
	}
	for _, key := range choices {
		types = commonTypes(types, s.typesOfAny(subschemas(node, key)))
	}
	return types
}

func (s *Schema) typesOfAny(branches []object) (union []string) {
	for _, branch := range branches {
		types := s.typesOf(branch)
		if types == nil {
			return nil
		}
		union = appendNew(union, types...)
	}
	return union
}

func declaredTypes(node object) (types []string) {
	if declared, ok := node["type"]; ok {
		return texts(declared)
	}
	if constant, ok := node["const"]; ok {
		return []string{typeName(constant)}
	}
	for _, choice := range asList(node["enum"]) {
		types = appendNew(types, typeName(choice))
	}
	return types
}

func commonTypes(a, b []string) []string {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	common := []string{}
	for _, name := range slices.Concat(a, b) {
		if allowsType(a, name) && allowsType(b, name) {
			common = appendNew(common, name)
		}
	}
	return common
}

func allowsType(types []string, name string) bool {
	return slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
}

// Property is the schema of an object's field, or nil if nothing is said of it.
func (s *Schema) Property(name string) *Schema {
	return s.descend(func(node object) (found []object) {
		if listed, ok := asObject(node["properties"])[name].(object); ok {
			found = append(found, listed)
		}
		found = append(found, matchingPatterns(node, name)...)
		if len(found) == 0 {
			return subschemas(node, "additionalProperties")
		}
		return found
	})
}

// Items is the schema of a list's elements, or nil if nothing is said of them.
func (s *Schema) Items() *Schema {
	return s.descend(func(node object) []object {
		if node["prefixItems"] != nil {
			return nil
		}
		return subschemas(node, "items")
	})
}

// element is Items for a known position, so that tuples count.
func (s *Schema) element(index int) *Schema {
	return s.descend(func(node object) []object {
		if prefix := asList(node["prefixItems"]); index < len(prefix) {
			return []object{asObject(prefix[index])}
		}
		return subschemas(node, "items")
	})
}

func (s *Schema) descend(pick func(object) []object) *Schema {
	if s == nil {
		return nil
	}
	node := s.gather(s.node, pick)
	if node == nil {
		return nil
	}
	return &Schema{node: node, defs: s.defs, own: s.own}
}

// gather joins what node, and each schema that it is combined with, says of one child.
func (s *Schema) gather(node object, pick func(object) []object) (joined object) {
	for _, found := range pick(node) {
		joined = both(joined, found)
	}
	for _, part := range s.conjuncts(node) {
		joined = both(joined, s.gather(part, pick))
	}
	for _, key := range choices {
		var options []any
		for _, branch := range subschemas(node, key) {
			if found := s.gather(branch, pick); found != nil {
				options = append(options, found)
			}
		}
		if len(options) == 1 {
			joined = both(joined, asObject(options[0]))
		} else if len(options) > 1 {
			joined = both(joined, object{"anyOf": options})
		}
	}
	return joined
}

// conjuncts are the schemas that must hold wherever node does.
func (s *Schema) conjuncts(node object) []object {
	parts := subschemas(node, "allOf")
	if name, ok := refName(node); ok {
		parts = append(parts, asObject(s.defs[name]))
	}
	return parts
}

// reach lists node and the schemas that it is combined with by reference or by the given keywords.
func (s *Schema) reach(node object, keys ...string) []object {
	reached, next := []object{node}, s.conjuncts(node)
	for _, key := range keys {
		next = append(next, subschemas(node, key)...)
	}
	for _, part := range next {
		reached = append(reached, s.reach(part, keys...)...)
	}
	return reached
}
