package web

import (
	"cmp"
	"slices"
	"strings"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// box is a step in the diagram of a plan.
type box struct {
	Kind, Title, ID string
	// Notes say when and how it runs.
	Notes []string
	// Write is how long the step's write lasts, or empty for a step that makes none.
	Write string
	// Line is 0 inside a used playbook, which is not in the editor.
	Line  int
	Guard []box
	Inner []box
	// Folded is set on a used playbook.
	Folded, WritesInside bool
}

// diagram draws each used playbook once, since they may recurse.
type diagram struct {
	drawn map[*steps.Plan]bool
	used  bool
}

func diagramOf(plan *steps.Plan) []box {
	if plan == nil {
		return nil
	}
	return diagram{drawn: map[*steps.Plan]bool{plan: true}}.boxes(plan.Body.Steps)
}

func (d diagram) boxes(list []*steps.Step) (boxes []box) {
	for _, step := range list {
		b := d.box(step)
		b.ID = step.ID
		if !d.used {
			b.Line = step.Line
		}
		b.Notes = notesOn(step)
		if step.Guard != nil {
			b.Guard = d.boxes(step.Guard.Steps)
		}
		boxes = append(boxes, b)
	}
	return boxes
}

func (d diagram) box(step *steps.Step) box {
	name := constant(step.Name)
	switch step.Kind {
	case steps.KindCall:
		if step.MayWrite {
			return box{Kind: "write", Title: step.Call.Tool.Name, Write: lifeOf(step.Call)}
		}
		return box{Kind: "read", Title: step.Call.Tool.Name}
	case steps.KindUse:
		b := box{Kind: "use", Title: cmp.Or(step.Use.Plan.Name, name), Folded: true, WritesInside: step.MayWrite}
		if !d.drawn[step.Use.Plan] {
			d.drawn[step.Use.Plan], d.used = true, true
			b.Inner = d.boxes(step.Use.Plan.Body.Steps)
		}
		return b
	case steps.KindBlock:
		if step.Loop != nil {
			return box{Kind: "for each", Title: step.Loop.As, Inner: d.boxes(step.Block.Steps)}
		}
		return box{Kind: "block", Title: name, Inner: d.boxes(step.Block.Steps)}
	case steps.KindWait:
		return box{Kind: "wait", Title: constant(step.Wait)}
	case steps.KindAsk:
		return box{Kind: "ask", Title: cmp.Or(constant(step.Ask.Text), name)}
	case steps.KindCheck:
		return box{Kind: "check", Title: cmp.Or(name, step.Check.Pass.String())}
	case steps.KindRequire:
		return box{Kind: "require", Title: cmp.Or(name, step.Require.Holds.String())}
	case steps.KindLet:
		var names []string
		for _, binding := range step.Let {
			names = append(names, binding.Name)
		}
		return box{Kind: "let", Title: strings.Join(names, ", ")}
	}
	return box{Kind: string(step.Kind), Title: name}
}

func lifeOf(call *steps.Call) string {
	switch {
	case call.Temporary:
		return "temporary"
	case call.Undo != nil || call.Tool.HasUndo():
		return "permanent"
	}
	return "cannot be undone"
}

func notesOn(step *steps.Step) (notes []string) {
	if step.If != nil {
		notes = append(notes, "if "+step.If.String())
	}
	if step.Loop != nil {
		if items := cmp.Or(constant(step.Loop.Items), sources(step.Loop.Items)); items != "" {
			notes = append(notes, "from "+items)
		}
	}
	if step.Poll != nil && step.Poll.Until != nil {
		notes = append(notes, "until "+step.Poll.Until.String())
	}
	return notes
}

// constant is a template's text, or empty if that is only known when the plan runs.
func constant(t *expression.Template) string {
	if t == nil {
		return ""
	}
	if v, known := t.Constant(); known {
		return value.Text(v)
	}
	return ""
}

// sources names what a template reads.
func sources(t *expression.Template) string {
	var paths []string
	for _, path := range t.Paths() {
		if name := strings.Join(path, "."); !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return strings.Join(paths, ", ")
}
