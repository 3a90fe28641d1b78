package steps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/yamldoc"
)

// inputKeys are what an input may have besides the keywords of its schema.
var inputKeys = []string{"secret", "env", "among", "required_unless"}

func (p parser) inputs(n *yaml.Node) {
	plan := p.plan
	if n != nil && n.Kind == yaml.SequenceNode {
		plan.inputsFaulty = true
		p.Errorf(n, "wrong-type", `write "NAME: {type: string}" for each input, with no dash`, "inputs must be a mapping, not a list")
		return
	}
	plan.inputAt = map[string]int{}
	for i, entry := range p.Entries(n, "inputs") {
		input := p.input(entry)
		plan.Inputs = append(plan.Inputs, input)
		plan.inputAt[input.Name] = i
		if input.secret {
			plan.secrets[input.Name] = true
		}
	}
	p.checkAlternatives()
}

func (p parser) input(entry yamldoc.Entry) Input {
	input := Input{Name: p.name(entry.Key, "the input"), at: entry.Key}
	n, what := entry.Value, "the input "+input.Name
	if n.Kind != yaml.MappingNode {
		input.unreadable = p.schema(n, what) == nil
		return input
	}
	keys := fields{}
	for _, keyword := range p.Entries(n, what) {
		keys[keyword.Key.Value] = keyword
	}
	input.Table = keys.has("format") && keys.node("format").Value == "table"
	_, flagged := yamldoc.Scalar(keys.node("required"), nil).(bool)
	if flagged {
		p.Errorf(keys["required"].Key, "invalid-schema", "remove it: an input is required unless it has a default", "an input does not take required: true or false")
	}
	p.format(&input, keys)
	input.RequiredUnless = p.name(keys.node("required_unless"), "the input")
	n = without(n, func(key string, _ *yaml.Node) bool {
		return slices.Contains(inputKeys, key) || key == "required" && flagged || key == "format" && input.Format != ""
	})
	p.secret(&input, keys)
	switch {
	case input.secret:
		n = typed(n, "string")
	case input.Table:
		n = typed(n, "array")
	}
	input.Schema = p.schema(n, what)
	if input.Schema == nil {
		input.unreadable = true
		return input
	}
	input.Description = p.String(keys.node("description"), "description")
	p.checkInputType(input, keys)
	if given := keys.node("default"); given != nil && !input.secret {
		input.Default, input.HasDefault = literals(p.data(given, input.Schema)), true
		p.validate(input.Schema, input.Default, keys["default"], "bad-default", "the default of "+input.Name)
	}
	return input
}

func (p parser) secret(input *Input, keys fields) {
	input.secret = p.Bool(keys.node("secret"), "secret")
	input.SecretEnv = p.name(keys.node("env"), "the environment variable")
	switch {
	case input.secret && !keys.has("env"):
		p.Errorf(keys["secret"].Key, "bad-secret", `add "env: NAME", the environment variable that holds it`, "a secret input needs env")
	case !input.secret && keys.has("env"):
		p.Errorf(keys["env"].Key, "bad-secret", `add "secret: true"`, "only a secret input is read from the environment")
	}
	if input.secret && keys.has("default") {
		p.Errorf(keys["default"].Key, "bad-secret", "remove it: a plan is stored and shown as it is written", "a secret input cannot have a default")
	}
}

func (p parser) checkInputType(input Input, keys fields) {
	at, types := cmp.Or(keys.node("type"), input.at), input.Schema.Types()
	switch {
	case input.secret && (input.Table || !wantsText(input.Schema)):
		p.Errorf(at, "bad-secret", `write "type: string", with no format`, "a secret input is text")
	case input.Table && !slices.Equal(types, []string{"array"}):
		p.Errorf(at, "invalid-schema", `write "type: array", and describe a row under "items:"`, "a table arrives as a list of rows")
	}
}

func (i Input) required() bool { return !i.HasDefault && !i.secret && !i.unreadable }

func (p *Plan) input(name string) *Input {
	if i, ok := p.inputAt[name]; ok {
		return &p.Inputs[i]
	}
	return nil
}

func (p *Plan) inputNames() []string { return slices.Collect(maps.Keys(p.inputAt)) }

// Secrets names the environment variables of the plan's secret inputs, and of
// the plans that it uses, sorted and each once.
func (p *Plan) Secrets() []string {
	var names []string
	for _, plan := range p.tree.plans {
		for _, input := range plan.Inputs {
			if input.SecretEnv != "" {
				names = append(names, input.SecretEnv)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inputError is a fault in what a plan was given.
type inputError struct {
	at                  *yaml.Node
	code, hint, message string
}

// CheckInputs returns the given inputs with the defaults filled in, and without
// the secret ones. Its error is a diag.List of every fault, each placed at the
// input's declaration.
func (p *Plan) CheckInputs(given map[string]any) (map[string]any, error) {
	var faults []inputError
	meant := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if p.input(name) == nil {
			nearest, _ := diag.Nearest(name, p.inputNames())
			meant[nearest] = nearest != ""
			declared, _ := child(p.file.Root, "inputs")
			faults = append(faults, inputError{declared.Key, "unknown-input", cmp.Or(diag.Suggest(name, p.inputNames()), "the plan takes no inputs"), fmt.Sprintf("there is no input %q", name)})
		}
	}
	inputs := map[string]any{}
	for _, input := range p.Inputs {
		v, isGiven := given[input.Name]
		switch {
		case isGiven && input.secret:
			faults = append(faults, inputError{input.at, "secret-given", "set " + input.SecretEnv + " in the environment instead", fmt.Sprintf("the input %s is secret, and cannot be given", input.Name)})
		case isGiven:
			v = input.Schema.WithStandardDates(v)
			inputs[input.Name] = v
			faults = append(faults, input.check(v)...)
		case input.HasDefault:
			inputs[input.Name] = input.Default
		case input.required() && !meant[input.Name]:
			faults = append(faults, inputError{input.at, "missing-input", input.howToGive(), fmt.Sprintf("the input %s is required", input.Name)})
		}
	}
	for _, input := range p.Inputs {
		if !meant[input.Name] && !meant[input.RequiredUnless] {
			faults = append(faults, p.checkAlternative(input, inputs)...)
		}
	}
	if len(faults) == 0 {
		return inputs, nil
	}
	// A fresh document keeps these faults apart from the plan's own.
	doc, _ := yamldoc.Parse(p.file.source.Name, []byte(p.file.source.Text))
	for _, fault := range faults {
		doc.Errorf(fault.at, fault.code, fault.hint, "%s", fault.message)
	}
	return nil, doc.Diagnostics()
}

func (i Input) check(v any) (faults []inputError) {
	// One bad column of a table is a fault in every row.
	const listed = 20
	violations := i.Schema.Validate(v)
	for _, violation := range violations[:min(len(violations), listed)] {
		message, hint := splitAdvice(violation.String())
		faults = append(faults, inputError{i.at, "bad-input", cmp.Or(hint, i.Description), fmt.Sprintf("the input %s: %s", i.Name, message)})
	}
	if more := len(violations) - listed; more > 0 {
		faults = append(faults, inputError{i.at, "bad-input", "", fmt.Sprintf("the input %s has %d more faults", i.Name, more)})
	}
	return faults
}

func (i Input) howToGive() string {
	hint := "give it with -i " + i.Name + "=VALUE"
	if i.Table {
		hint = "give it with -i " + i.Name + "=FILE"
	}
	if i.Description != "" {
		hint += ": " + i.Description
	}
	return hint
}
