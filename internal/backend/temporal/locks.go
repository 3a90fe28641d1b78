package temporal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"nmcp/engine"
	"nmcp/internal/backend"
)

// A marker here is a workflow that never begins and carries a memo, not the
// history event of that name. Temporal lets
// only one be open under an ID, which makes it a lock across the namespace.

const markerMemo = "nmcp"

// unheldTimeout is how long a decision may wait to learn that nobody holds its targets.
const unheldTimeout = time.Second

func (c *connection) mark(ctx context.Context, kind, id string, memo any, conflict enums.WorkflowIdConflictPolicy) error {
	_, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: sharedQueue + "/markers", StartDelay: forever,
		Memo: map[string]any{markerMemo: memo}, WorkflowIDConflictPolicy: conflict, WorkflowExecutionErrorWhenAlreadyStarted: true}, kind)
	return err
}

func readMemo(memo *common.Memo, into any) error {
	return packing.FromPayload(memo.GetFields()[markerMemo], into)
}

// locking asks for targets to be looked at, kept or freed for a run.
type locking struct {
	Run     string   `json:"run"`
	Targets []string `json:"targets"`
	Keep    bool     `json:"keep,omitempty"`
	Free    bool     `json:"free,omitempty"`
}

// lock performs a reservation or a release, and says why if it is refused.
func (r *run) lock(ctx workflow.Context, e engine.Effect) (refusal string) {
	request := locking{Run: r.ID, Free: e.Reserve == nil}
	if request.Free {
		r.Reserved = slices.DeleteFunc(r.Reserved, func(target string) bool {
			freed := slices.Contains(e.Free, target)
			if freed {
				request.Targets = append(request.Targets, target)
			}
			return freed
		})
	} else {
		request.Targets, request.Keep = e.Reserve.Targets, e.Reserve.Keep
	}
	if len(request.Targets) == 0 {
		return ""
	}
	if request.Keep {
		r.Reserved = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Reserved, request.Targets))))
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: forever, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &sdk.RetryPolicy{MaximumInterval: 10 * time.Second}})
	if err := workflow.ExecuteActivity(ctx, lockActivity, request).Get(ctx, &refusal); err != nil {
		return err.Error()
	}
	return refusal
}

func (a *activities) lock(ctx context.Context, request locking) (refusal string, err error) {
	defer heartbeat(ctx)()
	return a.connection.lockAll(ctx, request)
}

// unheld spares a permanent write its lock activity, which would cost as much as a call, and wait for those of other items.
// It changes nothing, so a workflow task that fails may ask again. A refusal or an error is left to the activity.
func (c *connection) unheld(id string, effects []engine.Effect) (ids []int) {
	asked := slices.DeleteFunc(slices.Clone(effects), func(e engine.Effect) bool { return e.Reserve == nil || e.Reserve.Keep })
	if len(asked) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), unheldTimeout)
	defer cancel()
	refusals := make([]string, len(asked))
	errs := backend.InParallel(len(asked), backend.MaxParallel, func(i int) (err error) {
		refusals[i], err = c.lockAll(ctx, locking{Run: id, Targets: asked[i].Reserve.Targets})
		return err
	})
	for i, e := range asked {
		if errs[i] == nil && refusals[i] == "" {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (c *connection) lockAll(ctx context.Context, request locking) (refusal string, err error) {
	for _, target := range request.Targets {
		holder, err := c.lockOne(ctx, request, holdPrefix+target)
		if err != nil {
			return "", err
		}
		if holder != "" && holder != request.Run && !request.Free {
			return fmt.Sprintf("run %s holds the same target; wait for it, or restore it with `nmcp cancel %[1]s`", holder), nil
		}
	}
	return "", nil
}

// lockOne gives the run that holds the target, if any.
func (c *connection) lockOne(ctx context.Context, request locking, id string) (holder string, err error) {
	for {
		if request.Keep {
			err := c.mark(ctx, holdMarker, id, request.Run, enums.WORKFLOW_ID_CONFLICT_POLICY_FAIL)
			if !is[*serviceerror.WorkflowExecutionAlreadyStarted](err) {
				return request.Run, err
			}
		}
		info, err := c.describe(ctx, id)
		if err != nil && !notFound(err) {
			return "", err
		}
		if info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			if request.Keep {
				continue
			}
			return "", nil
		}
		if err := readMemo(info.GetMemo(), &holder); err != nil || !request.Free || holder != request.Run {
			return holder, err
		}
		if err := c.client.TerminateWorkflow(ctx, id, info.GetExecution().GetRunId(), "released"); !notFound(err) {
			return "", err
		}
	}
}
