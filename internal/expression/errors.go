package expression

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"nmcp/internal/value"

	"github.com/expr-lang/expr/ast"
)

// The kinds of failure that callers tell apart with errors.Is.
var (
	ErrMissing = errors.New("missing")
	ErrLater   = errors.New("known later")
	ErrLimit   = errors.New("past a limit")
)

const (
	codeSyntax          = "expression-syntax"
	codeHalfText        = "half-text"
	codeUnknownName     = "unknown-name"
	codeUnknownField    = "unknown-field"
	codeUnknownFunction = "unknown-function"
	codeArgumentCount   = "argument-count"
	codeInvalidLiteral  = "invalid-literal"
	codeTypeMismatch    = "type-mismatch"
)

// Diagnostic is a mistake that is found without evaluating: bad syntax, an unknown name or a wrong type.
type Diagnostic struct {
	// Offset counts characters into the source that was given.
	Offset              int
	Code, Message, Hint string
}

func (f *Diagnostic) Error() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + "; " + f.Hint
}

// evalError is an error in one part of an expression. The part is printed only
// on demand, since ?? discards most of what is missing.
type evalError struct {
	at     ast.Node
	kind   error // ErrMissing, ErrLater, ErrLimit or nil
	reason string
	null   ast.Node // the part that is there, but is null
}

// Reason is why an expression failed, without the part of it that did.
func Reason(err error) string {
	if failed, ok := errors.AsType[*evalError](err); ok && failed.reason != "" {
		return failed.reason
	}
	return err.Error()
}

func (f *evalError) Unwrap() error { return f.kind }

func (f *evalError) Error() string {
	switch {
	case f.at == nil:
		return f.reason
	case f.null == f.at:
		return excerpt(f.at) + " is null, so a value is missing"
	case f.null != nil:
		return fmt.Sprintf("%s is missing: %s is null", excerpt(f.at), excerpt(f.null))
	case !errors.Is(f.kind, ErrMissing) && !errors.Is(f.kind, ErrLater):
		return excerpt(f.at) + ": " + f.reason
	case f.reason == "":
		return fmt.Sprintf("%s is %v", excerpt(f.at), f.kind)
	}
	return fmt.Sprintf("%s is %v: %s", excerpt(f.at), f.kind, f.reason)
}

// Missingf is the error of a function that has no value to give. A ?? recovers from it.
func Missingf(format string, args ...any) error {
	return &evalError{kind: ErrMissing, reason: fmt.Sprintf(format, args...)}
}

func nullAt(node ast.Node) error { return &evalError{at: node, kind: ErrMissing, null: node} }

// locate ties err to the part of the expression that raised it.
func locate(node ast.Node, err error) *evalError {
	var placed *evalError
	if !errors.As(err, &placed) {
		placed = &evalError{reason: oneLine(err.Error(), 300)}
	}
	if placed.at == nil {
		placed.at = node
	}
	return placed
}

func excerpt(node ast.Node) string { return oneLine(node.String(), 120) }

func oneLine(text string, longest int) string {
	return strings.Join(strings.Fields(value.Shorten(text, longest)), " ")
}

func quote(text string) string { return strconv.Quote(value.Shorten(text, 60)) }

// Describe names a value in a message.
func Describe(v any) string {
	if text, ok := v.(string); ok {
		return "the text " + quote(text)
	}
	return kindOf(v).phrase()
}
