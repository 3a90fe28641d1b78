package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim"
)

func faulty(t *testing.T, faults string) *client {
	t.Helper()
	return build(t, sim.Scenario{}, strings.Fields(faults)...)
}

func TestEveryDamperOpensAndRecovers(t *testing.T) {
	c := open(t, t.TempDir())
	found := c.call("component.search", "nameFilter", "DPR-O", "limit", 500)["components"].([]any)
	c.equal("the number of DPR-O points", len(found), 12)
	for i, component := range found {
		box := fmt.Sprintf("VAV-%d", 101+i)
		c.equal("the ORD", component.(map[string]any)["ord"], ord(box+"/DPR-O"))
		c.near(box+" at rest", c.mean(box+"/SA-F"), 380, 60)
		c.hold(box+"/DPR-O", 100)
		c.equal("the command", c.raw(box+"/DPR-O"), "100.00 {overridden} @ 8")
		c.wait(2 * time.Minute)
		c.near(box+" open", c.mean(box+"/SA-F"), 1300, 30)
		c.release(box + "/DPR-O")
		c.wait(8 * time.Minute)
		c.near(box+" released", c.mean(box+"/SA-F"), c.number(box+"/SAFLOW-SP"), 30)
	}
}

func TestFlowAtThreeDamperPositions(t *testing.T) {
	for faults, want := range map[string][3]float64{
		"":                             {25, 785, 1300},
		"VAV-101:damper-stuck=0":       {25, 25, 25},
		"VAV-101:damper-stuck=50":      {785, 785, 785},
		"VAV-101:damper-stuck=100":     {1300, 1300, 1300},
		"VAV-101:damper-reversed":      {1300, 785, 25},
		"VAV-101:damper-leak=15":       {195, 850, 1300},
		"VAV-101:flow-offset=200":      {225, 985, 1500},
		"VAV-101:flow-frozen":          {380, 380, 380},
		"VAV-101:duct-restricted=60":   {12, 360, 600},
		"VAV-101:flow-reads-high=20":   {30, 940, 1560},
		"AHU-1:static-reset=0.5":       {15, 452, 750},
		"VAV-102:damper-stuck=0":       {25, 785, 1300},
		"VAV-101:slow-writes=20":       {25, 785, 1300},
		"VAV-101/SA-F:slow-poll=5":     {25, 785, 1300},
		"AHU-2:static-reset=0.5":       {25, 785, 1300},
		"VAV-101:damper-stuck=50%":     {785, 785, 785},
		"VAV-101:valve-stuck=100":      {25, 785, 1300},
		"VAV-101:stray-write=10":       {25, 785, 1300},
		"VAV-101:emergency-override=0": {25, 25, 25},
	} {
		t.Run(faults, func(t *testing.T) {
			c := faulty(t, faults)
			for i, position := range []int{0, 50, 100} {
				c.hold("VAV-101/DPR-O", position)
				c.wait(2 * time.Minute)
				c.near(fmt.Sprintf("the flow at %d%%", position), c.mean("VAV-101/SA-F"), want[i], 20)
				c.near("the room, which a guard watches", c.number("VAV-101/ZN-T"), 72.5, 7)
			}
		})
	}
}

func TestReheat(t *testing.T) {
	for faults, want := range map[string]struct{ closed, rise float64 }{
		"":                         {1.5, 37},
		"VAV-101:valve-stuck=0":    {1.5, 0},
		"VAV-101:valve-stuck=50":   {28, 0},
		"VAV-101:valve-stuck=100":  {39, 0},
		"VAV-101:valve-leak=5":     {9.9, 29},
		"VAV-101:coil-capacity=30": {1.5, 11},
		"Plant:hot-water-off":      {1.5, 0},
	} {
		t.Run(faults, func(t *testing.T) {
			c := faulty(t, faults)
			c.hold("VAV-101/SAFLOW-SP", 400)
			c.hold("VAV-101/HTG-O", 0)
			c.wait(15 * time.Minute)
			closed := c.mean("VAV-101/DA-T")
			c.near("the closed difference", closed-c.mean("AHU-1/DA-T"), want.closed, 0.3)
			c.hold("VAV-101/HTG-O", 100)
			c.wait(10 * time.Minute)
			c.near("the rise", c.mean("VAV-101/DA-T")-closed, want.rise, 0.6)
		})
	}
}

func TestAHotCoilCoolsSlowly(t *testing.T) {
	c := faulty(t, "")
	c.hold("VAV-101/SAFLOW-SP", 400)
	c.hold("VAV-101/HTG-O", 100)
	c.wait(20 * time.Minute)
	c.hold("VAV-101/HTG-O", 0)
	c.wait(4 * time.Minute)
	c.near("the difference over the fifth minute", c.mean("VAV-101/DA-T")-c.number("AHU-1/DA-T"), 9.7, 0.5)
}

func TestLeakByAtTheAirHandler(t *testing.T) {
	for faults, want := range map[string]float64{
		"": 0, "AHU-1:valve-leak=10": -6.5, "AHU-1:heating-valve-leak=10": 7.4,
		"AHU-1:supply-bias=3.6": 3.6, "AHU-1:supply-bias=7.2": 7.2, "AHU-1:valve-leak=10 Plant:chilled-water-off": 0,
	} {
		t.Run(faults, func(t *testing.T) {
			c := faulty(t, faults)
			for _, name := range []string{"OAD-O", "CLG-O", "HTG-O"} {
				c.hold("AHU-1/"+name, 0)
			}
			c.wait(15 * time.Minute)
			c.near("supply less mixed and fan heat", c.mean("AHU-1/DA-T")-c.mean("AHU-1/MA-T")-2, want, 0.2)
		})
	}
}

