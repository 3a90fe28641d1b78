package temporal

import (
	"context"
	"errors"
	"sync"

	"nmcp/engine"
	"nmcp/internal/servers"
)

// leases releases a run's sessions on stateful servers when the attempt that used them ends.
// The workflow does not say when that is, so the worker follows the run's journal.
type leases struct {
	// ctx lasts until the worker has made its last call.
	ctx     context.Context
	conn    *connection
	worker  *Worker
	running sync.WaitGroup

	mu    sync.Mutex
	byRun map[string]*lease
}

// lease is one attempt's use of its run's sessions.
type lease struct {
	// attempt is as in boundCall.
	attempt int
	// begun is done once the sessions are ready for the attempt's first call.
	begun sync.Once
	calls sync.WaitGroup
	// isOver is set, under leases.mu, once the attempt is known to have ended.
	isOver bool
	// released is closed when the sessions have been.
	released chan struct{}
}

func startLeases(ctx context.Context, conn *connection, worker *Worker) (all *leases, stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	all = &leases{ctx: ctx, conn: conn, worker: worker, byRun: map[string]*lease{}}
	return all, func() {
		cancel()
		all.running.Wait()
	}
}

// enter is for before a call is made in the run's session, and done for after. Its error is that of ctx.
func (all *leases) enter(ctx context.Context, id string, call boundCall) (done func(), err error) {
	for {
		current, joined := all.join(id, call.Attempt)
		if joined {
			current.begun.Do(func() {
				if !call.InSession {
					// A session that was reserved for the run is stale, as when a person goes again from a step.
					all.worker.endSessions(id)
				}
			})
			return current.calls.Done, nil
		}
		// The release for an earlier attempt must not come in the middle of this one.
		select {
		case <-current.released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// join adds a call to the run's lease, which it starts if there is none, unless that lease has yet to be released for another attempt.
func (all *leases) join(id string, attempt int) (current *lease, joined bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	current = all.byRun[id]
	if current == nil {
		current = &lease{attempt: attempt, released: make(chan struct{})}
		all.byRun[id] = current
		all.running.Go(func() { all.releaseAtEnd(id, current) })
	}
	if current.isOver || current.attempt < attempt {
		return current, false
	}
	current.calls.Add(1)
	return current, true
}

func (all *leases) releaseAtEnd(id string, held *lease) {
	disposal := all.awaitEnd(id, held.attempt)
	all.mu.Lock()
	held.isOver = true
	all.mu.Unlock()
	// A read that the run has given up must not outlast the lease, or it would take another.
	held.calls.Wait()
	if disposal == servers.ReserveSession {
		waiting := &waitingRun{conn: all.conn, id: id}
		all.worker.reserveSessions(id, func() bool { return waiting.needsSessions(all.ctx) })
	} else {
		all.worker.endSessions(id)
	}
	all.mu.Lock()
	delete(all.byRun, id)
	all.mu.Unlock()
	close(held.released)
}

// awaitEnd says what is to become of the sessions, once the attempt has ended or can no longer be followed.
func (all *leases) awaitEnd(id string, attempt int) servers.Disposal {
	disposal := servers.EndSession
	state, seen := engine.NewState(id), 0
	all.conn.followUntilClosed(all.ctx, id, func(read *page) (bool, error) {
		for i, next := range read.Entries {
			if read.First+i != seen {
				continue
			}
			seen++
			for _, event := range next.Events {
				state.Apply(event)
			}
			if next.End && seen > attempt {
				disposal = servers.DisposalOf(state)
				return true, nil
			}
		}
		return false, nil
	})
	return disposal
}

// waitingRun is a run whose sessions are reserved. A rejection or a cancellation makes no call, so the worker has to ask.
type waitingRun struct {
	conn *connection
	id   string

	// mu guards mark, which stands for the journal as it was last read, and isOver. Each of the run's servers asks by itself.
	mu     sync.Mutex
	mark   string
	isOver bool
}

// needsSessions reports whether the run still waits for a person, or is being driven again. With no link it gives its last answer.
func (w *waitingRun) needsSessions(ctx context.Context) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	read, err := w.conn.Read(ctx, w.id, w.mark)
	if errors.Is(err, errUnknown) {
		return false
	}
	if err != nil || read == nil {
		return !w.isOver
	}
	var at position
	state := engine.NewState(w.id)
	for _, next := range read.Entries {
		at.Advance(next)
		for _, event := range next.Events {
			state.Apply(event)
		}
	}
	w.mark = read.Mark
	w.isOver = !at.Busy && servers.DisposalOf(state) == servers.EndSession
	return !w.isOver
}
