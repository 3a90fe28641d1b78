package steps

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/schemas"
)

var scalarTypes = []string{"string", "number", "boolean"}

// typeCache holds what the type checks of a plan and the plans that it uses share.
type typeCache struct {
	outputs  map[*Plan]expression.Type
	ofSchema map[*schemas.Schema]expression.Type
}

// checker checks the expressions of one plan against what is in scope.
type checker struct {
	*typeCache
	*file
	current *Plan
}

// plan checks a plan once and gives the type of its outputs, which is any while it is being checked.
func (t *typeCache) plan(plan *Plan) expression.Type {
	if _, begun := t.outputs[plan]; !begun {
		t.outputs[plan] = expression.AnyType
		t.outputs[plan] = checker{t, plan.file, plan}.block(&plan.Body, view{scope: topScope()})
	}
	return t.outputs[plan]
}

func (t *typeCache) typeOf(schema *schemas.Schema) expression.Type {
	if _, done := t.ofSchema[schema]; !done && schema != nil {
		t.ofSchema[schema] = expression.TypeOf(schema.Document())
	}
	return t.ofSchema[schema]
}

func (c checker) block(block *Block, in view) expression.Type {
	in = c.steps(block.Steps, in)
	outputs := map[string]expression.Type{}
	for _, output := range block.Outputs {
		outputs[output.Name] = c.value(output.entry.Value, nil, in)
	}
	return expression.ObjectType(outputs)
}

// steps checks a list in a scope of its own, and gives the view from its end.
func (c checker) steps(list []*Step, outer view) view {
	inner := &scope{parent: outer.scope, steps: map[string]stepType{}, vars: map[string]variable{}}
	for _, step := range list {
		if found := c.step(step, view{scope: inner, step: step}); step.ID != "" {
			inner.steps[step.ID] = found
		}
	}
	return view{scope: inner, step: outer.step}
}

func (c checker) step(step *Step, in view) stepType {
	keys := step.keys
	if step.item != "" {
		in = in.with(step.item, expression.AnyType)
	}
	c.freeText(keys.node("name"), in)
	c.condition(keys, "if", in)
	if step.Poll != nil {
		c.amount(step.Poll.keys, "every", anyDuration, in)
		c.amount(step.Poll.keys, "timeout", anyDuration, in)
	}
	item := in
	if step.Loop != nil {
		item = c.loop(step, in)
	}
	c.amount(keys, "timeout", anyDuration, item)
	if guard := step.Guard; guard != nil {
		c.amount(guard.keys, "every", anyDuration, item)
		c.steps(guard.Steps, item)
	}
	result := c.body(step, item)
	if step.Poll != nil {
		c.condition(step.Poll.keys, "until", in.with("result", result).with("samples", samplesOf(result)))
	}
	return stepTypeOf(step, result)
}

func samplesOf(result expression.Type) expression.Type {
	return expression.ListType(expression.ObjectType(map[string]expression.Type{"at": expression.StringType, "result": result}))
}

// polling adds samples to the view of what a poll repeats.
func polling(step *Step, result expression.Type, in view) view {
	if step.Poll == nil && !slices.Contains(step.badKeys, "poll") {
		return in
	}
	return in.with("samples", samplesOf(result))
}

// body checks what belongs to a step's kind, and gives the type of its result.
func (c checker) body(step *Step, in view) expression.Type {
	keys := step.keys
	switch step.Kind {
	case KindCall:
		return c.call(step, in)
	case KindLet:
		c.let(step, in)
	case KindBlock:
		return c.block(step.Block, polling(step, expression.AnyType, in))
	case KindUse:
		return c.use(step, in)
	case KindWait:
		c.amount(keys, "wait", anyDuration, in)
	case KindAsk:
		c.freeText(keys.node("ask"), in)
		c.freeText(keys.node("unit"), in)
		if keys.has("plausible") {
			c.value(keys.node("plausible"), nil, in)
		}
		return c.typeOf(step.Ask.Answer)
	case KindCheck:
		for _, key := range []string{"check", "inconclusive", "marginal"} {
			c.condition(keys, key, in)
		}
		c.finding(keys.node("finding"), in)
		for _, fact := range step.Check.Evidence {
			c.value(fact.entry.Value, nil, in)
		}
		return expression.StringType
	case KindRequire:
		c.condition(keys, "require", in)
		c.freeText(keys.node("finding"), in)
		c.freeText(keys.node("reason"), in)
	}
	return expression.AnyType
}

