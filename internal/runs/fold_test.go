package runs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// lampWrite sets a lamp's level for good.
func lampWrite(step, lamp, from, to string) Write {
	change := approvals.Change{
		Target: lamp, Probe: &schemas.Probe{Becomes: value.Some(to)}, Undo: []schemas.Call{{Tool: "dim"}},
		Shown: &schemas.Shown{Subject: lamp, Noun: "lamp", Property: "level", From: from, To: to, Unit: "%"},
	}
	return describeWrite(&approvals.Write{Step: step, Server: "hall", Tool: "dim", Digest: "d", Changes: []approvals.Change{change}}, Waiting)
}

func lampLoop(count int, to func(int) int) (writes []Write) {
	for i := 1; i <= count; i++ {
		lamp := fmt.Sprintf("L%02d", i)
		writes = append(writes, lampWrite("lamps["+lamp+"]/set", lamp, "10", fmt.Sprint(to(i))))
	}
	return writes
}

func foldedText(writes []Write) string {
	var lines []string
	for _, entry := range Fold(writes) {
		lines = slices.Concat(lines, []string{entry.Title}, entry.Lines, entry.Notes)
	}
	return strings.Join(lines, "\n")
}

func TestLikeWritesFold(t *testing.T) {
	bounded := lampWrite("a", "L1", "10", "50")
	bounded.Within = value.Object{"level": map[string]any{"maximum": 100}}
	elsewhere := lampWrite("b", "L1", "10", "50")
	elsewhere.Server = "attic"
	noted := lampLoop(3, func(int) int { return 50 })
	noted[1].Detail.Shown().Note = "Its switch is off"
	namesakes := lampLoop(2, func(int) int { return 50 })
	namesakes[1].Detail.Shown().Subject = "L01"
	cases := map[string]struct {
		writes []Write
		want   string
	}{
		"one":            {lampLoop(1, func(int) int { return 50 }), "L01 level 10% → 50%, until rolled back"},
		"old not known":  {[]Write{lampWrite("a", "L1", "", "50")}, "L1 level → 50%, until rolled back"},
		"all alike":      {lampLoop(200, func(int) int { return 50 }), "200 lamps: level to 50%, until rolled back\nL01 to L200 (now 10%)"},
		"each its own":   {lampLoop(20, func(i int) int { return i * 5 }), "20 lamps: level to different values, until rolled back\nThe lowest is 5%, on L01, and the highest is 100%, on L20\nL01 to L20 (now 10%)"},
		"a note on one":  {noted, "3 lamps: level to 50%, until rolled back\nL01, L02, L03 (now 10%)\nL02: Its switch is off"},
		"two servers":    {[]Write{lampWrite("a", "L1", "10", "50"), elsewhere}, "2 lamps: level to 50%, until rolled back\nhall/L1, attic/L1 (now 10%)"},
		"namesakes":      {namesakes, ""},
		"bounds unsaid":  {[]Write{bounded}, ""},
		"one lamp twice": {[]Write{lampWrite("a", "L1", "10", "50"), lampWrite("b", "L1", "50", "0")}, "L1 level 10% → 50 and 0%, until rolled back"},
	}
	for name, c := range cases {
		if got := foldedText(c.writes); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestFoldingKeepsTheOrderOfStepsOutsideLoops(t *testing.T) {
	other := lampWrite("b", "L2", "10", "0")
	other.Detail.Shown().Property = "colour"
	entries := Fold([]Write{lampWrite("a", "L1", "10", "0"), other, lampWrite("c", "L1", "0", "10")})
	if len(entries) != 3 {
		t.Errorf("got %d entries, and want each of the 3 steps in its place", len(entries))
	}
}

func TestARangeOfNamesHidesNoGap(t *testing.T) {
	got := NameList(strings.Fields("V-8 V-9 V-10 V-11 V-13 V-14 V-15 W-16 Lobby"))
	if want := "V-8 to V-11, V-13, V-14, V-15, W-16, Lobby"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCallsAreCountedOverAllServers(t *testing.T) {
	writes := lampLoop(3, func(int) int { return 50 })
	writes[2].Server = "attic"
	if got := Fold(writes)[0].Calls(); got != "3 calls of dim on 2 servers" {
		t.Error(got)
	}
}
