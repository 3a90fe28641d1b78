package yamldoc

import (
	"unicode"

	"gopkg.in/yaml.v3"
)

// place is a node that only marks a position.
func place(line, column int) *yaml.Node { return &yaml.Node{Line: line, Column: column} }

func (d *Doc) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

// from returns the rest of a line, starting at a position.
func (d *Doc) from(at *yaml.Node) []rune {
	runes, known := d.runes[at.Line]
	if !known {
		runes = []rune(d.line(at.Line))
		d.runes[at.Line] = runes
	}
	return runes[min(max(at.Column-1, 0), len(runes)):]
}

// Within returns the place in the file of the character that is offset
// characters into a scalar's value, for Errorf. Where escapes hide that
// place, it returns the scalar.
func (d *Doc) Within(n *yaml.Node, offset int) *yaml.Node {
	if n == nil || n.Kind != yaml.ScalarNode {
		return n
	}
	next, found := *place(n.Line, n.Column), n
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		next.Line, next.Column = n.Line+1, 1
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		next.Column++
	case n.Anchor != "":
		next.Column += len("&") + len(n.Anchor)
	}
	var index, line, column int
	for _, r := range n.Value {
		index++
		if unicode.IsSpace(r) {
			continue
		}
		if !d.seek(&next, r) {
			return n
		}
		line, column = next.Line, next.Column
		next.Column++
		if index > offset {
			break
		}
	}
	if line > 0 {
		found = place(line, column)
	}
	return found
}

// seek moves a position to the next r, over white space and at most one escape.
func (d *Doc) seek(at *yaml.Node, r rune) bool {
	const longestEscape = 4
	for skipped := 0; skipped <= longestEscape && at.Line <= len(d.lines); {
		rest := d.from(at)
		switch {
		case len(rest) == 0:
			at.Line, at.Column = at.Line+1, 1
			continue
		case rest[0] == r:
			return true
		case !unicode.IsSpace(rest[0]):
			skipped++
		}
		at.Column++
	}
	return false
}
