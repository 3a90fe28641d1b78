package site

import (
	"cmp"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/value"
)

// Value is what plans see as `site`.
func (s *Site) Value() map[string]any {
	byName, lists := map[string]any{}, map[string][]any{}
	all := s.visible()
	ordsByRestore := map[string]map[string]any{writeBack: {}, release: {}}
	ranges, zones := map[string]any{}, []any{}
	for _, e := range all {
		entry := s.entry(e)
		byName[e.name] = entry
		lists[e.kind] = append(lists[e.kind], entry)
		if s.visibleKind(e).Zone {
			zones = append(zones, entry)
		}
		for _, name := range sortedKeys(e.points) {
			for _, b := range e.points[name].all() {
				if b.restore != "" {
					ordsByRestore[b.restore][e.resolve(b.path)] = true
				}
				if b.isScaled() {
					ranges[e.resolve(b.path)] = b.rangeValue()
				}
			}
		}
	}
	for _, e := range all {
		parent, list := s.parentOf(e), s.kindOf(e).List
		if parent == nil || list == "" {
			continue
		}
		entry := byName[parent.name].(map[string]any)
		entry[list] = append(entry[list].([]any), e.name)
		if e.facts["protected"] == "true" {
			entry["protected_"+list] = append(entry["protected_"+list].([]any), e.name)
		}
	}
	unreached := []any{}
	for _, gap := range s.Unreached {
		unreached = append(unreached, map[string]any{"ord": gap.Ord, "reason": gap.Reason})
	}
	v := map[string]any{
		"station":   map[string]any{"name": s.Station.Name, "host_id": s.Station.HostID},
		"equipment": byName, "schedules": s.scheduleEntries(all), "roles": s.vocabulary.roleEntries(), "roots": toAnyList(s.roots), "unreached": unreached,
		writeBack: ordsByRestore[writeBack], release: ordsByRestore[release], "ranges": ranges, "zones": zones,
		"points": s.pointIndex(all),
	}
	for _, k := range s.vocabulary.kinds {
		if k.List != "" {
			v[k.List] = toAnyList(lists[k.Name])
		}
	}
	if s.timezone != "" {
		v["timezone"] = s.timezone
	}
	return v
}

func toAnyList[T any](list []T) []any {
	converted := make([]any, len(list))
	for i, item := range list {
		converted[i] = item
	}
	return converted
}

// parentOf is the equipment that feeds e, as an air handler feeds a box, or nil.
func (s *Site) parentOf(e *equipment) *equipment {
	f := s.kindOf(e).parent()
	if f == nil {
		return nil
	}
	return s.equipment[e.facts[f.name]]
}

// fact is what holds for the equipment. A box has its air handler's plant and schedule, unless it names its own.
func (s *Site) fact(e *equipment, f *fact) string {
	said, isSaid := e.facts[f.name]
	if parent := s.parentOf(e); !isSaid && parent != nil && f.names != "" {
		return parent.facts[f.name]
	}
	return cmp.Or(said, f.usual)
}

func (s *Site) entry(e *equipment) map[string]any {
	design := map[string]any{}
	for name, amount := range e.design {
		if amount != nil {
			design[name] = number(*amount)
		}
	}
	entry := map[string]any{"name": e.name, "kind": e.kind, "ord": e.ord, "room": "", "design": design, "waive": toAnyList(e.waive)}
	k := s.visibleKind(e)
	for _, f := range k.facts {
		if said := s.fact(e, f); f.isFlag {
			entry[f.name] = said == "true"
		} else if said != "" {
			entry[f.name] = said
		}
	}
	for _, fed := range s.vocabulary.fedBy(k) {
		entry[fed.List], entry["protected_"+fed.List] = []any{}, []any{}
	}
	for _, part := range bindingParts {
		byRole := map[string]any{}
		for name, b := range e.points {
			if r := k.role(name); b.path != "" && part.applies(r) {
				if v := part.of(e, b); v != "" {
					byRole[name] = v
				}
			}
		}
		entry[part.name] = byRole
	}
	several := map[string]any{}
	for name, b := range e.points {
		if len(b.more) > 0 {
			several[name] = pointEntries(e, k.role(name), b)
		}
	}
	entry["several"] = several
	return entry
}