func (c checker) call(step *Step, in view) expression.Type {
	call := step.Call
	result := c.typeOf(call.Returns)
	if !step.keys.has("returns") && call.Tool != nil {
		result = c.typeOf(call.Tool.Output)
	}
	c.amount(call.retryKeys, "times", retryCount, in)
	c.amount(call.retryKeys, "every", anyDuration, in)
	args := c.arguments(call.With, argumentOf(call.Tool), polling(step, result, in))
	for _, bound := range c.Entries(step.keys.node("within"), "within") {
		c.value(bound.Value, boundForm(bound.Value, argumentOf(call.Tool)(bound.Key.Value)), in)
	}
	if call.Undo != nil {
		in = in.with("args", args).with("result", result)
		if hasState(call) {
			in = in.with("before", expression.AnyType).with("found", expression.AnyType)
		}
		c.arguments(call.Undo.With, argumentOf(call.Undo.Tool), in)
	}
	return result
}

// hasState reports whether the old value could be read before this write.
func hasState(call *Call) bool {
	if call.Tool == nil {
		return true
	}
	probes, err := call.Tool.Probes(call.args)
	return len(probes) > 0 || err != nil
}

func argumentOf(tool *schemas.Tool) func(string) *schemas.Schema {
	return func(name string) *schemas.Schema {
		if tool == nil {
			return nil
		}
		return tool.Input.Property(name)
	}
}

func (c checker) arguments(with []Binding, wanted func(string) *schemas.Schema, in view) expression.Type {
	in.inArguments, in.mayOmit = true, true
	given := map[string]expression.Type{}
	for _, argument := range with {
		schema := wanted(argument.Name)
		given[argument.Name] = c.value(argument.entry.Value, schema, in)
		if schema.Types() != nil {
			given[argument.Name] = expression.AnyType
		}
	}
	return expression.ObjectType(given)
}

func (c checker) use(step *Step, in view) expression.Type {
	used, result := step.Use.Plan, expression.AnyType
	if used != nil {
		result = c.plan(used)
	}
	c.arguments(step.Use.With, func(name string) *schemas.Schema {
		if used == nil || used.input(name) == nil {
			return nil
		}
		return used.input(name).Schema
	}, polling(step, result, in))
	return result
}

func (c checker) let(step *Step, in view) {
	for _, binding := range step.Let {
		is := c.value(binding.entry.Value, nil, in)
		if earlier, taken := in.variable(binding.Name); taken {
			c.Errorf(binding.entry.Key, "reassigned", "use a new name; choose between values with c ? a : b, and total over a loop through its outputs",
				"vars.%s is already named on line %d, and never changes", binding.Name, earlier.line)
			continue
		}
		in.block().vars[binding.Name] = variable{is, binding.entry.Key.Line}
	}
}

// loop checks a loop's own keys, and gives the view from inside an item.
func (c checker) loop(step *Step, in view) view {
	keys, n := step.keys, step.keys.node("for_each")
	list := c.expression(n, in)
	if n != nil && n.Kind == yaml.SequenceNode {
		list = c.value(n, nil, in)
	}
	if !list.Fits([]string{"array"}) {
		c.Errorf(n, "type-mismatch", listHint(n, list), "for_each needs a list, and this is %s", list)
		list = expression.AnyType
	}
	c.amount(keys, "parallel", parallelCount, in)
	c.amount(keys, "stagger", anyDuration, in)
	c.amount(keys, "max_failures", failureCount, in)
	c.amount(keys, "waves", waveList, in)
	item := in.with(step.Loop.As, list.Element())
	item.scope.isItem = true
	hint := fmt.Sprintf(`name a field that tells the items apart and does not change between runs, as in "key: %s.%s"`, step.Loop.As, keyField(list.Element()))
	if key := c.expression(keys.node("key"), item); !key.Fits(scalarTypes) {
		c.Errorf(keys.node("key"), "type-mismatch", hint, "key must be text, a number or a boolean, and this is %s", key)
	}
	if step.MayWrite && !keys.has("key") && len(step.badKeys) == 0 && (!list.Element().Fits(scalarTypes) || hasComposite(n)) {
		c.Errorf(keys["for_each"].Key, "missing-loop-key", hint, "this loop writes and its items are not scalars, so it needs a key")
	}
	return item
}

func hasComposite(list *yaml.Node) bool {
	return list != nil && list.Kind == yaml.SequenceNode &&
		slices.ContainsFunc(list.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode })
}

