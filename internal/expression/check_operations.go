package expression

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

func (c *checker) unary(n *ast.UnaryNode) Type {
	if isNot(n.Operator) {
		c.condition(n.Node)
		return BoolType
	}
	operand := c.check(n.Node)
	c.want(n.Node, operand, kindNumber|kindDuration, "what follows "+n.Operator)
	return operand.only(kindNumber | kindDuration)
}

func (c *checker) binary(n *ast.BinaryNode) Type {
	switch n.Operator {
	case "&&", "and", "||", "or":
		c.condition(n.Left)
		c.condition(n.Right)
		return BoolType
	case "??":
		left, right := c.check(n.Left), c.check(n.Right)
		if left.kinds() == kindNull {
			return right
		}
		return union(left.only(^kindNull), right)
	}
	earlier := len(c.faults)
	left, right := c.check(n.Left), c.check(n.Right)
	if len(c.faults) > earlier && c.hyphenated(n, earlier) {
		return AnyType
	}
	result := c.operands(n, n.Operator, left, right)
	switch n.Operator {
	case "..":
		return ListType(IntType)
	case "matches":
		c.literal(n.Right, parsedBy(compilePattern))
	case "in":
		if right.kinds()&^kindNull == kindList {
			c.operands(n, "==", left, right.element)
		}
	case "+", "-", "*", "%":
		if left.kinds() == kindInt && right.kinds() == kindInt {
			return IntType
		}
	}
	return result
}

// operands applies the rules of symbol, which is n's operator or the one that it implies.
func (c *checker) operands(n *ast.BinaryNode, symbol string, left, right Type) Type {
	op := operators[symbol]
	// Anything may be compared with null, which a schema seldom admits to.
	if op.nullRight && (left.kinds() == kindNull || right.kinds() == kindNull) {
		return BoolType
	}
	var result kind
	for _, r := range op.rules {
		if left.may(r.left) && right.may(r.right) {
			result |= r.result
		}
	}
	if result != 0 {
		return scalar(result)
	}
	a, b := left.kinds(), right.kinds()
	phrase := func(node ast.Node, k kind) string {
		if k == kindAny {
			return excerpt(node)
		}
		return fmt.Sprintf("%s (%s)", excerpt(node), k.phrase())
	}
	if symbol != n.Operator {
		return c.fault(n, codeTypeMismatch, operandHint(symbol, a, b), "%s is never in %s, where each item is %s", phrase(n.Left, a), excerpt(n.Right), b.phrase())
	}
	return c.fault(n, codeTypeMismatch, operandHint(symbol, a, b), "%s does not apply to %s and %s", symbol, phrase(n.Left, a), phrase(n.Right, b))
}

var (
	fieldBeforeHyphen = regexp.MustCompile(`\.([\pL_][\pL\d_]*)$`)
	hyphenatedTail    = regexp.MustCompile(`^(-[\pL\d_]+)+`)
)

// hyphenated replaces the faults that steps.my-step raises as a subtraction with one that says so.
func (c *checker) hyphenated(n *ast.BinaryNode, earlier int) bool {
	const reach = 200
	at := n.Location().From
	if n.Operator != "-" || at >= len(c.text) {
		return false
	}
	head := fieldBeforeHyphen.FindStringSubmatch(string(c.text[max(0, at-reach):at]))
	tail := hyphenatedTail.FindString(string(c.text[at:min(len(c.text), at+reach)]))
	if head == nil || tail == "" {
		return false
	}
	start, end := at-len([]rune(head[1])), at+len([]rune(tail))
	inName := func(f Diagnostic) bool {
		return f.Offset >= start && f.Offset < end && (f.Code == codeUnknownName || f.Code == codeUnknownField)
	}
	if !slices.ContainsFunc(c.faults[earlier:], inName) {
		return false
	}
	name := head[1] + tail
	c.hyphenatedUntil = end
	c.faults = append(c.faults[:earlier+len(slices.DeleteFunc(c.faults[earlier:], inName))], Diagnostic{
		Offset: start, Code: codeUnknownField,
		Message: fmt.Sprintf("%s is read as a subtraction", name),
		Hint: fmt.Sprintf("a step's id has no hyphens, so name it %s; a field that has one is written [%q]",
			strings.ReplaceAll(name, "-", "_"), name),
	})
	return true
}

// literal tries a parameter's parser on an argument that is written out.
func (c *checker) literal(node ast.Node, parse func(string) (any, error)) (any, bool) {
	text, ok := node.(*ast.StringNode)
	if !ok || parse == nil {
		return nil, false
	}
	parsed, err := parse(text.Value)
	if err != nil {
		fault := &Diagnostic{Message: oneLine(err.Error(), 200)}
		errors.As(err, &fault)
		c.fault(node, codeInvalidLiteral, fault.Hint, "%s", fault.Message)
	}
	return parsed, err == nil
}

func (c *checker) call(call call) Type {
	if kind, ok := loops[call.name]; ok {
		return c.loop(call, kind)
	}
	args := c.each(call.args)
	f := currentLanguage().functions[call.name]
	if fault := call.fault(f); fault != nil {
		c.faults = append(c.faults, *fault)
		return AnyType
	}
	var named []unit
	for i, node := range call.args {
		p := f.param(i)
		if !args[i].may(p.accepted()) {
			c.want(node, args[i], p.kinds, "the argument of "+call.name+"()")
			args[i] = AnyType
		}
		if item := args[i].Element(); p.items != 0 && args[i].kinds()&^kindNull == kindList && !item.may(p.items) {
			c.fault(node, codeTypeMismatch, itemHint(node, item), "%s() cannot take %s, where each item is %s", call.name, excerpt(node), item.kinds().phrase())
		}
		if parsed, ok := c.literal(node, p.parse); ok {
			if u, isUnit := parsed.(unit); isUnit {
				named = append(named, u)
			}
		}
	}
	if len(named) == 2 {
		if err := named[0].convertsTo(named[1]); err != nil {
			c.fault(call.args[2], codeInvalidLiteral, "", "%v", err)
		}
	}
	return f.result(args)
}

func itemHint(list ast.Node, item Type) string {
	switch {
	case item.may(kindString):
		return fmt.Sprintf("read each with number(): map(%s, number(#))", excerpt(list))
	case item.may(kindObject):
		return fmt.Sprintf("pick a field first: map(%s, .FIELD)", excerpt(list))
	}
	return ""
}

func (c *checker) loop(call call, kind loop) Type {
	list := c.check(call.args[0])
	c.want(call.args[0], list, kindList, "the first argument of "+call.name+"()")
	for _, node := range call.afterPredicate() {
		c.check(node)
		if call.name == "sortBy" {
			c.literal(node, anOrder.parse)
		}
	}
	c.items = append(c.items, list.Element())
	body := c.check(call.predicate())
	c.items = c.items[:len(c.items)-1]
	c.want(call.predicate(), body, kind.wants, "the value of each item in "+call.name+"()")
	return kind.result(list.Element(), body)
}
