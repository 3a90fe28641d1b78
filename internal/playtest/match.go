package playtest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
)

// pattern is text in which * stands for anything. The zero pattern matches all.
type pattern struct {
	text  string
	regex *regexp.Regexp
}

func newPattern(text string) pattern {
	if text == "" {
		return pattern{}
	}
	return pattern{text, regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$")}
}

func (p pattern) matches(text string) bool { return p.regex == nil || p.regex.MatchString(text) }

func (r reader) pattern(node *yaml.Node, what string) pattern {
	return newPattern(r.String(node, what))
}

// shape is a value that is expected. A nil shape expects nothing.
type shape struct {
	line int
	// Exactly one of these says what is expected.
	condition *expression.Expr
	fields    map[string]*shape
	items     []*shape
	scalar    *yaml.Node
}

func (r reader) shape(node *yaml.Node) *shape {
	if node == nil {
		return nil
	}
	s := &shape{line: node.Line}
	switch {
	case node.Kind == yaml.MappingNode:
		s.fields = map[string]*shape{}
		for _, entry := range r.Entries(node, "an expected value") {
			s.fields[entry.Key.Value] = r.shape(entry.Value)
		}
	case node.Kind == yaml.SequenceNode:
		s.items = []*shape{}
		for _, item := range node.Content {
			s.items = append(s.items, r.shape(item))
		}
	case strings.Contains(node.Value, "${{"):
		s.condition = r.condition(node, "it")
	default:
		s.scalar = node
	}
	return s
}

// condition reads an expression over the given names.
func (r reader) condition(node *yaml.Node, names ...string) *expression.Expr {
	if node == nil {
		return nil
	}
	compiled, err := expression.Compile(r.String(node, "a condition"))
	if err != nil {
		r.Errorf(node, "bad-expression", "", "%v", err)
		return nil
	}
	_, faults := compiled.Check(anyTypes(names))
	r.expressionFaults(node, faults)
	return compiled
}

// template reads data whose text may hold expressions over the given names.
func (r reader) template(node *yaml.Node, names ...string) *expression.Template {
	if node == nil {
		return nil
	}
	compiled, err := expression.FromData(r.Value(node))
	if err != nil {
		r.Errorf(node, "bad-expression", "", "%v", err)
		return nil
	}
	_, faults := compiled.Check(anyTypes(names))
	r.expressionFaults(node, faults)
	return compiled
}

func anyTypes(names []string) map[string]expression.Type {
	types := map[string]expression.Type{}
	for _, name := range names {
		types[name] = expression.AnyType
	}
	return types
}

func (r reader) expressionFaults(node *yaml.Node, faults []expression.Diagnostic) {
	for _, fault := range faults {
		r.Errorf(node, fault.Code, fault.Hint, "%s", fault.Message)
	}
}

func (s *shape) matches(got any) bool { return len(s.differences("", got)) == 0 }

// differences says how got, which a message calls what, departs from the shape.
func (s *shape) differences(what string, got any) (found []Problem) {
	if s == nil {
		return nil
	}
	differs := func(wanted string) []Problem {
		return []Problem{{Line: s.line, Message: fmt.Sprintf("%s is %s; expected %s", what, shown(got), wanted)}}
	}
	switch {
	case s.condition != nil:
		if holds, err := s.condition.Bool(expression.Env{Names: map[string]any{"it": got}}); err != nil {
			return differs(fmt.Sprintf("%s (%v)", s.condition, err))
		} else if !holds {
			return differs(s.condition.String())
		}
	case s.fields != nil:
		fields, isObject := got.(map[string]any)
		if !isObject {
			return differs("a mapping")
		}
		return s.fieldDifferences(what, fields)
	case s.items != nil:
		list, isList := got.([]any)
		if !isList || len(list) != len(s.items) {
			return differs(fmt.Sprintf("a list of %d", len(s.items)))
		}
		for i, item := range s.items {
			found = append(found, item.differences(fmt.Sprintf("%s[%d]", what, i), list[i])...)
		}
	case s.scalar != nil:
		wanted := yamldoc.Scalar(s.scalar, nil)
		if text, isText := got.(string); isText && !newPattern(s.scalar.Value).matches(text) || isText && s.scalar.Value == "" && text != "" ||
			!isText && value.JSON(got) != value.JSON(wanted) {
			return differs(shown(wanted))
		}
	}
	return found
}

func (s *shape) fieldDifferences(what string, fields map[string]any) (found []Problem) {
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		field, present := fields[name]
		if !present {
			found = append(found, Problem{Line: s.fields[name].line,
				Message: fmt.Sprintf("%s has no %s; it has %s", what, name, listed(slices.Sorted(maps.Keys(fields))))})
			continue
		}
		found = append(found, s.fields[name].differences(what+"."+name, field)...)
	}
	return found
}

// shown is a value in a message.
func shown(v any) string {
	return value.Shorten(value.JSON(v), 300)
}

// listed is names in a message.
func listed(names []string) string {
	const most = 12
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
