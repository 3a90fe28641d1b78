package hvac

import (
	"fmt"
	"math"
)

// Design values of every box.
const (
	maximumFlow     = 1000 // cfm
	minimumFlow     = 300
	heatingFlow     = 400
	wideOpen        = 1.3 // times the maximum, at design static
	damperLeak      = 0.02
	coolingSetpoint = 74 // °F
	heatingSetpoint = 69
	throttlingRange = 1.5    // °F over which the room's loop goes from none to full
	ductGain        = 1.5    // °F between the air handler and a box
	airHeat         = 1.08   // Btu/h for each cfm and °F
	electricHeat    = 13_650 // Btu/h
	airflowSwitch   = 150    // cfm below which electric heat is cut off
	roomCapacity    = 2500   // Btu/°F
	envelope        = 150    // Btu/h for each °F
	// The rooms around it keep a room in this range whatever its box does.
	coldestRoom, warmestRoom = 66, 79
	coldestInnerRoom         = 69 // of a room with no outside wall, whose box needs no heat
)

// The values of a box that the station can command.
const (
	boxDamper = iota
	boxHeat
	boxFlowSetpoint
	boxCoolingSetpoint
	boxHeatingSetpoint
	boxMaximumFlow
	boxMinimumFlow
	boxHeatingFlow
	boxCommands
)

// The numbers of the odd boxes on each air handler.
const (
	coolingOnlyBox = 9
	electricBox    = 10
	noDischargeBox = 11
	protectedBox   = 12
)

type box struct {
	device
	ahu      *ahu
	number   int
	commands [boxCommands]command

	usage                float64 // this room's heat gains against a typical room's
	maximum, minimum     float64 // as set in the controller
	setback              float64 // °F taken off both room setpoints
	damper, valve        actuator
	reach                float64 // flow with the damper open, as a share of the design maximum
	coil                 float64 // share of its capacity
	flowGain, flowOffset float64
	flowFrozen           optional
	zoneBias             float64
	hunting              bool
	sensorOf             *box // whose room sensor the station shows for this box

	disturbed     disturbances
	past, present boxState
}

type boxState struct {
	at                          moment // zero before the first step
	flowSetpoint, damperCommand float64
	heatCommand                 float64
	damper, valve               float64
	flow, rise, discharge, room float64
}

func boxName(s style, number int) string {
	return fmt.Sprintf([...]string{"VAV-1%02d", "VAV_2%02d"}[s], number)
}

func newBox(a *ahu, number int) *box {
	x := &box{
		device: device{name: boxName(a.style, number), style: a.style}, ahu: a, number: number,
		maximum: maximumFlow, minimum: minimumFlow, damper: actuator{leak: damperLeak}, reach: wideOpen, coil: 1, flowGain: 1,
	}
	x.usage = 1 + clamp(0.04*gaussian(a.building.seed, hash(x.name), 0), -0.08, 0.08)
	x.sensorOf = x
	a.boxes = append(a.boxes, x)
	return x
}

func (x *box) heats() bool { return x.number != coolingOnlyBox }

func (x *box) beginVisit() {
	x.disturbed = nil
	x.past = boxState{}
	x.present = boxState{}
	for i := range x.commands {
		x.commands[i].carryOver(x.ahu.building.visitStart)
	}
}

func (x *box) command(index int, at moment, v optional) {
	before := x.load(at)
	x.commands[index].add(at, v)
	x.disturb(at)
	if after := x.load(at); after != before {
		x.ahu.loads.add(at, x.ahu.loads.at(at).plus(before, -1).plus(after, 1))
		x.ahu.disturb(at)
	}
}

func (x *box) disturb(at moment) {
	x.disturbed.add(at)
	if x.present.at > at {
		x.present = boxState{}
	}
}

// load is this box's part in what its air handler must supply.
func (x *box) load(t moment) load {
	damper, setpoint := x.commands[boxDamper].held(t), x.commands[boxFlowSetpoint].held(t)
	switch {
	case damper.set || x.damper.stuck.set:
		return load{design: maximumFlow, open: x.airflow(x.damper.target(damper.value), designStatic)}
	case setpoint.set:
		return load{design: maximumFlow, pinned: maximumFlow, setpoint: clamp(setpoint.value, 0, wideOpen*maximumFlow)}
	}
	return load{design: maximumFlow, free: maximumFlow}
}

