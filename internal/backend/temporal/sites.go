package temporal

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/internal/backend"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	requestTimeout = time.Hour
	// silence is how long a live worker may go unheard: it asks for work at least once a minute.
	silence = 90 * time.Second
)

// open lists the open workflows of a type, the oldest first. The list may lag by a second or so.
func (c *connection) open(ctx context.Context, kind string) (all []*workflowpb.WorkflowExecutionInfo, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus = 'Running'", kind)}
	for {
		page, err := c.client.ListWorkflow(ctx, request)
		if err != nil {
			return nil, c.explain(err)
		}
		all = append(all, page.GetExecutions()...)
		request.NextPageToken = page.GetNextPageToken()
		if len(request.NextPageToken) == 0 {
			slices.SortFunc(all, func(a, b *workflowpb.WorkflowExecutionInfo) int {
				return a.GetStartTime().AsTime().Compare(b.GetStartTime().AsTime())
			})
			return all, nil
		}
	}
}

func (c *connection) describe(ctx context.Context, id string) (*workflowpb.WorkflowExecutionInfo, error) {
	described, err := c.client.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return nil, err
	}
	return described.RawResponse.GetWorkflowExecutionInfo(), nil
}

func (c *connection) Directory(ctx context.Context) (map[string][]string, error) {
	markers, err := c.open(ctx, siteMarker)
	sites := map[string][]string{}
	for _, marker := range markers {
		var servers []string
		if err := readMemo(marker.GetMemo(), &servers); err != nil {
			return nil, c.explain(err)
		}
		sites[strings.TrimPrefix(marker.GetExecution().GetWorkflowId(), sitePrefix)] = servers
	}
	return sites, err
}

func (c *connection) Attended(ctx context.Context, site string) (bool, error) {
	queue, err := c.client.DescribeTaskQueue(ctx, queueOf(site), enums.TASK_QUEUE_TYPE_ACTIVITY)
	return slices.ContainsFunc(queue.GetPollers(), func(poller *taskqueue.PollerInfo) bool {
		return time.Since(poller.GetLastAccessTime().AsTime()) < silence
	}), c.explain(err)
}

// withWorker does what takes a worker, and gives that up once the site has none.
func (c *connection) withWorker(ctx context.Context, site string, work func(context.Context) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		for tick := time.Tick(5 * time.Second); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-tick:
				if attended, err := c.Attended(ctx, site); err == nil && !attended {
					giveUp(noWorker(site))
				}
			}
		}
	}()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return c.explain(err)
}

func (c *connection) Ask(ctx context.Context, site string, question request) (answer *response, err error) {
	if err := fits("the plan with its inputs and record", question, maxEntry); err != nil {
		return nil, err
	}
	id := "nmcp/errand/" + rand.Text()
	err = c.withWorker(ctx, site, func(ctx context.Context) error {
		started, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queueOf(site),
			WorkflowExecutionTimeout: requestTimeout}, requestWorkflow, question)
		if err != nil {
			return err
		}
		err = started.Get(ctx, &answer)
		if err != nil {
			// It only reads, and times out by itself if this does not reach it.
			_ = c.client.TerminateWorkflow(context.WithoutCancel(ctx), id, "", "nobody waits for it")
		}
		return err
	})
	return answer, err
}

func requestOnce(ctx workflow.Context, question request) (*response, error) {
	return askWorker(ctx, question), nil
}

func askWorker(ctx workflow.Context, question request) (answer *response) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: requestTimeout, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 4}, Summary: string(question.Purpose)})
	if err := workflow.ExecuteActivity(ctx, requestActivity, question).Get(ctx, &answer); err != nil {
		return &response{Failure: backend.NewFailure(err)}
	}
	return answer
}
