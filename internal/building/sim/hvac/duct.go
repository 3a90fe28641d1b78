package hvac

import "math"

// load sums up an air handler's boxes in cfm. It depends on their commands
// alone, so the unit can be stepped without stepping any box.
type load struct {
	design   float64 // maximum flow of them all
	free     float64 // maximum flow of those that follow their rooms
	pinned   float64 // maximum flow of those whose flow setpoint is held,
	setpoint float64 // and the sum of those setpoints
	open     float64 // flow at design static through dampers that are held or stuck
}

func (l load) plus(other load, sign float64) load {
	return load{
		l.design + sign*other.design, l.free + sign*other.free, l.pinned + sign*other.pinned,
		l.setpoint + sign*other.setpoint, l.open + sign*other.open,
	}
}

// duct is the load as fractions of the unit's design flow.
type duct struct{ wanted, controlled, open float64 }

func (d duct) flow(static float64) float64 {
	root := math.Sqrt(static / designStatic)
	return min(d.wanted, wideOpen*d.controlled*root) + d.open*root
}

// moveAir runs the fan and its static pressure loop.
func (a *ahu) moveAir(now *ahuState, s step) {
	if l := a.loads.at(s.from); l.design > 0 {
		// The lag stands in for the dampers' travel and the flow loops' response.
		now.duct = duct{
			wanted:     s.lag(now.duct.wanted, (l.free*a.roomDemand(now)+l.setpoint)/l.design, 120),
			controlled: s.lag(now.duct.controlled, (l.free+l.pinned)/l.design, 120),
			open:       s.lag(now.duct.open, l.open/l.design, 120),
		}
	}
	switch {
	case !now.running:
		now.speed = 0
	case s.settled:
		flow := now.duct.flow(now.staticSetpoint)
		now.speed = fraction(math.Sqrt((now.staticSetpoint+2*flow*flow)/4) / a.delivery)
	default:
		now.speed = fraction(now.speed + (now.staticSetpoint-now.static)/200*s.seconds())
	}
	speed := fraction(a.commands[ahuSpeed].held(s.from).or(now.speed)) * a.delivery * truth(now.running)
	static := solve(0, 4, func(static float64) float64 {
		flow := now.duct.flow(static)
		return static - (4*speed*speed - 2*flow*flow)
	})
	now.static = s.lag(now.static, static, 5)
}

// roomDemand is the share of its maximum flow that a typical room calls for.
func (a *ahu) roomDemand(now *ahuState) float64 {
	heat := a.gains(now.occupied) + envelope*(now.outdoor-coolingSetpoint)
	perCFM := airHeat * max(coolingSetpoint-now.supplySetpoint-ductGain, 1)
	return clamp(heat/perCFM, minimumFlow, maximumFlow) / maximumFlow
}

// gains is the heat given off in a typical room, in Btu/h.
func (a *ahu) gains(occupied bool) float64 {
	switch {
	case !occupied:
		return 1_000
	case a.fullLoad:
		return 30_000
	}
	return 10_000
}
