package niagara

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/value"
	"nmcp/planner"
)

const siteGuide = "`site.equipment[NAME]`, and each of `site.boxes`, `.ahus` and `.plants`, has name, room, ord, protected, design, a box's `ahu`, " +
	"an air handler's `boxes` (names), and by role `points.ROLE` (the ORD to read), `writable.ROLE` (to write; roles marked *), `units.ROLE` and `histories.ROLE`."

type object = map[string]any

// DescribeSite turns the value of `site` into the planner's section on it: the
// roles of each kind, the air handlers and plants, and the boxes. It is nil for no site.
func DescribeSite(site map[string]any) *planner.Site {
	if site == nil {
		return nil
	}
	described := &planner.Site{
		Guide: siteGuide,
		Major: siteEntries(slices.Concat(objects(site["ahus"]), objects(site["plants"]))),
		Minor: siteEntries(objects(site["boxes"])),
	}
	for _, kind := range []string{"boxes", "ahus", "plants"} {
		if list := objects(site[kind]); len(list) > 0 {
			described.Summary = append(described.Summary, fmt.Sprintf("%s (%d): %s", kind, len(list), roles(list)))
		}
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
	names, writable := slices.Sorted(maps.Keys(all("points"))), all("writable")
	for i, name := range names {
		if writable[name] != nil {
			names[i] += "*"
		}
	}
	if design := slices.Sorted(maps.Keys(all("design"))); len(design) > 0 {
		names = append(names, "| design: "+strings.Join(design, " "))
	}
	return strings.Join(names, " ")
}

func siteEntries(equipment []object) (entries []planner.SiteEntry) {
	for _, entry := range equipment {
		name, _ := entry["name"].(string)
		room, _ := entry["room"].(string)
		line := name
		if room != "" {
			line += " (" + planner.OneLine(room, 100) + ")"
		}
		if ahu, served := entry["ahu"].(string); served {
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
		entries = append(entries, planner.SiteEntry{Name: name, Keywords: room, Line: line})
	}
	return entries
}
