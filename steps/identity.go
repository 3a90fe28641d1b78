package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
)

const keyDigits = 6

var (
	// unfingerprintedKeys say how a step is worded or how it runs, not what it does.
	unfingerprintedKeys = []string{"name", "finding", "on_error", "retry", "timeout", "parallel", "stagger", "waves", "max_failures", "steps"}
	// bareKeys hold an expression whose braces are optional.
	bareKeys = []string{"if", "check", "inconclusive", "marginal", "require", "for_each", "key", "until"}
	padding  = regexp.MustCompile(`(?s)\$\{\{\s*(.*?)\s*\}\}`)
)

// identify sets Key and Fingerprint on the steps of one list. A generated key
// contains a dash, so it cannot collide with an id.
func identify(list []*Step) {
	occurrences := map[string]int{}
	for _, step := range list {
		does := content(step.keys, unfingerprintedKeys)
		if step.Guard != nil {
			does["guard"] = content(step.Guard.keys, []string{"steps"})
		}
		if step.Poll != nil {
			does["poll"] = content(step.Poll.keys, nil)
		}
		step.Fingerprint = value.Digest(string(step.Kind), step.server.name, does)
		step.Key = step.ID
		if step.ID != "" {
			continue
		}
		kind := string(step.Kind)
		if step.Block != nil {
			// A name is often all that tells two blocks apart.
			does["name"] = canonical(step.keys.node("name"))
			kind = "block"
		}
		if step.Loop != nil {
			kind = "loop"
		}
		step.Key = kind + "-" + value.Digest(does)[:keyDigits]
		occurrences[step.Key]++
		if nth := occurrences[step.Key]; nth > 1 {
			step.Key = fmt.Sprintf("%s-%d", step.Key, nth)
		}
	}
}

func content(keys fields, except []string) map[string]any {
	all := map[string]any{}
	for key, entry := range keys {
		switch {
		case slices.Contains(except, key), key == "guard", key == "poll", key == "server":
		case slices.Contains(bareKeys, key) && entry.Value.Kind == yaml.ScalarNode:
			source := strings.TrimSpace(entry.Value.Value)
			if inner, braced := strings.CutPrefix(source, "${{"); braced {
				source = strings.TrimSpace(strings.TrimSuffix(inner, "}}"))
			}
			all[key] = source
		default:
			all[key] = canonical(entry.Value)
		}
	}
	return all
}

// canonical is a value without its layout. A scalar keeps its source text,
// since 010 and 10 differ where a string is wanted.
func canonical(n *yaml.Node) any {
	switch {
	case n == nil:
		return nil
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = canonical(item)
		}
		return list
	case n.Kind == yaml.MappingNode:
		object := make(map[string]any, len(n.Content)/2)
		for pair := range slices.Chunk(n.Content, 2) {
			object[pair[0].Value] = canonical(pair[1])
		}
		return object
	case hasExpression(n):
		return "'" + withoutPadding(n.Value)
	}
	if _, isText := yamldoc.Scalar(n, nil).(string); isText {
		return "'" + n.Value
	}
	return "=" + n.Value
}

func withoutPadding(text string) string { return padding.ReplaceAllString(text, "$${{$1}}") }
