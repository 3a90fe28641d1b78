package engine

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
)

var packingStart = time.Date(2026, 3, 1, 8, 0, 0, 123, time.UTC)

func runningState() *State {
	s := NewState("test")
	s.Apply(Event{Kind: KindResumed, At: packingStart})
	return s
}

func doneEvent(address string, end End) Event {
	end.Status = StepDone
	return Event{Kind: KindEnded, At: packingStart.Add(time.Minute), Step: address, End: &end}
}

// writingItem is the events of an item that makes one write, which can be undone.
func writingItem(address string, n int) []Event {
	step, args := address+"/set", value.Object{"key": n, "value": 1}
	undo := []schemas.Call{{Tool: "set", Args: value.Object{"key": n, "value": 0}}}
	write := &approvals.Write{Step: step, Server: "s", Tool: "set", Args: args, Says: "Set " + address,
		Digest: value.Digest(step), Changes: []approvals.Change{{Undo: undo}}}
	return []Event{
		{Kind: KindIntended, At: packingStart, Step: step, Intent: &Intent{Write: write, Grant: write.Grant("me", "prompt", packingStart)}},
		{Kind: KindResolved, At: packingStart, Step: step, Outcome: Applied},
		doneEvent(step, End{Role: RoleWrite, Label: write.Says, Result: value.Some(map[string]any{"id": n}), Fingerprint: value.Digest(args), Began: packingStart}),
		doneEvent(address, End{Role: RoleBlock, Result: value.Some(map[string]any{"n": n})}),
	}
}

func TestPackedItemsReadAsTheyWere(t *testing.T) {
	var events []Event
	for _, item := range []string{"outer[b]", `outer[a/\]]`, "outer[checked]"} {
		events = append(events, Event{Kind: KindBegan, At: packingStart, Step: item + "/inner", Start: &Start{Role: RoleLoop, Items: 2}})
		events = append(events, writingItem(item+"/inner[2]", 2)...)
		events = append(events, writingItem(item+"/inner[1]", 1)...)
		events = append(events,
			doneEvent(item+"/inner", End{Role: RoleLoop, Keys: []string{"2", "1"}}),
			doneEvent(item+"/null", End{Role: RoleRead, Result: value.Some(nil), Text: "null", TimedOut: true, Fingerprint: "not hex"}),
			doneEvent(item+"/large", End{Role: RoleRead, Result: value.Some([]any{uint64(1 << 63), 0.5}), Content: value.Some([]any{"é"})}))
		if item == "outer[checked]" {
			events = append(events, doneEvent(item+"/check", End{Check: &Check{Name: "it holds", Verdict: Fail}}))
		}
		events = append(events, doneEvent(item, End{Role: RoleBlock}))
	}
	packed, whole := runningState(), runningState().fork()
	for _, event := range events {
		packed.Apply(event)
		whole.Apply(event)
	}
	if got := len(packed.records["outer"].packed); got != 2 {
		t.Fatalf("%d items are packed, want the 2 with no verdict", got)
	}
	same := func(when string) {
		t.Helper()
		if !reflect.DeepEqual(packed.Steps(), whole.Steps()) || !reflect.DeepEqual(packed.Checks(), whole.Checks()) {
			t.Errorf("%s, the steps are\n%s\nwant\n%s", when, value.JSON(packed.Steps()), value.JSON(whole.Steps()))
		}
		for address, want := range whole.records {
			if got := findRecord(packed, address); got == nil || got.sequence != want.sequence {
				t.Errorf("%s, the record of %q is %v", when, address, got)
			}
		}
	}
	same("once packed")
	for _, event := range []Event{
		{Kind: KindReopened, Step: "outer[b]/inner[1]/set"},
		{Kind: KindRestarted, Step: "outer"},
	} {
		packed.Apply(event)
		whole.Apply(event)
		same("once " + string(event.Kind))
	}
	reversals, _ := packed.Rollback(nil)
	if len(reversals) != 6 || fmt.Sprint(reversals[0].Calls[0].Args) != "map[key:1 value:0]" {
		t.Errorf("the rollback is %s", value.JSON(reversals))
	}
}

func TestAFinishedItemKeepsLittle(t *testing.T) {
	const items, mostBytes = 5000, 600
	liveBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	s, before := runningState(), liveBytes()
	for i := range items {
		for _, event := range writingItem(itemAddress("loop", strconv.Itoa(i)), i) {
			s.Apply(event)
		}
	}
	if each := (liveBytes() - before) / items; each > mostBytes {
		t.Errorf("an item keeps %d bytes, want at most %d", each, mostBytes)
	}
	runtime.KeepAlive(s)
}
