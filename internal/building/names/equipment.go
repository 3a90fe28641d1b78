package names

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/building/site"
	"nmcp/schemas"
	"nmcp/steps"
)

// devices, in an input's among, admits the station's devices and folders that the site file does not name.
const devices = "devices"

// equipmentFor lists the site's equipment that an input may name.
func (b *building) equipmentFor(input steps.Input) []string {
	switch {
	case input.Format == Folder:
		return nil
	case input.Format == Point:
		return slices.DeleteFunc(slices.Clone(b.all), func(name string) bool { return b.pointOf(name, input.Among) == "" })
	case len(input.Among) == 0, slices.Equal(input.Among, []string{devices}):
		return slices.Clone(b.all)
	}
	listed := map[string]bool{}
	for _, list := range input.Among {
		entries, _ := b.site[list].([]any)
		for _, item := range entries {
			entry, _ := item.(map[string]any)
			listed[text(entry, "name")] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(b.all), func(name string) bool { return !listed[name] })
}

// equipment matches against the whole site, so that a name means the same unit in every input.
func (b *building) equipment(input steps.Input, typed string) (string, error) {
	allowed := b.equipmentFor(input)
	name, err := site.Match(typed, b.all)
	if errors.Is(err, site.ErrNoMatch) {
		if meant := b.byRoomOrNumber(typed, allowed); len(meant) > 0 {
			return "", fmt.Errorf("%w %q; did you mean %s?", site.ErrNoMatch, typed, few(meant))
		}
		// This suggests only what the input takes.
		return site.Match(typed, allowed)
	}
	switch {
	case err != nil || slices.Contains(allowed, name):
		return name, err
	case len(allowed) == 0:
		return "", fmt.Errorf("%s is not the kind of equipment that this takes, and the site file has none that is", name)
	}
	return "", fmt.Errorf("%s is not the kind of equipment that this takes; choose from %s", name, few(allowed))
}

var roomNumber = regexp.MustCompile(`(?i)^\s*(?:room|rm|box)?\W*(\d+)\s*$`)

// byRoomOrNumber lists the equipment that "Office 102", "room 102" or "102" may stand for, each with its room.
func (b *building) byRoomOrNumber(typed string, names []string) (meant []string) {
	number := roomNumber.FindStringSubmatch(typed)
	endsInNumber := func(text string) bool {
		return number != nil && text[len(strings.TrimRight(text, "0123456789")):] == number[1]
	}
	for _, name := range names {
		room := text(b.site, "equipment", name, "room")
		_, err := site.Match(typed, []string{room})
		switch {
		case room != "" && (err == nil || endsInNumber(room) || endsInNumber(name)):
			meant = append(meant, name+" ("+room+")")
		case endsInNumber(name):
			meant = append(meant, name)
		}
	}
	return meant
}

// equipmentOrDevice asks the station about a name that the site file lacks.
func (b *building) equipmentOrDevice(input steps.Input, typed string) (string, error) {
	name, err := site.Match(typed, b.all)
	if !errors.Is(err, site.ErrNoMatch) {
		return name, err
	}
	candidates := b.equipmentFor(input)
	roots := slices.Concat([]string{"station:|slot:/Drivers", "station:|slot:/Config", "station:|slot:/Services"}, namesIn(b.site["roots"]))
	searched := false
	for _, root := range roots {
		for _, filter := range [][2]string{{"typeFilter", "Device"}, {"nameFilter", strings.TrimSpace(typed)}} {
			found, err := b.search(root, filter[0], filter[1])
			searched = searched || err == nil
			candidates = append(candidates, found...)
		}
	}
	if !searched && b.site == nil {
		// Nothing is known against it, and the run will say why the station cannot be searched.
		return typed, nil
	}
	slices.Sort(candidates)
	return site.Match(typed, slices.Compact(candidates))
}

// search names the components under root that pass a filter.
func (b *building) search(root, filter, wanted string) (names []string, err error) {
	result, err := b.read(schemas.Call{Tool: "nmcp.component.search", Args: map[string]any{"root": root, filter: wanted, "limit": 500}})
	reply, _ := result.(map[string]any)
	components, _ := reply["components"].([]any)
	for _, item := range components {
		component, _ := item.(map[string]any)
		if !strings.HasSuffix(text(component, "type"), "Point") && !strings.HasSuffix(text(component, "type"), "Writable") {
			names = append(names, niagara.Unescape(niagara.LastSlot(text(component, "ord"))))
		}
	}
	return names, err
}

// known gives the site's names for those of the typed ones that it has.
func (b *building) known(typed []string) (names []string) {
	for _, one := range typed {
		if name, err := site.Match(one, b.all); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// describe says where equipment is, as in "Room 101, on AHU-1".
func (b *building) describe(name string) string {
	entry, _ := lookup(b.site, "equipment", name).(map[string]any)
	var facts []string
	if room := text(entry, "room"); room != "" {
		facts = append(facts, room)
	}
	if ahu := text(entry, "ahu"); ahu != "" && ahu != "unknown" {
		facts = append(facts, "on "+ahu)
	}
	if entry["protected"] == true {
		facts = append(facts, "protected")
	}
	return strings.Join(facts, ", ")
}
