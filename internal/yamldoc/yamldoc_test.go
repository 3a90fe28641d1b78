package yamldoc

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"nmcp/internal/value"
)

var badDocuments = []struct{ text, place, says string }{
	{"a: 1\nwith: {ord: ${{ x }}}\n", "2:13 yaml-syntax", "unquoted ${ cannot stand inside { }"},
	{"a: 1\nargs: [-y,\n  ${HOME}]\n", "3:3 yaml-syntax", "inside [ ]"},
	{"a: 1\nv: ${{ c ? 1 : 2 }}\n", "2:14 yaml-syntax", "'${{ c ? 1 : 2 }}'"},
	{"- name: Step 1: it's open\n", "1:15 yaml-syntax", "'Step 1: it''s open'"},
	{"- name: Do this:\n  id: a\n", "1:16 yaml-syntax", "'Do this:'"},
	{"a:\n\tb: 1\n", "2:1 yaml-syntax", "tab"},
	{"a:\n  b: 1\n\tc: 2\n", "3:1 yaml-syntax", "tab"},
	{"a: 1\nb: [1, 2\nc: 3\n", "2:4 yaml-syntax", "[ is never closed"},
	{"b: {x: 1\nc: {y: 3}\n", "1:4 yaml-syntax", "{ is never closed"},
	{"a: 1\nb: [1,\n", "2:6 yaml-syntax", "ends inside brackets"},
	{"{\n \"a\": \"x\"\n \"b\": 2\n}\n", "3:2 yaml-syntax", "expected a comma"},
	{"a: 1\nb: \"open\nc: 3\n", "2:4 yaml-syntax", "quote is never closed"},
	{"a: 1\nb: \"open\nc: 3\nd: \"x\"\n", "2:4 yaml-syntax", "quote is never closed"},
	{"a: 1\nif: \"x\" == name\n", "2:9 yaml-syntax", `'"x" == name'`},
	{"a: \"C:\\Users\\me\"\n", "1:9 yaml-syntax", "backslash"},
	{"a:\n  b: 1\n  c:\n    d: 1\n   e: 2\n", "5:4 yaml-syntax", "indented"},
	{"a:\n  b: 1\n    c: 2\n", "3:5 yaml-syntax", "indented"},
	{"steps:\n  - id: a\n  call: b\n", "3:3 yaml-syntax", "indented"},
	{"a: 1\nb:2\nc: 3\n", "2:1 yaml-syntax", "space after the colon"},
	{"a:\n  b:2\n  c: 3\n", "2:3 yaml-syntax", "space after the colon"},
	{"```yaml\na: 1\n```\n", "1:1 yaml-syntax", "Markdown"},
	{"a: 1\nb:\u00a02\nc: 3\n", "2:3 encoding", "no-break space"},
	{"with:\n  value:\u00a02\n", "2:9 encoding", "no-break space"},
	{"a:\n\u00a0\u00a0b: 2\n", "2:1 encoding", "no-break space"},
	{"a: @stdio:run\n", "1:4 yaml-syntax", "'@stdio:run'"},
	{"a: 1\nb: 72 \xb0F\n", "2:7 encoding", "UTF-8"},
	{"a\x00:\x00", "1:2 encoding", "UTF-16"},
	{"a: \x1b[1m\n", "1:4 encoding", "U+001B"},
	{"if: !x.ok\n", "1:5 yaml-tag", "'!x.ok'"},
	{"if: ! x.ok\n", "1:5 yaml-tag", "'! x.ok'"},
	{"if: !!x.ok\n", "1:5 yaml-tag", "'!!x.ok'"},
	{"a: 1\nif: !(a && b)\n", "2:5 yaml-tag", "'!(a && b)'"},
	{"- if: !a || b\n", "1:7 yaml-tag", "'!a || b'"},
	{"name: AHU #2\n", "1:11 yaml-comment", "'AHU #2'"},
	{"name: 72 °F\n  at AHU #2\n", "2:10 yaml-comment", "'72 °F at AHU #2'"},
	{"v: ${{ filter(r, # > 1) }}\n", "1:18 yaml-comment", "'${{ filter(r, # > 1) }}'"},
	{"v: map(r, #.n)\n", "1:11 yaml-comment", "'map(r, #.n)'"},
	{"if: name == \"AHU # 2\"\n", "1:18 yaml-comment", "AHU # 2"},
	{"colour: #fff\nb: 1\n", "1:9 yaml-comment", "'#fff'"},
	{"a: 1\nb: 2\na: 3\n", "3:1 duplicate-key", "line 1"},
	{"a: 1\n---\nb: 2\n", "2:1 second-document", "ignored"},
	{"a: {{ x }}\n", "1:5 wrong-type", "${{ x }}"},
	{"a: &x [*x]\n", "1:8 yaml-alias", "inside the value"},
	{"a: 1\nb: *star\n", "2:4 yaml-alias", "'*star'"},
	{"password: &abc\n", "1:11 yaml-alias", "'&abc'"},
	{"a: {<<: 1}\n", "1:5 yaml-alias", "merges mappings"},
	{bomb(), "7:14 yaml-alias", "expand"},
	{strings.Repeat("[", 300) + strings.Repeat("]", 300), "1:201 too-deep", "200"},
	{strings.Repeat("[", 20_000), "1:10001 too-deep", "200"},
	{strings.Repeat("#", MaxSize+1), "0:0 too-large", "4 MiB"},
}

