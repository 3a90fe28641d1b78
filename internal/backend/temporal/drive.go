package temporal

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
)

const (
	heartbeatTimeout = 15 * time.Second
	// startTimeout is how long a write may wait for a worker. Past it, what was checked before it is too old.
	startTimeout = 45 * time.Second
	// ownQueueTimeout is how long a call waits for the worker that has the run's sessions, before any other may take it.
	ownQueueTimeout = 10 * time.Second
	// queueTimeout is how long a call may wait for its server to be connected, and for its turn there.
	queueTimeout = 10 * time.Minute
	// readGrace is how long reads are held back, and waited for, so that continuing as new need not repeat one.
	readGrace = 5 * time.Second
	// usualDelay is what Temporal may add to a call. Any more is time in which no worker watched the run.
	usualDelay = 5 * time.Second
	// turnsPerTask keeps a long trace from taking more than a workflow task's time to repeat.
	turnsPerTask = 4000
	forever      = 10 * 365 * 24 * time.Hour
)

// driver runs one machine. Decisions become markers in the same workflow task
// that schedules their effects, so no call goes out before its intent is on record.
type driver struct {
	*run
	replica *replica
	pinned  *engine.Pinned
	// last is the latest decision, and seen counts the entries before it.
	last turn
	seen int

	inbox []reply
	// waiting holds the effects that have not been started, and inFlight the calls that have.
	waiting  []engine.Effect
	inFlight []engine.Effect
	// locking is set while a lock is being taken or freed. They go one at a time, and so in order.
	locking bool

	// ordinary is the context of the calls that stopping withdraws.
	ordinary    workflow.Context
	withdraw    workflow.CancelFunc
	alarm       workflow.Future
	alarmAt     time.Time
	cancelAlarm workflow.CancelFunc
	// grace is set once it is time to continue as new, and something is under way.
	grace workflow.Future
	// written counts the bytes of the workflow task that began at that length of history.
	written, task int
}

// drive runs the machine of the trace until it finishes. Its error continues the workflow as new.
func (r *run) drive() error {
	d := &driver{run: r, replica: r.newReplica(), pinned: r.stateAt(r.Trace.From).Pinned, seen: r.Trace.From, waiting: r.Trace.Pending, cancelAlarm: func() {}}
	// This also runs when the workflow is evicted from the worker's cache, and ends the machine's coroutines.
	defer d.replica.machine.Close()
	d.ordinary, d.withdraw = workflow.WithCancel(r.ctx)
	d.catchUp()
	for !d.last.Finished {
		d.perform()
		if d.mustYield() {
			break
		}
		d.setAlarm()
		if d.needsGrace() {
			d.grace = workflow.NewTimer(d.ctx, readGrace)
		}
		r.await(func() bool {
			return d.hasNews() || d.mustYield() || d.mayContinue() || d.needsGrace() || slices.ContainsFunc(d.waiting, d.mayStart)
		})
		if d.hasNews() {
			d.decide()
		} else if d.mayContinue() {
			r.Trace.Pending = slices.Concat(d.inFlight, d.waiting)
			if err := r.continueAsNew(); err != nil {
				return err
			}
		}
	}
	d.cancelAlarm()
	d.withdraw()
	r.await(d.quiet)
	if d.last.LinkLost {
		_, _ = workflow.AwaitWithTimeout(r.ctx, reportWait, func() bool { return len(r.reports) > 0 }) // As in await.
	}
	return nil
}

// mustYield reports whether the machine is to be dropped now, for a worker's report or a person's decision.
// The outcome of each write that it has sent is recorded first.
func (d *driver) mustYield() bool {
	return (len(d.reports) > 0 || d.retryYields()) && d.quiet() && len(d.inbox) == 0
}

// catchUp repeats the decisions that were made before the workflow continued as new.
func (d *driver) catchUp() {
	for i, t := range d.Trace.Turns {
		if i%turnsPerTask == turnsPerTask-1 {
			d.endTask()
		}
		d.replica.replay(t, d.Journal[d.seen:t.Seen], d.diverged)
		d.last, d.seen = t, t.Seen
	}
}

func (d *driver) endTask() { _ = workflow.Sleep(d.ctx, time.Millisecond) }

func (d *driver) hasNews() bool {
	due := !d.last.WakeAt.IsZero() && !d.last.WakeAt.After(workflow.Now(d.ctx))
	return len(d.Trace.Turns) == 0 || len(d.inbox) > 0 || due || d.alarm != nil && d.alarm.IsReady() ||
		slices.ContainsFunc(d.Journal[d.seen:], func(e entry) bool { return !e.Driver })
}

