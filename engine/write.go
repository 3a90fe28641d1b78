package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nmcp/approvals"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// proposal is a write being prepared, for sending or for a preview.
type proposal struct {
	*task
	*approvals.Write
	tool *schemas.Tool
	// owner is the block that restores a temporary write.
	owner *frame
	// outside says how an argument breaks its within bounds, if one does.
	outside error
	// found holds what has been read for each change; unread, why one has no old value.
	found  []schemas.Found
	unread error
	// locked lists the targets that it has claimed.
	locked []string
}

func (t *task) write(args map[string]any) (*End, *exit) {
	if t.ledger != t.m.state && t.sight == nil {
		return t.fail(errors.New("these arguments make the call a write, which a guard or poll cannot send"))
	}
	p, err := t.propose(args)
	if err != nil {
		return t.fail(err)
	}
	if t.sight != nil {
		return p.foresee()
	}
	// What an earlier text of the plan did here was not a write.
	t.recall("")
	patience, err := t.patience()
	if err != nil {
		return t.fail(err)
	}
	for attempt := 0; ; attempt++ {
		end, stop, unsent := p.attempt(patience)
		if !unsent || !patience.declared || attempt >= patience.retries {
			return end, stop
		}
		if stop := t.sleep(t.m.after(patience.every)); stop != nil {
			return nil, stop
		}
		if p, err = t.propose(args); err != nil {
			return t.fail(err)
		}
	}
}

// propose describes the write as far as that takes no call.
func (t *task) propose(args map[string]any) (*proposal, error) {
	call := t.step.Call
	p := &proposal{task: t, tool: call.Tool, Write: &approvals.Write{
		Step: t.at, Server: call.Tool.Server.Name, Tool: call.Tool.Name, Args: args,
		Says: call.Tool.Says(args), Temporary: call.Temporary, OwnUndo: call.Undo != nil,
	}}
	if r := t.ledger.records[t.at]; r != nil {
		p.Partly = r.partly
	}
	if call.Temporary {
		p.owner = t.enclosing(call.Until)
		p.Scope = p.owner.address
	}
	if err := p.bound(); err != nil {
		return nil, err
	}
	probes, err := call.Tool.Probes(args)
	if err != nil && !errors.Is(err, expression.ErrLater) {
		return nil, fmt.Errorf("the profile's state: %w", err)
	}
	for _, probe := range probes {
		p.Changes = append(p.Changes, approvals.Change{Probe: &probe, Target: p.target(probe.Target())})
	}
	if len(p.Changes) == 0 {
		p.Changes = []approvals.Change{{UndoLater: err != nil && (p.OwnUndo || p.tool.HasUndo())}}
	}
	p.found = make([]schemas.Found, len(p.Changes))
	return p, nil
}

// target names something on the write's server, the same way in every run.
func (p *proposal) target(what any) string {
	return value.Digest(p.m.config.Servers[p.Server], what)
}

// bound evaluates within, and notes an argument that lies outside it.
func (p *proposal) bound() error {
	within := map[string]any{}
	for _, binding := range p.step.Call.With {
		template := p.step.Call.Within[binding.Name]
		if template == nil {
			continue
		}
		document, err := orLater(template.Eval(p.env))
		within[binding.Name] = document
		if err == nil && !value.HasLater(document) {
			err = p.checkBound(binding.Name, document)
		}
		if err != nil {
			return fmt.Errorf("within: %s: %w", binding.Name, err)
		}
	}
	if len(within) > 0 && p.outside == nil {
		p.Within = within
	}
	return nil
}

func (p *proposal) checkBound(name string, document any) error {
	key := value.JSON(document)
	schema := p.m.bounds[key]
	if schema == nil {
		var err error
		if schema, err = schemas.Compile(document); err != nil {
			return err
		}
		p.m.bounds[key] = schema
	}
	if v := p.Args[name]; !value.HasLater(v) {
		what := fmt.Sprintf("%s is %s, outside its bounds", name, value.JSON(v))
		p.outside = errors.Join(p.outside, violated(what, schema.Validate(v)))
	}
	return nil
}

// attempt takes the write through its checks and sends it once. It also
// reports whether the server refused it unsent.
func (p *proposal) attempt(patience patience) (end *End, stop *exit, unsent bool) {
	if p.judge(); p.Ruling.Action == approvals.Deny {
		return nil, p.denied(), false
	}
	p.awaitGuards()
	defer p.unlock()
	if stop := p.inspect(); stop != nil {
		return p.skippedBy(stop), stop, false
	}
	p.awaitGuards()
	// Nothing from here to the intent waits, so policy and the grant are judged on what is sent.
	if stop := p.stopping(); stop != nil {
		return nil, stop, false
	}
	if p.judge(); p.Ruling.Action == approvals.Deny {
		return nil, p.denied(), false
	}
	p.digest()
	grant, whyNot := p.authority()
	if grant == nil {
		p.begin(Start{})
		p.m.gates[p.at] = whyNot
		return nil, &exit{status: AwaitingApproval}, false
	}
	if p.Temporary && p.owner.haltsForAnswer() {
		return nil, &exit{status: AwaitingAnswer}, false
	}
	return p.send(grant, patience)
}

