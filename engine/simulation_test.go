package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
)

var (
	schedules = flag.Int("schedules", 300, "how many schedules TestSimulation runs, at least")
	firstSeed = flag.Uint64("seed", 1, "where TestSimulation's seeds begin")
)

const (
	plansPerBatch    = 10
	schedulesPerPlan = 8
	// chaosRounds is how many commands meet with faults; calmRounds, how many more may be needed to end the run.
	chaosRounds = 8
	calmRounds  = 120
)

// setup decides all that happens in a schedule.
type setup struct {
	generated *generatedPlan
	seed      uint64
	// crashAt, if set, crashes before commit N at 2N-1, and after it at 2N.
	crashAt int
	// sendFirst makes the driver wrong: it performs effects before it commits.
	sendFirst bool
	tracing   bool
}

type tally struct {
	schedules, commits, crashes, writes, finishedDone int
	jumps, slowWrites, lostSessions, outages          int
}

// schedule is one run of one plan, with all that befalls it.
type schedule struct {
	setup
	*world
	*oracle
	tally
	random *rand.Rand
	// The odds are one in so many, and nothing happens by chance once calm is set.
	crashOdds, faultOdds, meddleOdds int
	calm                             bool
	flying, late                     []*request
	// slow holds the writes that a slow device has acknowledged and is yet to apply, in order.
	slow []*request
	// outageEnds is when the server can be reached again.
	outageEnds time.Time
	// changes counts the operators' changes; resumesLeft, the resumes that a person tries before settling.
	changes, resumesLeft int
	story                strings.Builder
}

func (s *schedule) chance(odds int) bool { return !s.calm && s.random.IntN(odds) == 0 }

func (s *schedule) trace(words ...any) {
	if s.tracing {
		fmt.Fprintln(&s.story, words...)
	}
}

func play(setup setup) *schedule {
	plan, _ := setup.generated.compiled(setup.generated.text)
	s := &schedule{setup: setup, world: newWorld(plan, pin(setup.generated.text)), random: rand.New(rand.NewPCG(setup.seed, 0)), resumesLeft: 1}
	s.oracle = &oracle{facts: setup.generated.writes, station: s.server, landed: map[string]string{},
		approved: map[string][]*approvals.Write{}, last: map[string]*request{}, histories: map[string]*pointHistory{}}
	// JSON is most of the cost, so one schedule in four goes through it and compares its log with the live state.
	s.unencoded = (setup.seed+uint64(setup.crashAt))%4 != 0
	s.crashOdds = []int{15, 60, 1000}[s.random.IntN(3)]
	s.faultOdds = []int{6, 25, 1000}[s.random.IntN(3)]
	s.meddleOdds = []int{4, 12, 1000}[s.random.IntN(3)]
	s.stateful = s.random.IntN(4) == 0
	s.choosePolicy(s.random.IntN(len(simulatedPolicies)))
	yesOdds := []int{1, 4, 1000, 1000}[s.random.IntN(4)]
	for round := 0; round < chaosRounds && !s.over(); round++ {
		s.drive(s.chance(yesOdds), true)
		s.attend(s.look())
		s.whim()
	}
	s.bringToEnd()
	return s
}

func (s *schedule) over() bool { return len(s.violations) > 0 || s.stored.Status.Final() }

// bringToEnd shows that a patient person can finish the run once the faults
// stop. Only a plan that fails whenever it runs may be cancelled, or one that neither
// --yes nor a person can pass: a value outside its bounds, in a hold that cannot be granted whole.
func (s *schedule) bringToEnd() {
	s.calm, s.points["sensor"], s.points["smoke"] = true, 0, 0
	s.outageEnds = time.Time{}
	for round, failures := 0, 0; round < calmRounds && !s.over(); round++ {
		s.drive(round > 3, true)
		state := s.look()
		pending := state.Pending()
		if state.Status == engine.Failed || s.yes && len(pending) > 0 && pending[0].Waiting && pending[0].Blocker != "" {
			failures++
			if failures > 2 {
				s.commit(s.cancel(state))
			}
		}
		s.attend(state)
	}
	switch status := s.stored.Status; {
	case len(s.violations) > 0:
	case !status.Final():
		s.violate("no end: the run is still %s", status)
	case status == engine.Done:
		s.finishedDone++
		s.done()
		s.judgePasses(s.stored.Checks())
	}
}

