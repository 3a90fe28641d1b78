package service

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// object is a JSON object that keeps its keys in order: key, value, key, value.
type object []any

// list is a JSON array that is never null.
type list []any

func encode(v any) []byte {
	var out bytes.Buffer
	out.Grow(512)
	leaves := json.NewEncoder(&out)
	leaves.SetEscapeHTML(false)
	write(&out, leaves, v)
	return out.Bytes()
}

func write(out *bytes.Buffer, leaves *json.Encoder, v any) {
	switch v := v.(type) {
	case object:
		out.WriteByte('{')
		for i, part := range v {
			if i > 0 {
				out.WriteByte(",:"[i%2])
			}
			write(out, leaves, part)
		}
		out.WriteByte('}')
	case list:
		out.WriteByte('[')
		for i, element := range v {
			if i > 0 {
				out.WriteByte(',')
			}
			write(out, leaves, element)
		}
		out.WriteByte(']')
	default:
		if err := leaves.Encode(v); err != nil {
			panic(fmt.Sprintf("a reply holds a %T: %v", v, err))
		}
		out.Truncate(out.Len() - len("\n"))
	}
}

func (o object) get(key string) any {
	for i := 0; i < len(o); i += 2 {
		if o[i] == key {
			return o[i+1]
		}
	}
	return nil
}

func (o object) text(key string) string {
	text, _ := o.get(key).(string)
	return text
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
