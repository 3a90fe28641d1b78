package steps

import (
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
)

type object = map[string]any

var (
	booleanSchema = mustCompile(object{"type": "boolean"})

	numericBounds = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
	sizeBounds    = []string{"minLength", "maxLength", "minItems", "maxItems"}
	// computedBounds are the keywords of a within whose values may be expressions.
	computedBounds = slices.Concat(numericBounds, sizeBounds, []string{"enum", "const", "pattern"})
	anyBound       = formOfBound(object{})
	textBound      = formOfBound(object{"type": "string"})
)

func mustCompile(document object) *schemas.Schema {
	schema, err := schemas.Compile(document)
	if err != nil {
		panic(err)
	}
	return schema
}

// formOfBound is the schema of a bound itself, given that of the values that it lists.
func formOfBound(listed object) *schemas.Schema {
	keywords := object{"pattern": object{"type": "string"}, "const": listed, "enum": object{"type": "array", "items": listed}}
	for _, key := range slices.Concat(numericBounds, sizeBounds) {
		keywords[key] = object{"type": "number"}
	}
	return mustCompile(object{"type": "object", "properties": keywords})
}

// schema reads a JSON Schema that is written out in full. It is nil on a fault.
func (f *file) schema(n *yaml.Node, what string) *schemas.Schema {
	if at := firstExpression(n); at != nil {
		f.Errorf(at, "not-literal", "write the value out; to work one out, use a let step", "the schema of %s cannot hold an expression", what)
		return nil
	}
	if n.Kind != yaml.MappingNode {
		example := "string"
		if slices.Contains([]string{"number", "integer", "boolean", "array", "object"}, n.Value) {
			example = n.Value
		}
		f.Errorf(n, "invalid-schema", "write one such as {type: "+example+"}, or {enum: [a, b]} for a choice", "%s must be a JSON Schema", what)
		return nil
	}
	return schemas.CompileYAML(f.Doc, n)
}

// firstExpression passes over descriptions, which may speak of expressions.
func firstExpression(n *yaml.Node) *yaml.Node {
	if hasExpression(n) {
		return n
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && n.Content[i-1].Value == "description" {
			continue
		}
		if at := firstExpression(child); at != nil {
			return at
		}
	}
	return nil
}

// without copies a mapping, leaving out some entries. Nodes are shared through aliases, so none is changed.
func without(n *yaml.Node, drop func(key string, value *yaml.Node) bool) *yaml.Node {
	kept := *n
	kept.Content = nil
	for pair := range slices.Chunk(n.Content, 2) {
		if !drop(pair[0].Value, pair[1]) {
			kept.Content = append(kept.Content, pair...)
		}
	}
	return &kept
}

// typed gives a schema a type, unless it has one.
func typed(n *yaml.Node, name string) *yaml.Node {
	if _, has := child(n, "type"); has {
		return n
	}
	word := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: n.Line, Column: n.Column}
	}
	copied := *n
	copied.Content = append(slices.Clip(n.Content), word("type"), word(name))
	return &copied
}

// within reads the bounds of a write's arguments.
func (f *file) within(step *Step) map[string]*Bound {
	call, n := step.Call, step.keys.node("within")
	if n == nil {
		return nil
	}
	call.withinFaulty = n.Kind != yaml.MappingNode
	bounds := map[string]*Bound{}
	for _, entry := range f.Entries(n, "within") {
		name := entry.Key.Value
		if _, given := call.args[name]; given {
			bounds[name] = f.bound(entry, call.Tool.Input.Property(name))
			continue
		}
		call.withinFaulty = true
		hint := f.suggest(name, func() []string { return slices.Collect(maps.Keys(call.args)) }, "remove it")
		if slices.Contains(computedBounds, name) || name == "type" {
			hint = `name the argument first, as in "within: {value: {type: number, minimum: 0, maximum: 100}}"`
		}
		if !slices.Contains(step.badKeys, "with") {
			f.Errorf(entry.Key, "unknown-argument", hint, "within bounds %q, which is not an argument of this call", name)
		}
	}
	return bounds
}

func (f *file) bound(entry yamldoc.Entry, argument *schemas.Schema) *Bound {
	n := entry.Value
	if hasExpression(n) {
		return f.interpolated(n)
	}
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		f.Errorf(n, "invalid-schema", "write one such as {type: number, minimum: 0, maximum: 100}, or {enum: [a, b]}", "the bounds of %s must be a JSON Schema that limits it", entry.Key.Value)
		return nil
	}
	// To JSON Schema, minimum says nothing of the string "999" or of null, and a station takes both.
	if slices.ContainsFunc(f.Entries(n, ""), func(e yamldoc.Entry) bool { return slices.Contains(numericBounds, e.Key.Value) }) {
		n = typed(n, "number")
	} else if wantsText(argument) {
		n = typed(n, "string")
	}
	fixed := withoutComputed(n)
	for _, keyword := range f.Entries(fixed, "") {
		if key := keyword.Key.Value; hasExpression(keyword.Value) && key != "description" {
			f.Errorf(keyword.Key, "invalid-schema", diag.Suggest(key, computedBounds), "%q is not a bound that an expression can give", key)
			return nil
		}
	}
	if schema := f.schema(fixed, "within"); firstExpression(n) == nil {
		return expression.Literal(schema.Document())
	}
	return template(f.data(n, boundForm(entry.Value, argument)))
}

// boundForm is the schema with which to read a bound, so that it lists text where text is wanted.
func boundForm(n *yaml.Node, argument *schemas.Schema) *schemas.Schema {
	declared, has := child(n, "type")
	if has && declared.Value.Value == "string" || !has && wantsText(argument) {
		return textBound
	}
	return anyBound
}

func wantsText(schema *schemas.Schema) bool { return slices.Equal(schema.Types(), []string{"string"}) }

// withoutComputed is the part of a bound that can be checked before the run.
func withoutComputed(n *yaml.Node) *yaml.Node {
	copied := *n
	if n.Kind == yaml.MappingNode {
		copied = *without(n, func(key string, value *yaml.Node) bool {
			return slices.Contains(computedBounds, key) && firstExpression(value) != nil
		})
	}
	copied.Content = slices.Clone(copied.Content)
	for i, child := range copied.Content {
		copied.Content[i] = withoutComputed(child)
	}
	return &copied
}