func (p *proposal) skippedBy(stop *exit) *End {
	if stop.check == nil || stop.check.Step != p.at {
		return nil
	}
	return &End{Status: StepSkipped}
}

func (p *proposal) denied() *exit {
	return failure(p.at, fmt.Errorf("%s is denied: %s", p.tool.Name, p.Ruling.Reason))
}

// judge asks policy about the write, and about an undo that the plan supplies.
func (p *proposal) judge() {
	if p.m.state.Pinned.ReadOnly {
		p.Ruling = approvals.Ruling{Action: approvals.Deny, Reason: "the run was started with --read-only"}
		return
	}
	subject := approvals.Subject{Server: p.Server, Tool: p.Tool, Args: p.Args,
		Temporary: p.Temporary && !p.OwnUndo, Writes: p.ledger.writes + 1}
	if p.sight == nil || !p.tainted {
		subject.Now = p.m.now
	}
	p.Ruling = p.m.config.Judge(subject)
	for _, change := range p.Changes {
		if !p.OwnUndo || len(change.Undo) == 0 || p.Ruling.Action == approvals.Deny {
			continue
		}
		subject.Tool, subject.Args = change.Undo[0].Tool, change.Undo[0].Args
		switch ruling := p.m.config.Judge(subject); ruling.Action {
		case approvals.Deny:
			p.Ruling = approvals.Ruling{Action: approvals.Deny, Reason: "its undo is denied: " + ruling.Reason}
		case approvals.Ask:
			// A rule that allows a write does not allow whatever a plan attaches to it.
			p.Ruling = ruling
		}
	}
	if p.m.state.Pinned.Confirm && p.Ruling.Action == approvals.Allow {
		p.Ruling = approvals.Ruling{Action: approvals.Ask}
	}
}

// inspect makes sure that nobody else holds the targets, reads their old
// values and works out the undo.
func (p *proposal) inspect() *exit {
	if stop := p.claim(); stop != nil {
		return stop
	}
	for i := range p.Changes {
		if !p.readBefore(i) {
			return p.stopping()
		}
		if stop := p.readForUndo(i); stop != nil {
			return stop
		}
	}
	if p.Temporary && p.unread != nil {
		return failure(p.at, p.unreadable())
	}
	if stop := p.refusal(func(target string) bool { return len(p.ledger.holds.byTarget[target]) > 0 }); stop != nil {
		return stop
	}
	if err := p.forbidden(); err != nil {
		return failure(p.at, err)
	}
	if err := p.resolveUndo(); err != nil {
		return failure(p.at, err)
	}
	if p.Temporary && p.Changes[0].Probe == nil {
		// With no state to name the target, the way back names it.
		p.Changes[0].Target = p.target(p.Changes[0].Undo)
		return p.claim()
	}
	return nil
}

func (p *proposal) unreadable() error {
	return fmt.Errorf("not sent, because the value to restore could not be read: %w", p.unread)
}

// readBefore reads the old value of one change. It reports false if the run stopped first.
func (p *proposal) readBefore(i int) bool {
	change := &p.Changes[i]
	if change.Probe == nil {
		return true
	}
	reading, ok := p.m.probe(Call{Step: p.at, Server: p.Server}, change.Probe, p.stopped)
	change.Before, p.found[i].Result = reading.value, reading.found
	p.unread = errors.Join(p.unread, reading.err)
	return ok
}

// forbidden applies the profile's forbid. What that cannot judge is not sent either.
func (p *proposal) forbidden() error {
	for i, change := range p.Changes {
		reason, err := p.tool.Forbids(p.Args, change.Probe, p.known(i))
		switch {
		case errors.Is(err, expression.ErrLater):
		case err != nil:
			return fmt.Errorf("not sent, because the profile could not tell that it is safe: %w", cmp.Or(p.unread, err))
		case reason != "":
			return errors.New("not sent, because " + reason)
		}
	}
	return nil
}

// known is what the profile's expressions see of one change.
func (p *proposal) known(i int) schemas.Found {
	found := p.found[i]
	found.Site = p.m.state.Pinned.Site
	switch before := p.Changes[i].Before; {
	case before.Set:
		found.Before = before.Value
	case value.HasLater(found.Result):
		found.Before = value.Later{}
	}
	return found
}

