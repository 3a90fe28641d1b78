package servers

import "nmcp/internal/connect"

// Status is where the connection to a server stands.
type Status struct {
	Name string
	// Address is the URL or command line, free of secrets.
	Address string
	// Busy is set while it is being connected to or listed.
	Busy bool
	// Open is nil unless it is connected.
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

// Disconnect ends the connection to one server, until something needs it again.
func (p *Pool) Disconnect(name string) error {
	l, err := p.link(name)
	if err == nil {
		l.close()
	}
	return err
}