// state keeps only the latest step, and starts again to look further back.
func (x *box) state(t moment) *boxState {
	const warmUp = 6 * 3600_000
	building := x.ahu.building
	now, origin := &x.present, building.origin(t)
	if t < building.visitStart {
		now = &x.past
	}
	if now.at == 0 || now.at > max(t, origin) {
		*now = boxState{at: origin, room: coolingSetpoint}
		for range warmUp / coarseStep {
			x.step(now, step{origin, origin, true}, coarseStep.seconds())
		}
	}
	for s := x.disturbed.next(now.at); s.to <= t; s = x.disturbed.next(now.at) {
		x.step(now, s, s.seconds())
	}
	return now
}

// step advances the box, and its room by roomSeconds.
func (x *box) step(now *boxState, s step, roomSeconds float64) {
	air := x.ahu.state(s.to)
	x.controlRoom(now, s, air.running)

	held := x.commands[boxDamper].held(s.from)
	setpoint := x.commands[boxFlowSetpoint].held(s.from).or(now.flowSetpoint)
	if s.settled {
		now.damperCommand = solve(0, 1, func(command float64) float64 {
			return x.sensedFlow(x.airflow(x.damper.target(held.or(command)), air.static)) - setpoint
		})
	} else {
		now.damperCommand = fraction(now.damperCommand + (setpoint-x.sensedFlow(now.flow))/maximumFlow/strokeSeconds*s.seconds())
	}
	now.damper = s.stroke(now.damper, x.damper.target(held.or(now.damperCommand)))
	now.flow = s.lag(now.flow, x.airflow(now.damper, air.static), 5)

	entering := air.supply + ductGain
	now.valve = s.stroke(now.valve, x.valve.target(x.commands[boxHeat].held(s.from).or(now.heatCommand)))
	now.rise = s.lag(now.rise, x.reheat(now, entering), 120)
	now.discharge = s.lag(now.discharge, entering+now.rise, 30)

	heat := airHeat*now.flow*(entering+now.rise-now.room) + envelope*(air.outdoor-now.room) + x.usage*x.ahu.gains(air.occupied)
	coldest := float64(coldestRoom)
	if !x.heats() {
		coldest = coldestInnerRoom
	}
	now.room = clamp(now.room+heat/roomCapacity*roomSeconds/3600, coldest, warmestRoom)
	now.at = s.to
}

// controlRoom is the proportional loop that sets airflow and heat from the room's temperature.
func (x *box) controlRoom(now *boxState, s step, fanRunning bool) {
	setting := func(index int) float64 { return x.commands[index].held(s.from).or(x.setting(index)) }
	room, on := now.room+x.zoneBias, truth(fanRunning)
	cooling := fraction((room - setting(boxCoolingSetpoint)) / throttlingRange)
	heating := fraction((setting(boxHeatingSetpoint)-room)/throttlingRange) * truth(x.heats())
	least := setting(boxMinimumFlow)
	now.flowSetpoint = on * (least + cooling*(setting(boxMaximumFlow)-least))
	if heating > 0 {
		now.flowSetpoint = on * setting(boxHeatingFlow)
	}
	// Squared, to undo the valve's curve.
	now.heatCommand = x.hunt(s.to).or(on * heating * heating)
}

// setting is a value as the controller was configured.
func (x *box) setting(index int) float64 {
	return [...]float64{
		boxCoolingSetpoint: coolingSetpoint - x.setback, boxHeatingSetpoint: heatingSetpoint - x.setback,
		boxMaximumFlow: x.maximum, boxMinimumFlow: x.minimum, boxHeatingFlow: heatingFlow,
	}[index]
}

// hunt is the valve command of a loop that swings every six minutes.
func (x *box) hunt(t moment) optional {
	if !x.hunting {
		return optional{}
	}
	return some(0.2 + 0.2*math.Sin(2*math.Pi*t.seconds()/360))
}

func (x *box) airflow(position, static float64) float64 {
	opening := math.Sin(math.Pi / 2 * position)
	share := x.damper.leak + (1-x.damper.leak)*opening*math.Sqrt(opening)
	return x.reach * maximumFlow * share * math.Sqrt(static/designStatic)
}

func (x *box) sensedFlow(flow float64) float64 {
	return x.flowFrozen.or(flow*x.flowGain + x.flowOffset)
}

// reheat is the rise in °F that the coil is heading for.
func (x *box) reheat(now *boxState, entering float64) float64 {
	transfer := x.valve.heatTransfer(now.valve)
	switch {
	case !x.heats() || transfer == 0:
		return 0
	case x.number == electricBox:
		return truth(now.flow >= airflowSwitch) * x.coil * now.valve * electricHeat / (airHeat * max(now.flow, airflowSwitch))
	case x.ahu.building.plant.heatingOff:
		return 0
	}
	effectiveness := min(0.8, 0.45*math.Pow(heatingFlow/max(now.flow, 1), 0.4))
	return x.coil * effectiveness * transfer * (hotWater - entering)
}
