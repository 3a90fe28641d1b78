package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
)

// ToolRef is a tool that a plan calls. Server is empty where the plan names none.
type ToolRef struct {
	Server, Tool string
}

// Wanted lists the tools of the plan, its undos and the plans that it uses, sorted and each once.
func (p *Plan) Wanted() []ToolRef {
	var wanted []ToolRef
	p.tree.eachStep(func(step *Step) {
		if step.Call == nil {
			return
		}
		wanted = append(wanted, ToolRef{step.server.name, toolName(step.keys)})
		if undo := step.Call.Undo; undo != nil {
			wanted = append(wanted, ToolRef{step.server.name, toolName(undo.keys)})
		}
	})
	wanted = slices.DeleteFunc(wanted, func(ref ToolRef) bool { return ref.Tool == "" })
	slices.SortFunc(wanted, func(a, b ToolRef) int { return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool)) })
	return slices.Compact(wanted)
}

// toolName is empty if the parser has refused it.
func toolName(keys fields) string {
	if n := keys.node("call"); n != nil && !hasExpression(n) {
		return n.Value
	}
	return ""
}

func (t *tree) eachStep(visit func(*Step)) {
	for _, plan := range t.plans {
		Walk(plan.Body.Steps, visit)
	}
}

// Check binds the plan to its tools and returns every fault, Parse's included,
// sorted. Call it once. A plan may run only if the list is not Invalid.
func (p *Plan) Check(catalog *schemas.Catalog) diag.List {
	t := p.tree
	if catalog == nil {
		catalog = &schemas.Catalog{}
	}
	t.eachStep(func(step *Step) {
		switch {
		case step.Call != nil:
			bindCall(step, catalog)
		case step.Use != nil && step.Use.Plan != nil:
			bindUse(step)
		}
	})
	t.markWrites()
	t.markModelSteps()
	types := &typeCache{outputs: map[*Plan]expression.Type{}, ofSchema: map[*schemas.Schema]expression.Type{}}
	readOnly, holds := readOnlyChecker{}, holdSummaries{}
	for _, plan := range t.plans {
		types.plan(plan)
		holds.plan(plan, nil, nil)
	}
	t.eachStep(readOnly.check)
	p.outputType = types.plan(p)
	return t.diagnostics()
}

// OutputType is the type of a checked plan's outputs.
func (p *Plan) OutputType() expression.Type { return p.outputType }

func bindCall(step *Step, catalog *schemas.Catalog) {
	call := step.Call
	call.Tool = findTool(step, catalog)
	if call.Tool == nil {
		return
	}
	call.args = bindArguments(step, call.Tool, call.With, step.keys)
	call.Within = step.file.within(step)
	step.MayWrite = call.Tool.IsWrite(call.args)
	if undo := call.Undo; undo != nil && toolName(undo.keys) != "" {
		bindUndo(step, undo)
	}
	checkWriteKeys(step)
}

func findTool(step *Step, catalog *schemas.Catalog) *schemas.Tool {
	name, at, server := toolName(step.keys), step.keys.node("call"), step.server
	if name == "" {
		return nil
	}
	found := catalog.Find(server.name, name)
	if len(found) == 1 {
		return found[0]
	}
	if len(found) > 1 {
		offering := serversOf(found)
		step.file.Errorf(at, "ambiguous-tool", fmt.Sprintf(`add "server: %s" to the step, its block or the plan`, offering[0]),
			"%s is offered by %s", name, strings.Join(offering, " and "))
		return nil
	}
	var names []string
	var searched []*schemas.Server
	for _, s := range catalog.Servers {
		names = append(names, s.Name)
		if server.name == "" || s.Name == "" || s.Name == server.name {
			searched = append(searched, s)
		}
	}
	switch elsewhere := serversOf(catalog.Find("", name)); {
	case len(searched) == 0 && server.name != "":
		server.file.Errorf(server.at, "unknown-server", cmp.Or(diag.Suggest(server.name, names), "add it to mcpServers in the config"),
			"there is no server %q", server.name)
	case len(elsewhere) > 0:
		step.file.Errorf(at, "unknown-tool", fmt.Sprintf(`add "server: %s" to this step`, elsewhere[0]), "the server %s has no tool %q", server.name, name)
	default:
		step.file.Errorf(at, "unknown-tool", step.file.toolHint(name, searched), "there is no tool %q", name)
	}
	return nil
}

