package cli

import (
	"maps"
	"slices"
	"testing"

	"nmcp/internal/chat"
)

func TestTheTerminalHasEveryChatCommand(t *testing.T) {
	handled := slices.Sorted(maps.Keys((&terminalChat{}).slashHandlers()))
	if wanted := slices.Sorted(slices.Values(chat.CommandNames())); !slices.Equal(handled, wanted) {
		t.Errorf("it has %v, want %v", handled, wanted)
	}
}
