package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
)

// syntax is how and where a step was written.
type syntax struct {
	nesting
	file *file
	node *yaml.Node
	keys fields
	// badKeys are its unknown or misplaced keys. Whatever they may have been
	// meant to supply is not reported as missing.
	badKeys []string
	// item names the loop item of a misplaced for_each, so that references to it raise no second error.
	item string
}

// place is where a fault of the whole step is shown.
func (s *Step) place() *yaml.Node {
	if s.Kind != "" {
		return s.keys[string(s.Kind)].Key
	}
	return s.node
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func (p parser) step(n *yaml.Node, in nesting) *Step {
	keys, badKeys := p.fields(n, stepForm)
	if keys == nil {
		if !p.alreadyReported(n) {
			p.Errorf(n, "wrong-type", kindHint, "a step must be a mapping")
		}
		return nil
	}
	step := &Step{Kind: kindOf(keys), Line: n.Line, syntax: syntax{nesting: in, file: p.file, node: n, keys: keys, badKeys: badKeys}}
	p.dropMisplacedKeys(step)
	step.ID = p.name(keys.node("id"), "id")
	if step.ID != "" && p.plan.named[step.ID] == nil {
		p.plan.named[step.ID] = step
	}
	step.Name = p.text(keys.node("name"), "name")
	step.If = p.expr(keys.node("if"), "if")
	step.ContinueOnError = p.choice(keys.node("on_error"), "on_error", "stop", "continue") == "continue"
	step.server = p.server(keys, in.server)
	step.Timeout = p.amount(keys, "timeout", positiveDuration)
	step.Poll = p.poll(keys.node("poll"))
	step.OutputsOnly = p.choice(keys.node("record"), "record", "steps", "outputs") == "outputs"
	step.Guard = p.guard(step)
	p.body(step)
	return step
}

// dropMisplacedKeys reports and removes the keys that do not belong to the step's kind.
func (p parser) dropMisplacedKeys(step *Step) {
	keys := step.keys
	if step.Kind == "" {
		switch {
		case len(step.badKeys) > 0:
		case keys.has("for_each"):
			p.Errorf(keys["for_each"].Key, "missing-key", loopHint, "this loop has no steps")
		default:
			p.Errorf(step.node, "step-kind", kindHint, "this step does nothing")
		}
	}
	allowed := slices.Concat(commonKeys, step.Kind.spec().keys, []string{string(step.Kind)})
	misplacedLoop := keys.has("for_each") && step.Kind != KindBlock
	if misplacedLoop {
		step.item = p.itemName(keys)
	}
	for _, key := range stepForm.keys {
		ofLoop := slices.Contains(loopKeys, key)
		if !keys.has(key) || slices.Contains(allowed, key) && (!ofLoop || keys.has("for_each")) {
			continue
		}
		if step.Kind != "" && keys.written(key) && (!ofLoop || !misplacedLoop) && !ofSecondKind(step, key) {
			p.reportMisplaced(step, key)
		}
		step.badKeys = append(step.badKeys, key)
	}
	if keys.has("poll") && keys.has("for_each") && step.Kind == KindBlock {
		p.Errorf(keys["poll"].Key, "misplaced-key", "put poll on a step inside the loop, or on a block around it", "a loop cannot have poll")
		step.badKeys = append(step.badKeys, "poll")
	}
	for _, key := range step.badKeys {
		delete(keys, key)
	}
}

// ofSecondKind reports whether a key belongs to a kind that is itself reported as one too many.
func ofSecondKind(step *Step, key string) bool {
	return slices.ContainsFunc(kindSpecs, func(other kindSpec) bool {
		return other.kind != step.Kind && step.keys.has(string(other.kind)) && slices.Contains(other.keys, key)
	})
}

func (p parser) reportMisplaced(step *Step, key string) {
	at := step.keys[key].Key
	switch {
	case isKindKey(key):
		p.Errorf(at, "step-kind", fmt.Sprintf(`make it a step of its own, starting "- %s:"`, key), "a step has one kind, and this has both %s and %s", step.Kind, key)
	case key == "for_each":
		p.Errorf(at, "misplaced-key", fmt.Sprintf(`keep for_each here, add "steps:", and move the %s into that list`, step.Kind), "for_each cannot stand on a %s step", step.Kind)
	case slices.Contains(loopKeys, key):
		p.Errorf(at, "misplaced-key", loopHint, "%s belongs on a loop, and this step has no for_each", key)
	default:
		p.Errorf(at, "misplaced-key", misplacedHint(step.Kind, key), "%s cannot stand on %s", key, step.Kind.spec().noun)
	}
}

func misplacedHint(kind Kind, key string) string {
	switch {
	case key == "else" && kind != KindCheck:
		return `for the other branch, write a second step with "if: not (CONDITION)"`
	case key == "outputs" && kind != KindLet:
		return "give the step an id and read steps.ID.result; only a block or the plan has outputs"
	case key == "guard" && kind == KindCall:
		return `put the call in a block, under "steps:", and give the block the guard`
	}
	var owners []string
	for _, owner := range kindSpecs {
		if slices.Contains(owner.keys, key) {
			owners = append(owners, owner.noun)
		}
	}
	return "it belongs on " + strings.Replace(strings.Join(owners, " or "), " or ", ", ", max(len(owners)-2, 0))
}

// name reads an identifier. An invalid one is reported but still returned, so that references to it raise no second error.
func (p parser) name(n *yaml.Node, what string) string {
	name := p.word(n, what)
	if name != "" && !identifier.MatchString(name) {
		fixed := notInName.ReplaceAllString(name, "_")
		if !identifier.MatchString(fixed) {
			fixed = "_" + fixed
		}
		p.Errorf(n, "bad-name", fmt.Sprintf("write %s", fixed), "%s %q must be letters, digits and _, and not start with a digit", what, name)
	}
	return name
}

// choice reads one of some words, the first of which is the default.
func (p parser) choice(n *yaml.Node, what string, words ...string) string {
	word := p.word(n, what)
	if slices.Contains(words, word) {
		return word
	}
	if word != "" {
		p.Errorf(n, "bad-choice", diag.Suggest(word, words), "%s cannot be %q", what, word)
	}
	return words[0]
}

func (p parser) body(step *Step) {
	keys, n := step.keys, step.keys.node(string(step.Kind))
	inside := nesting{parent: step, guard: step.guard, server: step.server, depth: step.depth + 1}
	switch step.Kind {
	case KindCall:
		step.Call = p.call(step)
	case KindLet:
		step.Let = p.let(step)
	case KindBlock:
		step.Loop = p.loop(keys)
		block := p.block(keys, inside)
		step.Block = &block
	case KindUse:
		step.Use = &Use{With: p.arguments(step, keys.node("with"))}
		if !p.refuseDepth(n, inside.depth) {
			step.Use.Plan = p.used(n, inside)
		}
	case KindWait:
		step.Wait = p.amount(keys, "wait", anyDuration)
	case KindAsk:
		step.Ask = &Ask{Text: p.text(n, "ask"), Answer: p.answer(keys.node("answer"))}
		step.Ask.ByModel = p.choice(keys.node("by"), "by", "person", "model") == "model"
		step.Ask.Unit = p.text(keys.node("unit"), "unit")
		step.Ask.Optional = p.Bool(keys.node("optional"), "optional")
		if keys.has("plausible") {
			step.Ask.Plausible = template(p.data(keys.node("plausible"), nil))
		}
	case KindCheck:
		step.Check = &Check{
			Pass:         p.expr(n, "check"),
			Inconclusive: p.expr(keys.node("inconclusive"), "inconclusive"),
			Marginal:     p.expr(keys.node("marginal"), "marginal"),
			Finding:      p.finding(keys.node("finding")),
			Evidence:     p.bindings(keys.node("evidence"), "evidence"),
		}
	case KindRequire:
		step.Require = &Require{
			Holds:   p.expr(n, "require"),
			Else:    p.choice(keys.node("else"), "else", "fail", "skipped", "deferred", "inconclusive"),
			Finding: p.text(keys.node("finding"), "finding"),
			Reason:  p.text(keys.node("reason"), "reason"),
			Ends:    p.ends(step),
		}
		if step.Require.Reason == nil {
			step.Require.Reason = step.Require.Finding
		}
	}
}

// arguments reads a with. If that is not a mapping, no argument is reported as missing.
func (p parser) arguments(step *Step, n *yaml.Node) []Binding {
	if n == nil || yamldoc.IsNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode || p.alreadyReported(n) {
		step.badKeys = append(step.badKeys, "with")
	}
	if hasExpression(n) {
		p.Errorf(n, "wrong-type", `write "NAME: VALUE" for each argument; a value can be an expression`, "with must name each argument")
		return nil
	}
	return p.bindings(n, "with")
}

func (p parser) call(step *Step) *Call {
	keys := step.keys
	p.word(keys.node("call"), "the tool's name")
	call := &Call{With: p.arguments(step, keys.node("with"))}
	if n := keys.node("retry"); n != nil {
		call.retryKeys, _ = p.mapping(n, retryForm, retryHint)
		call.Retry = &Retry{Times: p.amount(call.retryKeys, "times", retryCount), Every: p.amount(call.retryKeys, "every", anyDuration)}
	}
	if n := keys.node("returns"); n != nil {
		call.Returns = p.schema(n, "returns")
	}
	if n := keys.node("temporary"); n != nil {
		flag, isFlag := yamldoc.Scalar(n, nil).(bool)
		call.Temporary = flag || !isFlag
		if !isFlag {
			call.Until = p.enclosing(step, "temporary", `write "temporary: true", or the id of a block around this step`)
		}
	}
	if n := keys.node("undo"); n != nil {
		call.Undo = p.undo(step, n)
	}
	return call
}

func (p parser) undo(step *Step, n *yaml.Node) *Undo {
	const hint = `an undo is one call: write "call: TOOL" and "with:" under it`
	keys, complete := p.mapping(n, undoForm, hint)
	if complete && !keys.has("call") {
		p.Errorf(step.keys["undo"].Key, "missing-key", hint, "this undo has no call")
	}
	p.word(keys.node("call"), "the tool's name")
	if !complete {
		step.badKeys = append(step.badKeys, "with")
	}
	return &Undo{With: p.arguments(step, keys.node("with")), keys: keys}
}

func (p parser) let(step *Step) []Binding {
	n := step.keys.node("let")
	if !p.alreadyReported(n) && (yamldoc.IsNull(n) || n.Kind == yaml.MappingNode && len(n.Content) == 0) {
		p.Errorf(n, "empty-value", `write "NAME: VALUE" under it, indented past the word let`, "let names no value")
	}
	named := p.bindings(n, "let")
	for _, binding := range named {
		p.name(binding.entry.Key, "the variable")
		if p.plan.letBy[binding.Name] == nil {
			p.plan.letBy[binding.Name] = step
		}
	}
	return named
}

func (p parser) answer(n *yaml.Node) *schemas.Schema {
	if n != nil {
		return p.schema(n, "answer")
	}
	return booleanSchema
}

func (p parser) ends(step *Step) string {
	if step.guard != nil && step.keys.has("ends") {
		p.Errorf(step.keys["ends"].Key, "misplaced-key", "remove it: a guard ends the block that it watches", "ends cannot stand in a guard")
		return ""
	}
	return p.enclosing(step, "ends", "give a block around this step an id, and name it here")
}

// enclosing reads the id of a block or loop that holds the step.
func (p parser) enclosing(step *Step, key, otherwise string) string {
	n := step.keys.node(key)
	id := p.word(n, key)
	if id == "" {
		return ""
	}
	var ids []string
	for block := step.parent; block != nil; block = block.parent {
		if block.ID == id {
			return id
		}
		if block.ID != "" {
			ids = append(ids, block.ID)
		}
	}
	hint := otherwise
	if _, near := diag.Nearest(id, ids); near {
		hint = diag.Suggest(id, ids)
	}
	p.Errorf(n, "unknown-block", hint, "no block around this step has the id %q", id)
	return ""
}

func (p parser) poll(n *yaml.Node) *Poll {
	if n == nil {
		return nil
	}
	keys, complete := p.mapping(n, pollForm, pollHint)
	if complete && !keys.has("until") && !keys.has("timeout") {
		p.Errorf(n, "missing-key", "add until, to stop when a condition holds, or timeout, to take samples for that long", "this poll does not say when to stop")
	}
	return &Poll{
		Every:   p.amount(keys, "every", anyDuration),
		Timeout: p.amount(keys, "timeout", positiveDuration),
		Until:   p.expr(keys.node("until"), "until"),
		keys:    keys,
	}
}

func (p parser) guard(step *Step) *Guard {
	const hint = `a guard has "steps:", with reads and at least one named require`
	n := step.keys.node("guard")
	if n == nil {
		return nil
	}
	keys, complete := p.mapping(n, guardForm, hint)
	if complete && !keys.has("steps") {
		p.Errorf(n, "missing-key", hint, "this guard has no steps")
	}
	return &Guard{
		Every: p.amount(keys, "every", positiveDuration),
		Steps: p.steps(keys.node("steps"), nesting{parent: step, guard: step, server: step.server, depth: step.depth + 1}),
		keys:  keys,
	}
}
