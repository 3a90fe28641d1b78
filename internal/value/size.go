package value

// What Go takes for each kind of value, in bytes.
const (
	slotBytes   = 16
	objectBytes = 336 // with room for smallObject fields
	smallObject = 8
	fieldBytes  = 64
)

// Size estimates the memory that v takes. A part that is shared counts each time, as it does in JSON.
func Size(v any) int {
	switch v := v.(type) {
	case nil:
		return 0
	case string:
		return slotBytes + len(v)
	case []any:
		size := slotBytes * (2 + len(v))
		for _, element := range v {
			size += Size(element)
		}
		return size
	case map[string]any:
		size := objectBytes
		if len(v) > smallObject {
			size = fieldBytes * len(v)
		}
		for key, field := range v {
			size += len(key) + Size(field)
		}
		return size
	}
	return slotBytes / 2
}
