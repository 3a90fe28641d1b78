// Package hvac is the simulated building behind the station: two air
// handlers, their VAV boxes, the weather and the faults that can be planted.
//
// Nothing runs in the background. Equipment keeps a record of its commands,
// and is stepped up to a moment only when one of its points is read.
package hvac

import (
	"cmp"
	"fmt"
	"time"

	"nmcp/internal/building/sim/framework"
	"nmcp/internal/diag"
)

// The number of boxes in a building.
const (
	DefaultBoxes = 24
	MostBoxes    = 5000
)

// pause is how long the building can go unattended before a new visit begins.
const pause = 6 * time.Hour

// headStart is how long before its first call a visit begins. A command at
// the very start of a visit counts as already settled, and the first call's command must not.
const headStart = time.Second

// Scenario describes a building. The zero Scenario is the healthy default.
type Scenario struct {
	// Name and HostID tell one simulated station from another.
	Name   string `json:"name,omitempty"`
	HostID string `json:"host_id,omitempty"`

	Boxes   int     `json:"boxes,omitempty"` // 24 if zero, shared between the two air handlers
	Seed    int64   `json:"seed,omitempty"`
	Weather Weather `json:"weather,omitempty"` // mild if empty
	Metric  bool    `json:"metric,omitempty"`
	Faults  []Fault `json:"faults,omitempty"`

	// OlderSpellings prints text as nMCP's own documents and tests do, in place of how Niagara does.
	OlderSpellings bool `json:"older_spellings,omitempty"`
}

// Building is the equipment and the station that it is connected to.
//
// Its time has two parts. During a visit, which lasts as long as calls keep
// coming, it is occupied in steady weather, so that a test's result does not
// depend on the hour. Before the visit lie ordinary weeks, which fill the histories.
type Building struct {
	Station *framework.Station

	seed     int64
	metric   bool
	climate  climate
	schedule *framework.Schedule
	plant    *plant
	ahus     [2]*ahu
	boxes    []*box
	truths   map[string]func(moment) float64 // by the point's ORD
	kept     map[string]func(moment) float64 // likewise, for the points with no priority array

	visitStart, attended moment
}

// New builds the scenario as it is at the start of a visit.
func New(scenario Scenario, now time.Time) (*Building, error) {
	count := cmp.Or(scenario.Boxes, DefaultBoxes)
	if count < 1 || count > MostBoxes {
		return nil, fmt.Errorf("the simulated building takes 1 to %d boxes, not %d", MostBoxes, count)
	}
	mean, known := meanTemperatures[cmp.Or(scenario.Weather, Mild)]
	if !known {
		return nil, fmt.Errorf("there is no weather %q; %s", scenario.Weather, diag.Suggest(string(scenario.Weather), weatherNames))
	}
	start := now.Add(-headStart)
	b := &Building{
		Station: framework.NewStation(cmp.Or(scenario.Name, "SimulatedBuilding"), cmp.Or(scenario.HostID, "Simulated-0000-0000"), start),
		seed:    scenario.Seed, metric: scenario.Metric, climate: climate{mean: mean, humidity: 45},
		truths:     map[string]func(moment) float64{},
		kept:       map[string]func(moment) float64{},
		visitStart: momentOf(start), attended: momentOf(start),
	}
	b.Station.OlderSpellings = scenario.OlderSpellings
	b.Station.Platform = &framework.Platform{Model: "Simulator", CPU: 12}
	b.schedule = &framework.Schedule{Occupied: b.scheduled, Next: b.nextScheduleChange, Default: "false"}
	b.plant = &plant{device: device{name: plantName}}
	for i := range b.ahus {
		b.ahus[i] = newAHU(b, style(i))
		for number := 1; number <= (count+1-i)/2; number++ {
			b.boxes = append(b.boxes, newBox(b.ahus[i], number))
		}
	}
	for _, fault := range scenario.Faults {
		if err := b.inject(fault); err != nil {
			return nil, fmt.Errorf("fault %s: %w", fault, err)
		}
	}
	b.beginVisit()
	b.publish()
	b.Station.Advance(now)
	return b, nil
}

// Attend notes that somebody used the station. After a long pause, a new visit begins.
func (b *Building) Attend(at time.Time) {
	b.Station.Advance(at)
	now := momentOf(at)
	if now-b.attended > span(pause) {
		// The alarms belong to the weeks before the visit, so they move with it.
		start := at.Add(-headStart)
		for _, alarm := range b.Station.Alarms {
			alarm.At = alarm.At.Add(start.Sub(b.visitStart.time()))
		}
		b.visitStart = momentOf(start)
		b.beginVisit()
	}
	b.attended = max(b.attended, now)
}

// Attended reports whether Attend was called so recently that calling it again can be skipped.
func (b *Building) Attended(at time.Time) bool { return momentOf(at)-b.attended < span(time.Hour) }

func (b *Building) beginVisit() {
	b.Station.AllPolled = b.visitStart.time()
	for _, a := range b.ahus {
		a.beginVisit()
	}
}

// Measure returns what a true instrument at the equipment shows for a point, in the point's unit.
func (b *Building) Measure(ord string) (float64, bool) {
	truth, ok := b.truths[ord]
	if !ok {
		return 0, false
	}
	return truth(momentOf(b.Station.Now())), true
}

// Kept returns what the controller holds for a point with no priority array, in the point's unit.
func (b *Building) Kept(ord string) (float64, bool) {
	kept, ok := b.kept[ord]
	if !ok {
		return 0, false
	}
	return kept(momentOf(b.Station.Now())), true
}
