package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

const (
	heartbeatEvery = time.Second
	// writeGrace is how long a stopping run waits for a write's reply before it is in doubt.
	writeGrace = 5 * time.Second
	// cachedRuns bounds the machines that a worker keeps in memory. It rebuilds any other from its history.
	cachedRuns = 256
)

var sizeCache = sync.OnceFunc(func() { worker.SetStickyWorkflowCacheSize(cachedRuns) })

type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}

func (w *workflows) register(with registry) {
	for name, definition := range map[string]any{runWorkflow: w.run, requestWorkflow: requestOnce,
		scheduledWorkflow: scheduled, scheduledWorkflow + policySuffix: scheduled} {
		with.RegisterWorkflowWithOptions(definition, workflow.RegisterOptions{Name: name})
	}
}

func (c *connection) serve(ctx context.Context, info backend.WorkerInfo, host *Worker, ready func()) error {
	sizeCache()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	followers, stopFollowing := startFollowers(ctx, c, host, info.Site)
	defer stopFollowing()
	_, err := c.Directory(ctx)
	if err != nil && !followers.foundSaved {
		return err
	}
	if err != nil && !c.awaitLink(ctx, &followers.link, err) {
		return nil
	}
	leases, stopLeasing := startLeases(ctx, c, host)
	defer stopLeasing()
	a := &activities{connection: c, worker: host, followers: followers, leases: leases, queue: queueOf(info.Site) + "/" + rand.Text()}
	var workers []worker.Worker
	defer func() {
		var stopping sync.WaitGroup
		for _, w := range workers {
			stopping.Go(w.Stop)
		}
		stopping.Wait()
	}()
	for _, queue := range []string{a.queue, queueOf(info.Site), sharedQueue} {
		// A worker that is stopped lets the calls that it has begun finish.
		w := worker.New(c.client, queue, worker.Options{WorkerStopTimeout: 35 * time.Second, OnFatalError: fail,
			MaxHeartbeatThrottleInterval: heartbeatEvery, DeadlockDetectionTimeout: taskTimeout, DisableWorkflowWorker: queue == a.queue})
		diverged := func(err error) { c.log.Warn("a run will be restored and stopped", "because", err) }
		if queue != a.queue {
			(&workflows{compile: compile, judge: host.Policy.Judge, diverged: diverged, cutOff: followers.cutOff, unheld: c.unheld}).register(w)
		}
		for name, definition := range map[string]any{callActivity: a.call, askActivity: a.ask, lockActivity: a.lock, requestActivity: a.respond,
			launchActivity: a.launch, rolloutActivity: a.rollOut, rolloutActivity + policySuffix: a.rollOut,
			attendActivity: a.attend, attendActivity + policySuffix: a.attend} {
			w.RegisterActivityWithOptions(definition, activity.RegisterOptions{Name: name})
		}
		if err := w.Start(); err != nil {
			return c.explain(err)
		}
		workers = append(workers, w)
	}
	if err := c.announce(ctx, info.Site, info.Servers); err != nil {
		return err
	}
	ready()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) && !errors.Is(err, backend.ErrDetached) {
		return c.explain(err)
	}
	return nil
}

// awaitLink is for a worker that starts with no link, and has runs to restore meanwhile. It reports false if ctx ends first.
func (c *connection) awaitLink(ctx context.Context, l *link, cause error) bool {
	if ctx.Err() != nil {
		return false
	}
	notice.Warnf(ctx, "%v. This worker restores what its runs hold, and serves once the link is back", cause)
	l.set(true)
	for sleep(ctx, pingEvery) {
		if _, err := c.Directory(ctx); err == nil {
			return true
		}
	}
	return false
}

