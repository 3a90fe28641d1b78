package temporal

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"

	"nmcp/engine"
)

// journalWait is how long a write waits for its intent to reach the worker's copy of the journal.
const journalWait = 15 * time.Second

var (
	errOffline  = errors.New("the worker lost its link to Temporal, and is restoring by itself")
	errNoIntent = errors.New("the worker could not read the run's record, which it needs in order to restore by itself")
)

// followers keeps a copy of each run that holds something at a worker's site, so that the worker can restore without Temporal.
type followers struct {
	// ctx lasts until the worker has made its last call.
	ctx     context.Context
	conn    *connection
	worker  *Worker
	link    link
	running sync.WaitGroup

	// mu guards the followers' fields too.
	mu    sync.Mutex
	byRun map[string]*follower
}

// follower is the copy of one run.
type follower struct {
	*followers
	id    string
	at    position
	state *engine.State
	// grown is closed, and replaced, when the copy grows.
	grown chan struct{}
	// needed counts the entries that the run is known to have.
	needed int
	// ownSteps holds the steps whose write this worker sent, and whose undo it has not.
	ownSteps map[string]bool

	// online ends when the worker begins to restore by itself. No call of the workflow's is made from then on.
	online    context.Context
	goOffline context.CancelFunc
	calls     sync.WaitGroup
}

// startFollowers also takes up the holds that an earlier worker of the site left.
func startFollowers(ctx context.Context, conn *connection, worker *Worker, site string) (all *followers, stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	all = &followers{ctx: ctx, conn: conn, worker: worker, byRun: map[string]*follower{}}
	all.running.Go(func() { all.link.monitor(ctx, conn, site) })
	all.running.Go(func() {
		for all.followHolders(site) != nil && sleep(ctx, longestPause) {
		}
	})
	return all, func() {
		cancel()
		all.running.Wait()
	}
}

func (all *followers) followHolders(site string) error {
	ids, err := all.conn.Holders(all.ctx)
	for _, id := range ids {
		read, readErr := all.conn.Read(all.ctx, id, "")
		if readErr == nil && read.Site == site {
			all.mu.Lock()
			all.follow(id, len(read.Entries))
			all.mu.Unlock()
		}
		if !errors.Is(readErr, errUnknown) {
			err = errors.Join(err, readErr)
		}
	}
	return err
}

// follow gives the run's follower, which it starts if there is none. The caller holds mu.
func (all *followers) follow(id string, entries int) *follower {
	f := all.byRun[id]
	if f == nil {
		f = &follower{followers: all, id: id, state: engine.NewState(id), grown: make(chan struct{}), ownSteps: map[string]bool{}}
		f.online, f.goOffline = context.WithCancel(context.Background())
		all.byRun[id] = f
		all.running.Go(f.run)
	}
	f.needed = max(f.needed, entries)
	return f
}

// cutOff reports whether this worker has restored the run by itself, or may have been kept from watching it since that time.
func (all *followers) cutOff(id string, since time.Time) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	f := all.byRun[id]
	return f != nil && f.online.Err() != nil || all.link.lostSince(since)
}

// admit says whether a call of a run that holds something may be made. If so, it is to be
// made with the context that is returned, and done is to be given its reply.
func (all *followers) admit(ctx context.Context, call boundCall) (_ context.Context, done func(engine.Reply), err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	f := all.follow(call.Run, call.Entries)
	if call.Write && !call.Restore {
		err = f.awaitEntries(ctx, call.Entries)
	}
	if f.online.Err() != nil {
		return nil, nil, errOffline
	}
	if err != nil {
		return nil, nil, err
	}
	f.calls.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(f.online, cancel)
	return ctx, func(made engine.Reply) {
		stop()
		cancel()
		f.noteSent(call.Call, made)
		f.calls.Done()
	}, nil
}

func (f *follower) noteSent(call *engine.Call, made engine.Reply) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if call.Write && made.Fault != engine.FaultUnsent {
		f.ownSteps[call.Step] = !call.Restore
	}
}

// awaitEntries lets go of mu while it waits.
func (f *follower) awaitEntries(ctx context.Context, entries int) error {
	ctx, cancel := context.WithTimeout(ctx, journalWait)
	defer cancel()
	for f.at.Entries < entries {
		if ctx.Err() != nil {
			return errNoIntent
		}
		grown := f.grown
		f.mu.Unlock()
		select {
		case <-grown:
		case <-ctx.Done():
		}
		f.mu.Lock()
	}
	return nil
}

// run follows the journal until the run has stopped with nothing held, or has had to be restored without the link.
func (f *follower) run() {
	copying, stop := context.WithCancel(f.ctx)
	defer stop()
	ended := make(chan struct{})
	f.running.Go(func() {
		defer close(ended)
		f.copyJournal(copying)
	})
	for !f.goOfflineIfLost() {
		select {
		case <-ended:
			f.forget()
			return
		case <-time.After(pingEvery / 4):
		}
	}
	stop()
	<-ended
	f.restoreOffline()
	f.forget()
}

func (f *follower) goOfflineIfLost() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.link.isLost() && len(f.state.Holds()) > 0 {
		f.goOffline()
	}
	return f.online.Err() != nil
}

func (f *follower) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byRun[f.id] == f {
		delete(f.byRun, f.id)
	}
}

func (f *follower) copyJournal(ctx context.Context) {
	for f.conn.Follow(ctx, f.id, f.copyPage) != nil {
		info, err := f.conn.describe(ctx, runPrefix+f.id)
		isClosed := notFound(err) || err == nil && info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
		if isClosed || !sleep(ctx, pingEvery) {
			return
		}
	}
}

// copyPage reports true once there is nothing more to follow.
func (f *follower) copyPage(read *page) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.online.Err() != nil {
		return true, nil
	}
	for i, next := range read.Entries {
		if read.First+i != f.at.Entries {
			continue
		}
		f.at.Advance(next)
		for _, event := range next.Events {
			f.state.Apply(event)
		}
	}
	close(f.grown)
	f.grown = make(chan struct{})
	if f.at.Entries < f.needed || f.at.Busy || len(f.state.Holds()) > 0 {
		return false, nil
	}
	// It goes while mu is held, so that the run's next write gets a new follower.
	delete(f.byRun, f.id)
	return true, nil
}
