package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode parses one JSON document and keeps integers exact to 64 bits.
func Decode(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, syntaxError(data)
	}
	return decodeValid(data)
}

func syntaxError(data []byte) error {
	if err := json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)); err != nil {
		return err
	}
	return errors.New("text follows the JSON value")
}

// A document of some length shares its short strings, since records repeat their keys and many of their values.
const (
	shareFrom     = 2048
	longestShared = 40
	maxShared     = 4096
)

// decoder builds a value straight from JSON that is known to be valid.
// encoding/json would copy the text, and build a tree that has to be copied again.
type decoder struct {
	data   []byte
	at     int
	shared map[string]any
	err    error
}

func decodeValid(data []byte) (any, error) {
	d := decoder{data: data}
	if len(data) >= shareFrom {
		d.shared = map[string]any{}
	}
	v := d.value()
	if d.err != nil {
		return nil, d.err
	}
	return v, nil
}

// next passes over white space and separators, and returns the byte after them.
func (d *decoder) next() byte {
	for {
		switch c := d.data[d.at]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			d.at++
		default:
			return c
		}
	}
}

func (d *decoder) value() any {
	switch d.next() {
	case '{':
		return d.object()
	case '[':
		return d.list()
	case '"':
		return d.text()
	case 't':
		d.at += len("true")
		return true
	case 'f':
		d.at += len("false")
		return false
	case 'n':
		d.at += len("null")
		return nil
	}
	return d.number()
}

func (d *decoder) object() any {
	object := map[string]any{}
	for d.at++; d.next() != '}'; {
		key := d.key()
		object[key] = d.value()
	}
	d.at++
	return object
}

func (d *decoder) list() any {
	list := []any{}
	for d.at++; d.next() != ']'; {
		list = append(list, d.value())
	}
	d.at++
	return list
}

func (d *decoder) number() any {
	start := d.at
	for d.at < len(d.data) && strings.IndexByte("0123456789+-.eE", d.data[d.at]) >= 0 {
		d.at++
	}
	number, err := fromNumber(string(d.data[start:d.at]))
	if err != nil && d.err == nil {
		d.err = err
	}
	return number
}

// quoted returns what is between the next pair of quotes.
func (d *decoder) quoted() []byte {
	start := d.at + 1
	for d.at = start; d.data[d.at] != '"'; d.at++ {
		if d.data[d.at] == '\\' {
			d.at++
		}
	}
	d.at++
	return d.data[start : d.at-1]
}

func (d *decoder) key() string {
	if d.shared == nil {
		return unescape(d.quoted())
	}
	return d.text().(string)
}

func (d *decoder) text() any {
	raw := d.quoted()
	if d.shared == nil || len(raw) > longestShared {
		return unescape(raw)
	}
	text, known := d.shared[string(raw)]
	if !known {
		if len(d.shared) >= maxShared {
			clear(d.shared)
		}
		text = unescape(raw)
		d.shared[string(raw)] = text
	}
	return text
}

// unescape reads a string as encoding/json does: a bad byte or half a surrogate pair becomes U+FFFD.
func unescape(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return string(raw)
	}
	var text strings.Builder
	text.Grow(len(raw))
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == '\\' {
			r, size = escapeAt(raw)
		}
		text.WriteRune(r)
		raw = raw[size:]
	}
	return text.String()
}

// escapeAt reads the escape with which raw begins.
func escapeAt(raw []byte) (r rune, size int) {
	const unitSize = len(`\u0000`)
	if raw[1] != 'u' {
		return rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, raw[1])]), 2
	}
	r = hexRune(raw[2:unitSize])
	if !utf16.IsSurrogate(r) {
		return r, unitSize
	}
	if rest := raw[unitSize:]; bytes.HasPrefix(rest, []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, hexRune(rest[2:unitSize])); pair != utf8.RuneError {
			return pair, 2 * unitSize
		}
	}
	return utf8.RuneError, unitSize
}

func hexRune(digits []byte) (r rune) {
	const lowerCase = 0x20
	for _, digit := range digits {
		r = r<<4 | rune(strings.IndexByte("0123456789abcdef", digit|lowerCase))
	}
	return r
}
