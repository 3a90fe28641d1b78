package schemas

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
	"nmcp/internal/yamldoc"
)

var (
	toolKeys = []string{"effect", "read_if", "says", "notes", "input", "output", "failed_if", "truncated_if", "state", "refuse_if", "forbid", "related", "undo"}
	// builtInToolKeys are for the profiles that come with nmcp.
	builtInToolKeys = append(slices.Clone(toolKeys), "arguments")
	// writeKeys make no sense for a tool that only reads.
	writeKeys = []string{"read_if", "state", "refuse_if", "forbid", "related", "undo"}
)

// How a reason names each kind of profile.
const (
	userAuthor    = "your profile"
	builtInAuthor = "the built-in profile"
)

// LoadProfile reads a user's profile, and gives every fault in it. The
// Profile is nil if any of them is an error.
func LoadProfile(name string, data []byte) (*Profile, diag.List) {
	return loadProfile(name, data, userAuthor, builtIn())
}

// loader reads one profile.
type loader struct {
	*yamldoc.Doc
	// author is how a reason names this profile.
	author string
	// base has the rules that this profile may be laid over.
	base *Profile
	// outputs are the result schemas of this profile's tools.
	outputs map[string]*Schema
	// argumentsUsed gathers what the current tool's expressions read from args.
	argumentsUsed []string
	// readsSite is set once one of them reads site.
	readsSite bool
}

// types are the names that an expression sees.
type types map[string]expression.Type

func (t types) and(more types) types {
	joined := maps.Clone(t)
	maps.Copy(joined, more)
	return joined
}

func loadProfile(name string, data []byte, author string, base *Profile) (*Profile, diag.List) {
	doc, faults := yamldoc.Parse(name, data)
	if doc == nil {
		return nil, faults
	}
	l := &loader{Doc: doc, author: author, base: base, outputs: map[string]*Schema{}}
	profile := l.profile()
	faults = doc.Diagnostics()
	if faults.Invalid() {
		return nil, faults
	}
	profile.name = name
	text, _ := yamldoc.Decode(data) // Parse has reported any error.
	profile.text = strings.ReplaceAll(text, "\r\n", "\n")
	return profile, faults
}

func (l *loader) profile() *Profile {
	top := l.Mapping(l.Root, "a profile", "version", "matches", "identity", "stateless", "trust_annotations", "notes", "tools")
	if yamldoc.IsNull(l.Root) {
		l.Errorf(l.Root, "missing-key", "list the server's tools under `tools:`", "the profile is empty")
	}
	if version := top["version"]; version != nil && l.Value(version) != 1 {
		l.Errorf(version, "unsupported-version", "write `version: 1`, or upgrade nmcp", "this nmcp reads profiles of version 1 only")
	}
	profile := &Profile{matches: l.String(top["matches"], "matches"), notes: l.String(top["notes"], "notes"), tools: map[string]rules{}}
	profile.stateless = l.optionalBool(top["stateless"], "stateless")
	profile.trustAnnotations = l.optionalBool(top["trust_annotations"], "trust_annotations")
	allowed := toolKeys
	if l.author == builtInAuthor {
		allowed = builtInToolKeys
	}
	tools := l.Entries(top["tools"], "tools")
	keys := make([]map[string]*yaml.Node, len(tools))
	for i, tool := range tools {
		keys[i] = l.Mapping(tool.Value, "a tool's profile", allowed...)
		l.outputs[tool.Key.Value] = CompileYAML(l.Doc, keys[i]["output"])
	}
	for i, tool := range tools {
		profile.tools[tool.Key.Value] = l.tool(tool, keys[i])
	}
	if n := top["identity"]; n != nil {
		profile.identity = l.reading(n, "identity", l.Mapping(n, "identity", "call", "with", "value"), types{})
	}
	return profile
}

func (l *loader) optionalBool(n *yaml.Node, what string) *bool {
	if n == nil {
		return nil
	}
	return new(l.Bool(n, what))
}

// resultOf is the type of a tool's result, as far as profiles know it.
func (l *loader) resultOf(tool string) expression.Type {
	if output := cmp.Or(l.outputs[tool], l.base.rulesFor(tool).output); output != nil {
		return expression.TypeOf(output.Document())
	}
	return expression.AnyType
}

