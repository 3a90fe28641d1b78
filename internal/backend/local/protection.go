package local

import (
	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/steps"
)

// Watcher restores what runs hold if this process dies or gives up.
type Watcher interface {
	// Watch is called before a temporary write is sent, or before what it already holds is restored.
	Watch(id string)
	// Rest is called when the run goes on with nothing held.
	Rest(id string)
	// Leave is called once the run is no longer driven here.
	Leave(id string, held bool)
}

// protection looks after a real run during one Drive: a watcher stands by from its first
// hold, and the process is not suspended while it holds something or its plan has a guard.
type protection struct {
	runs *Runs
	id   string
	// run is nil for a run that reaches no real server, and until the drive has begun.
	run              *checkpoints.Run
	watched, guarded bool
	// allowSuspending is set while the process is kept running.
	allowSuspending func()
}

func (p *protection) begin(run *checkpoints.Run) {
	if !run.State.Pinned.InProcess() {
		p.run = run
		p.update(p.holds())
	}
}

func (p *protection) holds() bool { return p.run != nil && engine.HoldsAnything(p.run.State) }

// guard notes whether the plan has a guard.
func (p *protection) guard(plan *steps.Plan) {
	p.guarded = p.run != nil && plan.Contains(hasGuard)
	p.update(p.holds())
}

func hasGuard(step *steps.Step) bool { return step.Guard != nil }

// observing follows the run's holds, and hands every event on. The runner tells of an intent before it sends the write.
func (p *protection) observing(next func(engine.Event)) func(engine.Event) {
	return func(event engine.Event) {
		switch {
		case p.run == nil:
		case event.Kind == engine.KindIntended && event.Intent.Write.Temporary:
			p.update(true)
		case event.Kind == engine.KindReleased, event.Kind == engine.KindResolved && event.Outcome != engine.Applied:
			p.update(p.holds())
		}
		next(event)
	}
}

func (p *protection) update(held bool) {
	p.keepRunning(held || p.guarded)
	switch {
	case held && p.runs.Watcher != nil:
		p.watched = true
		p.runs.Watcher.Watch(p.id)
	case p.watched:
		p.runs.Watcher.Rest(p.id)
	}
}

func (p *protection) keepRunning(wanted bool) {
	switch {
	case wanted && p.allowSuspending == nil && p.runs.KeepRunning != nil:
		p.allowSuspending = p.runs.KeepRunning()
	case !wanted && p.allowSuspending != nil:
		p.allowSuspending()
		p.allowSuspending = nil
	}
}

func (p *protection) end() {
	if p.watched {
		// A release that could not be stored is left for the watcher to record.
		p.runs.Watcher.Leave(p.id, p.holds() || p.run.Unsaved())
	}
	p.keepRunning(false)
}
