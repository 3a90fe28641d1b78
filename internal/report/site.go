package report

import (
	"strings"
	"time"

	"nmcp/internal/building/niagara"
	sitefile "nmcp/internal/building/site"
	"nmcp/internal/value"
)

// site gives points the names and units of the pinned site file, where there is one.
type site struct {
	zone      *time.Location
	equipment map[string]any
	byOrd     map[string]binding
}

type binding struct{ equipment, role, unit string }

// point is something that was read or written. Its ord tells it from others of the same name.
type point struct {
	ord, name, unit string
	// foreign is set if it belongs to other equipment than the subject.
	foreign bool
}

func object(v any) map[string]any {
	fields, _ := v.(map[string]any)
	return fields
}

func word(v any) string {
	text, _ := v.(string)
	return text
}

func newSite(pinned map[string]any, zone *time.Location) *site {
	s := &site{zone: zone, equipment: object(pinned["equipment"]), byOrd: map[string]binding{}}
	for _, equipment := range fields(s.equipment) {
		entry := object(equipment.Value)
		for _, role := range fields(object(entry["points"])) {
			b := binding{equipment.Name, role.Name, word(object(entry["units"])[role.Name])}
			if object(entry["active"])[role.Name] != nil {
				b.unit = stateUnit
			}
			s.byOrd[word(role.Value)] = b
		}
	}
	return s
}

func (s *site) room(subject string) string { return word(object(s.equipment[subject])["room"]) }

func (s *site) place(subject string) string {
	return joinText(", ", s.room(subject), word(object(s.equipment[subject])["ahu"]))
}

// point names an ORD, or any other address, for the reader of a subject's pages.
func (s *site) point(subject, ord string) point {
	if b, bound := s.byOrd[ord]; bound && b.equipment == subject {
		return point{ord, sitefile.RoleWords(b.role), b.unit, false}
	} else if bound {
		return point{ord, b.equipment + " " + sitefile.RoleWords(b.role), b.unit, true}
	}
	_, path, isSlot := strings.Cut(ord, "slot:/")
	if !isSlot {
		return point{ord: ord, name: ord}
	}
	slots := strings.Split(strings.Replace(path, "/points/", "/", 1), "/")
	return point{ord: ord, name: niagara.Unescape(strings.Join(slots[max(len(slots)-2, 0):], "/"))}
}

// pointIn names what a read with these arguments looks at.
func (s *site) pointIn(subject string, args value.Object) point {
	if ord := word(args["ord"]); ord != "" {
		return s.point(subject, ord)
	}
	var parts []string
	for _, arg := range fields(args) {
		parts = append(parts, value.Text(arg.Value))
	}
	return s.point(subject, strings.Join(parts, " "))
}

// named is the point of that role, on the subject or on what serves it, or else a quantity that is known only by its name.
func (s *site) named(subject, name string) point {
	own := object(s.equipment[subject])
	for _, owner := range []string{subject, word(own["ahu"]), word(own["hot_water_plant"]), word(own["chilled_water_plant"])} {
		if ord := word(object(object(s.equipment[owner])["points"])[name]); ord != "" {
			return s.point(subject, ord)
		}
	}
	return point{name: label(name)}
}
