package setup

import (
	"context"
	"sync"
	"time"

	"nmcp/internal/runs"
	"nmcp/internal/servers"
)

const (
	// pingWait is how long a page waits for an answer. A later one shows when the page next asks.
	pingWait    = 2 * time.Second
	pingTimeout = 20 * time.Second
)

// Reach is whether a server answers.
type Reach string

// How a server may stand.
const (
	NotConnected Reach = "not connected"
	Connecting   Reach = "connecting"
	Connected    Reach = "connected"
	// Silent is a server that has been asked, and has yet to answer.
	Silent Reach = "no answer yet"
	Down   Reach = "down"
)

// ServerStatus is a server as it is now.
type ServerStatus struct {
	servers.Status
	Reach Reach
	// Fault is why it is down.
	Fault error
}

// Monitor finds out whether the servers that were connected to still answer. It connects to no other.
type Monitor struct {
	Records *runs.Records

	mu    sync.Mutex
	pings map[string]*ping
}

// ping is one question to one server. err is set before done is closed.
type ping struct {
	sent time.Time
	done chan struct{}
	err  error
	// earlier is the error of the one before.
	earlier error
}

func (p *ping) isOver() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Statuses describes the selected servers. It asks each that is connected, unless that was done within maxAge.
func (m *Monitor) Statuses(ctx context.Context, maxAge time.Duration) ([]ServerStatus, error) {
	connections, err := m.Records.Selected().Servers.Connections(ctx, m.Records.Selection)
	if err != nil {
		return nil, err
	}
	pings := make([]*ping, len(connections))
	for i, connection := range connections {
		if connection.Open != nil {
			pings[i] = m.ping(connection.Name, maxAge)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, pingWait)
	defer cancel()
	var statuses []ServerStatus
	for i, connection := range connections {
		status := ServerStatus{Status: connection, Reach: NotConnected}
		if connection.Busy {
			status.Reach = Connecting
		}
		if pings[i] != nil {
			status.Reach, status.Fault = pings[i].await(waiting)
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (p *ping) await(ctx context.Context) (Reach, error) {
	select {
	case <-p.done:
	case <-ctx.Done():
	}
	switch isOver := p.isOver(); {
	case !isOver && p.earlier != nil:
		return Down, p.earlier
	case !isOver:
		return Silent, nil
	case p.err != nil:
		return Down, p.err
	}
	return Connected, nil
}

// ping gives the server's latest ping, and sends one if that is too old.
func (m *Monitor) ping(name string, maxAge time.Duration) *ping {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := m.pings[name]
	if last != nil && (!last.isOver() || time.Since(last.sent) < maxAge) {
		return last
	}
	// The monotonic clock stops while a laptop sleeps.
	next := &ping{sent: time.Now().Round(0), done: make(chan struct{})}
	if last != nil {
		next.earlier = last.err
	}
	if m.pings == nil {
		m.pings = map[string]*ping{}
	}
	m.pings[name] = next
	selection := m.Records.Selection
	selection.Server = name
	go func() {
		defer close(next.done)
		ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
		defer cancel()
		next.err = m.Records.Selected().Servers.Ping(ctx, selection)
	}()
	return next
}
