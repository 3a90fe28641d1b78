package schemas

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
)

// Read takes a value as it is typed on a command line, and validates it.
// Where a string is wanted it is the text itself. Where nothing is said, it
// is a YAML 1.2 scalar, or JSON if it starts with a bracket or a quote.
func (s *Schema) Read(text string) (any, error) {
	v, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	v = s.WithStandardDates(v)
	if violations := s.Validate(v); len(violations) > 0 {
		return nil, errors.New(joinViolations(violations))
	}
	return v, nil
}

// yesOrNo is how people answer a question that takes nothing but a boolean.
var yesOrNo = map[string]bool{"y": true, "yes": true, "n": false, "no": false}

func (s *Schema) parse(text string) (any, error) {
	types, trimmed := s.Types(), strings.TrimSpace(text)
	wantsText := slices.Contains(types, "string")
	switch {
	case trimmed == "":
		// To YAML this is null, but an unset shell variable must not release a point.
		return text, nil
	case types == nil && strings.ContainsAny(trimmed[:1], `[{"`):
		v, err := value.Decode([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("starts like JSON but is not (%w); for a string, put it in double quotes as JSON does", err)
		}
		return v, nil
	case trimmed[0] == '[' && slices.Contains(types, "array"), trimmed[0] == '{' && slices.Contains(types, "object"):
		if v, err := s.parseCollection(trimmed); err == nil || !wantsText {
			return v, err
		}
		return text, nil
	}
	if said, isWord := yesOrNo[strings.ToLower(trimmed)]; isWord && slices.Equal(types, []string{"boolean"}) {
		return said, nil
	}
	v := yamldoc.Scalar(&yaml.Node{Kind: yaml.ScalarNode, Value: trimmed}, types)
	if aString.fits(v) || wantsText && !allowsType(types, typeName(v)) {
		return text, nil
	}
	return v, nil
}

// parseCollection takes JSON, or YAML's [a, b], which is easier to get past a shell.
func (s *Schema) parseCollection(text string) (any, error) {
	if v, err := value.Decode([]byte(text)); err == nil && len(s.Validate(v)) == 0 {
		return v, nil
	}
	doc, faults := yamldoc.Parse("", []byte(text))
	if len(faults) > 0 {
		return nil, fmt.Errorf("is neither JSON nor YAML: %s", faults[0].Message)
	}
	return s.ReadYAML(doc, doc.Root), nil
}

// ReadYAML takes a tree of plain data, reading each scalar from its source
// text as the type that is wanted there. It leaves validation to the caller.
func (s *Schema) ReadYAML(doc *yamldoc.Doc, n *yaml.Node) any {
	if s == nil || n == nil {
		return doc.Value(n)
	}
	switch n.Kind {
	case yaml.MappingNode:
		fields := object{}
		for _, entry := range doc.Entries(n, "a value") {
			fields[entry.Key.Value] = s.Property(entry.Key.Value).ReadYAML(doc, entry.Value)
		}
		return fields
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, element := range n.Content {
			list[i] = s.element(i).ReadYAML(doc, element)
		}
		return list
	}
	return s.WithStandardDates(yamldoc.Scalar(n, s.Types()))
}

// CompileYAML is Compile for a schema in a file. It reports each fault at its
// place, as invalid-schema, and then gives nil. An enum, const or default is
// read as the type beside it, so that `enum: [010]` can be of strings.
func CompileYAML(doc *yamldoc.Doc, n *yaml.Node) *Schema {
	if n == nil {
		return nil
	}
	document := doc.Value(n)
	retypeScalars(doc, n, document)
	schema, schemaProblems := normalize(document, true)
	for _, f := range schemaProblems {
		doc.Errorf(locate(n, f.path), "invalid-schema", f.hint, "%s", f.message)
	}
	if len(schemaProblems) > 0 {
		return nil
	}
	return schema
}

// retypeScalars reads again, in a schema's data, the scalars that YAML alone would mistake.
func retypeScalars(doc *yamldoc.Doc, n *yaml.Node, data any) {
	node, ok := data.(object)
	if !ok {
		return
	}
	for _, entry := range doc.Entries(n, "a schema") {
		key, child := entry.Key.Value, entry.Value
		switch keywords[key].shape {
		case aSchema:
			retypeScalars(doc, child, node[key])
		case schemaList:
			for i, element := range asList(node[key]) {
				retypeScalars(doc, child.Content[i], element)
			}
		case schemaMap, aDefinitions:
			for i := 1; child.Kind == yaml.MappingNode && i < len(child.Content); i += 2 {
				retypeScalars(doc, child.Content[i], asObject(node[key])[child.Content[i-1].Value])
			}
		case aString:
			node[key] = (&Schema{node: object{"type": "string"}}).ReadYAML(doc, child)
		case nameList:
			node[key] = (&Schema{node: object{"items": object{"type": "string"}}}).ReadYAML(doc, child)
		}
	}
	for _, entry := range doc.Entries(n, "a schema") {
		if key := entry.Key.Value; key == "enum" || key == "const" || key == "default" {
			shape := object{"type": node["type"], "items": node["items"], "properties": node["properties"]}
			if key == "enum" {
				shape = object{"items": shape}
			}
			typed, _ := normalize(shape, false)
			node[key] = typed.ReadYAML(doc, entry.Value)
		}
	}
}

// locate is the key or list item at a path, or the nearest one that there is.
func locate(n *yaml.Node, path []string) *yaml.Node {
	at := n
	for _, step := range path {
		var next *yaml.Node
		for i, child := range n.Content {
			if n.Kind == yaml.SequenceNode && strconv.Itoa(i) == step {
				at, next = child, child
			} else if n.Kind == yaml.MappingNode && i%2 == 0 && child.Value == step {
				at, next = child, n.Content[i+1]
			}
		}
		n = next
		if n == nil {
			break
		}
	}
	return at
}
