package hvac

import (
	"slices"
	"time"

	"nmcp/internal/building/sim/framework"
)

// kind is a kind of fault, with a function for each class of equipment that can have it.
type kind struct {
	name        string
	value       parameter
	description string

	needs  func(*box) bool
	box    func(*box, float64)
	ahu    func(*ahu, float64)
	plant  func(*plant, float64)
	site   func(*Building, float64)
	device func(*device, float64) // any controller, or all of a trunk's
	point  *pointFault
}

type parameter struct {
	name             string
	usual, low, high float64
}

func (p parameter) admits(v float64) bool { return v >= p.low && v <= p.high }

type pointFault struct {
	usual             map[string]string // the role, by class of equipment, when no point is named
	writable, numeric bool              // what the point must be
	apply             func(*defect, float64)
}

func (k *kind) classes() (classes []string) {
	for _, c := range []struct {
		name string
		has  bool
	}{
		{"box", k.box != nil || k.device != nil}, {"ahu", k.ahu != nil || k.device != nil},
		{"plant", k.plant != nil || k.device != nil}, {"trunk", k.device != nil}, {"site", k.site != nil}, {"point", k.point != nil},
	} {
		if c.has {
			classes = append(classes, c.name)
		}
	}
	return classes
}

func (k *kind) suits(class string) bool {
	return slices.Contains(k.classes(), class) || k.point != nil && class != "trunk" && class != "site"
}

func pct(usual float64) parameter { return parameter{"PCT", usual, 0, 100} }

func duration(count float64, unit time.Duration) time.Duration {
	return time.Duration(count * float64(unit))
}

func onTemperature(apply func(*defect, float64)) *pointFault {
	return &pointFault{usual: map[string]string{"box": "ZN-T", "ahu": "DA-T", "plant": "HWS-T"}, apply: apply}
}

func onMeasurement(apply func(*defect, float64)) *pointFault {
	return &pointFault{usual: map[string]string{"box": "SA-F", "ahu": "MA-T", "plant": "HWS-T"}, apply: apply}
}

func onDamper(apply func(*defect, float64)) *pointFault {
	return &pointFault{usual: map[string]string{"box": "DPR-O", "ahu": "OAD-O"}, writable: true, apply: apply}
}

func (p *pointFault) numericOnly() *pointFault {
	p.numeric = true
	return p
}

func atLevel(level int) *pointFault {
	return onDamper(func(d *defect, v float64) { d.levels[level] = v })
}

var (
	heldValue = parameter{"VALUE", 40, -10_000, 10_000}
	bias      = parameter{"DEGF", 3, -30, 30}
	delay     = parameter{"MINUTES", 0, 0, 10_000}
)

var kinds = slices.Concat(airKinds, heatKinds, unitKinds, stationKinds, pointKinds)

var airKinds = []kind{
	{
		name: "damper-stuck", value: pct(20), description: "A box's damper, or an air handler's outdoor damper, stays this far open",
		box: func(x *box, v float64) { x.damper.stuck = some(v / 100) },
		ahu: func(a *ahu, v float64) { a.damper.stuck = some(v / 100) },
	},
	{
		name: "damper-reversed", description: "The damper closes when it is told to open",
		box: func(x *box, _ float64) { x.damper.reversed = true },
		ahu: func(a *ahu, _ float64) { a.damper.reversed = true },
	},
	{
		name: "damper-leak", value: pct(15), description: "The closed damper passes this share of its open flow",
		box: func(x *box, v float64) { x.damper.leak = v / 100 },
	},
	{
		name: "duct-restricted", value: pct(60), description: "The open damper passes only this share of the design maximum, to a busy room that needs it all",
		box: func(x *box, v float64) { x.reach, x.usage = v/100, 2.5 },
	},
	{
		name: "flow-offset", value: parameter{"CFM", 200, -2000, 2000}, description: "The flow sensor reads this much too high, even with the fan off",
		box: func(x *box, v float64) { x.flowOffset = v },
	},
	{
		name: "flow-reads-high", value: parameter{"PCT", 20, -90, 300}, description: "The flow sensor reads this share too high",
		box: func(x *box, v float64) { x.flowGain = 1 + v/100 },
	},
	{
		name: "flow-frozen", value: parameter{"CFM", 380, 0, 5000}, description: "The flow sensor always reads this",
		box: func(x *box, v float64) { x.flowFrozen, x.defect("SA-F").noiseless = some(v), true },
	},
	{
		name: "limits-swapped", description: "The minimum and maximum flows were entered the wrong way round",
		box: func(x *box, _ float64) { x.maximum, x.minimum = minimumFlow, maximumFlow },
	},
}

