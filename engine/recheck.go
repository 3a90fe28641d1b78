package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// After a halt or a crash, the conditions that lead up to a write are judged again on fresh
// reads. Those reads are not recorded, so the write's arguments stay as they were approved.

// maxReread is the longest that a step may have taken and still be repeated for a fresh reading.
const maxReread = time.Minute

// noLongerDue is the reason with which a step is skipped when its "if" is judged again.
const noLongerDue = "its condition no longer held when the run went on"

// readings lists the steps that paths depend on, in order, back to the last write, or to a wait
// between two of them. What was read before that is a baseline, which a fresh reading would not replace.
func (f *frame) readings(paths [][]string) (found []source) {
	needed, plan := namesIn(paths), f.planFrame()
	anyRead := false
	for earlier := range f.earlierSteps() {
		step, r := earlier.step, earlier.record
		for earlier.frame.depth < plan.depth {
			use := plan.parent.current()
			found = append(found, source{step: use, frame: plan.parent, playbook: plan})
			needed, plan = needed.givenFor(use), plan.parent.planFrame()
		}
		if len(needed) == 0 {
			break
		}
		if earlier.item != nil && needed[step.Loop.As] {
			found = append(found, earlier)
			needed.add(step.Loop.Items.Paths())
		}
		if r == nil || r.end == nil || r.end.Status == StepSkipped && r.end.Role == "" {
			continue
		}
		if step.MayWrite {
			break
		}
		repeatable := !step.Contains(asks) && r.ended.Sub(r.began) <= maxReread
		if repeatable && needed.hasAny(provides(step)) {
			found = append(found, earlier)
			needed.add(step.Reads())
		}
		anyRead = anyRead || step.Kind != steps.KindLet && needed.hasAny(provides(step))
		if anyRead && step.Contains(takesTime) {
			break
		}
	}
	slices.Reverse(found)
	return found
}

func asks(step *steps.Step) bool { return step.Kind == steps.KindAsk }

func takesTime(step *steps.Step) bool { return step.Kind == steps.KindWait || step.Poll != nil }

// isRead is false for what is only worked out from other steps.
func (s source) isRead() bool { return s.record != nil && s.step.Kind != steps.KindLet }

// isOld reports whether an earlier process made the reading.
func (s source) isOld() bool {
	return s.isRead() && s.record.drive < s.frame.m.state.drives
}

// overwritten reports whether the reading's block has since made a permanent write, which may have changed it.
func (s source) overwritten() bool {
	if !s.isRead() {
		return false
	}
	state := s.frame.m.state
	for _, write := range slices.Backward(state.permanent) {
		if inside(write.step, s.frame.address) && findRecord(state, write.step).sequence > s.record.sequence {
			return true
		}
	}
	return false
}

// reread returns a frame that sees fresh values of the readings.
func (f *frame) reread(readings []source) (*frame, *exit) {
	fresh := f.scratchChild(f.address)
	made := f.m.rereads
	if f.previewer != nil {
		// The preview only notes what it finds, so it leaves no note of these steps.
		fresh.previewer, made = &previewer{}, f.previewer.rereads
	}
	for i, reading := range slices.Backward(readings) {
		if reading.playbook != nil {
			if stop := fresh.giveFreshInputs(reading, readings[:i]); stop != nil {
				return nil, stop
			}
			readings = readings[i+1:]
			break
		}
	}
	for _, reading := range readings {
		if reading.item != nil {
			if err := fresh.findItem(reading, made); err != nil {
				return nil, failure(reading.item.address, err)
			}
			continue
		}
		// The items of a loop share what was read before it.
		address, id := reading.record.address, reading.step.ID
		if result, isMade := made[address]; isMade {
			fresh.results[id] = result
			continue
		}
		if stop := fresh.runSteps([]*steps.Step{reading.step}); stop != nil {
			return nil, stop
		}
		if reading.step.Kind != steps.KindLet {
			made[address] = fresh.results[id]
		}
	}
	return fresh, nil
}

