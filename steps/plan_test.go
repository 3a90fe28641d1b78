package steps_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/steps"
)

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func evaluate(t *testing.T, with []steps.Binding) map[string]any {
	t.Helper()
	values := map[string]any{}
	for _, binding := range with {
		v, err := binding.Value.Eval(expression.Env{})
		if err != nil {
			t.Fatal(err)
		}
		values[binding.Name] = v
	}
	return values
}

func TestScalarsAreReadWithTheSchemaInHand(t *testing.T) {
	plan := valid(t, `
inputs:
  rooms: {type: array, items: {type: string}, default: [010, 1.10]}
  mode: {type: string, enum: [010, off], default: 010}
steps:
  - call: apply
    with:
      note: 2026-01-05
      tags: [010, 1.10, off, true, 'AHU #2', 1e3, $2d]
      anything: [9007199254740993, 1.10, off, null, "7", "${{ 4194302 }} Pa", "${{ [1] }}"]
      changes:
        - {slot: 007, level: 010, mode: off}
    undo:
      call: set_setpoint
      with: {zone: 1.10, value: 1.10}
    within:
      note: {enum: [010, "${{ 'a' }}"]}
      anything: {maximum: 5}
  - use: nudge
    with: {zone: 010}
`)
	call := plan.Body.Steps[0].Call
	equal(t, map[string]any{
		"note":     "2026-01-05",
		"tags":     []any{"010", "1.10", "off", "true", "AHU #2", "1e3", "$2d"},
		"anything": []any{9007199254740993, 1.1, "off", nil, "7", "4194302 Pa", []any{1}},
		"changes":  []any{map[string]any{"slot": "007", "level": 10, "mode": "off"}},
	}, evaluate(t, call.With))
	equal(t, map[string]any{"zone": "1.10", "value": 1.1}, evaluate(t, call.Undo.With))
	equal(t, map[string]any{
		"note":     map[string]any{"type": "string", "enum": []any{"010", "a"}},
		"anything": map[string]any{"type": "number", "maximum": 5},
	}, evaluate(t, []steps.Binding{{Name: "note", Value: call.Within["note"]}, {Name: "anything", Value: call.Within["anything"]}}))
	equal(t, map[string]any{"zone": "010"}, evaluate(t, plan.Body.Steps[1].Use.With))
	inputs, err := plan.CheckInputs(nil)
	equal(t, nil, err)
	equal(t, map[string]any{"rooms": []any{"010", "1.10"}, "mode": "010"}, inputs)
}

func TestTree(t *testing.T) {
	plan := valid(t, read(t, "testdata/good/everything.yaml"))
	var writes []bool
	for _, step := range plan.Body.Steps {
		writes = append(writes, step.MayWrite)
	}
	equal(t, []bool{false, false, true, false, false, true}, writes)
	inner := plan.Body.Steps[2].Block.Steps[1].Block.Steps
	equal(t, []any{"deferred", "trial", true, "trial"}, []any{inner[0].Require.Else, inner[0].Require.Ends, inner[1].Call.Temporary, inner[1].Call.Until})
	equal(t, "files", plan.Body.Steps[4].Use.Plan.Body.Steps[0].Call.Tool.Server.Name)
	if down := plan.Body.Steps[5].Use.Plan; down.Body.Steps[0].Use.Plan != down || !down.Body.Steps[0].MayWrite {
		t.Error("a playbook that uses itself should form a cycle that may write")
	}
	equal(t, []any{"HVAC_TOKEN", true, "Which floor"}, []any{plan.Inputs[3].SecretEnv, plan.Inputs[4].Table, plan.Inputs[0].Description})
}

func TestDefaults(t *testing.T) {
	loop := valid(t, "steps: [{for_each: [a], steps: [{ask: Ready}, {require: true}]}]").Body.Steps[0]
	equal(t, []any{"item", []string{"boolean"}, "fail"}, []any{loop.Loop.As, loop.Block.Steps[0].Ask.Answer.Types(), loop.Block.Steps[1].Require.Else})
}

func TestWantedAndSecretsReachUsedPlans(t *testing.T) {
	plan, faults := steps.Parse(steps.Source{Name: "plan.yaml", Text: `
inputs: {key: {secret: true, env: A_KEY}}
steps:
  - {use: ping, server: files}
  - {use: ping, server: hvac}
  - use: nudge
  - {call: apply, undo: {call: revert}}
`}, load)
	equal(t, 0, len(faults))
	equal(t, []steps.ToolRef{{"", "apply"}, {"", "get_setpoint"}, {"", "revert"}, {"", "set_setpoint"}, {"files", "ping"}, {"hvac", "ping"}}, plan.Wanted())
	equal(t, []string{"A_KEY", "NUDGE_TOKEN"}, plan.Secrets())
}

func codes(faults diag.List) (all []string) {
	for _, fault := range faults {
		all = append(all, fmt.Sprintf("%d %s", fault.Line, fault.Code))
	}
	return all
}

