// Package names gives the inputs that name equipment, roles, points and folders their meaning.
// It works on a site as plans see it, since a run on Temporal gets no more than that from its worker.
package names

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/building/niagara"
	"nmcp/internal/building/site"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// The formats of inputs.
const (
	Equipment = "equipment"
	Role      = "role"
	Point     = "point"
	Folder    = "folder"
)

// Resolver implements runs.Names.
type Resolver struct{}

// Match implements runs.Names.
func (Resolver) Match(typed string, names []string) (string, error) { return site.Match(typed, names) }

// Resolve implements runs.Names.
func (Resolver) Resolve(inputs []steps.Input, values map[string]any, of value.Object, read func(schemas.Call) (any, error)) error {
	b := newBuilding(of, read)
	var faults []error
	for _, input := range inputs {
		given, isGiven := values[input.Name]
		if !isGiven {
			continue
		}
		resolved, err := eachName(given, func(typed string) (string, error) { return b.resolve(input, typed) })
		if err != nil {
			faults = append(faults, &steps.InputError{Input: input.Name, Err: err})
			continue
		}
		values[input.Name] = resolved
	}
	if len(faults) > 0 {
		return errors.Join(faults...)
	}
	return b.checkSelection(inputs, values)
}

// Options implements runs.Names.
func (Resolver) Options(input steps.Input, of value.Object, chosen []string) (options []steps.Option) {
	b := newBuilding(of, nil)
	if input.Format == Role {
		for _, role := range b.rolesOn(input, b.known(chosen)) {
			options = append(options, steps.Option{Value: role, Label: b.describeRole(role)})
		}
		return options
	}
	for _, name := range b.equipmentFor(input) {
		options = append(options, steps.Option{Value: name, Label: b.describe(name)})
	}
	return options
}

// eachName resolves a name, the names in a list, or the keys of a mapping. An empty text names nothing, and stays.
func eachName(v any, resolve func(string) (string, error)) (any, error) {
	var faults []error
	one := func(typed string) string {
		name, err := resolve(typed)
		faults = append(faults, err)
		return name
	}
	switch typed := v.(type) {
	case string:
		if typed != "" {
			v = one(typed)
		}
	case []any:
		list := []any{}
		for _, item := range typed {
			name := one(value.Text(item))
			if !slices.Contains(list, any(name)) {
				list = append(list, name)
			}
		}
		v = list
	case map[string]any:
		fields := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			name := one(key)
			if _, repeated := fields[name]; repeated && name != "" {
				faults = append(faults, fmt.Errorf("%s is given twice", name))
			}
			fields[name] = typed[key]
		}
		v = fields
	}
	return v, errors.Join(faults...)
}

// building is a site, which is nil where there is no site file, and a way to ask its station.
type building struct {
	site value.Object
	read func(schemas.Call) (any, error)
	// all names the site's equipment.
	all []string
}

func newBuilding(of value.Object, read func(schemas.Call) (any, error)) *building {
	return &building{site: of, read: read, all: keys(of, "equipment")}
}

var errNoSite = errors.New("names come from a site file, and the server has none; make one with `nmcp site discover`, and name it as site in the server's config")

func (b *building) resolve(input steps.Input, typed string) (string, error) {
	isORD := strings.Contains(typed, "slot:") || strings.Contains(typed, "|")
	switch {
	case isORD && (input.Format == Point || input.Format == Folder):
		return typed, nil
	case input.Format == Folder, input.Format == Point && strings.HasPrefix(typed, "/"):
		return ordOf(typed), nil
	case input.Format == Equipment && slices.Contains(input.Among, devices):
		return b.equipmentOrDevice(input, typed)
	case input.Format == Role && b.site == nil && input.Schema.IsPlainMapping():
		// With no site file no point has a role, so what is said of each has no effect.
		return typed, nil
	case b.site == nil:
		return "", errNoSite
	case input.Format == Role:
		return b.role(input, typed)
	case input.Format == Point:
		return b.point(input, typed)
	}
	return b.equipment(input, typed)
}

// ordOf turns a path as Workbench shows it, such as Drivers/Floor 2, into an ORD.
func ordOf(path string) string {
	var slots []string
	for slot := range strings.SplitSeq(strings.Trim(path, "/ "), "/") {
		slots = append(slots, niagara.Escape(niagara.Unescape(slot)))
	}
	return niagara.Child(niagara.Root, strings.Join(slots, "/"))
}

func (b *building) point(input steps.Input, typed string) (string, error) {
	name, err := site.Match(typed, b.all)
	if err != nil {
		return "", err
	}
	ord := b.pointOf(name, input.Among)
	if ord == "" {
		return "", fmt.Errorf("the site file gives %s no %s", name, strings.Join(input.Among, " or "))
	}
	return ord, nil
}

// pointOf is the ORD of the first of the roles that the equipment has, or "".
func (b *building) pointOf(name string, roles []string) string {
	for _, role := range roles {
		if ord := text(b.site, "equipment", name, "points", role); ord != "" {
			return ord
		}
	}
	return ""
}

// lookup is what stands at a path of keys, or nil.
func lookup(from map[string]any, path ...string) any {
	var found any = from
	for _, key := range path {
		object, _ := found.(map[string]any)
		found = object[key]
	}
	return found
}

func text(from map[string]any, path ...string) string {
	found, _ := lookup(from, path...).(string)
	return found
}

func keys(from map[string]any, path ...string) []string {
	object, _ := lookup(from, path...).(map[string]any)
	return site.SortedNames(object)
}

// namesIn lists the names that an input's value holds.
func namesIn(v any) (names []string) {
	if name, isText := v.(string); isText && name != "" {
		return []string{name}
	}
	list, _ := v.([]any)
	for _, item := range list {
		names = append(names, value.Text(item))
	}
	return names
}

// few lists the first of many names.
func few(names []string) string {
	const listed = 8
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}
