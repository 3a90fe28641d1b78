package steps

import (
	"gopkg.in/yaml.v3"

	"nmcp/internal/diag"
	"nmcp/internal/yamldoc"
)

// Loader finds the playbook that a use step names. ref is as written, and from
// is the Source.Name of the plan that says it. One file should always get one name.
type Loader func(ref, from string) (Source, error)

// tree is a plan and all that it uses.
type tree struct {
	load   Loader
	loaded map[reference]loaded
	files  map[Source]*file
	parsed map[instance]*Plan
	plans  []*Plan
	// unreadable holds the faults of files that are not YAML.
	unreadable diag.List
	tooDeep    bool
}

type reference struct{ ref, from string }

type loaded struct {
	file *file
	err  error
}

// instance is a file and the server that it inherits. A playbook is parsed once for each such server.
type instance struct {
	file   *file
	server string
}

// serverRef is the server that a step names or inherits, and where that was written.
type serverRef struct {
	name string
	file *file
	at   *yaml.Node
}

// Parse reads a plan and the playbooks that it uses. The plan is non-nil
// whenever anything could be read, so that Check can add its faults.
func Parse(source Source, load Loader) (*Plan, diag.List) {
	t := &tree{load: load, loaded: map[reference]loaded{}, files: map[Source]*file{}, parsed: map[instance]*Plan{}}
	f := t.open(source)
	if f == nil {
		return nil, t.diagnostics()
	}
	plan := t.parse(f, serverRef{}, 0)
	return plan, t.diagnostics()
}

func (t *tree) open(source Source) *file {
	f, opened := t.files[source]
	if !opened {
		var faults diag.List
		f, faults = openFile(source)
		t.files[source] = f
		t.unreadable = append(t.unreadable, faults...)
	}
	return f
}

func (t *tree) diagnostics() diag.List {
	all := append(diag.List(nil), t.unreadable...)
	for _, f := range t.files {
		if f != nil {
			all = append(all, f.Diagnostics()...)
		}
	}
	return all.Sorted()
}

// parser reads one plan.
type parser struct {
	*file
	plan *Plan
}

// nesting is where a list of steps stands.
type nesting struct {
	parent *Step
	// guard is set on the steps of a guard, at any depth.
	guard  *Step
	server serverRef
	depth  int
}

func (t *tree) parse(f *file, server serverRef, depth int) *Plan {
	if plan := t.parsed[instance{f, server.name}]; plan != nil {
		return plan
	}
	plan := &Plan{tree: t, file: f, named: map[string]*Step{}, letBy: map[string]*Step{}, secrets: map[string]bool{}}
	t.parsed[instance{f, server.name}] = plan
	t.plans = append(t.plans, plan)
	parser{f, plan}.top(nesting{server: server, depth: depth})
	return plan
}

func (p parser) top(in nesting) {
	const hint = `a plan has "steps:", with a list of steps under it`
	if p.Root.Kind == yaml.SequenceNode {
		p.Errorf(p.Root, "wrong-type", `put "steps:" above the list`, "a plan must be a mapping, not a list")
		p.plan.Body.Steps = p.steps(p.Root, in)
		return
	}
	if yamldoc.IsNull(p.Root) {
		p.Errorf(p.Root, "missing-key", hint, "the plan is empty")
		return
	}
	keys, complete := p.mapping(p.Root, planForm, hint)
	if n := keys.node("version"); n != nil && yamldoc.Scalar(n, nil) != 1 {
		p.Errorf(n, "unknown-version", `write "version: 1", without quotes; a plan for a later version needs a newer nmcp`, "this nmcp reads plans of version 1")
	}
	p.plan.Name = p.word(keys.node("name"), "the plan's name")
	p.plan.Description = p.String(keys.node("description"), "description")
	p.plan.inputsFaulty = !complete && !keys.has("inputs")
	p.inputs(keys.node("inputs"))
	in.server = p.server(keys, in.server)
	if !keys.has("steps") && complete {
		p.Errorf(p.Root, "missing-key", hint, "the plan has no steps")
	}
	p.plan.Body = p.block(keys, in)
}

func (p parser) server(keys fields, inherited serverRef) serverRef {
	if name := p.word(keys.node("server"), "server"); name != "" {
		return serverRef{name, p.file, keys.node("server")}
	}
	return inherited
}

func (p parser) block(keys fields, in nesting) Block {
	return Block{Steps: p.steps(keys.node("steps"), in), Outputs: p.bindings(keys.node("outputs"), "outputs")}
}

func (p parser) steps(n *yaml.Node, in nesting) []*Step {
	if n == nil || p.refuseDepth(n, in.depth) {
		return nil
	}
	if yamldoc.IsNull(n) || n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
		p.Errorf(n, "empty-value", `list at least one step, indented under it and starting with "- "`, "steps is empty")
	}
	var list []*Step
	ids := map[string]*Step{}
	for _, item := range p.List(n, "steps") {
		step := p.step(item, in)
		if step == nil {
			continue
		}
		list = append(list, step)
		if duplicate := ids[step.ID]; duplicate != nil {
			p.Errorf(step.keys.node("id"), "duplicate-id", "give each step of a block its own id", "the id %q is already taken, on line %d", step.ID, duplicate.Line)
		} else if step.ID != "" {
			ids[step.ID] = step
		}
	}
	identify(list)
	return list
}

func (p parser) refuseDepth(at *yaml.Node, depth int) bool {
	if depth <= MaxDepth {
		return false
	}
	p.plan.tree.tooDeep = true
	p.Errorf(at, "too-deep", "flatten the blocks", "blocks and playbooks are nested more than %d levels deep", MaxDepth)
	return true
}

// used is the plan that a use step names, or nil if it cannot be read.
func (p parser) used(n *yaml.Node, in nesting) *Plan {
	const hint = "name a playbook that nmcp playbooks lists, or a file as ./name.yaml; a tool is called with call, not use"
	t, ref := p.plan.tree, p.word(n, "use")
	// Once too deep, load nothing more: a loader may give ever new names.
	if ref == "" || t.tooDeep {
		return nil
	}
	if t.load == nil {
		p.Errorf(n, "unknown-playbook", "write its steps out as a block", "cannot use %q: no playbooks are available here", ref)
		return nil
	}
	found, tried := t.loaded[reference{ref, p.source.Name}]
	if !tried {
		source, err := t.load(ref, p.source.Name)
		found.err = err
		if err == nil {
			found.file = t.open(source)
		}
		t.loaded[reference{ref, p.source.Name}] = found
	}
	if found.err != nil {
		p.Errorf(n, "unknown-playbook", hint, "cannot use %q: %v", ref, found.err)
	}
	if found.file == nil {
		return nil
	}
	return t.parse(found.file, in.server, in.depth)
}
