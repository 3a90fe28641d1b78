package servers

import (
	"context"
	"errors"

	"nmcp/internal/connect"
)

// Status is where the connection to a server stands.
type Status struct {
	Name string
	// Address is the URL or command line, free of secrets.
	Address string
	// Busy is set while it is being connected to or listed.
	Busy bool
	// Open is nil unless it has been connected to. It may have gone down since, which only Ping shows.
	Open    *Open
	Details connect.Details
}

// Statuses describes every server. It neither connects nor waits for a connection.
func (p *Pool) Statuses() []Status {
	var list []Status
	for _, l := range p.links {
		status := Status{Name: l.entry.Name, Address: l.entry.Address(), Busy: !l.mu.TryLock()}
		if !status.Busy {
			status.Open = l.open
			if l.open != nil {
				status.Details = l.conn.Details()
			}
			l.mu.Unlock()
		}
		list = append(list, status)
	}
	return list
}

// Ping fails unless a server answers now. While it waits, the calls of runs go on.
func (p *Pool) Ping(ctx context.Context, name string) error {
	l, err := p.link(name)
	if err != nil {
		return err
	}
	l.mu.Lock()
	conn, open := l.conn, l.open
	l.mu.Unlock()
	if open == nil {
		_, err = p.Open(ctx, name)
		return err
	}
	probe, isDeclared := open.Identity()
	if !isDeclared {
		_, err = conn.Tools(ctx)
		return err
	}
	// This is far less for a small controller to do than listing its tools.
	result, err := conn.Call(ctx, connect.Request{Tool: probe.Call.Tool, Args: probe.Call.Args, Timeout: open.Binding.CallTimeout()})
	if err == nil && result.IsError {
		return errors.New(result.Text)
	}
	return err
}

// Disconnect ends the connection to one server, until something needs it again.
func (p *Pool) Disconnect(name string) error {
	l, err := p.link(name)
	if err == nil {
		l.close()
	}
	return err
}
