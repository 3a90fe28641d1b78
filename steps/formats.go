package steps

import (
	"fmt"
	"slices"
	"sync/atomic"

	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/value"
)

var declaredFormats atomic.Pointer[[]string]

// DeclareFormats names, for the whole process, the formats of inputs that hold names from a site.
// The language only records them. Whoever starts a run looks the names up.
func DeclareFormats(formats ...string) { declaredFormats.Store(&formats) }

// InputError is a fault in the value of one input.
type InputError struct {
	Input string
	Err   error
}

func (e *InputError) Error() string { return fmt.Sprintf("input %s: %v", e.Input, e.Err) }

func (e *InputError) Unwrap() error { return e.Err }

// Option is a name that an input may take, with a few words that tell it from the others.
type Option struct{ Value, Label string }

// IsSubjectOf reports whether a fault that CheckInputs gave is about this input.
func (i Input) IsSubjectOf(fault diag.Diagnostic) bool {
	return (fault.Code == "missing-input" || fault.Code == "bad-input") && fault.Line == i.at.Line && fault.Column == i.at.Column
}

// format reads a declared format, and what it chooses among.
func (p parser) format(input *Input, keys fields) {
	formats := declaredFormats.Load()
	if formats != nil && keys.has("format") && slices.Contains(*formats, keys.node("format").Value) {
		input.Format = keys.node("format").Value
	}
	among := keys.node("among")
	switch {
	case among == nil:
	case input.Format == "":
		p.Errorf(keys["among"].Key, "invalid-schema", "remove it, or give the input a format that takes names", "among needs a format")
	case among.Kind != yaml.SequenceNode:
		p.Errorf(among, "wrong-type", "write it in brackets", "among must be a list")
	default:
		for _, word := range among.Content {
			input.Among = append(input.Among, p.String(word, "among"))
		}
	}
}

// checkAlternatives makes sure that each required_unless names another input, and that both may be left out.
func (p parser) checkAlternatives() {
	for _, input := range p.plan.Inputs {
		other := p.plan.input(input.RequiredUnless)
		switch {
		case input.RequiredUnless == "":
		case other == nil || other.Name == input.Name:
			p.Errorf(input.at, "unknown-input", diag.Suggest(input.RequiredUnless, p.plan.inputNames()), "required_unless names no other input")
		case !input.HasDefault || !other.HasDefault:
			p.Errorf(input.at, "invalid-schema", "give each an empty default", "%s and %s each need a default, since either may be left out", input.Name, other.Name)
		}
	}
}

// checkAlternative fails unless just one of an input and its alternative differs from its default.
func (p *Plan) checkAlternative(input Input, inputs map[string]any) []inputError {
	other := p.input(input.RequiredUnless)
	if other == nil {
		return nil
	}
	isSet := func(i Input) bool { return value.JSON(inputs[i.Name]) != value.JSON(i.Default) }
	switch {
	case isSet(input) && isSet(*other):
		return []inputError{{input.at, "bad-input", "leave one out", fmt.Sprintf("the inputs %s and %s cannot both be given", input.Name, other.Name)}}
	case !isSet(input) && !isSet(*other):
		return []inputError{{input.at, "missing-input", input.howToGive(), fmt.Sprintf("the input %s is required, unless %s is given", input.Name, other.Name)}}
	}
	return nil
}
