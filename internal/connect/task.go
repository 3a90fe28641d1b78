package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/wire"
)

const (
	// defaultPollInterval is for a server that names none.
	defaultPollInterval = 500 * time.Millisecond
	minPollInterval     = 50 * time.Millisecond
	cancelTaskTimeout   = time.Second
)

// task is what a server says of a call that it runs as a task.
type task struct {
	TaskID        string
	Status        mcp.TaskStatus
	StatusMessage string
	// Both are in milliseconds. The first is from MCP 2025-11-25, and the second from the extension.
	PollInterval, PollIntervalMs float64
}

func (t task) pollInterval() time.Duration {
	wanted := time.Duration(cmp.Or(t.PollIntervalMs, t.PollInterval) * float64(time.Millisecond))
	return max(cmp.Or(wanted, defaultPollInterval), minPollInterval)
}

// errTaskCancelled leaves a write in doubt, since a server may let a cancelled task run to its end.
var errTaskCancelled = lostTask{reason: "the server cancelled it"}

// taskFailure is the server's reason why a task failed.
type taskFailure string

func (f taskFailure) Error() string {
	return "the task failed: " + cmp.Or(string(f), "the server gave no reason")
}

// lostTask hides its cause from errors.As: that a request about a task was
// refused or never sent says nothing of the call, which the server has accepted.
type lostTask struct {
	reason string
	cause  error
}

func (e lostTask) Error() string { return "the result of its task is not known: " + e.reason }

// present notes that a field is there, without a copy of what may be a large result.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// awaitTask gives the result of the task that a call created. If the server created none, its answer is the result.
func (t *toolCall) awaitTask(ctx context.Context, answer json.RawMessage) (json.RawMessage, error) {
	var created struct {
		// The extension has a task's fields in the result, and MCP 2025-11-25 has them under task.
		task
		Task                       *task
		ResultType                 string
		Content, StructuredContent present
	}
	_ = json.Unmarshal(answer, &created) // What cannot be read is no task.
	hasResult := bool(created.Content || created.StructuredContent)
	switch {
	case created.ResultType == "task":
		poller := &taskPoller{call: t, task: &created.task, asked: map[string]bool{}, undelivered: mcp.InputResponses{}}
		return t.followTask(ctx, poller.task, poller.poll)
	case created.Task != nil && created.Task.TaskID != "" && (t.message.Params.Task != nil || !hasResult):
		return t.followTask(ctx, created.Task, func(ctx context.Context) (json.RawMessage, bool, error) {
			return t.taskResult(ctx, created.Task.TaskID)
		})
	}
	return answer, nil
}

// taskCheck asks once for a task's result. If the task is not known to be over, its error is that of the asking.
type taskCheck func(context.Context) (result json.RawMessage, isOver bool, err error)

func (t *toolCall) followTask(ctx context.Context, created *task, check taskCheck) (json.RawMessage, error) {
	for {
		result, isOver, err := check(ctx)
		if isOver {
			return result, err
		}
		// Asking again repeats nothing. Only the call's timeout ends that.
		if err == nil || Transient(err) && !errors.Is(err, context.DeadlineExceeded) {
			err = t.clock.sleep(ctx, created.pollInterval())
		}
		if err != nil {
			t.cancelTask(ctx, created.TaskID)
			return nil, lostTask{reason: t.conn.describe(err), cause: err}
		}
	}
}

// taskResult is the taskCheck of MCP 2025-11-25. It waits in tasks/result, which also
// carries the task's questions, and then asks how the task ended.
func (t *toolCall) taskResult(ctx context.Context, id string) (result json.RawMessage, isOver bool, err error) {
	result, err = t.sendAboutTask(ctx, t.clock, func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.TaskResult(ctx, mcp.TaskResultRequest{Params: mcp.TaskResultParams{TaskId: id}})
		return err
	})
	if errors.Is(err, wire.ErrUnanswered) {
		return nil, true, err
	}
	refusal, refused := t.conn.asErrorResult(err, false)
	if err != nil && !refused {
		return nil, false, err
	}
	now := t.taskStatus(ctx, id)
	switch {
	case now.Status == mcp.TaskStatusCancelled:
		return nil, true, errTaskCancelled
	case now.Status == mcp.TaskStatusFailed && !isErrorResult(result):
		return nil, true, taskFailure(cmp.Or(now.StatusMessage, refusal.Text))
	case now.Status == mcp.TaskStatusWorking, now.Status == mcp.TaskStatusInputRequired:
		return nil, false, nil
	case refused:
		// The error may be about the task, which has perhaps expired, and not the tool's.
		return nil, true, lostTask{reason: refusal.Text}
	}
	return result, true, nil
}

func isErrorResult(raw json.RawMessage) bool {
	result, _, err := readResult(raw)
	return err == nil && result.IsError
}

// taskStatus is the zero task if the server does not say, since it may forget a task once its result is fetched.
func (t *toolCall) taskStatus(ctx context.Context, id string) task {
	raw, err := t.getTask(ctx, newCountdown(probeTimeout), id)
	var now task
	if err != nil || json.Unmarshal(raw, &now) != nil {
		return task{}
	}
	return now
}

func (t *toolCall) getTask(ctx context.Context, clock *countdown, id string) (json.RawMessage, error) {
	return t.sendAboutTask(ctx, clock, func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.GetTask(ctx, mcp.GetTaskRequest{Header: t.taskHeader(id), Params: mcp.GetTaskParams{TaskId: id}})
		return err
	})
}

// taskHeader lets a gateway send a request to the server that has the task.
func (t *toolCall) taskHeader(id string) http.Header {
	header := http.Header{}
	if mcp.IsModernProtocol(t.conn.details.Protocol) {
		name, _ := mcp.EncodeHeaderValue(id)
		header.Set(mcp.HeaderName, name)
	}
	return header
}

// cancelTask tells the server that nobody waits any more. The task may finish all the same.
func (t *toolCall) cancelTask(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTaskTimeout)
	defer cancel()
	_, _ = t.sendAboutTask(ctx, newCountdown(cancelTaskTimeout), func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.CancelTask(ctx, mcp.CancelTaskRequest{Header: t.taskHeader(id), Params: mcp.CancelTaskParams{TaskId: id}})
		return err
	})
}

// sendAboutTask keeps to the session of the task. In another, its ID could be another task's.
func (t *toolCall) sendAboutTask(ctx context.Context, clock *countdown, do request) (json.RawMessage, error) {
	raw, _, err := t.conn.send(ctx, ctx, sendOptions{session: t.session, clock: clock}, do)
	return raw, err
}
