package schemas

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"nmcp/internal/value"
)

func asObject(v any) object {
	fields, _ := v.(object)
	return fields
}

func asList(v any) []any {
	list, _ := v.([]any)
	return list
}

func asText(v any) string {
	text, _ := v.(string)
	return text
}

// texts gives the strings in a list, or a lone string as a list.
func texts(v any) (found []string) {
	if text, ok := v.(string); ok {
		return []string{text}
	}
	for _, element := range asList(v) {
		if text, ok := element.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

func anyList(names []string) []any {
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list
}

// appendNew joins two lists into a new one that has each name once.
func appendNew(names []string, more ...string) (joined []string) {
	seen := map[string]bool{}
	for _, name := range slices.Concat(names, more) {
		if !seen[name] {
			seen[name] = true
			joined = append(joined, name)
		}
	}
	return joined
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// extend appends to a copy of path, because sibling nodes append to the same path.
func extend(path []string, steps ...string) []string { return slices.Concat(path, steps) }

// lookup follows a path of field names and list positions.
func lookup(v any, path []string) (any, bool) {
	for _, step := range path {
		next, ok := asObject(v)[step]
		if !ok {
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(asList(v)) {
				return nil, false
			}
			next = asList(v)[index]
		}
		v = next
	}
	return v, true
}

// place writes a path as an expression would: operations[0].type.
func place(path []string) string {
	var out strings.Builder
	for i, step := range path {
		if _, err := strconv.ParseUint(step, 10, 32); err == nil {
			out.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			out.WriteByte('.')
		}
		out.WriteString(step)
	}
	return out.String()
}

func typeName(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, uint64:
		return "integer"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	}
	return "object"
}

// exact is a number as its digits say, so that 72.13 - 72.125 is 0.005 and no more.
func exact(v any) (*big.Rat, bool) {
	if _, ok := value.Float(v); !ok {
		return nil, false
	}
	return new(big.Rat).SetString(value.Text(v))
}

// describe names a value in a message. Long text is left out whole: a secret
// that was cut short could no longer be masked.
func describe(v any) string {
	const longest = 60
	switch v := v.(type) {
	case string:
		if value.HasMark(v) {
			return "a secret value"
		}
		if length := utf8.RuneCountInString(v); length > longest {
			return fmt.Sprintf("a string of %d characters", length)
		}
		return "the string " + value.JSON(v)
	case []any:
		return "a list"
	case object:
		return "an object"
	}
	return value.Text(v)
}

// either joins words as "a, b or c".
func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// firstFew keeps a long list of remarks readable, and says how many are left out.
func firstFew(remarks []string, most int) []string {
	if len(remarks) <= most {
		return remarks
	}
	return append(remarks[:most:most], fmt.Sprintf("and %d more", len(remarks)-most))
}
