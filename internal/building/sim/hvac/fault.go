package hvac

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/diag"
)

const siteName = "site"

// Fault is something wrong with one piece of equipment.
type Fault struct {
	Equipment string  `json:"equipment"`
	Point     string  `json:"point,omitempty"` // for a fault of one point; empty for the kind's usual one
	Kind      string  `json:"kind"`
	Value     float64 `json:"value,omitempty"`
}

// String is the text that ParseFault reads.
func (f Fault) String() string {
	text := strings.TrimSuffix(f.Equipment+"/"+f.Point, "/") + ":" + f.Kind
	if k := kindNamed(f.Kind); k != nil && k.value.name != "" {
		text += "=" + strconv.FormatFloat(f.Value, 'f', -1, 64)
	}
	return text
}

// FaultKind describes a kind of fault.
type FaultKind struct {
	Name        string   `json:"name"`
	Value       string   `json:"value,omitempty"` // what follows "=", such as PCT; empty if it takes none
	Default     float64  `json:"default"`         // the value when none is given
	On          []string `json:"on"`              // of: box, ahu, plant, trunk, site, point
	Description string   `json:"description"`
}

// Usage is the kind as it is typed, such as damper-stuck=PCT.
func (k FaultKind) Usage() string { return strings.TrimSuffix(k.Name+"="+k.Value, "=") }

// FaultKinds lists every kind of fault.
func FaultKinds() (all []FaultKind) {
	for _, k := range kinds {
		all = append(all, FaultKind{k.name, k.value.name, k.value.usual, k.classes(), k.description})
	}
	return all
}

func kindNamed(name string) *kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

// ParseFault reads EQUIPMENT:KIND[=VALUE]. For a fault of one point, EQUIPMENT may be EQUIPMENT/POINT.
func ParseFault(text string) (Fault, error) {
	f, err := parseFault(text)
	if err != nil {
		return Fault{}, fmt.Errorf("fault %q: %w", text, err)
	}
	return f, nil
}

func parseFault(text string) (Fault, error) {
	target, rest, found := strings.Cut(text, ":")
	if !found {
		return Fault{}, errors.New("write it as EQUIPMENT:KIND[=VALUE], such as VAV-103:damper-stuck=20")
	}
	equipment, pointName, _ := strings.Cut(target, "/")
	name, number, valued := strings.Cut(rest, "=")
	f := Fault{Equipment: strings.TrimSpace(equipment), Point: strings.TrimSpace(pointName), Kind: strings.TrimSpace(name)}
	k := kindNamed(f.Kind)
	if k == nil {
		return f, f.check()
	}
	f.Value = k.value.usual
	if valued {
		if k.value.name == "" {
			return f, fmt.Errorf("%s takes no value", k.name)
		}
		var err error
		f.Value, err = strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(number), "%"), 64)
		if err != nil {
			return f, k.outOfRange()
		}
	}
	return f, f.check()
}

// check finds what is wrong with a fault in any building.
func (f Fault) check() error {
	k, class := kindNamed(f.Kind), classOf(f.Equipment)
	switch {
	case class == "":
		return fmt.Errorf("there is no equipment %q; %s", f.Equipment, diag.Suggest(f.Equipment, usualEquipment()))
	case k == nil:
		return fmt.Errorf("there is no kind %q; %s", f.Kind, diag.Suggest(f.Kind, kindsFor(class)))
	case !k.suits(class):
		return fmt.Errorf("%s does not apply to %s; it is for: %s", k.name, f.Equipment, strings.Join(k.classes(), ", "))
	case f.Point != "" && k.point == nil:
		return fmt.Errorf("%s is a fault of the whole equipment; leave out /%s", k.name, f.Point)
	case k.value.name != "" && !k.value.admits(f.Value):
		return k.outOfRange()
	}
	return nil
}

func (k *kind) outOfRange() error {
	return fmt.Errorf("%s takes a number from %g to %g, such as %s=%g", k.name, k.value.low, k.value.high, k.name, k.value.usual)
}

func kindsFor(class string) (names []string) {
	for _, k := range kinds {
		if k.suits(class) {
			names = append(names, k.name)
		}
	}
	return names
}

var equipmentName = regexp.MustCompile(`^(?:(?<box>VAV(?:-1|_2)\d\d+)|(?<ahu>AHU-[12])|(?<plant>Plant)|(?<trunk>MSTP\d+)|(?<site>site))$`)

func classOf(equipment string) string {
	for i, group := range equipmentName.FindStringSubmatch(equipment) {
		if i > 0 && group != "" {
			return equipmentName.SubexpNames()[i]
		}
	}
	return ""
}

func usualEquipment() []string {
	names := []string{"AHU-1", "AHU-2", plantName, trunkName(1), trunkName(2), siteName}
	for number := 1; number <= DefaultBoxes/2; number++ {
		names = append(names, boxName(abbreviated, number), boxName(spelledOut, number))
	}
	return names
}

// retiredKinds were faults, and are now the default behaviour. A stored scenario may still name them.
var retiredKinds = []string{"history-empty", "schedule-unknown"}

func (b *Building) inject(f Fault) error {
	if slices.Contains(retiredKinds, f.Kind) {
		return nil
	}
	if err := f.check(); err != nil {
		return err
	}
	k := kindNamed(f.Kind)
	switch classOf(f.Equipment) {
	case "site":
		k.site(b, f.Value)
		return nil
	case "plant":
		return applyTo(k, f, b.plant, &b.plant.device, plantPoints, k.plant)
	case "ahu":
		a := b.ahus[slices.IndexFunc(b.ahus[:], func(a *ahu) bool { return a.name == f.Equipment })]
		return applyTo(k, f, a, &a.device, ahuPoints, k.ahu)
	}
	found := false
	for _, x := range b.boxes {
		if x.name != f.Equipment && trunkName(x.trunk()) != f.Equipment {
			continue
		}
		found = true
		if k.needs != nil && !k.needs(x) {
			return fmt.Errorf("%s lacks the part that %s is about; try %s", x.name, k.name, boxName(x.style, 1))
		}
		if err := applyTo(k, f, x, &x.device, boxPoints, k.box); err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("a building of %d boxes has no %s", len(b.boxes), f.Equipment)
	}
	return nil
}

func applyTo[E any](k *kind, f Fault, equipment E, d *device, points []point[E], apply func(E, float64)) error {
	switch {
	case k.device != nil:
		k.device(d, f.Value)
		return nil
	case k.point == nil:
		apply(equipment, f.Value)
		return nil
	}
	var names []string
	wanted := cmp.Or(f.Point, k.point.usual[classOf(f.Equipment)])
	for _, r := range roles(equipment, points) {
		if k.point.writable && r.use != output && r.use != setting || k.point.numeric && r.unit == nil {
			continue
		}
		if slices.Contains(r.names[:], wanted) {
			k.point.apply(d.defect(r.names[0]), f.Value)
			return nil
		}
		names = append(names, r.names[d.style])
	}
	if names == nil {
		return fmt.Errorf("%s has no point that %s applies to", f.Equipment, k.name)
	}
	return fmt.Errorf("%s has no point %q that %s applies to; %s", f.Equipment, wanted, k.name, diag.Suggest(wanted, names))
}
