package engine

import (
	"container/heap"
	"iter"
	"slices"
	"time"
)

// stepsPerTurn bounds one Decide, so that a long computation can be committed
// in pieces and interrupted.
const stepsPerTurn = 4096

// coroutine is one line of execution: the plan, a loop item or a guard. Only one
// runs at a time, only inside Decide, and in an order that depends only on the
// inputs. So the walk reads as sequential code and is still deterministic.
type coroutine struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	queued bool
	// work is nil once the coroutine is spare.
	work func()
}

// closed is the panic that unwinds a coroutine whose machine was closed.
type closed struct{}

type scheduler struct {
	now     time.Time
	current *coroutine
	ready   []*coroutine
	live    []*coroutine
	// spare coroutines keep their grown stacks for the next items.
	spare  []*coroutine
	timers timers
	// timersSet orders timers with the same deadline.
	timersSet int
	// turn counts the steps run in this Decide.
	turn int
}

func (s *scheduler) spawn(work func()) {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, newCoroutine())
	}
	co := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	co.work = work
	s.live = append(s.live, co)
	s.wake(co)
}

func newCoroutine() *coroutine {
	co := &coroutine{}
	co.resume, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (closed{}) {
				panic(r)
			}
		}()
		co.yield = yield
		for {
			co.work()
			co.work = nil
			if !yield(struct{}{}) {
				return
			}
		}
	})
	return co
}

func (s *scheduler) wake(co *coroutine) {
	if !co.queued {
		co.queued = true
		s.ready = append(s.ready, co)
	}
}

// wakeAll has every coroutine look again at what it waits for.
func (s *scheduler) wakeAll() {
	for _, co := range s.live {
		s.wake(co)
	}
}

// advance moves the time on, and wakes the coroutines whose timers are due.
func (s *scheduler) advance(now time.Time) {
	s.now = now
	for len(s.timers) > 0 && !s.timers[0].at.After(s.now) {
		s.wake(heap.Pop(&s.timers).(*timer).coroutine)
	}
}

// run runs coroutines until all wait.
func (s *scheduler) run() {
	s.turn = 0
	for len(s.ready) > 0 && s.turn < stepsPerTurn {
		co := s.ready[0]
		s.ready = s.ready[1:]
		s.current = co
		co.queued = false
		if co.work == nil {
			continue
		}
		co.resume()
		if co.work == nil {
			s.live = slices.DeleteFunc(s.live, func(other *coroutine) bool { return other == co })
			s.spare = append(s.spare, co)
		}
	}
}

// nextWake is when run next has work without any other input; zero if never.
func (s *scheduler) nextWake() time.Time {
	switch {
	case len(s.ready) > 0:
		return s.now
	case len(s.timers) > 0:
		return s.timers[0].at
	}
	return time.Time{}
}

func (s *scheduler) close() {
	for _, co := range slices.Concat(s.live, s.spare) {
		co.stop()
	}
	s.live, s.ready, s.spare = nil, nil, nil
}

func (s *scheduler) park() {
	if !s.current.yield(struct{}{}) {
		panic(closed{})
	}
}

// await parks the coroutine until ready is true. Whoever makes it true wakes the coroutine.
func (s *scheduler) await(ready func() bool) {
	for !ready() {
		s.park()
	}
}

// sleep parks the coroutine until the deadline, or until early is true.
func (s *scheduler) sleep(deadline time.Time, early func() bool) {
	if !deadline.After(s.now) {
		return
	}
	s.timersSet++
	t := &timer{at: deadline, order: s.timersSet, coroutine: s.current}
	heap.Push(&s.timers, t)
	s.await(func() bool { return t.index < 0 || early() })
	if t.index >= 0 {
		heap.Remove(&s.timers, t.index)
	}
}

// countStep counts a step, and gives way once the turn is used up.
func (s *scheduler) countStep() {
	s.turn++
	if s.turn >= stepsPerTurn {
		s.wake(s.current)
		s.park()
	}
}

type timer struct {
	at        time.Time
	order     int
	coroutine *coroutine
	// index is the timer's place in the heap, or -1 once it has left.
	index int
}

type timers []*timer

func (ts timers) Len() int { return len(ts) }

func (ts timers) Less(i, j int) bool {
	if !ts[i].at.Equal(ts[j].at) {
		return ts[i].at.Before(ts[j].at)
	}
	return ts[i].order < ts[j].order
}

func (ts timers) Swap(i, j int) {
	ts[i], ts[j] = ts[j], ts[i]
	ts[i].index, ts[j].index = i, j
}

func (ts *timers) Push(t any) {
	t.(*timer).index = len(*ts)
	*ts = append(*ts, t.(*timer))
}

func (ts *timers) Pop() any {
	t := (*ts)[len(*ts)-1]
	*ts = (*ts)[:len(*ts)-1]
	t.index = -1
	return t
}
