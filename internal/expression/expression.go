// Package expression is the language of conditions and of ${{ }} in plans,
// profiles and policy. expr-lang parses, compiles and runs it; this package
// patches the syntax tree in between, so that evaluation is pure, bounded and
// exact, and what is missing never passes for a value.
package expression

import (
	"slices"
	"strings"
	"time"
)

// Env is what an expression can see.
type Env struct {
	// Names is the scope, in package value's representation. It is never changed.
	Names map[string]any
	// Now is the value of now(). Zero means that it is known later.
	Now time.Time
	// NoLater promises that Names holds no value.Later, which spares a search
	// through each list or object that is handed to a function.
	NoLater bool
	// Stop, once closed, ends an evaluation with ErrLimit. It may be nil.
	Stop <-chan struct{}
}

// Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	*program
	source string
	offset int // characters of the source given that precede the program's text
}

// Compile reads an expression, with or without ${{ }} around it. The error
// is a *Diagnostic. Names and functions are looked up by Check and Eval.
func Compile(source string) (*Expr, error) {
	if !strings.Contains(source, opener) {
		return compileAt(source, source, 0)
	}
	template, err := Text(source)
	if err != nil {
		return nil, err
	}
	if template.form != formExpression {
		return nil, &Diagnostic{
			Code:    codeHalfText,
			Message: "this is text with ${{ }} in it, not one expression",
			Hint:    "leave out the ${{ }}, or put one pair around the whole expression",
		}
	}
	return &Expr{program: template.expr.program, source: source, offset: template.expr.offset}, nil
}

func compileAt(source, text string, offset int) (*Expr, error) {
	compiled, fault := cachedProgram(text)
	if fault != nil {
		fault.Offset += offset
		return nil, fault
	}
	return &Expr{program: compiled, source: source, offset: offset}, nil
}

// String returns the source.
func (e *Expr) String() string { return e.source }

// Eval returns the value, which shares nothing with env.
func (e *Expr) Eval(env Env) (any, error) {
	ev := begin(env)
	defer ev.end()
	return ev.run(e.program)
}

// Bool evaluates a condition. Null is missing, and any other non-boolean an error.
func (e *Expr) Bool(env Env) (bool, error) {
	result, err := e.Eval(env)
	if err != nil {
		return false, err
	}
	return truth(e.tree, result)
}

// Paths lists what the expression reads, each as a name and the fields that
// follow it up to the first computed index. A call of now() is {"now()"}.
func (e *Expr) Paths() [][]string { return distinct(e.paths) }

func distinct(paths [][]string) [][]string {
	var kept [][]string
	seen := map[string]bool{}
	for _, path := range paths {
		if key := strings.Join(path, "\x00"); !seen[key] {
			seen[key] = true
			kept = append(kept, slices.Clone(path))
		}
	}
	return kept
}
