package hvac

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim/framework"
)

var sundayNight = time.Date(2026, 3, 1, 23, 47, 13, 0, time.UTC)

func built(t *testing.T, scenario Scenario, at time.Time, faults ...string) *Building {
	t.Helper()
	for _, text := range faults {
		fault, err := ParseFault(text)
		if err != nil {
			t.Fatal(err)
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
	b, err := New(scenario, at)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// trend is a history, such as AHU-1_DA-P, at the times before the visit that keep holds.
func trend(b *Building, name string, keep func(time.Time) bool) (values []float64) {
	history := b.Station.History("/SimulatedBuilding/" + framework.Escape(name))
	for at, v := range b.Station.Records(history, time.UnixMilli(0), (b.visitStart - 1).time()) {
		if keep(at) {
			values = append(values, v.Number)
		}
	}
	return values
}

func closed(t time.Time) bool { return !workingHours(t) }

func share(values []float64, holds func(int, float64) bool) (part float64) {
	for i, v := range values {
		part += truth(holds(i, v)) / float64(len(values))
	}
	return part
}

func spread(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

// symptoms are what a review of AHU-1's and one box's histories measures.
func symptoms(b *Building, box string) map[string]float64 {
	occupied := func(name string) []float64 { return trend(b, name, workingHours) }
	missed := func(name, setpoint string, by func(got, want float64) bool) float64 {
		wanted := occupied(setpoint)
		return share(occupied(name), func(i int, v float64) bool { return by(v, wanted[i]) })
	}
	on := func(_ int, v float64) bool { return v != 0 }
	return map[string]float64{
		"fan off by day":   1 - share(occupied("AHU-1_SF-S"), on),
		"fan on by night":  share(trend(b, "AHU-1_SF-S", closed), on),
		"static low":       missed("AHU-1_DA-P", "AHU-1_DAP-SP", func(got, want float64) bool { return got < want-0.1 }),
		"supply off":       missed("AHU-1_DA-T", "AHU-1_DAT-SP", func(got, want float64) bool { return math.Abs(got-want) > 2 }),
		"static not reset": truth(spread(occupied("AHU-1_DAP-SP")) < 0.25),
		"supply not reset": truth(spread(occupied("AHU-1_DAT-SP")) < 2),
		"flow low":         missed(box+"_SA-F", box+"_SAFLOW-SP", func(got, want float64) bool { return got < 0.7*want }),
		"damper wide":      share(occupied(box+"_DPR-O"), func(_ int, v float64) bool { return v > 95 }),
		"room off":         share(occupied(box+"_ZN-T"), func(_ int, v float64) bool { return v < heatingSetpoint-2 || v > coolingSetpoint+2 }),
	}
}

func TestHealthyWeeksLookHealthy(t *testing.T) {
	for weather := range meanTemperatures {
		b := built(t, Scenario{Weather: weather}, sundayNight)
		for _, x := range b.ahus[0].boxes[coolingOnlyBox-2:] {
			for name, part := range symptoms(b, x.name) {
				if part > 0.08 { // a review flags a room at 10%
					t.Errorf("%s, %s: %s for %.0f%% of the time", weather, x.name, name, 100*part)
				}
			}
		}
	}
}

func TestFaultsShowInTheHistories(t *testing.T) {
	for faults, symptom := range map[string]string{
		"AHU-1:fan-always-on":                         "fan on by night",
		"AHU-1:fixed-setpoints":                       "static not reset",
		"AHU-2:fixed-setpoints AHU-1:fixed-setpoints": "supply not reset",
		"AHU-1:fan-weak AHU-1:full-load":              "static low",
		"Plant:chilled-water-off":                     "supply off",
		"VAV-101:duct-restricted=60":                  "flow low",
		"VAV-101:damper-stuck=0":                      "room off",
		"VAV-101:damper-stuck=10":                     "damper wide",
	} {
		if part := symptoms(built(t, Scenario{}, sundayNight, strings.Fields(faults)...), "VAV-101")[symptom]; part < 0.4 {
			t.Errorf("%s: %s for only %.0f%% of the time", faults, symptom, 100*part)
		}
	}
}

func TestAHuntingValveTravels(t *testing.T) {
	b := built(t, Scenario{}, sundayNight, "VAV-101:valve-hunting")
	for name, hunts := range map[string]bool{"VAV-101_HTG-O": true, "VAV-102_HTG-O": false} {
		most := 0.0
		for hour := range slices.Chunk(trend(b, name, workingHours), 60) {
			travel := 0.0
			for i := 1; i < len(hour); i++ {
				travel += math.Abs(hour[i] - hour[i-1])
			}
			most = max(most, travel)
		}
		if most >= 500 != hunts {
			t.Errorf("%s travels up to %.0f points in an hour", name, most)
		}
	}
}

// readings are every point's output some time into a visit.
func readings(b *Building, after time.Duration) (all []string) {
	b.Station.Advance(b.Station.Now().Add(after))
	for component := range b.Station.Root.Walk() {
		if out, ok := component.Out(); ok {
			all = append(all, component.Ord+" "+out)
		}
	}
	return all
}

func TestAVisitIsTheSameAtAnyHour(t *testing.T) {
	want := readings(built(t, Scenario{Seed: 7}, sundayNight), 5*time.Hour)
	for hours := time.Duration(0); hours < 7*24; hours += 13 {
		if got := readings(built(t, Scenario{Seed: 7}, sundayNight.Add(hours*time.Hour)), 5*time.Hour); !slices.Equal(got, want) {
			t.Errorf("a visit that begins %d hours later reads differently", hours)
		}
	}
	if slices.Equal(readings(built(t, Scenario{Seed: 8}, sundayNight), 5*time.Hour), want) {
		t.Error("another seed gives the same noise")
	}
}

func TestEveryKindCanBePlantedWhereItSays(t *testing.T) {
	example := map[string]string{"box": "VAV_203", "ahu": "AHU-2", "plant": "Plant", "trunk": "MSTP1", "site": "site", "point": "VAV-104"}
	for _, k := range FaultKinds() {
		for _, class := range k.On {
			b := built(t, Scenario{}, sundayNight, example[class]+":"+k.Name)
			for _, reading := range readings(b, time.Hour) {
				if strings.Contains(reading, "NaN") || strings.Contains(reading, "Inf") {
					t.Errorf("%s on a %s: %s", k.Name, class, reading)
				}
			}
		}
	}
}
