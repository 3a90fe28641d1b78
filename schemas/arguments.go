package schemas

import (
	"cmp"
	"slices"

	"nmcp/internal/value"
)

// Argument is one argument of a tool, as its server and profile describe it together.
type Argument struct {
	Name        string
	Description string
	Required    bool
	Schema      *Schema
}

// Arguments lists the required arguments in the schema's order, then the others by name.
func (t *Tool) Arguments() []Argument {
	var required []string
	for _, node := range t.Input.reach(t.Input.node) {
		required = appendNew(required, texts(node["required"])...)
	}
	var arguments []Argument
	for i, name := range appendNew(required, t.Input.fieldNames()...) {
		schema := t.Input.Property(name)
		arguments = append(arguments, Argument{Name: name, Description: schema.description(), Required: i < len(required), Schema: schema})
	}
	return arguments
}

// CheckArguments checks a call against the server's schema and the profile's.
// An argument that neither lists is refused, unless they allow extra ones or
// list none, since servers ignore what they do not know: dryRun, for one.
func (t *Tool) CheckArguments(args map[string]any) []Violation {
	violations := t.Input.Validate(args)
	var unknown []Violation
	listed := t.Input.fieldNames()
	for name := range args {
		if !t.Input.admits(name, listed) {
			unknown = append(unknown, unlisted([]string{name}, "argument", listed))
			violations = slices.DeleteFunc(violations, func(v Violation) bool { return len(v.Path) > 0 && v.Path[0] == name })
		}
	}
	return ordered(append(violations, unknown...))
}

// Digest changes when the tool's input schemas do.
func (t *Tool) Digest() string { return value.Digest(t.Input.Document()) }

// forms lists this schema and those combined with it (allOf, oneOf, $ref and so
// on): all that may describe the value's own fields.
func (s *Schema) forms() []object {
	return s.reach(s.node, "anyOf", "oneOf", "then", "else", "dependentSchemas")
}

func (s *Schema) fieldNames() (names []string) {
	for _, node := range s.forms() {
		names = append(names, sortedKeys(asObject(node["properties"]))...)
		names = append(names, texts(node["required"])...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Schema) admits(name string, listed []string) bool {
	if _, found := slices.BinarySearch(listed, name); found {
		return true
	}
	open := len(listed) == 0
	for _, node := range s.forms() {
		if len(matchingPatterns(node, name)) > 0 {
			return true
		}
		for _, key := range extraFields {
			open = open || node[key] != nil && node[key] != false
		}
	}
	return open
}

func (s *Schema) description() (text string) {
	if s != nil {
		for _, node := range s.reach(s.node) {
			text = cmp.Or(text, asText(node["description"]))
		}
	}
	return text
}
