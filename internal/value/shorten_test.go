package value

import "testing"

func TestTextIsCutOnWholeCharacters(t *testing.T) {
	for _, c := range []struct {
		text    string
		limit   int
		head    string
		omitted int
		short   string
	}{
		{"", 0, "", 0, ""},
		{"72°F", 4, "72°F", 0, "72°F"},
		{"72°F", 3, "72°", 1, "72°…"},
		{"空調機一号", 2, "空調", 3, "空調…"},
		{"on", 0, "", 2, "…"},
	} {
		if head, omitted := Cut(c.text, c.limit); head != c.head || omitted != c.omitted {
			t.Errorf("Cut(%q, %d) = %q, %d; want %q, %d", c.text, c.limit, head, omitted, c.head, c.omitted)
		}
		if short := Shorten(c.text, c.limit); short != c.short {
			t.Errorf("Shorten(%q, %d) = %q; want %q", c.text, c.limit, short, c.short)
		}
	}
}
