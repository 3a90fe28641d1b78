package fleet

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
	"nmcp/steps"
)

func settingsOf(r backend.Rollout) (*engine.Fleet, error) {
	number := func(text string) any {
		if v, err := value.Decode([]byte(text)); err == nil {
			return v
		}
		return strings.TrimSpace(text)
	}
	settings := &engine.Fleet{Parallel: r.Parallel}
	if r.Waves != "" {
		var sizes []any
		for wave := range strings.SplitSeq(strings.Trim(r.Waves, "[]"), ",") {
			sizes = append(sizes, number(wave))
		}
		settings.Waves = value.Some(sizes)
	}
	if r.MaxFailures != "" {
		settings.MaxFailures = value.Some(number(r.MaxFailures))
	}
	_, err := wavesOf(settings)
	return settings, invalid.Wrap(err)
}

func wavesOf(settings *engine.Fleet) (order waves, err error) {
	order.Parallel, err = steps.Count(settings.Parallel, 1)
	if err != nil {
		return order, fmt.Errorf("--parallel: %w", err)
	}
	if settings.Waves.Set {
		order.Sizes, err = steps.WaveSizes(settings.Waves.Value, len(settings.Members))
		if err != nil {
			return order, fmt.Errorf("--waves: %w", err)
		}
	}
	if settings.MaxFailures.Set {
		order.MaxFailures, err = steps.FailureBudget(settings.MaxFailures.Value)
		if err != nil {
			return order, fmt.Errorf("--max-failures: %w", err)
		}
	}
	return order, nil
}

func matching(names []string, patterns string) (matched []string, err error) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		found := false
		for _, name := range names {
			matches, err := path.Match(strings.TrimSpace(pattern), name)
			if err != nil {
				return nil, invalid.Errorf("--on: %q is not a pattern; * stands for any text and ? for one character", pattern)
			}
			found = found || matches
			if matches && !slices.Contains(matched, name) {
				matched = append(matched, name)
			}
		}
		if !found {
			return nil, invalid.Errorf("--on: no server's name matches %q; %s", pattern, diag.Suggest(pattern, names))
		}
	}
	return matched, nil
}
