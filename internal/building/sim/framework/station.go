// Package framework models the parts of a Niagara station that nMCP can reach:
// the component tree, points, links, schedules, alarms and histories. It has
// no clock and stores nothing, so the same calls always give the same station.
package framework

import (
	"slices"
	"time"
)

// RootOrd addresses the top of the component tree.
const RootOrd = "station:|slot:/"

// Station is a whole station at one moment.
type Station struct {
	Name, HostID string
	Platform     *Platform // nil where the station cannot detect it
	Root         *Component
	Alarms       []*Alarm
	Histories    []*History
	Ruleset      string        // the Haystack rules as last written
	Restarts     int           // how often it has restarted
	ClockError   time.Duration // how far its clock is ahead of true time
	// AllPolled is when every point, subscribed or not, was last read from its controller.
	AllPolled time.Time
	// OlderSpellings prints text as nMCP's own documents and tests do, in place of how Niagara does.
	OlderSpellings bool

	now       time.Time
	byOrd     map[string]*Component
	byHistory map[string]*History
	timers    []timer
}

// Platform describes the computer that runs a station.
type Platform struct {
	Model string
	CPU   int // percent
}

type timer struct {
	at  time.Time
	run func()
}

// NewStation returns a station with an empty root.
func NewStation(name, hostID string, now time.Time) *Station {
	s := &Station{Name: name, HostID: hostID, now: now, byHistory: map[string]*History{}}
	s.Root = &Component{Ord: RootOrd, Type: "baja:Station", station: s}
	s.byOrd = map[string]*Component{RootOrd: s.Root}
	return s
}

// Now is the moment that the station has reached.
func (s *Station) Now() time.Time { return s.now }

// Advance runs the timers that are due by t. Time never goes back.
func (s *Station) Advance(t time.Time) {
	for len(s.timers) > 0 && !s.timers[0].at.After(t) {
		due := s.timers[0]
		s.timers, s.now = s.timers[1:], due.at
		due.run()
	}
	if t.After(s.now) {
		s.now = t
	}
}

// After runs something once the station has advanced by the delay.
func (s *Station) After(delay time.Duration, run func()) {
	at := s.now.Add(delay)
	place := slices.IndexFunc(s.timers, func(t timer) bool { return t.at.After(at) })
	if place < 0 {
		place = len(s.timers)
	}
	s.timers = slices.Insert(s.timers, place, timer{at, run})
}

// Find returns the component at an ORD, or nil.
func (s *Station) Find(ord string) *Component { return s.byOrd[ord] }

// Restart forgets what a station does not save: transient links, what was
// read from controllers, and every priority level but 1 and 8.
func (s *Station) Restart() {
	s.Restarts++
	for c := range s.Root.Walk() {
		c.dropTransientLinks()
		if c.Point != nil {
			c.Point.restart()
		}
	}
}
