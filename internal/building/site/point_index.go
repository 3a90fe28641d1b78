package site

import (
	"math"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

// pointIndex says, by ORD, whose point it is and which values are plausible for it. A point that
// several units share belongs to the first.
func (s *Site) pointIndex(all []*equipment) map[string]any {
	index := map[string]any{}
	for _, e := range all {
		k := s.visibleKind(e)
		for _, name := range sortedKeys(e.points) {
			for _, b := range e.points[name].all() {
				ord := e.resolve(b.path)
				if index[ord] != nil {
					continue
				}
				entry := map[string]any{"equipment": e.name, "role": name}
				if b.unit != "" {
					entry["unit"] = b.unit
				}
				if low, high, known := plausibleFor(k.role(name), b); known {
					entry["low"], entry["high"] = number(hundredths(low)), number(hundredths(high))
				}
				index[ord] = entry
			}
		}
	}
	return index
}

// plausibleFor is a role's plausible range, in the numbers that one of its points takes.
func plausibleFor(r *role, b binding) (low, high float64, known bool) {
	if r == nil || r.isState() {
		return 0, 0, false
	}
	span := r.Plausible
	switch {
	case b.isScaled():
		from, to := b.low+span.low*(b.high-b.low)/100, b.low+span.high*(b.high-b.low)/100
		return min(from, to), max(from, to), true
	case b.unit == "" && span.unit == "%":
		return span.low, span.high, true
	case b.unit == "" && r.Quantity == "temperature":
		// It may be in either scale, so only what fits neither is implausible.
		lowC, highC, _ := span.in("°C")
		lowF, highF, _ := span.in("°F")
		return min(lowC, lowF), max(highC, highF), true
	}
	return span.in(b.unit)
}

func (s *span) in(unit string) (low, high float64, known bool) {
	convertedLow, known := expression.Convert(s.low, s.unit, unit)
	convertedHigh, _ := expression.Convert(s.high, s.unit, unit)
	low, _ = value.Float(convertedLow)
	high, _ = value.Float(convertedHigh)
	return low, high, known
}

func hundredths(amount float64) float64 { return math.Round(100*amount) / 100 }

func pointIndexSchema() map[string]any {
	fields := alike([]string{"equipment", "role", "unit"}, typed("string"))
	fields["low"], fields["high"] = typed("number"), typed("number")
	return map[string]any{"type": "object", "additionalProperties": objectOf(fields)}
}
