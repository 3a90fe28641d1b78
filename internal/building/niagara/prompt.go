package niagara

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/value"
	"nmcp/planner"
)

const siteGuide = "`site.equipment[NAME]`, and each of the lists below and of `site.zones` (all that serve a room), has name, room, ord, protected, design, " +
	"a box's `ahu`, an air handler's `boxes` (names), and by role `points.ROLE` (the ORD to read), `writable.ROLE` (to write), `units.ROLE` and `histories.ROLE`. " +
	"Below, a role has its [unit], * if it can be written and ~ if it has a history. Values and setpoints are in that unit. `site.timezone` is the zone, if one is known.\n" +
	"- To read roles, `use: read-points`; for their past, `use: read-history`. They handle status, units, paging and times. Rank and compare only their `rows`, " +
	"and always output their `unread` too: a dead sensor is never the coldest or the warmest room.\n" +
	"- To change a setpoint, `use: set-point`. The change lasts until it is rolled back (`nmcp rollback ID`), so say that. For a set time, `use: temporary-override`.\n" +
	"- To page a history yourself, poll history.read with `every: 0s`, `until: result.count == 0` and " +
	"`startTime: ${{ (last(samples).result.records[-1].timestamp + 1) ?? START }}`."

// guidePlaybooks are those that the guide refers to.
var guidePlaybooks = []string{"read-points", "read-history", "set-point", "temporary-override"}

type object = map[string]any

// DescribeSite turns the value of `site` into the planner's section on it: the
// roles of each kind, the equipment that serves a room, and the rest. It is nil for no site.
func DescribeSite(site map[string]any) *planner.Site {
	if site == nil {
		return nil
	}
	zones := objects(site["zones"])
	isZone := map[any]bool{}
	for _, zone := range zones {
		isZone[zone["name"]] = true
	}
	described := &planner.Site{Guide: siteGuide, Playbooks: guidePlaybooks, Minor: siteEntries(zones)}
	for _, key := range slices.Sorted(maps.Keys(site)) {
		// Each kind of equipment has a list of its own, and a site file can add kinds.
		list := objects(site[key])
		if key == "zones" || len(list) == 0 || list[0]["kind"] == nil {
			continue
		}
		described.Summary = append(described.Summary, fmt.Sprintf("%s (%d): %s", key, len(list), roles(list)))
		described.Major = append(described.Major, siteEntries(slices.DeleteFunc(list, func(entry object) bool { return isZone[entry["name"]] }))...)
	}
	return described
}

func objects(list any) (found []object) {
	items, _ := list.([]any)
	for _, item := range items {
		if entry, isObject := item.(object); isObject {
			found = append(found, entry)
		}
	}
	return found
}

// roles lists every role and design value that some of the equipment has.
func roles(equipment []object) string {
	all := func(key string) object {
		merged := object{}
		for _, entry := range equipment {
			part, _ := entry[key].(object)
			maps.Copy(merged, part)
		}
		return merged
	}
	names, writable, histories := slices.Sorted(maps.Keys(all("points"))), all("writable"), all("histories")
	for i, name := range names {
		if units := unitsOf(equipment, name); len(units) > 0 {
			names[i] += "[" + strings.Join(units, " or ") + "]"
		}
		if writable[name] != nil {
			names[i] += "*"
		}
		if histories[name] != nil {
			names[i] += "~"
		}
	}
	if design := slices.Sorted(maps.Keys(all("design"))); len(design) > 0 {
		names = append(names, "| design: "+strings.Join(design, " "))
	}
	return strings.Join(names, " ")
}

// unitsOf lists the units that the equipment has for a role.
func unitsOf(equipment []object, role string) (units []string) {
	for _, entry := range equipment {
		byRole, _ := entry["units"].(object)
		if unit, _ := byRole[role].(string); unit != "" && !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

func siteEntries(equipment []object) (entries []planner.SiteEntry) {
	for _, entry := range equipment {
		name, _ := entry["name"].(string)
		room, _ := entry["room"].(string)
		line := name
		if room != "" {
			line += " (" + planner.OneLine(room, 100) + ")"
		}
		ahu, served := entry["ahu"].(string)
		if served {
			line += " on " + ahu
		}
		if boxes, _ := entry["boxes"].([]any); len(boxes) > 0 {
			line += fmt.Sprintf(", %d boxes: %s … %s", len(boxes), value.Text(boxes[0]), value.Text(boxes[len(boxes)-1]))
		}
		if entry["protected"] == true {
			line += ", protected: never write to it"
		} else if protected, _ := entry["protected_boxes"].([]any); len(protected) > 0 {
			line += ", protected: " + planner.OneLine(value.JSON(protected), 60)
		}
		entries = append(entries, planner.SiteEntry{Name: name, Keywords: room + " " + ahu, Line: line})
	}
	return entries
}
