package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/config"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

// soakPlan has, for each item, a write that can be read back, one that cannot, and two that are held.
const soakPlan = `
steps:
  - id: zones
    for_each: [1, 2, 3, 4]
    parallel: 2
    steps:
      - call: set_setpoint
        with: {zone: "kept-${{ item }}", value: 72}
      - steps:
          - call: set_setpoint
            with: {zone: "held-a-${{ item }}", value: 90}
            temporary: true
          - call: set_setpoint
            with: {zone: "held-b-${{ item }}", value: 50}
            temporary: true
          - wait: 5ms
          - call: get_setpoint
            with: {zone: "held-a-${{ item }}"}
      - call: notify
        with: {zone: "told-${{ item }}"}
`

const soakPermanentWrites = 8

// ledger judges what a server receives against what a person has approved.
type ledger struct {
	mu sync.Mutex
	// approved holds the calls that may each arrive once more, and received counts those that did.
	approved map[string]bool
	received map[string]int
	held     map[string]bool
	faults   []string
	// fuse counts messages down to the next kill.
	fuse int
	kill func()
	// heldAtKill is set if the server held something when the fuse ran out.
	heldAtKill bool
}

func callKey(tool string, args map[string]any) string { return tool + " " + value.JSON(args) }

func (l *ledger) observe(m *testserver.Message) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.Tool == "set_setpoint" || m.Tool == "notify" {
		l.judge(m.Call)
	}
	l.fuse--
	if l.fuse == 0 {
		l.heldAtKill = len(l.held) > 0
		l.kill()
	}
	return false
}

func (l *ledger) judge(call testserver.Call) {
	key, zone := callKey(call.Tool, call.Args), value.Text(call.Args["zone"])
	temporary := strings.HasPrefix(zone, "held-")
	switch {
	case l.held[zone] && value.Text(call.Args["value"]) == strconv.Itoa(testserver.FirstSetpoint):
		delete(l.held, zone)
		return
	case l.held[zone] || !temporary && l.received[key] > 0:
		l.faults = append(l.faults, "repeated write: "+key)
	case !l.approved[key]:
		l.faults = append(l.faults, "unapproved write: "+key)
	}
	delete(l.approved, key)
	l.received[key]++
	if temporary {
		l.held[zone] = true
	}
}

type soakTally struct{ runs, kills, killsWhileHeld, leftToWatcher, writes, settled atomic.Int64 }

// soakRun is one run, whose driver is killed again and again.
type soakRun struct {
	*testing.T
	*soakTally
	ledger
	random   *rand.Rand
	home, id string
	// unattended is set if nobody resumes the run until the watcher has restored it.
	unattended bool
}

// TestKillSoak sends real SIGKILLs to the binary. NMCP_SOAK_KILLS says how many, at least.
func TestKillSoak(t *testing.T) {
	t.Parallel()
	kills, err := strconv.ParseInt(cmp.Or(os.Getenv("NMCP_SOAK_KILLS"), "6"), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	// Most of a run's time goes in the pauses of restores that fail, so several go at once.
	var tally soakTally
	var workers sync.WaitGroup
	for range min(1+kills/50, 6) {
		workers.Go(func() {
			for tally.kills.Load() < kills && !t.Failed() {
				seed := tally.runs.Add(1)
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					r := &soakRun{T: t, soakTally: &tally, home: t.TempDir(), random: rand.New(rand.NewPCG(uint64(seed), 0))}
					r.approved, r.received, r.held = map[string]bool{}, map[string]int{}, map[string]bool{}
					r.unattended = seed%2 == 1
					r.setUp([]config.Transport{config.HTTP, config.SSE, config.WebSocket}[seed%3])
					r.play(kills)
				})
			}
		})
	}
	workers.Wait()
	t.Logf("%d kills in %d runs, %d of them during a hold, and %d of those with nobody resuming; %d writes received; %d doubts settled",
		tally.kills.Load(), tally.runs.Load(), tally.killsWhileHeld.Load(), tally.leftToWatcher.Load(), tally.writes.Load(), tally.settled.Load())
}

func (r *soakRun) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// person is a new view of the database, as a new command would have.
func (r *soakRun) person(work func(*app.App) error) {
	r.Helper()
	a := app.New(app.Options{Home: r.home})
	defer a.Close()
	r.check(work(a))
}

func (r *soakRun) setUp(transport config.Transport) {
	server := testserver.Start(r, transport, testserver.Options{Tools: scriptTools, Handle: r.observe})
	entry := strings.Replace(server.Entry(), "{", `{"profile":"profile.yaml",`, 1)
	for name, text := range map[string]string{"config.yaml": "mcpServers: {hvac: " + entry + "}", "profile.yaml": testserver.Profile, "plan.yaml": soakPlan} {
		r.check(os.WriteFile(filepath.Join(r.home, name), []byte(text), 0o600))
	}
	r.person(func(a *app.App) (err error) {
		r.id, err = a.Plans.Prepare(r.Context(), runs.Target{Name: filepath.Join(r.home, "plan.yaml")})
		return err
	})
}

