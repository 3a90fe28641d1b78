package sim_test

import (
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim"
)

func TestPlantedFaultsShowInTheStation(t *testing.T) {
	for _, test := range []struct{ fault, component, slot, want string }{
		{"VAV-101:override=35", "VAV-101/DPR-O", "out", "35.00 {overridden} @ 8"},
		{"VAV_201/SAFLOW-SP:override=500", "VAV_201/AirflowSp", "in8", "500.00 {ok}"},
		{"AHU-1/SF-C:emergency-override=0", "AHU-1/SF-C", "out", "false {overridden} @ 1"},
		{"VAV-101:stray-write", "VAV-101/DPR-O", "out", "40.00 {ok} @ 10"},
		{"", "AHU-1/OCC-C", "out", "true {ok} @ 10"},
		{"", "VAV-101/OCC-MODE", "out", "Occupied {ok} @ def"},
		{"VAV-101:down", "VAV-101/CLG-SP", "out", "74.00 {down} @ def"},
		{"MSTP2:down", "VAV_207/CoolSetpoint", "out", "74.00 {down} @ def"},
		{"MSTP2:down", "VAV-107/CLG-SP", "out", "74.00 {ok} @ def"},
		{"VAV-101:open-sensor", "VAV-101/ZN-T", "out", "-40.00 {fault} reliability=openLoop"},
		{"VAV-101:open-sensor", "VAV-101/ZN-T/proxyExt", "faultCause", "Open loop"},
		{"AHU-1/SF-S:stale", "AHU-1/SF-S", "out", "true {stale} state=normal"},
		{"AHU-1/SF-S:disabled", "AHU-1/SF-S", "out", "true {disabled} state=normal"},
		{"AHU-1/SF-S:hand-switch", "AHU-1/SF-S", "out", "true {overridden} state=normal"},
		{"VAV-101:unsubscribed", "VAV-101/SA-F/proxyExt", "readStatus", "Unsubscribed"},
		{"VAV-101:wrong-unit", "VAV-101/ZN-T", "facets", "units=°C,precision=1,min=-inf,max=+inf"},
		{"VAV-101:misleading-name", "VAV-101/OperationMode", "out", "Occupied {ok} @ def"},
		{"Plant:hot-water-off", "Plant/HWP-S", "out", "false {ok}"},
		{"", "VAV_201/BoxFlow", "h4$3aflow", "Marker"},
	} {
		c := faulty(t, test.fault)
		c.equal(test.fault+": "+test.component+" "+test.slot, c.slot(test.component, test.slot), test.want)
	}
}

func TestSwappedLimits(t *testing.T) {
	c := faulty(t, "VAV-101:limits-swapped")
	c.forceRead(ord("VAV-101/CLG-MINFLOW"))
	c.equal("the minimum flow", c.raw("VAV-101/CLG-MINFLOW"), "1000.00 {ok} @ def")
}

func TestAMissingPoint(t *testing.T) {
	c := faulty(t, "VAV-101:missing-point")
	c.equal("the room sensors", c.call("component.search", "nameFilter", "ZN-T")["count"], 11.0)
}

func TestAnUnsubscribedPointMovesOnlyWhenForced(t *testing.T) {
	c := faulty(t, "VAV-101:unsubscribed")
	before := c.raw("VAV-101/SA-F")
	c.hold("VAV-101/DPR-O", 100)
	c.wait(3 * time.Minute)
	c.equal("the flow", c.raw("VAV-101/SA-F"), before)
	c.forceRead(ord("VAV-101/SA-F"))
	c.hold("VAV-101/DPR-O", 0)
	c.wait(3 * time.Minute)
	c.near("the flow as it was when forced", c.number("VAV-101/SA-F"), 1300, 70)
}

func TestASlowPointHoldsItsValue(t *testing.T) {
	c := faulty(t, "VAV-101:slow-poll=300")
	c.near("the flow at first", c.number("VAV-101/SA-F"), 380, 100)
	before := c.raw("VAV-101/SA-F")
	c.hold("VAV-101/DPR-O", 100)
	c.wait(3 * time.Minute)
	c.equal("the flow between polls", c.raw("VAV-101/SA-F"), before)
	c.wait(2 * time.Minute)
	c.near("the flow at the next poll", c.number("VAV-101/SA-F"), 1300, 70)
}

func TestASlowWriteShowsInTheArrayFirst(t *testing.T) {
	c := faulty(t, "VAV-101:slow-writes=600")
	c.hold("VAV-101/CLG-SP", 70)
	c.equal("level 8", c.slot("VAV-101/CLG-SP", "in8"), "70.00 {ok}")
	c.equal("the output", c.raw("VAV-101/CLG-SP"), "74.00 {overridden} @ 8")
	c.wait(10 * time.Minute)
	c.equal("the output later", c.raw("VAV-101/CLG-SP"), "70.00 {overridden} @ 8")
}

func TestASettingKeepsTheLastValueWritten(t *testing.T) {
	c := faulty(t, "VAV-101/CLG-SP:no-priority-array")
	for name, want := range map[string]string{"CLG-MINFLOW": "60.00", "CLG-SP": "60.00", "HTG-SP": "69.00"} {
		c.hold("VAV-101/"+name, 60)
		c.release("VAV-101/" + name)
		c.forceRead(ord("VAV-101/" + name))
		c.equal(name, c.call("point.read", "ord", ord("VAV-101/"+name))["value"], want)
	}
}

