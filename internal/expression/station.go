package expression

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"nmcp/internal/value"
)

var pointType = ObjectType(map[string]Type{
	"value": scalar(kindNumber | kindBool | kindString | kindNull),
	"unit":  StringType,
	"flags": ListType(StringType),
	"level": scalar(kindInt | kindNull),
	"good":  BoolType,
})

var aReading = param{kinds: kindNumber | kindString | kindBool, misses: true}

var stationFunctions = library{
	"number":        {params: []param{aReading}, result: gives(NumberType), run: toNumber},
	"point":         {params: []param{{kinds: aReading.kinds}}, result: gives(pointType), run: toPoint},
	"isOn":          {params: []param{{kinds: aReading.kinds}, aList}, result: gives(BoolType), run: isOn},
	"isNormal":      {params: []param{{kinds: aReading.kinds}, aList}, result: gives(BoolType), run: isNormal},
	"priorityArray": {params: []param{anObject}, result: gives(scalar(kindBool | kindNull)), run: priorityArray},
	"slotEscape":    {params: []param{aString}, result: gives(StringType), run: slotEscape},
	"slotUnescape":  {params: []param{aString}, result: gives(StringType), run: slotUnescape},
	"convert":       {params: []param{aNumber, aUnit, aUnit}, result: gives(NumberType), run: convert},
}

// readingOf parses text, and takes any other value as it is.
func readingOf(v any) reading {
	if text, ok := v.(string); ok {
		return parseReading(text)
	}
	return reading{value: v}
}

func toNumber(ev *evaluation, args []any) (any, error) {
	r := readingOf(args[0])
	switch {
	case r.ambiguous:
		return nil, missingf("the comma in %s could mark thousands or decimals", describe(args[0]))
	case kindOf(r.value)&kindNumber == 0:
		return nil, missingf("%s is not a number", describe(args[0]))
	case r.doubt != "":
		return nil, missingf("%s cannot be trusted, since %s", describe(args[0]), r.doubt)
	}
	return r.value, ev.spend(parsingSteps)
}

func toPoint(ev *evaluation, args []any) (any, error) {
	r := readingOf(args[0])
	if r.unreadable {
		return nil, missingf("%s is not a reading that nmcp understands", describe(args[0]))
	}
	point := map[string]any{"value": r.value, "unit": r.unit, "flags": anys(r.flags), "level": r.level, "good": r.good()}
	return point, cmp.Or(ev.spend(parsingSteps), ev.allocate(itemBytes*len(r.flags)))
}

// offWords are the usual texts of a two-state point that is off.
var offWords = []string{"off", "normal", "ok", "clear", "clean", "safe", "stop", "stopped", "inactive", "disable", "disabled", "closed", "no", "unocc", "unoccupied"}

// isOn judges a state by the values that mean on. A reading that cannot be
// compared with those is missing, since "not on" would pass for "all is well".
func isOn(ev *evaluation, args []any) (any, error) {
	r, active := readingOf(args[0]), args[1].([]any)
	if err := ev.spend(parsingSteps + len(active)); err != nil {
		return nil, err
	}
	if !r.good() {
		return nil, missingf("%s cannot be trusted, since %s", describe(args[0]), cmp.Or(r.doubt, "it shows no state"))
	}
	text, isText := r.value.(string)
	var given kind
	for _, state := range active {
		name, isName := state.(string)
		if equal(state, r.value) || isText && isName && strings.EqualFold(SlotUnescape(name), SlotUnescape(text)) {
			return true, nil
		}
		given |= kindOf(state)
	}
	shown := kindOf(r.value)
	if shown&kindNumber != 0 {
		shown = kindNumber
	}
	// An enum has any number of other states, but a boolean has just one other text.
	strayText := isText && given&kindBool != 0 && !slices.Contains(offWords, strings.ToLower(text))
	if given&shown == 0 || strayText {
		return nil, missingf("%s is not known to mean on or off; the states that mean on are %s", describe(args[0]), value.JSON(active))
	}
	return false, nil
}

var eventState = regexp.MustCompile(`\bstate=(\w+)`)

// isNormal judges a safety, which must be known to be normal: it is not enough that it is not on.
func isNormal(ev *evaluation, args []any) (any, error) {
	r, active := readingOf(args[0]), args[1].([]any)
	state := eventState.FindStringSubmatch(r.facets)
	if r.good() && (slices.Contains(r.flags, "alarm") || state != nil && state[1] != "normal") {
		return false, nil
	}
	on, err := isOn(ev, args)
	switch {
	case err != nil:
		return nil, err
	case on == true:
		return false, nil
	case slices.Contains(r.flags, "overridden"):
		return nil, missingf("%s is overridden, and so says nothing of the safety", describe(args[0]))
	}
	text, isText := r.value.(string)
	// A multi-state point counts from 1.
	isFirstState := r.value == 0 || r.value == 1 && !slices.Contains(active, any(0))
	if kindOf(r.value) == kindBool || isFirstState || isText && slices.Contains(offWords, strings.ToLower(text)) {
		return true, nil
	}
	return nil, missingf("%s is not known to mean normal", describe(args[0]))
}

func priorityArray(ev *evaluation, args []any) (any, error) {
	proxy := args[0].(map[string]any)
	typeName, _ := proxy["type"].(string)
	summary, _ := proxy["summary"].(map[string]any)
	slots := map[string]string{}
	for name, v := range summary {
		slots[name], _ = v.(string)
	}
	if err := ev.spend(parsingSteps + len(slots)); err != nil {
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

// slotEscape writes a name as Niagara does in a slot path.
func slotEscape(ev *evaluation, args []any) (any, error) {
	name := args[0].(string)
	if err := ev.spend(len(name)); err != nil {
		return nil, err
	}
	var escaped []byte
	for i, c := range utf16.Encode([]rune(name)) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', i > 0 && (c == '_' || '0' <= c && c <= '9'):
			escaped = append(escaped, byte(c))
		case c <= 0xff:
			escaped = fmt.Appendf(escaped, "$%02x", c)
		default:
			escaped = fmt.Appendf(escaped, "$u%04x", c)
		}
	}
	return string(escaped), nil
}

var escapeRun = regexp.MustCompile(`(\$([[:xdigit:]]{2}|u[[:xdigit:]]{4}))+`)

func slotUnescape(ev *evaluation, args []any) (any, error) {
	path := args[0].(string)
	if err := ev.spend(len(path)); err != nil {
		return nil, err
	}
	return SlotUnescape(path), nil
}

// SlotUnescape is the function slotUnescape of plans.
func SlotUnescape(path string) string {
	return escapeRun.ReplaceAllStringFunc(path, func(run string) string {
		var codes []uint16
		for digits := range strings.SplitSeq(run[1:], "$") {
			code, _ := strconv.ParseUint(strings.TrimPrefix(digits, "u"), 16, 16)
			codes = append(codes, uint16(code))
		}
		return string(utf16.Decode(codes))
	})
}