// pointEntries describes each point of a role that has several.
func pointEntries(e *equipment, r *role, b binding) (entries []any) {
	for _, one := range b.all() {
		entry := map[string]any{}
		for _, part := range bindingParts {
			if v := part.of(e, one); part.ofOne != "" && part.applies(r) && v != "" {
				entry[part.ofOne] = v
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (b binding) rangeValue() map[string]any {
	return map[string]any{"low": number(b.low), "high": number(b.high)}
}

var rangeSchema = objectOf(alike([]string{"low", "high"}, typed("number")))

func number(amount float64) any {
	normal, _ := value.Normalize(amount) // the loader takes only finite numbers
	return normal
}

// bindingPart is one of an entry's maps by role. A role for which it gives "" is left out.
type bindingPart struct {
	name    string
	ofOne   string // its name in an item of several, if it is there
	schema  map[string]any
	applies func(*role) bool
	of      func(*equipment, binding) any
}

func anyRole(*role) bool      { return true }
func mayWrite(r *role) bool   { return !r.isSensor() }
func hasUnit(r *role) bool    { return !r.isState() }
func isPosition(r *role) bool { return r.Quantity == "percent" }

var bindingParts = []bindingPart{
	{"points", "ord", typed("string"), anyRole, func(e *equipment, b binding) any { return e.resolve(b.path) }},
	{"writable", "", typed("string"), mayWrite, func(e *equipment, b binding) any {
		if b.restore == "" || b.isScaled() {
			return ""
		}
		return e.resolve(b.path)
	}},
	{"restore", "", typed("string"), mayWrite, func(_ *equipment, b binding) any { return b.restore }},
	{"units", "unit", typed("string"), hasUnit, func(_ *equipment, b binding) any { return b.unit }},
	{"histories", "history", typed("string"), anyRole, func(e *equipment, b binding) any { return e.expand(b.history) }},
	{"active", "active", listOf(map[string]any{}), (*role).isState, func(_ *equipment, b binding) any {
		var states []any
		for state := range strings.SplitSeq(cmp.Or(b.active, "true"), "\n") {
			states = append(states, niagara.ParseReading(state).Value)
		}
		return states
	}},
	{"ranges", "range", rangeSchema, isPosition, func(_ *equipment, b binding) any {
		if !b.isScaled() {
			return ""
		}
		return b.rangeValue()
	}},
}

func (s *Site) scheduleEntries(all []*equipment) []any {
	served := map[string][]string{}
	f := s.vocabulary.fact(schedule)
	for _, e := range all {
		name := s.fact(e, f)
		served[name] = append(served[name], e.name)
	}
	entries := []any{}
	for _, name := range sortedKeys(s.schedules) {
		entries = append(entries, map[string]any{"name": name, "ord": s.schedules[name], "equipment": toAnyList(served[name])})
	}
	return entries
}

func (v *vocabulary) roleEntries() map[string]any {
	kinds := map[string][]string{}
	for _, k := range v.kinds {
		for _, r := range k.Roles {
			kinds[r.Name] = append(kinds[r.Name], k.Name)
		}
	}
	entries := map[string]any{}
	for _, r := range v.anyKind().Roles {
		sets := []any{}
		for _, tags := range r.Tags {
			sets = append(sets, toAnyList(strings.Fields(tags)))
		}
		entries[r.Name] = map[string]any{
			"kind": kinds[r.Name][0], "kinds": toAnyList(kinds[r.Name]), "description": r.Says, "quantity": r.Quantity, "direction": r.Direction,
			"tags": toAnyList(r.usualTags()), "tag_sets": sets,
			"plausible": map[string]any{"low": number(r.Plausible.low), "high": number(r.Plausible.high), "unit": r.Plausible.unit},
		}
	}
	return entries
}

// ValueSchema is the JSON Schema of Value. Its objects are closed, so that a misspelt role is a fault.
func ValueSchema() any {
	text, texts := typed("string"), listOf(typed("string"))
	v := builtIn()
	anyEntry := v.entrySchema(v.anyKind())
	roleSchema := objectOf(map[string]any{
		"kind": text, "kinds": texts, "description": text, "quantity": text, "direction": text, "tags": texts, "tag_sets": listOf(texts),
		"plausible": objectOf(map[string]any{"low": typed("number"), "high": typed("number"), "unit": text}),
	})
	fields := map[string]any{
		"station": objectOf(alike([]string{"name", "host_id"}, text)), "timezone": text, "roots": texts,
		"unreached": listOf(objectOf(alike([]string{"ord", "reason"}, text))),
		"equipment": map[string]any{"type": "object", "additionalProperties": anyEntry},
		"zones":     listOf(anyEntry),
		"points":    pointIndexSchema(),
		"ranges":    map[string]any{"type": "object", "additionalProperties": rangeSchema},
		"schedules": listOf(objectOf(map[string]any{"name": text, "ord": text, "equipment": texts})),
		writeBack:   map[string]any{"type": "object", "additionalProperties": typed("boolean")},
		release:     map[string]any{"type": "object", "additionalProperties": typed("boolean")},
		"roles":     objectOf(alike(v.anyKind().roleNames(), roleSchema)),
	}
	for _, k := range v.kinds {
		fields[k.List] = listOf(v.entrySchema(k))
	}
	return objectOf(fields)
}

func (v *vocabulary) entrySchema(k *kind) map[string]any {
	fields := alike([]string{"name", "kind", "ord"}, typed("string"))
	fields["waive"] = listOf(typed("string"))
	fields["design"] = objectOf(alike(k.designNames(), typed("number")))
	for _, f := range k.facts {
		fields[f.name] = typed("string")
		if f.isFlag {
			fields[f.name] = typed("boolean")
		}
	}
	for _, fed := range v.fedBy(k) {
		fields[fed.List] = listOf(typed("string"))
		fields["protected_"+fed.List] = listOf(typed("string"))
	}
	onePoint := map[string]any{}
	for _, part := range bindingParts {
		if part.ofOne != "" {
			onePoint[part.ofOne] = part.schema
		}
		byRole := map[string]any{}
		for _, r := range k.Roles {
			if part.applies(r) {
				byRole[r.Name] = part.schema
			}
		}
		fields[part.name] = objectOf(byRole)
	}
	fields["several"] = objectOf(alike(k.roleNames(), listOf(objectOf(onePoint))))
	return objectOf(fields)
}

func typed(name string) map[string]any { return map[string]any{"type": name} }

func listOf(items map[string]any) map[string]any {
	return map[string]any{"type": "array", "items": items}
}

func objectOf(fields map[string]any) map[string]any {
	return map[string]any{"type": "object", "properties": fields, "additionalProperties": false}
}

func alike(names []string, schema map[string]any) map[string]any {
	fields := map[string]any{}
	for _, name := range names {
		fields[name] = schema
	}
	return fields
}
