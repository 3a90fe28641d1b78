package servers

import (
	"context"
	"errors"
	"fmt"

	"nmcp/engine"
	"nmcp/internal/connect"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// identify asks the server who it is. One that cannot say is known by its product and address.
func (l *link) identify(ctx context.Context, server *schemas.Server) (engine.Binding, error) {
	stateful := l.conn.Stateful() && !server.Stateless()
	probe, declared := server.Identity()
	if !declared {
		product, _ := l.conn.Product()
		return engine.Binding{Identity: product, Address: l.entry.Address(), Stateful: stateful}, nil
	}
	result, err := l.conn.Call(ctx, connect.Request{Tool: probe.Call.Tool, Args: probe.Call.Args, Urgent: true, Timeout: ReadTimeout})
	if err == nil && result.IsError {
		err = errors.New(result.Text)
	}
	var identity any
	if err == nil {
		identity, err = probe.Value(result.Value)
	}
	if err != nil {
		return engine.Binding{}, fmt.Errorf("server %s did not say who it is: %w", server.Name, err)
	}
	return engine.Binding{Identity: value.Text(identity), Stateful: stateful}, nil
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