func TestATimedOverrideTakesALaterOneWithIt(t *testing.T) {
	c := faulty(t, "VAV-101:timed-override=30 VAV-102:timed-override=30")
	if c.slot("VAV-101/DPR-O", "overrideExpiration") == "null" {
		t.Error("the override shows no expiry")
	}
	c.hold("VAV-101/DPR-O", 100)
	c.release("VAV-102/DPR-O")
	c.hold("VAV-102/DPR-O", 100)
	c.wait(31 * time.Minute)
	c.equal("level 8, overwritten", c.slot("VAV-101/DPR-O", "in8"), "- {null}")
	c.equal("level 8, after auto cancelled the timer", c.slot("VAV-102/DPR-O", "in8"), "100.00 {ok}")
}

func TestAMetricBuilding(t *testing.T) {
	c := build(t, sim.Scenario{Metric: true})
	c.near("the static in Pa", c.mean("AHU-1/DA-P"), 374, 5)
	c.near("the supply air in °C", c.mean("AHU-1/DA-T"), 12.8, 0.1)
	c.hold("VAV-101/SAFLOW-SP", 400)
	c.wait(5 * time.Minute)
	c.near("the flow in L/s", c.mean("VAV-101/SA-F"), 400, 10)
}

func TestAnInstrumentShowsWhatASensorHides(t *testing.T) {
	c := faulty(t, "VAV-101:zone-bias=3 VAV-103:zone-swapped VAV-105:flow-reads-high=20 VAV-106:damper-stuck=20")
	c.hold("VAV-106/DPR-O", 100)
	for name, want := range map[string][2]float64{
		"VAV-101/ZN-T": {3, 0.2}, "VAV-102/ZN-T": {0, 0.2}, "VAV-103/ZN-T": {-3, 0.5}, "VAV-104/ZN-T": {3, 0.5},
		"VAV-105/SA-F": {75, 25}, "VAV-106/DPR-O": {80, 0.01},
	} {
		measured, err := c.Measure(ord(name))
		if err != nil {
			t.Fatal(err)
		}
		c.near("the error of "+name, c.mean(name)-measured, want[0], want[1])
	}
	if _, err := c.Measure(network); err == nil {
		t.Error("a network was measured")
	}
}

func TestANewHistoryNeverCollects(t *testing.T) {
	c := faulty(t, "")
	provision := []any{"pointOrd", ord("VAV-101/DA-T"), "historyId", "/Tests/DAT", "sampleIntervalMs", 60_000}
	c.equal("the status", c.call("history.provisionOnPoint", provision...)["status"], "configured")
	c.equal("the status again", c.call("history.provisionOnPoint", provision...)["status"], "alreadyConfigured")
	c.wait(10 * time.Minute)
	c.equal("the records", c.call("history.read", "id", "/Tests/DAT")["count"], 0.0)
	c.equal("the history extension", c.slot("VAV-101/DA-T", "NumericInterval"), nil)
}

func TestHistoriesPageByTime(t *testing.T) {
	c := faulty(t, "")
	start, end, total := 0.0, c.Now().UnixMilli(), 0
	for {
		page := c.call("history.read", "id", "/SimulatedBuilding/VAV_201_SpaceTemp", "startTime", start, "endTime", end)["records"].([]any)
		total += len(page)
		if len(page) < 500 {
			break
		}
		start = page[len(page)-1].(map[string]any)["timestamp"].(float64) + 1
	}
	c.near("two weeks of records", float64(total), 4032, 1)
}

func TestAlarmsAreAcknowledgedBySource(t *testing.T) {
	c := faulty(t, "VAV-104:chattering-alarm")
	c.equal("the waiting alarms", c.call("alarm.active")["count"], 170.0)
	c.equal("the number acknowledged at the point", c.call("alarm.ack", "sourceOrd", ord("VAV-104/ZN-T"))["acknowledged"], 0.0)
	for _, want := range []float64{168, 0} {
		c.equal("the number acknowledged", c.call("alarm.ack", "sourceOrd", ord("VAV-104/ZN-T/AlarmExt"))["acknowledged"], want)
	}
	for _, alarm := range c.call("alarm.active")["alarms"].([]any) {
		c.equal("a waiting alarm's source", alarm.(map[string]any)["source"], "local:|"+ord("AHU-2/FilterAlarm/AlarmExt"))
	}
}

func TestBadFaults(t *testing.T) {
	for text, want := range map[string]string{
		"VAV-101":                      "write it as EQUIPMENT:KIND[=VALUE]",
		"VAV-101:damper-stuk=5":        `did you mean "damper-stuck"?`,
		"vav_101:damper-stuck":         `did you mean "VAV-101"?`,
		"VAV-201:damper-stuck":         `did you mean "VAV_201"?`,
		"VAV-101:damper-stuck=150":     "a number from 0 to 100",
		"VAV-101:damper-stuck=NaN":     "a number from 0 to 100",
		"VAV-101:damper-stuck=":        "a number from 0 to 100",
		"VAV-101:damper-reversed=1":    "takes no value",
		"VAV-101:fan-weak":             "does not apply to VAV-101; it is for: ahu",
		"VAV-101/ZN-T:damper-reversed": "leave out /ZN-T",
		"VAV-150:down":                 "a building of 24 boxes has no VAV-150",
		"VAV-109:valve-leak":           "VAV-109 lacks the part",
		"VAV-101/DPRO:override":        `did you mean "DPR-O"?`,
		"VAV-101/ZN-T:override":        `has no point "ZN-T" that override applies to`,
	} {
		fault, err := sim.ParseFault(text)
		if err == nil {
			err = sim.Reset(t.TempDir(), sim.Scenario{Faults: []sim.Fault{fault}})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
