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

// longestStarved is how long guards may fill a server before one ordinary call goes. With none, no test would end.
const longestStarved = 30 * time.Second

// queue lets calls start by priority and then in order, within a server's limits.
type queue struct {
	maxInFlight int           // 0 is no limit
	gap         time.Duration // the least time between two starts

	mu        sync.Mutex
	lines     [priorityOrdinary + 1]list.List // of chan struct{}, closed when its call may start
	inFlight  int
	nextStart time.Time
	waking    bool
	// starvedSince is when the ordinary line last formed or moved.
	starvedSince time.Time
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
	if rank == priorityOrdinary && line.Len() == 0 {
		q.starvedSince = time.Now()
	}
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
		if line == &q.lines[priorityOrdinary] {
			q.starvedSince = time.Now()
		}
		q.inFlight++
		q.nextStart = time.Now().Add(q.gap)
		close(line.Remove(line.Front()).(chan struct{}))
	}
}

// firstLine is the line whose call goes next, or nil.
func (q *queue) firstLine() *list.List {
	ordinary := &q.lines[priorityOrdinary]
	if ordinary.Len() > 0 && q.lines[priorityUrgent].Len() == 0 && time.Since(q.starvedSince) >= longestStarved {
		return ordinary
	}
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
