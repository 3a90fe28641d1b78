package engine

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// SkipWord is the answer that passes over an optional question.
const SkipWord = "skip"

// Range is the answers to a question that need no second look.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// DoubtfulAnswerError is an answer that is recorded only once the person has seen how it was read.
type DoubtfulAnswerError struct {
	// Doubt is a sentence, and Reading is the number with its unit.
	Doubt, Reading string
	// Confirmation is the answer that records that number.
	Confirmation string
}

func (e *DoubtfulAnswerError) Error() string {
	return fmt.Sprintf("%s Nothing was recorded: answer again, or answer %s to record %s", e.Doubt, e.Confirmation, e.Reading)
}

// Schema is what the question's answer has to fit.
func (q *Question) Schema() *schemas.Schema {
	schema, _ := schemas.Compile(q.Answer.Value) // It was compiled when the plan was checked.
	return schema
}

// AnswerError says why a text is no answer to a question.
type AnswerError struct {
	Question string
	Err      error
}

func (e *AnswerError) Error() string {
	return fmt.Sprintf("that does not answer %q: %v", e.Question, e.Err)
}

func (e *AnswerError) Unwrap() error { return e.Err }

// TakesNumber reports whether the answer can only be a number.
func (q *Question) TakesNumber() bool {
	types := q.Schema().Types()
	return len(types) > 0 && !slices.ContainsFunc(types, func(name string) bool { return name != "number" && name != "integer" })
}

// read gives the value of a typed answer, which is nil for one that is skipped.
func (q *Question) read(text string) (any, error) {
	trimmed := strings.TrimSpace(text)
	if q.Optional && strings.EqualFold(trimmed, SkipWord) {
		return nil, nil
	}
	typed, confirmed := strings.CutSuffix(trimmed, "!")
	parts := measurement.FindStringSubmatch(strings.TrimSpace(typed))
	if !q.TakesNumber() || parts == nil {
		return q.Schema().Read(text)
	}
	number, doubts, err := q.readMeasurement(parts[1], parts[2])
	if err != nil {
		return nil, err
	}
	plain := strconv.FormatFloat(number, 'f', -1, 64)
	answer, err := q.Schema().Read(plain)
	if err != nil {
		return nil, err
	}
	if q.Plausible != nil && !confirmed && (number < q.Plausible.Low || number > q.Plausible.High) {
		doubts = append(doubts, fmt.Sprintf("%s is outside the plausible range of %v to %s.", q.withUnit(number), q.Plausible.Low, q.withUnit(q.Plausible.High)))
	}
	if len(doubts) > 0 {
		return nil, &DoubtfulAnswerError{Doubt: strings.Join(doubts, " "), Reading: q.withUnit(number), Confirmation: plain + "!"}
	}
	return answer, nil
}

var (
	// measurement is a number and its unit, which starts with no digit.
	measurement  = regexp.MustCompile(`^([-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)\s*([^\d\s.,].*)?$`)
	grouped      = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	decimalComma = regexp.MustCompile(`^[-+]?\d*,\d+$`)
	degrees      = regexp.MustCompile(`(?i)^(°|º|deg(rees?)?\.?)\s*`)
)

// readMeasurement gives a number in the question's unit, and says where it had to interpret what was typed.
func (q *Question) readMeasurement(typed, unit string) (number float64, doubts []string, err error) {
	digits := strings.Replace(typed, "−", "-", 1)
	switch {
	case grouped.MatchString(digits):
		digits = strings.ReplaceAll(digits, ",", "")
	case decimalComma.MatchString(digits):
		digits = strings.Replace(digits, ",", ".", 1)
		doubts = append(doubts, fmt.Sprintf("The comma in %s may be a decimal mark.", typed))
	}
	number, err = strconv.ParseFloat(digits, 64)
	if err != nil {
		return 0, nil, fmt.Errorf("%s is not a number; write it as in 72.4 or 1,050", typed)
	}
	bare := degrees.ReplaceAllString(unit, "")
	if unit == "" || strings.EqualFold(unit, q.Unit) || bare == "" && degrees.MatchString(q.Unit) {
		return number, doubts, nil
	}
	if q.Unit == "" {
		return 0, nil, fmt.Errorf("give the number alone, without %q", unit)
	}
	converted, ok := convertFloat(number, bare, q.Unit)
	if !ok {
		return 0, nil, fmt.Errorf("it is asked in %s, and %q is no unit of that kind", q.Unit, unit)
	}
	// A unit is the same as another if it leaves any number as it is.
	if probe, _ := convertFloat(1, bare, q.Unit); probe != 1 {
		converted = roundToDigits(converted)
		doubts = append(doubts, fmt.Sprintf("It is asked in %s, and %v %s is %s.", q.Unit, number, unit, q.withUnit(converted)))
	}
	return converted, doubts, nil
}

func (q *Question) withUnit(number float64) string {
	return strings.TrimSpace(strconv.FormatFloat(number, 'f', -1, 64) + " " + q.Unit)
}

func convertFloat(number float64, from, to string) (float64, bool) {
	converted, ok := expression.Convert(number, from, to)
	number, _ = value.Float(converted)
	return number, ok
}

// roundToDigits keeps five significant digits, which is more than a field instrument shows.
func roundToDigits(number float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 5, 64), 64)
	return rounded
}

// rangeIn reads an ask's plausible. It is nil if the range has a unit that does not convert to the answer's.
func rangeIn(v any, unit string) (*Range, error) {
	fields, _ := v.(map[string]any)
	low, hasLow := value.Float(fields["low"])
	high, hasHigh := value.Float(fields["high"])
	if !hasLow || !hasHigh || low > high {
		return nil, fmt.Errorf("%.60s is not a range such as {low: 35, high: 120}", value.JSON(v))
	}
	from, _ := fields["unit"].(string)
	if from == "" || from == unit {
		return &Range{low, high}, nil
	}
	low, ok := convertFloat(low, from, unit)
	high, _ = convertFloat(high, from, unit)
	if !ok {
		return nil, nil
	}
	return &Range{math.Floor(low*10) / 10, math.Ceil(high*10) / 10}, nil
}