var heatKinds = []kind{
	{
		name: "valve-stuck", value: pct(0), description: "A box's reheat, or an air handler's cooling valve, stays this far open",
		needs: (*box).heats,
		box:   func(x *box, v float64) { x.valve.stuck = some(v / 100) },
		ahu:   func(a *ahu, v float64) { a.cooling.stuck = some(v / 100) },
	},
	{
		name: "valve-leak", value: pct(10), description: "A box's reheat valve, or an air handler's cooling valve, passes this much when closed",
		needs: hotWaterCoil,
		box:   func(x *box, v float64) { x.valve.leak = v / 100 },
		ahu:   func(a *ahu, v float64) { a.cooling.leak = v / 100 },
	},
	{
		name: "valve-hunting", description: "The reheat command swings between 0 and 40% every six minutes",
		needs: hotWaterCoil, box: func(x *box, _ float64) { x.hunting = true },
	},
	{
		name: "coil-capacity", value: pct(30), description: "The reheat coil gives only this share of its heat",
		needs: (*box).heats, box: func(x *box, v float64) { x.coil = v / 100 },
	},
	{
		name: "zone-bias", value: bias, description: "The room sensor reads this much too high",
		box: func(x *box, v float64) { x.zoneBias = v },
	},
	{
		name: "zone-swapped", description: "The room sensor is swapped with the next box's, whose room is kept 3 °F cooler",
		needs: func(x *box) bool { return len(x.ahu.boxes) > 1 },
		box: func(x *box, _ float64) {
			next := x.ahu.boxes[x.number%len(x.ahu.boxes)]
			x.sensorOf = next
			next.sensorOf = x
			next.setback = 3
		},
	},
	{
		name: "hot-water-off", description: "The hot water pump is off and the water is cold",
		plant: func(p *plant, _ float64) { p.heatingOff = true },
	},
	{
		name: "chilled-water-off", description: "The chilled water pump is off and the water is warm",
		plant: func(p *plant, _ float64) { p.coolingOff = true },
	},
}

var unitKinds = []kind{
	{
		name: "heating-valve-stuck", value: pct(0), description: "The heating valve stays this far open",
		ahu: func(a *ahu, v float64) { a.heating.stuck = some(v / 100) },
	},
	{
		name: "heating-valve-leak", value: pct(10), description: "The heating valve passes this much when closed",
		ahu: func(a *ahu, v float64) { a.heating.leak = v / 100 },
	},
	{
		name: "supply-bias", value: parameter{"DEGF", 7.2, -30, 30}, description: "The supply air sensor reads this much too high",
		ahu: func(a *ahu, v float64) { a.supplyBias = v },
	},
	{
		name: "static-reset", value: parameter{"INCHES", 0.5, 0, 2.9}, description: "The duct static setpoint has been reset to this",
		ahu: func(a *ahu, v float64) { a.staticSetpoint = v },
	},
	{
		name: "fixed-setpoints", description: "The static and supply air setpoints are never reset",
		ahu: func(a *ahu, _ float64) { a.fixedSetpoints = true },
	},
	{
		name: "full-load", description: "Every room calls for its maximum flow when occupied",
		ahu: func(a *ahu, _ float64) { a.fullLoad = true },
	},
	{
		name: "fan-weak", value: parameter{"PCT", 70, 1, 100}, description: "The fan turns at only this share of its commanded speed",
		ahu: func(a *ahu, v float64) { a.delivery = v / 100 },
	},
	{
		name: "fan-status-stuck", description: "The fan status stays on",
		ahu: func(a *ahu, _ float64) { a.statusStuck = true },
	},
	{
		name: "fan-always-on", description: "The fan runs all week, whatever the schedule says",
		ahu: func(a *ahu, _ float64) { a.alwaysRuns = true },
	},
	{
		name: "fan-fails", value: delay, description: "The fan stops this long into the visit",
		ahu: func(a *ahu, v float64) { a.fanFailsAfter = minutes(v) },
	},
	{
		name: "smoke", value: delay, description: "The smoke detector stops the fan this long into the visit",
		ahu: func(a *ahu, v float64) { a.smokeAfter = minutes(v) },
	},
}

