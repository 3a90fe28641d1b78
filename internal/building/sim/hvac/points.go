package hvac

import (
	"time"

	"nmcp/internal/building/sim/framework"
)

// style is one of the two ways of naming things.
type style int

const (
	abbreviated style = iota // AHU-1's, with no tags on its points
	spelledOut               // AHU-2's, with tags
)

// role is the part of a point's description that does not depend on its equipment.
type role struct {
	names [2]string // by style; the first also identifies the role
	tags  string
	unit  *unit // nil for a Boolean or an Enum
	enum  bool
	use   use
	trend time.Duration // the interval of its history, if it has one
}

type use int

const (
	sensor     use = iota // read-only, with noise
	status                // read-only, exact
	output                // writable; released, it goes back to the controller
	setting               // writable with no priority array: the controller keeps the last value written
	unwritable            // writable, but nMCP cannot build its value
)

// point is a role on equipment of type E.
type point[E any] struct {
	role
	command int                     // which of the equipment's commands a write goes to
	read    func(E, moment) float64 // what the controller shows when nothing holds it
	actual  func(E, moment) float64 // what is physically so, where that can differ
	fitted  func(E) bool            // nil if all have it
}

const (
	trended     = 5 * time.Minute
	fineTrended = time.Minute
)

func numeric(first, second string, u *unit, how use, trend time.Duration, tags string) role {
	return role{names: [2]string{first, second}, tags: tags, unit: u, use: how, trend: trend}
}

func binary(first, second string, how use, trend time.Duration, tags string) role {
	return role{names: [2]string{first, second}, tags: tags, use: how, trend: trend}
}

func (r role) kind() framework.Kind {
	switch {
	case r.enum:
		return framework.Enum
	case r.unit == nil:
		return framework.Boolean
	}
	return framework.Numeric
}

func (r role) writable() bool { return r.use >= output }

// statusFacets says what follows the status of a point, by the role's first name.
var statusFacets = map[string]framework.StatusFacet{
	"SF-S":        framework.EventState,
	"SMOKE-A":     framework.EventState,
	"LT-A":        framework.EventState,
	"HSP-A":       framework.EventState,
	"HTG-SP":      framework.ActivePriority,
	"SAFLOW-SP":   framework.ActivePriority,
	"CLG-MAXFLOW": framework.ActivePriority,
	"OAD-O":       framework.ActivePriority,
	"OAD-MINPOS":  framework.ActivePriority,
	"ZN-T":        framework.Reliability,
	"MA-T":        framework.Reliability,
}

// neverPolled are the roles that no history, alarm or graphic subscribes to: a box's flow limits.
var neverPolled = []string{"CLG-MAXFLOW", "CLG-MINFLOW", "HTG-FLOW"}

func constant[E any](v float64) func(E, moment) float64 { return func(E, moment) float64 { return v } }

func boxSetting(index int, r role, fitted func(*box) bool) point[*box] {
	return point[*box]{role: r, command: index, fitted: fitted, read: func(x *box, _ moment) float64 { return x.setting(index) }}
}

func heatCommand(x *box, t moment) float64    { return x.hunt(t).or(x.state(t).heatCommand) }
func damperPosition(x *box, t moment) float64 { return x.state(t).damper }
func valvePosition(x *box, t moment) float64  { return x.state(t).valve }
func electric(x *box) bool                    { return x.number == electricBox }
func hotWaterCoil(x *box) bool                { return x.heats() && !electric(x) }

