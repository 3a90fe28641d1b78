package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/internal/diag"
	"nmcp/internal/value"
	"nmcp/steps"
)

// Edit is a change to a run that has started: a new text, a step to go again from, or both.
type Edit struct {
	// Old need only be parsed; New has been checked.
	Old, New *steps.Plan
	Pinned   *Pinned
	// From is an address, or a path that means every item of its loops.
	From string
}

// Revision is what an edit comes to.
type Revision struct {
	Event Event
	// Kept and Again sort the calls, waits and questions that have finished.
	Kept, Again []string
}

// Revise checks an edit against what the run has done. It refuses to change
// or remove a finished write that From does not cover.
func (d Decider) Revise(s *State, edit Edit) (*Revision, error) {
	if s.Status.Final() {
		return nil, fmt.Errorf("the run is %s, which is final; start a new run of the edited plan", s.Status)
	}
	whole := s.fork()
	unpackAll(whole, whole.records[""])
	event := Event{Kind: KindRevised, At: d.At, By: d.By, Step: edit.From, Pinned: edit.Pinned}
	if edit.From != "" {
		var err error
		event.Forget, err = whole.from(edit)
		if err != nil {
			return nil, err
		}
	}
	revised := whole.fork()
	revised.Apply(event)
	seen := compare(revised, edit.New, d.At)
	if seen.overLimit != "" {
		return nil, errors.New(seen.overLimit)
	}
	if err := s.protectWrites(revised, edit, seen, event.Forget); err != nil {
		return nil, err
	}
	if err := protectBaselines(revised, seen); err != nil {
		return nil, err
	}
	revision := &Revision{Event: event}
	for _, step := range whole.Steps() {
		switch {
		case !step.End.final() || !slices.Contains([]Role{RoleRead, RoleWrite, RoleTemporary, RoleWait, RoleAsk}, step.End.Role):
		case seen.state.records[step.Address].end == step.End && seen.isOpaque(step.Address):
			revision.Kept = append(revision.Kept, step.Address)
		case signatureAt(edit.New, step.Address) != "":
			revision.Again = append(revision.Again, step.Address)
		}
	}
	return revision, nil
}

// comparison is the result of walking an edited plan against the log, without making any call.
type comparison struct {
	state *State
	// opaque holds what the walk kept whole, or could not look inside.
	opaque map[string]bool
	// changed holds the finished writes whose arguments would now differ.
	changed map[string]bool
	// lacksText is the earliest read that would be made again only because its text was not stored.
	lacksText *record
	// overLimit is set if a limit cut the walk short.
	overLimit string
}

func compare(revised *State, plan *steps.Plan, at time.Time) *comparison {
	seen := &comparison{state: revised.fork(), opaque: map[string]bool{}, changed: map[string]bool{}}
	m := New(Config{Plan: plan}, revised)
	defer m.Close()
	m.now = at
	m.spawn(func() {
		f := m.rootFrame(seen.state, &previewer{comparison: seen, pending: map[string]pendingValue{}})
		f.restartIfRestored("")
		f.runSteps(plan.Body.Steps)
	})
	for len(m.ready) > 0 {
		m.run()
	}
	seen.overLimit = m.overLimit
	return seen
}

func (c *comparison) isOpaque(address string) bool {
	return slices.ContainsFunc(ancestry(address), func(outer string) bool { return c.opaque[outer] })
}

func (p *previewer) markOpaque(address string) {
	if p.comparing() {
		p.comparison.opaque[address] = true
	}
}

// noteKept tells a comparison that a finished write, block or item is met again.
func (t *task) noteKept(r *record) {
	if !t.previewer.comparing() {
		return
	}
	t.previewer.markOpaque(r.address)
	if r.end.Role != RoleWrite || t.step.Call == nil {
		return
	}
	args, err := t.arguments(t.env)
	t.previewer.comparison.changed[r.address] = err == nil && !value.HasLater(args) && value.Digest(args) != r.end.Fingerprint
}

