package playtest

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/engine"
	"nmcp/internal/diag"
)

// Invalid stands for the status of a run that never began, because its plan or inputs were refused.
const Invalid engine.Status = "invalid"

// others is the key of the rule for the subjects that no other rule names.
const others = "others"

// Expectation is what should come of a run.
type Expectation struct {
	line   int
	status engine.Status
	// failure is a part of the run's error.
	failure  string
	verdicts []verdictRule
	rest     verdictRule
	checks   []checkRule
	outputs  *shape
	// count is for the number of writes, unless writes lists them.
	count     *shape
	writes    []writeRule
	untouched []verdictRule
	approvals *shape
}

type verdictRule struct {
	// line is 0 for a rule that the test does not state.
	line    int
	subject pattern
	allowed []engine.Verdict
}

type checkRule struct {
	verdictRule
	name     pattern
	finding  pattern
	reason   string
	evidence *shape
}

type writeRule struct {
	line          int
	tool, subject pattern
	with          *shape
}

func usualExpectation(line int) Expectation {
	return Expectation{line: line, status: engine.Done, rest: verdictRule{allowed: []engine.Verdict{engine.Pass, engine.Skipped}}}
}

// expectation reads what node says, and takes the rest from e.
func (r reader) expectation(node *yaml.Node, what string, e Expectation) Expectation {
	fields := r.Mapping(node, what, "status", "error", "verdicts", "checks", "outputs", "writes", "untouched", "approvals")
	for key, node := range fields {
		switch key {
		case "status":
			e.line, e.status = node.Line, oneOf(r, node, "status", []engine.Status{engine.Done, engine.Failed, engine.AwaitingAnswer,
				engine.AwaitingApproval, engine.InDoubt, engine.NeedsAttention, Invalid})
		case "error":
			e.failure = r.String(node, key)
		case "verdicts":
			e.verdicts, e.rest = r.verdictRules(node)
		case "checks":
			e.checks = r.checkRules(node)
		case "outputs":
			e.outputs = r.shape(node)
		case "writes":
			e.count, e.writes = r.writeRules(node)
		case "untouched":
			e.untouched = nil
			for _, item := range r.List(node, key) {
				e.untouched = append(e.untouched, verdictRule{line: item.Line, subject: r.pattern(item, "a subject")})
			}
		case "approvals":
			e.approvals = r.count(node, key)
		}
	}
	return e
}

func oneOf[T ~string](r reader, node *yaml.Node, what string, choices []T) T {
	word := r.String(node, what)
	if word != "" && !slices.Contains(choices, T(word)) {
		r.Errorf(node, "bad-value", diag.Suggest(word, words(choices)), "there is no %s %q", what, word)
	}
	return T(word)
}

func words[T ~string](list []T) (texts []string) {
	for _, word := range list {
		texts = append(texts, string(word))
	}
	return texts
}

// count reads a number, or a condition on one.
func (r reader) count(node *yaml.Node, what string) *shape {
	if !strings.Contains(node.Value, "${{") {
		r.Int(node, what)
	}
	return r.shape(node)
}

// allowed reads a verdict, a list of them, or any.
func (r reader) allowed(node *yaml.Node) (verdicts []engine.Verdict) {
	if node == nil || node.Value == "any" {
		return engine.Verdicts()
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		verdicts = append(verdicts, oneOf(r, item, "verdict", engine.Verdicts()))
	}
	return verdicts
}

func (r reader) verdictRules(node *yaml.Node) (rules []verdictRule, rest verdictRule) {
	rest = usualExpectation(0).rest
	for _, entry := range r.Entries(node, "verdicts") {
		rule := verdictRule{entry.Key.Line, newPattern(entry.Key.Value), r.allowed(entry.Value)}
		if entry.Key.Value == others {
			rest = rule
		} else {
			rules = append(rules, rule)
		}
	}
	return rules, rest
}

func (r reader) checkRules(node *yaml.Node) (rules []checkRule) {
	for _, item := range r.List(node, "checks") {
		fields := r.Mapping(item, "a check", "name", "subject", "verdict", "finding", "reason", "evidence")
		rules = append(rules, checkRule{
			verdictRule: verdictRule{item.Line, r.pattern(fields["subject"], "subject"), r.allowed(fields["verdict"])},
			name:        r.pattern(r.required(item, fields, "name", "a check"), "name"),
			finding:     r.pattern(fields["finding"], "finding"),
			reason:      r.String(fields["reason"], "reason"), evidence: r.shape(fields["evidence"]),
		})
	}
	return rules
}

func (r reader) writeRules(node *yaml.Node) (*shape, []writeRule) {
	if node.Kind != yaml.SequenceNode {
		return r.count(node, "writes"), nil
	}
	rules := []writeRule{}
	for _, item := range node.Content {
		fields := r.Mapping(item, "a write", "tool", "subject", "with")
		rules = append(rules, writeRule{item.Line, r.pattern(r.required(item, fields, "tool", "a write"), "tool"),
			r.pattern(fields["subject"], "subject"), r.shape(fields["with"])})
	}
	return nil, rules
}
