package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/wire"
)

const (
	maxRounds = 10
	// roundPause is how much longer each round waits for a server that only asks to be called again.
	roundPause = 100 * time.Millisecond
	// answerTimeout is how long a call may outlast its timeout because a person is being asked.
	answerTimeout = 5 * time.Minute
)

var (
	errBusy           = errors.New("the server asked to be called again later")
	errNoContinuation = errors.New("the server answered input_required with nothing to continue from, and nmcp never sends a write again")
	errStillAsking    = fmt.Errorf("the server was still answering input_required after %d rounds", maxRounds)
)

// toolCall is one call of a tool. It takes one round, and another for each
// input_required. A round is a request of its own, which a write sends once.
type toolCall struct {
	conn    *Conn
	request Request
	message mcp.CallToolRequest
	clock   *countdown
	// asking gives a context that ends when a person may no longer be asked. Few calls need one.
	asking func() context.Context
	// declined is set if the person declined a question that came while a request was open.
	declined atomic.Bool

	// session is where the latest round was sent.
	session string
	// continuation has the parameters that the next round adds to message. It is nil for the first.
	continuation map[string]any
}

// inputRequired is an input_required result.
type inputRequired struct {
	*inputNeeded
	// state is the requestState as it came, or nil.
	state json.RawMessage
}

func (c *Conn) callTool(ctx context.Context, r Request) (Result, error) {
	listed := c.listedTool(r.Tool)
	message, err := listed.message(r)
	if err != nil {
		return Result{}, wire.NotSent(err)
	}
	if c.options.Progress != nil {
		token, forget := c.watch(r.Tool)
		defer forget()
		message.Params.Meta = &mcp.Meta{ProgressToken: token}
	}
	limit := r.Timeout + answerTimeout
	if r.Holding {
		limit = r.Timeout
	}
	deadline := time.Now().Add(limit)
	asking := sync.OnceValue(func() context.Context { return c.untilDeadline(ctx, r.Withdraw, deadline) })

	call := &toolCall{conn: c, request: r, message: message, clock: newCountdown(r.Timeout), asking: asking}
	result, err := call.run(wire.WithQuestionHook(ctx, call.onQuestion))
	result.Session = call.session
	return result, err
}

func (t *toolCall) run(ctx context.Context) (Result, error) {
	for round := 1; ; round++ {
		result, required, err := t.sendRound(ctx)
		switch {
		case round > 1 && t.request.Write && wire.Unsent(err):
			// The earlier rounds were sent, so the write must not be tried again under its grant.
			return t.failure(fmt.Errorf("the write was begun, and could not be continued: %s", t.conn.describe(err))), nil
		case required == nil:
			return result, err
		case !mcp.IsModernProtocol(t.conn.details.Protocol):
			return Result{}, fmt.Errorf("the server answered input_required, which MCP %s does not have", t.conn.details.Protocol)
		}
		t.continuation = map[string]any{}
		if required.state != nil {
			t.continuation["requestState"] = required.state
		}
		if len(required.InputRequests) == 0 {
			if err := t.waitForServer(ctx, round, required); err != nil {
				return Result{}, err
			}
			continue
		}
		if round == maxRounds {
			return t.giveUp(errStillAsking)
		}
		answers, err := t.ask(required.inputNeeded)
		if err != nil {
			return t.giveUp(err)
		}
		t.continuation["inputResponses"] = answers
	}
}

// giveUp ends a call at a question. No request is open, so a write is not in
// doubt. It has failed, and the tool may have done some of its work.
func (t *toolCall) giveUp(cause error) (Result, error) {
	if t.request.Write {
		return t.failure(cause), nil
	}
	return Result{}, cause
}

// waitForServer comes before the next round of a server that asked nothing. Such
// a server may still be at work, so an error here leaves a write in doubt.
func (t *toolCall) waitForServer(ctx context.Context, round int, required *inputRequired) error {
	// With no state, the next round would be the first over again.
	hasState := required.RequestState != ""
	switch {
	case hasState && round < maxRounds:
		return t.clock.sleep(ctx, time.Duration(round-1)*roundPause)
	case !t.request.Write:
		return errBusy
	case hasState:
		return errStillAsking
	}
	return errNoContinuation
}

// sendRound takes a turn in the queue for one round only, so that a question to the person holds up no other call.
func (t *toolCall) sendRound(ctx context.Context) (Result, *inputRequired, error) {
	c, r := t.conn, t.request
	waiting, leave, err := c.waitInQueue(ctx, r.priority(), r.Withdraw)
	if err != nil {
		return Result{}, nil, err
	}
	defer leave()
	began := time.Now()
	result, required, err := t.exchange(ctx, waiting)
	if refusal, ok := c.asErrorResult(err, r.Write); ok {
		result, err = refusal, nil
	} else if result.IsError {
		result.Text = c.secrets.mask(c.explainToolError(ctx, waiting, result))
	}
	outcome := outcomeOf(result, err)
	if required != nil {
		outcome = "input required"
	}
	// The words of a result or an error may repeat an argument, so only the outcome is logged.
	c.log.Info("call", "tool", r.Tool, "write", r.Write, "took", time.Since(began).Round(time.Microsecond), "outcome", outcome)
	return result, required, err
}

func (t *toolCall) exchange(ctx, waiting context.Context) (Result, *inputRequired, error) {
	options := sendOptions{write: t.request.Write, session: t.request.Session, clock: t.clock}
	if t.request.Write && t.continuation != nil {
		options.session = t.session
	}
	raw, session, err := t.conn.send(ctx, waiting, options, func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.CallTool(wire.WithParams(ctx, t.continuation), t.message)
		return err
	})
	if session != "" {
		t.session = session
	}
	if err == nil {
		raw, err = t.awaitTask(ctx, raw)
	}
	switch {
	case errors.Is(err, wire.ErrUnanswered):
		// The tool ran, and may have done some of its work, so this is a failure and not a lost call.
		return t.failure(errUnanswered), nil, nil
	case errors.As(err, new(taskFailure)):
		return t.failure(err), nil, nil
	case err != nil:
		return Result{}, nil, err
	case t.request.Write && t.declined.Load():
		// Servers answer a refusal with an ordinary result, which does not mean that the write was made.
		return t.failure(errDeclined), nil, nil
	}
	result, needed, err := readResult(raw)
	if needed == nil {
		return result, nil, err
	}
	return Result{}, &inputRequired{inputNeeded: needed, state: requestState(raw)}, nil
}

// requestState tells an empty state from none, since it must go back exactly as it came.
func requestState(raw json.RawMessage) json.RawMessage {
	var result struct{ RequestState json.RawMessage }
	if json.Unmarshal(raw, &result) != nil || string(result.RequestState) == "null" {
		return nil
	}
	return result.RequestState
}

// failure is the result of a call that reached the tool and did not succeed.
func (t *toolCall) failure(cause error) Result {
	return Result{Text: t.conn.oneLine(cause.Error()), IsError: true}
}
