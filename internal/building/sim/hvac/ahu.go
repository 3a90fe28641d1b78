package hvac

import (
	"fmt"
	"math"
)

const (
	returnAir      = 74  // °F
	fanHeat        = 2   // °F
	supplySetpoint = 55  // °F
	designStatic   = 1.5 // inches of water
	staticCutOut   = 3
	freezeBelow    = 38 // °F, for freezeAfter seconds
	freezeAfter    = 300
	highLimit      = 70 // °F outdoors, above which the economizer is locked out
	minimumOutdoor = 0.2
)

// The values of an air handler that the station can command.
const (
	ahuEnable = iota
	ahuOccupied
	ahuFan
	ahuSpeed
	ahuStaticSetpoint
	ahuSupplySetpoint
	ahuOutdoorDamper
	ahuReturnDamper
	ahuCooling
	ahuHeating
	ahuHighLimit
	ahuMinimumOutdoor
	ahuReset
	ahuCommands
)

// actuator is a valve or damper with what is wrong with it.
type actuator struct {
	stuck    optional
	reversed bool
	leak     float64 // the least that it passes
}

// target is where a command takes the actuator.
func (a actuator) target(command float64) float64 {
	if a.reversed {
		command = 1 - command
	}
	return a.stuck.or(fraction(command))
}

// heatTransfer is the share of a coil's capacity at a valve position.
func (a actuator) heatTransfer(position float64) float64 { return math.Sqrt(max(position, a.leak)) }

type ahu struct {
	device
	building *Building
	boxes    []*box
	commands [ahuCommands]command

	damper, cooling, heating  actuator
	supplyBias                float64
	delivery                  float64 // of the commanded fan speed
	staticSetpoint            float64
	statusStuck, alwaysRuns   bool
	fixedSetpoints, fullLoad  bool
	smokeAfter, fanFailsAfter moment // from the start of the visit

	disturbed     disturbances
	loads         series[load]
	past, present series[ahuState] // every step, since boxes look back at them
}

type ahuState struct {
	conditions
	commanded, running                     bool
	smoke, freezeTrip, staticTrip          bool
	staticSetpoint, supplySetpoint         float64
	speed, static                          float64
	duct                                   duct
	loop                                   float64 // -1 to 0 heats, 0 to 1 economizes, 1 to 2 cools
	outputs, positions                     airOutputs
	mixed, coilChange, supply, coldSeconds float64
}

type airOutputs struct{ damper, cooling, heating float64 }

func newAHU(b *Building, s style) *ahu {
	return &ahu{
		device: device{name: fmt.Sprintf("AHU-%d", s+1), style: s}, building: b,
		delivery: 1, staticSetpoint: designStatic, smokeAfter: never, fanFailsAfter: never,
	}
}

func (a *ahu) beginVisit() {
	start := a.building.visitStart
	a.disturbed = nil
	a.past = series[ahuState]{}
	a.present = series[ahuState]{}
	a.loads = series[load]{}
	for i := range a.commands {
		a.commands[i].carryOver(start)
	}
	var before, during load
	for _, x := range a.boxes {
		x.beginVisit()
		before, during = before.plus(x.load(0), 1), during.plus(x.load(start), 1)
	}
	a.loads.add(0, before)
	a.loads.add(start, during)
	for _, after := range []moment{a.smokeAfter, a.fanFailsAfter} {
		if after != never {
			a.disturbAll(start + after)
		}
	}
}

func (a *ahu) command(index int, at moment, v optional) {
	a.commands[index].add(at, v)
	a.disturbAll(at)
}

func (a *ahu) disturb(at moment) {
	a.disturbed.add(at)
	a.present.cut(at)
}

func (a *ahu) disturbAll(at moment) {
	a.disturb(at)
	for _, x := range a.boxes {
		x.disturb(at)
	}
}

// origin is the start of the run, past or present, that a moment falls in.
func (b *Building) origin(t moment) moment {
	if t >= b.visitStart {
		return b.visitStart
	}
	return b.visitStart - pastSpan
}

