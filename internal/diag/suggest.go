package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 200

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// Nearest returns the candidate that name is most likely a typo of.
func Nearest(name string, candidates []string) (string, bool) {
	if name == "" || len(name) > longestName {
		return "", false
	}
	typed := separators.Replace(strings.ToLower(name))
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		known := separators.Replace(strings.ToLower(candidate))
		distance := levenshtein.ComputeDistance(typed, known)
		if len(typed) >= 4 && (strings.HasSuffix(known, typed) || strings.HasPrefix(known, typed)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// Suggest is the hint for an unknown name: the nearest candidate, or else
// what there is to choose from. It is empty if there is nothing.
func Suggest(name string, candidates []string) string {
	const listed = 16
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	sorted := slices.Sorted(slices.Values(candidates))
	switch {
	case len(sorted) == 0:
		return ""
	case len(sorted) > listed:
		return fmt.Sprintf("choose from %s and %d more", strings.Join(sorted[:listed], ", "), len(sorted)-listed)
	}
	return "choose from " + strings.Join(sorted, ", ")
}
