package connect

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// priority is the line in which a call waits. The lowest goes first.
type priority int

const (
	priorityUrgent priority = iota
	priorityGuard
	priorityOrdinary
)

// queue lets calls start by priority and then in order, within a server's limits.
type queue struct {
	maxInFlight int           // 0 is no limit
	gap         time.Duration // the least time between two starts

	mu        sync.Mutex
	lines     [priorityOrdinary + 1]list.List // of chan struct{}, closed when its call may start
	inFlight  int
	nextStart time.Time
	waking    bool
}

func newQueue(maxInFlight int, maxRate float64) *queue {
	q := &queue{maxInFlight: maxInFlight}
	if maxRate > 0 {
		q.gap = time.Duration(float64(time.Second) / maxRate)
	}
	return q
}

// enter waits for a turn, which leave must end.
func (q *queue) enter(ctx context.Context, rank priority) error {
	line, admitted := &q.lines[rank], make(chan struct{})
	q.mu.Lock()
	place := line.PushBack(admitted)
	q.admit()
	q.mu.Unlock()
	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-admitted:
		q.inFlight--
		q.admit()
	default:
		line.Remove(place)
	}
	return context.Cause(ctx)
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inFlight--
	q.admit()
}

func (q *queue) admit() {
	for q.maxInFlight <= 0 || q.inFlight < q.maxInFlight {
		line := q.firstLine()
		if line == nil {
			return
		}
		if wait := time.Until(q.nextStart); wait > 0 {
			q.wakeAfter(wait)
			return
		}
		q.inFlight++
		q.nextStart = time.Now().Add(q.gap)
		close(line.Remove(line.Front()).(chan struct{}))
	}
}

// firstLine is the first line in which a call waits, or nil.
func (q *queue) firstLine() *list.List {
	for i := range q.lines {
		if q.lines[i].Len() > 0 {
			return &q.lines[i]
		}
	}
	return nil
}

func (q *queue) wakeAfter(wait time.Duration) {
	if q.waking {
		return
	}
	q.waking = true
	time.AfterFunc(wait, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.waking = false
		q.admit()
	})
}
