package expression

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func declared(t testing.TB) map[string]Type {
	t.Helper()
	names := map[string]Type{}
	for name, schema := range decode(t, readFile(t, "testdata/names.json")).(map[string]any) {
		names[name] = TypeOf(schema)
	}
	return names
}

func TestCheck(t *testing.T) {
	names := declared(t)
	for _, e := range readExamples(t, "testdata/check.txt") {
		var result Type
		var faults []Diagnostic
		compiled, err := Compile(e.source)
		if fault := (*Diagnostic)(nil); errors.As(err, &fault) {
			faults = []Diagnostic{*fault}
		} else {
			result, faults = compiled.Check(names)
		}
		if !strings.Contains(e.want, " @") {
			if result.String() != e.want || len(faults) > 0 {
				t.Errorf("%s\n got %s %v\nwant %s", e.source, result, faults, e.want)
			}
			continue
		}
		wanted := strings.Split(e.want, " ;; ")
		if len(faults) != len(wanted) {
			t.Errorf("%s\n got %v\nwant %s", e.source, faults, e.want)
			continue
		}
		for i, fault := range faults {
			where, words, _ := strings.Cut(wanted[i], " | ")
			got := fault.Code + " @" + string([]rune(e.source)[fault.Offset:])
			if !strings.HasPrefix(got, where) || !strings.Contains(fault.Error(), words) {
				t.Errorf("%s\n got %s | %s\nwant %s", e.source, got, fault.Error(), wanted[i])
			}
		}
	}
}

func TestTypeOf(t *testing.T) {
	const a, b = `{"properties": {"a": {"type": "string"}}}`, `{"properties": {"b": {"type": "integer"}}}`
	for schema, want := range map[string]string{
		`true`:                                 "any",
		`{"type": "strange"}`:                  "any",
		`{"type": "object"}`:                   "object",
		`{"type": "object", "properties": {}}`: "object",
		`{"type": ["number", "null"]}`:         "number|null",
		`{"enum": ["a", 1]}`:                   "integer|string",
		`{"type": "string", "nullable": true}`: "string|null",
		a:                                      "{a: string}",
		`{"type": "object", "additionalProperties": false}`:                                      "{}",
		`{"type": "object", "additionalProperties": {"type": "number"}}`:                         "{...: number}",
		`{"properties": {"a": {}}, "patternProperties": {"^x": {}}}`:                             "{a: any, ...}",
		`{"properties": {"a": {}}, "required": ["b"]}`:                                           "{a: any, b: any}",
		`{"type": "array", "prefixItems": [{}], "items": {"type": "string"}}`:                    "[any]",
		`{"allOf": [` + a + `,` + b + `]}`:                                                       "{a: string, b: integer}",
		`{"anyOf": [` + a + `,` + b + `, {"type": "null"}]}`:                                     "{a: string, b: integer}|null",
		`{"type": "object", "oneOf": [` + a + `,` + b + `]}`:                                     "{a: string, b: integer}",
		`{"properties": {"c": {}}, "anyOf": [` + a + `, {"required": ["c"]}]}`:                   "{c: any, ...}",
		`{"allOf": [` + a + `, {"$ref": "other.json"}]}`:                                         "{a: string, ...}",
		`{"$ref": "#/$defs/x~1y", "$defs": {"x/y": ` + a + `}}`:                                  "{a: string}",
		`{"$ref": "#/nowhere"}`:                                                                  "any",
		`{"$ref": "#"}`:                                                                          "any",
		`{"$ref": "#/$defs/n", "$defs": {"n": {"properties": {"next": {"$ref": "#/$defs/n"}}}}}`: "{next: any}",
	} {
		if got := TypeOf(decode(t, schema)).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func TestSharedDefinitionsStaySmall(t *testing.T) {
	definitions := `"a60": {"type": "string"}, "b60": {"type": "number"}`
	for i := range 60 {
		definitions += fmt.Sprintf(`, "a%d": {"properties": {"x": {"$ref": "#/$defs/a%d"}, "y": {"$ref": "#/$defs/a%[2]d"}}}`, i, i+1)
		definitions += fmt.Sprintf(`, "b%d": {"properties": {"x": {"$ref": "#/$defs/b%d"}, "y": {"$ref": "#/$defs/b%[2]d"}}}`, i, i+1)
	}
	wide := TypeOf(decode(t, `{"anyOf": [{"$ref": "#/$defs/a0"}, {"$ref": "#/$defs/b0"}], "$defs": {`+definitions+`}}`))
	result, faults := mustCompile(t, "v.x").Check(map[string]Type{"v": wide})
	if text := result.String(); len(faults) > 0 || !strings.HasPrefix(text, "{x: {x:") || len(text) > 1300 {
		t.Errorf("got %s, %v", text, faults)
	}
}

func TestFits(t *testing.T) {
	for _, c := range []struct {
		is     Type
		wanted []string
		fits   bool
	}{
		{AnyType, []string{"string"}, true},
		{StringType, nil, true},
		{IntType, []string{"number"}, true},
		{NumberType, []string{"integer"}, true},
		{TypeOfValue(1.5), []string{"integer"}, false},
		{StringType, []string{"number", "boolean"}, false},
		{ListType(StringType), []string{"array"}, true},
		{ListType(StringType).Element(), []string{"array"}, false},
		{TypeOfValue([]any{}).Element(), []string{"object"}, true},
		{ObjectType(nil), []string{"array"}, false},
	} {
		if got := c.is.Fits(c.wanted); got != c.fits {
			t.Errorf("%s fits %v: got %v", c.is, c.wanted, got)
		}
	}
}
