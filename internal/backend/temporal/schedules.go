package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/remote"
)

const (
	schedulePrefix = "nmcp/schedule/"
	// lateness is how long after its time a schedule may still start, so that a night's work is not done by day.
	lateness = time.Hour
)

// scheduled makes a schedule's fleet and waits for it to stop, so that no two overlap.
func scheduled(ctx workflow.Context, schedule remote.Schedule) (remote.Outcome, error) {
	info := workflow.GetInfo(ctx)
	if workflow.Now(ctx).Sub(info.WorkflowStartTime) > lateness {
		return remote.Outcome{Status: engine.Failed, Reason: "no worker was there within an hour of its time"}, nil
	}
	outcome := persevere(ctx, launchActivity, schedule)
	if outcome.Failure != nil {
		return outcome, nil
	}
	return persevere(ctx, attendActivity, outcome.ID, remote.Spell{Token: info.WorkflowExecution.ID, By: "schedule " + schedule.Name}), nil
}

func (s *service) AddSchedule(ctx context.Context, schedule remote.Schedule) error {
	if err := fits("the plan with its inputs", schedule, maxEntry); err != nil {
		return err
	}
	listed := schedule
	listed.Pinned = nil
	_, err := s.client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: schedulePrefix + schedule.Name, Memo: map[string]any{markerMemo: listed},
		Spec:    client.ScheduleSpec{CronExpressions: []string{schedule.Cron}, TimeZoneName: schedule.TimeZone},
		Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: lateness,
		Action: &client.ScheduleWorkflowAction{ID: "nmcp/scheduled/" + schedule.Name, Workflow: scheduledWorkflow, TaskQueue: sharedQueue, Args: []any{schedule}},
	})
	switch {
	case errors.Is(err, sdk.ErrScheduleAlreadyRunning):
		return fmt.Errorf("%w: there is one named %s; remove that first", remote.ErrSchedule, schedule.Name)
	case is[*serviceerror.InvalidArgument](err):
		return fmt.Errorf("%w: %w", remote.ErrSchedule, err)
	}
	return s.explain(err)
}

func (s *service) Schedules(ctx context.Context) ([]remote.Schedule, error) {
	schedules := []remote.Schedule{}
	list, err := s.client.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && list.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = list.Next(); err != nil || !strings.HasPrefix(entry.ID, schedulePrefix) {
			continue
		}
		var schedule remote.Schedule
		err = readMemo(entry.Memo, &schedule)
		if len(entry.NextActionTimes) > 0 {
			schedule.Next = entry.NextActionTimes[0]
		}
		if n := len(entry.RecentActions); n > 0 {
			schedule.Last = s.outcome(ctx, entry.RecentActions[n-1].StartWorkflowResult)
		}
		schedules = append(schedules, schedule)
	}
	slices.SortFunc(schedules, func(a, b remote.Schedule) int { return cmp.Compare(a.Name, b.Name) })
	return schedules, s.explain(err)
}

// outcome is nil once Temporal no longer keeps the workflow.
func (s *service) outcome(ctx context.Context, started *client.ScheduleWorkflowExecution) (outcome *remote.Outcome) {
	if started == nil {
		return nil
	}
	info, err := s.describe(ctx, started.WorkflowID)
	switch {
	case err != nil:
		return nil
	case info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		return &remote.Outcome{Status: engine.Running}
	}
	if err := s.client.GetWorkflow(ctx, started.WorkflowID, "").Get(ctx, &outcome); err != nil {
		return &remote.Outcome{Status: engine.Failed, Failure: remote.Failed(err)}
	}
	return outcome
}

func (s *service) TriggerSchedule(ctx context.Context, name string) error {
	return s.explainSchedule(name, s.client.ScheduleClient().GetHandle(ctx, schedulePrefix+name).Trigger(ctx, client.ScheduleTriggerOptions{}))
}

func (s *service) RemoveSchedule(ctx context.Context, name string) error {
	return s.explainSchedule(name, s.client.ScheduleClient().GetHandle(ctx, schedulePrefix+name).Delete(ctx))
}

func (s *service) explainSchedule(name string, err error) error {
	if notFound(err) {
		return fmt.Errorf("%w: there is none named %s; `nmcp schedule` lists them", remote.ErrSchedule, name)
	}
	return s.explain(err)
}
