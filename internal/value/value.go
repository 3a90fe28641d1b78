// Package value holds the one representation of JSON data that plans, tool
// results and the event log share: nil, bool, int, uint64 (above the range of
// int), float64 (never a small whole number), string, []any and
// map[string]any. A value means the same before and after it is stored.
package value

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// exactFloats is where float64 stops holding every whole number.
const exactFloats = 1 << 53

// Normalize returns a copy of v in the shared representation. Times become
// RFC 3339 text, durations text such as "1m30s", and other Go values what
// their JSON says.
func Normalize(v any) (any, error) {
	switch v := v.(type) {
	case nil, bool, int, Later:
		return v, nil
	case string:
		return strings.ToValidUTF8(v, "\uFFFD"), nil
	case float64:
		return fromFloat(v)
	case json.Number:
		return fromNumber(v.String())
	case time.Time:
		return Time(v), nil
	case time.Duration:
		return v.String(), nil
	case []any:
		return normalizeList(v, Normalize)
	case map[string]any:
		return normalizeObject(v, Normalize)
	case Object:
		return normalizeObject(v, Normalize)
	}
	data, err := json.Marshal(v)
	if err != nil {
		return nil, fmt.Errorf("a %T is not data", v)
	}
	return Decode(data)
}

func normalizeList(list []any, normalize func(any) (any, error)) (normal []any, err error) {
	normal = make([]any, len(list))
	for i, element := range list {
		normal[i], err = normalize(element)
		if err != nil {
			return nil, err
		}
	}
	return normal, nil
}

func normalizeObject(object map[string]any, normalize func(any) (any, error)) (normal map[string]any, err error) {
	normal = make(map[string]any, len(object))
	for key, field := range object {
		key = strings.ToValidUTF8(key, "\uFFFD")
		normal[key], err = normalize(field)
		if err != nil {
			return nil, err
		}
	}
	return normal, nil
}

func fromNumber(text string) (any, error) {
	// A failed attempt costs an allocation.
	if !strings.Contains(text, ".") {
		if whole, err := strconv.Atoi(text); err == nil {
			return whole, nil
		}
		if large, err := strconv.ParseUint(text, 10, 64); err == nil {
			return large, nil
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("the number %s is out of range", text)
	}
	return fromFloat(number)
}

func fromFloat(number float64) (any, error) {
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return nil, errors.New("the result is not a finite number; was it divided by zero?")
	case number != math.Trunc(number):
		return number, nil
	case math.Abs(number) <= exactFloats:
		return int(number), nil
	case number >= math.MinInt64 && number < math.MaxUint64:
		// JSON writes these without an exponent, so they would be read back as integers.
		return fromNumber(strconv.FormatFloat(number, 'f', 0, 64))
	}
	return number, nil
}

// Time is the text that stands for a moment in data.
func Time(moment time.Time) string {
	return moment.UTC().Format("2006-01-02T15:04:05.000Z07:00")
}

// Float returns v as a float64 if it is a number.
func Float(v any) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case uint64:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

// Text is v as it reads inside a sentence: a string as it is, a number with
// no exponent, anything else as JSON.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case Later:
		return laterText
	}
	return JSON(withoutExponents(v))
}

func withoutExponents(v any) any {
	switch v := v.(type) {
	case float64:
		return json.Number(Text(v))
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = withoutExponents(element)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, field := range v {
			object[key] = withoutExponents(field)
		}
		return object
	case Object:
		return withoutExponents(map[string]any(v))
	}
	return v
}

// Digest is a SHA-256 over the JSON of its parts, in hex. Marks do not change it.
func Digest(parts ...any) string {
	sum := sha256.Sum256([]byte(unmarkJSON(JSON(parts))))
	return hex.EncodeToString(sum[:])
}
