package value

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// JSON writes v on one line with sorted keys. It is for data that is known
// to encode; anything else is a programming error.
func JSON(v any) string { return string(encode(v)) }

// encode gives the bytes that encoding/json does without its escapes for HTML, which stored digests
// depend on. It makes one buffer of about the right size, where that package would make several.
func encode(v any) []byte { return appendJSON(make([]byte, 0, encodedSize(v)), v) }

// encodedSize is a guess, which is seldom too low.
func encodedSize(v any) int {
	size := len(`"",`)
	switch v := v.(type) {
	case string:
		size += len(v)
		for i := range len(v) {
			if v[i] < ' ' || v[i] == '"' || v[i] == '\\' {
				size++
			}
		}
	case []any:
		for _, element := range v {
			size += encodedSize(element)
		}
	case map[string]any:
		for key, field := range v {
			size += len(`"":`) + len(key) + encodedSize(field)
		}
	default:
		size += len("1234567")
	}
	return size
}

func appendJSON(out []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(out, "null"...)
	case bool:
		return strconv.AppendBool(out, v)
	case int:
		return strconv.AppendInt(out, int64(v), 10)
	case float64:
		// Outside this range, encoding/json writes an exponent in a way of its own.
		if size := math.Abs(v); size >= 1e-6 && size < 1e21 {
			return strconv.AppendFloat(out, v, 'f', -1, 64)
		}
	case string:
		return appendString(out, v)
	case []any:
		return appendList(out, v)
	case map[string]any:
		return appendObject(out, v)
	}
	return appendOther(out, v)
}

func appendList(out []byte, list []any) []byte {
	if list == nil {
		return append(out, "null"...)
	}
	out = append(out, '[')
	for i, element := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendJSON(out, element)
	}
	return append(out, ']')
}

func appendObject(out []byte, object map[string]any) []byte {
	if object == nil {
		return append(out, "null"...)
	}
	keys := make([]string, 0, 16)
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	out = append(out, '{')
	for i, key := range keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, key), ':')
		out = appendJSON(out, object[key])
	}
	return append(out, '}')
}

func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	done := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if escape := escapeOf(r, size); escape != "" {
			out = append(append(out, text[done:i]...), escape...)
			done = i + size
		}
		i += size
	}
	return append(append(out, text[done:]...), '"')
}

var shortEscapes = [...]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// escapeOf is empty for a character that stands for itself.
func escapeOf(r rune, size int) string {
	switch {
	case int(r) < len(shortEscapes) && shortEscapes[r] != "":
		return shortEscapes[r]
	case r < ' ', r == '\u2028', r == '\u2029', r == utf8.RuneError && size == 1:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return ""
}

func appendOther(out []byte, v any) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(fmt.Sprintf("value: %v", err))
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
