// Package approvals decides whether a write may be sent: what policy says of
// it, and whether a grant covers that very call.
package approvals

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"nmcp/internal/expression"
)

// Action is what policy does with a write.
type Action string

// The actions.
const (
	Ask   Action = "ask"
	Allow Action = "allow"
	Deny  Action = "deny"
)

// Rule applies its action to the writes that it matches.
type Rule struct {
	Match  *expression.Expr
	Action Action
	Reason string
}

// Policy is an ordered list of rules.
type Policy []Rule

// Subject is what a policy rule can see of a write.
type Subject struct {
	Server, Tool string
	Args         map[string]any
	Temporary    bool
	// Writes counts the run's writes, with this one.
	Writes int
	// Now is zero in a preview of a write that comes later.
	Now time.Time
}

// Ruling is policy's answer for one write.
type Ruling struct {
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
}

// Judge applies the first rule that matches. A rule that cannot be evaluated
// denies; with no match, a person is asked.
func (p Policy) Judge(write Subject) Ruling {
	if len(p) == 0 {
		return Ruling{Action: Ask}
	}
	env := expression.Env{Now: write.Now, Names: map[string]any{
		"server": write.Server, "tool": write.Tool, "args": write.Args,
		"temporary": write.Temporary, "writes": write.Writes,
	}}
	for i, rule := range p {
		matches, err := rule.Match.Bool(env)
		switch {
		case errors.Is(err, expression.ErrLater):
			return Ruling{Ask, fmt.Sprintf("policy rule %d is judged when the arguments are known", i+1)}
		case err != nil:
			return Ruling{Deny, fmt.Sprintf("policy rule %d cannot be evaluated: %v", i+1, err)}
		case matches:
			return Ruling{rule.Action, cmp.Or(rule.Reason, fmt.Sprintf("policy rule %d", i+1))}
		}
	}
	return Ruling{Action: Ask}
}
