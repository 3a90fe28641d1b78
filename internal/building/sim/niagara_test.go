package sim_test

import (
	"regexp"
	"testing"
	"time"

	"nmcp/internal/building/sim"
)

const occupancy = "station:|slot:/Drivers/Schedules/Occupancy"

func (c *client) matches(what string, got any, pattern string) {
	c.Helper()
	text, _ := got.(string)
	if !regexp.MustCompile("^" + pattern + "$").MatchString(text) {
		c.Errorf("%s is %#v, want %s", what, got, pattern)
	}
}

// records gives the text of the records of a history, such as AHU$2d1_SF$2dS.
func (c *client) records(name string, args ...any) (texts []any) {
	result := c.call("history.read", append([]any{"id", "/SimulatedBuilding/" + name}, args...)...)
	for _, record := range result["records"].([]any) {
		texts = append(texts, record.(map[string]any)["value"])
	}
	return texts
}

func (c *client) act(name, action string, args ...any) any {
	return c.call("component.invokeAction", append([]any{"ord", ord(name), "action", action}, args...)...)["status"]
}

func (c *client) kept(name string) float64 {
	c.Helper()
	kept, keeps, err := c.Kept(ord(name))
	if err != nil || !keeps {
		c.Fatalf("%s keeps no value: %v", name, err)
	}
	return kept
}

func TestBothSpellings(t *testing.T) {
	usual := build(t, sim.Scenario{})
	older := build(t, sim.Scenario{OlderSpellings: true})
	for _, test := range []struct {
		component, slot string
		usual, older    any
	}{
		{"AHU-1/SMOKE-A", "out", "false {ok} state=normal", "false {ok}"},
		{"AHU-2/Freezestat", "out", "false {ok} state=normal", "false {ok}"},
		{"VAV-101/HTG-SP", "out", "69.00 {ok} @ def bac=def", "69.00 {ok} @ def"},
		{"VAV-101/CLG-MAXFLOW", "out", "0.00 {stale} @ def", "0.00 {stale} @ def"},
		{"VAV-101/HTG-SP", "proxyExt", "Bacnet Numeric Proxy Ext", "BacnetNumericProxyExt"},
		{"VAV-101/HTG-SP", "facets", "units=°F,precision=1,min=-inf,max=+inf", "units=°F,precision=1"},
		{"VAV_201/BoxFlow", "h4$3aflow", "Marker", "M"},
		{"VAV-101/DPR-O/proxyExt", "prioritized", nil, "true"},
		{"VAV-101/CLG-MAXFLOW/proxyExt", "prioritized", nil, "false"},
		{"VAV-101/DPR-O/proxyExt", "readStatus", "Polled", "polled"},
		{"AHU-1/FILT-A", "AlarmExt", "Alarm Source Ext", nil},
	} {
		what := test.component + " " + test.slot
		usual.equal(what, usual.slot(test.component, test.slot), test.usual)
		older.equal(what+", in the older spellings", older.slot(test.component, test.slot), test.older)
	}
}

func TestOlderSpellingsOfRecordsAlarmsAndSchedules(t *testing.T) {
	c := build(t, sim.Scenario{OlderSpellings: true})
	c.matches("a record", c.records("VAV$2d101_ZN$2dT")[0], `\d+\.\d\d`)
	alarm := c.call("alarm.active")["alarms"].([]any)[0].(map[string]any)
	c.equal("an alarm's source", alarm["source"], ord("AHU-2/FilterAlarm"))
	c.equal("the schedule", c.call("schedule.read", "ord", occupancy)["currentState"], "occupied")
}

func TestARecordHasTrendFlagsAndAStatus(t *testing.T) {
	c := faulty(t, "VAV-102:open-sensor VAV-103:goes-down=10")
	records := c.records("VAV$2d101_ZN$2dT")
	c.matches("the oldest record", records[0], `\d+\.\d\d {start} {ok}`)
	c.matches("the next", records[1], `\d+\.\d\d { } {ok}`)
	c.equal("a record of a failed sensor", c.records("VAV$2d102_ZN$2dT")[1], "-40.00 { } {fault}")

	start := c.Now()
	c.wait(20 * time.Minute)
	records = c.records("VAV$2d103_CLG$2dSP", "startTime", start.UnixMilli())
	c.equal("a record before its controller went down", records[0], "74.00 { } {ok}")
	c.equal("a record after", records[len(records)-1], "74.00 { } {down}")
}

func TestTextAfterTheStatusIsOnlyInRaw(t *testing.T) {
	c := faulty(t, "AHU-1:smoke")
	smoke := c.call("point.read", "ord", ord("AHU-1/SMOKE-A"))
	c.equal("raw", smoke["raw"], "true {ok} state=normal")
	c.equal("the value", smoke["value"], "true")
	c.equal("the status", smoke["status"], "ok")
	c.matches("a sensor", c.raw("VAV-101/ZN-T"), `\S+ {ok} reliability=noFaultDetected`)
	c.hold("VAV-101/HTG-SP", 60)
	c.equal("an override", c.raw("VAV-101/HTG-SP"), "60.00 {overridden} @ 8 bac=8")
}

