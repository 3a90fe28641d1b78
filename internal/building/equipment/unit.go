package equipment

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nmcp/internal/building/niagara"
	"nmcp/internal/building/site"
	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
)

// Unit is one piece of equipment.
type Unit struct {
	Name, Room, AHU string
	// Kind is in words, such as air handler.
	Kind      string
	Protected bool
	// Boxes names those that it feeds.
	Boxes  []string
	Points []Point

	ord string
}

// Point is a point of a unit, with the role that it plays.
type Point struct {
	Role string
	// Says is the role in words, and Name is what the station calls the point.
	Says, Name string
	Ord, Unit  string
	History    string
	// ChangedBy is the playbook that changes it, or "" if none may.
	ChangedBy string

	isState bool
	// active holds the values of a state that mean on.
	active []any
	// plausible is nil for a state, and for a signal with a range of its own.
	plausible value.Object
}

// The playbooks that change one role of one unit.
const (
	setPoint          = "set-point"
	temporaryOverride = "temporary-override"
)

func object(v any) value.Object {
	found, _ := v.(map[string]any)
	return found
}

func list(v any) []any {
	found, _ := v.([]any)
	return found
}

func text(v any) string {
	found, _ := v.(string)
	return found
}

// unitsOf reads the units from what plans see as site, which is all that a worker gives.
func unitsOf(siteValue value.Object) (units []*Unit) {
	roles := object(siteValue["roles"])
	byName := object(siteValue["equipment"])
	for _, name := range site.SortedNames(byName) {
		entry := object(byName[name])
		kind := text(entry["kind"])
		unit := &Unit{
			Name: name, Room: text(entry["room"]), AHU: text(entry["ahu"]), Kind: site.Noun(kind),
			Protected: entry["protected"] == true, ord: text(entry["ord"]),
		}
		for _, box := range list(entry["boxes"]) {
			unit.Boxes = append(unit.Boxes, text(box))
		}
		for _, role := range site.InUsualOrder(kind, slices.Collect(maps.Keys(object(entry["points"])))) {
			unit.Points = append(unit.Points, pointsOf(entry, role, object(roles[role]))...)
		}
		units = append(units, unit)
	}
	return units
}

// pointsOf lists the points that play a role. There is one, unless the role has several.
func pointsOf(entry value.Object, role string, definition value.Object) (points []Point) {
	of := func(key string) any { return object(entry[key])[role] }
	bindings := list(of("several"))
	if len(bindings) == 0 {
		bindings = []any{map[string]any{"ord": of("points"), "unit": of("units"), "history": of("histories"), "active": of("active"), "range": of("ranges")}}
	}
	for i, item := range bindings {
		binding := object(item)
		point := Point{
			Role: role, Says: capitalised(site.RoleWords(role)), Ord: text(binding["ord"]), Unit: text(binding["unit"]),
			History: text(binding["history"]), isState: definition["quantity"] == "state", active: list(binding["active"]),
		}
		point.Name = niagara.Unescape(niagara.LastSlot(point.Ord))
		if len(bindings) > 1 {
			point.Says = fmt.Sprintf("%s (%d of %d)", point.Says, i+1, len(bindings))
		}
		if !point.isState && binding["range"] == nil {
			point.plausible = object(definition["plausible"])
		}
		switch {
		case of("writable") == nil:
		case definition["direction"] == "setpoint" && !point.isState:
			point.ChangedBy = setPoint
		case entry["protected"] != true:
			// A command that is left written takes the unit out of its controller's hands.
			point.ChangedBy = temporaryOverride
		}
		points = append(points, point)
	}
	return points
}

func capitalised(words string) string {
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

// isImplausible reports whether an amount is one that no working point shows.
func (p Point) isImplausible(amount float64, unit string) bool {
	converted, _ := expression.Convert(amount, unit, text(p.plausible["unit"]))
	number, isKnown := value.Float(converted)
	low, hasLow := value.Float(p.plausible["low"])
	high, hasHigh := value.Float(p.plausible["high"])
	return isKnown && hasLow && hasHigh && (number < low || number > high)
}

// squash is text without its case and separators.
func squash(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, text)
}

// has reports whether a part is in any of the fields, whatever its case and separators.
func has(part string, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(squash(field), squash(part)) })
}

// Search lists the units with the query in their name or room, and then those with it in their kind or their air
// handler's name. If there are none, it lists those with each of its words in their name or room.
func (st *Station) Search(query string) []*Unit {
	var named, related, byWords []*Unit
	for _, unit := range st.Units {
		lacksWord := slices.ContainsFunc(strings.Fields(query), func(word string) bool { return !has(word, unit.Name, unit.Room) })
		switch {
		case has(query, unit.Name, unit.Room):
			named = append(named, unit)
		case has(query, unit.Kind, unit.AHU):
			related = append(related, unit)
		case !lacksWord:
			byWords = append(byWords, unit)
		}
	}
	if len(named)+len(related) == 0 {
		return byWords
	}
	return append(named, related...)
}

// Nearest is the name or room that a search with no result may have meant, or "".
func (st *Station) Nearest(query string) string {
	var known []string
	for _, unit := range st.Units {
		known = append(known, unit.Name)
		if unit.Room != "" {
			known = append(known, unit.Room)
		}
	}
	nearest, isNear := diag.Nearest(query, known)
	if !isNear {
		return ""
	}
	return nearest
}

// Unit finds a unit by its name.
func (st *Station) Unit(name string) (*Unit, error) {
	if st.Down != nil {
		return nil, &DownError{Server: st.Server, Err: st.Down}
	}
	var names []string
	for _, unit := range st.Units {
		names = append(names, unit.Name)
	}
	found, err := site.Match(name, names)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	return st.Units[slices.Index(names, found)], nil
}