func (a *ahu) state(t moment) *ahuState {
	run, origin := &a.present, a.building.origin(t)
	if t < a.building.visitStart {
		run = &a.past
	}
	if len(run.times) == 0 {
		run.add(origin, a.step(ahuState{}, step{origin, origin, true}))
	}
	for {
		last := len(run.times) - 1
		s := a.disturbed.next(run.times[last])
		if s.to > t {
			return run.at(max(t, origin))
		}
		run.add(s.to, a.step(run.values[last], s))
	}
}

func (a *ahu) step(now ahuState, s step) ahuState {
	held := func(index int) optional { return a.commands[index].held(s.from) }
	now.conditions = a.building.conditions(s.to)
	if a.fixedSetpoints {
		now.slack = 0
	}
	now.supplySetpoint = held(ahuSupplySetpoint).or(supplySetpoint + 4*now.slack)
	now.staticSetpoint = max(held(ahuStaticSetpoint).or(a.staticSetpoint*(1-now.slack/3)), 0)

	elapsed := s.to - a.building.visitStart
	now.smoke = elapsed >= a.smokeAfter
	if held(ahuReset).or(0) != 0 {
		now.freezeTrip, now.staticTrip = false, false
	}
	wanted := held(ahuEnable).or(1) * held(ahuOccupied).or(truth(now.occupied || a.alwaysRuns))
	now.commanded = held(ahuFan).or(wanted) != 0
	now.running = now.commanded && !now.smoke && !now.freezeTrip && !now.staticTrip && elapsed < a.fanFailsAfter

	a.moveAir(&now, s)
	a.conditionAir(&now, s)

	now.coldSeconds = (now.coldSeconds + s.seconds()) * truth(now.supply < freezeBelow)
	now.freezeTrip = now.freezeTrip || now.coldSeconds >= freezeAfter
	now.staticTrip = now.staticTrip || now.static > staticCutOut
	return now
}

// conditionAir runs the supply temperature loop. The loop is ideal: it heads
// for the output that would hold its setpoint, given whatever is held or broken.
func (a *ahu) conditionAir(now *ahuState, s step) {
	held := func(index int) optional { return a.commands[index].held(s.from) }
	damper, cooling, heating := held(ahuOutdoorDamper), held(ahuCooling), held(ahuHeating)
	minimum := held(ahuMinimumOutdoor).or(minimumOutdoor)
	economizing := truth(now.outdoor < held(ahuHighLimit).or(highLimit))
	on := truth(now.running)
	outputs := func(loop float64) airOutputs {
		return airOutputs{
			damper:  damper.or(on * (minimum + (1-minimum)*fraction(loop)*economizing)),
			cooling: cooling.or(on * fraction(loop-1)),
			heating: heating.or(on * fraction(-loop)),
		}
	}
	ideal := solve(-1, 2, func(loop float64) float64 {
		at := a.targets(outputs(loop))
		mixed := mix(now.outdoor, at.damper)
		return now.supplySetpoint - (mixed + a.coils(mixed, at) + fanHeat + a.supplyBias)
	})
	now.loop = s.lag(now.loop, ideal*on, 60)
	now.outputs = outputs(now.loop)
	to, at := a.targets(now.outputs), now.positions
	now.positions = airOutputs{s.stroke(at.damper, to.damper), s.stroke(at.cooling, to.cooling), s.stroke(at.heating, to.heating)}
	now.mixed = s.lag(now.mixed, mix(now.outdoor, now.positions.damper), 30)
	now.coilChange = s.lag(now.coilChange, on*(a.coils(now.mixed, now.positions)+fanHeat), 120)
	now.supply = now.mixed + now.coilChange
}

func (a *ahu) targets(o airOutputs) airOutputs {
	return airOutputs{a.damper.target(o.damper), a.cooling.target(o.cooling), a.heating.target(o.heating)}
}

func mix(outdoor, damper float64) float64 {
	share := 0.03 + 0.94*damper
	return share*outdoor + (1-share)*returnAir
}

// coils is the change in temperature across both coils.
func (a *ahu) coils(entering float64, at airOutputs) float64 {
	plant := a.building.plant
	warmed := entering + truth(!plant.heatingOff)*0.35*a.heating.heatTransfer(at.heating)*(hotWater-entering)
	cooled := warmed - truth(!plant.coolingOff)*0.7*a.cooling.heatTransfer(at.cooling)*(warmed-chilledWater)
	return cooled - entering
}
