package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// ReadsWithoutFallback reports whether some read of name is not inside the left
// operand of a ??, so that evaluation can fail if that value is missing.
func (t *Template) ReadsWithoutFallback(name string) bool {
	return slices.ContainsFunc(t.expressions(), func(e *Expr) bool {
		reads := map[ast.Node]bool{}
		excuse := func(node ast.Node) { delete(reads, node) }
		eachNode(e.tree, func(node ast.Node) {
			switch n := node.(type) {
			case *ast.IdentifierNode:
				if n.Value == name {
					reads[n] = true
				}
			case *ast.BinaryNode:
				// The name itself is never missing, so a ?? right after it protects no field.
				_, isBare := n.Left.(*ast.IdentifierNode)
				if n.Operator == "??" && !isBare && len(reads) > 0 {
					eachNode(n.Left, excuse)
				}
			case *ast.VariableDeclaratorNode:
				// Inside the let, the name means something else.
				if n.Name == name {
					eachNode(n.Expr, excuse)
				}
			}
		})
		return len(reads) > 0
	})
}

// eachNode visits a syntax tree, children before their parent.
func eachNode(root ast.Node, visit func(ast.Node)) { ast.Walk(&root, nodeVisitor(visit)) }

type nodeVisitor func(ast.Node)

func (v nodeVisitor) Visit(node *ast.Node) { v(*node) }