func bomb() string {
	text := "a0: &a0 x\n"
	for i := 1; i < 20; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func TestFaults(t *testing.T) {
	for _, c := range badDocuments {
		for _, ending := range []string{"\n", "\r\n"} {
			_, found := Parse("f", []byte(strings.ReplaceAll(c.text, "\n", ending)))
			if len(found) != 1 {
				t.Errorf("%.60q: want one fault, got %.300v", c.text, found)
				continue
			}
			f := found[0]
			if got := fmt.Sprintf("%d:%d %s", f.Line, f.Column, f.Code); got != c.place || !strings.Contains(f.Message+f.Hint, c.says) {
				t.Errorf("%.60q: got %s, %s; %s\nwant %s, %s", c.text, got, f.Message, f.Hint, c.place, c.says)
			}
		}
	}
}

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	doc, found := Parse("f", []byte(text))
	if len(found) > 0 {
		t.Fatalf("%q: %v", text, found)
	}
	return doc
}

func TestValues(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("a: 72 °F\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"":                                     `null`,
		`{"a\/": "\ud83d\ude00 \\/"}`:          `{"a/":"😀 \\/"}`,
		"# nothing\n":                          `null`,
		utf16:                                  `{"a":"72 °F"}`,
		"\uFEFFa: 1\r\nb: |\r\n  x\r\n":        `{"a":1,"b":"x\n"}`,
		"---\na: 1\n---\n":                     `{"a":1}`,
		"{\n\t\"a\": [\n\t\t1\n\t]\n}":         `{"a":[1]}`,
		"a: x  # note\nb: y # note (1)\n":      `{"a":"x","b":"y"}`,
		"a: x  #note\nb: 72 #degrees\nc: a#b":  `{"a":"x","b":72,"c":"a#b"}`,
		"a: don't # it's fine\nb: 'x' #y":      `{"a":"don't","b":"x"}`,
		"a: f(x) # g(y)\nb: # none\nc: a != b": `{"a":"f(x)","b":null,"c":"a != b"}`,
		"[010, 1.10, off, 2026-01-05, 12:30, 1_000, 0x1F, 1e3, .inf, !!str 1]": `[10,1.1,"off","2026-01-05","12:30","1_000",31,1000,".inf","1"]`,
		"[9007199254740993, 18446744073709551615, 18446744073709551616]":       `[9007199254740993,18446744073709551615,"18446744073709551616"]`,
		"a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: [*a]\n1: one":               `{"1":"one","a":{"x":1,"y":2},"b":{"x":1,"y":3},"c":[{"x":1,"y":2}]}`,
	} {
		doc := mustParse(t, text)
		if got := value.JSON(doc.Value(doc.Root)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestScalarFollowsTheWantedTypes(t *testing.T) {
	for _, c := range []struct {
		text, types string
		want        any
	}{
		{"010", "string", "010"}, {"1.10", "string", "1.10"}, {"true", "string", "true"}, {"null", "string", nil},
		{"010", "integer", 10}, {"1.10", "number string", 1.1}, {"010", "number string", "010"},
		{"1.5", "integer string", "1.5"}, {"true", "boolean string", true}, {`"5"`, "number", "5"}, {"off", "boolean", "off"},
	} {
		if got := Scalar(mustParse(t, c.text).Root, strings.Fields(c.types)); got != c.want {
			t.Errorf("%s as %s: got %#v, want %#v", c.text, c.types, got, c.want)
		}
	}
}

func TestReadersReportWrongKinds(t *testing.T) {
	doc := mustParse(t, "nane: x\ntext: [1]\nflag: yes\ncount: 1.5\nrate: fast\nlist: a\nmap: b\n")
	fields := doc.Mapping(doc.Root, "the file", "name", "text", "flag", "count", "rate", "list", "map")
	doc.String(fields["name"], "name")
	doc.String(fields["text"], "text")
	doc.Bool(fields["flag"], "flag")
	doc.Int(fields["count"], "count")
	doc.Float(fields["rate"], "rate")
	doc.List(fields["list"], "list")
	doc.Mapping(fields["map"], "map")
	var got []string
	for _, f := range doc.Diagnostics() {
		got = append(got, f.Headline())
	}
	want := []string{
		`f:1:1: error: unknown key "nane" in the file [unknown-key]`,
		`f:2:7: error: text must be text, not a list [wrong-type]`,
		`f:3:7: error: flag must be true or false, not "yes" [wrong-type]`,
		`f:4:8: error: count must be a whole number, not "1.5" [wrong-type]`,
		`f:5:7: error: rate must be a number, not "fast" [wrong-type]`,
		`f:6:7: error: list must be a list, not "a" [wrong-type]`,
		`f:7:6: error: map must be a mapping, not "b" [wrong-type]`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWithin(t *testing.T) {
	for text, want := range map[string]string{
		"v: é + X":              "1:8",
		"v: 'it''s X'":          "1:11",
		`v: "a \"b\" X"`:        "1:13",
		"v: a\n  b X":           "2:5",
		"v: >- # c\n  a\n  b X": "3:5",
		"v: &a a X":             "1:9",
	} {
		doc := mustParse(t, text)
		n := doc.Root.Content[1]
		at := doc.Within(n, utf8.RuneCountInString(n.Value)-1)
		if got := fmt.Sprintf("%d:%d", at.Line, at.Column); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range badDocuments {
		if len(c.text) < 1000 {
			f.Add([]byte(c.text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, found := Parse("f", data)
		if doc == nil {
			if !found.Invalid() {
				t.Fatal("no document and no error")
			}
			return
		}
		var walk func(*yaml.Node)
		walk = func(n *yaml.Node) {
			if n.Kind == yaml.AliasNode {
				t.Fatal("an alias is left")
			}
			for _, child := range n.Content {
				walk(child)
			}
		}
		walk(doc.Root)
		value.JSON(doc.Value(doc.Root))
	})
}
