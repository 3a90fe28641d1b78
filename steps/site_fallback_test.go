package steps_test

import (
	"fmt"
	"testing"

	"nmcp/steps"
)

func TestSiteIsNeededUnlessEveryReadHasAFallback(t *testing.T) {
	for _, test := range []struct {
		value        string
		read, needed bool
	}{
		{"${{ nil ?? 0 }}", false, false},
		{"${{ let site = {boxes: []}; site.boxes }}", false, false},
		{"${{ site.boxes }}", true, true},
		{"${{ site.boxes ?? [] }}", true, false},
		{"${{ len(site.boxes) ?? 0 }}", true, false},
		{"${{ site.timezone ?? site.name ?? 'none' }}", true, false},
		{"${{ (nil ?? 0) + len(site.boxes) }}", true, true},
		{"${{ len((site ?? {}).boxes) }}", true, true},
		{"${{ nil ?? site.boxes }}", true, true},
		{"${{ len(site.boxes ?? []) + len(site.boxes) }}", true, true},
		{"${{ filter([1], # > len(site.boxes)) }} ??", true, true},
		{"${{ site.timezone + '??' }}", true, true},
		{"${{ site.timezone ?? '' }} ${{ site.name }}", true, true},
		{"${{ let site = site.boxes; site ?? [] }}", true, true},
	} {
		plan, faults := steps.Parse(steps.Source{Text: fmt.Sprintf("steps: [{let: {v: %q}}]", test.value)}, nil)
		if len(faults) > 0 {
			t.Fatalf("%s: %v", test.value, faults)
		}
		if read, needed := plan.Site(); read != test.read || needed != test.needed {
			t.Errorf("%s: read is %t and needed %t, want %t and %t", test.value, read, needed, test.read, test.needed)
		}
	}
}
