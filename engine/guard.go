package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/internal/expression"
	"nmcp/steps"
)

const defaultGuardEvery = 10 * time.Second

// watch is a block's guard and timeout, which run beside its steps.
type watch struct {
	step *steps.Step
	// scope sees what the block saw when it was entered. Stopping it ends the watch.
	scope    *frame
	watchers []*coroutine
	running  int

	// reading is set during a round of the guard; waiters hold their writes until it is over.
	reading bool
	rounds  int
	waiters []*coroutine
	latest  *guardRound
	// due is when the next round is to begin, and late is set during one that began well after that.
	due  time.Time
	late bool
	// asleep is Machine.asleep when the latest round began.
	asleep time.Duration
	// lapse says why the guard has missed rounds, if it has.
	lapse string
}

// start takes the guard's first readings, then sets the watch going. A
// timeout counts only while the block is being run, not while a run lies halted.
func (w *watch) start(f *frame) *exit {
	if w == nil {
		return nil
	}
	env := w.scope.envAt(f.address)
	timeout, err := duration("timeout", w.step.Timeout, env, 0)
	every := defaultGuardEvery
	if w.step.Guard != nil && err == nil {
		every, err = duration("guard: every", w.step.Guard.Every, env, every)
	}
	if err != nil && !errors.Is(err, expression.ErrLater) {
		return failure(f.address, err)
	}
	if f.previewer != nil {
		return w.preview(f, every)
	}
	if w.step.Guard != nil {
		// The first round never reuses another guard's reading.
		if stop := w.readGuard(f, false, every, 0); stop != nil {
			return stop
		}
		noteFirstRound(f, f.m.now.Sub(w.latest.began))
		w.spawn(f, func() *exit { return w.watchGuard(f, every) })
	}
	if w.step.Timeout != nil {
		deadline := f.m.after(timeout)
		w.spawn(f, func() *exit { return w.watchTimeout(f, deadline, timeout) })
	}
	return nil
}

// preview still lists the block's writes, as possible, if its guard trips now. The
// guard may pass when the block runs, hours later, when nobody is there to approve them.
func (w *watch) preview(f *frame, every time.Duration) *exit {
	if w.step.Guard == nil {
		return nil
	}
	stop := w.readGuard(f, false, every, every/2)
	if stop == nil || stop.target != f {
		return stop
	}
	f.note(f.address, "not run as things stand, because of "+stop.reason)
	f.blockMayNotRun = true
	return nil
}

// spawn runs a watcher, and stops the block if the watcher says so.
func (w *watch) spawn(f *frame, watcher func() *exit) {
	block := f.m.current
	w.running++
	f.m.spawn(func() {
		w.watchers = append(w.watchers, f.m.current)
		if stop := watcher(); stop != nil && stop.target == f && !w.scope.stopped() {
			f.stop = stop
			f.m.wakeAll()
		}
		w.running--
		f.m.wake(block)
	})
}

func (w *watch) finish(f *frame) {
	if w == nil || f.previewer != nil {
		return
	}
	defer func() { f.m.dropSharedReads(w.latest) }()
	if w.running == 0 {
		return
	}
	w.scope.stop = &exit{target: w.scope}
	for _, watcher := range w.watchers {
		f.m.wake(watcher)
	}
	f.m.await(func() bool { return w.running == 0 })
}

func (w *watch) watchTimeout(f *frame, deadline time.Time, timeout time.Duration) *exit {
	if w.scope.sleep(deadline) != nil {
		return nil
	}
	reason := fmt.Sprintf("it did not finish within %s", timeout)
	return &exit{target: f, endStatus: StepAborted, reason: reason,
		check: &Check{Step: f.address, Subject: f.subject, Name: "Timeout", Verdict: Aborted, Reason: reason}}
}

