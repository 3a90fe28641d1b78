// Package steps is the plan language: it parses a plan with its positions,
// checks it against the tools' schemas, and hands the engine a tree of steps.
package steps

import (
	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
)

// Limits of the language.
const (
	MaxDepth = 32
	MaxItems = 100_000
)

// Source is the text of a plan and the name that diagnostics call it by.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Plan is a parsed plan or playbook. Its tools are bound by Check.
type Plan struct {
	Name        string
	Description string
	Inputs      []Input
	Body        Block

	tree *tree
	file *file
	// named and letBy find a step or variable that is out of scope, to say where it is.
	named, letBy map[string]*Step
	mayWrite     bool
	outputType   expression.Type
	inputAt      map[string]int
	secrets      map[string]bool
	// inputsFaulty is set if the inputs could not all be read, so that none is reported as unknown.
	inputsFaulty bool
}

// Input is a value that a plan is given when it starts.
type Input struct {
	Name        string
	Description string
	Schema      *schemas.Schema
	Default     any
	HasDefault  bool
	// SecretEnv names the environment variable of a secret input.
	SecretEnv string
	// Table is set by format: table.
	Table bool
	// Format is one of DeclareFormats, or "". Among narrows the names that it takes, in words that the format defines.
	Format string
	Among  []string
	// RequiredUnless names an input that may be given in place of this one.
	RequiredUnless string

	at     *yaml.Node
	secret bool
	// unreadable is set if a fault in the declaration has been reported.
	unreadable bool
}

// Block is a list of steps and what it gives back.
type Block struct {
	Steps   []*Step
	Outputs []Binding
}

// Binding is one entry of a mapping whose order matters.
type Binding struct {
	Name  string
	Value *expression.Template

	entry yamldoc.Entry
}

// Step is one step of a plan. Of Call, Let, Block, Use, Wait, Ask, Check and
// Require, only the one that Kind names is set. A key that the plan leaves out is nil.
type Step struct {
	// Kind is empty only in a plan that has errors.
	Kind Kind
	ID   string
	// Key is the step's part of an address: its ID, or else its kind and a
	// digest of its content, numbered if an earlier step in the list is identical.
	Key string
	// Fingerprint changes when what the step does is edited. It leaves out the
	// name, finding, comments, layout, nested steps, and the keys that only say how the
	// step runs, such as timeout and parallel.
	Fingerprint     string
	Line            int
	Name            *expression.Template
	If              *expression.Expr
	ContinueOnError bool

	Call    *Call
	Let     []Binding
	Block   *Block
	Use     *Use
	Wait    *expression.Template
	Ask     *Ask
	Check   *Check
	Require *Require

	Loop    *Loop                // with Block
	Guard   *Guard               // with Block or Use
	Poll    *Poll                // with Call, Block or Use
	Timeout *expression.Template // with Call, Block, Use or Ask

	// OutputsOnly is set on a block of reads whose steps the run does not record.
	OutputsOnly bool
	// MayWrite is set if the step, or any step in it, can call a write.
	MayWrite bool
	// MayAskModel is set if the step, or any step in it, is a question for a model.
	MayAskModel bool

	syntax
}

// Call is a call to an MCP tool.
type Call struct {
	Tool *schemas.Tool
	// With holds the arguments, its literals read with the tool's schema in hand.
	With    []Binding
	Retry   *Retry
	Returns *schemas.Schema
	// Temporary marks a write that is restored when the block named by Until
	// ends, or the nearest one if Until is empty.
	Temporary bool
	Until     string
	Undo      *Undo
	Within    map[string]*Bound
	// FromModel is set on a write to which a model's answer can give a value that Within does not bound.
	FromModel bool

	retryKeys fields
	// args are the literal arguments, with value.Later for each expression.
	args map[string]any
	// withinFaulty is set if within has a fault, and so may have been meant for any argument.
	withinFaulty bool
}

// Bound is the JSON Schema of a within entry, whose values may be expressions.
type Bound = expression.Template

// Undo is a call that replaces the profile's undo. It also sees args, result, before and found.
type Undo struct {
	Tool *schemas.Tool
	With []Binding

	keys fields
}

// Retry says how often a failed call is tried again.
type Retry struct {
	Times *expression.Template
	Every *expression.Template
}

// Poll repeats a read until a condition holds.
type Poll struct {
	Every   *expression.Template
	Timeout *expression.Template
	Until   *expression.Expr

	keys fields
}

// Loop runs a block once for each item.
type Loop struct {
	Items       *expression.Template
	As          string
	Key         *expression.Expr
	Parallel    *expression.Template
	Stagger     *expression.Template
	MaxFailures *expression.Template // a count, or "all"
	Waves       *expression.Template // a list of counts and percentages
}

// Guard is a list of reads and requirements that watches over a block.
type Guard struct {
	Every *expression.Template
	Steps []*Step

	keys fields
}

// Use runs another playbook as a block. Plans that recurse form a cycle.
type Use struct {
	Plan *Plan
	With []Binding
}

// Ask puts a question to a person or, with ByModel, to the configured model.
type Ask struct {
	Text    *expression.Template
	Answer  *schemas.Schema
	ByModel bool
	// Unit and Plausible, which may be nil, describe a number that a person measures.
	Unit, Plausible *expression.Template
	// Optional lets a person skip the question.
	Optional bool
}

// Check records a verdict.
type Check struct {
	Pass         *expression.Expr
	Inconclusive *expression.Expr
	Marginal     *expression.Expr
	Finding      Finding
	Evidence     []Binding
}

// Require ends a block, the nearest unless Ends names one, if Holds is false.
type Require struct {
	Holds   *expression.Expr
	Else    string
	Finding *expression.Template
	// Reason is Finding, if the plan gives none.
	Reason *expression.Template
	Ends   string
}

// Walk visits each step, then the steps of its guard, then those of its block.
// It does not enter the playbooks that they use.
func Walk(list []*Step, visit func(*Step)) {
	for _, step := range list {
		visit(step)
		if step.Guard != nil {
			Walk(step.Guard.Steps, visit)
		}
		if step.Block != nil {
			Walk(step.Block.Steps, visit)
		}
	}
}
