package engine_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/engine"
)

const pacedPlan = `
steps:
  - for_each: 1..60
    parallel: 60
    guard:
      every: 30s
      steps:
        - id: g
          call: get
          with:
            key: "guard_${{ item }}"
        - {require: steps.g.result.value == 0, name: Safe}
    steps:
      - call: get
        with:
          key: "sample_${{ item }}"
        poll: {every: 15s, timeout: 5m}
`

// pacedWrites has calls of a second tool, each of which waits behind others.
var pacedWrites = strings.Replace(pacedPlan, `
    steps:
      - call: get`, `
    steps:
      - {call: set, with: {key: "valve_${{ item }}", value: 1}}
      - call: get`, 1)

// slowRun is what came of a plan on a slow server.
type slowRun struct {
	mostAtOnce int
	slowed     bool
	// guardGap and sampleGap are the longest times between two answers to the same read.
	guardGap, sampleGap time.Duration
	// running counts the polls under way.
	running int
}

func (r *slowRun) observe(events []engine.Event) {
	for _, event := range events {
		r.slowed = r.slowed || event.Kind == engine.KindSlowed
		if event.Kind == engine.KindBegan && event.Start.Role == engine.RoleRead {
			r.running++
		} else if event.Kind == engine.KindEnded && event.End.Role == engine.RoleRead {
			r.running--
		}
		r.mostAtOnce = max(r.mostAtOnce, r.running)
	}
}

type queuedCall struct {
	engine.Effect
	// due is when it is answered, and is zero while it waits.
	due time.Time
}

// runOnSlowServer has the server take latency over each call, and atOnce calls at a time, guards' first.
func runOnSlowServer(t *testing.T, text string, latency time.Duration, atOnce int) (run slowRun) {
	plan, err := compile(text, nil, usualCatalog())
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(plan, pin(text))
	p := w.start(engine.ModeRun, true)
	defer p.Close()
	var calls []*queuedCall
	answered := map[any]time.Time{}
	for {
		if w.now.Sub(epoch) > 24*time.Hour {
			t.Fatal("the run does not end, since its guards take all of the server's time")
		}
		decision := p.decide(w.now)
		run.observe(decision.Events)
		if decision.Finished {
			if p.state.Status != engine.Done {
				t.Fatalf("the run is %s: %s", p.state.Status, p.state.Error)
			}
			return run
		}
		reserved := false
		for _, effect := range decision.Effects {
			if effect.Reserve != nil {
				p.reply(effect.ID, engine.Reply{})
				reserved = true
				continue
			}
			calls = append(calls, &queuedCall{Effect: effect})
		}
		if reserved {
			continue
		}
		slices.SortStableFunc(calls, func(a, b *queuedCall) int { return cmp.Compare(a.rank(), b.rank()) })
		for _, call := range calls[:min(atOnce, len(calls))] {
			call.due = cmp.Or(call.due, w.now.Add(latency))
		}
		if len(calls) == 0 || !decision.WakeAt.IsZero() && decision.WakeAt.Before(calls[0].due) {
			w.now = decision.WakeAt
			continue
		}
		call := calls[0]
		calls, w.now = calls[1:], call.due
		p.reply(call.ID, w.execute(call.Call))
		gap, key := &run.sampleGap, call.Call.Args["key"]
		if call.Call.Guard {
			gap = &run.guardGap
		}
		*gap = max(*gap, w.now.Sub(cmp.Or(answered[key], w.now)))
		answered[key] = w.now
	}
}

func (c *queuedCall) rank() int {
	switch {
	case !c.due.IsZero():
		return 0
	case c.Call.Guard:
		return 1
	}
	return 2
}

func TestALoopKeepsPaceWithItsServer(t *testing.T) {
	for name, test := range map[string]struct {
		latency time.Duration
		atOnce  int
		slowed  bool
	}{
		"fast":                  {10 * time.Millisecond, 1, false},
		"slow":                  {300 * time.Millisecond, 1, true},
		"very slow":             {time.Second, 1, true},
		"slow and side by side": {time.Second, 1000, false},
	} {
		t.Run(name, func(t *testing.T) {
			run := runOnSlowServer(t, pacedPlan, test.latency, test.atOnce)
			t.Logf("%+v", run)
			if run.slowed != test.slowed || (run.mostAtOnce < 60) != test.slowed {
				t.Errorf("slowed is %v with %d items at once, want %v", run.slowed, run.mostAtOnce, test.slowed)
			}
			if run.guardGap > 32*time.Second || run.sampleGap > 22*time.Second {
				t.Errorf("a guard went unread for %s, and a poll for %s", run.guardGap, run.sampleGap)
			}
		})
	}
}

func TestCallsThatAllWaitAlikeAreNotTakenForSideBySide(t *testing.T) {
	run := runOnSlowServer(t, pacedWrites, time.Second, 1)
	if !run.slowed || run.guardGap > 32*time.Second {
		t.Errorf("slowed is %v, and a guard went unread for %s", run.slowed, run.guardGap)
	}
	if run := runOnSlowServer(t, pacedWrites, time.Second, 1000); run.slowed {
		t.Error("a server that answers side by side slowed the loop")
	}
}
