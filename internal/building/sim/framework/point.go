package framework

import (
	"slices"
	"strconv"
	"time"
)

// The priority array. The lowest level that is set wins, and then the fallback.
const (
	Fallback  = 0
	Emergency = 1
	Manual    = 8
	Levels    = 16
)

func isOverride(level int) bool { return level == Emergency || level == Manual }

// levelName is a level as it is printed after a status.
func levelName(level int) string {
	if level == Fallback {
		return "def"
	}
	return strconv.Itoa(level)
}

// LevelSlot is the name of the slot that holds a level.
func LevelSlot(level int) string {
	if level == Fallback {
		return "fallback"
	}
	return "in" + strconv.Itoa(level)
}

// Point is a control point.
type Point struct {
	Kind   Kind
	Facets string
	Flags  []string // status flags that it always has, such as fault
	Proxy  *Proxy   // nil for a point that lives in the station
	// MaxOverride, if set, is how long an override made by an action lasts.
	MaxOverride time.Duration

	owner   *Component
	levels  []Value // nil unless it is writable
	expires time.Time
}

// AddPoint creates a child that is a read-only point.
func (c *Component) AddPoint(name string, kind Kind) *Component {
	child := c.Add(name, "control:"+string(kind)+"Point")
	child.Point = &Point{Kind: kind, owner: child}
	return child
}

// AddWritable creates a child that is a point with an empty priority array.
func (c *Component) AddWritable(name string, kind Kind) *Component {
	child := c.Add(name, "control:"+string(kind)+"Writable")
	child.Point = &Point{Kind: kind, owner: child, levels: make([]Value, Levels+1)}
	return child
}

// Writable reports whether the point has a priority array.
func (p *Point) Writable() bool { return p.levels != nil }

// Write sets a level, or empties it, and passes the winner on to the controller.
func (p *Point) Write(level int, v Value) {
	p.levels[level] = v
	p.send()
}

func (p *Point) send() {
	if p.Proxy == nil || p.Proxy.Write == nil || p.Proxy.downAt(p.owner.station.now) {
		return
	}
	station := p.owner.station
	winner, _ := p.active()
	deliver := func() { p.Proxy.Write(station.now, winner) }
	if p.Proxy.WriteDelay > 0 {
		station.After(p.Proxy.WriteDelay, deliver)
	} else {
		deliver()
	}
}

// Override is the action that sets level 8. Unlike Write, it heeds MaxOverride.
func (p *Point) Override(v Value) {
	if p.MaxOverride > 0 {
		p.OverrideFor(v, p.MaxOverride)
		return
	}
	p.Write(Manual, v)
}

// OverrideFor is an operator's timed override. A later write to level 8 does not stop its timer.
func (p *Point) OverrideFor(v Value, duration time.Duration) {
	expires := p.owner.station.now.Add(duration)
	p.expires = expires
	p.Write(Manual, v)
	p.owner.station.After(duration, func() {
		if p.expires.Equal(expires) {
			p.Auto()
		}
	})
}

// Auto empties level 8 and cancels its timer.
func (p *Point) Auto() {
	p.expires = time.Time{}
	p.Write(Manual, Value{})
}

func (p *Point) restart() {
	if p.Proxy != nil {
		p.Proxy.forced = time.Time{}
	}
	if !p.Writable() {
		return
	}
	for level := 1; level <= Levels; level++ {
		if !isOverride(level) && p.levels[level].Set {
			p.Write(level, Value{})
		}
	}
}

func (p *Point) active() (Value, int) {
	for level := 1; level <= Levels; level++ {
		if v := p.input(level); v.Set {
			return v, level
		}
	}
	return p.input(Fallback), Fallback
}

// input is the value at a level. A link beats anything written there.
func (p *Point) input(level int) Value {
	if len(p.owner.Links) > 0 {
		if v, linked := p.owner.linked(LevelSlot(level)); linked {
			return v
		}
	}
	return p.levels[level]
}

// Value is the point's output now.
func (p *Point) Value() Value { return p.valueAt(p.owner.station.now) }

// valueAt is the point's output. Only a controller remembers the past.
func (p *Point) valueAt(at time.Time) Value {
	switch {
	case p.unread():
		return zero(p.Kind)
	case p.Proxy != nil:
		return p.Proxy.Read(p.Proxy.polled(at, p.owner.station.AllPolled))
	case p.Writable():
		v, _ := p.active()
		return v
	}
	return Value{}
}

// flagsAt lists the status flags that do not come from the priority array.
func (p *Point) flagsAt(at time.Time) []string {
	var flags []string
	if p.Proxy != nil && p.Proxy.downAt(at) {
		flags = append(flags, "down")
	}
	flags = append(flags, p.Flags...)
	if p.unread() && !slices.Contains(flags, "stale") {
		flags = append(flags, "stale")
	}
	return flags
}

func (p *Point) out() string {
	v, flags := p.Value(), p.flagsAt(p.owner.station.now)
	if !p.Writable() {
		return v.withStatus(flags...) + p.statusFacet()
	}
	_, level := p.active()
	if isOverride(level) {
		flags = append(flags, "overridden")
	}
	return v.withStatus(flags...) + " @ " + levelName(level) + p.statusFacet()
}

func (p *Point) facets() string {
	if p.MaxOverride == 0 {
		return p.Facets
	}
	return p.Facets + ",maxOverrideDuration=" + Minutes(p.MaxOverride)
}

func (p *Point) slots() []Slot {
	typeName := "Status" + string(p.Kind)
	slots := []Slot{{"facets", "Facets", p.facets()}, {"out", typeName, p.out()}}
	if !p.Writable() {
		return slots
	}
	for level := 1; level <= Levels; level++ {
		slots = append(slots, Slot{LevelSlot(level), typeName, p.input(level).withStatus()})
	}
	slots = append(slots, Slot{LevelSlot(Fallback), typeName, p.input(Fallback).withStatus()})
	if p.Proxy != nil || !p.owner.station.OlderSpellings {
		slots = append(slots, Slot{"overrideExpiration", "AbsTime", Timestamp(p.expires)})
	}
	return slots
}
