package engine_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
)

// decisionLimit is far more than any generated plan needs of one process.
const decisionLimit = 20_000

// run drives a process to its end or its crash, with calls in any order and any fault.
func (s *schedule) run(p *process) (undisturbed bool) {
	defer p.Close()
	s.flying = nil
	for range decisionLimit {
		decision := p.decide(s.now)
		s.meddleBeforeCommit(p)
		if s.commitOrCrash(p, decision) {
			s.crashes++
			s.trace("crash")
			s.abandon()
			if s.chance(2) {
				s.jump(p)
			}
			return false
		}
		if decision.Finished && len(p.next.Events) == 0 {
			s.abandon()
			s.finished(p)
			return !p.next.Interrupt
		}
		s.pass(p, decision)
	}
	s.violate("no end: a process goes on for ever")
	return false
}

func (s *schedule) finished(p *process) {
	if s.unencoded {
		return
	}
	if err := s.sameAsReplayed(p.state); err != nil {
		s.violate("work lost: %v", err)
	}
}

// commitOrCrash commits a decision and performs its effects. It may die before
// the commit, or after it with any of the effects performed.
func (s *schedule) commitOrCrash(p *process, decision engine.Decision) (crashed bool) {
	before, after := false, false
	if len(decision.Events) > 0 {
		s.commits++
		before = s.crashAt == 2*s.commits-1 || s.chance(s.crashOdds)
		after = s.crashAt == 2*s.commits || s.chance(s.crashOdds)
	}
	if !before {
		s.commit(decision.Events)
	}
	for _, effect := range decision.Effects {
		switch {
		case before && !s.sendFirst:
		case after && s.random.IntN(2) == 0:
			s.skip(effect)
		case effect.Call == nil:
			s.book(p, effect, s.chance(60))
		default:
			s.dispatch(p, s.newRequest(effect))
		}
	}
	return before || after
}

// skip remembers a write whose intent is on record and that never left, for the person who will settle it.
func (s *schedule) skip(effect engine.Effect) {
	if effect.Call != nil && effect.Call.Write {
		if r := s.newRequest(effect); !r.isUndo() {
			s.last[r.note] = r
		}
	}
}

func (s *schedule) dispatch(p *process, r *request) {
	s.flying = append(s.flying, r)
	r.session = s.sessionID()
	switch {
	case s.lostSession(r.Call):
		s.lostSessions++
		s.skip(engine.Effect{Call: r.Call})
		r.answer(sessionLost)
	case p.overruled(r.Call) || s.chance(s.faultOdds) || s.now.Before(s.outageEnds):
		s.skip(engine.Effect{Call: r.Call})
		r.answer(faulted(engine.FaultUnsent))
	case r.Tool != "get":
		s.trace("sent", callName(r.Tool, r.Args))
		s.landLate(func(late *request) bool { return late.isUndo() && late.key == r.key })
		s.writes++
		s.receive(r)
	}
}

func (r *request) answer(reply engine.Reply) {
	reply.Session = r.session
	r.reply = &reply
}

// jump is a laptop's sleep, or the time between a crash and the next command.
func (s *schedule) jump(p *process) {
	s.trace("clock jump")
	s.jumps++
	s.unwatched = append(s.unwatched, s.now.Add(time.Second))
	s.sleep(p, time.Minute)
}

// landSlow lets slow devices apply the writes that are due by then.
func (s *schedule) landSlow(by time.Time) {
	for len(s.slow) > 0 && !s.slow[0].lands.After(by) {
		s.apply(s.slow[0])
		s.slow = s.slow[1:]
	}
}

// delay has a slow device acknowledge a write, and reports whether it did. One point's writes keep their order.
func (s *schedule) delay(r *request) bool {
	behind := slices.ContainsFunc(s.slow, func(earlier *request) bool { return earlier.key == r.key })
	if r.Tool != "set" || !behind && (r.isUndo() || !r.facts.ownsPoint || !s.chance(4)) {
		return false
	}
	s.trace("slow", r.note)
	s.slowWrites++
	r.lands = s.now.Add([]time.Duration{2 * time.Second, 15 * time.Second}[s.random.IntN(2)])
	s.slow = append(s.slow, r)
	r.answer(newServer().execute(r.Call))
	return true
}

func (s *schedule) apply(r *request) engine.Reply {
	r.applied = true
	if r.Tool != "get" {
		s.trace("applied", r.note)
		s.landed[r.note] = r.facts.id
	}
	return s.execute(r.Call)
}

