package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
)

const (
	evaluationLimit = 10 * time.Second
	// maxEvaluations, times the memory budget of one, bounds what they take together.
	maxEvaluations = 2
	largestResult  = 1 << 20
)

var errEvaluationTime = fmt.Errorf("the expression was stopped at the limit of %s; filter the data first, or split the work", evaluationLimit)

// Evaluate works out an expression that sees data and, if that is an object,
// each of its fields by name. The work itself ends at the time limit, or with ctx.
func (a *Assistant) Evaluate(ctx context.Context, source string, data any) (any, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, evaluationLimit, errEvaluationTime)
	defer cancel()
	select {
	case a.evaluating <- struct{}{}:
		defer func() { <-a.evaluating }()
	case <-ctx.Done():
		return nil, errors.New("other expressions took all the time; try again")
	}
	compiled, err := expression.Compile(source)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	names := map[string]any{"data": data}
	fields, _ := data.(map[string]any)
	maps.Copy(names, fields)
	result, err := compiled.Eval(expression.Env{Names: names, Now: time.Now(), NoLater: true, Stop: ctx.Done()})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, invalid.Wrap(err)
	case len(value.JSON(result)) > largestResult:
		return nil, invalid.Errorf("the result is larger than the limit of %d MiB; return a part or a summary of it", largestResult>>20)
	}
	return result, nil
}