var boxPoints = []point[*box]{
	{
		role:   numeric("ZN-T", "SpaceTemp", degrees, sensor, trended, "zone air temp sensor"),
		read:   func(x *box, t moment) float64 { return x.sensorOf.state(t).room + x.sensorOf.zoneBias },
		actual: func(x *box, t moment) float64 { return x.state(t).room },
	},
	boxSetting(boxCoolingSetpoint, numeric("CLG-SP", "CoolSetpoint", degrees, output, trended, "zone air temp cooling sp"), nil),
	boxSetting(boxHeatingSetpoint, numeric("HTG-SP", "HeatSetpoint", degrees, output, trended, "zone air temp heating sp"), nil),
	{
		role:   numeric("SA-F", "BoxFlow", cfm, sensor, trended, "discharge air flow sensor"),
		read:   func(x *box, t moment) float64 { return x.sensedFlow(x.state(t).flow) },
		actual: func(x *box, t moment) float64 { return x.state(t).flow },
	},
	{
		role: numeric("SAFLOW-SP", "AirflowSp", cfm, output, trended, "discharge air flow sp"), command: boxFlowSetpoint,
		read: func(x *box, t moment) float64 { return x.state(t).flowSetpoint },
	},
	{
		role: numeric("DPR-O", "DamperCmd", percent, output, trended, "air damper cmd"), command: boxDamper,
		read: func(x *box, t moment) float64 { return x.state(t).damperCommand }, actual: damperPosition,
	},
	{
		role: numeric("DPR-POS", "DamperPosition", percent, status, 0, "air damper sensor"),
		read: damperPosition, fitted: func(x *box) bool { return x.style == spelledOut },
	},
	{
		role: numeric("HTG-O", "ReheatCmd", percent, output, fineTrended, "reheat valve cmd"), command: boxHeat,
		read: heatCommand, actual: valvePosition, fitted: hotWaterCoil,
	},
	{
		role: numeric("EH-O", "ElecHeatCmd", percent, output, trended, "elec heat cmd"), command: boxHeat,
		read: heatCommand, actual: valvePosition, fitted: electric,
	},
	{
		role: binary("EH-S", "ElecHeatStatus", status, 0, "elec heat run sensor"), fitted: electric,
		read: func(x *box, t moment) float64 { return truth(x.state(t).valve > 0 && x.state(t).flow >= airflowSwitch) },
	},
	{
		role:   numeric("DA-T", "DischargeTemp", degrees, sensor, 0, "discharge air temp sensor"),
		read:   func(x *box, t moment) float64 { return x.state(t).discharge },
		fitted: func(x *box) bool { return x.heats() && x.number != noDischargeBox },
	},
	boxSetting(boxMaximumFlow, numeric("CLG-MAXFLOW", "MaxFlowSp", cfm, setting, 0, "air flow max sp"), nil),
	boxSetting(boxMinimumFlow, numeric("CLG-MINFLOW", "MinFlowSp", cfm, setting, 0, "air flow min sp"), nil),
	boxSetting(boxHeatingFlow, numeric("HTG-FLOW", "HeatFlowSp", cfm, setting, 0, "air flow heating sp"), (*box).heats),
	{
		role: role{names: [2]string{"OCC-MODE", "OccupancyMode"}, tags: "occupied cmd", enum: true, use: unwritable},
		read: func(x *box, t moment) float64 { return truth(x.ahu.building.conditions(t).occupied) },
	},
}

// ofAHU is a point that shows part of an air handler's state.
func ofAHU(r role, command int, read func(*ahuState) float64) point[*ahu] {
	return point[*ahu]{role: r, command: command, read: func(a *ahu, t moment) float64 { return read(a.state(t)) }}
}

func (p point[E]) really(actual func(E, moment) float64) point[E] {
	p.actual = actual
	return p
}

const noCommand = -1

