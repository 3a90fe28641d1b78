package approvals

import (
	"fmt"
	"hash/crc32"
	"strings"

	"nmcp/internal/value"
)

// markLength is enough of a checksum, in hex digits, to tell a person what has changed. Whether a grant holds never rests on it.
const markLength = 3

// termParts are the parts of the terms that can change under a grant, in the order of their marks, which are stored.
var termParts = []struct {
	changed string
	of      func(Terms) string
}{
	{"the plan, its inputs or the site file", func(t Terms) string { return t.Basis }},
	{"the server's identity or address", func(t Terms) string { return t.Identity }},
	{"the server's profile", func(t Terms) string { return t.Profile }},
	{"the tool's input schema", func(t Terms) string { return t.Tool + t.Schema }},
	{"its arguments or their bounds", func(t Terms) string { return value.JSON([]any{t.exactArgs(), t.Within}) }},
	{"its undo", func(t Terms) string { return value.JSON(t.Undo) }},
}

// Marks has a few characters for each part of the terms.
func (t Terms) Marks() string {
	marks := make([]byte, 0, markLength*len(termParts))
	for _, part := range termParts {
		sum := crc32.ChecksumIEEE([]byte(part.of(t)))
		for digit := markLength - 1; digit >= 0; digit-- {
			marks = append(marks, "0123456789abcdef"[sum>>(4*digit)&0xf])
		}
	}
	return string(marks)
}

// WhyNot says what has changed since a grant was given that no longer covers the write.
func (g *Grant) WhyNot(w *Write) string {
	if g.Digest == w.Digest {
		return "its old value has changed since it was approved" + g.drift(w)
	}
	const noLonger = "it is no longer the call that was approved"
	if len(g.Marks) != len(w.Marks) {
		return noLonger
	}
	var changed []string
	for i := 0; i < len(w.Marks); i += markLength {
		if g.Marks[i:i+markLength] != w.Marks[i:i+markLength] {
			changed = append(changed, termParts[i/markLength].changed)
		}
	}
	if len(changed) == 0 {
		return noLonger
	}
	return noLonger + ", because of a change in " + strings.Join(changed, ", and in ")
}

// drift gives the first old value that differs. A grant of the first release, which has no marks, gives none.
func (g *Grant) drift(w *Write) string {
	for _, change := range w.Changes {
		if g.Marks == "" || !g.Drifted([]Change{change}) {
			continue
		}
		now := "a value that cannot be read"
		if change.Before.Set {
			now = value.Shorten(value.JSON(change.Before.Value), shownLength)
		}
		return fmt.Sprintf(", from %s to %s", value.Shorten(value.JSON(g.Before[change.Target]), shownLength), now)
	}
	return ""
}

const shownLength = 100
