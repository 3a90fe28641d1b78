// Package playtest reads the tests of playbooks, stands in for their servers
// and their technician, and judges what came of a run.
package playtest

import (
	"maps"
	"slices"
	"time"

	"gopkg.in/yaml.v3"

	"nmcp/internal/building/sim"
	"nmcp/internal/building/sim/hvac"
	"nmcp/internal/diag"
	"nmcp/internal/yamldoc"
	"nmcp/steps"
)

// mostRepeats bounds seeds and kills.
const mostRepeats = 1000

// Case is one test of a playbook.
type Case struct {
	Name string
	// File and Line say where the case is written.
	File string
	Line int

	Inputs map[string]any
	// Tables holds the files of table inputs, by input.
	Tables map[string]File
	// Site, if set, replaces the site that is discovered.
	Site     *File
	Scenario sim.Scenario
	// Seeds is how many times the case runs, each with the next seed.
	Seeds, Kills int
	Servers      []Server
	Expect       Expectation
	// Again, if set, is for a second run on the same building.
	Again *Expectation

	canned  []canned
	answers []answer
}

// File is a file that a test names.
type File struct {
	Name string
	Data []byte
}

// Opener reads a file by its path relative to the test.
type Opener func(path string) (File, error)

var (
	sharedKeys = []string{"inputs", "site", "tools", "canned", "answers"}
	caseKeys   = append([]string{"name", "faults", "boxes", "weather", "metric", "older_spellings", "seed", "seeds", "kills", "expect", "again"}, sharedKeys...)
)

type reader struct {
	*yamldoc.Doc
	file string
	plan *steps.Plan
	open Opener
}

// Parse reads the cases of a test of plan. Its error is a diag.List.
func Parse(test File, plan *steps.Plan, open Opener) ([]Case, error) {
	doc, faults := yamldoc.Parse(test.Name, test.Data)
	if doc == nil {
		return nil, faults
	}
	r := reader{doc, test.Name, plan, open}
	top := r.Mapping(doc.Root, "a test", append([]string{"cases"}, sharedKeys...)...)
	var shared Case
	r.setting(&shared, top)
	var cases []Case
	for _, node := range r.List(top["cases"], "cases") {
		c := r.oneCase(node, shared)
		if c.Name != "" && slices.ContainsFunc(cases, func(other Case) bool { return other.Name == c.Name }) {
			r.Errorf(node, "duplicate-case", "give each case a name of its own", "there is already a case named %q", c.Name)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 && !r.Diagnostics().Invalid() {
		r.Errorf(doc.Root, "missing-key", "add `cases:` with a list, each with a name", "the test has no cases")
	}
	if faults := r.Diagnostics(); faults.Invalid() {
		return nil, faults
	}
	return cases, nil
}

func (r reader) oneCase(node *yaml.Node, c Case) Case {
	fields := r.Mapping(node, "a case", caseKeys...)
	c.Name, c.File, c.Line = r.String(r.required(node, fields, "name", "a case"), "name"), r.file, node.Line
	r.setting(&c, fields)
	c.Scenario = r.scenario(node, fields)
	c.Seeds, c.Kills = r.repeats(fields["seeds"], "seeds", 1), r.repeats(fields["kills"], "kills", 0)
	c.Expect = r.expectation(fields["expect"], "expect", usualExpectation(node.Line))
	if again := fields["again"]; again != nil {
		second := r.expectation(again, "again", c.Expect)
		c.Again = &second
	}
	return c
}

func (r reader) required(node *yaml.Node, fields map[string]*yaml.Node, key, what string) *yaml.Node {
	if fields != nil && fields[key] == nil {
		r.Errorf(node, "missing-key", "add `"+key+":`", "%s needs %s", what, key)
	}
	return fields[key]
}

func (r reader) repeats(node *yaml.Node, what string, least int) int {
	count, whole := yamldoc.Scalar(node, nil).(int)
	if node != nil && (!whole || count < least || count > mostRepeats) {
		r.Errorf(node, "bad-value", "", "%s must be a whole number from %d to %d", what, least, mostRepeats)
	}
	return max(count, least)
}

// setting lays what a test or a case sets up over what c has already.
func (r reader) setting(c *Case, fields map[string]*yaml.Node) {
	r.inputs(c, fields["inputs"])
	if node := fields["site"]; node != nil {
		site, _ := r.named(node, "site")
		c.Site = &site
	}
	if node := fields["tools"]; node != nil {
		c.Servers = r.servers(node)
	}
	c.canned = append(r.cannedResults(fields["canned"]), c.canned...)
	c.answers = append(r.answers(fields["answers"]), c.answers...)
}

func (r reader) named(node *yaml.Node, what string) (File, bool) {
	path := r.String(node, what)
	if path == "" {
		return File{}, false
	}
	file, err := r.open(path)
	if err != nil {
		r.Errorf(node, "unreadable-file", "a path is relative to the test", "%s: %v", what, err)
	}
	return file, err == nil
}

func (r reader) inputs(c *Case, node *yaml.Node) {
	values, tables := map[string]any{}, map[string]File{}
	maps.Copy(values, c.Inputs)
	maps.Copy(tables, c.Tables)
	var names []string
	for _, input := range r.plan.Inputs {
		names = append(names, input.Name)
	}
	for _, entry := range r.Entries(node, "inputs") {
		name := entry.Key.Value
		delete(values, name)
		delete(tables, name)
		switch i := slices.Index(names, name); {
		case i < 0:
			r.Errorf(entry.Key, "unknown-input", diag.Suggest(name, names), "the playbook has no input %q", name)
		case r.plan.Inputs[i].Table && entry.Value.Kind == yaml.ScalarNode:
			tables[name], _ = r.named(entry.Value, "input "+name)
		default:
			values[name] = r.plan.Inputs[i].Schema.ReadYAML(r.Doc, entry.Value)
		}
	}
	c.Inputs, c.Tables = values, tables
}

func (r reader) scenario(node *yaml.Node, fields map[string]*yaml.Node) sim.Scenario {
	scenario := sim.Scenario{Boxes: r.Int(fields["boxes"], "boxes"), Seed: int64(r.Int(fields["seed"], "seed")),
		Weather: sim.Weather(r.String(fields["weather"], "weather")), Metric: r.Bool(fields["metric"], "metric")}
	scenario.OlderSpellings = r.Bool(fields["older_spellings"], "older_spellings")
	for _, item := range r.List(fields["faults"], "faults") {
		if text := r.String(item, "a fault"); text != "" {
			fault, err := sim.ParseFault(text)
			if err != nil {
				r.Errorf(item, "bad-value", "`nmcp sim faults` lists the kinds", "%v", err)
				continue
			}
			scenario.Faults = append(scenario.Faults, fault)
		}
	}
	if _, err := hvac.New(scenario, time.Now()); err != nil {
		r.Errorf(node, "bad-value", "", "the case's building cannot be made: %v", err)
	}
	return scenario
}
