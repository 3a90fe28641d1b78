// Package niagara holds what nmcp knows of Niagara stations and of nMCP, the
// module that serves MCP on one: ORDs, the text of points, the web login, and
// the meaning of nMCP's refusals. The core is handed these, and imports none.
package niagara

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// Language is what plans need in order to read the values of a station.
func Language() expression.Extension {
	type params = []expression.Type
	var (
		text    = expression.StringType
		boolean = expression.BoolType
		null    = expression.NullType
		scalar  = expression.OneOf(expression.NumberType, text, boolean)
		list    = expression.ListType(expression.AnyType)
		object  = expression.MapType(expression.AnyType)
	)
	pointType := expression.ObjectType(map[string]expression.Type{
		"value": expression.OneOf(scalar, null),
		"unit":  text,
		"flags": expression.ListType(text),
		"level": expression.OneOf(expression.IntType, null),
		"good":  boolean,
	})
	return expression.Extension{
		Functions: map[string]expression.Function{
			"point":         {Params: params{scalar}, Result: pointType, Run: point},
			"isOn":          {Params: params{scalar, list}, Result: boolean, Run: isOn},
			"isNormal":      {Params: params{scalar, list}, Result: boolean, Run: isNormal},
			"priorityArray": {Params: params{object}, Result: expression.OneOf(boolean, null), Run: priorityArray},
			"facets":        {Params: params{text}, Result: expression.MapType(text), Run: facets},
			"slotEscape":    {Params: params{text}, Result: text, Run: textFunction(Escape)},
			"slotUnescape":  {Params: params{text}, Result: text, Run: textFunction(Unescape)},
		},
		ReadText:   func(text string) expression.Reading { return ParseReading(text).Reading },
		ReadRecord: recordValue,
		NumberHint: "a station's values are text: read one with number(), as in number(result.raw)",
		BoolHint:   "a station's values are text: read one with point(), as in point(result.value).value",
	}
}

func textFunction(transform func(string) string) func(expression.Budget, []any) (any, error) {
	return func(budget expression.Budget, args []any) (any, error) {
		text := args[0].(string)
		if err := budget.Spend(len(text)); err != nil {
			return nil, err
		}
		return transform(text), nil
	}
}

func facets(budget expression.Budget, args []any) (any, error) {
	text := args[0].(string)
	if err := budget.Parse(len(text)); err != nil {
		return nil, err
	}
	return ParseFacets(text), nil
}

// readingOf parses text, and takes any other value as it is.
func readingOf(v any) Reading {
	if text, ok := v.(string); ok {
		return ParseReading(text)
	}
	return Reading{Reading: expression.Reading{Value: v}}
}

func point(budget expression.Budget, args []any) (any, error) {
	r := readingOf(args[0])
	if r.unreadable {
		return nil, expression.Missingf("%s is not a reading that nmcp understands", expression.Describe(args[0]))
	}
	flags := make([]any, len(r.Flags))
	for i, flag := range r.Flags {
		flags[i] = flag
	}
	fields := map[string]any{"value": r.Value, "unit": r.Unit, "flags": flags, "level": r.level, "good": r.good()}
	return fields, cmp.Or(budget.Parse(0), budget.AllocateItems(len(flags)))
}

// offWords are the usual texts of a two-state point that is off.
var offWords = []string{"off", "normal", "ok", "clear", "clean", "safe", "stop", "stopped", "inactive", "disable", "disabled", "closed", "no", "unocc", "unoccupied"}

// isOn judges a state by the values that mean on. A reading that cannot be
// compared with those is missing, since "not on" would pass for "all is well".
func isOn(budget expression.Budget, args []any) (any, error) {
	active := args[1].([]any)
	if err := budget.Parse(len(active)); err != nil {
		return nil, err
	}
	return judgeState(args[0], active)
}

// IsOn is the language's isOn, for the text of a point or of a record.
func IsOn(text string, active []any) (on, known bool) {
	state, err := judgeState(text, active)
	return state == true, err == nil
}

