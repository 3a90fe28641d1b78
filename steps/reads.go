package steps

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Reads lists the paths that the step's expressions read, with those of the steps inside it. See expression.Expr.Paths.
func (s *Step) Reads() [][]string { return s.file.pathsIn(s.node) }

// fieldsRead lists the fields of steps.ID that the file's expressions read, with "" if one reads it whole.
// It is for after the file has been parsed.
func (s *Step) fieldsRead() []string {
	f := s.file
	f.indexReads.Do(func() {
		f.stepReads = map[string][]string{}
		for _, path := range f.pathsIn(f.Root) {
			// An empty ID stands for a read of all steps.
			path = append(path, "", "")
			if path[0] == "steps" && !slices.Contains(f.stepReads[path[1]], path[2]) {
				f.stepReads[path[1]] = append(f.stepReads[path[1]], path[2])
			}
		}
	})
	if s.ID == "" {
		return nil
	}
	return slices.Concat(f.stepReads[s.ID], f.stepReads[""])
}

func (f *file) pathsIn(n *yaml.Node) (paths [][]string) {
	if compiled := f.exprs[n]; compiled != nil {
		paths = compiled.Paths()
	}
	if compiled := f.texts[n]; compiled != nil {
		paths = append(paths, compiled.Paths()...)
	}
	if n.Alias != nil {
		return append(paths, f.pathsIn(n.Alias)...)
	}
	for _, child := range n.Content {
		paths = append(paths, f.pathsIn(child)...)
	}
	return paths
}

// SamplesRead reports whether the plan may read a poll's samples, besides its last result.
func (s *Step) SamplesRead() bool {
	return slices.ContainsFunc(s.fieldsRead(), func(field string) bool { return field == "" || field == "samples" })
}

// ResultRead reports whether the plan may read what a call gives.
func (s *Step) ResultRead() bool {
	if s.Poll != nil && s.Poll.Until != nil {
		return true
	}
	return slices.ContainsFunc(s.fieldsRead(), func(field string) bool { return field != "status" && field != "error" })
}

// TextRead reports whether the plan may read the text beside a call's result.
func (s *Step) TextRead() bool {
	return slices.ContainsFunc(s.fieldsRead(), func(field string) bool { return field == "" || field == "text" })
}

// ContentRead reports whether the plan reads the parts of a call's result by name.
func (s *Step) ContentRead() bool { return slices.Contains(s.fieldsRead(), "content") }

// IsOneCall reports whether the plan is a single call and nothing else.
func (p *Plan) IsOneCall() bool {
	if len(p.Body.Steps) != 1 {
		return false
	}
	only := p.Body.Steps[0]
	return only.Call != nil && !only.Call.Temporary && only.Poll == nil
}

// Contains reports whether the step matches, or one inside it or in a playbook that it uses does.
func (s *Step) Contains(match func(*Step) bool) bool { return contains([]*Step{s}, match) }

// Contains reports whether one of the plan's steps matches, or one in a playbook that it uses does.
func (p *Plan) Contains(match func(*Step) bool) bool { return contains(p.Body.Steps, match) }

// contains looks into each playbook once, since one may use itself.
func contains(list []*Step, match func(*Step) bool) bool {
	found := false
	// A playbook that could not be read is nil.
	seen := map[*Plan]bool{nil: true}
	var visit func(*Step)
	visit = func(step *Step) {
		found = found || match(step)
		if step.Use != nil && step.Use.Plan != nil && !seen[step.Use.Plan] {
			seen[step.Use.Plan] = true
			Walk(step.Use.Plan.Body.Steps, visit)
		}
	}
	Walk(list, visit)
	return found
}
