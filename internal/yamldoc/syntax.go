package yamldoc

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	// valueStart matches a block line up to its value: indentation, dashes and a key.
	valueStart = regexp.MustCompile(`^\s*(- +)*([\w.$/-]+: +)?`)
	gluedKey   = regexp.MustCompile(`^\s*(- +)*[\w-]+:\S`)
)

// failure is where yaml.v3 gave up, and the start of what it was reading.
type failure struct {
	problem     string
	at, context *yaml.Node
}

// failureOf reads the marks that yaml.v3 keeps to itself: its message has no
// column, and often the line of the enclosing mapping instead of the fault's.
// The library is frozen, and the tests of positions hold these field names.
func failureOf(decoder *yaml.Decoder, err error) failure {
	mark := func(of reflect.Value, name string) *yaml.Node {
		m := of.FieldByName(name)
		return place(int(m.FieldByName("line").Int())+1, int(m.FieldByName("column").Int())+1)
	}
	outer := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	inner := outer.FieldByName("parser")
	f := failure{errorPrefix.ReplaceAllString(err.Error(), ""), mark(inner, "problem_mark"), mark(inner, "context_mark")}
	if f.is("unknown anchor") {
		f.at = mark(outer.FieldByName("event"), "start_mark")
	}
	return f
}

func (f failure) is(problem string) bool { return strings.Contains(f.problem, problem) }

func (d *Doc) syntax(at *yaml.Node, hint, format string, args ...any) {
	d.Errorf(at, "yaml-syntax", hint, format, args...)
}

// explain reports a syntax error by its likely cause.
func (d *Doc) explain(f failure) {
	line := d.line(f.at.Line)
	value, valueAt := d.valueOn(f.at.Line)
	switch indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; {
	case f.is("exceeded max depth"):
		d.tooDeep(f.context)
	case f.is("unknown anchor"):
		d.Errorf(f.at, "yaml-alias", quoteHint(string(d.from(f.at))), "a value that starts with * is an alias, and no anchor has this name")
	case strings.HasPrefix(line, "```"):
		d.syntax(place(f.at.Line, 1), "remove the lines that start with ```", "this is a Markdown fence, not YAML")
	case d.noBreakSpace(f.context.Line), d.noBreakSpace(f.at.Line), d.noBreakSpace(f.at.Line - 1):
	case strings.HasPrefix(value, "!"):
		d.tagged(valueAt, value)
	case f.is("unexpected end of stream"), f.is("unexpected document indicator"):
		d.unclosedQuote(f.context)
	case f.is("escape"), f.is("hexdecimal"):
		d.syntax(f.at, `write \\ for a backslash, or use single quotes`, "a backslash inside double quotes starts an escape, and this one is not valid")
	case f.is("expected ',' or"):
		d.explainFlow(f)
	case f.is("tab character"), strings.Contains(indent, "\t"):
		d.syntax(place(f.at.Line, strings.Index(line, "\t")+1), "indent with spaces", "a tab cannot indent YAML")
	case f.is("could not find expected ':'"):
		d.missingColon(f.context)
	case f.is("expected node content") && f.at.Line >= len(d.lines):
		d.syntax(d.lastCharacter(), "close the [ or {", "the file ends inside brackets")
	default:
		d.explainBlock(f, value, valueAt)
	}
}

func (d *Doc) explainFlow(f failure) {
	brackets := "[]"
	if f.is("'}'") {
		brackets = "{}"
	}
	before := place(f.at.Line, f.at.Column-1)
	switch {
	case f.at.Column > 1 && strings.HasPrefix(string(d.from(before)), "${"):
		d.syntax(before, `put it in quotes, as in "${{ x }}" or "${NAME}", or write each entry on a line of its own without the brackets`,
			"an unquoted ${ cannot stand inside %c %c", brackets[0], brackets[1])
	case f.at.Line == f.context.Line || d.closes(f.context, brackets):
		d.syntax(f.at, "separate entries with commas, and quote text that holds any of , : ? [ ] { }", "expected a comma or %c here", brackets[1])
	default:
		d.syntax(f.context, fmt.Sprintf("add the missing %c, and quote text that holds a #", brackets[1]), "this %c is never closed", brackets[0])
	}
}

