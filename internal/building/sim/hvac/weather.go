package hvac

import (
	"math"
	"time"
)

// Weather is the season that a scenario is set in.
type Weather string

// The three seasons.
const (
	Cold Weather = "cold"
	Mild Weather = "mild"
	Hot  Weather = "hot"
)

var (
	meanTemperatures = map[Weather]float64{Cold: 20, Mild: 55, Hot: 85}
	weatherNames     = []string{string(Cold), string(Mild), string(Hot)}
)

const (
	dailySwing  = 10 // °F either side of the mean
	warmestHour = 15
	opensAt     = 6
	closesAt    = 18
)

type climate struct{ mean, humidity float64 }

// conditions are what the building is subject to at one moment.
type conditions struct {
	outdoor  float64 // °F
	occupied bool
	// slack is how far the controllers have eased their setpoints, from 0 to 1.
	slack float64
}

func (b *Building) conditions(t moment) conditions {
	if t >= b.visitStart {
		return conditions{outdoor: b.climate.mean, occupied: true}
	}
	swing := math.Cos(2 * math.Pi * (float64(t%day)/float64(day) - warmestHour/24.0))
	return conditions{outdoor: b.climate.mean + dailySwing*swing, occupied: workingHours(t.time()), slack: (1 - swing) / 2}
}

func workingHours(t time.Time) bool {
	weekend := t.Weekday() == time.Saturday || t.Weekday() == time.Sunday
	return !weekend && t.Hour() >= opensAt && t.Hour() < closesAt
}

func (b *Building) scheduled(at time.Time) bool { return b.conditions(momentOf(at)).occupied }

// nextScheduleChange is always far off, because a visit has no set end.
func (b *Building) nextScheduleChange(at time.Time) time.Time {
	return at.Truncate(24*time.Hour).AddDate(0, 0, 30)
}

// plant supplies hot and chilled water.
type plant struct {
	device
	heatingOff, coolingOff bool
}

// Water temperatures in °F.
const (
	hotWater     = 140
	chilledWater = 44
	idleWater    = 72
)

func waterTemperature(running float64, off bool) float64 {
	if off {
		return idleWater
	}
	return running
}
