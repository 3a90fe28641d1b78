package assistant

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/runs"
)

func TestEvaluationIsBounded(t *testing.T) {
	assistant := New(&runs.Service{}, nil, nil)
	defer assistant.Close()
	for source, want := range map[string]string{
		`repeat("x", 1000000000)`:                 "limit of 256 MiB",
		`len(map(1..100000, repeat("x", 10000)))`: "limit of",
		`repeat("xxxx", 500000)`:                  "limit of 1 MiB",
	} {
		if _, err := assistant.Evaluate(t.Context(), source, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestEvaluationEndsAtItsDeadline(t *testing.T) {
	assistant := New(&runs.Service{}, nil, nil)
	defer assistant.Close()
	// This is within the budget of steps, so only the deadline keeps it from a result.
	const long = "all(1..1500, all(1..1500, # > 0))"
	ctx, cancel := context.WithTimeoutCause(t.Context(), time.Millisecond, errEvaluationTime)
	defer cancel()
	if result, err := assistant.Evaluate(ctx, long, nil); err == nil || errors.Is(err, expression.ErrLimit) || len(assistant.evaluating) > 0 {
		t.Errorf("%v, %v", result, err)
	}
	if result, err := assistant.Evaluate(t.Context(), long, nil); result != true && !errors.Is(err, errEvaluationTime) {
		t.Errorf("with time: %v, %v", result, err)
	}
}
