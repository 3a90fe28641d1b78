package steps

import (
	"slices"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/value"
)

const defaultItem = "item"

// reserved are the names that a loop item cannot take: those in scope somewhere, and expr's own words.
var reserved = []string{
	"inputs", "vars", "steps", "site", "run", "result", "samples", "args", "before", "found",
	"true", "false", "nil", "null", "not", "and", "or", "in", "let", "if", "else", "matches", "contains", "startsWith", "endsWith",
}

func (p parser) loop(keys fields) *Loop {
	if !keys.has("for_each") {
		return nil
	}
	return &Loop{
		Items:       p.items(keys),
		As:          p.itemName(keys),
		Key:         p.expr(keys.node("key"), "key"),
		Parallel:    p.amount(keys, "parallel", parallelCount),
		Stagger:     p.amount(keys, "stagger", anyDuration),
		MaxFailures: p.amount(keys, "max_failures", failureCount),
		Waves:       p.amount(keys, "waves", waveList),
	}
}

func (p parser) itemName(keys fields) string {
	name := p.name(keys.node("as"), "the item's name")
	if slices.Contains(reserved, name) {
		p.Errorf(keys.node("as"), "bad-name", "choose another, such as each_"+name, "%q already has a meaning in expressions", name)
	}
	if name == "" {
		return defaultItem
	}
	return name
}

func (p parser) items(keys fields) *expression.Template {
	n := keys.node("for_each")
	if n.Kind != yaml.SequenceNode {
		if list := p.expr(n, "for_each"); list != nil {
			return expression.Of(list)
		}
		return nil
	}
	if len(n.Content) > MaxItems {
		p.Errorf(n, "too-many-items", "split the work over several runs", "a loop has at most %d items, and this has %d", MaxItems, len(n.Content))
		delete(keys, "for_each")
		return nil
	}
	list, _ := p.data(n, nil).([]any)
	if !keys.has("key") {
		p.refuseDuplicates(n, list)
	}
	return template(list)
}

func (p parser) refuseDuplicates(n *yaml.Node, list []any) {
	seen := map[string]bool{}
	for i, item := range list {
		if n.Content[i].Kind != yaml.ScalarNode || value.HasLater(literals(item)) {
			continue
		}
		key := value.Text(item)
		if seen[key] {
			p.Errorf(n.Content[i], "duplicate-item", `a scalar is its own key; to repeat a value, loop over items like {n: 1, value: 50} with "key: item.n"`,
				"the item %s is in the list twice", value.JSON(item))
		}
		seen[key] = true
	}
}