func TestALoaderThatInventsNamesIsStopped(t *testing.T) {
	const text = "steps: [{use: a}, {use: b}]"
	loads := 0
	plan, _ := steps.Parse(steps.Source{Name: "plan", Text: text}, func(ref, from string) (steps.Source, error) {
		loads++
		return steps.Source{Name: from + "/" + ref, Text: text}, nil
	})
	equal(t, []string{"1 too-deep"}, slices.Compact(codes(plan.Check(nil))))
	equal(t, steps.MaxDepth, loads)
}

func TestAPollSeesAWriteThroughPlaybooksInACircle(t *testing.T) {
	books := map[string]string{"a": "steps: [{use: b}, {call: apply}]", "b": "steps: [{use: a}]"}
	plan, _ := steps.Parse(steps.Source{Name: "plan", Text: "steps:\n- {use: a, poll: {timeout: 1m}}\n- {use: b, poll: {timeout: 1m}}"},
		func(ref, _ string) (steps.Source, error) { return steps.Source{Name: ref, Text: books[ref]}, nil })
	equal(t, []string{"2 poll-not-read", "3 poll-not-read"}, codes(plan.Check(catalog(t))))
}

func TestTheDeepestPlanIsAccepted(t *testing.T) {
	valid(t, "steps: "+strings.Repeat("[{steps: ", steps.MaxDepth)+"[{wait: 1s}]"+strings.Repeat("}]", steps.MaxDepth))
}

func TestCheckInputs(t *testing.T) {
	plan := valid(t, `inputs:
  zone: {type: string}
  limit: {type: integer, maximum: 9}
  mode: {default: heat}
  floor: {type: string}
  token: {secret: true, env: TOKEN}
steps: [{wait: 1s}]`)
	_, err := plan.CheckInputs(map[string]any{"limit": 10, "token": "hunter2", "flor": "2"})
	var faults diag.List
	if !errors.As(err, &faults) || strings.Contains(err.Error(), "hunter2") {
		t.Fatal(err)
	}
	equal(t, []string{"1 unknown-input", "2 missing-input", "3 bad-input", "6 secret-given"}, codes(faults))
	inputs, err := plan.CheckInputs(map[string]any{"zone": value.Later{}, "limit": 9, "floor": "2"})
	equal(t, nil, err)
	equal(t, map[string]any{"zone": value.Later{}, "limit": 9, "floor": "2", "mode": "heat"}, inputs)
}

func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	forms := map[string]string{"BOM": "\uFEFF" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n")}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(forms["CRLF"])
		if err != nil {
			t.Fatal(err)
		}
		forms[name] = encoded
	}
	return forms
}

func identities(list []*steps.Step) (all []string) {
	for _, step := range list {
		all = append(all, step.Key+" "+step.Fingerprint)
		if step.Block != nil {
			all = append(all, identities(step.Block.Steps)...)
		}
	}
	return all
}

func TestAPlanIsTheSameHoweverItWasSaved(t *testing.T) {
	good, bad := read(t, "testdata/good/holds.yaml"), read(t, "testdata/bad/unknown-field.places.yaml")
	forms := savedForms(t, good)
	doc, _ := yamldoc.Parse("", []byte(good))
	forms["JSON"] = value.JSON(doc.Value(doc.Root))
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			equal(t, identities(valid(t, good).Body.Steps), identities(valid(t, text).Body.Steps))
		})
	}
	_, want := validate(bad, catalog(t))
	for name, text := range savedForms(t, bad) {
		t.Run("faults in "+name, func(t *testing.T) {
			_, got := validate(text, catalog(t))
			equal(t, want, got)
		})
	}
}

func TestKeyAndFingerprint(t *testing.T) {
	const write = "call: set_setpoint, with: {zone: a, value: 72}"
	const loop = "for_each: [a], steps: [{wait: 1s}]"
	for _, c := range []struct {
		before, after      string
		sameKey, samePrint bool
	}{
		{write, "with: {value: 72, 'zone': \"a\"}, # why\n call: set_setpoint", true, true},
		{write, write + ", name: Warm, on_error: continue, timeout: 1m, retry: {times: 1}", true, true},
		{write + ", if: run.id != ''", write + `, if: "${{ run.id != '' }}"`, true, true},
		{`ask: "${{run.id}}"`, `ask: "${{  run.id }}"`, true, true},
		{write, "call: set_setpoint, with: {zone: a, value: 95}", false, false},
		{write, write + ", temporary: true", false, false},
		{write, write + ", if: true", false, false},
		{write, write + ", server: hvac", true, false},
		{"id: a, " + write, "id: a, " + write + ", within: {value: {maximum: 80}}", true, false},
		{"call: apply, with: {anything: 1}", `call: apply, with: {anything: "1"}`, false, false},
		{"call: apply, with: {note: 010}", "call: apply, with: {note: 10}", false, false},
		{"call: list_zones, poll: {timeout: 1m}", "call: list_zones, poll: {timeout: 2m}", false, false},
		{loop, "for_each: [a], steps: [{wait: 2s}], parallel: 2, stagger: 1s, waves: [1], max_failures: all", true, true},
		{loop, "for_each: [b], steps: [{wait: 1s}]", false, false},
		{loop + ", name: One", loop + ", name: Two", false, true},
	} {
		before := valid(t, "steps: [{"+c.before+"}]").Body.Steps[0]
		after := valid(t, "steps:\n- wait: 9s\n- {"+c.after+"}").Body.Steps[1]
		if (before.Key == after.Key) != c.sameKey || (before.Fingerprint == after.Fingerprint) != c.samePrint {
			t.Errorf("%s -> %s: same key %v, same fingerprint %v", c.before, c.after, before.Key == after.Key, before.Fingerprint == after.Fingerprint)
		}
	}
}

