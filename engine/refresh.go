package engine

import (
	"errors"
	"fmt"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

const (
	// RefreshPause is how long a server gets to fetch a value, since a refresh only asks it to.
	RefreshPause = time.Second
	// refreshTries is how often a value is asked for before a write that depends on it is given up.
	refreshTries = 10
)

// readForUndo makes the reads that the profile's undo of one change depends on.
// If they fail, even a permanent write is not sent: its undo would be wrong.
func (p *proposal) readForUndo(i int) *exit {
	change := &p.Changes[i]
	if p.OwnUndo || change.Probe != nil && !change.Before.Set || p.sight.offline() {
		return nil
	}
	err := p.readRelated(i)
	if err == nil {
		err = p.readFresh(i)
	}
	switch {
	case errors.Is(err, expression.ErrLater):
		change.UndoLater = true
	case errors.Is(err, errAbandoned):
		return p.stopping()
	case err != nil:
		return failure(p.at, fmt.Errorf("not sent, because the value to put back afterwards is not known: %w", err))
	}
	return nil
}

var errAbandoned = errors.New("the run is stopping")

func (p *proposal) readRelated(i int) error {
	reads, err := p.tool.Related(p.Args, p.Changes[i].Probe, p.known(i))
	if err != nil {
		return err
	}
	p.found[i].Related = map[string]any{}
	for _, related := range reads {
		call := Call{Step: p.at, Server: p.Server, Tool: related.Call.Tool, Args: related.Call.Args}
		reply := p.m.read(call, readPatience, p.stopped)
		if reply == nil {
			return errAbandoned
		}
		if reply.Fault != "" {
			return errors.New(reply.Error)
		}
		p.found[i].Related[related.Name] = reply.Result
	}
	return nil
}

// readFresh replaces the state read with one that shows a current value of what the undo writes back.
func (p *proposal) readFresh(i int) error {
	change := &p.Changes[i]
	stage, err := p.tool.Fresh(p.Args, change.Probe, p.known(i))
	if stage == nil || err != nil {
		// An undo that cannot be worked out is resolveUndo's to judge.
		return nil
	}
	if p.sight != nil {
		// A preview does not wait.
		return expression.ErrLater
	}
	for try := 1; ; try++ {
		fresh, ok := p.m.probeAfresh(Call{Step: p.at, Server: p.Server}, stage, p.stopped)
		if !ok {
			return errAbandoned
		}
		if fresh.err == nil {
			before, err := change.Probe.Value(fresh.found)
			change.Before, p.found[i].Result = value.Some(before), fresh.found
			return err
		}
		if try == refreshTries {
			return fresh.err
		}
	}
}

// probeAfresh reads what a stage awaits, after its refresh if it has one. It reports false if it was abandoned.
func (m *Machine) probeAfresh(call Call, stage *schemas.Stage, abandon func() bool) (reading, bool) {
	if stage.Refresh != nil {
		refresh := call
		refresh.Tool, refresh.Args = stage.Refresh.Tool, stage.Refresh.Args
		reply := m.read(refresh, patience{timeout: defaultTimeout}, abandon)
		m.sleep(m.after(RefreshPause), abandon)
		if reply != nil && reply.Fault != "" && !stage.RefreshOptional {
			return reading{err: errors.New("it could not be read afresh: " + reply.Error)}, true
		}
	}
	fresh, ok := m.probe(call, stage.Awaits, abandon)
	if errors.Is(fresh.err, expression.ErrMissing) {
		// The profile's expression would only be in the way of the cause.
		fresh.err = errors.New(expression.Reason(fresh.err))
	}
	return fresh, ok
}
