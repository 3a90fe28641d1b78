package view

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

const (
	// writePatience is how long a write that must not block waits for a stream that was keeping up.
	writePatience = 20 * time.Millisecond
	// exitPatience is how long a stream may take nothing before a process that has been told to stop gives up on it.
	exitPatience = 2 * time.Second
	// queueLimit is how many bytes may wait for a stream. Progress beyond that is left out.
	queueLimit = 8 << 20
	// chunkSize is the most that is written at once, so that a slow reader is seen to make progress.
	chunkSize = 4096
)

// Output is a process's standard output and standard error. A terminal after Ctrl-S, or
// a full pipe, never blocks a write to Err, since the writer may be driving a run.
type Output struct {
	// Out is for results, and waits for its reader as usual. Err is for all else.
	Out, Err *Printer

	queues   []*queue
	stopping chan struct{}
	// Stop has every later wait give up on a stream that has stalled, so that a signal can end the process.
	Stop func()
}

// NewOutput takes the two files.
func NewOutput(stdout, stderr *os.File) *Output {
	o := &Output{stopping: make(chan struct{})}
	o.Stop = sync.OnceFunc(func() { close(o.stopping) })
	results := &queue{to: stdout, stopping: o.stopping}
	rest := &queue{to: stderr, stopping: o.stopping}
	if sameFile(stdout, stderr) {
		// One queue keeps their lines in order.
		rest = results
	}
	o.queues = []*queue{results, rest}
	o.Out, o.Err = newFilePrinter(stdout, waitingWriter{results}), newFilePrinter(stderr, hurriedWriter{rest})
	o.Err.stalled = rest.busy
	return o
}

func sameFile(a, b *os.File) bool {
	first, errFirst := a.Stat()
	second, errSecond := b.Stat()
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// Flush waits for all that is queued.
func (o *Output) Flush() {
	for _, q := range o.queues {
		q.flush()
	}
}

// queue writes to a stream from a goroutine of its own, which lives while there is something to write.
type queue struct {
	to       io.Writer
	stopping <-chan struct{}

	mu      sync.Mutex
	pending []*piece
	// size counts the bytes that are pending, and omitted those that did not fit.
	size, omitted int
	// moved is when the stream last took something, or the queue was last empty.
	moved time.Time
}

// piece is the bytes of one Write. done is closed once err is set.
type piece struct {
	data []byte
	done chan struct{}
	err  error
}

// add queues a copy of data. The caller holds mu.
func (q *queue) add(data []byte) *piece {
	p := &piece{data: append([]byte(nil), data...), done: make(chan struct{})}
	q.pending, q.size = append(q.pending, p), q.size+len(data)
	if len(q.pending) == 1 {
		q.moved = time.Now()
		go q.drain(p)
	}
	return p
}

func (q *queue) drain(p *piece) {
	for p != nil {
		for rest := p.data; len(rest) > 0 && p.err == nil; {
			var n int
			n, p.err = q.to.Write(rest[:min(len(rest), chunkSize)])
			rest = rest[n:]
			q.mu.Lock()
			q.moved = time.Now()
			q.mu.Unlock()
		}
		p = q.finish(p)
	}
}

// finish takes a piece that has been written off the queue, and returns the next, if any.
func (q *queue) finish(p *piece) *piece {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer close(p.done)
	if q.omitted > 0 {
		q.add(fmt.Appendf(nil, "\nnmcp: %d bytes of output were left out here, since nothing was reading them\n", q.omitted))
		q.omitted = 0
	}
	q.pending[0] = nil
	q.pending, q.size = q.pending[1:], q.size-len(p.data)
	if len(q.pending) == 0 {
		return nil
	}
	return q.pending[0]
}

func (q *queue) busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.pending) > 0
}

// await waits until p has been written, unless the process is stopping and the stream has stalled.
func (q *queue) await(p *piece) error {
	select {
	case <-p.done:
		return p.err
	case <-q.stopping:
	}
	for {
		q.mu.Lock()
		left := exitPatience - time.Since(q.moved)
		q.mu.Unlock()
		if left <= 0 {
			return nil
		}
		select {
		case <-p.done:
			return p.err
		case <-time.After(left):
		}
	}
}

func (q *queue) flush() {
	_, _ = waitingWriter{q}.Write(nil) // Writing nothing cannot fail.
}

// waitingWriter returns once its bytes have been written.
type waitingWriter struct{ *queue }

func (w waitingWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	p := w.add(data)
	w.mu.Unlock()
	if err := w.await(p); err != nil {
		return 0, err
	}
	return len(data), nil
}

// hurriedWriter waits a moment for a stream that is keeping up, and not at all for one that is behind.
type hurriedWriter struct{ *queue }

func (w hurriedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	if w.size > queueLimit {
		w.omitted += len(data)
		w.mu.Unlock()
		return len(data), nil
	}
	behind := len(w.pending) > 0
	p := w.add(data)
	w.mu.Unlock()
	if !behind {
		select {
		case <-p.done:
		case <-time.After(writePatience):
		}
	}
	return len(data), nil
}
