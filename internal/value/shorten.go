package value

import "unicode/utf8"

// Cut returns the first limit characters of text, and how many characters it
// left out. It never splits a character.
func Cut(text string, limit int) (head string, omitted int) {
	for offset := range text {
		if limit <= 0 {
			return text[:offset], utf8.RuneCountInString(text[offset:])
		}
		limit--
	}
	return text, 0
}

// Shorten is Cut with an ellipsis in place of what was left out.
func Shorten(text string, limit int) string {
	if head, omitted := Cut(text, limit); omitted > 0 {
		return head + "…"
	}
	return text
}