func (w *watch) watchGuard(f *frame, every time.Duration) *exit {
	for {
		// However short the interval, the block's own steps get their turn.
		due := w.latest.nextDue(f.m)
		w.due = f.m.after(max(due.Sub(f.m.now), time.Millisecond))
		if w.scope.sleep(w.due) != nil {
			return nil
		}
		delay := f.m.now.Sub(w.due)
		w.asleep = f.m.asleep
		w.reading, w.late = true, delay > lateTolerance
		stop := w.readGuard(f, true, every, every/2)
		w.reading = false
		delay += f.m.asleep - w.asleep
		if stop == nil && missedRound(delay, every) && !f.m.config.Format1 {
			w.lapse = "the guard lapsed: " + notRunning(delay)
			f.m.markUnseen(f.address, f.address, w.lapse)
		}
		if stop != nil {
			return stop
		}
		w.rounds++
		for _, waiter := range w.waiters {
			f.m.wake(waiter)
		}
		w.waiters = nil
	}
}

// readGuard runs the guard's steps once. It trips on the first requirement
// that is false or cannot be judged.
func (w *watch) readGuard(f *frame, begun bool, every, maxAge time.Duration) *exit {
	f.m.dropSharedReads(w.latest)
	w.latest = &guardRound{every: every, began: f.m.now, maxAge: maxAge, reads: map[string]*sharedRead{}}
	round := w.scope.scratchChild(stepAddress(f.address, "guard."))
	round.round = w.latest
	list := w.step.Guard.Steps
	for i, step := range list {
		if step.Require != nil {
			if check := round.checkRequirement(step, f); check != nil {
				return trip(f, step, check, begun)
			}
			continue
		}
		stop := round.runSteps([]*steps.Step{step})
		if stop == nil {
			continue
		}
		if stop.status != Failed {
			return stop
		}
		// The requirement that needed this step is the next one.
		needing := slices.Concat(list[i:], list[:i])
		require := needing[slices.IndexFunc(needing, func(s *steps.Step) bool { return s.Require != nil })]
		check := round.newCheck(require, require.Require.Holds, round.envAt(round.address))
		check.Reason = "it could not be read: " + stop.reason
		return trip(f, require, check, begun)
	}
	return nil
}

// checkRequirement returns the check of a guard's requirement if it does not hold.
func (f *frame) checkRequirement(step *steps.Step, block *frame) *Check {
	env := f.envAt(f.address)
	applies, holds := true, true
	var err error
	if step.If != nil {
		applies, err = step.If.Bool(env)
	}
	if applies && err == nil {
		holds, err = step.Require.Holds.Bool(env)
	}
	if err == nil && holds || errors.Is(err, expression.ErrLater) {
		return nil
	}
	check := block.newCheck(step, step.Require.Holds, env)
	if err != nil {
		check.Reason = "it could not be read: " + err.Error()
		return check
	}
	check.explain(step.Require, env)
	return check
}

func trip(f *frame, require *steps.Step, check *Check, begun bool) *exit {
	check.Step, check.Verdict = f.address, Aborted
	stop := &exit{target: f, endStatus: StepAborted, check: check}
	if !begun {
		check.Verdict, stop.endStatus = Verdict(require.Require.Else), StepSkipped
	}
	stop.reason = fmt.Sprintf("guard %q: %s", check.Name, cmp.Or(check.Reason, "it does not hold"))
	return stop
}

// awaitGuards holds a write back while a guard around it is being read, as
// after a laptop wakes and every timer is due at once.
func (f *frame) awaitGuards() {
	for _, outer := range f.chain() {
		if w := outer.watch; w != nil && w.reading {
			f.awaitRound(w)
		}
	}
}

// awaitLateGuards keeps a block from going on, or ending, before a guard that is overdue has been read.
func (f *frame) awaitLateGuards() {
	if f.round != nil || f.m.config.Format1 {
		return
	}
	for outer := f; outer != nil; outer = outer.parent {
		w := outer.watch
		if w == nil || w.due.IsZero() {
			continue
		}
		overdue := f.m.now.Sub(w.due) > lateTolerance
		if overdue && (!w.reading || w.late || f.m.asleep != w.asleep) {
			f.awaitRound(w)
		}
	}
}

func (f *frame) awaitRound(w *watch) {
	w.waiters = append(w.waiters, f.m.current)
	round := w.rounds
	f.m.await(func() bool { return w.rounds != round || f.stopped() })
}

// guarded reports whether a guard watches over this block or one around it.
func (f *frame) guarded() bool {
	return slices.ContainsFunc(f.chain(), func(outer *frame) bool { return outer.watch != nil && outer.watch.step.Guard != nil })
}