// closes reports whether the bracket at a position has a partner further on.
func (d *Doc) closes(open *yaml.Node, brackets string) bool {
	depth := 0
	for at := *open; at.Line <= len(d.lines); at.Line, at.Column = at.Line+1, 1 {
		rest, _, _ := strings.Cut(string(d.from(&at)), " #")
		depth += strings.Count(rest, brackets[:1]) - strings.Count(rest, brackets[1:])
		if depth <= 0 {
			return true
		}
	}
	return false
}

func (d *Doc) explainBlock(f failure, value string, valueAt *yaml.Node) {
	above := f.at.Line - 1
	for above > 1 && strings.TrimSpace(d.line(above)) == "" {
		above--
	}
	inValue := f.at.Column > valueAt.Column
	switch open := d.openQuoteAbove(f.at.Line); {
	case open != nil:
		d.unclosedQuote(open)
	case f.is("mapping values") && inValue:
		d.syntax(f.at, quoteHint(value), `": " inside an unquoted value would start a mapping`)
	case f.is("mapping values") && gluedKey.MatchString(d.line(above)):
		_, at := d.valueOn(above)
		d.missingColon(at)
	case f.is("cannot start any token"), f.is("expected alphabetic"), f.is("expected comment"), f.is("not allowed") && f.at.Column == valueAt.Column:
		d.syntax(valueAt, quoteHint(value), "an unquoted value cannot start with %.1q", value)
	case inValue && strings.ContainsAny(value[:min(1, len(value))], `"'[{`):
		d.syntax(f.at, quoteHint(value), "the value goes on after its closing quote or bracket")
	case f.is("mapping values"), f.is("expected key"), f.is("expected '-'"), f.is("<document start>"):
		indent := len(d.line(f.at.Line)) - len(strings.TrimLeft(d.line(f.at.Line), " "))
		d.syntax(place(f.at.Line, indent+1), "line it up with the keys or dashes that it belongs with", "this line is not indented to fit the lines above it")
	default:
		d.syntax(f.at, "", "this is not valid YAML: %s", f.problem)
	}
}

// openQuoteAbove finds a quote that was left open, and so ran on to a quote on the given line.
func (d *Doc) openQuoteAbove(line int) *yaml.Node {
	for above := line - 1; above >= 1; above-- {
		if !strings.ContainsAny(d.line(above), `"'`) {
			continue
		}
		value, at := d.valueOn(above)
		for _, quote := range []string{`"`, `'`} {
			if strings.HasPrefix(value, quote) && strings.Count(value, quote) == 1 && strings.Contains(d.line(line), quote) {
				return at
			}
		}
	}
	return nil
}

func (d *Doc) unclosedQuote(at *yaml.Node) {
	d.syntax(at, "add the closing quote", "this quote is never closed")
}

func (d *Doc) missingColon(at *yaml.Node) {
	d.syntax(at, `write "key: value", with a space after the colon, or indent the line if it continues the one above`, "expected a key and a colon here")
}

// valueOn returns what follows the dashes and key of a line, and its place.
func (d *Doc) valueOn(number int) (string, *yaml.Node) {
	line := d.line(number)
	start := len(valueStart.FindString(line))
	return strings.TrimSpace(line[start:]), place(number, start+1)
}

func (d *Doc) lastCharacter() *yaml.Node {
	number := len(d.lines)
	for number > 1 && strings.TrimSpace(d.line(number)) == "" {
		number--
	}
	return place(number, len([]rune(strings.TrimRight(d.line(number), " \t"))))
}

// quoteHint shows a value as it should have been written.
func quoteHint(value string) string {
	const longest = 120
	if len(value) > longest {
		return "put the whole value in single quotes"
	}
	return "put the whole value in quotes: '" + strings.ReplaceAll(value, "'", "''") + "'"
}