// quiet reports whether all that is under way is reads and questions for the model, which can be made again.
func (d *driver) quiet() bool {
	return !d.locking && !slices.ContainsFunc(d.inFlight, func(e engine.Effect) bool { return e.Call != nil && e.Call.Write })
}

func (d *driver) mayContinue() bool {
	return d.shouldContinueAsNew() && d.quiet() && (len(d.inFlight) == 0 || d.graceOver()) && workflow.AllHandlersFinished(d.ctx)
}

func (d *driver) needsGrace() bool {
	return d.shouldContinueAsNew() && d.grace == nil && !d.mayContinue()
}

func (d *driver) graceOver() bool { return d.grace != nil && d.grace.IsReady() }

func (d *driver) setAlarm() {
	at := d.last.WakeAt
	if at.Equal(d.alarmAt) && (d.alarm == nil || !d.alarm.IsReady()) {
		return
	}
	d.cancelAlarm()
	d.alarm, d.alarmAt = nil, at
	if left := at.Sub(workflow.Now(d.ctx)); !at.IsZero() && left > 0 {
		var ctx workflow.Context
		ctx, d.cancelAlarm = workflow.WithCancel(d.ctx)
		d.alarm = workflow.NewTimer(ctx, left)
	}
}

// makeRoom ends a workflow task that has written so much that one more decision might not fit its message.
func (d *driver) makeRoom() {
	length := func() int { return workflow.GetInfo(d.ctx).GetCurrentHistoryLength() }
	if d.task == length() && d.written > maxResult {
		d.endTask()
	}
	if d.task != length() {
		d.task, d.written = length(), 0
	}
}

// takeReplies takes as many as one decision can record.
func (d *driver) takeReplies() (replies []reply) {
	size := 0
	for _, next := range d.inbox {
		if size > 0 && size+next.Size > maxResult {
			break
		}
		replies = append(replies, next)
		size += next.Size
	}
	d.inbox = d.inbox[len(replies):]
	return replies
}

func (d *driver) decide() {
	d.makeRoom()
	if d.historyFull() && len(d.Trace.Catalog) > 0 {
		d.Failure = backend.NewFailure(errHistoryFull)
	}
	t := turn{At: workflow.Now(d.ctx).UTC(), Seen: len(d.Journal), Replies: d.takeReplies(), Interrupt: d.position.Interrupted || d.Failure != nil}
	t.Paused = d.position.Interrupted && !d.position.Attempt.Retry
	news, live := d.Journal[d.seen:], false
	var made record
	err := workflow.SideEffect(d.ctx, func(workflow.Context) any {
		live = true
		return d.decideLive(t, news)
	}).Get(&made)
	if err != nil {
		panic(err)
	}
	if made.Turn.LinkLost {
		d.noteLinkLost()
		d.last.Finished, d.last.LinkLost = true, true
		return
	}
	if made.Turn.GivenUp != "" {
		d.Failure, d.last.Finished = &backend.Failure{Message: "the run was restored and stopped, because " + made.Turn.GivenUp}, true
		return
	}
	t.Rulings = made.Turn.Rulings
	t.Unheld = made.Turn.Unheld
	t.Check = made.Turn.Check
	t.WakeAt = made.Turn.WakeAt
	t.Stopping = made.Turn.Stopping
	t.Finished = made.Turn.Finished
	if !live {
		d.replica.replay(t, news, d.diverged)
	}
	if made.Entry != nil {
		d.add(*made.Entry)
	}
	d.Trace.Turns = append(d.Trace.Turns, t)
	d.last, d.seen = t, t.Seen
	d.waiting = append(d.waiting, made.Turn.Effects...)
	d.written += made.Turn.Size
}

// decideLive runs inside a side effect, and so may ask this worker about its link.
func (d *driver) decideLive(t turn, news []entry) record {
	isWalking := len(d.Trace.Catalog) > 0
	if isWalking && d.replica.holding() && d.cutOff(d.ID, d.last.At) {
		return record{Turn: &turn{LinkLost: true}}
	}
	made := d.replica.decideAndRecord(t, news, d.position.Asking)
	if d.LinkLost {
		explainLinkLost(made.Entry)
	}
	return made
}

// mayStart holds back what would keep the workflow from continuing as new: a restore never, and a guard's read not for long.
func (d *driver) mayStart(e engine.Effect) bool {
	if e.Ask != nil {
		return !d.shouldContinueAsNew() || d.last.Stopping || d.graceOver()
	}
	if e.Call == nil {
		return !d.locking && !d.shouldContinueAsNew()
	}
	return !d.shouldContinueAsNew() || e.Call.Restore || d.last.Stopping || !e.Call.Write && d.graceOver()
}

