package temporal

import (
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
)

// A restore that has failed is tried again after pauses that double, for a day.
const (
	firstPause   = 2 * time.Second
	longestPause = 30 * time.Second
	retryFor     = 24 * time.Hour
	probeTimeout = 10 * time.Second
)

// pauseAfter is the wait that follows so many failed tries.
func pauseAfter(tries int) time.Duration {
	return min(firstPause<<min(tries, 8), longestPause)
}

// retryLater begins an attempt that only restores, once something that the run was left holding can be read.
// Until then the run is idle, so an outage neither lengthens its journal nor keeps a person waiting.
func (r *run) retryLater() (cancel func()) {
	// The histories of stored format 1 have no retries.
	if r.position.Attempt.Version == 0 {
		return func() {}
	}
	state := r.state()
	if len(state.Holds()) == 0 {
		return func() {}
	}
	ctx, cancel := workflow.WithCancel(r.ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for workflow.Now(ctx).Sub(r.LeftAt) < retryFor && !r.historyFull() {
			// The probe runs during the pause, so that a silent server does not lengthen it.
			pause := workflow.NewTimer(ctx, pauseAfter(r.Retries))
			isReachable := reachable(ctx, state)
			if pause.Get(ctx, nil) != nil || ctx.Err() != nil || r.position.Busy {
				return
			}
			r.Retries++
			if isReachable {
				r.beginRetry(ctx)
				return
			}
		}
	})
	return cancel
}

// beginRetry keeps the token and the failure of the last attempt, for the command or rollout that may still ask for them.
func (r *run) beginRetry(ctx workflow.Context) {
	r.Failure = r.position.Failure
	r.write(ctx, entry{Begin: &attempt{Token: r.position.Attempt.Token, By: "worker", RestoreOnly: true, Retry: true}})
}

// reachable reports whether any held target answers a read. One that has no read counts as answering.
func reachable(ctx workflow.Context, state *engine.State) bool {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: longestPause,
		HeartbeatTimeout: heartbeatTimeout, RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1}})
	var reads []workflow.Future
	for _, hold := range state.Holds() {
		probe := hold.Change.Probe
		if probe == nil {
			return true
		}
		call := &engine.Call{Server: hold.Write.Server, Tool: probe.Call.Tool, Args: probe.Call.Args, Timeout: probeTimeout, Restore: true}
		reads = append(reads, workflow.ExecuteActivity(ctx, callActivity, bindCall(call, state.Pinned, state.Servers)))
	}
	for _, read := range reads {
		var got reply
		err := read.Get(ctx, &got)
		if err == nil && got.Fault == "" {
			return true
		}
	}
	return false
}

// yieldRetry ends a retry that is under way, since a person's decision goes first.
func (r *run) yieldRetry(ctx workflow.Context) error {
	if !r.position.retrying() {
		return nil
	}
	r.write(ctx, entry{Interrupt: true})
	return workflow.Await(ctx, func() bool { return !r.retryYields() })
}

func (r *run) retryYields() bool { return r.position.retrying() && r.position.Interrupted }