// giveFreshInputs works out a playbook's inputs again, on fresh values of the readings outside it.
func (f *frame) giveFreshInputs(use source, readings []source) *exit {
	if !slices.ContainsFunc(readings, source.isRead) {
		return nil
	}
	caller, stop := use.frame.reread(readings)
	if stop != nil {
		return stop
	}
	given, err := evaluate(use.step.Use.With, caller.envAt(use.playbook.address), (*expression.Template).Eval)
	if err != nil {
		return failure(use.playbook.address, err)
	}
	inputs := maps.Clone(f.names["inputs"].(map[string]any))
	maps.Copy(inputs, given)
	f.names["inputs"] = inputs
	return nil
}

// findItem puts into scope what a loop's item has become in a fresh list. It has no fields if it is gone.
func (f *frame) findItem(reading source, made map[string]any) error {
	address := stepAddress(reading.frame.address, reading.step.Key)
	byKey, isListed := made[address+"[]"].(map[string]any)
	if !isListed {
		l := &loop{task: &task{frame: f, step: reading.step, stepAddr: address, env: reading.frame.envAt(address)}}
		l.env.Names = f.names
		if err := l.list(); err != nil && !errors.Is(err, expression.ErrLater) {
			return err
		}
		byKey = map[string]any{}
		for i, key := range l.keys {
			byKey[key] = l.items[i]
		}
		made[address+"[]"] = byKey
	}
	item, isThere := byKey[reading.item.key]
	if !isThere {
		item = map[string]any{}
	}
	f.names[reading.step.Loop.As] = item
	return nil
}

// isOutdated reports whether a condition rests on the readings, or the time, of an earlier process.
func (t *task) isOutdated(condition *expression.Expr, readings []source) bool {
	readsClock := slices.ContainsFunc(condition.Paths(), func(path []string) bool { return path[0] == "now()" })
	r := t.state.records[t.stepAddr]
	return slices.ContainsFunc(readings, source.isOld) || readsClock && r != nil && r.drive != 0 && r.drive < t.state.drives
}

// mayRecheck is false where nothing can be outdated, and in steps that are not recorded.
func (t *task) mayRecheck() bool {
	return !t.m.config.Format1 && t.m.state.drives > 1 && t.state == t.m.state
}

// mayRecheckInPreview reports whether a preview can warn that the run's own writes have undone a requirement.
func (t *task) mayRecheckInPreview() bool {
	// Only the preview's own walk has rereads, and not a comparison or a reread inside it.
	isOwnWalk := t.previewer != nil && t.previewer.rereads != nil
	return isOwnWalk && !t.m.config.Format1 && !t.readsStale && len(t.m.state.permanent) > 0
}

// stillDue judges the true "if" of a step that is yet to write.
func (t *task) stillDue() (bool, *exit) {
	if !t.mayRecheck() || !t.step.MayWrite {
		return true, nil
	}
	readings := t.readings(t.step.If.Paths())
	if !t.isOutdated(t.step.If, readings) || slices.ContainsFunc(readings, source.overwritten) || t.wroteInside() {
		return true, nil
	}
	fresh, stop := t.reread(readings)
	if stop != nil {
		return false, stop
	}
	due, err := t.step.If.Bool(fresh.envAt(t.stepAddr))
	if err != nil && !errors.Is(err, expression.ErrMissing) {
		return false, failure(t.stepAddr, fmt.Errorf("if: %w", err))
	}
	return due, nil
}

func (t *task) wroteInside() bool {
	return slices.ContainsFunc(t.state.permanent, func(write permanentWrite) bool { return inside(write.step, t.stepAddr) })
}

// guardsAWrite reports whether a write is still to come in what a requirement would end.
func (f *frame) guardsAWrite(target *frame) bool {
	for _, outer := range f.chain() {
		for _, step := range outer.list[min(outer.position, len(outer.list)):] {
			r := f.state.records[stepAddress(outer.address, step.Key)]
			if step.MayWrite && (r == nil || !r.end.final()) {
				return true
			}
		}
		if outer == target {
			break
		}
	}
	return false
}

