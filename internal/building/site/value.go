package site

import (
	"cmp"
	"slices"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/value"
)

var listNames = map[string]string{box: "boxes", ahu: "ahus", plant: "plants"}

// Value is what plans see as `site`.
func (s *Site) Value() map[string]any {
	byName, lists := map[string]any{}, map[string][]any{}
	all := s.sorted("")
	ordsByRestore := map[string]map[string]any{writeBack: {}, release: {}}
	for _, e := range all {
		entry := s.entry(e)
		byName[e.name] = entry
		lists[e.kind] = append(lists[e.kind], entry)
		for _, b := range e.points {
			if b.path != "" && b.restore != "" {
				ordsByRestore[b.restore][e.resolve(b.path)] = true
			}
		}
	}
	for _, e := range all {
		if parent, ok := byName[e.facts["ahu"]].(map[string]any); ok {
			parent["boxes"] = append(parent["boxes"].([]any), e.name)
			if e.facts["protected"] == "true" {
				parent["protected_boxes"] = append(parent["protected_boxes"].([]any), e.name)
			}
		}
	}
	unreached := []any{}
	for _, gap := range s.Unreached {
		unreached = append(unreached, map[string]any{"ord": gap.Ord, "reason": gap.Reason})
	}
	v := map[string]any{
		"station":   map[string]any{"name": s.Station.Name, "host_id": s.Station.HostID},
		"equipment": byName, "schedules": s.scheduleEntries(all), "roles": roleEntries(), "roots": toAnyList(s.roots), "unreached": unreached,
		writeBack: ordsByRestore[writeBack], release: ordsByRestore[release],
	}
	for kind, name := range listNames {
		v[name] = toAnyList(lists[kind])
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

// fact is what holds for the equipment. A box has its air handler's plant and schedule, unless it names its own.
func (s *Site) fact(e *equipment, f fact) string {
	said, isSaid := e.facts[f.name]
	if parent := s.equipment[e.facts["ahu"]]; !isSaid && parent != nil && f.names != "" {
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
	entry := map[string]any{"name": e.name, "kind": e.kind, "ord": e.ord, "room": "", "design": design}
	for _, f := range factsOf(e.kind) {
		if said := s.fact(e, f); f.isFlag {
			entry[f.name] = said == "true"
		} else if said != "" {
			entry[f.name] = said
		}
	}
	if e.kind == ahu {
		entry["boxes"], entry["protected_boxes"] = []any{}, []any{}
	}
	for _, part := range bindingParts {
		byRole := map[string]any{}
		for name, b := range e.points {
			if r := rolesByName()[name]; b.path != "" && part.applies(r) {
				if v := part.of(e, b); v != "" {
					byRole[name] = v
				}
			}
		}
		entry[part.name] = byRole
	}
	return entry
}

func number(amount float64) any {
	normal, _ := value.Normalize(amount) // the loader takes only finite numbers
	return normal
}

// bindingPart is one of an entry's maps by role. A role for which it gives "" is left out.
type bindingPart struct {
	name    string
	schema  map[string]any
	applies func(*role) bool
	of      func(*equipment, binding) any
}

func anyRole(*role) bool      { return true }
func mayWrite(r *role) bool   { return !r.isSensor() }
func hasUnit(r *role) bool    { return !r.isState() }
func isPosition(r *role) bool { return r.Quantity == "percent" }

var bindingParts = []bindingPart{
	{"points", typed("string"), anyRole, func(e *equipment, b binding) any { return e.resolve(b.path) }},
	{"writable", typed("string"), mayWrite, func(e *equipment, b binding) any {
		if b.restore == "" || b.isScaled() {
			return ""
		}
		return e.resolve(b.path)
	}},
	{"restore", typed("string"), mayWrite, func(_ *equipment, b binding) any { return b.restore }},
	{"units", typed("string"), hasUnit, func(_ *equipment, b binding) any { return b.unit }},
	{"histories", typed("string"), anyRole, func(e *equipment, b binding) any { return e.expand(b.history) }},
	{"active", listOf(map[string]any{}), (*role).isState, func(_ *equipment, b binding) any {
		var states []any
		for state := range strings.SplitSeq(cmp.Or(b.active, "true"), "\n") {
			states = append(states, niagara.ParseReading(state).Value)
		}
		return states
	}},
	{"ranges", objectOf(map[string]any{"low": typed("number"), "high": typed("number")}), isPosition, func(_ *equipment, b binding) any {
		if !b.isScaled() {
			return ""
		}
		return map[string]any{"low": number(b.low), "high": number(b.high)}
	}},
}

func (s *Site) scheduleEntries(all []*equipment) []any {
	served := map[string][]string{}
	f := facts[slices.IndexFunc(facts, func(f fact) bool { return f.name == schedule })]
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

func roleEntries() map[string]any {
	entries := map[string]any{}
	for _, k := range known().Kinds {
		for _, r := range k.Roles {
			var sets []any
			for _, tags := range r.Tags {
				sets = append(sets, toAnyList(strings.Fields(tags)))
			}
			entries[r.Name] = map[string]any{
				"kind": k.Name, "description": r.Says, "quantity": r.Quantity, "direction": r.Direction, "tags": sets[0], "tag_sets": sets,
			}
		}
	}
	return entries
}

// ValueSchema is the JSON Schema of Value. Its objects are closed, so that a misspelt role is a fault.
func ValueSchema() any {
	text, texts := typed("string"), listOf(typed("string"))
	roleSchema := objectOf(map[string]any{"kind": text, "description": text, "quantity": text, "direction": text, "tags": texts, "tag_sets": listOf(texts)})
	fields := map[string]any{
		"station": objectOf(alike([]string{"name", "host_id"}, text)), "timezone": text, "roots": texts,
		"unreached": listOf(objectOf(alike([]string{"ord", "reason"}, text))),
		"equipment": map[string]any{"type": "object", "additionalProperties": entrySchema("")},
		"schedules": listOf(objectOf(map[string]any{"name": text, "ord": text, "equipment": texts})),
		writeBack:   map[string]any{"type": "object", "additionalProperties": typed("boolean")},
		release:     map[string]any{"type": "object", "additionalProperties": typed("boolean")},
		"roles":     objectOf(alike(roleNames(""), roleSchema)),
	}
	for kind, name := range listNames {
		fields[name] = listOf(entrySchema(kind))
	}
	return objectOf(fields)
}

func entrySchema(kind string) map[string]any {
	fields := alike([]string{"name", "kind", "ord"}, typed("string"))
	fields["design"] = objectOf(alike(designNames(kind), typed("number")))
	for _, f := range factsOf(kind) {
		fields[f.name] = typed("string")
		if f.isFlag {
			fields[f.name] = typed("boolean")
		}
	}
	if kind == "" || kind == ahu {
		fields["boxes"] = listOf(typed("string"))
		fields["protected_boxes"] = listOf(typed("string"))
	}
	for _, part := range bindingParts {
		byRole := map[string]any{}
		for _, r := range rolesOf(kind) {
			if part.applies(r) {
				byRole[r.Name] = part.schema
			}
		}
		fields[part.name] = objectOf(byRole)
	}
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
