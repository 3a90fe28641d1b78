package names

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/building/site"
	"nmcp/internal/diag"
	"nmcp/steps"
)

// Besides roles' own names, a role's among may hold these, and "not ROLE".
const (
	// writable is any command or setpoint that the site file lets a plan write.
	writable = "writable"
	// adjustable is a writable role that takes a number.
	adjustable = "adjustable"
)

func writes(input steps.Input) bool {
	return slices.Contains(input.Among, writable) || slices.Contains(input.Among, adjustable)
}

// rolesFor lists the roles that an input may name.
func (b *building) rolesFor(input steps.Input) []string {
	has := func(word string) bool { return slices.Contains(input.Among, word) }
	return slices.DeleteFunc(keys(b.site, "roles"), func(role string) bool {
		isOutput := text(b.site, "roles", role, "direction") != "sensor"
		isNumber := text(b.site, "roles", role, "quantity") != "state"
		fits := len(input.Among) == 0 || has(role) || has(writable) && isOutput || has(adjustable) && isOutput && isNumber
		return !fits || has("not "+role)
	})
}

// rolesOn narrows rolesFor to those that some of the equipment has, or any of the site's if none is named.
func (b *building) rolesOn(input steps.Input, equipment []string) []string {
	if len(equipment) == 0 {
		equipment = b.all
	}
	bound := "points"
	if writes(input) {
		bound = "restore"
	}
	return slices.DeleteFunc(b.rolesFor(input), func(role string) bool {
		return !slices.ContainsFunc(equipment, func(name string) bool { return text(b.site, "equipment", name, bound, role) != "" })
	})
}

func (b *building) describeRole(role string) string {
	return text(b.site, "roles", role, "description")
}

// role takes a role's name, its description, or its name in words.
func (b *building) role(input steps.Input, typed string) (string, error) {
	if parts := roleOfEquipment.FindStringSubmatch(typed); parts != nil && len(input.Among) == 0 {
		// The guard of a protected room is waived as "zone_temp of VAV-112".
		role, roleErr := b.role(input, parts[1])
		name, err := site.Match(parts[2], b.all)
		if roleErr == nil {
			return role + " of " + name, err
		}
	}
	all, allowed := keys(b.site, "roles"), b.rolesFor(input)
	role, err := site.Match(typed, all)
	if errors.Is(err, site.ErrNoMatch) {
		role, err = b.roleDescribedAs(typed, all)
	}
	switch {
	case errors.Is(err, site.ErrNoMatch):
		return "", fmt.Errorf("there is no role %q; %s", typed, diag.Suggest(typed, allowed))
	case err == nil && !slices.Contains(allowed, role):
		return "", fmt.Errorf("this does not take %s; choose from %s", role, few(b.rolesOn(input, nil)))
	}
	return role, err
}

func (b *building) roleDescribedAs(typed string, roles []string) (string, error) {
	var descriptions []string
	for _, role := range roles {
		descriptions = append(descriptions, b.describeRole(role), site.RoleWords(role))
	}
	for i := range descriptions {
		descriptions[i] = strings.ToLower(descriptions[i])
	}
	slices.Sort(descriptions)
	description, err := site.Match(typed, slices.Compact(descriptions))
	if err != nil {
		return "", err
	}
	alike := slices.DeleteFunc(slices.Clone(roles), func(role string) bool {
		return !strings.EqualFold(b.describeRole(role), description) && !strings.EqualFold(site.RoleWords(role), description)
	})
	if len(alike) > 1 {
		return "", fmt.Errorf("%q could be any of %s", typed, few(alike))
	}
	return alike[0], nil
}

var roleOfEquipment = regexp.MustCompile(`^(.+?) of (.+)$`)
