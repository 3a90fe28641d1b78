// Package runner drives the engine on this machine: it commits each decision
// to the event log, and only then performs its effects.
package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"nmcp/engine"
)

const (
	// pollInterval is how often the log is read for other processes' decisions. It
	// also bounds how late a timer fires after the machine has slept.
	pollInterval = 100 * time.Millisecond
	// writeGrace is how long a stopping run waits for a write's reply before it is in doubt.
	writeGrace = 5 * time.Second
	// unattendedTimeout is how long virtual time stands still for another process to answer a question.
	unattendedTimeout = 10 * time.Second
)

// Log is a run's event log, and the targets that runs share.
type Log interface {
	Commit(events []engine.Event) (news []engine.Event, err error)
	News() ([]engine.Event, error)
	Reserve(*engine.Reservation) error
	Free(targets []string) error
}

// Caller makes a call once. If withdraw closes while it is still queued, it is not sent.
type Caller func(ctx context.Context, call *engine.Call, withdraw <-chan struct{}) engine.Reply

// Clock tells the time.
type Clock struct {
	Now func() time.Time
	// Skip, if set, moves virtual time on to the next timer when nothing is in flight.
	Skip func(to time.Time) error
}

// Driver is all that driving needs.
type Driver struct {
	Machine *engine.Machine
	Log     Log
	Call    Caller
	// Ask puts a question to the model. A machine that only restores needs none.
	Ask   func(ctx context.Context, question *engine.ModelQuestion) engine.Reply
	Clock Clock
	// Observe is told of each event once it is committed.
	Observe func(engine.Event)
	// OnQuestions is called after each decision while the run waits for an answer, and once more when the wait ends.
	OnQuestions func()
	// Attended is set if someone is there to answer a question.
	Attended bool
}

// drive is the state of one call of Drive.
type drive struct {
	Driver
	// next gathers the input for the next decision.
	next     engine.Input
	replies  chan engine.Reply
	inFlight int
	// idle takes work for a goroutine that has made a call, and so has a stack that is large enough for the next.
	idle chan func()
	// uncommitted holds events that wait for a later commit, or that the log failed to store.
	// failure is the first error from the log or the clock.
	uncommitted []engine.Event
	failure     error
	committed   time.Time
	asking      bool
	askingSince time.Time
	// awake is when the process was last seen to be running.
	awake time.Time
	undos []announcedUndo

	stopping chan struct{}
	stopped  bool
	// callCtx is for every call but a restore, which nothing cancels.
	callCtx     context.Context
	cancelCalls context.CancelFunc
}

// Drive runs the machine until it finishes. Cancelling ctx interrupts the run,
// which restores before Drive returns. So does a failure of the log or the clock.
func Drive(ctx context.Context, driver Driver) error {
	defer driver.Machine.Close()
	d := &drive{Driver: driver, replies: make(chan engine.Reply), idle: make(chan func()), stopping: make(chan struct{})}
	d.callCtx, d.cancelCalls = context.WithCancel(context.WithoutCancel(ctx))
	defer d.drain()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		d.next.At = d.Clock.Now()
		d.next.Interrupt = ctx.Err() != nil || d.failure != nil
		d.next.Paused = errors.Is(context.Cause(ctx), engine.ErrPaused)
		d.noteSleep()
		decision := d.Machine.Decide(d.next)
		d.next = engine.Input{}
		d.keep(decision.Events)
		d.noteUndos(decision.Events)
		if !d.mayBatch(decision) {
			d.commit()
		}
		if decision.Asking || d.asking {
			d.OnQuestions()
		}
		d.asking = decision.Asking
		if decision.Finished && len(d.next.Events) == 0 {
			return d.failure
		}
		if decision.Stopping {
			d.stop()
		}
		for _, effect := range decision.Effects {
			d.perform(effect)
		}
		d.wait(ctx, decision, ticker.C)
	}
}

// keep adds events to those that wait for a commit.
func (d *drive) keep(events []engine.Event) {
	if len(d.uncommitted) == 0 {
		d.uncommitted = slices.Clip(events)
		return
	}
	d.uncommitted = append(d.uncommitted, events...)
}

// noteSleep measures any time in which the process did not run, as when a laptop sleeps.
// It is called at least once in each pollInterval.
func (d *drive) noteSleep() {
	// The monotonic clock stops during a sleep, and Round drops it.
	now := time.Now().Round(0)
	gap := now.Sub(d.awake)
	if !d.awake.IsZero() && gap > 10*pollInterval && d.Clock.Skip == nil {
		d.next.Asleep += gap
	}
	d.awake = now
}

// mayBatch reports whether a decision can share a later commit. On virtual
// time a night's samples come in seconds, and a disk flush for each would be
// most of the work. Nothing but a read ever goes ahead of the log.
func (d *drive) mayBatch(decision engine.Decision) bool {
	if d.Clock.Skip == nil || d.failure != nil || decision.Finished || decision.Stopping || decision.Asking || time.Since(d.committed) > pollInterval {
		return false
	}
	return !slices.ContainsFunc(decision.Effects, func(e engine.Effect) bool { return e.Call == nil || e.Call.Write }) &&
		!slices.ContainsFunc(decision.Events, func(e engine.Event) bool {
			return e.Kind != engine.KindSampled && e.Kind != engine.KindBegan && e.Kind != engine.KindEnded
		})
}

func (d *drive) commit() {
	d.committed = time.Now()
	news, err := d.Log.Commit(d.uncommitted)
	d.next.Events = append(d.next.Events, news...)
	if err != nil {
		d.fail(err)
		return
	}
	for _, event := range d.uncommitted {
		d.Observe(event)
	}
	d.uncommitted = nil
}

