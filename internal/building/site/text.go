package site

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

const (
	stationRoot = "station:|slot:/"
	digits      = "0123456789"
)

// The functions of plans, so that a name or unit means here what it does there.
var (
	escapeCall   = function("slotEscape(a)")
	unescapeCall = function("slotUnescape(a)")
	convertCall  = function("convert(a, b, c)")
	pointCall    = function("point(a)")
	facetsCall   = function("facets(a)")
)

func function(source string) func(args ...any) (any, error) {
	compile := sync.OnceValues(func() (*expression.Expr, error) { return expression.Compile(source) })
	return func(args ...any) (any, error) {
		compiled, err := compile()
		if err != nil {
			return nil, err
		}
		names := map[string]any{}
		for i, arg := range args {
			names["abc"[i:i+1]] = arg
		}
		return compiled.Eval(expression.Env{Names: names})
	}
}

func escape(name string) string {
	escaped, _ := escapeCall(name)
	return value.Text(escaped)
}

func unescape(name string) string {
	if !strings.Contains(name, "$") {
		return name
	}
	plain, _ := unescapeCall(name)
	return value.Text(plain)
}

func convert(amount float64, from, to string) (float64, bool) {
	converted, err := convertCall(amount, from, to)
	number, ok := value.Float(converted)
	return number, ok && err == nil
}

// reading splits a value as a station prints it.
func reading(text string) (v any, unit string, flags []any) {
	result, _ := pointCall(text)
	point, _ := result.(map[string]any)
	flags, _ = point["flags"].([]any)
	return point["value"], field(point, "unit"), flags
}

func field(object map[string]any, key string) string {
	text, _ := object[key].(string)
	return text
}

var slotName = regexp.MustCompile(`^([A-Za-z]|\$[[:xdigit:]]{2}|\$u[[:xdigit:]]{4})(\w|\$[[:xdigit:]]{2}|\$u[[:xdigit:]]{4})*$`)

// escapeOrd escapes the names that were typed as they are displayed, and leaves the others exactly as they are.
func escapeOrd(ord string) string {
	names := strings.FieldsFunc(strings.TrimPrefix(ord, stationRoot), func(r rune) bool { return r == '/' })
	for i, name := range names {
		if !slotName.MatchString(name) {
			names[i] = escape(unescape(name))
		}
	}
	return stationRoot + strings.Join(names, "/")
}

func childOrd(ord, name string) string { return strings.TrimSuffix(ord, "/") + "/" + name }

func lastSlot(ord string) string { return ord[strings.LastIndexByte(ord, '/')+1:] }

func parentOrd(ord string) string {
	return ord[:min(len(ord), max(strings.LastIndexByte(ord, '/'), len(stationRoot)))]
}

func isWithin(ord, root string) bool {
	return ord == root || strings.HasPrefix(ord, childOrd(root, ""))
}

var numeral = regexp.MustCompile(`[0-9]+`)

// sortedKeys compares the numbers in names as numbers.
func sortedKeys[V any](m map[string]V) []string {
	const width = 20
	padded := make(map[string]string, len(m))
	for key := range m {
		padded[key] = numeral.ReplaceAllStringFunc(key, func(n string) string { return strings.Repeat("0", max(width-len(n), 0)) + n })
	}
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(padded[a], padded[b]), cmp.Compare(a, b))
	})
}