// serve has the server deal with a request, or fail to.
func (s *schedule) serve(r *request) {
	s.landSlow(s.now)
	if s.delay(r) {
		return
	}
	if !s.chance(s.faultOdds) {
		r.answer(s.apply(r))
		return
	}
	fault := []engine.FaultKind{engine.FaultRefused, engine.FaultLost, engine.FaultLost}[s.random.IntN(3)]
	switch s.random.IntN(3) {
	case 0:
		s.apply(r)
	case 1:
		if fault == engine.FaultLost && r.Tool != "get" {
			s.late = append(s.late, r)
		}
	}
	s.trace(fault, r.Tool, r.key, r.note)
	r.answer(faulted(fault))
}

// abandon leaves the writes of a process that has gone to arrive whenever they will.
func (s *schedule) abandon() {
	for _, r := range s.flying {
		if r.reply == nil && r.Tool != "get" {
			s.late = append(s.late, r)
		}
		r.reply = nil
	}
	s.flying = nil
}

// landLate lets the chosen late requests arrive, or be lost for good. With no
// compare-and-set nothing can stop a late undo from replacing a newer value,
// so here one arrives only while it is still needed.
func (s *schedule) landLate(chosen func(*request) bool) {
	s.late = slices.DeleteFunc(s.late, func(r *request) bool {
		if !chosen(r) {
			return false
		}
		if s.random.IntN(3) > 0 && (!r.isUndo() || s.isTemporary(s.get(r.key))) {
			s.apply(r)
		}
		return true
	})
}

// pass lets things happen until there is something to decide on.
func (s *schedule) pass(p *process, decision engine.Decision) {
	for len(p.next.Replies)+len(p.next.Events) == 0 || len(s.flying) > 0 && s.chance(3) {
		s.meddle()
		switch waits := !decision.WakeAt.IsZero(); {
		case len(s.flying) > 0 && (!waits || !s.chance(12)):
			s.advance(p)
		case waits:
			s.now = s.now.Add(max(decision.WakeAt.Sub(s.now), 0))
			if s.chance(40) {
				s.jump(p)
			}
			return
		default:
			s.violate("no end: the machine waits for nothing")
			return
		}
	}
}

// advance takes one request, any one, a stage further.
func (s *schedule) advance(p *process) {
	i := 0
	if !s.calm {
		i = s.random.IntN(len(s.flying))
	}
	r := s.flying[i]
	if r.reply == nil {
		s.serve(r)
		if s.chance(3) {
			return
		}
	}
	s.flying = slices.Delete(s.flying, i, i+1)
	s.deliver(r)
	p.reply(r.id, *r.reply)
}

// meddle is the building and its operators.
func (s *schedule) meddle() {
	if !s.chance(s.meddleOdds) {
		return
	}
	switch s.random.IntN(7) {
	case 5:
		s.releaseOwnPoints()
	case 6:
		s.disconnect()
	case 0:
		s.changes++
		key := simulatedPoints[s.random.IntN(len(simulatedPoints))]
		s.trace("operator", key, -s.changes)
		s.operatorSets(key, -s.changes)
	case 1:
		s.points["smoke"] = s.random.IntN(3) / 2
	case 2:
		s.landLate(func(*request) bool { return s.random.IntN(2) == 0 })
	default:
		s.points["sensor"] = s.random.IntN(sensorBound + 2)
	}
}

// releaseOwnPoints is an operator who releases the overrides that tests rely on.
func (s *schedule) releaseOwnPoints() {
	for _, key := range slices.Sorted(maps.Keys(s.points)) {
		if strings.HasPrefix(key, "own") && s.isTemporary(s.points[key]) {
			s.trace("operator releases", key)
			s.points[key] = 0
		}
	}
}

// disconnect ends the session, or takes the network away for half a minute.
func (s *schedule) disconnect() {
	if s.stateful && len(s.flying) == 0 {
		s.trace("session ends")
		s.session++
	} else if s.chance(8) {
		s.trace("outage")
		s.outages++
		s.outageEnds = s.now.Add(30 * time.Second)
	}
}

// meddleBeforeCommit is a person at another terminal, whose decision crosses the driver's.
func (s *schedule) meddleBeforeCommit(p *process) {
	if !s.chance(s.meddleOdds * 6) {
		return
	}
	if s.random.IntN(4) == 0 {
		s.trace("interrupt")
		p.next.Interrupt = true
		return
	}
	decide := []func(*engine.State) []engine.Event{s.reject, s.cancel, s.answerOne, s.answerOne, s.answerOne}[s.random.IntN(5)]
	p.next.Events = append(p.next.Events, s.commit(decide(s.stored))...)
}
