// Package sim is a simulated Niagara station that answers as nMCP does, with a
// simulated building behind it. Its state is a journal of writes in a folder,
// which any number of processes can share.
package sim

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"nmcp/internal/building/sim/hvac"
	"nmcp/internal/value"
)

// What a building is made from.
type (
	// Scenario describes a building. The zero Scenario is the healthy default.
	Scenario = hvac.Scenario
	// Weather is "cold", "mild" or "hot".
	Weather = hvac.Weather
	// Fault is something wrong with one piece of equipment.
	Fault = hvac.Fault
	// FaultKind describes a kind of fault.
	FaultKind = hvac.FaultKind
)

// ParseFault reads EQUIPMENT:KIND[=VALUE]. For a fault of one point, EQUIPMENT may be EQUIPMENT/POINT.
func ParseFault(text string) (Fault, error) { return hvac.ParseFault(text) }

// FaultKinds lists every kind of fault.
func FaultKinds() []FaultKind { return hvac.FaultKinds() }

// ErrScenario marks an error of Reset that is the scenario's fault. The station is left as it was.
var ErrScenario = errors.New("cannot build that scenario")

// maxOffset keeps virtual time well inside what a time.Duration holds.
const maxOffset = 100 * 365 * 24 * time.Hour

// offsetCacheTime is how long Now may use a cached clock offset, and so miss that
// another process moved the clock. A call to the station always reads it afresh.
const offsetCacheTime = 10 * time.Millisecond

// Station is one process's view of a simulated station. It is safe for concurrent use.
type Station struct {
	expiries atomic.Int64 // how often ExpireSessions was called

	mu       sync.Mutex
	journal  *journal
	offset   time.Duration
	applied  int64 // the last entry that the building reflects
	scenario Scenario
	building *hvac.Building
	issued   map[string]bool // tokens that Token has returned

	offsetRead time.Time
}

// Open opens the station kept in dir. The first use creates the healthy default building.
func Open(dir string) (*Station, error) {
	j, err := openJournal(dir)
	if err != nil {
		return nil, err
	}
	s := &Station{journal: j, issued: map[string]bool{}}
	if err := s.catchUp(); err != nil {
		return nil, errors.Join(err, j.close())
	}
	return s, nil
}

// Reset replaces the station in dir with a new one. Processes that have it
// open see the new one at their next call. Virtual time does not go back.
func Reset(dir string, scenario Scenario) error {
	if _, err := hvac.New(scenario, time.Now()); err != nil {
		return fmt.Errorf("%w: %w", ErrScenario, err)
	}
	j, err := openJournal(dir)
	if err != nil {
		return err
	}
	return errors.Join(j.reset(scenario), j.close())
}

// Close releases the folder. Everything has been stored already.
func (s *Station) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.journal.close()
}

// Now is the station's time: the wall clock plus a stored offset that only grows.
func (s *Station) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	// If the store cannot be read the last offset serves, and the next call reports why.
	if time.Since(s.offsetRead) > offsetCacheTime {
		if offset, _, err := s.journal.head(); err == nil {
			s.offset, s.offsetRead = offset, time.Now()
		}
	}
	return virtual(s.offset)
}

func virtual(offset time.Duration) time.Time { return time.Now().Round(0).Add(offset) }

// AdvanceTo moves time forward to t, if it is not there yet.
func (s *Station) AdvanceTo(t time.Time) error {
	offset := t.Sub(virtual(0))
	if offset > maxOffset {
		return fmt.Errorf("the simulated station's clock cannot go as far as %s", t.Format(time.DateOnly))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.journal.advance(offset); err != nil {
		return err
	}
	s.offset = max(s.offset, offset)
	return nil
}

// Token is the station's token. It changes at a restart, but Transport goes on accepting it.
func (s *Station) Token() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.catchUp() // as in Now
	token := s.token()
	s.issued[token] = true
	return token
}

func (s *Station) token() string { return value.Digest(s.journal.secret, s.building.Station.Restarts) }

// Scenario is what the station was last reset to.
func (s *Station) Scenario() (scenario Scenario, err error) {
	err = s.read(func() { scenario = s.scenario })
	return scenario, err
}

// Restart restarts the station. The token changes, logins end, and nMCP's
// links and every priority level but 1 and 8 are lost.
func (s *Station) Restart() error {
	return s.write(entry{Restart: true}, func() { s.building.Station.Restart() })
}

// ExpireSessions ends every web login to this Station's handlers.
func (s *Station) ExpireSessions() { s.expiries.Add(1) }

// Measure is what a technician's instrument shows at a point: the true
// temperature, flow or position, in the point's unit, with no sensor fault or noise.
func (s *Station) Measure(ord string) (measured float64, err error) {
	var found bool
	if err := s.read(func() { measured, found = s.building.Measure(ord) }); err != nil {
		return 0, err
	}
	if !found {
		return 0, fmt.Errorf("%s is not a point of the simulated equipment", ord)
	}
	return measured, nil
}

// Kept is the value in the controller of a point with no priority array, in the point's
// unit, whatever the station shows. For any other ORD, keeps is false.
func (s *Station) Kept(ord string) (kept float64, keeps bool, err error) {
	err = s.read(func() { kept, keeps = s.building.Kept(ord) })
	return kept, keeps, err
}

// read runs look on the station as it is now, with every process's writes in it.
func (s *Station) read(look func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(); err != nil {
		return err
	}
	if now := s.moment(); s.building.Attended(now) {
		s.building.Station.Advance(now)
	} else if err := s.record(entry{}); err != nil {
		return err
	}
	look()
	return nil
}

// write stores a change, and only then applies it.
func (s *Station) write(e entry, apply func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(); err != nil {
		return err
	}
	if err := s.record(e); err != nil {
		return err
	}
	apply()
	return nil
}

func (s *Station) moment() time.Time { return time.UnixMilli(virtual(s.offset).UnixMilli()) }

// record appends an entry and brings the building up to it, all but its change.
func (s *Station) record(e entry) error {
	e.at = s.moment()
	number, err := s.journal.append(e)
	if err != nil {
		return err
	}
	if err := s.replay(number - 1); err != nil {
		return err
	}
	s.building.Attend(e.at)
	s.applied = number
	return nil
}

func (s *Station) catchUp() error {
	for {
		offset, head, err := s.journal.head()
		if err != nil {
			return err
		}
		s.offset, s.offsetRead = offset, time.Now()
		// A reset in another process can remove entries before they are read, so look again.
		if err := s.replay(head); err != nil || s.applied >= head {
			return err
		}
	}
}

func (s *Station) replay(through int64) error {
	if s.applied >= through {
		return nil
	}
	return s.journal.each(s.applied, through, func(number int64, e entry) error {
		if e.Reset != nil {
			built, err := hvac.New(*e.Reset, e.at)
			if err != nil {
				return err
			}
			s.scenario, s.building = *e.Reset, built
		}
		if s.building == nil {
			return errors.New("its journal does not begin with a building")
		}
		s.building.Attend(e.at)
		if e.Change != nil {
			e.Change.Replay(s.building.Station)
		}
		if e.Restart {
			s.building.Station.Restart()
		}
		s.applied = number
		return nil
	})
}