func serversOf(tools []*schemas.Tool) (names []string) {
	for _, tool := range tools {
		names = append(names, tool.Server.Name)
	}
	return names
}

func (f *file) toolHint(name string, servers []*schemas.Server) string {
	for _, server := range servers {
		rest, prefixed := strings.CutPrefix(name, server.Name)
		rest = strings.TrimLeft(rest, "./:_")
		if prefixed && server.Tool(rest) != nil {
			return fmt.Sprintf(`write "call: %s"; a server is chosen with "server: %s"`, rest, server.Name)
		}
	}
	return f.suggest(name, func() (names []string) {
		for _, server := range servers {
			for _, tool := range server.Tools {
				names = append(names, tool.Name)
			}
		}
		return names
	}, "nmcp tools lists the tools of the configured servers")
}

func bindUndo(step *Step, undo *Undo) {
	name, at, server := toolName(undo.keys), undo.keys.node("call"), step.Call.Tool.Server
	undo.Tool = server.Tool(name)
	if undo.Tool == nil {
		step.file.Errorf(at, "unknown-tool", step.file.toolHint(name, []*schemas.Server{server}), "the server of this write has no tool %q", name)
		return
	}
	if !undo.Tool.IsWrite(bindArguments(step, undo.Tool, undo.With, undo.keys)) {
		step.file.Errorf(at, "not-a-write", "call the tool that puts the old value back", "this call to %s only reads, so it undoes nothing", name)
	}
}

// bindArguments reads a with again, now with the tool's schema in hand, and checks its literals.
func bindArguments(step *Step, tool *schemas.Tool, with []Binding, keys fields) map[string]any {
	f, args := step.file, make(map[string]any, len(with))
	for i, binding := range with {
		data := f.data(binding.entry.Value, tool.Input.Property(binding.Name))
		with[i].Value, args[binding.Name] = template(data), literals(data)
	}
	for _, argument := range tool.Arguments() {
		if argument.Required {
			f.refuseOmit(with, argument.Name, tool.Name)
		}
	}
	violations := tool.CheckArguments(args)
	meant := meantArguments(violations, step.badKeys)
	for _, v := range violations {
		at := yamldoc.Entry{Key: keys.node("call"), Value: keys.node("call")}
		if len(v.Path) > 0 {
			at = f.descend(keys["with"], v.Path)
		}
		message, hint := splitAdvice(v.String())
		switch quoted, _, _ := strings.Cut(v.Message, " "); {
		case v.Keyword == "additionalProperties" && len(v.Path) == 1:
			f.Errorf(at.Key, "unknown-argument", cmp.Or(hint, "remove it"), "%s has no argument %q", tool.Name, v.Path[0])
		case v.Keyword == "additionalProperties":
			f.Errorf(at.Key, "unknown-argument", cmp.Or(hint, "remove it"), "%s", message)
		case v.Keyword != "required":
			f.Errorf(at.Value, "bad-argument", cmp.Or(hint, typeHint(v, at.Value), signature(tool)), "%s", message)
		case meant[strings.Join(v.Path, ".")+quoted], len(v.Path) == 0 && slices.Contains(step.badKeys, "with"):
		case len(v.Path) > 0:
			f.Errorf(at.Key, "missing-argument", "add it here", "%s", message)
		default:
			f.Errorf(at.Key, "missing-argument", `add it under "with:"; `+signature(tool), "%s needs the argument %s", tool.Name, quoted)
		}
	}
	return args
}

