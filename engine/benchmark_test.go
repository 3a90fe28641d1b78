package engine_test

import (
	"fmt"
	"testing"

	"nmcp/engine"
)

const longLoop = `
inputs:
  items: {type: array, items: {type: string}}
steps:
  - id: all
    steps:
      - id: each
        for_each: inputs.items
        parallel: 8
        steps:
          - id: one
            call: %s
            with:
              key: ${{ item }}
              %s
`

// BenchmarkLoop shows the time for each event, which should not grow with the
// number of items. It covers the preview, approving all, running, and replay.
func BenchmarkLoop(b *testing.B) {
	for _, kind := range []struct{ name, tool, rest string }{
		{"reads", "get", ""},
		{"writes", "set", "value: 1"},
		{"held-by-item", "set", "value: 1\n            temporary: true"},
		{"held-to-the-end", "set", "value: 1\n            temporary: all"},
	} {
		for _, items := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", kind.name, items), func(b *testing.B) {
				events := 0
				for b.Loop() {
					events += runLongLoop(b, fmt.Sprintf(longLoop, kind.tool, kind.rest), items)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(events), "ns/event")
			})
		}
	}
}

func runLongLoop(b *testing.B, text string, size int) (events int) {
	plan, err := compile(text, nil, usualCatalog())
	if err != nil {
		b.Fatal(err)
	}
	items := make([]any, size)
	for i := range items {
		items[i] = fmt.Sprint("point", i)
	}
	pinned := pin(text)
	pinned.Inputs = map[string]any{"items": items}
	w := newWorld(plan, pinned)
	if state := w.driveUnstored(); state.Status == engine.AwaitingApproval {
		granted, err := w.person().Approve(state, engine.Choice{All: true})
		if err != nil {
			b.Fatal(err)
		}
		w.log = append(w.log, granted...)
		w.driveUnstored()
	}
	if state := w.load(); state.Status != engine.Done {
		b.Fatalf("the run is %s: %s", state.Status, state.Error)
	}
	return len(w.log)
}

// driveUnstored leaves out JSON, which is the store's work.
func (w *world) driveUnstored() *engine.State {
	p := w.start(engine.ModeRun, false)
	defer p.Close()
	for {
		decision := p.decide(w.now)
		w.log = append(w.log, decision.Events...)
		if decision.Finished {
			return p.state
		}
		for _, effect := range decision.Effects {
			if effect.Call == nil {
				w.book(p, effect, false)
			} else {
				p.reply(effect.ID, w.execute(effect.Call))
			}
		}
	}
}
