package config

import (
	_ "embed"
	"errors"
	"slices"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/expression"
)

// StarterPolicy is a commented policy section for stations, to be copied into a config.
//
//go:embed starter-policy.yaml
var StarterPolicy string

// Rule is one rule of the policy. Action is deny, ask or allow.
type Rule struct {
	Match          *expression.Expr
	Action, Reason string
}

var (
	actions    = []string{"deny", "ask", "allow"}
	matchScope = map[string]expression.Type{
		"server":    expression.StringType,
		"tool":      expression.StringType,
		"args":      expression.MapType(expression.AnyType),
		"temporary": expression.BoolType,
		"writes":    expression.IntType,
	}
)

func (l *loader) readPolicy(n *yaml.Node) (rules []Rule) {
	for _, item := range l.List(n, "policy") {
		fields := l.Mapping(item, "a policy rule", "match", "action", "reason")
		if fields == nil {
			continue
		}
		for _, key := range []string{"match", "action"} {
			// A key that is unknown has been reported, and is likely the missing one.
			if fields[key] == nil && 2*len(fields) == len(item.Content) {
				l.Errorf(item, "missing-key", "a rule has match: CONDITION and action: deny, ask or allow", "this rule has no %s", key)
			}
		}
		rules = append(rules, Rule{l.readMatch(fields["match"]), l.readAction(fields["action"]), l.String(fields["reason"], "reason")})
	}
	return rules
}

func (l *loader) readAction(n *yaml.Node) string {
	action := l.String(n, "action")
	if n != nil && n.Kind == yaml.ScalarNode && !slices.Contains(actions, action) {
		l.Errorf(n, "bad-value", diag.Suggest(action, actions), "unknown action %q", action)
	}
	return action
}

func (l *loader) readMatch(n *yaml.Node) *expression.Expr {
	source := l.String(n, "match")
	if n == nil || n.Kind != yaml.ScalarNode {
		return nil
	}
	report := func(fault expression.Diagnostic) {
		l.Errorf(l.Within(n, fault.Offset), fault.Code, fault.Hint, "%s", fault.Message)
	}
	match, err := expression.Compile(source)
	if err != nil {
		fault, ok := errors.AsType[*expression.Diagnostic](err)
		if !ok {
			fault = &expression.Diagnostic{Code: "bad-value", Message: err.Error()}
		}
		report(*fault)
		return nil
	}
	kind, diags := match.Check(matchScope)
	for _, fault := range diags {
		report(fault)
	}
	if !kind.Fits([]string{"boolean"}) {
		l.Errorf(n, "wrong-type", `compare it with something, as in tool == "nmcp.station.restart"`, "match must be true or false, not %s", kind)
	}
	return match
}
