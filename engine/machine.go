package engine

import (
	"slices"
	"time"

	"nmcp/approvals"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// Mode is what a machine is for.
type Mode int

// The modes.
const (
	// ModeRun restores what an earlier process left held, then goes on with the plan.
	ModeRun Mode = iota
	// ModeRestore only restores, and ends a run that is being cancelled. It needs no plan.
	ModeRestore
	// ModePreview lists the writes without sending any. Its one event holds the preview, and need not be committed.
	// For a plan that is past a limit, that event is a stop.
	ModePreview
)

// Config is what a Machine depends on besides the state.
type Config struct {
	Mode Mode
	// Plan has been checked against the servers' tools.
	Plan    *steps.Plan
	Servers map[string]Binding
	Policy  approvals.Policy
	// Model names, for a preview, the model that the plan's questions go to.
	Model string
	// Judge, if set, stands in for Policy, so that a driver can record its rulings and play them back.
	Judge func(approvals.Subject) approvals.Ruling
	// Yes grants whatever policy does not deny.
	Yes bool
	// ConfirmModel is Pinned.Confirm for a plan that a model wrote.
	ConfirmModel bool
	// Operator is the person who runs the command.
	Operator string
	// Format1 has the machine decide as the release of stored format 1 did, for a history that it began.
	Format1 bool
	// Limits has the usual limit for each that is zero.
	Limits Limits
}

// Machine drives a run until it is done or has to stop. All that must survive
// it is in the State: a new Machine finds its place by walking the plan again.
type Machine struct {
	scheduler
	config Config
	state  *State
	// planDigest covers the plan's text, its playbooks, its inputs and its site.
	planDigest string
	decision   Decision
	started    bool
	finished   bool
	// halt is set once the whole run has been told to stop.
	halt *exit
	// overLimit says which limit halted it, if one did.
	overLimit string
	// multiplying is the forecasts' cache.
	multiplying map[*steps.Step]bool

	// asking counts the questions that are waited for in this process.
	asking   int
	effects  int
	awaiting map[int]*pendingEffect
	// locks holds the targets that are being written or restored, and who waits for each.
	locks map[string][]*coroutine
	// bounds caches compiled within schemas by their JSON.
	bounds map[string]*schemas.Schema
	terms  map[*schemas.Tool]approvals.Terms
	// blockedWrites holds the writes at which the walk stopped for approval, with the reason if there is one.
	blockedWrites map[string]string
	// unanswered holds the questions at which it stopped.
	unanswered map[string]bool
	// allowedHolds holds the temporary writes that an allow rule may start; see allowHolds.
	allowedHolds map[string]bool
	// awaitingStretch lists the approved writes at which the walk stopped, and clearedWrites those that may go; see clearStretches.
	awaitingStretch []string
	clearedWrites   map[string]bool
	// lostSession is the server whose session the walk found to have ended, if any.
	lostSession string
	// expectations is by step, for a rollback.
	expectations map[string]*Expectation
	// setupSteps caches isSetup.
	setupSteps map[*steps.Step]bool
	// rereads holds, by step, the fresh results on which conditions are judged again.
	rereads map[string]any
	// notesShown are those of the preview that the run had halted with.
	notesShown []Note
	earlier    earlierList
	// judgedElsewhere is set if Config.Judge stands in for the policy.
	judgedElsewhere bool
	// asleep adds up the time for which the driver has not been running.
	asleep time.Duration
	// recovering is set while an earlier process's holds are restored. restoring counts the restores under way, by server.
	recovering bool
	restoring  map[string]int
	// sharedReads holds the latest of each read that a guard has made.
	sharedReads map[string]*sharedRead
	loads       serverLoads
	verified    verifiedRead
}

type pendingEffect struct {
	coroutine *coroutine
	call      *Call
	reply     *Reply
}

// New makes a machine that goes on from state. Close it when done.
func New(config Config, state *State) *Machine {
	judgedElsewhere := config.Judge != nil
	if !judgedElsewhere {
		config.Judge = config.Policy.Judge
	}
	config.Limits = config.Limits.orDefault()
	p := state.Pinned
	used := map[string]string{}
	for reference, source := range p.Used {
		used[reference] = source.Text
	}
	return &Machine{
		config: config, state: state, multiplying: map[*steps.Step]bool{}, judgedElsewhere: judgedElsewhere,
		planDigest: value.Digest(p.Source.Text, used, p.Inputs, p.Site),
		awaiting:   map[int]*pendingEffect{}, locks: map[string][]*coroutine{}, sharedReads: map[string]*sharedRead{},
		bounds: map[string]*schemas.Schema{}, terms: map[*schemas.Tool]approvals.Terms{}, allowedHolds: map[string]bool{},
		clearedWrites: map[string]bool{}, rereads: map[string]any{}, restoring: map[string]int{}, setupSteps: map[*steps.Step]bool{},
	}
}

// Close frees a machine, finished or not.
func (m *Machine) Close() { m.close() }

// Decide takes in what has happened and runs the plan as far as it can go.
func (m *Machine) Decide(in Input) Decision {
	m.decision = Decision{}
	m.verified = verifiedRead{}
	// An overdue timeout or guard goes before the reply that would lead to a write.
	m.advance(in.At.UTC())
	m.asleep += in.Asleep
	if !m.started {
		m.started = true
		m.spawn(m.main)
	}
	for _, event := range in.Events {
		m.state.Apply(event)
		m.wakeAll()
		if event.Kind == KindRejected {
			m.stopAll(Rejected, event.Reason)
		}
	}
	if m.state.cancelling {
		m.stopAll(Cancelled, "")
	}
	if in.Interrupt {
		m.stopAll(Interrupted, "")
	}
	for _, reply := range in.Replies {
		if waiter := m.awaiting[reply.ID]; waiter != nil {
			waiter.reply = &reply
			m.wake(waiter.coroutine)
		}
	}
	m.run()
	if in.Paused && !m.state.paused && !m.state.Status.Final() && m.config.Mode != ModePreview && !m.config.Format1 {
		m.emit(Event{Kind: KindPaused, By: m.config.Operator})
	}
	m.decision.WakeAt = m.nextWake()
	m.decision.Stopping = m.halt != nil
	m.decision.Finished = m.finished
	m.decision.Asking = m.asking > 0
	return m.decision
}

func (m *Machine) stopAll(status Status, reason string) {
	if m.halt == nil || status.outranks(m.halt.status) {
		m.halt = &exit{status: status, reason: reason}
		m.wakeAll()
	}
}

func (m *Machine) emit(events ...Event) {
	for _, event := range events {
		event.At = m.now
		if event.Kind == KindIntended {
			m.earlier.noteSent(event.Intent.Write)
		}
		m.state.Apply(event)
		m.decision.Events = append(m.decision.Events, event)
	}
}

// perform asks the driver for an effect and waits for its reply, or returns nil
// if abandon becomes true first.
func (m *Machine) perform(effect Effect, abandon func() bool) *Reply {
	if effect.Call != nil {
		return m.performTimed(effect, abandon)
	}
	return m.performNow(effect, abandon)
}

func (m *Machine) performNow(effect Effect, abandon func() bool) *Reply {
	m.effects++
	effect.ID = m.effects
	if call := effect.Call; call != nil && m.config.Plan != nil && m.config.Servers[call.Server].Stateful {
		call.Alone = m.config.Plan.IsOneCall()
	}
	waiter := &pendingEffect{coroutine: m.current, call: effect.Call}
	m.awaiting[effect.ID] = waiter
	m.decision.Effects = append(m.decision.Effects, effect)
	m.await(func() bool { return waiter.reply != nil || abandon() })
	delete(m.awaiting, effect.ID)
	return waiter.reply
}

func never() bool { return false }

func (m *Machine) main() {
	defer func() { m.finished = true }()
	if m.config.Mode == ModePreview {
		preview := m.preview(m.state, nil)
		if m.overLimit != "" {
			m.emit(Event{Kind: KindStopped, Status: Failed, Reason: m.overLimit})
			return
		}
		m.emit(Event{Kind: KindPreviewed, Preview: preview, Servers: m.config.Servers})
		return
	}
	rejection := m.state.rejection
	if m.state.Preview != nil {
		m.notesShown = m.state.Preview.Notes
		m.earlier = newEarlierList(m.state)
	}
	staysPaused := m.state.paused && m.config.Mode == ModeRestore
	m.emit(Event{Kind: KindResumed, By: m.config.Operator, Servers: m.config.Servers, Rejections: m.state.rejections, Paused: staysPaused})
	m.recoverRun()
	stop := &exit{status: Interrupted}
	switch {
	case m.config.Mode == ModeRestore && rejection != nil:
		stop = &exit{status: Rejected, reason: rejection.Reason}
	case m.config.Mode == ModeRun && len(m.state.unresolved) == 0 && len(m.state.holds.byTarget) == 0:
		halted := func() bool { return m.halt != nil }
		m.restoreAlongside(halted, m.state.Holds, func() { stop = m.walkPlan() })
	}
	if stop.status != Done {
		stop = mostUrgent(stop, m.halt)
	}
	if stop.status == Interrupted && m.overLimit != "" {
		stop = &exit{status: Failed, reason: m.overLimit}
	}
	if m.lostSession != "" {
		m.askAboutSession(m.lostSession)
	}
	if stop.status == InDoubt || stop.status == NeedsAttention {
		// A late reply may have resolved these. If not, effectiveStatus sets them again.
		stop = &exit{status: Failed, reason: stop.reason}
	}
	status, reason := m.state.effectiveStatus(stop.status, stop.reason)
	m.emit(Event{Kind: KindStopped, Status: status, Reason: reason})
}

// walkPlan runs the plan, and previews the rest of it if it halts at a write.
func (m *Machine) walkPlan() *exit {
	for {
		m.blockedWrites, m.unanswered = map[string]string{}, map[string]bool{}
		m.awaitingStretch = nil
		stop := m.rootFrame(m.state, nil).runPlan()
		if stop == nil {
			return &exit{status: Done}
		}
		if stop.status != AwaitingApproval || m.halt != nil {
			return stop
		}
		if event, isKept := m.keepList(); isKept && m.halt == nil {
			m.emit(event)
			return stop
		}
		preview := m.preview(m.state, m.blockedWrites)
		if m.halt != nil {
			return m.halt
		}
		holdCanGo := m.allowHolds(preview)
		stretchCanGo := m.clearStretches(preview)
		if !holdCanGo && !stretchCanGo {
			m.emit(Event{Kind: KindPreviewed, Preview: preview})
			return stop
		}
	}
}

// allowHolds lets an allow rule start a temporary write only if every other write in
// its block is also allowed or approved. Otherwise the run would have to restore it
// at the next write. It reports whether a write at which the walk stopped can now go.
func (m *Machine) allowHolds(preview *Preview) bool {
	needsPerson := map[string]bool{}
	for _, w := range preview.Writes {
		if w.Ruling.Action == approvals.Ask && !m.state.Granted(w) {
			needsPerson[w.Group] = true
		}
	}
	var allowed []string
	for _, w := range preview.Writes {
		if w.Temporary && w.Ruling.Action == approvals.Allow && !needsPerson[w.Group] && !m.allowedHolds[w.Step] {
			m.allowedHolds[w.Step] = true
			allowed = append(allowed, w.Step)
		}
	}
	return slices.ContainsFunc(allowed, func(step string) bool {
		_, blocked := m.blockedWrites[step]
		return blocked
	})
}

func (m *Machine) after(d time.Duration) time.Time { return m.now.Add(d) }
