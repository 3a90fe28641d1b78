package expression

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"nmcp/internal/value"
)

func exprTextBuiltin(name string, result Type, optional int, params ...param) *function {
	return &function{params: params, optional: optional, result: returns(result), run: exprBuiltin(name)}
}

var textFunctions = library{
	"nameKey":    {params: []param{aString}, result: returns(StringType), run: nameKey},
	"upper":      exprTextBuiltin("upper", StringType, 0, aString),
	"lower":      exprTextBuiltin("lower", StringType, 0, aString),
	"trim":       exprTextBuiltin("trim", StringType, 1, aString, aString),
	"trimPrefix": exprTextBuiltin("trimPrefix", StringType, 1, aString, aString),
	"trimSuffix": exprTextBuiltin("trimSuffix", StringType, 1, aString, aString),
	"replace":    exprTextBuiltin("replace", StringType, 1, aString, aString, aString, anInt),
	"repeat":     exprTextBuiltin("repeat", StringType, 0, aString, anInt),
	"hasPrefix":  exprTextBuiltin("hasPrefix", BoolType, 0, aString, aString),
	"hasSuffix":  exprTextBuiltin("hasSuffix", BoolType, 0, aString, aString),
	"toBase64":   exprTextBuiltin("toBase64", StringType, 0, aString),
	"fromBase64": exprTextBuiltin("fromBase64", StringType, 0, aString),

	"split":       splitting("split"),
	"splitAfter":  splitting("splitAfter"),
	"indexOf":     position(strings.Index),
	"lastIndexOf": position(strings.LastIndex),

	"type":     {params: []param{anything}, constantCost: true, result: returns(StringType), run: exprBuiltin("type")},
	"string":   {params: []param{{kinds: kindAny &^ kindNull}}, result: returns(StringType), run: toText},
	"join":     {params: []param{aList, aString}, optional: 1, result: returns(StringType), run: join},
	"toJSON":   {params: []param{anything}, result: returns(StringType), run: toJSON},
	"fromJSON": {params: []param{aString}, result: returns(AnyType), run: fromJSON},
}

func splitting(name string) *function {
	split := exprBuiltin(name)
	return &function{params: []param{aString, aString, anInt}, optional: 1, result: returns(ListType(StringType)),
		run: func(ev *evaluation, args []any) (any, error) {
			if err := ev.allocate(itemBytes * strings.Count(args[0].(string), args[1].(string))); err != nil {
				return nil, err
			}
			return split(ev, args)
		}}
}

// position counts characters, as len and slices do; expr's counts bytes.
func position(search func(text, part string) int) *function {
	return &function{params: []param{aString, aString}, result: returns(IntType), run: func(_ *evaluation, args []any) (any, error) {
		text := args[0].(string)
		if at := search(text, args[1].(string)); at >= 0 {
			return utf8.RuneCountInString(text[:at]), nil
		}
		return -1, nil
	}}
}

func toText(ev *evaluation, args []any) (any, error) { return ev.text(args[0]) }

func join(ev *evaluation, args []any) (any, error) {
	items, glue := args[0].([]any), ""
	if len(args) > 1 {
		glue = args[1].(string)
	}
	if err := ev.allocate(len(glue) * len(items)); err != nil {
		return nil, err
	}
	parts := make([]string, len(items))
	for i, item := range items {
		if item == nil {
			return nil, nullItem(i)
		}
		var err error
		parts[i], err = ev.text(item)
		if err != nil {
			return nil, err
		}
	}
	return strings.Join(parts, glue), nil
}

func toJSON(ev *evaluation, args []any) (any, error) {
	data, err := ev.exportUnmarked(args[0])
	if text, ok := data.(string); ok {
		return value.JSON(text), err
	}
	return value.Text(data), err
}

func fromJSON(ev *evaluation, args []any) (any, error) {
	text := args[0].(string)
	size := len(text) + objectBytes*strings.Count(text, "{") + itemBytes*(strings.Count(text, ",")+strings.Count(text, "["))
	if err := ev.allocate(size); err != nil {
		return nil, err
	}
	data, err := value.Decode([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the text is not JSON: %w", err)
	}
	return data, ev.spend(4 * readSteps(text))
}

// nameKey drops case and separators, but not one between digits: VAV-1-01 is not VAV-10-1.
func nameKey(ev *evaluation, args []any) (any, error) {
	var key []rune
	parted := false
	for _, c := range strings.ToLower(args[0].(string)) {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			parted = true
			continue
		}
		if parted && len(key) > 0 && unicode.IsDigit(c) && unicode.IsDigit(key[len(key)-1]) {
			key = append(key, '-')
		}
		key = append(key, c)
		parted = false
	}
	return string(key), ev.spend(len(key))
}