func TestOutdoorFraction(t *testing.T) {
	for faults, want := range map[string][2]float64{
		"": {3, 97}, "AHU-1:damper-stuck=10": {12, 12}, "AHU-1:damper-stuck=25": {27, 27}, "AHU-1:damper-stuck=75": {74, 74},
	} {
		t.Run(faults, func(t *testing.T) {
			c := faulty(t, faults)
			for i, position := range []int{0, 100} {
				c.hold("AHU-1/OAD-O", position)
				c.wait(10 * time.Minute)
				back := c.mean("AHU-1/RA-T")
				c.near("the percentage", 100*(c.mean("AHU-1/MA-T")-back)/(c.mean("AHU-1/OA-T")-back), want[i], 1)
			}
		})
	}
}

func TestEconomizerLocksOutAboveItsHighLimit(t *testing.T) {
	c := faulty(t, "")
	c.near("the damper", c.number("AHU-1/OAD-O"), 100, 0)
	c.hold("AHU-1/ECON-HL", 50)
	c.wait(10 * time.Minute)
	c.near("the damper locked out", c.number("AHU-1/OAD-O"), 20, 0)
	c.near("the supply air", c.mean("AHU-1/DA-T"), 55, 0.5)
}

func TestAWeakFanFailsOnlyAtFullLoad(t *testing.T) {
	for faults, want := range map[string][2]float64{"": {1.5, 1.5}, "AHU-1:fan-weak=70": {1.5, 0.6}} {
		c := faulty(t, faults)
		c.near(faults+" static at low load", c.mean("AHU-1/DA-P"), want[0], 0.02)
		for number := 101; number <= 112; number++ {
			c.hold(fmt.Sprintf("VAV-%d/SAFLOW-SP", number), 1000)
		}
		c.wait(8 * time.Minute)
		c.near(faults+" static at full load", c.mean("AHU-1/DA-P"), want[1], 0.02)
	}
	c := faulty(t, "AHU-1:fan-weak AHU-1:full-load")
	c.near("static with every room calling", c.mean("AHU-1/DA-P"), 0.6, 0.02)
}

func TestStoppingTheFan(t *testing.T) {
	c := faulty(t, "VAV-101:damper-leak VAV-102:flow-offset AHU-2:fan-status-stuck")
	c.hold("AHU-1/SYS-EN", false)
	c.hold("AHU-2/UnitEnable", false)
	c.wait(10 * time.Minute)
	c.equal("the status", c.raw("AHU-1/SF-S"), "false {ok} state=normal")
	c.equal("the stuck status", c.raw("AHU-2/SupplyFanStatus"), "true {ok} state=normal")
	c.near("the static", c.mean("AHU-1/DA-P"), 0, 0.03)
	c.near("the leaking box", c.mean("VAV-101/SA-F"), 0, 20)
	c.near("the box with an offset", c.mean("VAV-102/SA-F"), 200, 20)
	c.release("AHU-1/SYS-EN")
	c.wait(5 * time.Minute)
	c.near("the static after a restart", c.mean("AHU-1/DA-P"), 1.5, 0.03)
}

func TestSafetiesLatch(t *testing.T) {
	for alarm, held := range map[string]map[string]int{"HSP-A": {"SF-O": 100}, "LT-A": {"OAD-O": 100, "HTG-O": 0}} {
		c := build(t, sim.Scenario{Weather: "cold"})
		for name, v := range held {
			c.hold("AHU-1/"+name, v)
		}
		c.wait(15 * time.Minute)
		for name := range held {
			c.release("AHU-1/" + name)
		}
		c.wait(time.Hour)
		c.equal(alarm, c.raw("AHU-1/"+alarm), "true {ok} state=normal")
		c.equal("the fan after "+alarm, c.raw("AHU-1/SF-S"), "false {ok} state=normal")
		c.hold("AHU-1/SAFETY-RST", true)
		c.wait(time.Minute)
		c.release("AHU-1/SAFETY-RST")
		c.wait(10 * time.Minute)
		c.equal("the fan after resetting "+alarm, c.raw("AHU-1/SF-S"), "true {ok} state=normal")
	}
}

func TestTheFanStopsPartWayThrough(t *testing.T) {
	c := faulty(t, "AHU-1:smoke=10 AHU-2:fan-fails=20")
	for i, want := range [][3]bool{{false, true, true}, {true, false, true}, {true, false, false}} {
		c.wait(8 * time.Minute)
		for j, name := range []string{"AHU-1/SMOKE-A", "AHU-1/SF-S", "AHU-2/SupplyFanStatus"} {
			c.equal(fmt.Sprintf("%s after %d minutes", name, 8*(i+1)), c.raw(name), fmt.Sprintf("%t {ok} state=normal", want[j]))
		}
	}
}

// Tests of boxes ask for static within 10% of its setpoint, so their neighbours must not spoil it.
func TestStaticHoldsWhileAQuarterOfTheBoxesMove(t *testing.T) {
	c := faulty(t, "")
	for _, position := range []any{0, 50, 100, nil} {
		for _, box := range []string{"VAV-101", "VAV-102", "VAV-103"} {
			c.hold(box+"/DPR-O", position)
		}
		for range 18 {
			c.wait(10 * time.Second)
			static, _ := c.Measure(ord("AHU-1/DA-P"))
			c.near(fmt.Sprint("the static at ", position), static, 1.5, 0.09)
		}
	}
}