func TestAPointThatNothingPollsIsStaleUntilForced(t *testing.T) {
	const limit = "VAV-101/CLG-MINFLOW"
	c := faulty(t, "AHU-1/SF-S:never-polled")
	c.equal("a planted one", c.raw("AHU-1/SF-S"), "false {stale}")
	c.equal("a flow limit", c.raw(limit), "0.00 {stale} @ def")
	c.equal("its proxy", c.slot(limit+"/proxyExt", "status"), "{stale}")
	c.equal("what its controller has", c.kept(limit), 300.0)

	c.hold(limit, 500)
	c.equal("after a write", c.raw(limit), "0.00 {stale,overridden} @ 8")
	c.equal("what its controller has then", c.kept(limit), 500.0)
	c.act(limit+"/proxyExt", "forceRead")
	c.equal("before the controller answers", c.raw(limit), "0.00 {stale,overridden} @ 8")
	c.wait(time.Second)
	c.equal("once it has", c.raw(limit), "500.00 {overridden} @ 8")

	c.hold(limit, 300)
	c.wait(time.Minute)
	c.equal("after another write", c.raw(limit), "500.00 {overridden} @ 8")
	c.restart()
	c.equal("after a restart", c.raw(limit), "0.00 {stale,overridden} @ 8")
}

func TestAProxySaysWhetherThereIsAPriorityArray(t *testing.T) {
	c := faulty(t, "VAV-102:no-priority-array")
	for _, test := range []struct{ point, object, facets string }{
		{"VAV-101/DPR-O", "analogOutput", `.*max=\+inf`},
		{"AHU-1/SF-C", "binaryOutput", ".*falseText=Off"},
		{"VAV-101/CLG-SP", "analogValue", ".*,priPV=true"},
		{"VAV-101/CLG-MAXFLOW", "analogValue", ".*,priPV=false"},
		{"VAV-102/DPR-O", "analogValue", ".*,priPV=false"},
		{"VAV-101/ZN-T", "analogInput", `.*max=\+inf`},
	} {
		proxy := c.slots(ord(test.point + "/proxyExt"))
		c.matches(test.point+" objectId", proxy["objectId"], test.object+`:\d+`)
		c.matches(test.point+" deviceFacets", proxy["deviceFacets"], test.facets)
	}
}

func TestTheLevelsOfADownControllerCanStillBeWritten(t *testing.T) {
	const damper = "VAV-101/DPR-O"
	c := faulty(t, "VAV-101:goes-down=5")
	c.hold(damper, 90)
	c.equal("before it goes down", c.raw(damper), "90.00 {overridden} @ 8")
	c.wait(6 * time.Minute)
	c.equal("the device", c.slots(network + "/MSTP1/VAV$2d101")["status"], "{down}")
	c.hold(damper, 40)
	c.equal("level 8", c.slot(damper, "in8"), "40.00 {ok}")
	c.equal("the output", c.raw(damper), "90.00 {down,overridden} @ 8")
	c.hold(damper, nil)
	c.equal("level 8, released", c.slot(damper, "in8"), "- {null}")
	c.forceRead(ord("VAV-101/CLG-MAXFLOW"))
	c.equal("a forced read", c.raw("VAV-101/CLG-MAXFLOW"), "0.00 {down,stale} @ def")
}

func TestSetSlotOnAWritableSetsItsFallback(t *testing.T) {
	for _, test := range []struct {
		point, slot string
		value       any
		want        string
	}{
		{"AHU-1/SF-C", "facets", "trueText=s:Run", "false {ok}"},
		{"AHU-1/SF-C", "in8", "true", "true {ok}"},
		{"VAV-101/CLG-SP", "overrideExpiration", 60, "60.00 {ok}"},
		{"VAV-101/CLG-SP", "facets", "units=celsius", "- {null}"},
	} {
		c := faulty(t, "")
		before := c.slot(test.point, test.slot)
		c.apply(operation{"type": "setSlot", "componentOrd": ord(test.point), "slot": test.slot, "value": test.value})
		c.equal("the fallback after setting "+test.slot, c.slot(test.point, "fallback"), test.want)
		c.equal(test.slot+" itself", c.slot(test.point, test.slot), before)
		c.wait(time.Minute)
		c.equal("the fan has stopped", c.raw("AHU-1/SF-S") == "false {ok} state=normal", test.want == "false {ok}")
	}
}

