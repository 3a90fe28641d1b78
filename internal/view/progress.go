package view

import (
	"strings"
	"sync/atomic"
	"time"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

// Progress prints a line for each thing that a run does to a server, and for each item that it has judged.
// On a terminal, a footer stands in for the lines about temporary writes.
type Progress struct {
	*Printer
	// Warned is set once HoldNotice has been shown.
	Warned bool
	// Brief leaves out the temporary writes of a loop's items, as the footer does on a terminal.
	Brief bool

	live    bool
	tracker *runs.Tracker
	// ahead is how far the run's clock, which may be simulated, is from this machine's.
	ahead      atomic.Int64
	stopFooter func()
}

// NewProgress prints to p, which is a terminal if live is set.
func NewProgress(p *Printer, live bool) *Progress { return &Progress{Printer: p, live: live} }

// Begin takes up a run where it stands, before it is driven.
func (p *Progress) Begin(state *engine.State) {
	p.Stop()
	// A fleet reports by member.
	p.tracker = nil
	if state.Pinned.Fleet != nil {
		return
	}
	p.tracker = runs.NewBriefTracker(state)
	if tracker := p.tracker; p.live {
		p.stopFooter = p.keepFooter(func() []Styled {
			return progressLines(tracker.Progress(time.Now().Add(time.Duration(p.ahead.Load()))))
		})
	}
}

// Stop ends a spell of driving.
func (p *Progress) Stop() {
	if p.stopFooter != nil {
		p.stopFooter()
		p.stopFooter = nil
	}
}

// Event prints what there is to say of one event.
func (p *Progress) Event(e engine.Event) {
	p.ahead.Store(int64(time.Until(e.At)))
	if p.tracker != nil {
		if item, loop := p.tracker.Observe(e); item != nil && item.Verdict != "" {
			p.aside(Format("  %s %s %s", verdict(item.Verdict), brief(item.Key, sentenceLimit), faint("("+loopTally(loop)+")")))
		}
	}
	switch e.Kind {
	case engine.KindIntended:
		if e.Write.Temporary && !p.Warned {
			p.Warned = true
			p.aside(yellow(runs.HoldNotice))
		}
	case engine.KindResolved:
		p.resolved(e)
	case engine.KindSlowed:
		p.say(yellow("slowed"), e.Step+": "+e.Reason)
	case engine.KindStuck:
		p.say(alarm("not restored"), e.Hold.Write.Sentence()+": "+e.Reason)
	case engine.KindReleased:
		p.released(e)
	case engine.KindBegan:
		if wait := e.Start.Deadline.Sub(e.At); e.Start.Role == engine.RoleWait && wait >= 5*time.Second && !strings.Contains(e.Step, "[") {
			p.say(faint("waiting"), e.Step+", until "+clock(e.Start.Deadline))
		}
	case engine.KindEnded:
		if e.End.Status == engine.StepAborted || e.End.Status == engine.StepFailed && strings.HasSuffix(e.Step, "]") {
			p.say(alarm(string(e.End.Status)), e.Step+": "+e.End.Error)
		}
	}
}

func (p *Progress) say(what Styled, text string) {
	p.aside(Format("  %s %s", what, brief(text, 2*sentenceLimit)))
}

func (p *Progress) resolved(e engine.Event) {
	switch e.Outcome {
	case engine.Applied:
		if !e.Write.Temporary || !p.summarises(e) {
			p.say(green("written"), e.Write.Sentence())
		}
	case engine.WriteInDoubt:
		p.say(alarm("in doubt"), e.Write.Sentence()+": "+e.Reason)
	default:
		p.say(alarm(string(e.Outcome)), e.Write.Sentence()+": "+e.Reason)
	}
}

func (p *Progress) released(e engine.Event) {
	says := e.Hold.Write.Sentence()
	switch e.Outcome {
	case engine.Left:
		p.say(yellow("left"), says+": someone else has changed it to "+value.JSON(e.Value.Value))
	case engine.Restored:
		if !p.summarises(e) {
			p.say(cyan("restored"), runs.Restored(e.Hold))
		}
	}
}

// summarises reports whether the footer and an item's own line tell enough of a temporary write.
func (p *Progress) summarises(e engine.Event) bool {
	columns, _ := p.size()
	return (p.Brief || p.live && columns > 0) && strings.Contains(e.Step, "[")
}
