package engine

import (
	"fmt"
	"slices"
	"time"

	"nmcp/steps"
)

// A loop whose items have guards starts another item only while the servers that those guards read
// keep up. Everything is judged by when calls are made and answered, so it holds for any server.

const (
	// busyPercent is how much of its time a server may be busy when another item starts.
	// The rest is for restores, and for items that come to read more than they do now.
	busyPercent = 50
	// guardWaitPercent is how much of its interval a guard's round may spend behind other calls.
	guardWaitPercent = 20
	// startTogether is how many items may start at once, which shows whether a server answers side by side.
	startTogether = 4
	// startSpacing is the time between later starts, in first rounds. It lets each item's other reads show before many more have started.
	startSpacing = 4
)

// serverLoad is what the calls to a server have shown since a guard first read it.
type serverLoad struct {
	name string
	// window is the interval of the latest guard. Whatever repeats shows within it.
	window   time.Duration
	inFlight int
	// busy lists the latest spells with a call in flight. The last goes on while inFlight is not 0.
	busy  []spell
	tools map[string]*toolTimes
	// concurrent is set once the server has answered calls side by side. Being busy then does not make it full.
	concurrent bool
	// crowdedUntil is a window after a guard last had to wait too long.
	crowdedUntil time.Time
}

type spell struct{ from, to time.Time }

type toolTimes struct {
	answers int
	fastest time.Duration
	// timedAlone is set once a call has been answered that had none ahead of it. Until then, fastest may include waiting.
	timedAlone bool
}

// timedCall is a call in flight, and how many of its tool's calls had been answered when it was made.
type timedCall struct {
	tool    *toolTimes
	at      time.Time
	answers int
	// alone is set if the server had no other call when this one was made.
	alone bool
}

func (s *serverLoad) begin(tool string, now time.Time) timedCall {
	if s.inFlight == 0 {
		for len(s.busy) > 0 && now.Sub(s.busy[0].to) > s.window {
			s.busy = s.busy[1:]
		}
		s.busy = append(s.busy, spell{from: now})
	}
	s.inFlight++
	if s.tools[tool] == nil {
		s.tools[tool] = &toolTimes{}
	}
	return timedCall{tool: s.tools[tool], at: now, answers: s.tools[tool].answers}
}

// end returns how much longer the call took than its tool's fastest.
func (s *serverLoad) end(call timedCall, reply *Reply, now time.Time) (waited time.Duration) {
	s.inFlight--
	s.busy[len(s.busy)-1].to = now
	if reply == nil || reply.Fault != "" {
		return 0
	}
	took, tool := now.Sub(call.at), call.tool
	if tool.answers == 0 || took < tool.fastest {
		tool.fastest = took
	}
	tool.timedAlone = tool.timedAlone || call.alone
	// One at a time, a call that saw two others answered takes at least twice the fastest.
	if tool.timedAlone && tool.answers-call.answers >= 2 && took < tool.fastest*3/2 {
		s.concurrent = true
	}
	tool.answers++
	return took - tool.fastest
}

// spareTime is how much longer the server could have been busy in the last window.
func (s *serverLoad) spareTime(now time.Time) time.Duration {
	spare := s.window * busyPercent / 100
	for i, busy := range s.busy {
		if i == len(s.busy)-1 && s.inFlight > 0 {
			busy.to = now
		}
		spare -= max(min(now.Sub(busy.from), s.window)-now.Sub(busy.to), 0)
	}
	return spare
}

// serverLoads has the servers that guards have read.
type serverLoads []*serverLoad

func (loads serverLoads) of(server string) *serverLoad {
	for _, load := range loads {
		if load.name == server {
			return load
		}
	}
	return nil
}

// performTimed is perform for a call, which it adds to its server's load.
func (m *Machine) performTimed(effect Effect, abandon func() bool) *Reply {
	call := effect.Call
	load := m.loads.of(call.Server)
	if load == nil && call.round != nil {
		load = &serverLoad{name: call.Server, tools: map[string]*toolTimes{}}
		m.loads = append(m.loads, load)
	}
	if load == nil {
		return m.performNow(effect, abandon)
	}
	if call.round != nil {
		load.window = max(call.round.every, lateTolerance)
	}
	timed, asleep := load.begin(call.Tool, m.now), m.asleep
	// The load leaves out the calls that were made before a guard first read the server.
	timed.alone = load.inFlight == 1 && !awaitsServer(m, call.Server)
	reply := m.performNow(effect, abandon)
	waited := load.end(timed, reply, m.now)
	if round := call.round; round != nil && asleep == m.asleep {
		round.waited += waited
		if round.waited > max(round.every*guardWaitPercent/100, lateTolerance) {
			load.crowdedUntil = m.after(load.window)
		}
	}
	return reply
}

