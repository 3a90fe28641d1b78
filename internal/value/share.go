package value

import (
	"maps"
	"slices"
	"unicode/utf8"
)

// Nothing changes a value once it has been made, so values may have parts in common.

// longList is the length from which a list is worth checking instead of copying.
const longList = 256

// NormalizeSharing is Normalize, except that a long list which is normal already is not copied.
// mayChange reports the objects that must be copied wherever they are.
func NormalizeSharing(v any, mayChange func(map[string]any) bool) (any, error) {
	switch v := v.(type) {
	case []any:
		if len(v) >= longList && isNormal(v, mayChange) {
			return slices.Clip(v), nil
		}
		return normalizeList(v, func(element any) (any, error) { return NormalizeSharing(element, mayChange) })
	case map[string]any:
		return normalizeObject(v, func(field any) (any, error) { return NormalizeSharing(field, mayChange) })
	}
	return Normalize(v)
}

func isNormal(v any, mayChange func(map[string]any) bool) bool {
	switch typed := v.(type) {
	case nil, bool, int:
		return true
	case string:
		return utf8.ValidString(typed)
	case float64:
		normal, err := fromFloat(typed)
		return err == nil && normal == v
	case []any:
		return typed != nil && !slices.ContainsFunc(typed, func(element any) bool { return !isNormal(element, mayChange) })
	case map[string]any:
		for key, field := range typed {
			if !utf8.ValidString(key) || !isNormal(field, mayChange) {
				return false
			}
		}
		return typed != nil && !mayChange(typed)
	}
	return false
}

// Reuse returns a value equal to next, made of the parts of earlier wherever the two agree.
// The samples of a poll mostly do.
func Reuse(earlier, next any) any {
	reused, _ := reuse(earlier, next)
	return reused
}

// overlap is how much of a value has been taken from an earlier one.
type overlap int

const (
	none overlap = iota
	some
	whole
)

func reuse(earlier, next any) (any, overlap) {
	switch next := next.(type) {
	case []any:
		if list, isList := earlier.([]any); isList {
			return reuseList(list, next)
		}
	case map[string]any:
		if object, isObject := earlier.(map[string]any); isObject {
			return reuseObject(object, next)
		}
	case nil, bool, int, uint64, float64, string:
		if earlier == next {
			return earlier, whole
		}
	}
	return next, none
}

// saves reports whether a part that was reused is worth a copy of what holds it.
func saves(part any, taken overlap) bool {
	switch part := part.(type) {
	case []any, map[string]any:
		return taken != none
	case string:
		return taken != none && len(part) > objectBytes
	}
	return false
}

func reuseList(earlier, next []any) (any, overlap) {
	isSame := len(earlier) == len(next)
	var mixed []any
	for i := range min(len(earlier), len(next)) {
		element, taken := reuse(earlier[i], next[i])
		isSame = isSame && taken == whole
		if saves(element, taken) {
			if mixed == nil {
				mixed = slices.Clone(next)
			}
			mixed[i] = element
		}
	}
	switch {
	case isSame:
		return earlier, whole
	case mixed != nil:
		return mixed, some
	}
	return next, none
}

func reuseObject(earlier, next map[string]any) (any, overlap) {
	isSame := len(earlier) == len(next)
	var mixed map[string]any
	for key, field := range next {
		old, had := earlier[key]
		field, taken := reuse(old, field)
		isSame = isSame && had && taken == whole
		if saves(field, taken) {
			if mixed == nil {
				mixed = maps.Clone(next)
			}
			mixed[key] = field
		}
	}
	switch {
	case isSame:
		return earlier, whole
	case mixed != nil:
		return mixed, some
	}
	return next, none
}
