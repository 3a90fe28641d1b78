package schemas_test

import (
	"strings"
	"testing"

	"nmcp/internal/value"
	"nmcp/schemas"
)

func TestADateIsReadIntoItsStandardForm(t *testing.T) {
	for _, test := range []struct{ schema, typed, want string }{
		{`{"type": "string", "format": "date"}`, "Dec 25, 2026", `"2026-12-25"`},
		{`{"type": "string", "format": "date"}`, "3/4/2026", `"3/4/2026" could be 4 March 2026 or 3 April 2026`},
		{`{"type": "array", "items": {"type": "string", "format": "date"}}`, `["12/25/2026", "1 Jan 2027"]`, `["2026-12-25","2027-01-01"]`},
		{`{"type": "array", "items": {"type": "string", "format": "date"}}`, "Friday, Dec 25, 2026, Jan 1, 2027, 2027-07-04", `["2026-12-25","2027-01-01","2027-07-04"]`},
		{`{"type": "array", "items": {"type": "string", "format": "date"}}`, "Dec 25, Jan 1", `[0]: "Dec 25" has no year`},
		{`{"type": "string", "format": "date-or-time"}`, "9 March 2026 5pm", `"2026-03-09 17:00"`},
		{`{"type": "string", "format": "date-or-time"}`, "", `""`},
		{`{"type": "string", "format": "date-or-time"}`, "2026-02-30", `"2026-02-30" is not a date`},
		{`{"type": "string", "format": "time-of-day"}`, "6 pm", `"18:00"`},
		{`{"type": "string"}`, "Dec 25, 2026", `"Dec 25, 2026"`},
	} {
		document, _ := value.Decode([]byte(test.schema))
		schema, err := schemas.Compile(document)
		if err != nil {
			t.Fatal(err)
		}
		read, err := schema.ReadTyped(test.typed)
		got := value.JSON(read)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%q as %s: got %s; want %s", test.typed, test.schema, got, test.want)
		}
	}
}
