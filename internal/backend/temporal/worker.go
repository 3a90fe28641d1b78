package temporal

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/remote"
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
	for name, definition := range map[string]any{runWorkflow: w.run, errandWorkflow: errand, scheduledWorkflow: scheduled} {
		with.RegisterWorkflowWithOptions(definition, workflow.RegisterOptions{Name: name})
	}
}

func (s *service) Serve(ctx context.Context, site string, servers []string, host remote.Host, ready func()) error {
	sizeCache()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if _, err := s.Directory(ctx); err != nil {
		return err
	}
	a := &activities{s, host}
	var workers []worker.Worker
	defer func() {
		var stopping sync.WaitGroup
		for _, w := range workers {
			stopping.Go(w.Stop)
		}
		stopping.Wait()
	}()
	for _, queue := range []string{queueOf(site), sharedQueue} {
		// A worker that is stopped lets the calls that it has begun finish.
		w := worker.New(s.client, queue, worker.Options{WorkerStopTimeout: 35 * time.Second, OnFatalError: fail,
			MaxHeartbeatThrottleInterval: heartbeatEvery, DeadlockDetectionTimeout: taskTimeout})
		(&workflows{host: host, diverged: func(err error) { s.log.Warn("a run will be restored and stopped", "because", err) }}).register(w)
		for name, definition := range map[string]any{callActivity: a.call, lockActivity: a.lock, errandActivity: a.errand,
			conductActivity: a.conduct, launchActivity: a.launch, attendActivity: a.attend} {
			w.RegisterActivityWithOptions(definition, activity.RegisterOptions{Name: name})
		}
		if err := w.Start(); err != nil {
			return s.explain(err)
		}
		workers = append(workers, w)
	}
	if err := s.announce(ctx, site, servers); err != nil {
		return err
	}
	ready()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) && !errors.Is(err, remote.ErrDetached) {
		return s.explain(err)
	}
	return nil
}

// announce puts the site in the directory, and waits until that shows it.
func (s *service) announce(ctx context.Context, site string, servers []string) error {
	for marked := false; ; marked = true {
		sites, err := s.Directory(ctx)
		if err != nil || slices.Equal(sites[site], servers) {
			return err
		}
		if !marked {
			if err := s.mark(ctx, siteMarker, sitePrefix+site, servers, enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING); err != nil {
				return s.explain(err)
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// activities is the code that touches the world.
type activities struct {
	service *service
	host    remote.Host
}

// beat tells the server that the worker is alive, which is also how it hears of a cancellation.
func beat(ctx context.Context) (stop func()) {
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
func (a *activities) call(ctx context.Context, call remote.Call) (reply, error) {
	defer beat(ctx)()
	calling, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(writeGrace, abandon) })()
	made := a.host.Call(calling, call, ctx.Done())
	got := reply{Result: value.Some(made.Result), Text: made.Text, Fault: made.Fault, Error: made.Error, Transient: made.Transient}
	got.Size = sizeIfLarge(got)
	if err := within("its result", got.Size, maxResult); err != nil && call.Write {
		// The write was taken, and its state can still show that.
		return reply{Fault: engine.FaultLost, Error: err.Error()}, nil
	} else if err != nil {
		return reply{Fault: engine.FaultRefused, Error: err.Error()}, nil
	}
	return got, nil
}

func (a *activities) errand(ctx context.Context, errand remote.Errand) (*remote.Answer, error) {
	defer beat(ctx)()
	answer := a.host.Errand(ctx, errand)
	if err := fits("the worker's answer", answer, maxEntry); err != nil {
		return &remote.Answer{Failure: remote.Failed(err)}, nil
	}
	return answer, ctx.Err()
}

// lasting runs work that another worker can take up, and so leaves it at once when this one stops.
func lasting(ctx context.Context, work func(context.Context) (remote.Outcome, error)) (remote.Outcome, error) {
	defer beat(ctx)()
	working, leave := context.WithCancelCause(context.WithoutCancel(ctx))
	defer leave(nil)
	go func() {
		select {
		case <-ctx.Done():
		case <-activity.GetWorkerStopChannel(ctx):
		}
		leave(remote.ErrDetached)
	}()
	outcome, err := work(working)
	return outcome, errors.Join(err, context.Cause(working))
}

func (a *activities) conduct(ctx context.Context, campaign remote.Campaign) (remote.Outcome, error) {
	return lasting(ctx, func(ctx context.Context) (remote.Outcome, error) { return a.host.Conduct(ctx, campaign) })
}

func (a *activities) launch(ctx context.Context, schedule remote.Schedule) (remote.Outcome, error) {
	return lasting(ctx, func(ctx context.Context) (remote.Outcome, error) { return a.host.Launch(ctx, schedule) })
}

func (a *activities) attend(ctx context.Context, id string, spell remote.Spell) (remote.Outcome, error) {
	return lasting(ctx, func(ctx context.Context) (remote.Outcome, error) { return a.host.Attend(ctx, id, spell) })
}