var stationKinds = []kind{
	{
		name: "down", description: "The controller, or every one on the trunk, does not answer",
		device: func(d *device, _ float64) { d.goesDown = true },
	},
	{
		name: "goes-down", value: parameter{"MINUTES", 5, 0, 100_000}, description: "The controller, or every one on the trunk, stops answering this long after the reset",
		device: func(d *device, v float64) { d.goesDown, d.downAfter = true, duration(v, time.Minute) },
	},
	{
		name: "slow-writes", value: parameter{"SECONDS", 20, 0, 3600}, description: "A write takes this long to reach the controller",
		device: func(d *device, v float64) { d.writeDelay = duration(v, time.Second) },
	},
	{
		name: "outdoor-temp", value: parameter{"DEGF", 68, -40, 120}, description: "The outdoor temperature, in place of the weather's mean",
		site: func(b *Building, v float64) { b.climate.mean = v },
	},
	{
		name: "outdoor-humidity", value: pct(85), description: "The outdoor relative humidity, in place of 45%",
		site: func(b *Building, v float64) { b.climate.humidity = v },
	},
	{
		name: "restart", value: parameter{"MINUTES", 5, 1, 100_000}, description: "The station restarts this long after the reset",
		site: func(b *Building, v float64) { b.Station.After(duration(v, time.Minute), b.Station.Restart) },
	},
	{
		name: "clock-error", value: parameter{"SECONDS", 300, -86400, 86400}, description: "The time that building.brief gives is this far ahead",
		site: func(b *Building, v float64) { b.Station.ClockError = duration(v, time.Second) },
	},
	{
		name: "cpu-load", value: pct(92), description: "The station's processor is this busy",
		site: func(b *Building, v float64) { b.Station.Platform.CPU = int(v) },
	},
}

var pointKinds = []kind{
	{name: "override", value: heldValue, description: "An operator's override at level 8", point: atLevel(framework.Manual)},
	{name: "emergency-override", value: heldValue, description: "An emergency override at level 1", point: atLevel(framework.Emergency)},
	{name: "stray-write", value: heldValue, description: "A leftover write at level 10, with no link behind it", point: atLevel(10)},
	{
		name: "timed-override", value: parameter{"MINUTES", 60, 1, 100_000}, description: "An override of 40 at level 8 that expires this long after the reset",
		point: onDamper(func(d *defect, v float64) {
			d.levels[framework.Manual], d.overrideLasts = heldValue.usual, duration(v, time.Minute)
		}),
	},
	{
		name: "max-override", value: parameter{"MINUTES", 60, 1, 100_000}, description: "The point's maxOverrideDuration facet ends an override made by an action after this long",
		point: onDamper(func(d *defect, v float64) { d.maxOverride = duration(v, time.Minute) }),
	},
	{
		name: "no-priority-array", description: "The controller keeps the last value written, even after a release",
		point: onDamper(func(d *defect, _ float64) { d.keepsValue = true }),
	},
	{
		name: "unsubscribed", description: "The point says ok, but is read from its controller only by forceRead",
		point: onMeasurement(func(d *defect, _ float64) { d.polling = framework.Unsubscribed }),
	},
	{
		name: "never-polled", description: "Nothing polls the point: it reads 0 and is stale until forceRead, and has no history",
		point: onMeasurement(func(d *defect, _ float64) { d.polling = framework.NeverPolled }),
	},
	{
		name: "slow-poll", value: parameter{"SECONDS", 300, 1, 86400}, description: "The point is read from its controller only this often",
		point: onMeasurement(func(d *defect, v float64) { d.pollEvery = duration(v, time.Second) }),
	},
	{
		name: "open-sensor", description: "The sensor's circuit is open: it reads -40 and is in fault",
		point: onTemperature(func(d *defect, _ float64) {
			d.flag = "fault"
			d.cause = "Open loop"
			d.reads = some(-40)
			d.noiseless = true
		}).numericOnly(),
	},
	{
		name: "stale", description: "The point is stale and keeps its last value",
		point: onTemperature(func(d *defect, _ float64) { d.flag = "stale" }),
	},
	{
		name: "disabled", description: "The point is disabled and keeps its last value",
		point: onTemperature(func(d *defect, _ float64) { d.flag = "disabled" }),
	},
	{
		name: "hand-switch", description: "A read-only point carries the overridden flag",
		point: onTemperature(func(d *defect, _ float64) { d.flag = "overridden" }),
	},
	{
		name: "missing-point", description: "The point was never added to the station",
		point: onTemperature(func(d *defect, _ float64) { d.missing = true }),
	},
	{
		name: "wrong-unit", description: "The point is in metric units in an imperial building, or the reverse",
		point: onTemperature(func(d *defect, _ float64) { d.wrongUnit = true }).numericOnly(),
	},
	{
		name: "misleading-name", description: "The point is named OperationMode, which holds the letters of RAT, and has no tags",
		point: &pointFault{
			usual: map[string]string{"box": "OCC-MODE", "ahu": "FILT-A", "plant": "HWP-S"},
			apply: func(d *defect, _ float64) { d.name = "OperationMode" },
		},
	},
	{
		name: "chattering-alarm", description: "The point has raised an alarm every hour for a week, none acknowledged",
		point: onTemperature(func(d *defect, _ float64) { d.chatters = true }),
	},
}
