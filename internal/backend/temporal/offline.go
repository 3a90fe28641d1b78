package temporal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/client"

	"nmcp/engine"
	"nmcp/internal/notice"
	"nmcp/internal/runner"
	"nmcp/internal/value"
)

const (
	reportTimeout = 10 * time.Second
	// reportedTries bounds the undo calls and failures that are reported for a target, since a day of them would not fit.
	reportedTries = 20
)

// restoreOffline restores the run from the worker's copy while the link is lost.
// It returns once the workflow knows of that, or the worker is stopped.
func (f *follower) restoreOffline() {
	// A write that is on its way must not land after its undo.
	f.calls.Wait()
	// A copy that was saved during such a restore may be out of date, so the workflow goes first if it can be reached.
	mustTry := len(f.unreported) == 0
	began := time.Now()
	tries, nextTry := 0, began
	for {
		mayTry := len(f.state.Holds()) > 0 && !time.Now().Before(nextTry) && time.Since(began) < retryFor
		if mayTry && (mustTry || f.link.isLost()) {
			if tries == 0 {
				f.conn.log.Warn("the link to Temporal is lost, so the worker restores by itself", "id", f.id)
				notice.Warnf(f.ctx, "the link to Temporal is lost, so this worker restores what run %s holds", f.id)
			}
			f.restoreOnce()
			nextTry = time.Now().Add(pauseAfter(tries))
			mustTry = false
			tries++
		}
		if !f.link.isLost() && f.report() == nil {
			return
		}
		if !sleep(f.ctx, pingEvery/4) {
			return
		}
	}
}

// restoreOnce drives a machine that only restores.
func (f *follower) restoreOnce() {
	config := engine.Config{Mode: engine.ModeRestore, Servers: maps.Clone(f.state.Servers), Operator: "worker"}
	// The run will be stopped, and must not keep a transaction open for as long as the link is down.
	defer f.worker.endSessions(f.id)
	err := runner.Drive(context.WithoutCancel(f.ctx), runner.Driver{
		Machine: engine.New(config, f.state),
		Log:     noLog{},
		Call:    f.callOffline,
		Clock:   runner.Clock{Now: time.Now},
		Observe: f.noteOffline,
	})
	if err != nil {
		f.conn.log.Warn("a restore failed", "id", f.id, "because", err)
	}
}

// noteOffline keeps an event for the report.
func (f *follower) noteOffline(event engine.Event) {
	if event.Kind == engine.KindRestoring || event.Kind == engine.KindReleased {
		event.Reason = restoredOffline
	}
	f.mu.Lock()
	f.unreported = append(f.unreported, event)
	f.mu.Unlock()
	f.trySave()
}

func (f *follower) callOffline(ctx context.Context, call *engine.Call, withdraw <-chan struct{}) engine.Reply {
	if call.Write && !call.Repeatable {
		// No read shows whether such an undo was sent, and several workers may be restoring.
		if !f.ownSteps[call.Step] {
			return engine.Reply{Fault: engine.FaultUnsent, Error: "its undo must not be sent twice, and may have been sent already"}
		}
		// After a restart, only the file would show that it was.
		if err := f.save(); err != nil {
			return engine.Reply{Fault: engine.FaultUnsent, Error: cannotSave(err).Error()}
		}
	}
	return f.worker.call(ctx, f.id, bindCall(call, f.state.Pinned, f.state.Servers), withdraw)
}

// report tells the workflow what was done. A report that is sent again, even after a restart, counts once.
func (f *follower) report() error {
	report := offlineReport{Seen: f.at.Entries, Events: abridge(f.unreported)}
	ctx, cancel := context.WithTimeout(f.ctx, reportTimeout)
	defer cancel()
	update, err := f.conn.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		UpdateID: value.Digest(report), WorkflowID: runPrefix + f.id, UpdateName: offlineUpdate, WaitForStage: client.WorkflowUpdateStageCompleted,
		Args: []any{report},
	})
	if notFound(err) {
		// The workflow was terminated, and whoever resumes the run will read its targets.
		return nil
	}
	if err != nil {
		return err
	}
	return update.Get(ctx, nil)
}

// abridge leaves out all but the last tries for each target, and each machine's own start and stop.
func abridge(events []engine.Event) (kept []engine.Event) {
	tries := map[string]int{}
	for _, e := range slices.Backward(events) {
		isTry := e.Kind == engine.KindRestoring || e.Kind == engine.KindStuck
		if isTry {
			tries[e.Restore.Target]++
		}
		isOld := isTry && tries[e.Restore.Target] > reportedTries
		if !isOld && e.Kind != engine.KindResumed && e.Kind != engine.KindStopped {
			kept = append(kept, e)
		}
	}
	slices.Reverse(kept)
	return kept
}

// noLog stands in for the journal, which is out of reach. The workflow frees the targets once it has the report.
type noLog struct{}

func (noLog) Commit([]engine.Event) ([]engine.Event, error) { return nil, nil }
func (noLog) News() ([]engine.Event, error)                 { return nil, nil }
func (noLog) Free([]string) error                           { return nil }
func (noLog) Reserve(*engine.Reservation) error             { return errors.New("a restore reserves nothing") }
