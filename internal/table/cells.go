package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	noValue = regexp.MustCompile(`(?i)^([-–—−]*|t\.?b\.?[dc]\.?|n/a|n\.a\.)$`)
	// noNumber could be a name, so it is blank only where text is not wanted.
	noNumber   = regexp.MustCompile(`(?i)^(na|null|none|nan|\?+)$`)
	excelError = regexp.MustCompile(`^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|#{2,})$`)
	month      = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`
	madeDate   = regexp.MustCompile(`(?i)^(\d{1,2}-` + month + `|` + month + `-\d\d)$`)
	madeNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
	truths     = map[string]bool{
		"true": true, "yes": true, "y": true, "on": true, "1": true, "x": true, "✓": true, "✔": true,
		"false": false, "no": false, "n": false, "off": false, "0": false,
	}
)

func isBlank(c cell) bool {
	const longest = 12
	return len(c.text) <= longest && noValue.MatchString(c.text) && !c.uncalculated
}

func (c *column) takes(types ...string) bool {
	return slices.ContainsFunc(types, func(t string) bool { return slices.Contains(c.types, t) })
}

func (c *column) isNumeric() bool { return c.takes("number", "integer") }

func isTrueOrFalse(c cell) bool {
	return strings.EqualFold(c.text, "true") || strings.EqualFold(c.text, "false")
}

// isPlainAmount is false of what would lose something as a number: 007, +4412, and 12C, which is more likely a room.
func isPlainAmount(c cell) bool {
	const longestExact = 19
	a, ok := readAmount(c)
	touches := len(a.unit) == 1 && key(a.unit) != "" && !strings.HasSuffix(c.text, " "+a.unit)
	return ok && !leadingZero.MatchString(c.text) && !touches && (c.number != "" || len(c.text) < longestExact || strings.ContainsAny(c.text, ".,"))
}

// inferTypes gives a column of which the schema says nothing the one type that all of its cells have.
func (r *reader) inferTypes(c *column, rows []row) {
	c.types = c.field.types
	if c.types != nil {
		return
	}
	all := func(holds func(cell) bool) bool {
		return !slices.ContainsFunc(rows, func(line row) bool { return !isBlank(line.at(c.index)) && !holds(line.at(c.index)) })
	}
	switch {
	case all(isPlainAmount):
		c.types = []string{"number"}
	case all(isTrueOrFalse):
		c.types = []string{"boolean"}
	case all(func(one cell) bool { return one.date != "" }):
		c.types, c.field.format = []string{"string"}, "date"
	default:
		c.types = []string{"string"}
		r.warnOfStrays(c, rows)
	}
}

// warnOfStrays names the cell that keeps a column of mostly numbers from being read as numbers.
func (r *reader) warnOfStrays(c *column, rows []row) {
	var strays []row
	numbers := 0
	for _, line := range rows {
		if one := line.at(c.index); isAmount(one) && !leadingZero.MatchString(one.text) {
			numbers++
		} else if !isBlank(one) && !isAmount(one) {
			strays = append(strays, line)
		}
	}
	if len(strays) > 0 && numbers > len(strays) {
		r.warn(place{strays[0].number, c.index + 1}, "assumed", "correct the cell if the column is of numbers",
			"%s is read as text, since %s is not a number", c, quote(strays[0].at(c.index).text))
	}
}

// valueOf reads a cell that is not blank. It gives nil if the cell stands for no value, or after a fault.
func (r *reader) valueOf(c *column, at place, one cell) any {
	a, isNumber := amount{}, false
	if c.isNumeric() {
		a, isNumber = readAmount(one)
	}
	truth, isTruth := truths[strings.ToLower(one.text)]
	switch {
	case one.uncalculated:
		r.fail(at, "bad-row", "open the workbook in a spreadsheet, and save it again", "%s has a formula that has never been calculated", c)
	case strings.HasPrefix(one.text, "#") && excelError.MatchString(one.text):
		r.fail(at, "bad-row", "correct the formula, or empty the cell", "%s has the spreadsheet error %s", c, one.text)
	case isNumber && (!c.takes("string") || isPlainAmount(one)):
		return r.numberIn(c, at, one.text, a)
	case isTruth && c.takes("boolean") && (!c.takes("string") || isTrueOrFalse(one)):
		return truth
	case c.takes("string"):
		return r.textIn(c, at, one)
	case noNumber.MatchString(one.text):
	case c.takes("array", "object"):
		v, err := c.field.schema.Read(one.text)
		if err != nil {
			r.fail(at, "bad-row", "write a list like [a, b]", "%s has %s: %v", c, quote(one.text), err)
		}
		return v
	case c.isNumeric() && (one.date != "" || madeDate.MatchString(one.text)):
		r.fail(at, "bad-row", "format the column as numbers, and type the value again", "%s has the date %s, which is not a number", c, quote(one.text))
	case c.isNumeric():
		r.fail(at, "bad-row", "write one number, such as 850 or -4.5, or leave the cell blank", "%s has %s, which is not a number", c, quote(one.text))
	default:
		r.fail(at, "bad-row", "write yes or no, or leave the cell blank", "%s has %s, which is neither true nor false", c, quote(one.text))
	}
	return nil
}

func (r *reader) textIn(c *column, at place, one cell) any {
	const hint = "if it was typed as a name, format the column as text and type it again"
	switch {
	case strings.HasPrefix(c.field.format, "date"):
	case one.date != "" || madeDate.MatchString(one.text):
		r.warn(at, "changed-by-excel", hint, "%s has the date %s, which Excel makes of a name such as 1-2", c, quote(cmp.Or(one.date, one.text)))
	case madeNumber.MatchString(one.text):
		r.warn(at, "changed-by-excel", hint, "%s has %s, which Excel makes of a long number or a name such as 1E5", c, quote(one.text))
	}
	choices := texts(c.field.choices)
	if i := slices.IndexFunc(choices, func(choice string) bool { return matchesChoice(one.text, choice) }); i >= 0 && !slices.Contains(choices, one.text) {
		return choices[i]
	}
	text := cmp.Or(one.date, one.text)
	if c.field.format == "" {
		return text
	}
	return c.field.schema.WithStandardDates(text)
}

// matchesChoice takes "Hot Water" for hot_water, but not 1-10 for 11-0.
func matchesChoice(text, choice string) bool {
	return key(text) != "" && slices.Equal(words(text), words(choice)) && strings.ContainsAny(text, "+<>") == strings.ContainsAny(choice, "+<>")
}
