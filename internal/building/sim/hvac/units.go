package hvac

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// unit turns a quantity of the model into what a point shows.
type unit struct {
	symbol        string
	decimals      int
	scale, offset float64
	noise         float64 // a sensor's standard deviation, in the model's own unit
	signed        bool
	metric        *unit
}

var (
	degrees = &unit{"°F", 1, 1, 0, 0.1, true, &unit{symbol: "°C", decimals: 1, scale: 5.0 / 9, offset: -160.0 / 9}}
	cfm     = &unit{"cfm", 0, 1, 0, 15, false, &unit{symbol: "L/s", scale: 0.471947}}
	inches  = &unit{"in/wc", 2, 1, 0, 0.02, false, &unit{symbol: "Pa", scale: 249.089}}
	percent = &unit{symbol: "%", scale: 100}
	humid   = &unit{symbol: "%RH", scale: 1, noise: 0.5}
)

func (u *unit) shown(x float64) float64 { return x*u.scale + u.offset }

func (u *unit) modelled(shown float64) float64 { return (shown - u.offset) / u.scale }

func round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	if rounded := math.Round(x*scale) / scale; rounded != 0 {
		return rounded
	}
	return 0 // never minus zero
}

func hash(name string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	return h.Sum64()
}

// gaussian is noise that depends on its arguments alone, so that every process sees the same.
func gaussian(seed int64, source uint64, index int64) float64 {
	const spread = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(source^uint64(seed)*spread, uint64(index)*spread)).NormFloat64()
}
