package value

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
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

// decoder builds a value from jsontext's tokens. encoding/json would copy the text, and build a tree that has to be copied again.
type decoder struct {
	*jsontext.Decoder
	shared map[string]any
}

// asEncodingJSON takes what encoding/json does.
var asEncodingJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func decodeValid(data []byte) (any, error) {
	// jsontext reads a bytes.Buffer in place.
	d := decoder{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), asEncodingJSON...)}
	if len(data) >= shareFrom {
		d.shared = map[string]any{}
	}
	return d.value()
}

func (d *decoder) value() (any, error) {
	if d.PeekKind() == '"' {
		return d.text()
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.list()
	case '0':
		return fromNumber(token.String())
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for d.PeekKind() != '}' {
		key, err := d.text()
		if err != nil {
			return nil, err
		}
		object[key.(string)], err = d.value()
		if err != nil {
			return nil, err
		}
	}
	_, err := d.ReadToken()
	return object, err
}

func (d *decoder) list() (any, error) {
	list := []any{}
	for d.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := d.ReadToken()
	return list, err
}

// text gives a string as an any, so that a shared one costs nothing more.
func (d *decoder) text() (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	text := token.String()
	if d.shared == nil || len(text) > longestShared {
		return text, nil
	}
	shared, known := d.shared[text]
	if !known {
		if len(d.shared) >= maxShared {
			clear(d.shared)
		}
		shared = text
		d.shared[text] = shared
	}
	return shared, nil
}
