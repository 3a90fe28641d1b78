package steps

import (
	"slices"
	"strings"
	"sync/atomic"

	"nmcp/internal/expression"
)

var declaredSite atomic.Pointer[func() expression.Type]

// DeclareSite gives the type of `site` for the whole process. Until it is
// called, a plan may read any field of site. typeOf is called on each check.
func DeclareSite(typeOf func() expression.Type) { declaredSite.Store(&typeOf) }

func siteType() expression.Type {
	if typeOf := declaredSite.Load(); typeOf != nil {
		return (*typeOf)()
	}
	return expression.AnyType
}

// Site reports whether a checked plan, one that it uses or the undo of one of its
// writes reads site at all, and whether a plan does so without a ?? to fall back on.
func (p *Plan) Site() (read, needed bool) {
	note := func(paths [][]string, source string) {
		if slices.ContainsFunc(paths, func(path []string) bool { return path[0] == "site" }) {
			read, needed = true, needed || !strings.Contains(source, "??")
		}
	}
	for _, f := range p.tree.files {
		if f == nil {
			continue
		}
		for node, compiled := range f.exprs {
			if compiled != nil {
				note(compiled.Paths(), node.Value)
			}
		}
		for node, compiled := range f.texts {
			if compiled != nil {
				note(compiled.Paths(), node.Value)
			}
		}
	}
	p.tree.eachStep(func(step *Step) {
		if step.MayWrite && step.Call != nil && step.Call.Tool.UndoReadsSite() {
			read = true
		}
	})
	return read, needed
}
