package temporal

import (
	"context"
	"fmt"
	"slices"

	"nmcp/approvals"
	"nmcp/internal/backend"
	"nmcp/internal/expression"
)

// The policy of a person's machine travels with what that person asks for, and the worker applies it beside its own.

// judge gives policy's answer for a write.
type judge = func(approvals.Subject) approvals.Ruling

// policySuffix makes a name that an older worker does not know.
const policySuffix = "+policy"

// nameFor is the name under which work with those rules is asked for.
// An older worker would ignore the rules, so it must fail to take the work.
func nameFor(name string, rules []backend.Rule) string {
	if len(rules) == 0 {
		return name
	}
	return name + policySuffix
}

type rulesKey struct{}

// withRules is for a worker that acts for a person. It passes on that person's rules, since its own are only for its site.
func withRules(ctx context.Context, rules []backend.Rule) context.Context {
	return context.WithValue(ctx, rulesKey{}, rules)
}

// rules is the policy to send to a worker.
func (c *Client) rules(ctx context.Context) ([]backend.Rule, error) {
	rules, passedOn := ctx.Value(rulesKey{}).([]backend.Rule)
	if passedOn {
		return rules, nil
	}
	settings, err := c.Config()
	if err != nil {
		return nil, err
	}
	for _, rule := range settings.Policy {
		rules = append(rules, backend.Rule{Match: rule.Match.String(), Action: approvals.Action(rule.Action), Reason: rule.Reason})
	}
	return rules, nil
}

// strictness lists the actions from the loosest to the strictest.
var strictness = []approvals.Action{approvals.Allow, approvals.Ask, approvals.Deny}

// judgeByBoth gives the stricter of a worker's ruling and that of the rules that came with the request.
func judgeByBoth(worker judge, rules []backend.Rule) judge {
	if len(rules) == 0 {
		return worker
	}
	requester := compileRules(rules)
	return func(write approvals.Subject) approvals.Ruling {
		own, sent := worker(write), requester(write)
		// A ruling has a reason only if a rule gave it.
		isStricter := slices.Index(strictness, sent.Action) > slices.Index(strictness, own.Action)
		explainsMore := sent.Action == own.Action && own.Reason == ""
		if sent.Reason != "" && (isStricter || explainsMore) {
			sent.Reason += " (in the requester's config)"
			return sent
		}
		if own.Reason != "" {
			own.Reason += " (in the worker's config)"
		}
		return own
	}
}

// compileRules denies every write if this version cannot read one of the rules.
func compileRules(rules []backend.Rule) judge {
	var policy approvals.Policy
	for i, rule := range rules {
		match, err := expression.Compile(rule.Match)
		if err == nil && !slices.Contains(strictness, rule.Action) {
			err = fmt.Errorf("unknown action %q", rule.Action)
		}
		if err != nil {
			denial := approvals.Ruling{Action: approvals.Deny, Reason: fmt.Sprintf("policy rule %d cannot be evaluated: %v", i+1, err)}
			return func(approvals.Subject) approvals.Ruling { return denial }
		}
		policy = append(policy, approvals.Rule{Match: match, Action: rule.Action, Reason: rule.Reason})
	}
	return policy.Judge
}
