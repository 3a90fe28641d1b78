package view

import (
	"slices"
	"testing"

	"charm.land/lipgloss/v2"
)

func TestLinesBreakOnlyAtSpacesAndColoursTakeNoRoom(t *testing.T) {
	const failed = "\x1b[31mfailed\x1b[m"
	got := breakAtSpaces(failed+" on VAV-101 and VAV-102", 17, lipgloss.Width)
	if want := []string{failed + " on VAV-101", "and VAV-102"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
