package engine

import (
	"cmp"
	"time"

	"nmcp/internal/value"
)

// sharedRead is a guard's read, which other guards may reuse. Five parallel items
// that guard the same value then cost the server one read, not five.
type sharedRead struct {
	at time.Time
	// done is set once the call is over; reply is nil unless it gave a result.
	done    bool
	reply   *Reply
	waiters []*coroutine
}

// guardRound is one pass over a guard's steps.
type guardRound struct {
	every time.Duration
	began time.Time
	// waited is how long the round's calls have spent behind others.
	waited time.Duration
	// maxAge is how old another guard's reading may be.
	maxAge time.Duration
	// oldest is the time of the oldest reading that was borrowed, if any was.
	oldest time.Time
	// reads holds the round's own reads, by their key in Machine.sharedReads.
	reads map[string]*sharedRead
}

// readOrReuse makes a step's read, or in a guard borrows the same one from another.
func (f *frame) readOrReuse(call Call, retry retryPolicy) *Reply {
	m, round := f.m, f.round
	if round == nil {
		return m.read(call, retry, f.stopped)
	}
	call.Guard, call.round = true, round
	key := value.JSON([]any{call.Server, call.Tool, call.Args, call.Setup, call.WithContent})
	if other := m.sharedReads[key]; other != nil && round.reads[key] == nil && m.now.Sub(other.at) < round.maxAge {
		if !other.done {
			other.waiters = append(other.waiters, m.current)
			m.await(func() bool { return other.done || f.stopped() })
		}
		if other.reply != nil {
			if round.oldest.IsZero() || other.at.Before(round.oldest) {
				round.oldest = other.at
			}
			return other.reply
		}
	}
	own := &sharedRead{at: m.now}
	m.sharedReads[key] = own
	round.reads[key] = own
	reply := m.read(call, retry, f.stopped)
	own.done = true
	if reply != nil && reply.Fault == "" {
		own.reply = reply
	}
	for _, waiter := range own.waiters {
		m.wake(waiter)
	}
	return reply
}

// dropSharedReads forgets a round's reads, so that they do not pile up over a long run.
func (m *Machine) dropSharedReads(round *guardRound) {
	if round == nil {
		return
	}
	for key, own := range round.reads {
		if m.sharedReads[key] == own {
			delete(m.sharedReads, key)
		}
	}
}

// nextDue is when the round after this one, which has just ended, is to begin. Counting from a borrowed
// reading keeps it from growing older than one interval, and brings guards into step.
func (r *guardRound) nextDue(m *Machine) time.Time {
	if m.config.Format1 {
		return cmp.Or(r.oldest, m.now).Add(r.every)
	}
	// The time that a slow server takes is part of the interval, and not added to it.
	from := r.began
	if !r.oldest.IsZero() && r.oldest.Before(from) {
		from = r.oldest
	}
	// The next round may wait longer than this one did, as behind a restore, so it begins that much early.
	early := min(m.now.Sub(r.began), r.every/10)
	return from.Add(r.every - early)
}