func (r *soakRun) play(kills int64) {
	const mostCommands = 500
	verb := "resume"
	for range mostCommands {
		killed := r.command(verb, r.kills.Load() < kills)
		if killed {
			r.countKill()
		}
		if killed && r.unattended {
			r.awaitRestore()
		}
		var run *runs.Run
		r.person(func(a *app.App) (err error) {
			run, err = a.Records.Show(r.Context(), r.id)
			if err != nil {
				return err
			}
			return errors.Join(r.audit(a), r.decide(a, run, killed))
		})
		if run.Status.Final() {
			r.check(awaitWatchers(r.home, 0))
			r.conclude(run)
			return
		}
		if r.random.IntN(60) == 0 {
			verb = "cancel"
		}
	}
	r.Fatalf("the run has not ended after %d commands", mostCommands)
}

// command runs the binary, and may kill it within 4 ms of some message, or before that is answered.
func (r *soakRun) command(verb string, mortal bool) (killed bool) {
	command := exec.Command("nmcp", verb, r.id)
	command.Env = isolation(r.home)
	delay := time.Duration(r.random.IntN(5000)-1000) * time.Microsecond
	r.mu.Lock()
	p := startProcess(r, command, false)
	kill := func() { _ = p.Process.Kill() } // It may have ended by then.
	r.fuse, r.kill = -1, kill
	if mortal {
		r.fuse = 1 + r.random.IntN(25)
	}
	if delay > 0 {
		r.kill = func() { time.AfterFunc(delay, kill) }
	}
	r.mu.Unlock()
	code, err := p.finish()
	r.check(err)
	if !slices.Contains([]int{exitKilled, 0, exitFailed, exitWaiting, exitStillHeld}, code) || crash.MatchString(p.screen.text()) {
		r.Fatalf("nmcp %s exited with %d:\n%s", verb, code, p.screen.text())
	}
	return code == -1
}

func (r *soakRun) countKill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kills.Add(1)
	// The watcher's messages must not light the fuse of a process that has gone.
	r.fuse = -1
	if r.heldAtKill {
		r.killsWhileHeld.Add(1)
	}
	if r.heldAtKill && r.unattended {
		r.leftToWatcher.Add(1)
	}
}

// awaitRestore fails unless the server comes to hold nothing, with no command being run.
func (r *soakRun) awaitRestore() {
	for limit := time.Now().Add(patience); r.holding(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			r.Fatal("the watcher has not restored what the killed process held")
		}
	}
}

func (l *ledger) holding() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.held) > 0
}

// audit fails if the server holds anything that a new command would not warn of.
func (r *soakRun) audit(a *app.App) error {
	abandoned, err := a.Records.Abandoned(r.Context())
	known := map[string]bool{}
	for _, run := range abandoned {
		for _, hold := range run.Holding {
			known[value.Text(hold.Args["zone"])] = true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for zone := range r.held {
		if !known[zone] {
			r.faults = append(r.faults, "hold lost track of: "+zone)
		}
	}
	if len(r.faults) > 0 {
		return errors.New(strings.Join(r.faults, "\n"))
	}
	return err
}

// decide settles doubts as the server saw them, and approves one item or all.
func (r *soakRun) decide(a *app.App, run *runs.Run, killed bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if killed || len(run.Pending) == 0 {
		return nil
	}
	next := run.Pending[0]
	if key := callKey(next.Tool, next.Args); next.Approval == runs.InDoubt {
		outcome := engine.Applied
		if r.approved[key] {
			outcome = engine.NotApplied
		}
		delete(r.approved, key)
		r.settled.Add(1)
		_, err := a.Runs.Settle(r.Context(), r.id, next.Step, outcome)
		return err
	}
	if run.Status != engine.AwaitingApproval {
		return nil
	}
	choice := engine.Choice{All: true}
	if item, _, _ := strings.Cut(next.Step, "/"); r.random.IntN(3) > 0 {
		choice = engine.Choice{Step: item}
	}
	for _, write := range run.Pending {
		if strings.HasPrefix(write.Step, choice.Step) {
			r.approved[callKey(write.Tool, write.Args)] = true
		}
	}
	if _, _, err := a.Runs.Approve(r.Context(), r.id, "command", choice); err != nil {
		return fmt.Errorf("approving %+v: %w", choice, err)
	}
	return nil
}

func (r *soakRun) conclude(run *runs.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	permanent := 0
	for key, times := range r.received {
		r.writes.Add(int64(times))
		if !strings.Contains(key, "held-") {
			permanent += times
		}
	}
	if len(r.held) > 0 || run.Status == engine.Done && permanent != soakPermanentWrites {
		r.Errorf("the run is %s, with %v held, after the writes %v", run.Status, r.held, r.received)
	}
}

// The exit codes that a command may end with during the soak.
const (
	exitKilled    = -1
	exitFailed    = 1
	exitWaiting   = 3
	exitStillHeld = 6
)