// recheck judges again a requirement that holds on its recorded readings. It
// returns the scope in which the requirement no longer holds, or nil if the run may go on.
func (t *task) recheck(target *frame) (*expression.Env, *exit) {
	inPreview := t.mayRecheckInPreview()
	if !t.mayRecheck() && !inPreview || !t.guardsAWrite(target) {
		return nil, nil
	}
	holds := t.step.Require.Holds
	readings := t.readings(holds.Paths())
	ownDoing := slices.ContainsFunc(readings, source.overwritten)
	if inPreview && !ownDoing || !inPreview && !t.isOutdated(holds, readings) {
		return nil, nil
	}
	fresh, stop := t.reread(readings)
	if stop != nil {
		return nil, stop
	}
	env := fresh.envAt(t.stepAddr)
	stillHolds, err := holds.Bool(env)
	if stillHolds || errors.Is(err, expression.ErrLater) {
		return nil, nil
	}
	if ownDoing {
		goOn, stop := t.askPastRequirement()
		if goOn || stop != nil {
			return nil, stop
		}
	}
	return &env, nil
}

// askPastRequirement leaves it to a person whether a requirement still matters, when the
// run's own writes may be why it no longer holds. If the preview told them, their approval answers it.
func (t *task) askPastRequirement() (goOn bool, stop *exit) {
	name := t.newCheck(t.step, t.step.Require.Holds, t.env).Name
	text := fmt.Sprintf("%q no longer holds, perhaps because of this run's own writes", name)
	if t.previewer != nil {
		t.note(t.stepAddr, text)
		return true, nil
	}
	if slices.Contains(t.m.notesShown, Note{t.stepAddr, text}) {
		return true, nil
	}
	answer := t.m.askOnce(&Question{Step: t.stepAddr + ".recheck", Text: text + ". Go on regardless?",
		Answer: value.Some(map[string]any{"type": "boolean"})})
	if !answer.Set {
		return false, &exit{status: AwaitingAnswer}
	}
	return answer.Value == true, nil
}

// askOnce puts a question of the engine's own, and returns its answer if it has one.
func (m *Machine) askOnce(question *Question) value.Optional {
	r := m.state.records[question.Step]
	switch {
	case r == nil || r.start == nil:
		m.emit(Event{Kind: KindBegan, Step: question.Step, Start: &Start{Role: RoleAsk, Question: question}})
		return value.Optional{}
	case r.answer.Set && r.end == nil:
		m.emit(Event{Kind: KindEnded, Step: question.Step, End: &End{Status: StepDone, Role: RoleAsk, Label: question.Text, Result: r.answer}})
	}
	return r.answer
}

// recheckBlock judges again a finished block of reads whose requirements end a block around it.
func (t *task) recheckBlock(r *record) *exit {
	if !t.mayRecheck() || t.step.Kind != steps.KindBlock || t.step.MayWrite || r.end.Leaves != nil {
		return nil
	}
	endsOuter := func(step *steps.Step) bool {
		return step.Require != nil && slices.ContainsFunc(t.chain(), func(outer *frame) bool {
			return outer.id != "" && outer.id == step.Require.Ends && t.guardsAWrite(outer)
		})
	}
	block := source{step: t.step, frame: t.frame, record: r}
	if !block.isOld() || r.ended.Sub(r.began) > maxReread || !t.step.Contains(endsOuter) || t.step.Contains(asks) || block.overwritten() {
		return nil
	}
	fresh, stop := t.reread(t.readings(t.step.Reads()))
	if stop != nil {
		return stop
	}
	stop = fresh.runSteps([]*steps.Step{t.step})
	if stop == nil || stop.target == nil {
		return stop
	}
	// The requirement's verdict is not on record, so the block that it ends takes it.
	for _, check := range fresh.state.Checks() {
		stop.check = &check
	}
	return stop
}
