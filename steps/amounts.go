package steps

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

var percentage = regexp.MustCompile(`^(\d{1,3}(?:\.\d{1,9})?) ?%$`)

// Count reads a whole number that is no smaller than least.
func Count(v any, least int) (int, error) {
	if count, ok := v.(int); ok && count >= least {
		return count, nil
	}
	return 0, fmt.Errorf("%.60s is not a whole number of at least %d", value.JSON(v), least)
}

// FailureBudget reads max_failures. For "all" it gives math.MaxInt.
func FailureBudget(v any) (int, error) {
	if word, _ := v.(string); word == "all" {
		return math.MaxInt, nil
	}
	count, err := Count(v, 0)
	if err != nil {
		return 0, fmt.Errorf(`%w, nor "all"`, err)
	}
	return count, nil
}

// WaveSizes reads waves for a loop of so many items. A percentage is of all
// the items, rounded up to at least 1. The caller repeats the last size.
func WaveSizes(v any, items int) ([]int, error) {
	waves, _ := v.([]any)
	if len(waves) == 0 {
		return nil, fmt.Errorf("%.60s is not a list of counts and percentages", value.JSON(v))
	}
	sizes := make([]int, len(waves))
	for i, wave := range waves {
		size, err := waveSize(wave, items)
		if err != nil {
			return nil, err
		}
		sizes[i] = size
	}
	return sizes, nil
}

func waveSize(wave any, items int) (int, error) {
	text, isText := wave.(string)
	if !isText {
		return Count(wave, 1)
	}
	// Exact fractions: in floating point, 1.1% of 1,000 would round up to 12.
	share, hundred := new(big.Rat), big.NewRat(100, 1)
	if match := percentage.FindStringSubmatch(text); match != nil {
		share.SetString(match[1])
	}
	if share.Sign() <= 0 || share.Cmp(hundred) > 0 {
		return 0, fmt.Errorf("%.60q is not a percentage above 0%% and up to 100%%", text)
	}
	share.Mul(share, big.NewRat(int64(items), 100))
	size := int(new(big.Int).Quo(share.Num(), share.Denom()).Int64())
	if !share.IsInt() {
		size++
	}
	return max(size, 1), nil
}

// amount is a kind of value that says how much, how long or how many.
type amount struct {
	code, hint string
	// types are the JSON types that an expression may give.
	types []string
	read  func(any) error
}

const durationHint = "write a number and its unit, as in 90s, 1h30m or 14d"

var (
	anyDuration = amount{"bad-duration", durationHint, []string{"string"}, func(v any) error {
		_, err := expression.Duration(v)
		return err
	}}
	positiveDuration = amount{"bad-duration", durationHint, []string{"string"}, func(v any) error {
		length, err := expression.Duration(v)
		if err == nil && length == 0 {
			return errors.New("it must be longer than zero")
		}
		return err
	}}
	retryCount    = countOf(0)
	parallelCount = countOf(1)
	failureCount  = amount{"bad-count", "write a count such as 2, or all", []string{"integer", "string"}, func(v any) error {
		_, err := FailureBudget(v)
		return err
	}}
	waveList = amount{"bad-waves", `write a list such as [1, 5, "30%"]`, []string{"array"}, func(v any) error {
		_, err := WaveSizes(v, 1)
		return err
	}}
)

func countOf(least int) amount {
	return amount{"bad-count", "write a count such as 3, without quotes", []string{"integer"}, func(v any) error {
		_, err := Count(v, least)
		return err
	}}
}

// amount reads a key and checks as much of its value as is literal.
func (f *file) amount(keys fields, key string, kind amount) *expression.Template {
	n := keys.node(key)
	if n == nil {
		return nil
	}
	data := f.data(n, nil)
	check := func(at *yaml.Node, v any) {
		if value.HasLater(v) {
			return
		}
		if err := kind.read(v); err != nil {
			f.Errorf(at, kind.code, kind.hint, "%s: %v", key, err)
		}
	}
	if list, _ := data.([]any); len(list) > 0 && key == "waves" {
		for i, wave := range list {
			check(n.Content[i], []any{literals(wave)})
		}
	} else {
		check(n, literals(data))
	}
	return template(data)
}
