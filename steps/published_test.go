package steps_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
	"nmcp/steps"
)

// published compiles the plan's schema as an editor would, with none of our own handling.
func published(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := value.Decode(schemas.PlanSchema)
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("nmcp:///plan", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("nmcp:///plan")
}

func agree(t *testing.T, schema *jsonschema.Schema, text string) (accepted bool) {
	t.Helper()
	doc, faults := yamldoc.Parse("plan.yaml", []byte(text))
	if doc == nil {
		t.Fatal(faults)
	}
	_, faults = steps.Parse(steps.Source{Name: "plan.yaml", Text: text}, load)
	if err := schema.Validate(doc.Value(doc.Root)); faults.Invalid() != (err != nil) {
		t.Errorf("%s\nparser: %v\nschema: %v", text, faults, err)
	}
	return !faults.Invalid()
}

// samples gives each key of a step a right value, then wrong ones.
var samples = map[string][]string{
	"id": {"a", "a-b"}, "name": {"A", "[a]"}, "if": {"true", "{a: b}"}, "on_error": {"continue", "ignore"},
	"call": {"ping", `"${{ run.id }}"`, `""`}, "let": {"{a: 1}", "{}", "{a-b: 1}"}, "steps": {"[{wait: 1s}]", "[]", "[a]"},
	"use": {"ping", "[a]"}, "wait": {"1h30m", "30", "soon"}, "ask": {"Ready", "[a]"}, "check": {"1 < 2", "[a]"}, "require": {"true", "[a]"},
	"with": {"{a: 1}", "[a]"}, "server": {"hvac", "[a]"}, "timeout": {`"${{ 1 }}m"`, "5"},
	"retry": {"{times: 0, every: 1s}", "3", "{times: -1}", "{tries: 1}"}, "returns": {"{type: object}", "object"},
	"poll": {"{until: true}", "{every: 1s}", "{until: true, while: true}"}, "temporary": {"outer", "[a]"},
	"undo": {"{call: ping}", "{with: {}}", "[{call: ping}]"}, "within": {"{a: {maximum: 1}}"},
	"for_each": {"[a]", "{a: b}"}, "as": {"a", "a-b"}, "key": {"item", "[a]"}, "parallel": {"2", "0", "1.5"}, "stagger": {"14d", "1"},
	"max_failures": {"all", "-1", "some"}, "waves": {"[1, 30%]", "[]", "[0]", "5"}, "outputs": {"{a: 1}", "[a]"},
	"guard": {"{every: 1s, steps: [{name: A, require: true}]}", "{every: 1s}"}, "answer": {"{type: string}", "string"},
	"inconclusive": {"true", "[a]"}, "marginal": {"true", "[a]"}, "evidence": {"{a: 1}", "[a]"},
	"finding": {"Cold", "[a]"},
	"else":    {"deferred", "pass"}, "reason": {"Cold", "[a]"}, "ends": {"outer", "[a]"}, "record": {"outputs", "nothing"},
	"by": {"model", "llm"}, "unit": {"cfm", "[a]"}, "plausible": {"{low: 0, high: 1}"}, "optional": {"true", "[a]"},
}

func TestPublishedSchemaHasTheParsersKeys(t *testing.T) {
	schema := published(t)
	planKeys, stepKeys := steps.Keys()
	step := schema.Properties["steps"].Ref.Items.(*jsonschema.Schema).Ref
	for _, pair := range [][2][]string{
		{planKeys, slices.Collect(maps.Keys(schema.Properties))},
		{stepKeys, slices.Collect(maps.Keys(step.Properties))},
		{stepKeys, slices.Collect(maps.Keys(samples))},
	} {
		if diff := cmp.Diff(slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1]))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPublishedSchemaAgreesOnEveryKeyOfEveryKind(t *testing.T) {
	schema, fitsSomewhere := published(t), map[string]bool{}
	for _, base := range []string{"call", "let", "steps", "steps for_each", "use", "wait", "ask", "check", "require"} {
		for key, values := range samples {
			for i, v := range values {
				entries := []string{key + ": " + v}
				for other := range strings.FieldsSeq(base) {
					if other != key {
						entries = append(entries, other+": "+samples[other][0])
					}
				}
				accepted := agree(t, schema, fmt.Sprintf("steps: [{id: outer, steps: [{%s}]}]", strings.Join(entries, ", ")))
				if accepted && i > 0 {
					t.Errorf("%s: %s is accepted", key, v)
				}
				fitsSomewhere[key] = fitsSomewhere[key] || accepted
			}
		}
	}
	for key, fits := range fitsSomewhere {
		if !fits {
			t.Errorf("no kind of step takes %s", key)
		}
	}
}

func TestPublishedSchemaAgreesOnWholePlans(t *testing.T) {
	schema := published(t)
	for _, path := range glob(t, "testdata/good/*.yaml") {
		agree(t, schema, read(t, path))
	}
	for _, top := range []string{
		"version: 1", "version: 2", `version: "1"`, "jobs: {}", "inputs: [a]", "inputs: {a: string}", "inputs: {a-b: {}}", "outputs: [a]",
		"inputs: {a: {secret: true}}", "inputs: {a: {env: A}}", "inputs: {a: {secret: true, env: A}}",
		"inputs: {a: {secret: true, env: A, default: b}}", "inputs: {a: {required: true}}",
	} {
		agree(t, schema, top+"\nsteps: [{wait: 1s}]")
	}
	agree(t, schema, "name: no steps")
}

var fenced = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func validateExamples(t *testing.T, text string, most int, tools *schemas.Catalog) {
	t.Helper()
	examples := fenced.FindAllStringSubmatch(text, most)
	if len(examples) == 0 {
		t.Fatal("there is no example")
	}
	for _, example := range examples {
		// The command's tests check these, since only it has the playbooks.
		if strings.Contains(example[1], " use: ") {
			continue
		}
		plan, faults := steps.Parse(steps.Source{Name: "example.yaml", Text: example[1]}, nil)
		if plan != nil {
			faults = plan.Check(tools)
		}
		if len(faults) > 0 {
			t.Errorf("%s\n%v", example[1], faults)
		}
		agree(t, published(t), example[1])
	}
}

func parseCatalog(t *testing.T, path string) *schemas.Catalog {
	t.Helper()
	tools, err := schemas.ParseCatalog([]byte(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func TestGuide(t *testing.T) {
	validateExamples(t, steps.Guide(), -1, parseCatalog(t, "testdata/station.tools.json"))
	if length := len(steps.Guide()); length > 5200 {
		t.Errorf("the guide has grown to %d bytes, and every prompt pays for it", length)
	}
}

func TestExamplesAgainstTheStationsOwnTools(t *testing.T) {
	const listing = "../../shared/niagara/tools-list.json"
	if _, err := os.Stat(listing); err != nil {
		t.Skip("no ../shared beside the repository")
	}
	tools := parseCatalog(t, listing)
	validateExamples(t, steps.Guide(), -1, tools)
	validateExamples(t, read(t, "../docs/language.md"), -1, tools)
	for _, path := range glob(t, "../../shared/*.md") {
		if _, language, found := strings.Cut(read(t, path), "The plan language\n"); found {
			validateExamples(t, language, 1, tools)
		}
	}
}

func TestTheReferenceNamesEveryKey(t *testing.T) {
	reference := read(t, "../docs/language.md")
	planKeys, stepKeys := steps.Keys()
	for _, key := range slices.Concat(planKeys, stepKeys) {
		if !regexp.MustCompile("`" + key + "[`:]").MatchString(reference) {
			t.Errorf("docs/language.md does not name %s", key)
		}
	}
}
