package schemas

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/value"
)

// ReadTyped is Read for what a person types into a plan's input. It also takes a list as "a, b", a mapping as
// "a: 1, b: 2", either with one entry to a line, and an enum's choice in any letter case.
func (s *Schema) ReadTyped(text string) (any, error) {
	v, err := s.parseTyped(text)
	if err != nil {
		return nil, err
	}
	v = s.WithStandardDates(v)
	if violations := s.Validate(v); len(violations) > 0 {
		return nil, errors.New(joinViolations(violations) + s.numberHint(v))
	}
	return v, nil
}

var startsWithNumber = regexp.MustCompile(`^\s*-?\d`)

// numberHint helps with "73 F" or "1,050". They are not read, since the schema knows no unit and no decimal mark.
func (s *Schema) numberHint(v any) string {
	text, _ := v.(string)
	if !startsWithNumber.MatchString(text) || !slices.Contains(s.Types(), "number") || slices.Contains(s.Types(), "string") {
		return ""
	}
	return "; write the number alone, with no unit and no comma"
}

var onOrOff = map[string]bool{"on": true, "yes": true, "off": false, "no": false}

// IsPlainList reports whether the schema takes only a list, of values that are neither lists nor mappings.
func (s *Schema) IsPlainList() bool {
	return slices.Equal(s.Types(), []string{"array"}) && !s.Items().takesCollection()
}

// IsPlainMapping reports whether the schema takes only a mapping, from any names to plain values or plain lists.
func (s *Schema) IsPlainMapping() bool {
	entry := s.Property("")
	return slices.Equal(s.Types(), []string{"object"}) && entry.Types() != nil && (!entry.takesCollection() || entry.IsPlainList())
}

func (s *Schema) takesCollection() bool {
	return slices.Contains(s.Types(), "array") || slices.Contains(s.Types(), "object")
}

func (s *Schema) parseTyped(text string) (any, error) {
	trimmed := strings.TrimSpace(text)
	state, isState := onOrOff[strings.ToLower(trimmed)]
	switch {
	case isState && slices.Contains(s.Types(), "boolean") && !slices.Contains(s.Types(), "string"):
		return state, nil
	case trimmed == "" || trimmed[0] == '[' || trimmed[0] == '{':
		// An unset shell variable must not become an empty list, which often means everything.
		return s.parse(text)
	case s.IsPlainList():
		return s.Items().parseEntries(trimmed)
	case s.IsPlainMapping():
		return s.parsePairs(trimmed)
	}
	return s.parse(s.spelledAsChoice(text))
}

// spelledAsChoice gives the one choice of an enum that differs from text only by letter case, or else text.
func (s *Schema) spelledAsChoice(text string) string {
	var alike []string
	for _, choice := range asList(asObject(s.Document())["enum"]) {
		if strings.EqualFold(value.Text(choice), strings.TrimSpace(text)) {
			alike = append(alike, value.Text(choice))
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return text
}

var (
	thousands = regexp.MustCompile(`\d,\d{3}\b`)
	// commaBeforeYear is the comma of Dec 25, 2026.
	commaBeforeYear = regexp.MustCompile(`(?m), *(\d{4} *(?:,|$))`)
	bullet          = regexp.MustCompile(`(?m)^[ \t]*- +`)
	pair            = regexp.MustCompile(`^([^:=]+?)\s*[:=]\s*(.+)$`)
)

// parseEntries reads a list whose entries have this schema.
func (s *Schema) parseEntries(text string) (any, error) {
	isNumeric := s.Types() != nil && !slices.Contains(s.Types(), "string")
	if isNumeric && thousands.MatchString(text) {
		return nil, errors.New("a comma could be part of a number here; put a space after each one that separates two")
	}
	if asObject(s.Document())["format"] == "date" {
		text = commaBeforeYear.ReplaceAllString(text, " $1")
	}
	entries, err := SplitList(text)
	if err != nil {
		return nil, err
	}
	list := make([]any, len(entries))
	for i, entry := range entries {
		list[i], err = s.parse(s.spelledAsChoice(entry))
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// SplitList cuts text at commas and line ends. An entry that has a comma stands in double quotes.
func SplitList(text string) (entries []string, err error) {
	reader := csv.NewReader(strings.NewReader(bullet.ReplaceAllString(text, "")))
	reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.LazyQuotes = -1, true, true
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Concat(lines...) {
		if entry := strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%q lists nothing", text)
	}
	return entries, nil
}

func (s *Schema) parsePairs(text string) (any, error) {
	commaSeparates := !s.Property("").IsPlainList()
	fields := object{}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ',' && commaSeparates }) {
		entry = strings.TrimSpace(entry)
		parts := pair.FindStringSubmatch(entry)
		if entry == "" {
			continue
		}
		if parts == nil {
			return nil, fmt.Errorf("%q is not a name with a value; write each as NAME: VALUE", entry)
		}
		name := parts[1]
		if _, repeated := fields[name]; repeated {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		v, err := s.Property(name).parseTyped(parts[2])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fields[name] = v
	}
	return fields, nil
}
