package web

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"nmcp/engine"
	"nmcp/internal/runs"
)

// coldZones writes to two zones, and fails both.
const coldZones = `name: cold-zones
steps:
  - for_each: [lobby, lab]
    steps:
      - {call: set_setpoint, with: {zone: "${{ item }}", value: 72}}
      - {check: 1 > 2, name: It is warm, finding: "${{ item }} stays cold"}
`

func (b *bench) wantRuns(want int) {
	b.t.Helper()
	list, err := b.terminal.Records.List(b.t.Context(), 0)
	must(b.t, err)
	if len(list) != want {
		b.t.Fatalf("there are %d runs, want %d: %v", len(list), want, list)
	}
}

func TestRacingRequestsMakeOneRetestAndOneRollback(t *testing.T) {
	inTerminal := map[string]func(*bench, string) (string, error){
		"retest": func(b *bench, id string) (string, error) {
			return b.terminal.Plans.PrepareRetest(b.t.Context(), id, nil, runs.Inputs{})
		},
		"rollback": func(b *bench, id string) (string, error) {
			rollback, _, err := b.terminal.Runs.PrepareRollback(b.t.Context(), id, runs.RollbackOptions{})
			return rollback.ID, err
		},
	}
	for action, prepare := range inTerminal {
		t.Run(action, func(t *testing.T) {
			b, _ := withThermostat(t, "")
			first := b.runInTerminal(coldZones, true)
			made := make([]string, 8)
			var racing sync.WaitGroup
			for i := 0; i < len(made); i += 2 {
				racing.Go(func() { made[i] = b.post("/runs/" + first + "/" + action).run() })
				racing.Go(func() {
					var err error
					made[i+1], err = prepare(b, first)
					if err != nil {
						t.Error(err)
					}
				})
			}
			racing.Wait()
			if len(slices.Compact(slices.Clone(made))) != 1 {
				t.Fatalf("the requests led to %v", made)
			}
			b.wantRuns(2)
		})
	}
}

func TestAnOldPageLeadsToTheRetestOrRollbackThatWasMade(t *testing.T) {
	for _, action := range []string{"retest", "rollback"} {
		t.Run(action, func(t *testing.T) {
			b, _ := withThermostat(t, "")
			first := b.runInTerminal(coldZones, true)
			// One write can no longer be undone, so that a second rollback would have something to report.
			b.runInTerminal("steps: [{call: set_setpoint, with: {zone: lab, value: 60}}]", true)
			button := "/runs/" + first + "/" + action
			made := b.post(button).run()
			pressAgain := func(status engine.Status) {
				t.Helper()
				b.await(made, status)
				if again := b.post(button).run(); again != made {
					t.Fatalf("with %s %s, the button leads to %s", made, status, again)
				}
				b.await(made, status)
			}
			pressAgain(engine.AwaitingApproval)
			b.get("/runs/"+first).want(http.StatusOK, `href="/runs/`+made).lacks(button)
			b.get("/runs/"+made).want(http.StatusOK, `href="/runs/`+first)

			b.post("/runs/" + made + "/reject").next()
			pressAgain(engine.Rejected)
			b.post("/runs/" + made + "/resume").next()
			b.await(made, engine.AwaitingApproval)
			b.approveAll(made)
			pressAgain(engine.Done)
			b.wantRuns(3)
		})
	}
}

func TestACancelledRetestOrRollbackCanBeMadeAgain(t *testing.T) {
	b, _ := withThermostat(t, "")
	first := b.runInTerminal(coldZones, true)
	for _, action := range []string{"retest", "rollback"} {
		button := "/runs/" + first + "/" + action
		made := b.post(button).run()
		b.await(made, engine.AwaitingApproval)
		b.post("/runs/" + made + "/cancel").next()
		b.await(made, engine.Cancelled)
		b.get("/runs/"+first).want(http.StatusOK, button)
		if b.post(button).run() == made {
			t.Errorf("the button leads to the cancelled %s", action)
		}
	}
}

func TestThePageRetestsOneItemOnce(t *testing.T) {
	b, _ := withThermostat(t, "")
	first := b.runInTerminal(coldZones, true)
	tb := openTab(b)
	tb.open("/runs/" + first)
	tb.sees("lab stays cold", "lobby stays cold")
	tb.inspect("run-failed")
	tb.click("Retest lab")
	tb.sees("Retest of "+first, "Approve 1 write")
	eval[bool](tb, "history.back()")
	tb.sees("The latest results are in")
	tb.inspect("run-retested")
	tb.open("/runs")
	tb.sees("2 fail", "retest of "+first)
	tb.inspect("runs-verdicts")
	b.wantRuns(2)
}