// Stored runs are matched by these, so they must never change.
func TestKeysAreStable(t *testing.T) {
	list := valid(t, "steps: [{call: list_zones}, {id: a, call: list_zones}, {call: list_zones}]").Body.Steps
	equal(t, []string{"call-e66423", "a", "call-e66423-2", "a213f497aafe"}, []string{list[0].Key, list[1].Key, list[2].Key, list[0].Fingerprint[:12]})
}

func TestAmounts(t *testing.T) {
	for _, c := range []struct {
		waves any
		items int
		want  []int
	}{
		{[]any{1, 5, "30%"}, 25, []int{1, 5, 8}},
		{[]any{"1%", "100%"}, 3, []int{1, 3}},
		{[]any{"1.1%"}, 1000, []int{11}},
		{[]any{"50%"}, 0, []int{1}},
		{[]any{}, 1, nil}, {[]any{0}, 1, nil}, {[]any{"0%"}, 1, nil}, {[]any{"101%"}, 1, nil}, {[]any{"5"}, 1, nil}, {[]any{1.5}, 1, nil}, {5, 1, nil},
	} {
		got, err := steps.WaveSizes(c.waves, c.items)
		if !slices.Equal(got, c.want) || (err == nil) != (c.want != nil) {
			t.Errorf("WaveSizes(%v, %d) = %v, %v", c.waves, c.items, got, err)
		}
	}
	for given, want := range map[any]int{"all": math.MaxInt, 0: 0, 3: 3, -1: -1, "3": -1, 1.5: -1, nil: -1, true: -1} {
		if got, err := steps.FailureBudget(given); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("FailureBudget(%v) = %d, %v", given, got, err)
		}
	}
}

// chain is a plan of so many steps, half of them writes, each of which reads the one before.
func chain(length int) string {
	var text strings.Builder
	text.WriteString("steps:\n")
	for i := range length / 2 {
		fmt.Fprintf(&text, "  - id: read%d\n    call: get_setpoint\n    with:\n      zone: z%[1]d\n", i)
		fmt.Fprintf(&text, "  - call: set_setpoint\n    with:\n      zone: z%d\n      value: ${{ steps.read%[1]d.result.value + 1 }}\n", i)
	}
	return text.String()
}

func BenchmarkValidate(b *testing.B) {
	tools := catalog(b)
	for _, length := range []int{1000, 10_000} {
		for name, text := range map[string]string{"valid": chain(length), "faulty": strings.ReplaceAll(chain(length), "steps.read", "steps.raed")} {
			b.Run(fmt.Sprintf("%s/%d", name, length), func(b *testing.B) {
				for b.Loop() {
					if _, faults := validate(text, tools); faults.Invalid() != (name == "faulty") {
						b.Fatal(faults)
					}
				}
			})
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range glob(f, "testdata/[bg]*/*.yaml") {
		f.Add(read(f, path))
	}
	tools, key := catalog(f), regexp.MustCompile(`^(\w+|[a-z]+-[0-9a-f]{6}(-\d+)?)$`)
	f.Fuzz(func(t *testing.T, text string) {
		plan, faults := validate(text, tools)
		for _, fault := range faults {
			if !kebab.MatchString(fault.Code) || fault.Message == "" || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("%+v", fault)
			}
		}
		if faults.Invalid() {
			return
		}
		var runnable func(list []*steps.Step)
		runnable = func(list []*steps.Step) {
			for _, s := range list {
				kinds := []bool{
					s.Call != nil && s.Call.Tool != nil, s.Let != nil, s.Block != nil, s.Use != nil && s.Use.Plan != nil, s.Wait != nil,
					s.Ask != nil && s.Ask.Text != nil && s.Ask.Answer != nil, s.Check != nil && s.Check.Pass != nil, s.Require != nil && s.Require.Holds != nil,
				}
				if len(slices.DeleteFunc(kinds, func(is bool) bool { return !is })) != 1 || !key.MatchString(s.Key) {
					t.Fatalf("a valid plan has the step %+v", s)
				}
				if s.Block != nil {
					runnable(s.Block.Steps)
				}
			}
		}
		runnable(plan.Body.Steps)
	})
}
