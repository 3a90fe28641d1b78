package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

const (
	runID     = "run1"
	modelName = "tiny"
)

var epoch = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// world is all that outlives a process: the server, the clock, the config and the log.
type world struct {
	limits engine.Limits
	*server
	now      time.Time
	plan     *steps.Plan
	policy   approvals.Policy
	identity string
	// log holds the committed events as they came back from JSON.
	log []engine.Event
	// stored is what the log adds up to, for commands that only look or decide.
	stored *engine.State
	// unencoded spares the events their trip through JSON.
	unencoded bool
	// reserved holds the targets that other runs are kept from.
	reserved map[string]bool
	// session counts the sessions of a stateful server. Each process begins one.
	stateful bool
	session  int
}

func newWorld(plan *steps.Plan, pinned *engine.Pinned) *world {
	w := &world{server: newServer(), now: epoch, plan: plan, identity: "site 1", reserved: map[string]bool{}, stored: engine.NewState(runID)}
	w.commit([]engine.Event{{Kind: engine.KindPinned, At: w.now, Pinned: pinned}})
	return w
}

func compile(text string, playbooks map[string]string, catalog *schemas.Catalog) (*steps.Plan, error) {
	plan, faults := steps.Parse(steps.Source{Name: "plan.yaml", Text: text}, func(ref, _ string) (steps.Source, error) {
		return steps.Source{Name: ref, Text: playbooks[ref]}, nil
	})
	if plan != nil {
		faults = plan.Check(catalog)
	}
	if faults.Invalid() {
		return nil, faults
	}
	return plan, nil
}

func pin(text string) *engine.Pinned {
	return &engine.Pinned{Source: steps.Source{Name: "plan.yaml", Text: text}, Nonce: "n0"}
}

func (w *world) commit(events []engine.Event) (stored []engine.Event) {
	if len(events) == 0 || w.unencoded {
		stored = events
	} else if err := json.Unmarshal([]byte(value.JSON(events)), &stored); err != nil {
		panic(err)
	}
	for _, event := range stored {
		w.stored.Apply(event)
	}
	w.log = append(w.log, stored...)
	return stored
}

// load is the state as a new process finds it.
func (w *world) load() *engine.State {
	state := engine.NewState(runID)
	for _, event := range w.log {
		state.Apply(event)
	}
	return state
}

func (w *world) person() engine.Decider { return engine.Decider{By: "you", How: "command", At: w.now} }

// settle records what a person found, and the status that follows from it.
func (w *world) settle(step string, outcome engine.Outcome) error {
	events, err := w.person().Settle(w.load(), step, outcome)
	w.commit(events)
	if err == nil {
		w.commit(w.load().SyncStatus(w.now))
	}
	return err
}

func (w *world) revise(plan *steps.Plan, pinned *engine.Pinned, from string) (*engine.Revision, error) {
	revision, err := w.person().Revise(w.load(), engine.Edit{Old: w.plan, New: plan, Pinned: pinned, From: from})
	if err == nil {
		w.plan = plan
		w.commit([]engine.Event{revision.Event})
	}
	return revision, err
}

// process is one machine, and what waits to be handed to it.
type process struct {
	*engine.Machine
	state *engine.State
	next  engine.Input
}

func (w *world) start(mode engine.Mode, yes bool) *process {
	config := engine.Config{Mode: mode, Policy: w.policy, Yes: yes, Operator: "you", Model: modelName, Limits: w.limits,
		Servers: map[string]engine.Binding{serverName: {Identity: w.identity, Stateful: w.stateful}}}
	w.session++
	if mode != engine.ModeRestore {
		config.Plan = w.plan
	}
	state := w.load()
	return &process{Machine: engine.New(config, state), state: state}
}

// sessionID names the present session, and is empty unless the server is stateful.
func (w *world) sessionID() string {
	if !w.stateful {
		return ""
	}
	return fmt.Sprint("session ", w.session)
}

func (w *world) lostSession(call *engine.Call) bool {
	return call.Session != "" && call.Session != w.sessionID()
}

var sessionLost = engine.Reply{Fault: engine.FaultUnsent, Error: "the session has ended", SessionLost: true}

// sleep moves the clock on while the process does not run.
func (w *world) sleep(p *process, length time.Duration) {
	w.now = w.now.Add(length)
	p.next.Asleep += length
}

func (p *process) decide(now time.Time) engine.Decision {
	in := p.next
	in.At, p.next = now, engine.Input{Interrupt: in.Interrupt, Paused: in.Paused}
	return p.Decide(in)
}

func (p *process) reply(id int, reply engine.Reply) {
	reply.ID = id
	p.next.Replies = append(p.next.Replies, reply)
}

// overruled reports whether a person's decision, not yet handed over, keeps a write from going out.
func (p *process) overruled(call *engine.Call) bool {
	return call.Write && !call.Restore && slices.ContainsFunc(p.next.Events, func(e engine.Event) bool {
		return e.Kind == engine.KindRejected || e.Kind == engine.KindCancelled
	})
}

// book performs a reservation or a release. If taken, another run holds the targets.
func (w *world) book(p *process, effect engine.Effect, taken bool) {
	for _, target := range effect.Free {
		delete(w.reserved, target)
	}
	switch {
	case effect.Reserve == nil:
	case taken:
		p.reply(effect.ID, engine.Reply{Fault: engine.FaultRefused, Error: "run run2 holds the same target"})
	default:
		for _, target := range effect.Reserve.Targets {
			w.reserved[target] = w.reserved[target] || effect.Reserve.Keep
		}
		p.reply(effect.ID, engine.Reply{})
	}
}

func leftBehind(state *engine.State) bool { return len(state.Holds())+len(state.Unresolved()) > 0 }

// resume restores what was left behind, and then, if goOn is set, runs the plan.
// run drives one process, and reports whether it came to its end undisturbed.
func (w *world) resume(yes, goOn bool, run func(*process) bool) {
	state := w.stored
	mustRestore := !state.Status.Final() && (leftBehind(state) || state.Cancelling())
	if mustRestore && !run(w.start(engine.ModeRestore, false)) {
		return
	}
	if goOn && !state.Status.Final() && !leftBehind(state) {
		run(w.start(engine.ModeRun, yes))
	}
}

// sameAsReplayed compares all that can be seen of a live state with what its log adds up to.
func (w *world) sameAsReplayed(live *engine.State) error {
	view := func(s *engine.State) string {
		return value.JSON([]any{s.Status, s.Error, s.Revision, s.Started, s.Steps(), s.Warnings(), s.Outputs(),
			s.Questions(), s.Unresolved(), s.Holds(), s.Pending(), s.Cancelling()})
	}
	if was, replayed := view(live), view(w.stored); was != replayed {
		return fmt.Errorf("the log does not give the live state:\nlive     %s\nreplayed %s", was, replayed)
	}
	return nil
}
