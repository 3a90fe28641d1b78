package expression

import (
	"fmt"
	"strconv"
	"strings"

	"nmcp/internal/diag"
	"nmcp/internal/value"
)

// unit is scale * (x - zero) of the base unit of what it measures.
type unit struct {
	names       string // the usual one first
	scale, zero float64
	measures    string
}

// Definitions in SI units. The Btu is the International Table's, and the
// columns of water and mercury are the conventional ones.
const (
	inch      = 0.0254
	foot      = 12 * inch
	cubicFoot = foot * foot * foot
	gallon    = 231 * inch * inch * inch
	pound     = 0.45359237
	gravity   = 9.80665
	btu       = 1055.05585262
	hour      = 3600.0
)

var unitsByMeasure = map[string][]unit{
	"temperature": {
		{names: "°C degC celsius ℃", scale: 1}, {names: "°F degF fahrenheit ℉", scale: 5.0 / 9, zero: 32}, {names: "K kelvin", scale: 1, zero: 273.15},
	},
	"temperature difference": {{names: "Δ°C deltaC", scale: 1}, {names: "Δ°F deltaF", scale: 5.0 / 9}, {names: "ΔK deltaK", scale: 1}},
	"pressure": {
		{names: "Pa", scale: 1}, {names: "hPa mbar", scale: 100}, {names: "kPa", scale: 1e3}, {names: "bar", scale: 1e5},
		{names: "psi", scale: pound * gravity / (inch * inch)}, {names: "inH2O inWC in/wc inWG", scale: 1000 * gravity * inch},
		{names: "ftH2O", scale: 1000 * gravity * foot}, {names: "mmH2O", scale: gravity},
		{names: "inHg", scale: 13595.1 * gravity * inch}, {names: "mmHg", scale: 13.5951 * gravity},
	},
	"flow": {
		{names: "m3/s", scale: 1}, {names: "m3/h m3/hr cmh", scale: 1 / hour}, {names: "L/s lps", scale: 1e-3}, {names: "L/min lpm", scale: 1e-3 / 60},
		{names: "L/h", scale: 1e-3 / hour}, {names: "cfm ft3/min", scale: cubicFoot / 60}, {names: "gpm gal/min", scale: gallon / 60},
	},
	"velocity": {{names: "m/s", scale: 1}, {names: "km/h", scale: 1000 / hour}, {names: "fpm ft/min", scale: foot / 60}, {names: "ft/s", scale: foot}, {names: "mph", scale: 5280 * foot / hour}},
	"power": {
		{names: "W", scale: 1}, {names: "kW", scale: 1e3}, {names: "Btu/h Btu/hr Btuh", scale: btu / hour}, {names: "MBH kBtu/h", scale: 1000 * btu / hour},
		{names: "ton tons TR", scale: 12000 * btu / hour}, {names: "hp", scale: 550 * foot * pound * gravity},
	},
	"energy": {
		{names: "J", scale: 1}, {names: "kJ", scale: 1e3}, {names: "GJ", scale: 1e9}, {names: "Wh", scale: hour}, {names: "kWh", scale: 1e3 * hour},
		{names: "Btu", scale: btu}, {names: "kBtu", scale: 1e3 * btu}, {names: "therm", scale: 1e5 * btu}, {names: "MMBtu", scale: 1e6 * btu},
	},
	"length": {{names: "m", scale: 1}, {names: "cm", scale: 0.01}, {names: "mm", scale: 0.001}, {names: "in", scale: inch}, {names: "ft", scale: foot}},
	"area":   {{names: "m2", scale: 1}, {names: "ft2 sqft", scale: foot * foot}, {names: "in2", scale: inch * inch}},
	"volume": {{names: "m3", scale: 1}, {names: "L", scale: 1e-3}, {names: "gal", scale: gallon}, {names: "ft3", scale: cubicFoot}},
	"ratio":  {{names: "% %RH percent", scale: 0.01}, {names: "fraction", scale: 1}, {names: "ppm", scale: 1e-6}},
}

var unitSpelling = strings.NewReplacer(" ", "", ".", "", "°", "", "º", "", "²", "2", "³", "3", "₂", "2", "∆", "δ")

func unitKey(name string) string { return unitSpelling.Replace(strings.ToLower(name)) }

var units = func() map[string]unit {
	byName := map[string]unit{}
	for measures, list := range unitsByMeasure {
		for _, u := range list {
			u.measures = measures
			for name := range strings.FieldsSeq(u.names) {
				byName[unitKey(name)] = u
			}
		}
	}
	return byName
}()

var aUnit = param{kinds: kindString, parse: parsedBy(findUnit)}

func findUnit(name string) (unit, error) {
	if found, ok := units[unitKey(name)]; ok {
		return found, nil
	}
	var names []string
	for _, u := range units {
		names = append(names, u.String())
	}
	fault := &Diagnostic{Message: "there is no unit " + quote(name), Hint: "units are written like °F, deltaF, cfm, L/s, inH2O, Pa and kW"}
	if _, ok := diag.Nearest(name, names); ok {
		fault.Hint = diag.Suggest(name, names)
	}
	return unit{}, fault
}

func (u unit) String() string { return strings.Fields(u.names)[0] }

func (u unit) convertsTo(to unit) error {
	if u.measures != to.measures {
		return fmt.Errorf("%s measures %s, but %s measures %s", u, u.measures, to, to.measures)
	}
	return nil
}

var unitFunctions = library{
	"convert": {params: []param{aNumber, aUnit, aUnit}, result: returns(NumberType), run: convert},
	"unit":    {params: []param{aString}, result: returns(StringType), run: usualUnit},
}

// IsUnit reports whether convert() knows the unit.
func IsUnit(name string) bool {
	_, known := units[unitKey(name)]
	return known
}

// Convert is the convert() of plans. It fails for an amount that is not a
// number, an unknown unit, or units that measure different things.
func Convert(amount any, from, to string) (converted any, ok bool) {
	source, target := units[unitKey(from)], units[unitKey(to)]
	if kindOf(amount)&kindNumber == 0 || source.measures == "" || source.measures != target.measures {
		return nil, false
	}
	converted, err := source.convert(amount, target)
	if err == nil {
		converted, err = value.Normalize(converted)
	}
	return converted, err == nil
}

func convert(ev *evaluation, args []any) (any, error) {
	from, to := args[1].(unit), args[2].(unit)
	if err := from.convertsTo(to); err != nil || from == to {
		return args[0], err
	}
	if err := ev.spend(parsingSteps); err != nil {
		return nil, err
	}
	return from.convert(args[0], to)
}

func (u unit) convert(number any, to unit) (any, error) {
	if u == to {
		return number, nil
	}
	amount, _ := value.Float(number)
	converted := (amount-u.zero)*u.scale/to.scale + to.zero
	// Twelve digits drop the noise of binary fractions, so that 212 °F is 100 °C.
	converted, _ = strconv.ParseFloat(strconv.FormatFloat(converted, 'g', 12, 64), 64)
	return finite(converted)
}

func usualUnit(ev *evaluation, args []any) (any, error) {
	found, known := units[unitKey(args[0].(string))]
	if !known {
		return nil, Missingf("%s is not a known unit", Describe(args[0]))
	}
	return found.String(), ev.spend(parsingSteps)
}
