package steps

import (
	"slices"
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
// writes reads site at all, and whether any such read in a plan has no ?? to fall back on.
func (p *Plan) Site() (read, needed bool) {
	// The names in such inputs are looked up in the site.
	read = slices.ContainsFunc(p.Inputs, func(input Input) bool { return input.Format != "" })
	note := func(t *expression.Template) {
		if slices.ContainsFunc(t.Paths(), func(path []string) bool { return path[0] == "site" }) {
			read = true
			needed = needed || t.ReadsWithoutFallback("site")
		}
	}
	for _, f := range p.tree.files {
		if f == nil {
			continue
		}
		for _, compiled := range f.exprs {
			note(expression.Of(compiled))
		}
		for _, compiled := range f.texts {
			note(compiled)
		}
	}
	p.tree.eachStep(func(step *Step) {
		if step.MayWrite && step.Call != nil && step.Call.Tool.UndoReadsSite() {
			read = true
		}
	})
	return read, needed
}