// simulation plays schedules and counts what happened in them.
type simulation struct {
	tally
	plans int
	// wrong is the first schedule with a violation.
	wrong *schedule
}

func (sim *simulation) play(setup setup) *schedule {
	s := play(setup)
	sim.schedules++
	sim.commits, sim.crashes = sim.commits+s.commits, sim.crashes+s.crashes
	sim.writes, sim.finishedDone = sim.writes+s.writes, sim.finishedDone+s.finishedDone
	sim.jumps, sim.slowWrites = sim.jumps+s.jumps, sim.slowWrites+s.slowWrites
	sim.lostSessions, sim.outages = sim.lostSessions+s.lostSessions, sim.outages+s.outages
	if len(s.violations) > 0 && sim.wrong == nil {
		setup.tracing = true
		sim.wrong = play(setup)
	}
	return s
}

// explore plays a plan with several seeds. It plays the first twice, and for
// some plans again with a crash on each side of each of its commits.
func (sim *simulation) explore(setup setup) {
	sim.plans++
	first := sim.play(setup)
	if again := play(setup); value.JSON(again.log) != value.JSON(first.log) {
		again.violate("the same inputs gave other events")
		sim.wrong = again
	}
	if setup.seed%8 == 3 && first.commits <= 60 {
		for crashing := setup; crashing.crashAt < 2*first.commits && sim.wrong == nil; {
			crashing.crashAt++
			sim.play(crashing)
		}
	}
	for range schedulesPerPlan - 1 {
		setup.seed++
		sim.play(setup)
	}
}

var validPlans = plans.Filter(func(g *generatedPlan) bool {
	_, err := g.compiled(g.text)
	return err == nil
})

func setFlag(t *testing.T, name string, v any) {
	if err := flag.Set(name, fmt.Sprint(v)); err != nil {
		t.Fatal(err)
	}
}

// TestSimulation holds the engine to G1 to G4 over generated plans and schedules.
func TestSimulation(t *testing.T) {
	engine.KeepShortLists(t)
	sim, violations := &simulation{}, 0
	defer func() {
		t.Logf("%d schedules of %d plans: %d commits, %d crashes, %d writes, %d runs done and the rest cancelled, %d violations",
			sim.schedules, sim.plans, sim.commits, sim.crashes, sim.writes, sim.finishedDone, violations)
		t.Logf("%d clock jumps, %d slow writes, %d calls that met a lost session, %d outages", sim.jumps, sim.slowWrites, sim.lostSessions, sim.outages)
	}()
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	setFlag(t, "rapid.checks", plansPerBatch)
	setFlag(t, "rapid.nofailfile", true)
	for batch := uint64(0); sim.schedules < *schedules && !t.Failed(); batch++ {
		setFlag(t, "rapid.seed", *firstSeed<<32+batch<<12)
		rapid.Check(quiet{t}, func(t *rapid.T) {
			sim.wrong = nil
			sim.explore(setup{generated: validPlans.Draw(t, "plan"), seed: rapid.Uint64().Draw(t, "seed")})
			if sim.wrong != nil {
				violations = len(sim.wrong.violations)
				t.Log("\n" + sim.wrong.story.String())
				t.Fatal(strings.Join(sim.wrong.violations, "\n"))
			}
		})
	}
}

// quiet leaves out rapid's line for each batch that passes.
type quiet struct{ *testing.T }

func (q quiet) Logf(format string, args ...any) {
	if q.Failed() {
		q.T.Logf(format, args...)
	}
}