func judgeState(given any, active []any) (any, error) {
	r := readingOf(given)
	if !r.good() {
		return nil, expression.Missingf("%s cannot be trusted, since %s", expression.Describe(given), cmp.Or(r.Doubt, "it shows no state"))
	}
	text, isText := r.Value.(string)
	for _, state := range active {
		name, isName := state.(string)
		if expression.Equal(state, r.Value) || isText && isName && strings.EqualFold(Unescape(name), Unescape(text)) {
			return true, nil
		}
	}
	canCompare := slices.ContainsFunc(active, func(state any) bool { return sameKind(state, r.Value) })
	// An enum has any number of other states, but a boolean has just one other text.
	strayText := isText && slices.ContainsFunc(active, isBool) && !slices.Contains(offWords, strings.ToLower(text))
	if !canCompare || strayText {
		return nil, expression.Missingf("%s is not known to mean on or off; the states that mean on are %s", expression.Describe(given), value.JSON(active))
	}
	return false, nil
}

func isBool(v any) bool {
	_, ok := v.(bool)
	return ok
}

// sameKind reports whether both are booleans, both text or both numbers.
func sameKind(a, b any) bool {
	switch b.(type) {
	case bool:
		return isBool(a)
	case string:
		_, isText := a.(string)
		return isText
	}
	_, isNumber := value.Float(a)
	return isNumber
}

var eventState = regexp.MustCompile(`\bstate=(\w+)`)

// isNormal judges a safety, which must be known to be normal: it is not enough that it is not on.
func isNormal(budget expression.Budget, args []any) (any, error) {
	r, active := readingOf(args[0]), args[1].([]any)
	state := eventState.FindStringSubmatch(r.facets)
	if r.good() && (slices.Contains(r.Flags, "alarm") || state != nil && state[1] != "normal") {
		return false, nil
	}
	on, err := isOn(budget, args)
	switch {
	case err != nil:
		return nil, err
	case on == true:
		return false, nil
	case slices.Contains(r.Flags, "overridden"):
		return nil, expression.Missingf("%s is overridden, and so says nothing of the safety", expression.Describe(args[0]))
	}
	text, isText := r.Value.(string)
	// A multi-state point counts from 1.
	isFirstState := r.Value == 0 || r.Value == 1 && !slices.Contains(active, any(0))
	if isBool(r.Value) || isFirstState || isText && slices.Contains(offWords, strings.ToLower(text)) {
		return true, nil
	}
	return nil, expression.Missingf("%s is not known to mean normal", expression.Describe(args[0]))
}

func priorityArray(budget expression.Budget, args []any) (any, error) {
	proxy := args[0].(map[string]any)
	typeName, _ := proxy["type"].(string)
	summary, _ := proxy["summary"].(map[string]any)
	slots := map[string]string{}
	for name, v := range summary {
		slots[name], _ = v.(string)
	}
	if err := budget.Parse(len(slots)); err != nil {
		return nil, err
	}
	has, known := PriorityArray(typeName, slots)
	if !known {
		return nil, nil
	}
	return has, nil
}

var (
	outputObject     = regexp.MustCompile(`(?i)^(analog|binary|multi[ -]?state)[ -]?output\b`)
	prioritizedFacet = regexp.MustCompile(`\bpriPV=(b:)?true\b`)
	presentValue     = regexp.MustCompile(`(?i)^(present[ -]?value|85|)$`)
)

// PriorityArray tells from a proxy extension whether releasing its point gives
// the controller its own value back. Only BACnet's extensions say.
func PriorityArray(typeName string, slots map[string]string) (has, known bool) {
	switch {
	case typeName == "NullProxyExt":
		// The point is the station's own, and its levels are the array.
		return true, true
	case slots["prioritized"] != "":
		return slots["prioritized"] == "true", true
	case !strings.HasPrefix(typeName, "Bacnet") || slots["objectId"] == "":
		return false, false
	case !presentValue.MatchString(slots["propertyId"]):
		// An object's array commands its present value, and none of its other properties.
		return false, true
	}
	return outputObject.MatchString(slots["objectId"]) || prioritizedFacet.MatchString(slots["deviceFacets"]), true
}
