package schemas

import (
	"fmt"
	"testing"

	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
)

func TestViolations(t *testing.T) {
	const shapes = `{oneOf: [{properties: {kind: {const: box}, side: {type: number}}}, {properties: {kind: {const: ball}}, required: [radius]}]}`
	for _, c := range [][3]string{
		{`{type: integer}`, `"7"`, `must be a whole number, not the string "7"`},
		{`{type: [number, boolean, "null"]}`, `[1]`, `must be a number, a boolean or null, not a list`},
		{`{maximum: 9007199254740992}`, `9007199254740993`, `must be at most 9007199254740992, not 9007199254740993`},
		{`{maximum: 9007199254740993}`, `9007199254740993`, ``},
		{`{const: 18446744073709551615}`, `18446744073709551614`, `must be 18446744073709551615, not 18446744073709551614`},
		{`{minimum: 0.25}`, `0.1`, `must be at least 0.25, not 0.1`},
		{`{multipleOf: 0.1}`, `0.3`, ``},
		{`{minimum: 0, exclusiveMinimum: true}`, `0`, `must be above 0, not 0`},
		{`{enum: [heat, cool]}`, `heet`, `must be "heat" or "cool", not the string "heet"; did you mean "heat"?`},
		{`{pattern: ^a}`, `b`, `must match ^a, which the string "b" does not`},
		{`{minLength: 1}`, `""`, `must have at least 1 character, not 0`},
		{`{maxItems: 2, uniqueItems: true}`, `[1, 2, 1]`, "must have at most 2 items, not 3\nmust not repeat an item, but [0] and [2] are the same"},
		{`{format: date}`, `2026-13-05`, `"2026-13-05" is not a date; write one such as 2026-03-09 or 9 March 2026`},
		{`{format: duration}`, `1h30m`, ``},
		{`{format: duration}`, `soon`, `must be in the format duration, not the string "soon"`},
		{`{required: [b, a]}`, `{}`, "\"a\" is required\n\"b\" is required"},
		{`{items: {properties: {"a b": {properties: {zone: {}}, additionalProperties: false}}}}`, `[{"a b": {zome: 1}}]`, `[0].a b.zome: unknown field; did you mean "zone"?`},
		{`{propertyNames: {maxLength: 1}}`, `{ab: 1}`, `"ab" is not an allowed field name`},
		{`{properties: {a: false}}`, `{a: 1}`, `a: 1 is not allowed here`},
		{`{anyOf: [{type: string}, {type: "null"}]}`, `1`, `must be a string or null, not 1`},
		{`{anyOf: [{type: number, maximum: 5}, {type: "null"}]}`, `6`, `must be at most 5, not 6`},
		{`{anyOf: [{maximum: 1}, {minimum: 9}]}`, `5`, `fits none of the allowed forms: must be at most 1, not 5; or must be at least 9, not 5`},
		{shapes, `{kind: ball}`, `"radius" is required`},
		{`{oneOf: [{minimum: 1}, {maximum: 9}]}`, `5`, `fits more than one of the allowed forms, and must fit exactly one`},
		{`{type: number}`, fmt.Sprintf("x%099d", 0), `must be a number, not a string of 100 characters`},

		{`{type: number}`, `LATER`, ``},
		{`{properties: {a: {type: number}, b: {type: number}}}`, `{a: LATER, b: x}`, `b: must be a number, not the string "x"`},
		{shapes, `{kind: LATER, side: 1}`, ``},
		{`{enum: [[1, 2]], contains: {const: 2}, uniqueItems: true}`, `[1, LATER]`, ``},
		{`{if: {properties: {a: {const: 1}}}, else: {required: [b]}}`, `{a: LATER}`, ``},
		{`{if: {properties: {a: {const: 1}}}, else: {required: [b]}}`, `{a: 2}`, `"b" is required`},
		{`{allOf: [{properties: {a: {type: number}}}], unevaluatedProperties: false}`, `{a: LATER}`, ``},
	} {
		same(t, c[0]+" on "+c[1], lines(compile(t, c[0]).Validate(data(t, c[1]))), c[2])
	}
}

func TestCompileRefusesWhatWouldBeIgnored(t *testing.T) {
	for _, c := range [][2]string{
		{`{type: number, maximun: 80}`, `"maximun" is not a JSON Schema keyword (did you mean "maximum"?)`},
		{`{min: 1}`, `did you mean "minimum"?`},
		{`{properties: {a: {items: {minLenght: 1}}}}`, `at properties.a.items, "minLenght" is not`},
		{`{$defs: {unused: {typ: string}}}`, `did you mean "type"?`},
		{`{type: int}`, `"int" is not a JSON type (did you mean "integer"?)`},
		{`{type: [string, null]}`, `write "null" in quotes`},
		{`{maximum: "80"}`, `"maximum" must be a number, not the string "80"`},
		{`{exclusiveMaximum: true}`, `"exclusiveMaximum" must be a number`},
		{`{type: string, maximum: 5}`, `would be ignored for type string`},
		{`{then: {maximum: 5}}`, `would be ignored without "if"`},
		{`{type: string, required: true}`, `unless it has a default`},
		{`{format: tabel}`, `did you mean "table"?`},
		{`{pattern: "(?=a)"}`, `cannot be used`},
		{`{$ref: "#/$defs/absent"}`, `points to nothing`},
		{`{$ref: "#"}`, `leads back to itself`},
		{`{$ref: "other.json"}`, `never fetched`},
		{`{properties: {a: string}}`, `expected a schema, not the string "string"`},
		{`null`, `expected a schema, not null`},
		{`{maximun: 1, minimun: 0}`, `"maximum"?); "minimun"`},
		{`{type: array, format: table, title: Rows, default: [], x-widget: grid, items: {properties: {maximun: {}}}}`, ``},
	} {
		_, err := Compile(data(t, c[0]))
		mentions(t, c[0], errorText(err), c[1])
	}
}