func (l *loader) tool(tool yamldoc.Entry, keys map[string]*yaml.Node) rules {
	name := tool.Key.Value
	l.argumentsUsed, l.readsSite = nil, false
	before := types{"args": expression.AnyType}
	after := before.and(types{"result": l.resultOf(name)})
	r := rules{
		effect:      l.effect(tool.Value, keys),
		readIf:      l.condition(keys["read_if"], "read_if", before),
		says:        l.sentence(keys["says"], before.and(types{"site": expression.AnyType})),
		notes:       l.String(keys["notes"], "notes"),
		input:       CompileYAML(l.Doc, keys["input"]),
		output:      l.outputs[name],
		failedIf:    l.condition(keys["failed_if"], "failed_if", after),
		truncatedIf: l.condition(keys["truncated_if"], "truncated_if", after),
		state:       l.state(keys["state"], before),
	}
	for _, argument := range l.List(keys["arguments"], "arguments") {
		r.arguments = append(r.arguments, l.String(argument, "an argument"))
	}
	undoing := before
	if state := cmp.Or(r.state, l.base.rulesFor(name).state); state != nil {
		found := l.resultOf(state.read.tool)
		undoing = state.names.and(types{"before": expression.AnyType, "found": found})
		r.refuseIf = l.condition(keys["refuse_if"], "refuse_if", undoing.and(types{"result": found}))
	} else if n := keys["refuse_if"]; n != nil {
		l.Errorf(n, "missing-key", "add `state` to "+name, "refuse_if judges what `state` reads, and there is none")
	}
	r.related = l.related(keys["related"], undoing)
	undoing = undoing.and(types{"site": expression.AnyType, "related": expression.AnyType})
	forbidding := undoing.and(types{"rollback": expression.BoolType})
	if _, hasState := undoing["found"]; hasState {
		forbidding["target"] = expression.AnyType
	}
	r.forbid = l.forbid(keys["forbid"], forbidding)
	r.undo = l.undo(keys["undo"], undoing.and(types{"result": l.resultOf(name)}))
	r.readsSite = l.readsSite
	r.argumentsUsed = appendNew(l.argumentsUsed)
	return r
}

func (l *loader) effect(tool *yaml.Node, keys map[string]*yaml.Node) *effect {
	n := keys["effect"]
	if n == nil {
		if keys["read_if"] == nil {
			return nil
		}
		return &effect{write: true, why: l.author}
	}
	given, effects := l.String(n, "effect"), []string{"read", "write"}
	if n.Kind == yaml.ScalarNode && n.Value != "" && !slices.Contains(effects, given) {
		l.Errorf(n, "invalid-value", diag.Suggest(given, effects), "effect must be read or write, not %q", given)
	}
	for _, key := range writeKeys {
		if given == "read" && keys[key] != nil {
			l.Errorf(locate(tool, []string{key}), "misplaced-key", "remove it, or say `effect: write`", "%s is for writes, and this tool is a read", key)
		}
	}
	return &effect{write: given != "read", why: l.author}
}

func (l *loader) state(n *yaml.Node, outer types) *stateRule {
	if n == nil {
		return nil
	}
	keys := l.Mapping(n, "state", "for_each", "call", "with", "value", "absent_if", "becomes", "tolerance", "within", "skip_unchanged", "show")
	forEach, inner := l.expression(keys["for_each"], "for_each", outer, "array"), outer
	if keys["for_each"] != nil {
		inner = outer.and(types{"item": expression.AnyType})
	}
	state := l.reading(n, "state", keys, inner)
	state.forEach = forEach
	state.becomes = l.expression(keys["becomes"], "becomes", inner.and(types{"before": expression.AnyType}))
	state.show = l.show(keys["show"], inner.and(types{"target": expression.AnyType, "before": expression.AnyType, "found": l.resultOf(state.read.tool), "site": expression.AnyType}))
	state.absentIf = l.condition(keys["absent_if"], "absent_if", types{"error": expression.AnyType})
	state.skipUnchanged = l.Bool(keys["skip_unchanged"], "skip_unchanged")
	if state.skipUnchanged && keys["becomes"] == nil {
		l.Errorf(keys["skip_unchanged"], "missing-key", "add `becomes`", "skip_unchanged compares the old value with `becomes`, and there is none")
	}
	state.tolerance = l.Float(keys["tolerance"], "tolerance")
	if state.tolerance < 0 {
		l.Errorf(keys["tolerance"], "invalid-value", "", "tolerance must be 0 or more")
	}
	if n := keys["within"]; n != nil {
		var err error
		state.within, err = expression.Duration(l.Value(n))
		if err != nil || state.within <= 0 {
			l.Errorf(n, "invalid-value", "write a duration, such as `within: 30s`", "within must be a duration above zero")
		}
	}
	return state
}

