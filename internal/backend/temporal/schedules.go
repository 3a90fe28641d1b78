package temporal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
)

const (
	schedulePrefix = "nmcp/schedule/"
	// lateness is how long after its time a schedule may still start, so that a night's work is not done by day.
	lateness = time.Hour
)

// scheduled makes a schedule's fleet and waits for it to stop, so that no two overlap.
func scheduled(ctx workflow.Context, schedule backend.Schedule) (backend.RolloutResult, error) {
	info := workflow.GetInfo(ctx)
	if workflow.Now(ctx).Sub(info.WorkflowStartTime) > lateness {
		return backend.RolloutResult{Status: engine.Failed, Reason: "no worker was there within an hour of its time"}, nil
	}
	outcome := retryForever(ctx, launchActivity, schedule)
	if outcome.Failure != nil {
		return outcome, nil
	}
	own := attempt{Token: info.WorkflowExecution.ID, By: "schedule " + schedule.Name, Policy: schedule.Policy}
	return retryForever(ctx, nameFor(attendActivity, own.Policy), outcome.ID, own), nil
}

// Schedules implements backend.Schedules.
type Schedules struct{ Client *Client }

// Ready implements backend.Schedules.
func (s Schedules) Ready() error {
	_, err := s.Client.connect("a schedule")
	return err
}

// Add implements backend.Schedules.
func (s Schedules) Add(ctx context.Context, schedule backend.Schedule) error {
	c, err := s.Client.connect("a schedule")
	if err != nil {
		return err
	}
	schedule.Policy, err = s.Client.rules(ctx)
	if err != nil {
		return err
	}
	if err := fits("the plan with its inputs", schedule, maxEntry); err != nil {
		return err
	}
	listed := schedule
	listed.Pinned, listed.Policy = nil, nil
	_, err = c.client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: schedulePrefix + schedule.Name, Memo: map[string]any{markerMemo: listed},
		Spec:    client.ScheduleSpec{CronExpressions: []string{schedule.Cron}, TimeZoneName: schedule.TimeZone},
		Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: lateness,
		Action: &client.ScheduleWorkflowAction{ID: "nmcp/scheduled/" + schedule.Name, Workflow: nameFor(scheduledWorkflow, schedule.Policy),
			TaskQueue: sharedQueue, Args: []any{schedule}},
	})
	switch {
	case errors.Is(err, sdk.ErrScheduleAlreadyRunning):
		return invalid.Errorf("schedule: there is one named %s; remove that first", schedule.Name)
	case is[*serviceerror.InvalidArgument](err):
		return invalid.Errorf("schedule: %w", err)
	}
	return c.explain(err)
}

// List implements backend.Schedules.
func (s Schedules) List(ctx context.Context) ([]backend.Schedule, error) {
	c, err := s.Client.connect("a schedule")
	if err != nil {
		return nil, err
	}
	schedules := []backend.Schedule{}
	list, err := c.client.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && list.HasNext() {
		var entry *client.ScheduleListEntry
		entry, err = list.Next()
		if err != nil || !strings.HasPrefix(entry.ID, schedulePrefix) {
			continue
		}
		var schedule backend.Schedule
		err = readMemo(entry.Memo, &schedule)
		if len(entry.NextActionTimes) > 0 {
			schedule.Next = entry.NextActionTimes[0]
		}
		if n := len(entry.RecentActions); n > 0 {
			schedule.Last = c.outcome(ctx, entry.RecentActions[n-1].StartWorkflowResult)
		}
		schedules = append(schedules, schedule)
	}
	slices.SortFunc(schedules, func(a, b backend.Schedule) int { return cmp.Compare(a.Name, b.Name) })
	return schedules, c.explain(err)
}

// outcome is nil once Temporal no longer keeps the workflow.
func (c *connection) outcome(ctx context.Context, started *client.ScheduleWorkflowExecution) (outcome *backend.RolloutResult) {
	if started == nil {
		return nil
	}
	info, err := c.describe(ctx, started.WorkflowID)
	switch {
	case err != nil:
		return nil
	case info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		return &backend.RolloutResult{Status: engine.Running}
	}
	if err := c.client.GetWorkflow(ctx, started.WorkflowID, "").Get(ctx, &outcome); err != nil {
		return &backend.RolloutResult{Status: engine.Failed, Failure: backend.NewFailure(err)}
	}
	return outcome
}

// Trigger implements backend.Schedules.
func (s Schedules) Trigger(ctx context.Context, name string) error {
	return s.change(ctx, name, func(handle client.ScheduleHandle) error { return handle.Trigger(ctx, client.ScheduleTriggerOptions{}) })
}

// Remove implements backend.Schedules.
func (s Schedules) Remove(ctx context.Context, name string) error {
	return s.change(ctx, name, func(handle client.ScheduleHandle) error { return handle.Delete(ctx) })
}

func (s Schedules) change(ctx context.Context, name string, apply func(client.ScheduleHandle) error) error {
	c, err := s.Client.connect("a schedule")
	if err != nil {
		return err
	}
	err = apply(c.client.ScheduleClient().GetHandle(ctx, schedulePrefix+name))
	if notFound(err) {
		return invalid.Errorf("schedule: there is none named %s; `nmcp schedule` lists them", name)
	}
	return c.explain(err)
}
