package table_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"nmcp/internal/diag"
	"nmcp/internal/table"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func compile(t testing.TB, text string) *schemas.Schema {
	t.Helper()
	doc, diags := yamldoc.Parse("schema", []byte(text))
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	schema, err := schemas.Compile(doc.Value(doc.Root))
	must(t, err)
	return schema
}

func boxes(t testing.TB) *schemas.Schema {
	return compile(t, fileText(t, "testdata/boxes.schema.json"))
}

// expect takes a line of JSON for each row, then "severity code: text" for each diagnostic.
func expect(t *testing.T, data []byte, schema *schemas.Schema, options table.Options, lines string) {
	t.Helper()
	var got, want []string
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		want = append(want, strings.TrimSpace(line))
	}
	var diags diag.List
	read, err := table.Read("file", data, schema, options)
	if !errors.As(err, &diags) {
		must(t, err)
		diags = read.Warnings
		for _, row := range read.Rows {
			got = append(got, value.JSON(row))
		}
		if violations := schema.Validate(read.Rows); len(violations) > 0 {
			t.Errorf("the rows do not fit their schema: %v", violations)
		}
	}
	for _, fault := range diags {
		kind, text := fmt.Sprintf("%s %s: ", fault.Severity, fault.Code), fault.Message+"; "+fault.Hint
		if i := len(got); i < len(want) && strings.Contains(text, strings.TrimPrefix(want[i], kind)) {
			text = strings.TrimPrefix(want[i], kind)
		}
		got = append(got, kind+text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCSV(t *testing.T) {
	escape := regexp.MustCompile(`\\([tr]|x..)`)
	for _, text := range strings.Split(fileText(t, "testdata/csv.txt"), "\n=== ")[1:] {
		heading, rest, _ := strings.Cut(text, "\n")
		file, want, _ := strings.Cut(rest, "---\n")
		parts := strings.Split(heading, " | ")
		t.Run(parts[0], func(t *testing.T) {
			schema, options := boxes(t), table.Options{}
			for _, part := range parts[1:] {
				if part == "free" {
					schema = nil
				} else {
					must(t, json.Unmarshal([]byte(part), &options))
				}
			}
			file = escape.ReplaceAllStringFunc(file, func(code string) string {
				unquoted, _ := strconv.Unquote(`"` + code + `"`)
				return unquoted
			})
			expect(t, []byte(file), schema, options, want)
		})
	}
}

func TestSchemaShapes(t *testing.T) {
	file := []byte("Tag,Max Flow (cfm)\n1,2\n")
	for schema, want := range map[string]string{
		`{items: {properties: {tag: {type: string}}}}`:                                             `{"row":2,"tag":"1"}`,
		`{items: {properties: {tag: {type: string}}, additionalProperties: false}}`:                `{"tag":"1"}`,
		`{items: {properties: {tag: {type: string}}, additionalProperties: true}}`:                 `{"max_flow":2,"row":2,"tag":"1"}`,
		`{items: {$ref: "#/$defs/a"}, $defs: {a: {properties: {tag: {type: string}}}}}`:            `{"row":2,"tag":"1"}`,
		`{items: {required: [row, tag], properties: {row: {type: integer}, tag: {type: number}}}}`: `{"row":2,"tag":1}`,
		`{items: {properties: {max_flow: {type: number}}}}`:                                        "{\"max_flow\":2,\"row\":2}\nwarning assumed: is in cfm",
		`{type: array}`: `{"max_flow":2,"row":2,"tag":1}`,
	} {
		t.Run(schema, func(t *testing.T) { expect(t, file, compile(t, schema), table.Options{}, want) })
	}
}

func TestMapping(t *testing.T) {
	read, err := table.Read("file", []byte("Title\nBox,Notes,Max CFM\nA,,1\n"), boxes(t), table.Options{})
	must(t, err)
	want := []table.Column{{Letter: "A", Header: "Box", Field: "tag"}, {Letter: "B", Header: "Notes"}, {Letter: "C", Header: "Max CFM", Field: "max", Unit: "cfm"}}
	if diff := cmp.Diff(want, read.Columns); diff != "" || read.HeaderRow != 2 {
		t.Errorf("header row %d\n%s", read.HeaderRow, diff)
	}
}

func TestLimits(t *testing.T) {
	expect(t, make([]byte, table.MaxSize+1), nil, table.Options{}, "error too-large: 50 MiB")
	expect(t, []byte("tag\n"+strings.Repeat("x\n", 500_001)), nil, table.Options{}, "error too-large: 500000 rows")
	expect(t, []byte("tag"+strings.Repeat(",x", 1000)), nil, table.Options{}, "error too-large: 1000 columns")
	_, err := table.Read("file", []byte("tag,max\n"+strings.Repeat("A,x\n", 250)), boxes(t), table.Options{})
	if err == nil || !strings.Contains(err.Error(), "row 201:") || !strings.Contains(err.Error(), "and 50 more errors") {
		t.Errorf("got %.300v", err)
	}
}

func TestManual(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(fileText(t, "../../docs/tables.md"), 3)
	doc, _ := yamldoc.Parse("manual", []byte(blocks[0][1]))
	input := doc.Value(doc.Root).(map[string]any)["inputs"].(map[string]any)["schedule"].(map[string]any)
	expect(t, []byte(blocks[1][1]), compile(t, value.JSON(map[string]any{"items": input["items"]})), table.Options{ExpandRanges: true}, blocks[2][1])
}

func FuzzRead(f *testing.F) {
	for _, text := range strings.Split(fileText(f, "testdata/csv.txt"), "\n=== ")[1:] {
		_, rest, _ := strings.Cut(text, "\n")
		file, _, _ := strings.Cut(rest, "---\n")
		f.Add([]byte(file))
	}
	typed := boxes(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, schema := range []*schemas.Schema{typed, nil} {
			read, err := table.Read("file", data, schema, table.Options{ExpandRanges: true})
			if err == nil && (len(read.Rows) == 0 || len(schema.Validate(read.Rows)) > 0) {
				t.Errorf("accepted %v", read.Rows)
			}
		}
	})
}

func BenchmarkCSV100000Rows(b *testing.B) {
	data, schema := []byte("tag,room,max,min,setpoint\n"+strings.Repeat("VAV-101,Office 101,1000,300,72.5\n", 100_000)), boxes(b)
	for b.Loop() {
		_, err := table.Read("file", data, schema, table.Options{})
		must(b, err)
	}
}