func (d *driver) perform() {
	if d.last.Stopping {
		d.withdraw()
	}
	d.waiting = slices.DeleteFunc(d.waiting, func(e engine.Effect) bool {
		switch {
		case !d.mayStart(e):
			return false
		case e.Call == nil && e.Ask == nil:
			d.startLock(e)
		case d.last.Stopping && (e.Ask != nil || !e.Call.Restore):
			d.inbox = append(d.inbox, reply{ID: e.ID, Fault: engine.FaultUnsent, Error: "the run is stopping"})
		case e.Ask != nil:
			d.startAsk(e)
		default:
			d.startCall(e)
		}
		return true
	})
}

func (d *driver) startLock(e engine.Effect) {
	d.locking = true
	workflow.Go(d.ctx, func(ctx workflow.Context) {
		if refusal := d.lock(ctx, e); refusal != "" && e.Reserve != nil {
			d.inbox = append(d.inbox, reply{ID: e.ID, Fault: engine.FaultRefused, Error: refusal})
		} else if e.Reserve != nil {
			d.inbox = append(d.inbox, reply{ID: e.ID})
		}
		d.locking = false
	})
}

func (d *driver) startCall(e engine.Effect) {
	call, ctx := e.Call, d.ordinary
	options := workflow.ActivityOptions{StartToCloseTimeout: call.Timeout + queueTimeout, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1}, WaitForCancellation: true, Summary: call.Tool}
	if call.Restore {
		ctx = d.ctx
	} else if call.Write {
		options.ScheduleToStartTimeout = startTimeout
	}
	asked := workflow.Now(ctx)
	bound := bindCall(call, d.pinned, d.Trace.Servers)
	if d.replica.holding() {
		bound.Run, bound.Entries = d.ID, len(d.Journal)
	}
	if bound.Binding.Stateful {
		bound.Attempt, bound.InSession = d.begunAt, d.replica.state.InSession()
	}
	awaitReply := d.scheduleCall(ctx, options, bound)
	d.inFlight = append(d.inFlight, e)
	workflow.Go(d.ctx, func(ctx workflow.Context) {
		got, err := awaitReply(ctx)
		if err != nil {
			got = unanswered(err)
		} else if !call.Write && workflow.Now(ctx).Sub(asked) > call.Timeout+2*startTimeout {
			// It lay in the history while no worker was there, and a write must not go by it.
			got = reply{Fault: engine.FaultLost, Error: "its result is out of date", Transient: true}
		}
		d.receive(e, got, workflow.Now(ctx).Sub(asked))
	})
}

// receive takes the reply to an effect that was in flight for so long.
func (d *driver) receive(e engine.Effect, got reply, elapsed time.Duration) {
	got.ID = e.ID
	unattended := elapsed - got.Took
	if unattended > usualDelay && d.Trace != nil && d.Trace.Version > 0 {
		got.Unattended = unattended
	}
	d.inbox = append(d.inbox, got)
	d.inFlight = slices.DeleteFunc(d.inFlight, func(other engine.Effect) bool { return other.ID == e.ID })
}

// scheduleCall sends a call on a stateful server to the worker that has the run's sessions, and any other call to the site.
func (d *driver) scheduleCall(ctx workflow.Context, options workflow.ActivityOptions, call boundCall) (await func(workflow.Context) (reply, error)) {
	first := options
	if call.Binding.Stateful && d.Queue != "" {
		first.TaskQueue, first.ScheduleToStartTimeout = d.Queue, ownQueueTimeout
	}
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, first), callActivity, call)
	return func(waiting workflow.Context) (got reply, err error) {
		err = future.Get(waiting, &got)
		if first.TaskQueue == "" || !neverStarted(err) {
			return got, err
		}
		// That worker has gone. The engine finds out that its sessions went with it.
		if d.Queue == first.TaskQueue {
			d.Queue = ""
		}
		err = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), callActivity, call).Get(waiting, &got)
		return got, err
	}
}

// neverStarted reports whether an activity failed because no worker took it in time.
func neverStarted(err error) bool {
	timeout, timedOut := errors.AsType[*sdk.TimeoutError](err)
	return timedOut && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}

// unanswered is what became of a call whose activity gave no reply. One that
// a worker has begun always replies, unless that worker is lost.
func unanswered(err error) reply {
	switch {
	case sdk.IsCanceledError(err):
		return reply{Fault: engine.FaultUnsent, Error: "the run is stopping"}
	case neverStarted(err):
		return reply{Fault: engine.FaultUnsent, Error: "no worker took the call in time", Transient: true}
	case is[*sdk.TimeoutError](err):
		return reply{Fault: engine.FaultLost, Error: "the worker that was making the call was lost", Transient: true}
	}
	return reply{Fault: engine.FaultLost, Error: err.Error()}
}
