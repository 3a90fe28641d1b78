package secret

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// shortLength is the length below which any secret may turn up by chance.
	shortLength = 8
	// wordLength is the same for one of letters alone, such as postgres.
	wordLength = 12
)

// Common reports whether a secret is so short or plain that other data may spell it by chance.
func Common(secret string) bool {
	return len(secret) < shortLength || len(secret) < wordLength && strings.TrimFunc(secret, unicode.IsLetter) == ""
}

func numeric(secret string) bool { return strings.Trim(secret, "0123456789") == "" }

// Hide puts *** for each of the secrets in text.
func Hide(text string, secrets []string) string {
	return replace(text, secrets, func(string, string) string { return masked })
}

// occurrence is where text spells a secret, or has a reference or a mark if secret is empty.
type occurrence struct {
	start, end int
	secret     string
}

// replace swaps each spelling of a secret for what with gives. References and marks stay whole.
func replace(text string, secrets []string, with func(secret, spelling string) string) string {
	var found []occurrence
	for _, secret := range secrets {
		found = append(found, find(text, secret)...)
	}
	if len(found) == 0 {
		return text
	}
	for _, at := range hidden.FindAllStringIndex(text, -1) {
		found = append(found, occurrence{start: at[0], end: at[1]})
	}
	// The longest goes first, in case one secret begins another.
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, at := range found {
		if at.start < done {
			continue
		}
		spelling := text[at.start:at.end]
		if at.secret != "" {
			spelling = with(at.secret, spelling)
		}
		out.WriteString(text[done:at.start] + spelling)
		done = at.end
	}
	return out.String() + text[done:]
}

// find lists where text spells a secret: as it is, or with the escapes of JSON or of a URL.
func find(text, secret string) (found []occurrence) {
	if secret == "" || len(text) < len(secret) || !strings.Contains(text, secret) && !strings.ContainsAny(text, `\%+`) {
		return nil
	}
	mustStandAlone := Common(secret) || numeric(secret)
	for start := 0; start < len(text); start++ {
		if first := text[start]; first != secret[0] && first != '\\' && first != '%' {
			continue
		}
		length, spelt := spells(text[start:], secret)
		end := start + length
		if spelt && (!mustStandAlone || standsAlone(text[:start], secret, text[end:])) {
			found = append(found, occurrence{start, end, secret})
			start = end - 1
		}
	}
	return found
}

// spells reports whether text begins with a spelling of secret, and how long that is.
func spells(text, secret string) (length int, ok bool) {
	if secret == "" || text == "" {
		return 0, secret == ""
	}
	r, size := utf8.DecodeRuneInString(secret)
	for _, taken := range spellingsAt(text, secret[:size], r) {
		if rest, ok := spells(text[taken:], secret[size:]); ok {
			return taken + rest, true
		}
	}
	return 0, false
}

var shortEscapes = map[rune]string{'"': `"`, '\'': `'`, '\\': `\`, '/': "/", '\b': "b", '\f': "f", '\n': "n", '\r': "r", '\t': "t"}

// spellingsAt gives the lengths of the spellings of one character with which text begins.
func spellingsAt(text, character string, r rune) (lengths []int) {
	var escaped []string
	switch text[0] {
	case '%':
		escaped = []string{"%" + strings.ReplaceAll(fmt.Sprintf("% x", character), " ", "%")}
	case '\\':
		once := []string{""}
		for _, unit := range utf16.AppendRune(nil, r) {
			once[0] += fmt.Sprintf(`\u%04x`, unit)
		}
		if letter, has := shortEscapes[r]; has {
			once = append(once, `\`+letter)
		}
		// JSON inside a JSON string is escaped twice.
		for _, form := range once {
			doubled := strings.ReplaceAll(form, `\`, `\\`)
			escaped = append(escaped, `\\\`+form[1:], doubled, form)
		}
	}
	for _, form := range escaped {
		if len(text) >= len(form) && strings.EqualFold(text[:len(form)], form) {
			lengths = append(lengths, len(form))
		}
	}
	if strings.HasPrefix(text, character) || r == ' ' && text[0] == '+' {
		lengths = append(lengths, len(character))
	}
	return lengths
}

// standsAlone reports whether a secret is a word or number of its own, and not part of a longer one.
func standsAlone(before, secret, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if endsInEscape(before) {
		previous = ' '
	}
	if numeric(secret) {
		// A point or a hyphen between digits makes one decimal or date of them.
		joinedBefore := strings.ContainsRune(".-", previous) && len(before) > 1 && numeric(before[len(before)-2:len(before)-1])
		joinedAfter := strings.ContainsRune(".-", next) && len(after) > 1 && numeric(after[1:2])
		if joinedBefore || joinedAfter {
			return false
		}
	}
	first, _ := utf8.DecodeRuneInString(secret)
	last, _ := utf8.DecodeLastRuneInString(secret)
	continuesBefore := inWord(previous) && inWord(first)
	continuesAfter := inWord(last) && inWord(next)
	return !continuesBefore && !continuesAfter
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// endsInEscape reports whether text ends as \n, %20 or \u0022 does.
func endsInEscape(text string) bool {
	for opener, length := range map[string]int{`\`: 2, `%`: 3, `\u`: 6} {
		if len(text) >= length && strings.HasPrefix(text[len(text)-length:], opener) {
			return true
		}
	}
	return false
}
