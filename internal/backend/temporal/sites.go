package temporal

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/internal/remote"
)

const (
	errandTimeout = time.Hour
	// silence is how long a live worker may go unheard: it asks for work at least once a minute.
	silence = 90 * time.Second
)

// open lists the open workflows of a type, the oldest first. The list may lag by a second or so.
func (s *service) open(ctx context.Context, kind string) (all []*workflowpb.WorkflowExecutionInfo, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus = 'Running'", kind)}
	for {
		page, err := s.client.ListWorkflow(ctx, request)
		if err != nil {
			return nil, s.explain(err)
		}
		all = append(all, page.GetExecutions()...)
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			slices.SortFunc(all, func(a, b *workflowpb.WorkflowExecutionInfo) int {
				return a.GetStartTime().AsTime().Compare(b.GetStartTime().AsTime())
			})
			return all, nil
		}
	}
}

func (s *service) describe(ctx context.Context, id string) (*workflowpb.WorkflowExecutionInfo, error) {
	described, err := s.client.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return nil, err
	}
	return described.RawResponse.GetWorkflowExecutionInfo(), nil
}

func (s *service) Directory(ctx context.Context) (map[string][]string, error) {
	markers, err := s.open(ctx, siteMarker)
	sites := map[string][]string{}
	for _, marker := range markers {
		var servers []string
		if err := readMemo(marker.GetMemo(), &servers); err != nil {
			return nil, s.explain(err)
		}
		sites[strings.TrimPrefix(marker.GetExecution().GetWorkflowId(), sitePrefix)] = servers
	}
	return sites, err
}

func (s *service) Attended(ctx context.Context, site string) (bool, error) {
	queue, err := s.client.DescribeTaskQueue(ctx, queueOf(site), enums.TASK_QUEUE_TYPE_ACTIVITY)
	return slices.ContainsFunc(queue.GetPollers(), func(poller *taskqueue.PollerInfo) bool {
		return time.Since(poller.GetLastAccessTime().AsTime()) < silence
	}), s.explain(err)
}

// withWorker does what takes a worker, and gives that up once the site has none.
func (s *service) withWorker(ctx context.Context, site string, work func(context.Context) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		for tick := time.Tick(5 * time.Second); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-tick:
				if attended, err := s.Attended(ctx, site); err == nil && !attended {
					giveUp(noWorker(site))
				}
			}
		}
	}()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.explain(err)
}

func (s *service) Ask(ctx context.Context, site string, question remote.Errand) (answer *remote.Answer, err error) {
	if err := fits("the plan with its inputs and record", question, maxEntry); err != nil {
		return nil, err
	}
	id := "nmcp/errand/" + rand.Text()
	err = s.withWorker(ctx, site, func(ctx context.Context) error {
		started, err := s.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queueOf(site),
			WorkflowExecutionTimeout: errandTimeout}, errandWorkflow, question)
		if err != nil {
			return err
		}
		if err = started.Get(ctx, &answer); err != nil {
			// It only reads, and times out by itself if this does not reach it.
			_ = s.client.TerminateWorkflow(context.WithoutCancel(ctx), id, "", "nobody waits for it")
		}
		return err
	})
	return answer, err
}

func errand(ctx workflow.Context, question remote.Errand) (*remote.Answer, error) {
	return runErrand(ctx, question), nil
}

func runErrand(ctx workflow.Context, question remote.Errand) (answer *remote.Answer) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: errandTimeout, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 4}, Summary: string(question.Purpose)})
	if err := workflow.ExecuteActivity(ctx, errandActivity, question).Get(ctx, &answer); err != nil {
		return &remote.Answer{Failure: remote.Failed(err)}
	}
	return answer
}
