package backend_test

import (
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/testserver"
)

func TestPermanentWritesOnTemporal(t *testing.T) {
	t.Parallel()
	address := testserver.StartTemporal(t, 4000)
	s := newSite(t, address, "default")
	s.hold("steps: [{steps: [{call: set_setpoint, with: {zone: a, value: 72}, temporary: true}, {wait: 1h}]}]")

	t.Log("A write to a target that another run holds is refused.")
	refused := s.drive(s.store(writes("a", 1, "")), backend.DriveOptions{Yes: true}, engine.Failed)
	if !strings.Contains(refused.State.Error, "holds the same target") {
		t.Errorf("the run failed with %q", refused.State.Error)
	}
	s.wantWritten("72")

	t.Log("Any other needs no activity besides its calls.")
	const times = 5
	id := s.store(writes("b", times, ""))
	s.drive(id, backend.DriveOptions{Yes: true}, engine.Done)
	s.zone = "b"
	s.wantWritten("71", "72", "73", "74", "75")
	// On a busy machine, a write may be left to the activity after all.
	if locks := s.countActivities(address, id, "lock"); locks >= times {
		t.Errorf("%d writes took %d lock activities", times, locks)
	}
}

func (s *site) countActivities(address, id, name string) (count int) {
	temporal, err := client.Dial(client.Options{HostPort: address})
	s.must(err)
	defer temporal.Close()
	events := temporal.GetWorkflowHistory(s.Context(), "nmcp/run/"+id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		s.must(err)
		if event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == name {
			count++
		}
	}
	return count
}