// refusal applies refuse_if to a temporary write, on targets that are not ours already.
func (p *proposal) refusal(held func(target string) bool) *exit {
	for i, change := range p.Changes {
		if !p.Temporary || !change.Before.Set || held(change.Target) {
			continue
		}
		refused, err := p.tool.Refuses(*change.Probe, p.found[i].Result)
		if err != nil && !errors.Is(err, expression.ErrLater) {
			return failure(p.at, fmt.Errorf("not sent, because the profile's refuse_if could not be judged: %w", err))
		}
		if refused {
			reason := "refused, because someone else has it under their control"
			return p.endBlock(p.owner, p.Says+": "+reason, &Check{Step: p.at, Subject: p.subject, Name: p.Says,
				Verdict: Skipped, Reason: reason, Evidence: value.Object{"found": change.Before.Value}})
		}
	}
	return nil
}

// resolveUndo works out the way back for each change. Only a temporary write must have one.
func (p *proposal) resolveUndo() error {
	for i := range p.Changes {
		change := &p.Changes[i]
		if change.UndoLater {
			continue
		}
		undo, err := p.undoFor(change, p.known(i))
		switch {
		case errors.Is(err, expression.ErrLater):
			change.UndoLater = true
		case err != nil && (p.Temporary || p.OwnUndo):
			return fmt.Errorf("not sent, because its undo could not be worked out: %w", err)
		case p.Temporary && len(undo.Calls) == 0:
			return errors.New("not sent, because it is temporary and there is no way to undo it")
		}
		change.Undo, change.Stages = undo.Calls, undo.Stages
	}
	return nil
}

func (p *proposal) undoFor(change *approvals.Change, found schemas.Found) (schemas.Undo, error) {
	names := map[string]any{"args": map[string]any(p.Args)}
	switch {
	case change.Before.Set, value.HasLater(found.Result):
		names["before"], names["found"] = found.Before, found.Result
	case change.Probe != nil && !p.OwnUndo:
		return schemas.Undo{}, nil
	}
	if !p.OwnUndo {
		return p.tool.Undo(p.Args, change.Probe, found)
	}
	undo := p.step.Call.Undo
	args, err := evaluate(undo.With, with(p.env, names), (*expression.Template).Eval)
	if err == nil {
		err = checkArguments(undo.Tool, args)
	}
	if err != nil {
		return schemas.Undo{}, err
	}
	return schemas.Undo{Calls: []schemas.Call{{Tool: undo.Tool.Name, Args: args}}}, nil
}

// digest binds a grant to this very call, or says why none can be given yet.
func (p *proposal) digest() {
	terms := p.m.termsOf(p.tool)
	terms.Step, terms.Args, terms.Within = p.at, p.Args, p.Within
	if undo := p.step.Call.Undo; undo != nil {
		terms.Undo = &schemas.Call{Tool: undo.Tool.Name, Args: p.undoSources()}
	}
	var grantable bool
	if p.Digest, grantable = terms.Digest(); !grantable {
		p.Blocker = "an argument is known only later, so it asks when it is reached"
	}
}

// termsOf is the part of a grant's terms that every call to a tool shares.
func (m *Machine) termsOf(tool *schemas.Tool) approvals.Terms {
	terms, known := m.terms[tool]
	if !known {
		terms = approvals.Terms{PlanID: m.state.ID, Basis: m.basis, Identity: value.Digest(m.config.Servers[tool.Server.Name]),
			Profile: tool.Server.ProfileDigest(), Tool: tool.Name, Schema: tool.Digest()}
		m.terms[tool] = terms
	}
	return terms
}

// undoSources is what the step's own undo reads besides the write and its old
// value, which are bound with the write.
func (p *proposal) undoSources() map[string]any {
	sources := map[string]any{}
	for _, binding := range p.step.Call.Undo.With {
		for _, path := range binding.Value.Paths() {
			if !slices.Contains([]string{"args", "before", "found"}, path[0]) {
				sources[strings.Join(path, ".")] = valueAt(p.env, path)
			}
		}
	}
	return sources
}

// valueAt follows a path through the scope for as long as it leads through objects.
func valueAt(env expression.Env, path []string) any {
	if path[0] == "now()" && env.Now.IsZero() {
		return value.Later{}
	}
	var v any = env.Names
	for _, name := range path {
		object, isObject := v.(map[string]any)
		if !isObject {
			break
		}
		v = object[name]
	}
	return v
}

// authority is the grant under which the write may go now, or else why there is none.
func (p *proposal) authority() (grant *approvals.Grant, whyNot string) {
	if r := p.ledger.records[p.at]; r != nil && r.grant != nil {
		if r.grant.Covers(p.Write) {
			return r.grant, ""
		}
		whyNot = "it is no longer the call that was approved"
		if r.grant.Digest == p.Digest {
			whyNot = "its old value has changed since it was approved"
		}
	}
	switch {
	case p.outside != nil:
		return nil, p.outside.Error()
	case p.m.config.Yes:
		return p.Grant(p.m.config.Operator, approvals.ByYes, p.m.now), ""
	case p.Ruling.Action != approvals.Allow:
		return nil, whyNot
	case p.Temporary && !p.holding() && !p.m.cleared[p.at]:
		return nil, ""
	}
	return p.Grant(p.Ruling.Reason, approvals.ByPolicy, p.m.now), ""
}
