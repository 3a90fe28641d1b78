package engine

import (
	"strings"
	"testing"

	"nmcp/internal/value"
)

func TestALongTextIsKeptOnceAndAlwaysForAWrite(t *testing.T) {
	text := strings.Repeat("x", longText)
	for _, result := range []any{text, map[string]any{"a": 1}} {
		end := &End{Role: RoleWrite, Result: value.Some(result)}
		end.keepText(text, nil)
		if end.text() != text || end.size() >= 2*longText {
			t.Errorf("with a %T, the text has %d bytes and the end takes %d", result, len(end.text()), end.size())
		}
	}
}
