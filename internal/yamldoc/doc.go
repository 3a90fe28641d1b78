// Package yamldoc reads plans, profiles, configuration and input files as
// YAML trees that keep their positions, and refuses what YAML would silently
// damage. A tree holds no alias, merge key, duplicate key or non-scalar key.
//
// The codes of its diagnostics are stable:
//
//	too-large        the file is over MaxSize
//	too-deep         nesting is over MaxDepth
//	encoding         invalid UTF-8, a control character, or a no-break space used as layout
//	yaml-syntax      the text is not YAML
//	yaml-tag         a value starts with !, which YAML would drop
//	yaml-comment     a # cuts a value short
//	yaml-alias       an alias or merge key is unknown, circular, misplaced or expands too far
//	second-document  the file goes on after ---
//	duplicate-key    a mapping has a key twice
//	unknown-key      a mapping has a key that it does not take
//	wrong-type       a value or key is of the wrong kind
package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	unicodetext "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
)

// Limits of a document. MaxDepth leaves room for data inside a plan's 32 nested blocks.
const (
	MaxSize  = 4 << 20
	MaxDepth = 200
)

// longestSource keeps many faults on one huge line from each carrying that line.
const longestSource = 16 << 10

// lineBreak is what yaml.v3 counts as the end of a line.
var lineBreak = regexp.MustCompile("\r\n|[\n\r\u0085\u2028\u2029]")

// Doc is a parsed file and the faults found in it so far.
type Doc struct {
	// Root is the top value, which is null in an empty file. An alias is the
	// very node that it names, so a node can appear twice.
	Root *yaml.Node

	name  string
	lines []string
	runes map[int][]rune
	diags diag.List
}

// Decode turns a file's bytes into text, reading UTF-8 or UTF-16 as its byte
// order mark says. Invalid UTF-8 is an error, returned beside the text.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicodetext.BOMOverride(transform.Nop), data)
	if err == nil && !utf8.Valid(decoded) {
		err = errors.New("the file is not valid UTF-8; save it as UTF-8")
	}
	return string(decoded), err
}

// Parse reads one YAML or JSON document. The Doc is nil if nothing could be
// read. Otherwise its Diagnostics start with the faults returned here.
func Parse(name string, data []byte) (*Doc, diag.List) {
	d := &Doc{name: name, runes: map[int][]rune{}}
	if len(data) > MaxSize {
		d.Errorf(nil, "too-large", "split it, or pass large data as an input", "the file is over the limit of %d MiB", MaxSize>>20)
		return nil, d.diags
	}
	text, _ := Decode(data) // checkCharacters reports the same fault, with its place
	d.lines = lineBreak.Split(text, -1)
	if !d.checkCharacters() || !d.decode(withoutJSONEscapes(text)) || !d.clean() {
		return nil, d.Diagnostics()
	}
	return d, d.Diagnostics()
}

func (d *Doc) checkCharacters() bool {
	for i, line := range d.lines {
		column := 0
		for offset, r := range line {
			column++
			switch {
			case r == utf8.RuneError && !strings.HasPrefix(line[offset:], "\uFFFD"):
				d.Errorf(place(i+1, column), "encoding", "save the file as UTF-8", "byte 0x%02X is not valid UTF-8", line[offset])
			case r == 0:
				d.Errorf(place(i+1, column), "encoding", "save the file as UTF-8", "the file has a NUL byte: it is binary, or UTF-16 with no byte order mark")
			case unicode.IsControl(r) && r != '\t', r == 0xFFFE, r == 0xFFFF:
				d.Errorf(place(i+1, column), "encoding", fmt.Sprintf(`remove it, or write \u%04X inside double quotes`, r), "control character %U cannot stand in YAML", r)
			default:
				continue
			}
			return false
		}
	}
	return true
}

func (d *Doc) decode(text string) bool {
	d.Root = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return true
		case err != nil:
			d.explain(failureOf(decoder, err))
			return false
		case first:
			d.Root = document.Content[0]
		case !IsNull(document.Content[0]):
			d.Errorf(&document, "second-document", "remove the --- or move what follows to a file of its own", "a second document starts here, and would be ignored")
			return true
		}
	}
}

// Errorf records an error at a node, or for the whole file if at is nil.
func (d *Doc) Errorf(at *yaml.Node, code, hint, format string, args ...any) {
	d.record(diag.Error, at, code, hint, fmt.Sprintf(format, args...))
}

// Warnf records a warning, as Errorf does an error.
func (d *Doc) Warnf(at *yaml.Node, code, hint, format string, args ...any) {
	d.record(diag.Warning, at, code, hint, fmt.Sprintf(format, args...))
}

func (d *Doc) record(severity diag.Severity, at *yaml.Node, code, hint, message string) {
	problem := diag.Diagnostic{File: d.name, Code: code, Severity: severity, Message: message, Hint: hint}
	if at != nil {
		problem.Line, problem.Column = at.Line, at.Column
		if source := d.line(at.Line); len(source) <= longestSource {
			problem.Source = strings.ToValidUTF8(source, "\uFFFD")
		}
	}
	d.diags = append(d.diags, problem)
}

// Diagnostics returns every fault so far, Parse's included, sorted and each once.
func (d *Doc) Diagnostics() diag.List { return d.diags.Sorted() }
