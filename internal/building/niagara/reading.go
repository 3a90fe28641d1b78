package niagara

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// Reading is a value as a station prints it: 85.0 % {overridden} @ 8 bac=8.
// A history record has its trend flags before the status: 71.99 { } {ok}.
type Reading struct {
	expression.Reading
	Unit  string
	Flags []string // the status, such as ok, stale or overridden
	// level is the priority level in control, or nil.
	level any
	// facets is the text after the status and level.
	facets string
	// unreadable is set if the text shows no value, not even an empty one.
	unreadable bool
}

// good reports whether there is a value that can be relied on.
func (r Reading) good() bool {
	return r.Value != nil && !r.unreadable && !r.Ambiguous && r.Doubt == ""
}

var (
	// Its groups are the trend flags, the status, the level, and the status's facets.
	statusText  = regexp.MustCompile(`^(?:\{([\pL,| ]*)\}\s*)?\{([\pL,| ]*)\}(?:\s*@\s*(\d{1,2}|def)\b)?\s*(\w+=.*|[^@{}\s][^{}]*)?$`)
	reliability = regexp.MustCompile(`(?i)\breliability=(no[ _-]?fault[ _-]?detected|[^\s,]*)`)

	// A flag that is not listed casts doubt, so one in another language does too.
	harmlessFlags = []string{"ok", "overridden", "alarm", "unackedalarm"}
	// What nMCP or Niagara prints in place of a value.
	placeholders = []string{"", "unavailable", "***", "nan", "+inf", "-inf", "inf"}
)

// ParseReading splits the text of a point into its parts.
func ParseReading(text string) Reading {
	var r Reading
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "{}") {
		text = r.readStatus(text)
	}
	isEmpty := text == "-" || text == "null"
	switch {
	case r.unreadable, slices.Contains(r.Flags, "null"), isEmpty:
	case slices.Contains(placeholders, strings.ToLower(text)):
		// A status with no value, as a device has, still tells something.
		r.unreadable = len(r.Flags) == 0
		if !r.unreadable {
			r.Value = text
		}
		r.Doubt = cmp.Or(r.Doubt, "it shows no value")
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		r.Value = strings.EqualFold(text, "true")
	default:
		r.Value = text
		r.readQuantity(text)
	}
	return r
}

// readStatus takes in all that follows the value, and returns the value's own text.
func (r *Reading) readStatus(text string) string {
	brace, parts := findStatus(text)
	if parts == nil {
		r.unreadable = true
		return ""
	}
	trendFlags, status, level, facets := parts[1], parts[2], parts[3], parts[4]
	r.Flags, r.facets = words(status), facets
	if number, err := strconv.Atoi(level); err == nil {
		r.level = number
	}
	r.Doubt = doubtAbout(r.Flags, words(trendFlags), facets)
	return strings.TrimSpace(text[:brace])
}

// findStatus passes over any braces in a text value. It tries only a few, since each try reads to the end.
func findStatus(text string) (brace int, parts []string) {
	const tries = 8
	for range tries {
		next := strings.IndexByte(text[brace:], '{')
		if next < 0 {
			break
		}
		brace += next
		parts = statusText.FindStringSubmatch(text[brace:])
		if parts != nil {
			return brace, parts
		}
		brace++
	}
	return 0, nil
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
}

func doubtAbout(flags, trendFlags []string, facets string) string {
	for _, flag := range flags {
		if !slices.Contains(harmlessFlags, strings.ToLower(flag)) {
			return "its status is " + flag
		}
	}
	if len(flags) == 0 {
		return "its status is empty"
	}
	if slices.Contains(trendFlags, "hidden") {
		return "someone has hidden the record"
	}
	if !strings.Contains(facets, "=") {
		return ""
	}
	stated := reliability.FindStringSubmatch(facets)
	if stated != nil && strings.ToLower(strings.Join(words(stated[1]), "")) != "nofaultdetected" {
		return "its reliability is " + stated[1]
	}
	return ""
}

var (
	quantity     = regexp.MustCompile(`^([-+−]?)([\d.,]*\d)([eE][-+]?\d+)?([\s\x{a0}\x{202f}]*)(.*)$`)
	twoWays      = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	commaGroups  = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	decimalComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+$`)
	// A digit in a unit follows a letter, as in m3/h; "3 of 5" has no unit.
	unitLike = regexp.MustCompile(`^[\pL°%℃℉]([\pL°%²³/·. ()]|\pL\d)*$`)
)

func (r *Reading) readQuantity(text string) {
	const longest = 400 // the largest float has 309 digits
	if len(text) > longest {
		return
	}
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return
	}
	sign, digits, exponent, gap, unit := parts[1], parts[2], parts[3], parts[4], parts[5]
	// With no space before it, only a known unit will do: 1stFloor is a name.
	if unit != "" && !expression.IsUnit(unit) && (gap == "" || !unitLike.MatchString(unit)) {
		return
	}
	switch {
	case !strings.Contains(digits, ","):
	case twoWays.MatchString(digits):
		r.Ambiguous = true
		return
	case commaGroups.MatchString(digits):
		digits = strings.ReplaceAll(digits, ",", "")
	case decimalComma.MatchString(digits):
		digits = strings.Replace(strings.ReplaceAll(digits, ".", ""), ",", ".", 1)
	}
	if whole, fraction, _ := strings.Cut(digits, "."); whole != "" && strings.Trim(fraction, "0") == "" {
		digits = whole // keeps 9007199254740993.00 exact
	}
	if sign != "" && sign != "+" {
		digits = "-" + digits
	}
	if number, err := value.Normalize(json.Number(digits + exponent)); err == nil {
		r.Value, r.Unit = number, unit
	}
}

// TrustedValue is the value and unit of a point's text. The value is nil unless it can be relied on.
func TrustedValue(text string) (v any, unit string) {
	r := ParseReading(text)
	if !r.good() {
		return nil, r.Unit
	}
	return r.Value, r.Unit
}

// recordValue is TrustedValue for a history record.
func recordValue(text string) any {
	// Nearly every record is a plain numeral with nothing wrong, and a week has thousands.
	numeral := strings.TrimSuffix(text, " { } {ok}")
	if strings.Trim(numeral, "-.0123456789") == "" {
		if parsed, err := strconv.ParseFloat(numeral, 64); err == nil {
			return parsed
		}
	}
	v, _ := TrustedValue(text)
	return v
}

var facet = regexp.MustCompile(`(\w+)=(?:[a-zE]:)?(\{[^}]*\}|[^,|]*)`)

// ParseFacets reads a point's facets (its units, range and state names), as they
// are displayed or as they are stored: units=u:fahrenheit;°F;(K);…
func ParseFacets(text string) map[string]any {
	found := map[string]any{}
	for _, pair := range facet.FindAllStringSubmatch(text, -1) {
		name, setting := pair[1], strings.TrimSpace(pair[2])
		if parts := strings.Split(setting, ";"); name == "units" && len(parts) > 1 {
			setting = parts[1]
		}
		if name != "units" || setting != "null" && setting != "" {
			found[name] = setting
		}
	}
	return found
}