func awaitsServer(m *Machine, server string) bool {
	for _, pending := range m.awaiting {
		if pending.call != nil && pending.call.Server == server && pending.reply == nil {
			return true
		}
	}
	return false
}

// pace holds back the items of one loop. It is nil unless they have guards and may run at once.
type pace struct {
	starter *coroutine
	// unread counts the items that have started, and whose load is not known until their guard has been read.
	unread int
	// firstRound is the least time that an item's first reading of its guard has taken, once measured is set.
	firstRound time.Duration
	measured   bool
	said       bool
}

// pacedItem is an item of a loop that has a pace.
type pacedItem struct {
	pace *pace
	read bool
}

func newPace(l *loop) *pace {
	hasGuard := func(step *steps.Step) bool { return step.Guard != nil }
	if l.parallel == 1 || l.m.config.Format1 || !l.step.Contains(hasGuard) {
		return nil
	}
	return &pace{starter: l.m.current}
}

// awaitRoom waits until the servers have time for one more item. One item may always run.
func (p *pace) awaitRoom(l *loop) {
	if p == nil || l.running == 0 {
		return
	}
	m := l.m
	// The items that have just started make their first calls.
	m.wake(m.current)
	m.park()
	if !p.measured && len(m.awaiting) > 0 {
		// Their guards may come after those calls.
		m.sleep(m.after(lateTolerance), func() bool { return p.measured || p.unread == 0 || l.mustStop() })
	}
	for _, load := range m.loads {
		if l.running >= startTogether && !load.concurrent {
			spacing := min(startSpacing*p.firstRound, load.window/2)
			m.sleep(l.lastStart.Add(spacing), func() bool { return l.running < startTogether || l.mustStop() })
		}
	}
	for l.running > 0 && !l.mustStop() {
		i := slices.IndexFunc(m.loads, func(load *serverLoad) bool { return !p.hasRoom(load, m.now) })
		if i < 0 {
			return
		}
		load, running, unread := m.loads[i], l.running, p.unread
		if unread == 0 && !p.said {
			p.said = true
			m.emit(Event{Kind: KindSlowed, Step: l.stepAddr, Reason: fmt.Sprintf(
				"server %s answers too slowly for %d items at once, so the next starts only when it has time for its guards; %d under way",
				load.name, min(l.parallel, len(l.keys)), running)})
		}
		m.sleep(m.after(load.window/2), func() bool { return l.running != running || p.unread != unread || l.mustStop() })
	}
}

func (p *pace) hasRoom(load *serverLoad, now time.Time) bool {
	switch {
	case now.Before(load.crowdedUntil):
		return false
	case load.concurrent:
		return true
	case !p.measured && p.unread > 0 && load.inFlight > 0:
		return false
	}
	// An item that is slow by itself is no reason to keep others from an idle server.
	each := min(p.firstRound, load.window*busyPercent/100)
	return load.spareTime(now) >= time.Duration(p.unread+1)*each
}

func (p *pace) begin() *pacedItem {
	if p == nil {
		return nil
	}
	p.unread++
	return &pacedItem{pace: p}
}

// end is called when the item's load is known, or the item is over.
func (item *pacedItem) end() {
	if item != nil && !item.read {
		item.read = true
		item.pace.unread--
	}
}

// noteFirstRound tells the loops around f how long a guard's first round took.
func noteFirstRound(f *frame, took time.Duration) {
	for outer := f; outer != nil; outer = outer.parent {
		item := outer.paced
		if item == nil || item.read {
			continue
		}
		item.end()
		p := item.pace
		if !p.measured || took < p.firstRound {
			p.firstRound, p.measured = took, true
		}
		f.m.wake(p.starter)
	}
}