func keyField(item expression.Type) string {
	for _, name := range []string{"ord", "id", "path", "name"} {
		if field, could := item.Field(name); could && !field.Fits([]string{"object"}) {
			return name
		}
	}
	return "FIELD"
}

func listHint(n *yaml.Node, given expression.Type) string {
	source := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(n.Value), "${{"), "}}"))
	switch {
	case given.Fits([]string{"object"}):
		return fmt.Sprintf("name the field that holds the list, as in %s.FIELD", source)
	case given.Fits([]string{"number"}):
		return "to count, write 1.." + source
	}
	return "write an expression that gives a list, or a YAML list"
}

func (c checker) condition(keys fields, key string, in view) {
	n := keys.node(key)
	if is := c.expression(n, in); !is.Fits([]string{"boolean"}) {
		c.Errorf(n, "not-boolean", `compare it with something, as in len(rows) > 0 or status == "ok"`, "%s must be true or false, and this is %s", key, is)
	}
}

func (c checker) amount(keys fields, key string, kind amount, in view) {
	n := keys.node(key)
	if n == nil {
		return
	}
	if is := c.value(n, nil, in); hasExpression(n) && !is.Fits(kind.types) {
		hint := kind.hint
		if kind.code == anyDuration.code {
			hint = "put the unit after the braces, as in ${{ inputs.minutes }}m"
		}
		c.Errorf(n, kind.code, hint, "%s cannot be of type %s", key, is)
	}
}

func (c checker) freeText(n *yaml.Node, in view) {
	if n != nil && n.Kind == yaml.ScalarNode && !isEmpty(n) {
		c.value(n, nil, in)
	}
}

// expression checks a scalar whose braces are optional.
func (c checker) expression(n *yaml.Node, in view) expression.Type {
	if c.exprs[n] == nil {
		return expression.AnyType
	}
	return c.resolve(n, expression.Of(c.exprs[n]), in)
}

// value checks each scalar of a value, and gives the type of the whole.
func (c checker) value(n *yaml.Node, wanted *schemas.Schema, in view) expression.Type {
	switch {
	case c.alreadyReported(n), isEmpty(n):
		return expression.AnyType
	case n.Kind == yaml.MappingNode:
		in.mayOmit = in.inArguments
		object := map[string]expression.Type{}
		for _, entry := range c.Entries(n, "") {
			object[entry.Key.Value] = c.value(entry.Value, wanted.Property(entry.Key.Value), in)
		}
		return expression.ObjectType(object)
	case n.Kind == yaml.SequenceNode:
		in.mayOmit = false
		return c.list(n, wanted.Items(), in)
	}
	c.warnOfLiteral(n, in)
	if !hasExpression(n) {
		literal := c.scalar(n, wanted.Types())
		c.warnOfLeadingZero(n, literal, wanted)
		return expression.TypeOfValue(literal)
	}
	if c.texts[n] == nil {
		return expression.AnyType
	}
	is := c.resolve(n, c.texts[n], in)
	if !is.Fits(wanted.Types()) || !is.Element().Fits(wanted.Items().Types()) {
		c.Errorf(n, "type-mismatch", conversionHint(is, wanted.Types()), "%s is wanted here, and this is %s", c.typeOf(wanted), is)
	}
	return is
}

// pair has the type of a list with items of two types.
var pair, _ = expression.Compile("[a, b]")

// list gives a list the union of its items' types.
func (c checker) list(n *yaml.Node, wanted *schemas.Schema, in view) expression.Type {
	all := expression.ListType(expression.AnyType)
	for i, item := range n.Content {
		is := c.value(item, wanted, in)
		if i == 0 {
			all = expression.ListType(is)
		} else if is != all.Element() {
			all, _ = pair.Check(map[string]expression.Type{"a": all.Element(), "b": is})
		}
	}
	return all
}

func conversionHint(given expression.Type, wanted []string) string {
	wants := func(name string) bool { return slices.Contains(wanted, name) }
	switch {
	case given.Fits([]string{"object"}):
		return "name one of its fields, or write toJSON(...) for text"
	case wants("string") && given.Fits(scalarTypes):
		return "write ${{ string(...) }}"
	case wants("integer") && given.Fits([]string{"string"}):
		return "write ${{ int(number(...)) }}, with no text around the braces"
	case wants("number") && given.Fits([]string{"string"}):
		return "write ${{ number(...) }}, with no text around the braces"
	case given.Fits([]string{"array"}) && !wants("array"):
		return "take one item, as in rows[0], or loop over the list with for_each"
	}
	return "give an expression of the wanted type"
}
