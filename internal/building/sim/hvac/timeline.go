package hvac

import (
	"math"
	"slices"
	"sort"
	"time"
)

// moment is milliseconds since 1970, or a span of them.
type moment int64

func momentOf(t time.Time) moment  { return moment(t.UnixMilli()) }
func span(d time.Duration) moment  { return moment(d.Milliseconds()) }
func (m moment) time() time.Time   { return time.UnixMilli(int64(m)).UTC() }
func (m moment) seconds() float64  { return float64(m) / 1000 }
func minutes(count float64) moment { return moment(count * 60_000) }

const (
	fineStep   moment = 2_000
	coarseStep moment = 5 * 60_000
	// unsettled is how long after a command the air, coils and actuators take to come to rest.
	unsettled moment = 30 * 60_000
	day       moment = 24 * 3600_000
	// pastSpan is the two weeks of history and a day before them for the rooms to warm up.
	pastSpan = 15 * day
	never    = moment(math.MaxInt64 / 2)
)

// step is one advance of the model.
type step struct {
	from, to moment
	settled  bool // nothing was commanded lately, so all but the rooms are at rest
}

func (s step) seconds() float64 { return (s.to - s.from).seconds() }

// lag moves y toward its target with a time constant in seconds.
func (s step) lag(y, target, constant float64) float64 {
	if s.settled {
		return target
	}
	return y + (target-y)*(1-math.Exp(-s.seconds()/constant))
}

const strokeSeconds = 90

// stroke moves an actuator toward its target at a fixed rate.
func (s step) stroke(position, target float64) float64 {
	if s.settled {
		return target
	}
	travel := s.seconds() / strokeSeconds
	return position + clamp(target-position, -travel, travel)
}

// disturbances are the moments, in order, at which equipment was given something to respond to.
type disturbances []moment

func (d *disturbances) add(at moment) {
	if i, found := slices.BinarySearch(*d, at); !found {
		*d = slices.Insert(*d, i, at)
	}
}

// next is the step that begins at a moment. It never reaches past a disturbance.
func (d disturbances) next(from moment) step {
	s := step{from: from, to: from - from%coarseStep + coarseStep, settled: true}
	i, _ := slices.BinarySearch(d, from+1)
	if i > 0 && from-d[i-1] < unsettled {
		s = step{from: from, to: from + fineStep}
	}
	if i < len(d) {
		s.to = min(s.to, d[i])
	}
	return s
}

// series is a value that changes at moments, in order.
type series[T any] struct {
	times  []moment
	values []T
}

// add appends a value, after dropping any that came later.
func (s *series[T]) add(at moment, v T) {
	s.cut(at)
	s.times = append(s.times, at)
	s.values = append(s.values, v)
}

func (s *series[T]) cut(after moment) {
	keep := s.count(after)
	s.times, s.values = s.times[:keep], s.values[:keep]
}

// count is how many values came by a moment.
func (s *series[T]) count(by moment) int {
	if n := len(s.times); n == 0 || s.times[n-1] <= by {
		return n
	}
	return sort.Search(len(s.times), func(i int) bool { return s.times[i] > by })
}

// at returns the value in force at a moment, or nil.
func (s *series[T]) at(t moment) *T {
	if n := s.count(t); n > 0 {
		return &s.values[n-1]
	}
	return nil
}

// optional is a number that may be absent.
type optional struct {
	value float64
	set   bool
}

func some(value float64) optional { return optional{value, true} }

func (o optional) or(otherwise float64) float64 {
	if o.set {
		return o.value
	}
	return otherwise
}

// command is what the station has asked of one value in a controller.
type command struct{ series[optional] }

func (c *command) held(t moment) optional {
	if v := c.at(t); v != nil {
		return *v
	}
	return optional{}
}

// carryOver forgets all but what is still in force when a visit begins.
func (c *command) carryOver(start moment) {
	held := c.held(never)
	*c = command{}
	if held.set {
		c.add(start, held)
	}
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

func fraction(x float64) float64 { return clamp(x, 0, 1) }

func truth(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

// solve finds where a rising function crosses zero, or the end of the range at which it comes nearest.
func solve(low, high float64, f func(float64) float64) float64 {
	switch {
	case f(low) >= 0:
		return low
	case f(high) <= 0:
		return high
	}
	for range 18 {
		if middle := (low + high) / 2; f(middle) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}
