package report

import (
	"maps"
	"slices"

	"nmcp/engine"
	"nmcp/steps"
)

// findSubjects finds the items that the run tested, marks those that it did not finish with, and counts those that it never reached.
func (rd *reading) findSubjects() {
	missesLoop := rd.endedEarly() && rd.missesLoop("", rd.plan.Body.Steps, nil)
	var unfinished []string
	for i, l := range rd.order {
		onlyGathers := !l.tests && l.end != nil && l.end.Status == engine.StepDone
		for name, ended := range l.ended {
			if !onlyGathers {
				rd.isSubject[name] = true
				delete(rd.notReached, name)
			}
			// A loop that was never begun may be meant for any item that got this far.
			if !ended || missesLoop && l.passedOn[name] {
				unfinished = append(unfinished, name)
			}
		}
		if !onlyGathers && len(l.ended) < l.items {
			left := l.leftOut(rd.order[:i])
			rd.noteUnreached(l, left)
			unfinished = append(unfinished, left...)
		}
	}
	for _, name := range unfinished {
		if attempt := rd.attempts[name]; attempt != nil {
			attempt.Result = worse(attempt.Result, Unfinished)
		}
	}
	rd.stoppedShort = len(rd.run.ShortLoops) > 0 || missesLoop || rd.run.Status != engine.Done
}

// noteUnreached counts the items that a loop never began, of which left holds the known names.
// One that an earlier loop has tested counts as a subject instead.
func (rd *reading) noteUnreached(l *loop, left []string) {
	unreached := l.items - len(l.ended)
	for _, name := range left {
		if attempt := rd.attempts[name]; attempt != nil && !attempt.silent() {
			unreached--
			continue
		}
		rd.isSubject[name], rd.notReached[name] = false, true
	}
	rd.run.Unreached += max(unreached, 0)
	rd.run.ShortLoops = append(rd.run.ShortLoops, l.address)
}

// leftOut names the items that the loop never began. Only a loop that ended has its keys on record.
// For another, they are taken to be the rest of each earlier loop that went over the same things.
func (l *loop) leftOut(earlier []*loop) []string {
	listed := map[string]bool{}
	if l.end != nil && len(l.end.Keys) > 0 {
		earlier = nil
		for _, key := range l.end.Keys {
			listed[key] = true
		}
	}
	for _, other := range earlier {
		if l.mayFollow(other) {
			for name, done := range other.passedOn {
				listed[name] = listed[name] || done
			}
		}
	}
	maps.DeleteFunc(listed, func(name string, isListed bool) bool {
		_, reached := l.ended[name]
		return reached || !isListed
	})
	return slices.Sorted(maps.Keys(listed))
}

// mayFollow reports whether the loop may go over the same things as an earlier one.
func (l *loop) mayFollow(earlier *loop) bool {
	for name := range l.ended {
		if earlier.passedOn[name] {
			return true
		}
	}
	return len(l.ended) == 0
}

// endedEarly reports whether the run is not done, or something outside its loops kept later steps from running.
func (rd *reading) endedEarly() bool {
	for _, end := range rd.outside {
		// Only a check step has its verdict as its result. Any other verdict ends a block.
		if end != nil && end.Check != nil && !end.Result.Set && end.Role != engine.RoleLoop && Result(end.Check.Verdict).Open() {
			return true
		}
	}
	return rd.run.Status != engine.Done
}

// missesLoop reports whether the steps of a block hold an outermost loop that the run never came to.
// inside lists the playbooks around the block, since one may use itself.
func (rd *reading) missesLoop(block string, list []*steps.Step, inside []*steps.Plan) bool {
	return slices.ContainsFunc(list, func(step *steps.Step) bool {
		address := joinText("/", block, step.Key)
		end, reached := rd.outside[address]
		switch {
		case step.Loop != nil:
			return !reached
		case end != nil && (end.Status == engine.StepDone || end.Role == ""):
			// It ran to its end, or its condition was false.
			return false
		case step.Block != nil:
			return rd.missesLoop(address, step.Block.Steps, inside)
		case step.Use != nil && step.Use.Plan != nil && !slices.Contains(inside, step.Use.Plan):
			return rd.missesLoop(address, step.Use.Plan.Body.Steps, append(slices.Clip(inside), step.Use.Plan))
		}
		return false
	})
}

// wants reports whether the run is a retest that was meant to test that subject again, if it had no result.
func (rd *reading) wants(name string) bool {
	retest := rd.State.Pinned.Retest
	return retest != nil && (name == "" || retest.TakesTheRest() || rd.retestKeys[name])
}

// addCoverage brings up to date what has not been reached, with a run whose attempts have yet to be added to known.
func (r *Report) addCoverage(rd *reading, known map[[2]string]*Subject) {
	retest := rd.State.Pinned.Retest
	if r.Fleet {
		r.Unreached += rd.run.Unreached
		return
	}
	// repeats counts the subjects that the run left out, but that an earlier one had reached.
	repeats := 0
	for _, subject := range known {
		if subject.Name != "" && subject.Result.Open() && !rd.isSubject[subject.Name] {
			repeats++
		}
	}
	for name, isSubject := range rd.isSubject {
		if isSubject && name != "" && known[[2]string{rd.Server, name}] == nil {
			r.Unreached = max(r.Unreached-1, 0)
		}
	}
	if len(r.Runs) == 1 || retest.TakesTheRest() {
		r.Unreached = max(r.Unreached, rd.run.Unreached-repeats)
		r.StoppedShort = ""
		if rd.stoppedShort {
			r.StoppedShort = rd.run.ID
		}
	}
	if r.Partial() {
		// A loop that ran the few items of a retest does not show that every item is run.
		for address := range rd.loops {
			delete(rd.uneventful, address)
		}
	}
	names := slices.AppendSeq(r.NotReached, maps.Keys(rd.notReached))
	names = slices.DeleteFunc(names, func(name string) bool { return rd.isSubject[name] || known[[2]string{rd.Server, name}] != nil })
	slices.Sort(names)
	r.NotReached = slices.Compact(names)
}

// Partial reports whether part of the plan has been run by neither the first test nor a retest.
func (r *Report) Partial() bool { return r.Unreached > 0 || r.StoppedShort != "" }
