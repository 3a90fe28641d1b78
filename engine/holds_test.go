package engine_test

import (
	"slices"
	"strings"
	"testing"
)

func TestHoldSetFollowsNestedBlocks(t *testing.T) {
	s := &scenario{t: t}
	s.begin("", `
steps:
  - {call: set, with: {key: a, value: 1}, temporary: true}
  - steps:
      - {call: set, with: {key: b, value: 2}, temporary: true}
      - {call: set, with: {key: a, value: 3}, temporary: true}
`)
	state := s.load()
	applied := len(s.log)
	holds := state.CloneHolds()
	s.do("drive yes", "")

	var got []string
	for _, event := range s.log[applied:] {
		holds.Apply(state.Annotate(event))
		state.Apply(event)
		var says []string
		for _, write := range holds.InEffect() {
			says = append(says, write.Says)
		}
		got = append(got, strings.Join(says, ", "))
	}
	want := []string{"", "Set a to 1", "Set a to 1, Set b to 2", "Set a to 3, Set b to 2", "Set a to 1, Set b to 2", "Set a to 1", ""}
	if got := slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("held in turn:\n%q\nwant:\n%q", got, want)
	}
}
