package value

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON writes v on one line with sorted keys. It is for data that is known
// to encode; anything else is a programming error.
func JSON(v any) string { return string(encode(v)) }

// encode leaves out the escapes for HTML. Stored digests depend on these very bytes.
func encode(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(fmt.Sprintf("value: %v", err))
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
