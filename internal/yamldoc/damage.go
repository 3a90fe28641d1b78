package yamldoc

import (
	"regexp"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// openString matches a value that ends inside a string of an expression.
var openString = regexp.MustCompile(`[\s(\[,=](["'])[^"']*$`)

// falseLayout matches a line up to a no-break space that stands where YAML needs a space.
var falseLayout = regexp.MustCompile(`^[ -]*(?:[\w.-]+:)?\x{a0}`)

// noBreakSpace reports, and says whether, a line was laid out by a web page or word processor.
func (d *Doc) noBreakSpace(line int) bool {
	layout := falseLayout.FindString(d.line(line))
	if layout != "" {
		d.Errorf(place(line, len([]rune(layout))), "encoding", "type an ordinary space; this one comes with text copied from a web page",
			"a no-break space (U+00A0) is not a space in YAML")
	}
	return layout != ""
}

// checkDamage reports a value of which YAML dropped a part. It then puts the
// part back, so that later checks add no faults that only follow from this one.
func (d *Doc) checkDamage(n *yaml.Node) {
	rest := d.from(n)
	switch tagged := n.Style&yaml.TaggedStyle != 0; {
	case tagged && n.Tag == "!!str" && n.Kind == yaml.ScalarNode:
	case tagged, n.Kind == yaml.ScalarNode && len(rest) > 0 && rest[0] == '!':
		value := strings.TrimSpace(string(rest[:min(len(rest), longestSource)]))
		d.tagged(n, value)
		if n.Kind == yaml.ScalarNode {
			n.Value = value
			n.Tag, n.Style = "!!str", 0
		}
	case n.Kind != yaml.ScalarNode || n.Style != 0:
	case strings.Contains(n.Value, "\u00a0") && d.noBreakSpace(n.Line):
	case n.Anchor != "" && n.Value == "":
		d.Errorf(n, "yaml-alias", quoteHint("&"+n.Anchor), "a value that starts with & is an anchor, and would be read as nothing")
	default:
		d.checkComment(n)
	}
}

func (d *Doc) tagged(at *yaml.Node, value string) {
	d.Errorf(at, "yaml-tag", `in a condition write "not" for "!", or `+quoteHint(value), "a value that starts with ! is a YAML tag, and would lose its first word")
}

func (d *Doc) checkComment(n *yaml.Node) {
	end := place(n.Line, n.Column)
	if n.Value != "" {
		end = d.Within(n, len(n.Value))
		end = place(end.Line, end.Column+1)
	}
	rest, gap := d.from(end), 0
	for gap < len(rest) && unicode.IsSpace(rest[gap]) {
		gap++
	}
	if gap == 0 || gap == len(rest) || rest[gap] != '#' {
		return
	}
	comment := strings.TrimSpace(string(rest[gap+1:]))
	glued := gap == 1 && comment != "" && !unicode.IsSpace(rest[gap+1]) && rest[gap+1] != '#'
	_, isText := coreScalar(n.Value).(string)
	if glued && (isText || n.Value == "") || closedBy(n.Value, comment) {
		n.Value, n.Tag = strings.TrimSpace(n.Value+string(rest)), "!!str"
		d.Errorf(place(end.Line, end.Column+gap), "yaml-comment", quoteHint(n.Value)+`; for a comment, put a space after the #`,
			`" #" starts a YAML comment, which would cut this value short`)
	}
}

// closedBy reports whether a comment closes a bracket or string that the value left open.
func closedBy(value, comment string) bool {
	for _, pair := range []string{"()", "[]", "{}"} {
		if strings.Count(value, pair[:1]) > strings.Count(value, pair[1:]) && strings.Contains(comment, pair[1:]) {
			return true
		}
	}
	open := openString.FindStringSubmatch(value)
	return open != nil && strings.Count(value, open[1])%2 == 1 && strings.Contains(comment, open[1])
}
