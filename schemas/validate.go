package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"nmcp/internal/diag"
	"nmcp/internal/value"
)

// Violation is one way in which a value does not fit a schema.
type Violation struct {
	// Path leads to the part at fault; for a missing field, to the object that lacks it.
	Path []string
	// Keyword is the JSON Schema keyword that refused it.
	Keyword string
	Message string
}

func (v Violation) String() string {
	if len(v.Path) == 0 {
		return v.Message
	}
	return place(v.Path) + ": " + v.Message
}

// Validate lists the ways in which v does not fit, in a stable order. A part
// that is known only later fits anywhere.
func (s *Schema) Validate(v any) []Violation {
	if s == nil || len(s.node) == 0 {
		return nil
	}
	validator, err := s.validator()
	if err != nil {
		return []Violation{{Keyword: "$schema", Message: "the schema cannot be used: " + err.Error()}}
	}
	var refusal *jsonschema.ValidationError
	if !errors.As(validator.Validate(value.Unmark(v)), &refusal) {
		return nil
	}
	// The explainer gets the marks, so that no message quotes what they hold.
	e := explainer{document: s.Document(), value: v, partial: value.HasLater(v)}
	return ordered(e.explain(refusal))
}

func ordered(violations []Violation) []Violation {
	compare := func(a, b Violation) int {
		return cmp.Or(slices.CompareFunc(a.Path, b.Path, compareSteps), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(violations, compare)
	return slices.CompactFunc(violations, func(a, b Violation) bool { return compare(a, b) == 0 })
}

// compareSteps puts position 2 before position 10.
func compareSteps(a, b string) int {
	first, _ := strconv.Atoi(a)
	second, _ := strconv.Atoi(b)
	return cmp.Or(cmp.Compare(first, second), cmp.Compare(a, b))
}

func joinViolations(violations []Violation) string {
	lines := make([]string, len(violations))
	for i, violation := range violations {
		lines[i] = violation.String()
	}
	return strings.Join(firstFew(lines, 10), "; ")
}

// explainer turns the validator's tree of errors into short messages.
type explainer struct {
	document any
	value    any
	// partial is set if some of the value is known only later.
	partial bool
}

func (e explainer) explain(err *jsonschema.ValidationError) (found []Violation) {
	path := err.InstanceLocation
	got, _ := lookup(e.value, path)
	if e.partial && undecided(err, got) {
		return nil
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range err.Causes {
			found = append(found, e.explain(cause)...)
		}
	case *kind.AnyOf:
		return e.explainChoice(err, "anyOf", got)
	case *kind.OneOf:
		if k.Subschemas != nil {
			return []Violation{{path, "oneOf", "fits more than one of the allowed forms, and must fit exactly one"}}
		}
		return e.explainChoice(err, "oneOf", got)
	case *kind.Required:
		for _, name := range k.Missing {
			found = append(found, Violation{path, "required", fmt.Sprintf("%q is required", name)})
		}
	case *kind.AdditionalProperties:
		listed := sortedKeys(asObject(e.schemaAt(err)["properties"]))
		for _, name := range k.Properties {
			found = append(found, unlisted(extend(path, name), "field", listed))
		}
	case *kind.Pattern:
		if title := asText(e.schemaAt(err)["title"]); strings.HasPrefix(title, "a ") || strings.HasPrefix(title, "an ") {
			return []Violation{{path, "pattern", mustBe(title, got)}}
		}
		return []Violation{{path, "pattern", fmt.Sprintf("must match %s, which %s does not", k.Want, describe(got))}}
	case *kind.PropertyNames:
		// The validator reuses the memory of this error's path, so it cannot be trusted.
		return []Violation{{nil, "propertyNames", fmt.Sprintf("%q is not an allowed field name", k.Property)}}
	default:
		keyword, message := word(k, got)
		return []Violation{{path, keyword, message}}
	}
	return found
}

// undecided reports whether an error might go away once the whole value is known.
func undecided(err *jsonschema.ValidationError, got any) bool {
	// A condition over a part known later counts as false, which these keywords act on.
	if strings.Contains(err.SchemaURL+"/", "/else/") || strings.Contains(err.SchemaURL, "/unevaluated") {
		return true
	}
	switch k := err.ErrorKind.(type) {
	case *kind.InvalidJsonValue:
		return value.HasLater(k.Value)
	case *kind.Enum, *kind.Const, *kind.Not, *kind.UniqueItems, *kind.Contains, *kind.MinContains:
		return value.HasLater(got)
	}
	return false
}

func (e explainer) schemaAt(err *jsonschema.ValidationError) object {
	_, fragment, _ := strings.Cut(err.SchemaURL, "#")
	node, _ := lookup(e.document, pointer(fragment))
	return asObject(node)
}

func unlisted(path []string, what string, listed []string) Violation {
	message := "unknown " + what
	if hint := diag.Suggest(path[len(path)-1], listed); hint != "" {
		message += "; " + hint
	}
	return Violation{path, "additionalProperties", message}
}

// explainChoice reports only the errors of the alternative that the value was meant to match, if that is clear.
func (e explainer) explainChoice(err *jsonschema.ValidationError, keyword string, got any) []Violation {
	path := err.InstanceLocation
	var forms [][]Violation
	for _, cause := range err.Causes {
		form := ordered(e.explain(cause))
		if len(form) == 0 {
			return nil
		}
		forms = append(forms, form)
	}
	forms = without(forms, func(v Violation) bool { return v.Keyword == "type" && len(v.Path) == len(path) })
	if len(forms) == 0 {
		choice := Schema{node: object{keyword: e.schemaAt(err)[keyword]}, defs: asObject(asObject(e.document)["$defs"])}
		return []Violation{{path, "type", wrongType(choice.Types(), got)}}
	}
	tagged := without(forms, func(v Violation) bool {
		return (v.Keyword == "const" || v.Keyword == "enum") && len(v.Path) == len(path)+1
	})
	if len(tagged) > 0 {
		forms = tagged
	}
	if len(forms) == 1 {
		return forms[0]
	}
	var reasons []string
	for _, form := range forms {
		first := form[0]
		first.Path = first.Path[min(len(path), len(first.Path)):]
		reasons = append(reasons, first.String())
	}
	return []Violation{{path, keyword, "fits none of the allowed forms: " + strings.Join(firstFew(appendNew(reasons), 4), "; or ")}}
}

func without(forms [][]Violation, has func(Violation) bool) [][]Violation {
	return slices.DeleteFunc(slices.Clone(forms), func(form []Violation) bool { return slices.ContainsFunc(form, has) })
}

var typeWords = map[string]string{
	"array": "a list", "boolean": "a boolean", "integer": "a whole number", "null": "null",
	"number": "a number", "object": "an object", "string": "a string",
}

func wrongType(types []string, got any) string {
	var words []string
	for _, name := range []string{"string", "number", "integer", "boolean", "array", "object", "null"} {
		if slices.Contains(types, name) {
			words = append(words, typeWords[name])
		}
	}
	return mustBe(cmp.Or(either(words), "of another type"), got)
}

func mustBe(wanted string, got any) string { return "must be " + wanted + ", not " + describe(got) }

// word gives the keyword and message for an error that has no parts.
func word(errorKind jsonschema.ErrorKind, got any) (keyword, message string) {
	if path := errorKind.KeywordPath(); len(path) > 0 {
		keyword = path[0]
	}
	switch k := errorKind.(type) {
	case *kind.Type:
		return keyword, wrongType(k.Want, got)
	case *kind.Enum:
		return keyword, wrongChoice(k.Want, got)
	case *kind.Const:
		return keyword, mustBe(value.JSON(k.Want), got)
	case *kind.Format:
		return keyword, wrongFormat(k.Want, got)
	case *kind.Minimum:
		return keyword, mustBe("at least "+decimal(k.Want), got)
	case *kind.Maximum:
		return keyword, mustBe("at most "+decimal(k.Want), got)
	case *kind.ExclusiveMinimum:
		return keyword, mustBe("above "+decimal(k.Want), got)
	case *kind.ExclusiveMaximum:
		return keyword, mustBe("below "+decimal(k.Want), got)
	case *kind.MultipleOf:
		return keyword, mustBe("a multiple of "+decimal(k.Want), got)
	case *kind.MinLength:
		return keyword, mustHave("at least", k.Want, "character", k.Got)
	case *kind.MaxLength:
		return keyword, mustHave("at most", k.Want, "character", k.Got)
	case *kind.MinItems:
		return keyword, mustHave("at least", k.Want, "item", k.Got)
	case *kind.MaxItems:
		return keyword, mustHave("at most", k.Want, "item", k.Got)
	case *kind.MinProperties:
		return keyword, mustHave("at least", k.Want, "field", k.Got)
	case *kind.MaxProperties:
		return keyword, mustHave("at most", k.Want, "field", k.Got)
	case *kind.Contains:
		return keyword, mustHave("at least", 1, "matching item", 0)
	case *kind.MinContains:
		return keyword, mustHave("at least", k.Want, "matching item", len(k.Got))
	case *kind.MaxContains:
		return keyword, mustHave("at most", k.Want, "matching item", len(k.Got))
	case *kind.UniqueItems:
		return keyword, fmt.Sprintf("must not repeat an item, but [%d] and [%d] are the same", k.Duplicates[0], k.Duplicates[1])
	case *kind.DependentRequired:
		return keyword, fmt.Sprintf("%q also needs %s", k.Prop, strings.Join(k.Missing, " and "))
	case *kind.InvalidJsonValue:
		return "type", fmt.Sprintf("a %T is not JSON data", k.Value)
	}
	return cmp.Or(keyword, "not"), describe(got) + " is not allowed here"
}

func wrongChoice(allowed []any, got any) string {
	words := make([]string, len(allowed))
	for i, choice := range allowed {
		words[i] = value.JSON(choice)
	}
	message := mustBe(cmp.Or(either(words), "absent"), got)
	if len(words) > 12 {
		message = mustBe("one of "+strings.Join(firstFew(words, 12), ", "), got)
	}
	if nearest, ok := diag.Nearest(asText(got), texts(allowed)); ok {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return message
}

func mustHave(bound string, want int, unit string, got int) string {
	if want != 1 {
		unit += "s"
	}
	return fmt.Sprintf("must have %s %d %s, not %d", bound, want, unit, got)
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}
