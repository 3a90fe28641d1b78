package names

import (
	"fmt"
	"slices"
	"strings"

	"nmcp/steps"
)

// checkSelection refuses a choice that selects nothing. By convention, the input equipment
// is narrowed by ahu and skip, and role or roles names points of what is left.
func (b *building) checkSelection(inputs []steps.Input, values map[string]any) error {
	find := func(name, format string) (steps.Input, []string) {
		i := slices.IndexFunc(inputs, func(input steps.Input) bool { return input.Name == name && input.Format == format })
		if i < 0 {
			return steps.Input{}, nil
		}
		return inputs[i], namesIn(values[name])
	}
	refuse := func(input, format string, args ...any) error {
		return &steps.InputError{Input: input, Err: fmt.Errorf(format, args...)}
	}
	equipment, named := find("equipment", Equipment)
	chosen := named
	if len(named) == 0 {
		chosen = b.equipmentFor(equipment)
	}
	if len(chosen) == 0 {
		// No choice is at fault, and the run says what the site lacks.
		return nil
	}
	if _, ahus := find("ahu", Equipment); len(ahus) == 1 && (len(named) > 0 || lookup(b.site, "equipment", ahus[0]) != nil) {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(name string) bool {
			return name != ahus[0] && text(b.site, "equipment", name, "ahu") != ahus[0]
		})
		if len(chosen) == 0 && len(named) > 0 {
			return refuse("ahu", "%s does not feed %s, so nothing is selected", ahus[0], few(named))
		}
		if len(chosen) == 0 {
			return refuse("ahu", "%s feeds nothing that this is for", ahus[0])
		}
	}
	_, skipped := find("skip", Equipment)
	chosen = slices.DeleteFunc(slices.Clone(chosen), func(name string) bool { return slices.Contains(skipped, name) })
	mayFindMore := len(named) == 0 && slices.Contains(equipment.Among, devices)
	if len(chosen) == 0 && !mayFindMore {
		return refuse("skip", "it leaves out all of the equipment, so nothing is selected")
	}
	for _, name := range []string{"role", "roles"} {
		input, roles := find(name, Role)
		bound := b.rolesOn(input, chosen)
		if len(roles) == 0 || slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(bound, role) }) {
			continue
		}
		lacks := strings.Join(roles, " or ")
		if writes(input) {
			lacks += " that can be written"
		}
		if len(bound) > 0 {
			lacks += "; choose from " + strings.Join(bound, ", ")
		}
		return refuse(name, "the site file gives %s no %s", few(chosen), lacks)
	}
	return nil
}