// reading is a call and the expression that takes a value from its result.
func (l *loader) reading(n *yaml.Node, what string, keys map[string]*yaml.Node, names types) *stateRule {
	read := l.call(n, what, keys, names)
	if keys != nil && keys["value"] == nil {
		l.Errorf(n, "missing-key", "add an expression over the result, such as `value: result.value`", "%s needs `value`", what)
	}
	value := l.expression(keys["value"], "value", names.and(types{"result": l.resultOf(read.tool)}))
	return &stateRule{names: names, read: read, value: value}
}

func (l *loader) undo(n *yaml.Node, names types) []callRule {
	if n == nil {
		return nil
	}
	nodes := oneOrMore(n)
	calls := make([]callRule, len(nodes))
	for i, node := range nodes {
		keys := l.Mapping(node, "an undo", "if", "call", "with", "until_back", "refresh")
		calls[i] = l.call(node, "an undo", keys, names)
		if found, hasState := names["found"]; keys["until_back"] != nil && (!hasState || i == len(nodes)-1) {
			l.Errorf(keys["until_back"], "misplaced-key", "remove it, or add `state` and a later call", "until_back holds back an undo's next call, by what `state` reads")
		} else {
			calls[i].untilBack = l.expression(keys["until_back"], "until_back", types{"result": found})
		}
		calls[i].condition = l.condition(keys["if"], "if", names)
		calls[i].refresh, calls[i].refreshOptionalIf = l.refresh(keys, names)
	}
	return calls
}

func oneOrMore(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

func (l *loader) refresh(undo map[string]*yaml.Node, names types) (*callRule, *expression.Expr) {
	n := undo["refresh"]
	if n == nil {
		return nil, nil
	}
	if undo["until_back"] == nil {
		l.Errorf(n, "missing-key", "add `until_back`", "refresh has the server fetch what until_back looks at, and there is none")
	}
	keys := l.Mapping(n, "refresh", "call", "with", "optional_if")
	call := l.call(n, "refresh", keys, names)
	return &call, l.condition(keys["optional_if"], "optional_if", names)
}

func (l *loader) related(n *yaml.Node, names types) []relatedRule {
	if n == nil {
		return nil
	}
	reads := []relatedRule{}
	for _, entry := range l.Entries(n, "related") {
		keys := l.Mapping(entry.Value, "a related read", "if", "call", "with")
		read := l.call(entry.Value, "a related read", keys, names)
		read.condition = l.condition(keys["if"], "if", names)
		reads = append(reads, relatedRule{name: entry.Key.Value, read: read})
	}
	return reads
}

func (l *loader) forbid(n *yaml.Node, names types) (forbidden []forbidRule) {
	if n == nil {
		return nil
	}
	for _, node := range oneOrMore(n) {
		keys := l.Mapping(node, "forbid", "if", "reason", "final")
		if keys["if"] == nil || l.String(keys["reason"], "reason") == "" {
			l.Errorf(node, "missing-key", "say when, and why", "forbid needs `if` and `reason`")
			continue
		}
		rule := forbidRule{condition: l.condition(keys["if"], "if", names), reason: l.text(keys["reason"], names)}
		rule.final = l.Bool(keys["final"], "final")
		if rule.condition != nil && rule.reason != nil {
			rule.seesState = slices.ContainsFunc(slices.Concat(rule.condition.Paths(), rule.reason.Paths()), isOfState)
		}
		forbidden = append(forbidden, rule)
	}
	return forbidden
}

func isOfState(path []string) bool {
	return slices.Contains([]string{"before", "found", "item", "target", "related"}, path[0])
}

func (l *loader) call(n *yaml.Node, what string, keys map[string]*yaml.Node, names types) callRule {
	if keys != nil && keys["call"] == nil {
		l.Errorf(n, "missing-key", "name one of the server's tools, as `call: TOOL`", "%s needs `call`", what)
	}
	call := callRule{tool: l.String(keys["call"], "call"), with: l.fields(keys["with"], names)}
	if with := keys["with"]; with != nil && with.Kind == yaml.MappingNode {
		for _, entry := range l.Entries(with, "with") {
			call.arguments = append(call.arguments, entry.Key.Value)
		}
	}
	return call
}
