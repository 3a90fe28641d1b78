package servers

import (
	"context"
	"fmt"
	"time"

	"nmcp/engine"
	"nmcp/internal/connect"
	"nmcp/internal/secret"
	"nmcp/internal/value"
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
}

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
	if err := SameServer(call.Server, c.Bindings[call.Server], open.Binding, true); err != nil {
		return c.fault(engine.FaultUnsent, err.Error(), false)
	}
	tool := open.Tool(call.Tool)
	if !call.Write && tool != nil && tool.IsWrite(call.Args) {
		return c.fault(engine.FaultUnsent, call.Tool+" was to be called as a read, but it is a write: "+tool.Why, false)
	}
	result, err := conn.Call(ctx, connect.Request{Tool: call.Tool, Args: c.Vault.Reveal(call.Args),
		Write: call.Write, Urgent: call.Restore, Timeout: call.Timeout, Withdraw: withdraw})
	l.heard(err == nil)
	switch {
	case connect.Unsent(err):
		return c.fault(engine.FaultUnsent, err.Error(), connect.Transient(err))
	case err != nil:
		return c.fault(engine.FaultLost, err.Error(), connect.Transient(err))
	case result.IsError:
		return c.fault(engine.FaultRefused, result.Text, false)
	}
	reply := engine.Reply{Result: c.Vault.Conceal(result.Value), Text: c.Vault.ConcealText(result.Text)}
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

// SameServer fails if a name no longer stands for the server that a run is
// bound to. A server that cannot say who it is may move, which voids the
// run's grants, unless exact is set because something is held on it.
func SameServer(name string, bound, now engine.Binding, exact bool) error {
	switch {
	case bound.Identity != now.Identity:
		return fmt.Errorf("this run is bound to %q, but server %s is now %q; connect to the right one and try again", bound.Identity, name, now.Identity)
	case exact && bound.Address != now.Address:
		return fmt.Errorf("this run is bound to %s, but server %s is now at %s; put the config back and try again", bound.Address, name, now.Address)
	}
	return nil
}
