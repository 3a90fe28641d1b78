package runs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/value"
)

// ErrStopping refuses new work once a Background is being closed.
var ErrStopping = errors.New("nmcp is stopping; try again once it has been started again")

// Background drives runs that outlive the request that started them. A run
// that halts for an approval or an answer goes on as soon as one is recorded,
// by any process, unless another process has taken the run over meanwhile.
type Background struct {
	service *Service
	options backend.DriveOptions
	// onStop, if set, is shown each run as it stops.
	onStop    func(*Run)
	lifetime  context.Context
	interrupt context.CancelFunc
	work      sync.WaitGroup
	waiting   *waitingRuns
	// driven counts the attempts that have not stopped.
	driven atomic.Int64

	mu       sync.Mutex
	attempts map[string]*attempt
	// cancels holds the runs that are being cancelled here, and those that could not be, until they are driven again.
	cancels map[string]*attempt
}

// attempt is one Drive of a run, and the watch that follows it.
type attempt struct {
	// stopped is closed once the run has stopped and err is set.
	stopped chan struct{}
	err     error
	// notices holds what was said meanwhile.
	notices notice.List
	// updated is the run's last change before the error.
	updated time.Time
	// bindings is a digest of the run's servers at that time. A confirmation changes nothing else.
	bindings string
	unwatch  context.CancelFunc
}

func (s *attempt) driving() bool {
	select {
	case <-s.stopped:
		return false
	default:
		return true
	}
}

// finish notes how the attempt stopped. run is nil if it could not be read.
func (s *attempt) finish(run *Run, err error) {
	if !errors.Is(err, ErrDriven) {
		s.err = err
	}
	if run != nil {
		s.updated, s.bindings = run.State.Updated, value.Digest(run.State.Servers)
	}
	close(s.stopped)
}

// isUneventful reports whether an attempt that has stopped has nothing to show.
func (s *attempt) isUneventful() bool { return s.err == nil && len(s.notices.Texts()) == 0 }

// NewBackground makes one that has to be closed before the connections are. onStop may be nil.
func NewBackground(service *Service, onStop func(*Run)) *Background {
	b := &Background{service: service, options: backend.DriveOptions{Attended: true, ConfirmModel: true}, onStop: onStop,
		attempts: map[string]*attempt{}, cancels: map[string]*attempt{}, waiting: newWaitingRuns(service.Records)}
	b.lifetime, b.interrupt = context.WithCancel(context.Background())
	b.work.Go(func() { b.waiting.watch(b.lifetime) })
	return b
}

// Go starts or resumes the run with that whole ID, unless it is being driven.
func (b *Background) Go(id string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lifetime.Err() != nil {
		return ErrStopping
	}
	if cancel := b.cancels[id]; cancel != nil && cancel.driving() {
		return nil
	}
	delete(b.cancels, id)
	if last := b.attempts[id]; last != nil {
		if last.driving() {
			return nil
		}
		last.unwatch()
	}
	watching, unwatch := context.WithCancel(b.lifetime)
	s := &attempt{stopped: make(chan struct{}), unwatch: unwatch}
	b.attempts[id] = s
	b.driven.Add(1)
	b.work.Go(func() {
		defer b.forget(id, s)
		run, err := b.service.Drive(notice.WithHandler(b.lifetime, s.notices.Add), id, b.options)
		b.driven.Add(-1)
		s.finish(run, err)
		if run != nil && b.onStop != nil {
			b.onStop(run)
		}
		if err == nil && b.waiting.awaitDecision(watching, run) {
			_ = b.Go(id) // If nmcp is stopping, the decision keeps until the run is resumed.
		}
	})
	return nil
}

func (b *Background) forget(id string, s *attempt) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.unwatch()
	if b.attempts[id] == s && s.isUneventful() {
		delete(b.attempts, id)
	}
}

func (b *Background) attempt(id string) *attempt {
	b.mu.Lock()
	defer b.mu.Unlock()
	return cmp.Or(b.cancels[id], b.attempts[id])
}

// Cancel returns once the request is on record. The run is then restored and ended, and Show says how far that has got.
func (b *Background) Cancel(ctx context.Context, prefix string) error {
	run, err := b.service.decide(ctx, prefix, engine.Decider.Cancel)
	if invalid.Is(err) {
		return err
	}
	if err != nil {
		// A cancel that cannot be recorded still restores, but no page could show that it is under way.
		return b.Do(ctx, func(ctx context.Context) error {
			_, err := b.service.Cancel(ctx, prefix, backend.DriveOptions{})
			return err
		})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lifetime.Err() != nil {
		return ErrStopping
	}
	if last := b.cancels[run.ID]; last != nil && last.driving() {
		return nil
	}
	s := &attempt{stopped: make(chan struct{})}
	b.cancels[run.ID] = s
	b.work.Go(func() {
		s.finish(b.service.Cancel(notice.WithHandler(b.lifetime, s.notices.Add), run.ID, backend.DriveOptions{}))
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.cancels[run.ID] == s && s.isUneventful() {
			delete(b.cancels, run.ID)
		}
	})
	return nil
}

// Show is Records.Show with what only the Background knows: that the run is being
// driven, which begins before its record says so, or why it could not be.
func (b *Background) Show(ctx context.Context, prefix string) (*Run, error) {
	_, id, err := b.service.Records.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	// Asked first, so that a run which stops meanwhile is not shown as it was before it began.
	last := b.attempt(id)
	driving := last != nil && last.driving()
	run, err := b.service.Records.Show(ctx, id)
	if err != nil || last == nil {
		return run, err
	}
	run.Notices = last.notices.Texts()
	switch {
	case driving && !run.Status.Final():
		run.Status, run.Error = engine.Running, ""
		run.Next = run.nextCommands()
	case driving:
	case last.updated.IsZero() || !run.State.Updated.After(last.updated) && value.Digest(run.State.Servers) == last.bindings:
		// No other process has taken the run further since, and nobody has confirmed a server.
		run.DriveErr = last.err
	}
	return run, nil
}

// Driven counts the runs that are being driven here. Its error is ErrStopping once no more can be.
func (b *Background) Driven() (count int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lifetime.Err() != nil {
		return 0, ErrStopping
	}
	return int(b.driven.Load()), nil
}

// Wait describes the run once it has stopped here, or as it stands when ctx
// ends. Like Drive, it returns the run along with any error in driving it.
func (b *Background) Wait(ctx context.Context, id string) (*Run, error) {
	if s := b.attempt(id); s != nil {
		select {
		case <-s.stopped:
		case <-ctx.Done():
		}
	}
	run, err := b.Show(context.WithoutCancel(ctx), id)
	if err != nil {
		return nil, err
	}
	return run, run.DriveErr
}

// Do is for work that may restore, such as Cancel or Revise. It keeps the
// request's values, but only Close can cut it short, and Close waits for it.
func (b *Background) Do(request context.Context, work func(context.Context) error) error {
	b.mu.Lock()
	if b.lifetime.Err() != nil {
		b.mu.Unlock()
		return ErrStopping
	}
	b.work.Add(1)
	b.mu.Unlock()
	defer b.work.Done()
	ctx, cancel := context.WithCancel(context.WithoutCancel(request))
	defer cancel()
	defer context.AfterFunc(b.lifetime, cancel)()
	return work(ctx)
}

// Close interrupts every run, and returns once each has restored what it held.
func (b *Background) Close() {
	b.mu.Lock()
	b.interrupt()
	b.mu.Unlock()
	b.work.Wait()
}
