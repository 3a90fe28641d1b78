package site

import (
	"bytes"
	_ "embed"
	"slices"
	"sync"

	"gopkg.in/yaml.v3"
)

//go:embed roles.yaml
var rolesFile []byte

// The kinds of equipment.
const (
	box   = "box"
	ahu   = "ahu"
	plant = "plant"
)

var kindNames = []string{box, ahu, plant}

// vocabulary is roles.yaml, which says what each of its parts is for.
type vocabulary struct {
	Spellings                                        map[string][]string
	Prefixes, Folders, Qualifiers, Protected, Others []string
	Kinds                                            []*kind
}

type kind struct {
	Name        string
	Tags, Words []string
	Roles       []*role
}

type role struct {
	Name, Says            string
	Quantity, Direction   string
	Marks, Required       bool
	Tags, Aliases, Unsure []string
}

func (r *role) isSensor() bool { return r.Direction == "sensor" }
func (r *role) isState() bool  { return r.Quantity == "state" }

// unitsLike holds, for each quantity, a unit that its units convert to.
var unitsLike = map[string]string{
	"temperature": "°C", "flow": "cfm", "pressure": "Pa", "percent": "%", "humidity": "%", "concentration": "ppm",
}

var known = sync.OnceValue(func() *vocabulary {
	var v vocabulary
	decoder := yaml.NewDecoder(bytes.NewReader(rolesFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&v); err != nil {
		panic("site: roles.yaml: " + err.Error())
	}
	return &v
})

// rolesOf lists the roles of a kind, or of all if it is "".
func rolesOf(kind string) (roles []*role) {
	for _, k := range known().Kinds {
		if kind == "" || k.Name == kind {
			roles = append(roles, k.Roles...)
		}
	}
	return roles
}

func roleNames(kind string) (names []string) {
	for _, r := range rolesOf(kind) {
		names = append(names, r.Name)
	}
	return names
}

var rolesByName = sync.OnceValue(func() map[string]*role {
	byName := map[string]*role{}
	for _, r := range rolesOf("") {
		byName[r.Name] = r
	}
	return byName
})

// fact is something said of equipment, other than its points and design values.
type fact struct {
	name    string
	kinds   []string
	choices []string // if it is one of these
	isFlag  bool     // if it is true or false
	names   string   // if it is the name of this kind of equipment, or of a schedule
	usual   string   // what holds if nothing is said
}

const (
	unknown  = "unknown"
	none     = "none"
	schedule = "schedule"
)

var facts = []fact{
	{name: "ahu", kinds: []string{box}, names: ahu},
	{name: "room", kinds: kindNames},
	{name: "protected", kinds: kindNames, isFlag: true, usual: "false"},
	{name: "heat", kinds: []string{box}, choices: []string{"hot_water", "electric", none, unknown}, usual: unknown},
	{name: "fan", kinds: []string{box}, choices: []string{"series", "parallel", none, unknown}, usual: none},
	{name: "outdoor_air_only", kinds: []string{ahu}, isFlag: true, usual: "false"},
	{name: "hot_water_plant", kinds: []string{box, ahu}, names: plant},
	{name: "chilled_water_plant", kinds: []string{ahu}, names: plant},
	{name: schedule, kinds: []string{box, ahu}, names: schedule},
}

func factsOf(kind string) []fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool { return kind != "" && !slices.Contains(f.kinds, kind) })
}

// designValue is a number from the drawings.
type designValue struct {
	name, kind string
	from       string // the role whose present value discovery starts it at
	unitOf     string // the role in whose unit it is
}

var designValues = []designValue{
	{"max_flow", box, "max_flow_sp", "airflow"},
	{"min_flow", box, "min_flow_sp", "airflow"},
	{"heating_flow", box, "heating_flow_sp", "airflow"},
	{"reheat_rise", box, "", "discharge_temp"},
	{"stroke_seconds", box, "", ""},
	{"min_outdoor_air", ahu, "min_outdoor_sp", ""},
	{"economizer_limit", ahu, "economizer_limit_sp", "outdoor_temp"},
	{"static_limit", ahu, "duct_static_limit", "duct_static"},
	{"stroke_seconds", ahu, "", ""},
	{"hot_water_temp", plant, "", "hot_water_temp"},
	{"chilled_water_temp", plant, "", "chilled_water_temp"},
}

func designNames(kind string) (names []string) {
	for _, d := range designValues {
		if (kind == "" || d.kind == kind) && !slices.Contains(names, d.name) {
			names = append(names, d.name)
		}
	}
	return names
}