func TestNavigation(t *testing.T) {
	schema := compile(t, `
allOf:
  - $ref: "#/definitions/node"
  - properties: {size: {type: [integer, string]}}
definitions:
  node:
    type: object
    properties:
      size: {type: number}
      mode: {enum: [a, 1]}
      label: {anyOf: [{type: string}, {type: "null"}]}
      tags: {additionalProperties: {type: string}, patternProperties: {^n: {type: number}}}
      children: {type: array, items: {$ref: "#/definitions/node"}}`)
	child := schema.Property("children").Items()
	same(t, "root", schema.Types(), []string{"object"})
	same(t, "both parts", schema.Property("size").Types(), []string{"integer"})
	same(t, "enum", child.Property("mode").Types(), []string{"string", "integer"})
	same(t, "anyOf", child.Property("label").Types(), []string{"string", "null"})
	same(t, "free keys", child.Property("tags").Property("x").Types(), []string{"string"})
	same(t, "patterns", child.Property("tags").Property("n1").Types(), []string{"number"})

	alone, err := Compile(child.Document())
	if err != nil {
		t.Fatal(err)
	}
	same(t, "a part's document", lines(alone.Validate(data(t, `{children: [{size: x}]}`))), `children[0].size: must be a number, not the string "x"`)
	if absent := schema.Property("absent"); absent != nil || absent.Items().Types() != nil || absent.Validate(1) != nil || absent.Document() != nil {
		t.Error("an absent property should be a nil schema, which says nothing")
	}
}

func TestStringsStayAsTyped(t *testing.T) {
	text, list := compile(t, `{type: string}`), compile(t, `{properties: {names: {items: {type: string}}}}`)
	for _, typed := range []string{"010", "1.10", "off", "true", "2026-01-05", "0x1F", "1e3", "AHU #2", "null", "", " a ", "[a]", `"a"`, "a: b"} {
		got, err := text.Read(typed)
		if err != nil || got != typed {
			t.Errorf("Read(%q) = %#v, %v", typed, got, err)
		}
	}
	doc, _ := yamldoc.Parse("in.yaml", []byte(`{names: [010, 1.10, off, 2026-01-05, "AHU #2", true], other: [1.10, off, true, null]}`))
	same(t, "ReadYAML", value.JSON(list.ReadYAML(doc, doc.Root)), `{"names":["010","1.10","off","2026-01-05","AHU #2","true"],"other":[1.1,"off",true,null]}`)
}

func TestRead(t *testing.T) {
	const point = `{type: [number, boolean, "null"]}`
	for _, c := range []struct{ schema, typed, want, fault string }{
		{point, "72.5", `72.5`, ""},
		{point, "false", `false`, ""},
		{point, "null", `null`, ""},
		{point, "", "", `not the string ""`},
		{point, "off", "", `not the string "off"`},
		{`{type: integer}`, "9007199254740993", `9007199254740993`, ""},
		{point, "no", "", `not the string "no"`},
		{`{type: boolean}`, "Yes", `true`, ""},
		{`{type: boolean}`, "n", `false`, ""},
		{`{}`, "no", `"no"`, ""},
		{`{type: integer}`, "010", `10`, ""},
		{`{type: integer, maximum: 5}`, "6", "", "at most 5"},
		{`{enum: ["1.10", "1.2"]}`, "1.10", `"1.10"`, ""},
		{`{type: array, items: {type: string}}`, "[010, 1.10, a b]", `["010","1.10","a b"]`, ""},
		{`{type: array, items: {type: string}}`, "[1.10]", `["1.10"]`, ""},
		{`{type: array}`, "[a, ", "", "neither JSON nor YAML"},
		{`{type: array}`, "a,b", "", "must be a list"},
		{`{type: [array, string]}`, "[draft", `"[draft"`, ""},
		{`{type: object}`, `{"n": 9007199254740993}`, `{"n":9007199254740993}`, ""},
		{`{}`, "1.10", `1.1`, ""},
		{`{}`, "off", `"off"`, ""},
		{`{}`, "AHU #2", `"AHU #2"`, ""},
		{`{}`, "2026-01-05", `"2026-01-05"`, ""},
		{`{}`, `"72"`, `"72"`, ""},
		{`{}`, "", `""`, ""},
		{`{}`, `[1, {"a": null}]`, `[1,{"a":null}]`, ""},
		{`{}`, `[1,`, "", "starts like JSON"},
	} {
		got, err := compile(t, c.schema).Read(c.typed)
		mentions(t, c.typed, errorText(err), c.fault)
		if err == nil {
			same(t, c.typed, value.JSON(got), c.want)
		}
	}
}

func TestSchemaInAFileKeepsItsStrings(t *testing.T) {
	doc, _ := yamldoc.Parse("s.yaml", []byte(`{required: [010], properties: {010: {type: string, title: 2026, enum: [1.10, 2], default: 1.10}}}`))
	same(t, "document", value.JSON(CompileYAML(doc, doc.Root).Document()),
		`{"properties":{"010":{"default":"1.10","enum":["1.10","2"],"title":"2026","type":"string"}},"required":["010"]}`)
}

// FuzzServerSchema holds that whatever a server sends, what is kept of it compiles.
func FuzzServerSchema(f *testing.F) {
	for _, c := range cases(f, "odd-schemas.yaml") {
		f.Add(value.JSON(c["schema"]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, err := value.Decode([]byte(text))
		if err != nil {
			return
		}
		schema, _ := normalize(document, false)
		if _, err := schema.validator(); err != nil {
			t.Fatal(err)
		}
		schema.Property("a").Items().Types()
		schema.Validate(document)
	})
}