// announce puts the site in the directory, and waits until that shows it.
func (c *connection) announce(ctx context.Context, site string, servers []string) error {
	for marked := false; ; marked = true {
		sites, err := c.Directory(ctx)
		if err != nil || slices.Equal(sites[site], servers) {
			return err
		}
		if !marked {
			if err := c.mark(ctx, siteMarker, sitePrefix+site, servers, enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING); err != nil {
				return c.explain(err)
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// activities is the code that reaches servers and the disk.
type activities struct {
	connection *connection
	worker     *Worker
	followers  *followers
	leases     *leases
	// queue is this worker's own, for the calls that must be made in its sessions.
	queue string
}

// heartbeat tells the server that the worker is alive, which is also how it hears of a cancellation.
func heartbeat(ctx context.Context) (stop func()) {
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		for tick := time.Tick(heartbeatEvery); ; {
			select {
			case <-tick:
				activity.RecordHeartbeat(beating)
			case <-beating.Done():
				return
			}
		}
	}()
	return stop
}

// call never fails, so that a cancelled activity is always one that did not begin.
func (a *activities) call(ctx context.Context, call boundCall) (reply, error) {
	defer heartbeat(ctx)()
	began := time.Now()
	made := a.callIfAdmitted(ctx, call)
	got := reply{Took: time.Since(began), Result: value.Some(made.Result), Text: made.Text, Content: made.Content,
		Fault: made.Fault, Error: made.Error, Transient: made.Transient, Session: made.Session, SessionLost: made.SessionLost}
	got.Size = sizeIfLarge(got)
	if err := within("its result", got.Size, maxResult); err != nil && call.Write {
		// The write was taken, and its state can still show that.
		return reply{Fault: engine.FaultLost, Error: err.Error()}, nil
	} else if err != nil {
		return reply{Fault: engine.FaultRefused, Error: err.Error()}, nil
	}
	return got, nil
}

func (a *activities) callIfAdmitted(ctx context.Context, call boundCall) engine.Reply {
	if call.Run == "" {
		return a.callInSession(ctx, call)
	}
	ctx, done, err := a.followers.admit(ctx, call)
	if err != nil {
		return engine.Reply{Fault: engine.FaultUnsent, Error: err.Error(), Transient: true}
	}
	made := a.callInSession(ctx, call)
	done(made)
	return made
}

// callInSession makes an attempt's call to a stateful server in its run's own session.
func (a *activities) callInSession(ctx context.Context, call boundCall) engine.Reply {
	if call.Attempt == 0 {
		return a.callWithGrace(ctx, "", call)
	}
	id := strings.TrimPrefix(activity.GetInfo(ctx).WorkflowExecution.ID, runPrefix)
	done, err := a.leases.enter(ctx, id, call)
	if err != nil {
		return engine.Reply{Fault: engine.FaultUnsent, Error: err.Error(), Transient: true}
	}
	defer done()
	return a.callWithGrace(ctx, id, call)
}

// callWithGrace gives a write that has been sent a moment for its reply after a cancellation.
func (a *activities) callWithGrace(ctx context.Context, id string, call boundCall) engine.Reply {
	calling, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(writeGrace, abandon) })
	defer stopWatching()
	return a.worker.call(calling, id, call, ctx.Done())
}

func (a *activities) respond(ctx context.Context, question request) (*response, error) {
	defer heartbeat(ctx)()
	answer := a.worker.respond(ctx, question)
	answer.Queue = a.queue
	if err := fits("the worker's answer", answer, maxEntry); err != nil {
		return &response{Failure: backend.NewFailure(err)}, nil
	}
	return answer, ctx.Err()
}

// forFleet runs work that another worker can take up, and so leaves it at once when this one stops.
func (a *activities) forFleet(ctx context.Context, operator string, work fleetWork) (backend.RolloutResult, error) {
	defer heartbeat(ctx)()
	working, leave := context.WithCancelCause(context.WithoutCancel(ctx))
	defer leave(nil)
	go func() {
		select {
		case <-ctx.Done():
		case <-activity.GetWorkerStopChannel(ctx):
		}
		leave(backend.ErrDetached)
	}()
	result, err := a.worker.withCopies(working, operator, work)
	return result, errors.Join(err, context.Cause(working))
}

func (a *activities) rollOut(ctx context.Context, job rolloutJob) (backend.RolloutResult, error) {
	return a.forFleet(withRules(ctx, job.Attempt.Policy), job.Attempt.By, job.rollOut)
}

func (a *activities) launch(ctx context.Context, schedule backend.Schedule) (backend.RolloutResult, error) {
	return a.forFleet(withRules(ctx, schedule.Policy), "schedule "+schedule.Name, launch(schedule))
}

func (a *activities) attend(ctx context.Context, id string, own attempt) (backend.RolloutResult, error) {
	return a.forFleet(withRules(ctx, own.Policy), own.By, attend(id, own.Token))
}
