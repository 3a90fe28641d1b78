package engine

import (
	"slices"
	"time"

	"nmcp/internal/expression"
	"nmcp/steps"
)

// A preview adds up the longest that its waits and polls can take. Calls and people's answers are not counted.

// unknownTime stands for a length that is known only later. A timeout around it still bounds it.
const unknownTime = 100 * 365 * 24 * time.Hour

// spend adds to the time that a frame of a preview takes.
func (f *frame) spend(length time.Duration) {
	f.takes = min(f.takes+min(length, unknownTime), unknownTime)
}

// lengthOf evaluates a wait or a timeout.
func lengthOf(template *expression.Template, env expression.Env, fallback time.Duration) time.Duration {
	length, err := duration("", template, env, fallback)
	if err != nil {
		return unknownTime
	}
	return length
}

// takesAtMost is how long a block that has been previewed can take, given its timeout.
func (f *frame) takesAtMost() time.Duration {
	if f.watch == nil {
		return f.takes
	}
	return min(f.takes, lengthOf(f.watch.step.Timeout, f.watch.scope.envAt(f.address), unknownTime))
}

// timetable lays out a loop's items, as its parallel and stagger would.
type timetable struct {
	stagger time.Duration
	// free holds the time at which each of the places for an item comes free.
	free      []time.Duration
	items     int
	nextStart time.Duration
}

func (t *timetable) add(length time.Duration) {
	place := t.items % len(t.free)
	start := max(t.free[place], t.nextStart)
	t.free[place] = min(start+length, unknownTime)
	t.nextStart = min(start+t.stagger, unknownTime)
	t.items++
}

func (t *timetable) length() time.Duration { return slices.Max(t.free) }

func mayTakeTime(step *steps.Step) bool { return step.Contains(takesTime) }

// previewSteps walks the steps of a plan. It spares the preview the reads that no write, and no question
// for a model, depends on. Those steps are looked at only for their time, since a write is held during them.
func (f *frame) previewSteps(list []*steps.Step) *exit {
	p := f.previewer
	previewed := upToLast(list, isPreviewed)
	stop := f.runSteps(previewed)
	if p.comparing() || f.m.config.Format1 {
		return stop
	}
	p.result.LeftOut = p.leftOut(f.state)
	if stop != nil || !f.readsStale {
		return stop
	}
	listed, questions := p.result, p.questions
	f.runSteps(upToLast(list[len(previewed):], mayTakeTime))
	p.result, p.questions = listed, questions
	if f.takes < unknownTime {
		p.result.Takes = f.takes
	}
	return nil
}

func upToLast(list []*steps.Step, wanted func(*steps.Step) bool) []*steps.Step {
	for len(list) > 0 && !wanted(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	return list
}