// refuseOmit reports an argument or input that owner needs, and that may be left out.
func (f *file) refuseOmit(with []Binding, name, owner string) {
	for _, binding := range with {
		if binding.Name == name && binding.Value.CanOmit() {
			f.Errorf(binding.entry.Value, "missing-argument", `give a value in place of omit, or skip the step with "if:"`, "%s needs %q, so it cannot be omitted", owner, name)
		}
	}
}

// signature says what a tool takes, for a reader who cannot look it up.
func signature(tool *schemas.Tool) string {
	return tool.Name + " takes " + expression.TypeOf(tool.Input.Document()).String()
}

// meantArguments are those that were misspelt or misplaced, and so are not also
// reported as missing. Each is its object's path, then its name in quotes.
func meantArguments(violations []schemas.Violation, badKeys []string) map[string]bool {
	meant := map[string]bool{}
	for _, name := range badKeys {
		meant[value.JSON(name)] = true
	}
	for _, v := range violations {
		if _, name, near := strings.Cut(v.Message, "did you mean "); near && v.Keyword == "additionalProperties" {
			meant[strings.Join(v.Path[:len(v.Path)-1], ".")+strings.TrimSuffix(name, "?")] = true
		}
	}
	return meant
}

// splitAdvice parts a violation's message from the suggestion at its end.
func splitAdvice(message string) (fault, hint string) {
	for _, lead := range []string{"; did you mean ", "; choose from "} {
		if i := strings.LastIndex(message, lead); i >= 0 {
			return message[:i], message[i+len("; "):]
		}
	}
	return message, ""
}

func typeHint(v schemas.Violation, n *yaml.Node) string {
	unquoted := yamldoc.Scalar(&yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}, nil)
	if _, isText := unquoted.(string); v.Keyword == "type" && n.Kind == yaml.ScalarNode && n.Style != 0 && !isText && unquoted != nil {
		return "remove the quotes"
	}
	return ""
}

// bindUse reads a with again, now with the playbook's inputs in hand.
func bindUse(step *Step) {
	f, used, ref := step.file, step.Use.Plan, step.keys.node("use")
	given := map[string]bool{}
	for i, binding := range step.Use.With {
		input := used.input(binding.Name)
		switch {
		case input == nil:
			if f.maySearch() {
				meant, _ := diag.Nearest(binding.Name, used.inputNames())
				given[meant] = true
			}
			f.Errorf(binding.entry.Key, "unknown-input", f.suggest(binding.Name, used.inputNames, "remove it: the playbook has no inputs"),
				"%s has no input %q", ref.Value, binding.Name)
		case input.secret:
			f.Errorf(binding.entry.Key, "secret-given", "remove it, and set "+input.SecretEnv+" in the environment", "the input %s of %s is secret, and cannot be given", binding.Name, ref.Value)
		default:
			data := f.data(binding.entry.Value, input.Schema)
			step.Use.With[i].Value, given[binding.Name] = template(data), true
			f.validate(input.Schema, literals(data), binding.entry, "bad-input", "the input "+binding.Name)
		}
	}
	for _, input := range used.Inputs {
		excused := slices.Contains(step.badKeys, "with") || slices.Contains(step.badKeys, input.Name)
		if input.required() {
			f.refuseOmit(step.Use.With, input.Name, ref.Value)
		}
		if input.required() && !given[input.Name] && !excused {
			f.Errorf(ref, "missing-input", fmt.Sprintf(`add "%s: VALUE" under "with:"`, input.Name), "%s needs the input %q", ref.Value, input.Name)
		}
	}
}

// validate reports each way in which a value that stands in the file does not fit its schema.
func (f *file) validate(schema *schemas.Schema, v any, entry yamldoc.Entry, code, what string) {
	for _, violation := range schema.Validate(v) {
		at := f.descend(entry, violation.Path).Value
		message, hint := splitAdvice(violation.String())
		f.Errorf(at, code, cmp.Or(hint, typeHint(violation, at), "change the value, or the input's schema"), "%s: %s", what, message)
	}
}
