package engine_test

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/internal/value"
)

// script is what a scenario has in store for the processes that it starts.
type script struct {
	faults []*cue
	cues   []*cue
	timed  []*cue
	// crossing holds commands for the moment between a process's first decision and its commit.
	crossing []string
	// late holds requests that have yet to reach the server.
	late []*engine.Call
	// taken is set while another run holds every target.
	taken bool
	// answers holds what the model does with its next questions.
	answers []string

	live    *process
	crashed bool
	// traffic is the calls that have yet to be printed, all made at trafficAt.
	traffic   []string
	trafficAt time.Time
}

// cue is something that happens at a call or a time.
type cue struct {
	call, what  string
	skip, times int
	at          time.Time
}

func (s *scenario) prepare(verb, rest string) bool {
	trigger, what, _ := strings.Cut(rest, ": ")
	switch verb {
	case "fault":
		s.faults = append(s.faults, newCue(trigger, what))
	case "after":
		s.cues = append(s.cues, newCue(trigger, what))
	case "in":
		s.timed = append(s.timed, &cue{what: what, at: s.now.Add(s.duration(trigger))})
	case "crossing":
		s.crossing = append(s.crossing, rest)
	case "model":
		s.answers = append(s.answers, rest)
	case "limits":
		s.must(json.Unmarshal([]byte(rest), &s.limits))
	case "mend":
		s.faults, s.taken = nil, false
	case "taken":
		s.taken = true
	case "land":
		for _, call := range s.late {
			s.execute(call)
		}
		s.late = nil
	case "crash":
		s.crashed = true
	case "interrupt":
		s.live.next.Interrupt = true
	case "pause":
		s.live.next.Interrupt, s.live.next.Paused = true, true
	default:
		return false
	}
	return true
}

// newCue reads "CALL", "CALL #N" for the Nth such call, or "CALL xN" for the next N.
func newCue(trigger, what string) *cue {
	call, count, _ := strings.Cut(trigger, " ")
	c := &cue{call: call, what: what, times: 1}
	for _, field := range strings.Fields(count) {
		if n, _ := strconv.Atoi(field[1:]); field[0] == '#' {
			c.skip = n - 1
		} else {
			c.times = n
		}
	}
	return c
}

func due(cues []*cue, call string) (fired []string) {
	for _, c := range cues {
		switch {
		case !strings.HasPrefix(call, c.call) || c.times == 0:
		case c.skip > 0:
			c.skip--
		default:
			c.times--
			fired = append(fired, c.what)
		}
	}
	return fired
}

// run drives a process with calls answered at once and in order, and time jumping to the next timer.
func (s *scenario) run(p *process) bool {
	defer p.Close()
	s.live, s.crashed = p, false
	defer func() { s.live = nil }()
	for asking := false; !s.crashed; {
		decision := p.decide(s.now)
		for ; len(s.crossing) > 0; s.crossing = s.crossing[1:] {
			s.meanwhile(s.crossing[0])
		}
		s.commit(decision.Events)
		if decision.Finished {
			s.must(s.sameAsReplayed(p.state))
			return !p.next.Interrupt
		}
		if decision.Asking && !asking {
			s.note("(asking)")
		}
		asking = decision.Asking
		interrupted := p.next.Interrupt
		for _, effect := range decision.Effects {
			switch {
			case effect.Ask != nil:
				s.ask(p, effect)
			case effect.Call == nil:
				s.book(p, effect, s.taken)
			case !s.crashed:
				p.reply(effect.ID, s.call(effect.Call))
			}
		}
		if len(p.next.Replies)+len(p.next.Events) == 0 && interrupted == p.next.Interrupt && !s.crashed {
			s.pass(decision.WakeAt)
		}
	}
	return false
}

func (s *scenario) pass(until time.Time) {
	if until.IsZero() {
		s.must(errors.New("the machine waits for nothing"))
	}
	if len(s.timed) > 0 && !s.timed[0].at.After(until) {
		next := s.timed[0]
		s.timed, s.now = s.timed[1:], next.at
		s.meanwhile(next.what)
	} else if until.After(s.now) {
		s.now = until
	}
}

func (s *scenario) meanwhile(command string) {
	s.note("<" + command + ">")
	s.do(command, "")
}

func (s *scenario) ask(p *process, effect engine.Effect) {
	s.note("ask(" + value.Shorten(effect.Ask.Text(), 60) + ")")
	if len(s.answers) == 0 {
		s.must(errors.New("the model has no answer left"))
	}
	answer := s.answers[0]
	s.answers = s.answers[1:]
	reply := engine.Reply{Model: modelName, Fault: engine.FaultKind(answer), Error: "the model failed"}
	switch answer {
	case "silent":
		return
	case "lost":
		reply.Transient = true
	case "refused", "timed-out":
	default:
		reply = engine.Reply{Model: modelName, Result: s.data(answer)}
	}
	p.reply(effect.ID, reply)
}

func (s *scenario) call(call *engine.Call) (reply engine.Reply) {
	name, fault := callName(call.Tool, call.Args), ""
	if call.Write {
		name = strings.ToUpper(call.Tool) + name[len(call.Tool):]
	}
	if s.lostSession(call) {
		s.note(name + "!no-session")
		return sessionLost
	}
	if faults := due(s.faults, name); len(faults) > 0 {
		fault = faults[0]
	}
	if s.live.overruled(call) {
		fault = "unsent"
	}
	s.note(strings.TrimSuffix(name+"!"+fault, "!"))
	for _, read := range call.Setup {
		s.note("(after " + callName(read.Tool, read.Args) + ")")
	}
	if call.Timeout != 30*time.Second {
		s.note("(timeout " + call.Timeout.String() + ")")
	}
	reply = s.serve(call, fault)
	reply.Session = s.sessionID()
	for _, command := range due(s.cues, name) {
		s.meanwhile(command)
	}
	return reply
}

func (s *scenario) serve(call *engine.Call, fault string) engine.Reply {
	switch fault {
	case "":
		return s.execute(call)
	case "unsent":
		return faulted(engine.FaultUnsent)
	case "error":
		return faulted(engine.FaultRefused)
	case "partly":
		s.execute(call)
		return faulted(engine.FaultRefused)
	case "ignored":
		return newServer().execute(call)
	case "slow":
		s.late = append(s.late, call)
		return newServer().execute(call)
	case "lost":
		s.execute(call)
	case "late":
		s.late = append(s.late, call)
	case "dropped":
	default:
		s.must(errors.New("unknown fault " + fault))
	}
	return faulted(engine.FaultLost)
}

// callName is a call as in set(a,5): its key, its value, then any other arguments by name.
func callName(tool string, args map[string]any) string {
	var parts []string
	if key, given := args["key"]; given {
		parts = append(parts, value.Text(key))
	}
	if v, given := args["value"]; given {
		parts = append(parts, value.JSON(v))
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if name == "note" {
			parts = append(parts, value.Text(args[name]))
		} else if name != "key" && name != "value" {
			parts = append(parts, name+"="+value.JSON(args[name]))
		}
	}
	return tool + "(" + strings.Join(parts, ",") + ")"
}
