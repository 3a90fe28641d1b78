package schemas

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"nmcp/internal/dates"
	"nmcp/internal/value"
)

// dateFormats read what a person typed, by the format that is wanted.
var dateFormats = map[string]func(string) (string, error){
	"date":         dates.Date,
	"date-or-time": dateOrTime,
	"time-of-day":  dates.TimeOfDay,
}

// dateOrTime lets an empty text through, with which an input says "now".
func dateOrTime(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return dates.DateOrTime(text)
}

// WithStandardDates gives v with each date that a person typed in its standard form.
// One that cannot be read stays as it is, for Validate to say why.
func (s *Schema) WithStandardDates(v any) any {
	if s == nil || !s.own {
		return v
	}
	switch v := v.(type) {
	case string:
		standard, _ := s.standardDate(v)
		return standard
	case []any:
		list := s.Items().rejoinDates(v)
		for i, element := range list {
			list[i] = s.element(i).WithStandardDates(element)
		}
		return list
	case object:
		fields := maps.Clone(v)
		for name, field := range v {
			fields[name] = s.Property(name).WithStandardDates(field)
		}
		return fields
	}
	return v
}

// standardDate reports false, and gives the text back, unless a date is wanted and the text is one.
func (s *Schema) standardDate(text string) (string, bool) {
	read := s.dateReader()
	if read == nil {
		return text, false
	}
	standard, err := read(text)
	if err != nil {
		return text, false
	}
	return standard, true
}

func (s *Schema) dateReader() func(string) (string, error) {
	if s == nil {
		return nil
	}
	for _, form := range s.forms() {
		format, _ := form["format"].(string)
		if read := dateFormats[format]; read != nil {
			return read
		}
	}
	return nil
}

// rejoinDates copies a list whose entries have this schema. A typed list is cut at
// its commas, so it puts together the pieces of a date such as "Friday, Dec 25, 2026".
func (s *Schema) rejoinDates(list []any) []any {
	const mostPieces = 3
	if s.dateReader() == nil {
		return slices.Clone(list)
	}
	joined := []any{}
	for len(list) > 0 {
		entry, taken := list[0], 1
		var pieces []string
		for _, piece := range list[:min(mostPieces, len(list))] {
			pieces = append(pieces, value.Text(piece))
			if standard, isDate := s.standardDate(strings.Join(pieces, ", ")); isDate {
				entry, taken = standard, len(pieces)
				break
			}
		}
		joined = append(joined, entry)
		list = list[taken:]
	}
	return joined
}

// standardForms are those of the formats that JSON Schema lacks.
var standardForms = map[string]*regexp.Regexp{
	"date-or-time": regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?)?$`),
	"time-of-day":  regexp.MustCompile(`^\d\d?:\d\d$`),
}

// registerDateFormats has the compiler take only standard forms, so that a plan meets no other.
func registerDateFormats(compiler *jsonschema.Compiler) {
	for name, form := range standardForms {
		validate := func(v any) error {
			text, isText := v.(string)
			if !isText {
				return nil
			}
			if !form.MatchString(text) {
				return errors.New("it is not in its standard form")
			}
			_, err := dateFormats[name](text)
			return err
		}
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: validate})
	}
}

// wrongFormat says what is wrong with a date, or else which format was wanted.
func wrongFormat(format string, got any) string {
	text, isText := got.(string)
	read := dateFormats[format]
	if read == nil || !isText {
		return mustBe("in the format "+format, got)
	}
	standard, err := read(text)
	if err != nil {
		return strings.TrimPrefix(describe(got), "the string ") + " " + err.Error()
	}
	return mustBe("written "+standard, got)
}
