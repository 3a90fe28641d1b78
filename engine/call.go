package engine

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/schemas"
)

const (
	defaultTimeout     = 30 * time.Second
	defaultReadRetries = 3
	defaultRetryEvery  = time.Second
)

// retryPolicy is how long a call may take and how often it is tried again.
type retryPolicy struct {
	timeout time.Duration
	retries int
	every   time.Duration
	// declared is set if the step has its own retry, which for a read covers error results too.
	declared bool
}

var defaultRetryPolicy = retryPolicy{timeout: defaultTimeout, retries: defaultReadRetries, every: defaultRetryEvery}

func (t *task) retryPolicy() (retryPolicy, error) {
	retry := t.m.config.Servers[t.step.Call.Tool.Server.Name].retryPolicy()
	var errs [3]error
	retry.timeout, errs[0] = duration("timeout", t.step.Timeout, t.env, retry.timeout)
	if spec := t.step.Call.Retry; spec != nil {
		retry.declared = true
		retry.retries, errs[1] = count("retry: times", spec.Times, t.env, retry.retries, 0)
		retry.every, errs[2] = duration("retry: every", spec.Every, t.env, retry.every)
	}
	if t.previewer != nil {
		return retry, nil
	}
	return retry, errors.Join(errs[:]...)
}

func (t *task) call() (*End, *exit) {
	args, err := t.arguments(t.env)
	if err != nil {
		return t.fail(err)
	}
	if t.step.Call.Tool.IsWrite(args) {
		return t.runWrite(args)
	}
	if value.HasLater(args) {
		return t.knownLater(), nil
	}
	fingerprint := value.Digest(t.step.Fingerprint, args)
	if t.step.ContentRead() {
		// A read that was recorded without its parts is made again, once an edit needs them.
		fingerprint = value.Digest(fingerprint, "content")
	}
	if end := t.recordedEnd(fingerprint); end != nil {
		return end, nil
	}
	if t.readsStale || t.previewer.comparing() {
		return t.knownLater(), nil
	}
	t.previewer.noteRead(t.step.Call.Tool.Server.Name, schemas.Call{Tool: t.step.Call.Tool.Name, Args: args})
	end, stop := t.read(args)
	if end != nil {
		end.Fingerprint = fingerprint
	}
	return end, stop
}

// arguments resolves and checks a call's arguments. Null cannot slip into
// those of a write, since a server may take it to clear the value.
func (t *task) arguments(env expression.Env) (map[string]any, error) {
	call, eval := t.step.Call, (*expression.Template).Eval
	if call.Tool.Write {
		eval = (*expression.Template).Argument
	}
	args, err := evaluate(call.With, env, eval)
	if err != nil {
		return nil, fmt.Errorf("argument %w", err)
	}
	args = call.Tool.MarkArguments(args)
	return args, checkArguments(call.Tool, args)
}

func checkArguments(tool *schemas.Tool, args map[string]any) error {
	if secret.In(args) {
		// A reference says nothing of whether the secret fits.
		args = maps.Clone(args)
		for name, v := range args {
			if secret.In(v) {
				args[name] = value.Later{}
			}
		}
	}
	return violationError("the arguments do not fit "+tool.Name, tool.CheckArguments(args))
}

func violationError(what string, violations []schemas.Violation) error {
	if len(violations) == 0 {
		return nil
	}
	var faults []string
	for _, violation := range violations {
		faults = append(faults, violation.String())
	}
	return fmt.Errorf("%s: %s", what, strings.Join(faults, "; "))
}

func (t *task) read(args map[string]any) (*End, *exit) {
	retry, err := t.retryPolicy()
	if err != nil {
		return t.fail(err)
	}
	tool := t.step.Call.Tool
	server := tool.Server.Name
	call := Call{Step: t.stepAddr, Server: server, Tool: tool.Name, Args: args, Session: t.sessionFor(server), Setup: t.setup.on(server)}
	call.WithContent = t.step.ContentRead()
	setup := Setup{Step: t.stepAddr, Server: server, Call: schemas.Call{Tool: tool.Name, Args: args}}
	if t.m.isSetup(t.step) {
		call.SetupAfter = t.setup.with(setup).on(server)
	}
	reply := t.readOrReuse(call, retry)
	if reply == nil {
		return nil, t.pendingExit()
	}
	if reply.SessionLost {
		return nil, t.m.haltForSession(server)
	}
	end := &End{Role: RoleRead, Label: tool.Name}
	if err := t.accept(reply, args, end); err != nil {
		return end, failure(t.stepAddr, err)
	}
	if call.SetupAfter != nil {
		t.addSetup(setup)
	}
	return end, nil
}

// accept puts a call's reply into its end, or says what is wrong with it.
func (t *task) accept(reply *Reply, args map[string]any, end *End) error {
	if reply.Fault != "" {
		return errors.New(reply.Error)
	}
	reply = t.markSecrets(reply)
	if err := violationError("the result does not fit returns", t.step.Call.Returns.Validate(reply.Result)); err != nil {
		return err
	}
	end.Status, end.Result = StepDone, value.Some(reply.Result)
	end.Truncated = t.step.Call.Tool.Truncated(args, reply.Result)
	if t.step.ID != "" {
		end.Content = reply.Content
		end.keepText(reply.Text, t.step)
	}
	return nil
}

// read makes a call that is safe to repeat. It returns nil once abandon is true.
func (m *Machine) read(call Call, retry retryPolicy, abandon func() bool) *Reply {
	call.Timeout = retry.timeout
	for attempt := 0; !abandon(); attempt++ {
		reply := m.perform(Effect{Call: &call}, abandon)
		if reply == nil || reply.Fault == "" || reply.SessionLost || attempt >= retry.retries || !reply.Transient && !retry.declared {
			return reply
		}
		m.sleep(m.after(retry.every), abandon)
	}
	return nil
}
