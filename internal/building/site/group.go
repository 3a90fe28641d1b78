package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// group makes templates for the new equipment that has none, and returns their names.
// Equipment with the same points shares one, and an odd few are exceptions to the nearest.
func (r *discovery) group() (names []string) {
	const odd = 2
	alike := map[string][]*equipment{}
	for _, e := range r.added {
		if e.template == "" {
			alike[e.signature()] = append(alike[e.signature()], e)
		}
	}
	keys := sortedKeys(alike)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(alike[b]), len(alike[a])) })
	for _, key := range keys {
		members, name := alike[key], ""
		if len(members) <= odd {
			name = r.nearest(members, names)
		}
		if name == "" && len(members) > 1 {
			for n := 1; name == "" || r.site.templates[name] != nil; n++ {
				name = fmt.Sprintf("%s-%d", members[0].kind, n)
			}
			r.site.templates[name] = commonTo(members)
			names = append(names, name)
		}
		for _, e := range members {
			e.template = name
		}
	}
	return names
}

func (d *description) signature() string {
	parts := []string{d.kind, d.facts["heat"], d.facts["fan"]}
	for _, name := range roleNames(d.kind) {
		parts = append(parts, d.points[name].path)
	}
	return strings.Join(parts, " ")
}

// nearest is the template from which the members differ least, if that is by few points.
func (r *discovery) nearest(members []*equipment, names []string) (found string) {
	fewest := 0
	for _, name := range names {
		template := r.site.templates[name]
		exceptions := members[0].exceptions(template).points
		// Writing `none` as an exception would close a question that the person has not answered.
		silences := slices.ContainsFunc(r.questions, func(q Question) bool {
			_, excepted := exceptions[q.About]
			return excepted && slices.ContainsFunc(members, func(e *equipment) bool { return slices.Contains(q.Equipment, e.name) })
		})
		if n := len(exceptions); template.kind == members[0].kind && !silences && n <= len(template.points)/3 && (found == "" || n < fewest) {
			found, fewest = name, n
		}
	}
	return found
}

// commonTo is a template of what most of the members have.
func commonTo(members []*equipment) *description {
	first := members[0]
	template := newDescription(first.kind)
	for _, name := range []string{"heat", "fan"} {
		if said, ok := first.facts[name]; ok {
			template.facts[name] = said
		}
	}
	for name := range first.points {
		template.points[name], _ = commonest(members, func(e *equipment) (binding, bool) { return e.points[name], true })
	}
	for _, name := range designNames(first.kind) {
		amount, count := commonest(members, func(e *equipment) (float64, bool) {
			if amount := e.design[name]; amount != nil {
				return *amount, true
			}
			return 0, false
		})
		if count > len(members)/2 {
			template.design[name] = &amount
		}
	}
	return template
}

func commonest[T comparable](members []*equipment, of func(*equipment) (T, bool)) (winner T, most int) {
	counts := map[T]int{}
	for _, e := range members {
		if v, ok := of(e); ok {
			counts[v]++
			if counts[v] > most {
				winner, most = v, counts[v]
			}
		}
	}
	return winner, most
}

// exceptions is what has to be laid over the template, which may be nil, to give d.
func (d *description) exceptions(template *description) *description {
	if template == nil {
		return d
	}
	own := newDescription("")
	for _, f := range factsOf(d.kind) {
		if said := cmp.Or(d.facts[f.name], f.usual); said != cmp.Or(template.facts[f.name], f.usual) {
			own.facts[f.name] = said
		}
	}
	for _, name := range designNames(d.kind) {
		mine, theirs := d.design[name], template.design[name]
		if mine != theirs && (mine == nil || theirs == nil || *mine != *theirs) {
			own.design[name] = mine
		}
	}
	for _, name := range roleNames(d.kind) {
		mine, theirs := d.points[name], template.points[name]
		theirs.basis = mine.basis
		if mine != theirs {
			own.points[name] = mine
		}
	}
	return own
}
