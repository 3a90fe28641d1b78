package schemas

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nmcp/internal/expression"
)

// Profile says what a server does not say of its own tools.
type Profile struct {
	name, text string
	matches    string
	notes      string
	identity   *stateRule
	// stateless and trustAnnotations are nil where the profile does not say.
	stateless, trustAnnotations *bool
	tools                       map[string]rules
	// parts are the files of a built-in profile.
	parts []savedProfile
}

// rules are a profile's keys for one tool. A key that is not given is nil.
type rules struct {
	effect                                  *effect
	readIf, failedIf, truncatedIf, refuseIf *expression.Expr
	says                                    *expression.Template
	input, output                           *Schema
	notes                                   string
	state                                   *stateRule
	// undo is empty, but not nil, where a profile says that there is none.
	undo []callRule
	// related are further reads that the undo needs; forbid says which calls are never sent.
	related []relatedRule
	forbid  []forbidRule
	// readsSite is set if the undo depends on the site file.
	readsSite bool
	// arguments are all that the tool had when a built-in profile was written.
	arguments []string
	// argumentsUsed are the names that the tool's expressions read from args.
	argumentsUsed []string
}

type effect struct {
	write bool
	why   string
}

type stateRule struct {
	// names are those that its expressions see, and so an undo's too.
	names          types
	forEach        *expression.Expr
	read           callRule
	value, becomes *expression.Expr
	// absentIf tells from the read's error that the target does not exist.
	absentIf  *expression.Expr
	tolerance float64
	// within is how long a write may take to show, or zero for the default.
	within time.Duration
	// skipUnchanged is set if a write that would leave the value as it is does nothing else either.
	skipUnchanged bool
	show          *showRule
}

type callRule struct {
	condition *expression.Expr
	tool      string
	with      lateTemplate
	// arguments are the names that with gives.
	arguments []string
	// untilBack is a part of the state's read that must be back at its original value before the undo goes on.
	untilBack *expression.Expr
	// refresh has the server fetch that part afresh.
	refresh           *callRule
	refreshOptionalIf *expression.Expr
}

type relatedRule struct {
	name string
	read callRule
}

type forbidRule struct {
	// final is set if the call itself is at fault, so that trying it again cannot help.
	final     bool
	condition *expression.Expr
	reason    *expression.Template
	// seesState is set if it reads what only a state gives.
	seesState bool
}

// lateTemplate builds a template once the server's schema is known, since the schema decides the types of its literals.
type lateTemplate func(*Schema) *expression.Template

func (p *Profile) rulesFor(tool string) rules {
	key, found := p.keyFor(tool)
	if !found {
		return rules{}
	}
	return p.tools[key]
}

func (p *Profile) describes(tool string) bool {
	_, found := p.keyFor(tool)
	return found
}

// keyFor is the tool's own name, or else the longest pattern that it fits.
func (p *Profile) keyFor(tool string) (key string, found bool) {
	if p == nil {
		return "", false
	}
	if _, named := p.tools[tool]; named {
		return tool, true
	}
	for pattern := range p.tools {
		if namesTool(pattern, tool) && len(pattern) > len(key) {
			key = pattern
		}
	}
	return key, key != ""
}

// namesTool reports whether a key under `tools` stands for a tool. A * at its end stands for any text.
func namesTool(key, tool string) bool {
	prefix, isPattern := strings.CutSuffix(key, "*")
	return key == tool || isPattern && strings.HasPrefix(tool, prefix)
}

// over lays a user's rules over the built-in ones, key by key.
func (r rules) over(base rules) rules {
	if r.effect == nil {
		// read_if is part of the effect: a user's `effect: write` leaves no call ungated.
		r.effect, r.readIf = base.effect, base.readIf
	}
	r.failedIf = cmp.Or(r.failedIf, base.failedIf)
	r.truncatedIf = cmp.Or(r.truncatedIf, base.truncatedIf)
	r.says, r.notes = cmp.Or(r.says, base.says), cmp.Or(r.notes, base.notes)
	// Input schemas add up, so that bounding a value does not make it optional again.
	r.input, r.output = base.input.with(r.input), cmp.Or(r.output, base.output)
	r.state, r.refuseIf = cmp.Or(r.state, base.state), cmp.Or(r.refuseIf, base.refuseIf)
	if r.undo == nil {
		r.undo = base.undo
	}
	if r.related == nil {
		r.related = base.related
	}
	// Like input schemas, these add up, so that forbidding one thing allows no other.
	r.forbid = slices.Concat(base.forbid, r.forbid)
	r.readsSite = r.readsSite || base.readsSite
	if r.effect == nil && (r.state != nil || r.undo != nil) {
		r.effect = &effect{write: true, why: "your profile says what it changes"}
	}
	return r
}