func TestARestartLosesOnlyTheLinksThatNMCPMade(t *testing.T) {
	c := faulty(t, "site:restart=5")
	c.apply(
		create(sandbox, "A", "control:NumericWritable"),
		operation{"type": "setSlot", "componentOrd": sandbox + "/A", "value": 70},
		operation{"type": "link", "from": sandbox + "/A/out", "to": ord("VAV-101/CLG-SP") + "/in10"})
	links := func(name string) []any { return c.call("wiresheet.links", "componentOrd", ord(name))["links"].([]any) }
	c.matches("the link", links("VAV-101/CLG-SP")[0], `Direct: slot:/Drivers/sandbox/A\.out → slot:/Drivers/\S+SP\.in10`)
	c.equal("its target", c.raw("VAV-101/CLG-SP"), "70.00 {ok} @ 10")

	c.wait(5 * time.Minute)
	c.equal("the links after the restart", len(links("VAV-101/CLG-SP")), 0)
	c.equal("the target", c.raw("VAV-101/CLG-SP"), "74.00 {ok} @ def")
	c.equal("the source", c.slots(sandbox + "/A")["out"], "70.00 {ok} @ def")
	c.equal("the schedule's links", len(links("AHU-1/OCC-C")), 1)
}

func TestARestartReachesOtherProcesses(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	c.call("point.write", "ord", ord("VAV-101/CLG-SP"), "value", 70)
	c.restart()
	c.equal("level 10", open(t, dir).slot("VAV-101/CLG-SP", "in10"), "- {null}")
}

func TestUnitsAreTakenByName(t *testing.T) {
	for units, want := range map[string]string{
		"fahrenheit": "units=°F,precision=1",
		"celsius":    "units=°C,precision=1",
		"°F":         "precision=1",
	} {
		c := faulty(t, "")
		point := create(sandbox, "A", "control:NumericWritable")
		point["facets"] = map[string]any{"units": units, "precision": 1}
		c.apply(point)
		c.equal("the facets given "+units, c.slots(sandbox + "/A")["facets"], want)
	}
}

func TestToolsThatFindNoMethod(t *testing.T) {
	c := faulty(t, "")
	c.equal("the schedule", c.call("schedule.read", "ord", occupancy)["currentState"], "unknown")
	c.matches("a write to it", c.call("schedule.write", "ord", occupancy, "state", "true")["detail"], "no suitable setter.*")
	c.equal("its default output", c.slots(occupancy)["defaultOutput"], "false {ok}")

	token := c.Token()
	c.equal("a restart", c.call("station.restart")["status"], "failed")
	c.equal("the token", c.Token(), token)

	debug := c.call("bql.query", "query", "select name from control:ControlPoint", "debug", true)
	c.matches("a debug query", debug["error"], "BQL runtime class not found.*")
}

func TestTheNetworkHasALocalDevice(t *testing.T) {
	c := faulty(t, "")
	first := c.call("equipment.status")["devices"].([]any)[0].(map[string]any)
	c.equal("the first device's name", first["name"], "localDevice")
	c.equal("its type", first["type"], "LocalBacnetDevice")
}

func TestOnlyAnActionHeedsTheLongestOverride(t *testing.T) {
	c := faulty(t, "VAV-101:max-override=10 VAV-102:max-override=10 VAV-103:max-override=10 AHU-1/SYS-EN:max-override=10")
	c.matches("the facets", c.slot("VAV-101/DPR-O", "facets"), ".*,maxOverrideDuration=10mins")
	c.hold("VAV-101/DPR-O", 100)
	c.equal("the expiry of point.override", c.slot("VAV-101/DPR-O", "overrideExpiration"), "null")
	c.act("VAV-102/DPR-O", "override")
	c.hold("VAV-102/DPR-O", 100)
	c.matches("the expiry of the action", c.slot("VAV-102/DPR-O", "overrideExpiration"), `\d\d-.* UTC`)
	c.act("VAV-103/DPR-O", "override")
	c.release("VAV-103/DPR-O")
	c.hold("VAV-103/DPR-O", 100)
	c.act("AHU-1/SYS-EN", "inactive")
	c.equal("a boolean's override", c.slot("AHU-1/SYS-EN", "in8"), "false {ok}")

	c.wait(11 * time.Minute)
	c.equal("point.override alone", c.slot("VAV-101/DPR-O", "in8"), "100.00 {ok}")
	c.equal("point.override after the action", c.slot("VAV-102/DPR-O", "in8"), "- {null}")
	c.equal("point.override after auto", c.slot("VAV-103/DPR-O", "in8"), "100.00 {ok}")
	c.equal("the boolean", c.slot("AHU-1/SYS-EN", "in8"), "- {null}")
}

func TestAnOverrideActionTakesNoArgument(t *testing.T) {
	const setpoint = "VAV-101/CLG-SP"
	c := faulty(t, "")
	c.equal("with a number", c.act(setpoint, "override", "arg", 50), "failed")
	c.equal("with an object", c.act(setpoint, "override", "arg", map[string]any{"value": 50, "duration": 5000}), "applied")
	c.wait(time.Minute)
	c.equal("level 8", c.slot(setpoint, "in8"), "74.00 {ok}")
}