func (d *drive) fail(err error) {
	if d.failure == nil {
		d.failure = err
	}
}

func (d *drive) stop() {
	if !d.stopped {
		d.stopped = true
		close(d.stopping)
		time.AfterFunc(writeGrace, d.cancelCalls)
	}
}

// drain ends the reads and questions that the machine has stopped waiting for.
func (d *drive) drain() {
	d.cancelCalls()
	for range d.inFlight {
		<-d.replies
	}
	close(d.idle)
}

func (d *drive) perform(effect engine.Effect) {
	switch {
	case effect.Free != nil:
		// A target stays reserved until its release is on record.
		if len(d.uncommitted) == 0 {
			d.fail(d.Log.Free(effect.Free))
		}
	case effect.Reserve != nil:
		d.reply(effect, engine.FaultRefused, d.Log.Reserve(effect.Reserve))
	case effect.Ask != nil:
		d.inBackground(effect, func() engine.Reply { return d.Ask(d.callCtx, effect.Ask) })
	default:
		d.send(effect)
	}
}

func (d *drive) send(effect engine.Effect) {
	key := d.takeUndoKey(effect.Call)
	if markers, ok := d.Log.(UndoMarker); ok && key != "" {
		d.sendOnce(effect, markers, key)
		return
	}
	if err := d.checkSendable(effect.Call); err != nil {
		d.reply(effect, engine.FaultUnsent, err)
		return
	}
	d.call(effect, nil)
}

// checkSendable returns an error if a write must not be sent after all: its
// intent was not stored, or the run has just been rejected or cancelled.
func (d *drive) checkSendable(call *engine.Call) error {
	if !call.Write {
		return nil
	}
	if len(d.uncommitted) > 0 && !call.Repeatable {
		return d.failure
	}
	for _, event := range d.next.Events {
		if !call.Restore && (event.Kind == engine.KindRejected || event.Kind == engine.KindCancelled) {
			return errors.New("the run was " + string(event.Kind))
		}
	}
	return nil
}

func (d *drive) reply(effect engine.Effect, fault engine.FaultKind, err error) {
	reply := engine.Reply{ID: effect.ID}
	if err != nil {
		reply.Fault, reply.Error = fault, err.Error()
	}
	d.next.Replies = append(d.next.Replies, reply)
}

// call makes the call in the background. onReply, if set, sees the reply before the machine does.
func (d *drive) call(effect engine.Effect, onReply func(engine.Reply)) {
	ctx, withdraw := d.callCtx, d.stopping
	if effect.Call.Restore {
		ctx, withdraw = context.WithoutCancel(ctx), nil
	}
	d.inBackground(effect, func() engine.Reply {
		reply := d.Call(ctx, effect.Call, withdraw)
		if onReply != nil {
			onReply(reply)
		}
		return reply
	})
}

func (d *drive) inBackground(effect engine.Effect, perform func() engine.Reply) {
	d.inFlight++
	work := func() {
		reply := perform()
		reply.ID = effect.ID
		d.replies <- reply
	}
	select {
	case d.idle <- work:
	default:
		go d.workFrom(work)
	}
}

// workFrom does first, and then whatever else it is given until the drive ends.
func (d *drive) workFrom(first func()) {
	first()
	for work := range d.idle {
		work()
	}
}

// wait returns once there is something to decide on.
func (d *drive) wait(ctx context.Context, decision engine.Decision, tick <-chan time.Time) {
	interrupt := ctx.Done()
	if d.stopped {
		interrupt = nil
	}
	// A failure of the log or the clock ends the wait, so that the run starts to stop.
	for (d.failure == nil || d.stopped) && len(d.next.Replies)+len(d.next.Events) == 0 {
		if !d.waitOnce(decision, interrupt, tick) {
			break
		}
	}
	// Whatever else has arrived shares the next commit.
	for {
		select {
		case reply := <-d.replies:
			d.receive(reply)
		case <-tick:
			d.readNews()
		default:
			return
		}
	}
}

// waitOnce blocks until something happens, and reports whether to go on waiting.
func (d *drive) waitOnce(decision engine.Decision, interrupt <-chan struct{}, tick <-chan time.Time) bool {
	d.noteSleep()
	var alarm <-chan time.Time
	if !decision.WakeAt.IsZero() {
		if d.maySkip(decision.Asking) {
			d.fail(d.Clock.Skip(decision.WakeAt))
		}
		left := decision.WakeAt.Sub(d.Clock.Now())
		if left <= 0 {
			return false
		}
		alarm = time.After(left)
	}
	select {
	case reply := <-d.replies:
		d.receive(reply)
	case <-tick:
		d.readNews()
		// Events that wait for a later commit must not wait for a slow call too.
		return len(d.uncommitted) == 0 || d.failure != nil
	case <-alarm:
	case <-interrupt:
		return false
	}
	return true
}

// maySkip reports whether virtual time may jump. It may not while a question is
// open, unless nobody attends the run and unattendedTimeout has passed.
func (d *drive) maySkip(asking bool) bool {
	if !asking {
		d.askingSince = time.Time{}
	} else if d.askingSince.IsZero() {
		d.askingSince = time.Now()
	}
	answerable := asking && (d.Attended || time.Since(d.askingSince) < unattendedTimeout)
	return d.Clock.Skip != nil && d.inFlight == 0 && !answerable
}

func (d *drive) receive(reply engine.Reply) {
	d.inFlight--
	d.next.Replies = append(d.next.Replies, reply)
}

func (d *drive) readNews() {
	news, err := d.Log.News()
	d.next.Events = append(d.next.Events, news...)
	d.fail(err)
}
