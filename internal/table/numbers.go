package table

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// The decimal marks.
const (
	point = "point"
	comma = "comma"
)

var (
	quantity = regexp.MustCompile(`^([-+−–]?)([.,]?\d(?:[\d.,'’ \x{a0}\x{202f}\x{2009}]*\d)?)\.?([eE][-+]?\d+)?[\s\x{a0}\x{202f}]*(.*)$`)
	spacing  = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
	twoWays  = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	numerals = map[string]*regexp.Regexp{
		point: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,2}( \d{3})+)(\.\d+)?$`),
		comma: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}( \d{3})+)(,\d+)?$`),
	}
	plainly = map[string]*strings.Replacer{point: strings.NewReplacer(",", "", " ", ""), comma: strings.NewReplacer(".", "", " ", "", ",", ".")}
	// otherUnit is a unit that cannot be converted, such as V or rpm. The 1st of 1st Floor is none.
	otherUnit   = regexp.MustCompile(`(?i)^(v|vac|vdc|ma|amps?|hz|rpm|s|sec|min|h|hrs?|db|")$`)
	leadingZero = regexp.MustCompile(`^(0\d|\+)`)
)

// amount is a cell read as a number, in each of the ways that it can be.
type amount struct {
	withPoint, withComma any
	unit                 string
}

func (a amount) with(mark string) any {
	if mark == comma {
		return a.withComma
	}
	return a.withPoint
}

// requiredMark is the decimal mark that the number has to have, if it can have only one.
func (a amount) requiredMark() string {
	switch {
	case a.withComma == nil:
		return point
	case a.withPoint == nil:
		return comma
	}
	return ""
}

func isAmount(c cell) bool {
	_, ok := readAmount(c)
	return ok
}

func readAmount(c cell) (a amount, ok bool) {
	const longest = 64
	if c.date != "" || c.number == "" && len(c.text) > longest {
		return a, false
	}
	if c.number == "" && len(c.text) < 16 && c.text != "" && strings.Trim(c.text, "0123456789") == "" {
		c.number = c.text // most cells, and the same in any language
	}
	if c.number != "" && c.number == c.text {
		v := number(c.number)
		return amount{withPoint: v, withComma: v}, v != nil
	}
	parts := quantity.FindStringSubmatch(width.Fold.String(c.text))
	if parts != nil && (otherUnit.MatchString(parts[4]) || isUnit(parts[4])) {
		a.unit = parts[4]
	}
	if c.number != "" {
		a.withPoint, a.withComma = number(c.number), number(c.number)
		return a, a.withPoint != nil
	}
	if parts == nil || parts[4] != a.unit {
		return a, false
	}
	sign, digits := "", spacing.Replace(parts[2])
	if parts[1] != "" && parts[1] != "+" {
		sign = "-"
	}
	read := func(mark string) any {
		if !numerals[mark].MatchString(digits) {
			return nil
		}
		return number(sign + plainly[mark].Replace(digits) + parts[3])
	}
	a.withPoint, a.withComma = read(point), read(comma)
	return a, a.withPoint != nil || a.withComma != nil
}

func number(text string) any {
	v, err := value.Normalize(json.Number(text))
	if err != nil {
		return nil
	}
	return v
}

// inferDecimals finds each column's decimal mark from its own numbers, or else from those of the other columns.
func (r *reader) inferDecimals(columns []*column, rows []row) {
	inFile := map[string]bool{}
	for _, c := range columns {
		c.decimal = r.Decimal
		if r.Decimal != "" || !c.isNumeric() {
			continue
		}
		var first row
		for _, line := range rows {
			a, ok := readAmount(line.at(c.index))
			if !ok || a.requiredMark() == "" || a.requiredMark() == c.decimal {
				continue
			}
			if c.decimal != "" {
				r.fail(place{line.number, c.index + 1}, "ambiguous", "write them alike, and say which is meant with --decimal comma or --decimal point",
					"%s has %s, with a decimal %s, but row %d has %s", c, quote(line.at(c.index).text), a.requiredMark(), first.number, quote(first.at(c.index).text))
				break
			}
			c.decimal = a.requiredMark()
			first = line
			inFile[c.decimal] = true
		}
	}
	for _, c := range columns {
		if len(inFile) == 1 {
			c.decimal = cmp.Or(c.decimal, sortedKeys(inFile)[0])
		}
	}
}

// numberIn settles a cell's decimal mark and unit. It gives nil after a fault.
func (r *reader) numberIn(c *column, at place, text string, a amount) any {
	const hint = "say which with --decimal comma or --decimal point"
	v := a.with(cmp.Or(c.decimal, a.requiredMark()))
	switch {
	case v == nil && r.Decimal != "":
		r.fail(at, "bad-row", "correct the cell, or --decimal", "%s has %s, which is not a number with a decimal %s", c, quote(text), c.decimal)
		return nil
	case v == nil:
		return nil // inferDecimals has said why
	case c.decimal != "" || a.requiredMark() != "" || a.withPoint == a.withComma:
	case r.delimiter != ',':
		r.fail(at, "ambiguous", hint, "%s has %s, which could be %s or %s", c, quote(text), value.Text(a.withPoint), value.Text(a.withComma))
		return nil
	case strings.Contains(text, ",") && !c.warned:
		// Spreadsheets that write a decimal comma separate with semicolons.
		c.warned = true
		r.warn(at, "assumed", "if the comma is a decimal mark, add --decimal comma", "%s has %s, which is read as %s", c, quote(text), value.Text(v))
	}
	return r.inColumnsUnit(c, at, text, v, cmp.Or(a.unit, c.stated))
}

// inColumnsUnit converts to the unit that the schema asks for, or else to the header's.
func (r *reader) inColumnsUnit(c *column, at place, text string, v any, unit string) any {
	c.unit = cmp.Or(c.unit, c.field.unit, c.stated, unit)
	if unit == "" || sameUnit(unit, c.unit) {
		return v
	}
	converted, ok := expression.Convert(v, unit, c.unit)
	if !ok || c.field.unit == "" && c.stated == "" {
		r.fail(at, "bad-row", "give the whole column in one unit", "%s has %s in %s, where %s is wanted", c, quote(text), unit, c.unit)
		return nil
	}
	if !c.converted {
		c.converted = true
		r.warn(at, "assumed", "", "%s is converted from %s to %s: %s is read as %s", c, unit, c.unit, quote(text), value.Text(converted))
	}
	return converted
}
