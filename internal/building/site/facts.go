package site

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"nmcp/internal/building/niagara"
)

// describe adds what the station says of the equipment itself. A template's value stays, unless the station clearly contradicts it.
func (r *discovery) describe(d *device, e *equipment) {
	if room := strings.Join(strings.Fields(cmp.Or(d.slots["description"], d.tags["spaceRef"])), " "); room != "" {
		e.facts["room"] = room
	}
	if d.hasTag("critical") || mentions(d.name+" , "+e.facts["room"], known().Protected...) {
		e.facts["protected"] = "true"
	}
	switch e.kind {
	case box:
		// Electric heat needs the most care, so its evidence outranks a template.
		if heat := heatOf(d, e); heat == "electric" || !e.answers("heat") || e.facts["heat"] == none && e.points["reheat_cmd"].path != "" {
			e.facts["heat"] = heat
		}
		if fan := fanOf(d, e); !e.answers("fan") && fan != none {
			e.facts["fan"] = fan
		}
	case ahu:
		if d.hasTag("doas", "mau") || mentions(d.name, "doas", "mau") {
			e.facts["outdoor_air_only"] = "true"
		}
	}
	r.deviceOf[e] = d
}

// mayHave reports whether any point could play one of the roles, however doubtfully.
func (d *device) mayHave(roles ...string) bool {
	for _, p := range d.points {
		for _, name := range roles {
			if p.evidenceFor(rolesByName()[name]) != noEvidence {
				return true
			}
		}
	}
	return false
}

func heatOf(d *device, e *equipment) string {
	var reheat *point
	if b := e.points["reheat_cmd"]; b.path != "" {
		reheat = d.point(d.resolve(b.path))
	}
	switch {
	case d.hasTag("elecHeating", "elecReheat"), d.mayHave("electric_heat_cmd", "electric_heat_status"):
		return "electric"
	case d.hasTag("hotWaterHeating", "hotWaterReheat"), reheat != nil && mentions(reheat.name()+" "+reheat.tags, "valve", "vlv"):
		return "hot_water"
	case d.hasTag("coolingOnly"), reheat == nil && !d.mayHave("reheat_cmd", "heating_flow_sp", "discharge_temp"):
		return none
	}
	return unknown
}

func fanOf(d *device, e *equipment) string {
	switch {
	case d.hasTag("series"):
		return "series"
	case d.hasTag("parallel"):
		return "parallel"
	case d.hasTag("fanPowered"), d.mayHave("box_fan_cmd", "box_fan_status"), e.points["box_fan_cmd"].path != "":
		return unknown
	}
	return none
}

// fetchPause is how long a station gets to fetch settings, after the last was asked for.
const fetchPause = 3 * time.Second

// readDesigns gives the added equipment its design values. Nothing polls most
// settings, so they read 0 and stale until the station is asked to fetch them.
func (r *discovery) readDesigns(sleep func(time.Duration)) {
	asked := false
	for _, e := range r.added {
		d := r.deviceOf[e]
		for _, v := range designValues {
			if b := e.points[v.from]; v.kind == e.kind && b.path != "" && sleep != nil {
				asked = r.fetchIfStale(d.point(d.resolve(b.path))) || asked
			}
		}
	}
	if asked {
		sleep(fetchPause)
	}
	for _, e := range r.added {
		r.readDesign(r.deviceOf[e], e)
	}
}

// readDesign starts the design values from the controller's settings.
func (r *discovery) readDesign(d *device, e *equipment) {
	for _, v := range designValues {
		b := e.points[v.from]
		if v.kind != e.kind || b.path == "" {
			continue
		}
		delete(e.design, v.name)
		p := d.point(d.resolve(b.path))
		if p == nil {
			continue
		}
		amount, unit, ok := r.setting(p)
		if wanted := e.points[v.unitOf].unit; ok && wanted != "" && unit != "" {
			amount, ok = convert(amount, unit, wanted)
		}
		if ok {
			e.design[v.name] = &amount
		} else {
			r.question(e, Question{About: v.name, Text: fmt.Sprintf("What is the design %s? The controller's setting was not in a state to be trusted.", v.name)})
		}
	}
	if low, high := e.design["min_flow"], e.design["max_flow"]; low != nil && high != nil && *low > *high {
		for _, name := range []string{"max_flow", "min_flow"} {
			delete(e.design, name)
			r.question(e, Question{About: name, Text: fmt.Sprintf("What is the design %s? The controller's minimum is above its maximum.", name)})
		}
	}
}

var linkQuestions = map[string]string{
	"ahu":                 "Which air handler feeds it?",
	"hot_water_plant":     "Which plant supplies its hot water?",
	"chilled_water_plant": "Which plant supplies its chilled water?",
	schedule:              "Which schedule does it follow?",
}

// link names the equipment and schedule that e depends on, and asks about those that the station does not say.
// Equipment that the file already had is only asked about.
func (r *discovery) link(d *device, e *equipment, isNew bool) {
	for _, f := range factsOf(e.kind) {
		if f.choices != nil && e.facts[f.name] == unknown {
			r.question(e, Question{About: f.name, Text: fmt.Sprintf("What kind of %s does it have?", f.name), Candidates: f.choices[:len(f.choices)-1]})
		}
		if f.names == "" || e.answers(f.name) || e.kind == box && f.name != "ahu" {
			continue
		}
		candidates := r.candidates(f)
		if sure := r.linked(d, e, f, candidates); sure != "" && isNew {
			e.facts[f.name] = sure
		} else if len(candidates) > 0 || f.name == "ahu" {
			r.question(e, Question{About: f.name, Text: linkQuestions[f.name], Candidates: candidates})
		}
	}
}

func (r *discovery) candidates(f fact) (names []string) {
	if cached, ok := r.choices[f.name]; ok {
		return cached
	}
	if f.names == schedule {
		names = sortedKeys(r.site.schedules)
	}
	water := strings.TrimSuffix(f.name, "_plant")
	for _, e := range r.site.sorted(f.names) {
		if e.kind == ahu || e.points[water+"_temp"].path != "" || e.points[water+"_pump_status"].path != "" {
			names = append(names, e.name)
		}
	}
	r.choices[f.name] = names
	return names
}

var referenceTags = map[string]string{
	"ahu": "ahuRef", "hot_water_plant": "hotWaterPlantRef", "chilled_water_plant": "chilledWaterPlantRef", schedule: "scheduleRef",
}

// linked is the candidate that a tag names. Without a tag, the only plant will do, and so will
// the only schedule if something drives the occupancy command: nMCP does not say what a link is from.
func (r *discovery) linked(d *device, e *equipment, f fact, candidates []string) string {
	if ref := d.tags[referenceTags[f.name]]; ref != "" {
		var named []string
		for _, name := range candidates {
			ord := r.site.schedules[name]
			if other := r.site.equipment[name]; f.names != schedule {
				ord = other.token()
			}
			if key := nameKey(niagara.Unescape(niagara.LastSlot(strings.TrimPrefix(ref, "r:")))); key == nameKey(name) || key == nameKey(niagara.Unescape(niagara.LastSlot(ord))) {
				named = append(named, name)
			}
		}
		candidates = named
	} else if f.names == ahu || f.names == schedule && !r.isDriven(e, "occupied_cmd") {
		return ""
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

func (r *discovery) isDriven(e *equipment, role string) bool {
	if e.points[role].path == "" {
		return false
	}
	result, _ := r.callTool("wiresheet.links", map[string]any{"componentOrd": e.resolve(e.points[role].path)})
	links, _ := result["links"].([]any)
	return len(links) > 0
}