var ahuPoints = []point[*ahu]{
	{role: binary("SYS-EN", "UnitEnable", output, 0, "enable cmd"), command: ahuEnable, read: constant[*ahu](1)},
	ofAHU(binary("OCC-C", "OccupiedCmd", output, trended, "occupied cmd"), ahuOccupied, func(s *ahuState) float64 { return truth(s.occupied) }),
	ofAHU(binary("SF-C", "SupplyFanCmd", output, trended, "discharge fan run cmd"), ahuFan, func(s *ahuState) float64 { return truth(s.commanded) }),
	{
		role:   binary("SF-S", "SupplyFanStatus", status, trended, "discharge fan run sensor"),
		read:   func(a *ahu, t moment) float64 { return truth(a.statusStuck || a.state(t).running) },
		actual: func(a *ahu, t moment) float64 { return truth(a.state(t).running) },
	},
	ofAHU(numeric("SF-O", "SupplyFanSpeed", percent, output, trended, "discharge fan speed cmd"), ahuSpeed, func(s *ahuState) float64 { return s.speed }),
	ofAHU(numeric("DA-P", "DuctStatic", inches, sensor, trended, "discharge air pressure sensor"), noCommand, func(s *ahuState) float64 { return s.static }),
	ofAHU(numeric("DAP-SP", "DuctStaticSp", inches, output, trended, "discharge air pressure sp"), ahuStaticSetpoint, func(s *ahuState) float64 { return s.staticSetpoint }),
	{role: numeric("DAP-HL", "StaticHighLimit", inches, status, 0, "discharge air pressure max sp"), read: constant[*ahu](staticCutOut)},
	{
		role:   numeric("DA-T", "SupplyAirTemp", degrees, sensor, trended, "discharge air temp sensor"),
		read:   func(a *ahu, t moment) float64 { return a.state(t).supply + a.supplyBias },
		actual: func(a *ahu, t moment) float64 { return a.state(t).supply },
	},
	ofAHU(numeric("DAT-SP", "SupplyAirTempSp", degrees, output, trended, "discharge air temp sp"), ahuSupplySetpoint, func(s *ahuState) float64 { return s.supplySetpoint }),
	ofAHU(numeric("MA-T", "MixedAirTemp", degrees, sensor, trended, "mixed air temp sensor"), noCommand, func(s *ahuState) float64 { return s.mixed }),
	{role: numeric("RA-T", "ReturnAirTemp", degrees, sensor, trended, "return air temp sensor"), read: constant[*ahu](returnAir)},
	ofAHU(numeric("OA-T", "OutdoorAirTemp", degrees, sensor, trended, "outside air temp sensor"), noCommand, func(s *ahuState) float64 { return s.outdoor }),
	{
		role: numeric("OA-H", "OutdoorHumidity", humid, sensor, 0, "outside air humidity sensor"),
		read: func(a *ahu, _ moment) float64 { return a.building.climate.humidity },
	},
	ofAHU(numeric("OAD-O", "OutdoorDamperCmd", percent, output, trended, "outside air damper cmd"), ahuOutdoorDamper, func(s *ahuState) float64 { return s.outputs.damper }).
		really(func(a *ahu, t moment) float64 { return a.state(t).positions.damper }),
	ofAHU(numeric("RAD-O", "ReturnDamperCmd", percent, output, 0, "return air damper cmd"), ahuReturnDamper, func(s *ahuState) float64 { return 1 - s.outputs.damper }),
	ofAHU(numeric("CLG-O", "CoolingValveCmd", percent, output, trended, "cool valve cmd"), ahuCooling, func(s *ahuState) float64 { return s.outputs.cooling }).
		really(func(a *ahu, t moment) float64 { return a.state(t).positions.cooling }),
	ofAHU(numeric("HTG-O", "HeatingValveCmd", percent, output, trended, "heat valve cmd"), ahuHeating, func(s *ahuState) float64 { return s.outputs.heating }).
		really(func(a *ahu, t moment) float64 { return a.state(t).positions.heating }),
	{role: numeric("ECON-HL", "EconHighLimit", degrees, output, 0, "economizer outside air temp max sp"), command: ahuHighLimit, read: constant[*ahu](highLimit)},
	{role: numeric("OAD-MINPOS", "MinOutdoorDamper", percent, setting, 0, "outside air damper min sp"), command: ahuMinimumOutdoor, read: constant[*ahu](minimumOutdoor)},
	ofAHU(binary("SMOKE-A", "SmokeAlarm", status, 0, "smoke alarm sensor"), noCommand, func(s *ahuState) float64 { return truth(s.smoke) }),
	ofAHU(binary("LT-A", "Freezestat", status, 0, "freezeStat alarm sensor"), noCommand, func(s *ahuState) float64 { return truth(s.freezeTrip) }),
	ofAHU(binary("HSP-A", "HighStaticAlarm", status, 0, "pressure alarm sensor"), noCommand, func(s *ahuState) float64 { return truth(s.staticTrip) }),
	{role: binary("SAFETY-RST", "SafetyReset", output, 0, "reset cmd"), command: ahuReset, read: constant[*ahu](0)},
	{role: binary("FILT-A", "FilterAlarm", status, 0, "filter alarm sensor"), read: constant[*ahu](0)},
}

var plantPoints = []point[*plant]{
	{
		role: numeric("HWS-T", "HWS-T", degrees, sensor, trended, "hot water leaving temp sensor"),
		read: func(p *plant, _ moment) float64 { return waterTemperature(hotWater, p.heatingOff) },
	},
	{
		role: binary("HWP-S", "HWP-S", status, trended, "hot water pump run sensor"),
		read: func(p *plant, _ moment) float64 { return truth(!p.heatingOff) },
	},
	{
		role: numeric("CHWS-T", "CHWS-T", degrees, sensor, trended, "chilled water leaving temp sensor"),
		read: func(p *plant, _ moment) float64 { return waterTemperature(chilledWater, p.coolingOff) },
	},
	{
		role: binary("CHWP-S", "CHWP-S", status, trended, "chilled water pump run sensor"),
		read: func(p *plant, _ moment) float64 { return truth(!p.coolingOff) },
	},
}

func (p point[E]) fits(equipment E) bool { return p.fitted == nil || p.fitted(equipment) }

func roles[E any](equipment E, points []point[E]) (fitted []role) {
	for _, p := range points {
		if p.fits(equipment) {
			fitted = append(fitted, p.role)
		}
	}
	return fitted
}
