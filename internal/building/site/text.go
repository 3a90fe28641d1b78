package site

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

const digits = "0123456789"

func convert(amount float64, from, to string) (float64, bool) {
	converted, _ := expression.Convert(amount, from, to)
	return value.Float(converted)
}

func field(object map[string]any, key string) string {
	text, _ := object[key].(string)
	return text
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
