package connect

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/wire"
)

const defaultTimeout = 30 * time.Second

var (
	// ErrWithdrawn is the error of a call whose Withdraw was closed before it was sent.
	ErrWithdrawn = errors.New("the call was withdrawn before it was sent")
	// ErrSessionLost is the error of a call whose Session has ended.
	ErrSessionLost = errors.New("the session of the earlier calls has ended")
)

// Request is one call of a tool.
type Request struct {
	Tool     string
	Args     map[string]any
	Write    bool            // it must reach the server at most once
	Urgent   bool            // a restore: it jumps the queue
	Guard    bool            // a guard's read: it goes before all but the urgent
	Holding  bool            // a restore may be waiting for it, so a person gets no more than Timeout to answer
	Timeout  time.Duration   // from the send, without the time that a person takes; if zero, the entry's or 30s
	Withdraw <-chan struct{} // closed before the send, the call returns unsent
	Session  string          // if set, the call is not sent in any other session
}

func (r Request) priority() priority {
	switch {
	case r.Urgent:
		return priorityUrgent
	case r.Guard:
		return priorityGuard
	}
	return priorityOrdinary
}

// Call calls a tool. A refusal by the tool, or a JSON-RPC error, is a Result
// with IsError. An error for which Unsent is false leaves a write in doubt.
func (c *Conn) Call(ctx context.Context, r Request) (Result, error) {
	r.Timeout = cmp.Or(r.Timeout, c.server.Timeout, defaultTimeout)
	if r.Urgent {
		// A restore has the timeout that its run began with, which may since have been raised to let it through.
		r.Timeout = max(r.Timeout, c.server.Timeout)
	}
	ctx, release := withoutCause(ctx)
	defer release()
	result, err := c.callTool(ctx, r)
	return result, c.explain(err)
}

// withoutCause ends when parent does, but drops its cause. The cause may be another
// call's unsent error, which would make this call look unsent too.
func withoutCause(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	if parent.Err() != nil {
		cancel(parent.Err())
	}
	stop := context.AfterFunc(parent, func() { cancel(parent.Err()) })
	return ctx, func() { stop(); cancel(nil) }
}

// untilWithdrawn gives a context that also ends on withdrawal or Close.
func (c *Conn) untilWithdrawn(parent context.Context, withdraw <-chan struct{}) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		select {
		case <-withdraw:
			cancel(ErrWithdrawn)
		case <-c.life.Done():
			cancel(errClosed)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// untilDeadline is untilWithdrawn with a deadline, for a call that is under way and whose end cancels parent.
func (c *Conn) untilDeadline(parent context.Context, withdraw <-chan struct{}, deadline time.Time) context.Context {
	ctx, release := c.untilWithdrawn(parent, withdraw)
	select {
	case <-withdraw:
		<-ctx.Done()
	case <-c.life.Done():
		<-ctx.Done()
	default:
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	context.AfterFunc(parent, func() { cancel(); release() })
	return ctx
}

// waitInQueue waits in the queue. Its context also ends on withdrawal or Close.
func (c *Conn) waitInQueue(ctx context.Context, rank priority, withdraw <-chan struct{}) (context.Context, func(), error) {
	waiting, release := c.untilWithdrawn(ctx, withdraw)
	if err := c.queue.enter(waiting, rank); err != nil {
		release()
		return nil, nil, wire.NotSent(err)
	}
	leave := func() { release(); c.queue.leave() }
	select {
	case <-withdraw:
		leave()
		return nil, nil, wire.NotSent(ErrWithdrawn)
	default:
		return waiting, leave, nil
	}
}

// asErrorResult turns a JSON-RPC error into a result, whatever status carried
// it. An HTTP refusal stays an error, and so does an outage after which a read can be retried.
func (c *Conn) asErrorResult(err error, write bool) (Result, bool) {
	var failure *wire.RPCError
	var status *wire.StatusError
	switch {
	case err == nil || wire.Unsent(err):
	case errors.As(err, &status):
		if write || status.Code <= http.StatusInternalServerError || !Transient(err) || c.isPermanent(err) {
			failure = status.RPC
		}
	default:
		errors.As(err, &failure)
	}
	if failure == nil {
		return Result{}, false
	}
	return Result{
		Value:   map[string]any{"code": failure.Code, "message": c.secrets.mask(failure.Message)},
		Text:    c.oneLine(c.describe(err)),
		IsError: true,
	}, true
}

func outcomeOf(result Result, err error) string {
	var status *wire.StatusError
	outcome := "no result"
	switch {
	case result.IsError:
		return "error result"
	case err == nil:
		return "ok"
	case errors.As(err, &status):
		outcome = status.Error()
	case errors.Is(err, context.DeadlineExceeded):
		outcome = "timed out"
	case errors.Is(err, context.Canceled):
		outcome = "cancelled"
	}
	if Unsent(err) {
		return outcome + ", unsent"
	}
	return outcome
}

// Progress is a server's report on a running call.
type Progress struct {
	Server, Tool string
	Done, Total  float64 // Total is 0 if the server does not know it
	Message      string  // the server's own words, not escaped
}

func (c *Conn) watch(tool string) (token string, forget func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	token = "nmcp-" + strconv.Itoa(c.calls)
	c.watching[token] = tool
	return token, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watching, token)
	}
}

func (c *Conn) onNotification(notification mcp.JSONRPCNotification) {
	if notification.Method != string(mcp.MethodNotificationProgress) {
		return
	}
	fields := notification.Params.AdditionalFields
	token, _ := fields["progressToken"].(string)
	c.mu.Lock()
	tool, watched := c.watching[token]
	c.mu.Unlock()
	if !watched {
		return
	}
	progress := Progress{Server: c.server.Name, Tool: tool}
	progress.Done, _ = fields["progress"].(float64)
	progress.Total, _ = fields["total"].(float64)
	message, _ := fields["message"].(string)
	progress.Message = c.secrets.mask(message)
	c.options.Progress(progress)
}
