package schemas_test

import (
	"testing"

	"nmcp/internal/value"
	"nmcp/schemas"
)

func TestReadTyped(t *testing.T) {
	const (
		names   = `{"type": "array", "items": {"type": "string"}}`
		numbers = `{"type": "array", "items": {"type": "number"}}`
		limits  = `{"type": "object", "additionalProperties": {"type": "number"}}`
		refused = ""
	)
	for _, c := range []struct{ schema, typed, want string }{
		{names, "VAV-105", `["VAV-105"]`},
		{names, "VAV-105, VAV 106,", `["VAV-105","VAV 106"]`},
		{names, "a\r\nb, 010\n\n", `["a","b","010"]`},
		{names, "- a\n- b", `["a","b"]`},
		{names, `"a, b", c`, `["a, b","c"]`},
		{names, `["a, b"]`, `["a, b"]`},
		{names, "[a, b]", `["a","b"]`},
		{names, "", refused},
		{names, " , ", refused},
		{numbers, "10,12", "[10,12]"},
		{numbers, "1,050", refused},
		{`{"type": "array", "items": {"enum": ["Mon", "Tue"]}}`, "mon, TUE", `["Mon","Tue"]`},
		{`{"type": "array", "items": {"type": "string", "format": "date"}}`, "Dec 25, 2026, 2027-01-01", `["2026-12-25","2027-01-01"]`},
		{limits, "a: 1, b=2\nc: -3", `{"a":1,"b":2,"c":-3}`},
		{limits, "a: 72,4", refused},
		{limits, "a: 1\na: 2", refused},
		{`{"type": "object", "additionalProperties": ` + numbers + `}`, "a: 50, 90", `{"a":[50,90]}`},
	} {
		document, _ := value.Decode([]byte(c.schema))
		schema, err := schemas.Compile(document)
		if err != nil {
			t.Fatal(err)
		}
		got, err := schema.ReadTyped(c.typed)
		if (err != nil) != (c.want == refused) || err == nil && value.JSON(got) != c.want {
			t.Errorf("%q gives %s, %v; want %q", c.typed, value.JSON(got), err, c.want)
		}
	}
}
