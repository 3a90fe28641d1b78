package temporal

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
)

// This is the workflow's side of a restore that a worker made without its link to Temporal. offline.go has the worker's.

// reportWait is how long a run that was stopped by a lost link waits for the worker's report, before it restores without one.
const reportWait = 10 * time.Second

const restoredOffline = "the worker lost its link to Temporal during a temporary write, and restored by itself"

var errLinkLost = errors.New("the run was stopped, because its worker lost the link to Temporal during a temporary write")

// offlineReport is what a worker did for a run while it had no link.
type offlineReport struct {
	// Seen counts the journal's entries that the worker knew of.
	Seen   int            `json:"seen"`
	Events []engine.Event `json:"events,omitempty"`
}

// acceptReport stops the attempt, and returns once the report is in the journal.
func (r *run) acceptReport(ctx workflow.Context, report offlineReport) error {
	if r.state().Status.Final() {
		return nil
	}
	if !r.position.Busy {
		r.beginRetry(ctx)
	}
	r.noteLinkLost()
	r.reports = append(r.reports, report)
	return workflow.Await(ctx, func() bool { return len(r.reports) == 0 })
}

func (r *run) noteLinkLost() {
	r.LinkLost = true
	r.Failure = backend.NewFailure(errLinkLost)
}

// recordReports adds the reports to the journal while no machine is at work. A new machine then restores whatever is left.
func (r *run) recordReports() {
	for _, report := range r.reports {
		since := eventsOf(r.Journal[min(report.Seen, len(r.Journal)):])
		r.write(r.ctx, entry{Driver: true, Events: stillValid(report.Events, r.state(), since)})
		r.Stage = clearing
	}
	r.reports = nil
}

// stillValid picks the events that still apply to state, and applies them. Another worker may have
// gone on with the run meanwhile, and an old release must not end a hold that was taken since.
func stillValid(events []engine.Event, state *engine.State, since []engine.Event) (valid []engine.Event) {
	rewrittenSteps, rewrittenTargets := map[string]bool{}, map[string]bool{}
	for _, e := range since {
		if e.Kind != engine.KindIntended {
			continue
		}
		rewrittenSteps[e.Step] = true
		for _, change := range e.Intent.Write.Changes {
			rewrittenTargets[change.Target] = true
		}
	}
	resolved := map[string]bool{}
	for _, e := range events {
		about := state.Annotate(e)
		applies := false
		switch {
		case e.Restore != nil:
			applies = about.Hold != nil && !rewrittenTargets[e.Restore.Target]
		case e.Kind == engine.KindResolved:
			applies = about.Write != nil && !rewrittenSteps[e.Step]
			resolved[e.Step] = applies
		case e.Kind == engine.KindEnded:
			applies = resolved[e.Step]
		}
		if applies {
			state.Apply(e)
			valid = append(valid, e)
		}
	}
	return valid
}

// explainLinkLost gives the lost link as the reason, if the entry stops the run.
func explainLinkLost(made *entry) {
	if made == nil {
		return
	}
	i := slices.IndexFunc(made.Events, func(e engine.Event) bool { return e.Kind == engine.KindStopped })
	if i < 0 {
		return
	}
	stop := &made.Events[i]
	if stop.Reason == "" {
		stop.Reason = restoredOffline
	} else {
		stop.Reason += "; the worker had lost its link to Temporal"
	}
}
