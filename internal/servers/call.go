package servers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/engine"
	"nmcp/internal/connect"
	"nmcp/internal/secret"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// identityLife is how long a server may go unheard before it has to say again
// who it is. A laptop that slept may have woken at another site, where another
// station has the same address.
const identityLife = 20 * time.Second

// Caller makes one run's calls.
type Caller struct {
	Pool     *Pool
	Bindings map[string]engine.Binding
	Vault    secret.Vault
	// Run is the key under which the calls lease a stateful server's session. With none, they use the one that single calls share.
	Run string
}

// Release deals with the sessions in which the calls were made.
func (c Caller) Release(disposal Disposal) { c.Pool.Release(c.Run, disposal) }

// Call makes a call once, and says what came of it in the engine's terms.
func (c Caller) Call(ctx context.Context, call *engine.Call, withdraw <-chan struct{}) engine.Reply {
	l, err := c.Pool.link(call.Server)
	if err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), false)
	}
	conn, open, err := c.Pool.verified(ctx, l)
	if err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), connect.Transient(err))
	}
	if err := SameServer(call.Server, c.Bindings[call.Server], open.Binding); err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), false)
	}
	if !open.Binding.Stateful {
		return c.send(ctx, l, conn, open, call, withdraw)
	}
	key := c.Run
	if call.Alone || key == "" {
		key = sharedLease
	}
	held, err := l.leaseFor(ctx, key, conn, call, withdraw)
	if err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), connect.Transient(err))
	}
	return held.call(call, func(next *engine.Call) engine.Reply { return c.send(ctx, l, held.conn, open, next, withdraw) })
}

func (c Caller) send(ctx context.Context, l *link, conn *connect.Conn, open *Open, call *engine.Call, withdraw <-chan struct{}) engine.Reply {
	// An undo that was recorded before its tool was disabled has not been checked against the listing.
	if !l.entry.Tools.Allows(call.Tool) {
		return c.fault(engine.FaultUnsent, "the config of server "+call.Server+" disables "+call.Tool, false)
	}
	tool := open.Tool(call.Tool)
	if !call.Write && tool != nil && tool.IsWrite(call.Args) {
		return c.fault(engine.FaultUnsent, call.Tool+" was to be called as a read, but it is a write: "+tool.Why, false)
	}
	vault, sent := c.vaultFor(conn).ForCall(call.Args)
	args, err := vault.Reveal(call.Args)
	if err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), false)
	}
	conn.Remember(sent)
	result, err := conn.Call(ctx, connect.Request{Tool: call.Tool, Args: args,
		Write: call.Write, Urgent: call.Restore, Guard: call.Guard, Holding: call.Holding, Timeout: call.Timeout, Withdraw: withdraw, Session: call.Session})
	l.heard(err == nil)
	// The call may have renewed a login.
	c.Vault, _ = c.vaultFor(conn).ForCall(call.Args)
	reply := c.reply(call, tool, result, err)
	conn.Remember(slices.DeleteFunc(value.Marked(reply.Result), secret.Common))
	reply.SessionLost = errors.Is(err, connect.ErrSessionLost)
	if open.Binding.Stateful {
		reply.Session = result.Session
	}
	return reply
}

// vaultFor adds to the run's secrets those that a connection knows.
func (c Caller) vaultFor(conn *connect.Conn) secret.Vault {
	credentials, passed := conn.Secrets()
	return c.Vault.WithCredentials(credentials).WithMarked(slices.DeleteFunc(passed, secret.Common))
}

// reply puts what came of a call in the engine's terms. The tool is nil if the server no longer lists it.
func (c Caller) reply(call *engine.Call, tool *schemas.Tool, result connect.Result, err error) engine.Reply {
	switch {
	case connect.Unsent(err):
		return c.fault(engine.FaultUnsent, err.Error(), connect.Transient(err))
	case err != nil:
		return c.fault(engine.FaultLost, err.Error(), connect.Transient(err))
	case result.IsError:
		return c.fault(engine.FaultRefused, result.Text, false)
	}
	marked := secret.Defuse(result.Value)
	if tool != nil {
		marked = tool.MarkResult(marked)
	}
	// The text, or another field, may repeat a field that is secret.
	vault := c.Vault.WithMarked(value.Marked(marked))
	reply := engine.Reply{Result: vault.Conceal(marked), Text: vault.ConcealText(secret.Defuse(result.Text).(string))}
	if call.WithContent {
		reply.Content = value.Some(vault.Conceal(secret.Defuse(append([]any{}, result.Content...))))
	}
	if tool != nil {
		if err := tool.Failure(call.Args, reply.Result); err != nil {
			return c.fault(engine.FaultRefused, err.Error(), false)
		}
	}
	return reply
}

func (c Caller) fault(fault engine.FaultKind, message string, transient bool) engine.Reply {
	text, omitted := value.Cut(c.Vault.ConcealText(message), 2000)
	if omitted > 0 {
		text += fmt.Sprintf("… (%d more characters)", omitted)
	}
	// The conversion replaces invalid bytes, as storing the message will.
	return engine.Reply{Fault: fault, Error: string([]rune(text)), Transient: transient}
}

// verified is the connection, and who was at its other end a moment ago.
func (p *Pool) verified(ctx context.Context, l *link) (*connect.Conn, *Open, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.open == nil:
		if err := p.list(ctx, l); err != nil {
			return nil, nil, err
		}
	case wallNow().Sub(l.heardAt) > identityLife:
		binding, err := l.identify(ctx, l.open.Server)
		if err != nil {
			return nil, nil, err
		}
		l.open, l.heardAt = &Open{Server: l.open.Server, Site: l.open.Site, Binding: binding}, wallNow()
	}
	return l.conn, l.open, nil
}

func (l *link) heard(answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heardAt = time.Time{}
	if answered {
		l.heardAt = wallNow()
	}
}
