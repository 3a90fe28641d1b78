package table

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// trim also takes off the invisible characters that pasting leaves behind.
func trim(text string) string {
	return strings.TrimFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) })
}

// key is the same for Max Flow, MAX_FLOW and maxFlow.
func key(text string) string { return strings.Join(words(text), "") }

func quote(text string) string {
	return fmt.Sprintf("%q", value.Shorten(text, 60))
}

func quoteAll(texts []string) string {
	const most = 12
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, quote(text))
	}
	if len(texts) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

func isUnit(text string) bool {
	const longest = 12
	if len(text) > longest || text == "" {
		return false
	}
	_, ok := expression.Convert(1, text, text)
	return ok
}

func sameUnit(a, b string) bool {
	if strings.EqualFold(a, b) {
		return true
	}
	converted, ok := expression.Convert(1, a, b)
	one, _ := value.Float(converted)
	return ok && one == 1
}

var (
	bracketed = regexp.MustCompile(`^(.*?)\s*[(\[]\s*([^()\[\]]+?)\s*[)\]]$`)
	lastWord  = regexp.MustCompile(`^(?:(.*?)(?:\s+in)?[\s,_]+)?([^\s,_]+)$`)
)

// cutUnit takes the unit off a header such as "Max flow (cfm)" or "MAX CFM".
func cutUnit(header string) (name, unit string) {
	if parts := bracketed.FindStringSubmatch(header); parts != nil && isUnit(parts[2]) {
		return parts[1], parts[2]
	}
	// Without brackets, "Water In" and "Phase C" have no unit.
	if parts := lastWord.FindStringSubmatch(header); parts != nil && isUnit(parts[2]) && (len(parts[2]) > 1 || parts[2] == "%") && key(parts[2]) != "in" {
		return parts[1], parts[2]
	}
	return header, ""
}