func (s *State) protectWrites(revised *State, edit Edit, seen *comparison, forgotten []string) error {
	var refusals []string
	refuse := func(address, why string) { refusals = append(refusals, address+" "+why) }
	shapes := map[string][2]string{}
	shapesOf := func(address string) (before, after string) {
		path := Path(address)
		if _, known := shapes[path]; !known {
			shapes[path] = [2]string{signatureAt(edit.Old, address), signatureAt(edit.New, address)}
		}
		return shapes[path][0], shapes[path][1]
	}
	for _, intent := range s.Unresolved() {
		step := intent.Write.Step
		before, after := shapesOf(step)
		if before != after || slices.ContainsFunc(forgotten, func(outer string) bool { return inside(step, outer) }) {
			return fmt.Errorf("%s is in doubt; settle it before you change it or run it again", step)
		}
	}
	for _, address := range revised.records[""].finishedWrites(false) {
		switch before, after := shapesOf(address); {
		case after == "" || !seen.isOpaque(address):
			refuse(address, "has been written, and the edit removes it")
		case before != after || seen.changed[address]:
			refuse(address, "has been written, and the edit changes it")
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	first, _, _ := strings.Cut(refusals[0], " has been written")
	const listed = 5
	if len(refusals) > listed {
		refusals = append(refusals[:listed], fmt.Sprintf("and %d more", len(refusals)-listed))
	}
	return fmt.Errorf("%s; put it back, or go again from there under new approvals with --from %q", strings.Join(refusals, "; "), Path(first))
}

// finishedWrites lists the writes in the tree that will not run again.
func (r *record) finishedWrites(restarting bool) []string {
	restarting = restarting || r.held > 0 && !r.end.final()
	if r.end != nil && r.end.Status == StepDone && (r.end.Role == RoleWrite || r.end.Role == RoleTemporary && !restarting) {
		return []string{r.address}
	}
	var writes []string
	for _, child := range r.children {
		writes = append(writes, child.finishedWrites(restarting)...)
	}
	return writes
}

func stepsIn(step *steps.Step) []*steps.Step {
	switch {
	case step.Block != nil:
		return step.Block.Steps
	case step.Use != nil && step.Use.Plan != nil:
		return step.Use.Plan.Body.Steps
	}
	return nil
}

// route lists the steps of a plan that lead to an address, or nil if it has no such step.
func route(plan *steps.Plan, address string) []*steps.Step {
	var found []*steps.Step
	list := plan.Body.Steps
	for _, key := range stepKeys(address) {
		i := slices.IndexFunc(list, func(step *steps.Step) bool { return step.Key == key })
		if i < 0 {
			return nil
		}
		found, list = append(found, list[i]), stepsIn(list[i])
	}
	return found
}

// signatureAt is a string that identifies what the step at an address does and how its items are named; "" if there is none.
func signatureAt(plan *steps.Plan, address string) string {
	found := route(plan, address)
	if len(found) == 0 {
		return ""
	}
	shape := found[len(found)-1].Fingerprint
	for _, outer := range found {
		if outer.Loop != nil {
			shape += "[]"
		}
		if outer.Loop != nil && outer.Loop.Key != nil {
			shape += outer.Loop.Key.String()
		}
	}
	return shape
}

// from lists what going again from a step forgets: the step and all that ran
// after it. Other items of its loops are kept.
func (s *State) from(edit Edit) ([]string, error) {
	for _, plan := range []*steps.Plan{edit.New, edit.Old} {
		if route(plan, edit.From) == nil {
			continue
		}
		if parts := ancestry(edit.From); Path(edit.From) != edit.From {
			last := parts[lastItem(parts)]
			if s.records[last] == nil {
				return nil, fmt.Errorf("--from: the run has not reached %s", last)
			}
		}
		return s.records[""].from(plan.Body.Steps, ancestry(edit.From)), nil
	}
	return nil, fmt.Errorf("--from: the plan has no step %q; %s", edit.From, diag.Suggest(edit.From, paths("", edit.New.Body.Steps)))
}

func lastItem(parts []string) int {
	i := len(parts) - 1
	for i > 0 && !isItem(parts[i]) {
		i--
	}
	return i
}

func paths(block string, list []*steps.Step) []string {
	var all []string
	for _, step := range list {
		all = append(all, stepAddress(block, step.Key))
		if step.Block != nil {
			all = append(all, paths(stepAddress(block, step.Key), step.Block.Steps)...)
		}
	}
	return all
}

// from is State.from inside one block, whose steps are list. parts is the rest of the target's lineage.
func (r *record) from(list []*steps.Step, parts []string) []string {
	keys := stepKeys(parts[0])
	index := slices.IndexFunc(list, func(step *steps.Step) bool { return step.Key == keys[len(keys)-1] })
	earlier := map[string]bool{}
	for _, step := range list[:index] {
		earlier[stepAddress(r.address, step.Key)] = true
	}
	boundary := 0
	for _, child := range r.children {
		if earlier[child.address] {
			boundary = max(boundary, child.sequence)
		}
	}
	var forget []string
	for _, child := range r.children {
		own := child.address == stepAddress(r.address, list[index].Key)
		switch {
		case own && len(parts) > 1:
			forget = append(forget, child.fromInside(list[index], parts)...)
		case own, !earlier[child.address] && (child.sequence > boundary || inPlan(list, r.address, child.address)):
			forget = append(forget, child.address)
		}
	}
	return forget
}

func inPlan(list []*steps.Step, block, address string) bool {
	return slices.ContainsFunc(list, func(step *steps.Step) bool { return stepAddress(block, step.Key) == address })
}

func (r *record) fromInside(step *steps.Step, parts []string) []string {
	if step.Loop == nil {
		return r.from(stepsIn(step), parts[1:])
	}
	key, rest := "", parts[1:]
	if isItem(parts[1]) {
		key, rest = parts[1][len(parts[0]):], parts[2:]
	}
	var forget []string
	for _, item := range r.children {
		switch {
		case key != "" && item.address != r.address+key:
		case len(rest) == 0:
			forget = append(forget, item.address)
		default:
			forget = append(forget, item.from(stepsIn(step), rest)...)
		}
	}
	return forget
}
