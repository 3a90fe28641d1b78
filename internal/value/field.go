package value

import (
	"errors"
	"strings"
)

// Optional is a struct field that holds any value, null included, or none.
// Tag it omitzero.
type Optional struct {
	Value any
	Set   bool
}

// Some is an Optional that holds v.
func Some(v any) Optional { return Optional{Value: v, Set: true} }

// IsZero tells encoding/json to leave out a field that holds nothing.
func (o Optional) IsZero() bool { return !o.Set }

// MarshalJSON writes the value alone.
func (o Optional) MarshalJSON() ([]byte, error) { return encode(o.Value), nil }

// UnmarshalJSON reads the value with exact integers.
func (o *Optional) UnmarshalJSON(data []byte) (err error) {
	o.Value, err = Decode(data)
	o.Set = true
	return err
}

// Object is a struct field that holds a JSON object with exact integers.
// Convert it to map[string]any before it goes inside another value.
type Object map[string]any

// UnmarshalJSON reads the object with exact integers.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoded, err := Decode(data)
	if err != nil || decoded == nil {
		return err
	}
	object, ok := decoded.(map[string]any)
	if !ok {
		return errors.New("expected a JSON object")
	}
	*o = object
	return nil
}

// ReplaceText returns a copy of v with the replacer run over every string and key.
func ReplaceText(v any, replacer *strings.Replacer) any {
	switch v := v.(type) {
	case string:
		return replacer.Replace(v)
	case Object:
		return Object(ReplaceText(map[string]any(v), replacer).(map[string]any))
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = ReplaceText(element, replacer)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, field := range v {
			object[replacer.Replace(key)] = ReplaceText(field, replacer)
		}
		return object
	}
	return v
}
