package web

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/steps"
)

// formError is an error of a plan's form, with each fault placed at its field.
type formError struct {
	error
	Faults []fieldFault
}

func (e formError) Unwrap() error { return e.error }

// fieldFault is a fault in the form's own words. Key is its field's.
type fieldFault struct {
	Key  verbatim
	Text string
}

// placeFaults gives an error back as it is unless the form's fields can mend it.
func placeFaults(err error, declared []steps.Input) error {
	if err == nil {
		return nil
	}
	faults := fieldFaults(err, declared)
	if len(faults) == 0 {
		return err
	}
	return formError{err, faults}
}

func fieldFaults(err error, declared []steps.Input) (faults []fieldFault) {
	switch err := err.(type) { //nolint:errorlint // It walks the tree of errors itself, since errors.As finds only the first.
	case *steps.InputError:
		for _, text := range sentencesOf(err.Err) {
			faults = append(faults, fieldFault{verbatim(fieldPrefix + err.Input), text})
		}
		return faults
	case diag.List:
		for _, fault := range err {
			i := slices.IndexFunc(declared, func(input steps.Input) bool { return input.IsSubjectOf(fault) })
			if fault.Code == "ambiguous-tool" {
				return []fieldFault{{serverKey, fault.Message + ", so choose the server"}}
			}
			if i < 0 {
				// The plan itself is at fault.
				return nil
			}
			faults = append(faults, fieldFault{verbatim(fieldPrefix + declared[i].Name), inFormWords(fault.Message)})
		}
		return faults
	case interface{ Unwrap() []error }:
		for _, one := range err.Unwrap() {
			placed := fieldFaults(one, declared)
			if len(placed) == 0 {
				return nil
			}
			faults = append(faults, placed...)
		}
		return faults
	}
	_, isInput := errors.AsType[*steps.InputError](err)
	_, isDiagnosed := errors.AsType[diag.List](err)
	if isInput || isDiagnosed {
		return fieldFaults(errors.Unwrap(err), declared)
	}
	for _, flag := range mentionsFlag.FindAllString(err.Error(), -1) {
		if key, ok := settingKeys[flag]; ok {
			return []fieldFault{{key, inFormWords(err.Error())}}
		}
	}
	return nil
}

// sentencesOf lists the faults of one input.
func sentencesOf(err error) (texts []string) {
	faults, isTable := errors.AsType[diag.List](err)
	if !isTable {
		for line := range strings.Lines(err.Error()) {
			texts = append(texts, inFormWords(strings.TrimSpace(line)))
		}
		return texts
	}
	for _, fault := range faults {
		text := fault.Message
		if fault.Line > 0 {
			text = fmt.Sprintf("row %d: %s", fault.Line, text)
		}
		if fault.Hint != "" {
			text += "; " + fault.Hint
		}
		texts = append(texts, inFormWords(text))
	}
	return texts
}

var (
	mentionsFlag = regexp.MustCompile(`--[a-z][a-z-]+`)

	// settingKeys are the fields, other than a table's, that stand for flags.
	settingKeys = map[string]verbatim{
		"--server": serverKey, "--timezone": "trends-timezone", "--date-order": "trends-date-order", "--decimal": "trends-decimal",
	}

	// formWords puts a field's label in place of each flag that the form has a field for. Longer phrases come first.
	formWords = strings.NewReplacer(
		"--decimal comma or --decimal point", "“Decimal mark”", "--decimal point or --decimal comma", "“Decimal mark”",
		"add --decimal comma", "choose comma as “Decimal mark”", "--decimal", "“Decimal mark”",
		"add --expand-ranges", "tick “Expand ranges”", "--sheet NAME", "“Sheet”", "--sheet", "“Sheet”",
		"--header-row N", "“Header row”", "--header-row", "“Header row”", "--delimiter C", "“Delimiter”", "--delimiter", "“Delimiter”",
		"with --column ", "under “Columns”, as ", "--column", "“Columns”",
		", as in --timezone ", ", as in ", "--timezone", "“Time zone”", "--date-order mdy, dmy or ymd", "“Order of dates”", "--date-order", "“Order of dates”",
		"--server NAME", "“Server”", "--server", "“Server”",
		// All that is typed in a field is a string.
		`, not the string "`, `, not "`,
	)
)

// inFormWords gives a message as a sentence that names no flag.
func inFormWords(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return formWords.Replace(string(unicode.ToUpper(first)) + text[size:])
}

// formReply names the template for an error that a form shows in a way of its own, and gives its data.
func formReply(err error) (template string, data any) {
	if placed, ok := errors.AsType[formError](err); ok {
		return "field-faults", placed.Faults
	}
	if doubt, ok := errors.AsType[*engine.DoubtfulAnswerError](err); ok {
		return "doubtful-answer", doubt
	}
	if refused, ok := errors.AsType[*engine.AnswerError](err); ok {
		// It shows under the question, so it need not repeat it.
		return "fault", errors.New(inFormWords(refused.Err.Error()))
	}
	return "fault", err
}
