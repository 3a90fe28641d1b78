package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/playtest"
	"nmcp/internal/runner"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// settlingTime lets a slow controller take the last restore before it is read again.
const settlingTime = 10 * time.Minute

// bench is a throw-away App whose only servers are in this process.
type bench struct {
	*App
	test    TestCase
	place   *world
	network *playtest.Network
	sim     *sim.Station
	found   *playtest.Found

	problems []playtest.Problem
	// answered holds the steps of the questions that have been put, and whether an answer was given.
	answered map[*engine.Question]bool
	// silent is set while the run stays only for questions that nobody answers.
	silent bool
	// moments counts the places where the driver could be killed, and kills lists those where it will be.
	moments int
	kills   []int
	killed  int
}

// trial runs a case on a new building, and returns how many moments its first
// run had. Given that number, it kills the driver at some of them.
func (a *App) trial(ctx context.Context, c TestCase, result *TestResult, moments int) (int, error) {
	home, err := os.MkdirTemp("", "nmcp-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	b := &bench{App: New(Options{Home: home, Simulated: true, Version: a.options.Version}), test: c}
	defer b.Close()
	if err := b.build(a); err != nil {
		return 0, err
	}
	var during []string
	if c.Seeds > 1 {
		during = append(during, fmt.Sprint("seed ", c.Scenario.Seed))
	}
	expectations := []playtest.Expectation{c.Expect}
	if moments > 0 {
		during, expectations[0] = append(during, "with kills"), c.Expect.AfterKills()
		b.kills = killPlan(c, moments)
	}
	if c.Again != nil {
		expectations = append(expectations, *c.Again)
	}
	for i, expected := range expectations {
		if err := b.judge(ctx, expected); err != nil {
			return 0, err
		}
		if result.Runs++; i == 0 {
			moments, b.kills = b.moments, nil
		}
		for _, problem := range b.problems {
			problem.Line, problem.During = cmp.Or(problem.Line, c.Line), strings.Join(during, ", ")
			result.Problems = append(result.Problems, problem)
		}
		if during = append(during, "second run"); len(b.problems) > 0 {
			break
		}
	}
	result.Kills += b.killed
	return moments, nil
}

func killPlan(c TestCase, moments int) []int {
	kills := rand.New(rand.NewPCG(uint64(c.Scenario.Seed), 0)).Perm(moments)
	return slices.Sorted(slices.Values(kills[:min(c.Kills, moments)]))
}

// build gives the bench its building and its servers. Of the user's config it takes only the playbook folder.
func (b *bench) build(user *App) error {
	users, err := user.config()
	if err != nil {
		return err
	}
	home := b.options.Home
	// A secret input gets a stand-in, so that a test needs no real one.
	own := &config.Config{StateDir: home, Playbooks: users.Playbooks, Getenv: func(name string) (string, bool) { return "test-" + name, true }}
	b.settings.Store(&settings{func() (*config.Config, error) { return own, nil }, func() *slog.Logger { return slog.New(slog.DiscardHandler) }})
	if err := b.ResetStation(b.test.Scenario, nil); err != nil {
		return err
	}
	if b.sim, err = b.station(); err != nil {
		return err
	}
	if site := b.test.Site; site != nil {
		b.options.SiteFile = filepath.Join(home, filepath.Base(site.Name))
		err = os.WriteFile(b.options.SiteFile, site.Data, 0o600)
	}
	entries, entriesErr := b.entries()
	b.network = playtest.NewNetwork(b.test.Case, b.sim)
	options := connect.Options{Version: b.options.Version, Vendor: niagara.Vendor(), Transport: b.network, StateDir: home, Getenv: func(string) (string, bool) { return "", false }}
	b.place = &world{pool: servers.NewPool(entries, options, ""), simulated: true,
		clock: runner.Clock{Now: b.sim.Now, Skip: b.sim.AdvanceTo}}
	for _, name := range append(b.place.pool.Names(), simulatedName) {
		b.worlds[worldKey{simulated: true, name: name}] = b.place
	}
	return errors.Join(err, entriesErr)
}

// entries lists the case's canned servers, and the station under any other name that the plan uses.
func (b *bench) entries() (entries []config.Server, err error) {
	var unclaimed []string
	for _, ref := range b.test.Playbook.Plan.Wanted() {
		if ref.Server != "" && !slices.ContainsFunc(b.test.Servers, func(s playtest.Server) bool { return s.Name == ref.Server }) {
			unclaimed = append(unclaimed, ref.Server)
		}
	}
	unclaimed = slices.Compact(slices.Sorted(slices.Values(unclaimed)))
	for i, server := range b.test.Servers {
		entry := config.Server{Name: cmp.Or(server.Name, "canned"), Transport: config.HTTP, URL: server.URL(), DistrustAnnotations: server.DistrustAnnotations}
		if server.Name == "" && len(unclaimed) > 0 {
			entry.Name, unclaimed = unclaimed[0], unclaimed[1:]
		}
		if server.Profile.Text != "" {
			entry.Profile = filepath.Join(b.options.Home, fmt.Sprint(i, ".profile.yaml"))
			err = errors.Join(err, os.WriteFile(entry.Profile, []byte(server.Profile.Text), 0o600))
		}
		entries = append(entries, entry)
	}
	name := simulatedName
	if len(unclaimed) > 0 {
		name = unclaimed[0]
	}
	return append(entries, config.Server{Name: name, Transport: config.HTTP, URL: sim.URL, Token: b.sim.Token()}), err
}

// judge runs the playbook once, and notes its problems.
func (b *bench) judge(ctx context.Context, expected playtest.Expectation) error {
	b.answered = map[*engine.Question]bool{}
	b.found = playtest.NewFound(func(server string, call schemas.Call) (any, error) {
		open, err := b.place.pool.Open(ctx, server)
		if err != nil {
			return nil, err
		}
		return b.place.reading(open)(ctx, call.Tool, call.Args)
	}, b.sim)
	inputs := Inputs{Values: b.test.Inputs, Uploads: map[string]Upload{}}
	for name, file := range b.test.Tables {
		inputs.Uploads[name] = Upload(file)
	}
	var outcome playtest.Outcome
	id, err := b.Prepare(ctx, Target{Source: &b.test.Playbook.Source, Inputs: inputs})
	if err == nil {
		outcome, err = b.conduct(ctx, id)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case IsInvalid(err):
		outcome.Status, outcome.Error = playtest.Invalid, err.Error()
	case err != nil:
		outcome.Status, outcome.Error = engine.Failed, err.Error()
	}
	err = b.sim.AdvanceTo(b.sim.Now().Add(settlingTime))
	b.problems = slices.Concat(b.network.Problems(), b.problems, expected.Judge(outcome), b.found.Differences())
	return err
}

// conduct does what a person would, until the run ends or waits for what the case does not give.
func (b *bench) conduct(ctx context.Context, id string) (outcome playtest.Outcome, err error) {
	var run *Run
	for more := true; more; {
		if run, err = b.driveOrDie(ctx, id); err != nil {
			return outcome, err
		}
		switch {
		case run == nil:
		case run.Status == engine.AwaitingApproval:
			_, granted, _ := b.Approve(id, "test", engine.Choice{All: true}) // If nothing can be approved, the status says so.
			if more = len(granted) > 0; more {
				outcome.Approvals++
			}
		case run.Status == engine.AwaitingAnswer:
			more, err = b.answerOrWait(run)
		case b.killed > 0 && len(run.Pending) > 0 && run.Pending[0].Standing == InDoubt:
			err = b.settle(run)
		default:
			more = false
		}
		if err != nil {
			return outcome, err
		}
	}
	outcome.Status, outcome.Error, outcome.Checks, outcome.Outputs = run.Status, run.Error, run.Checks, run.Outputs
	return outcome, b.Audit(id, func(entry AuditEntry) error {
		if _, subject := playtest.Item(entry.Step); entry.Action == "sent" {
			outcome.Writes = append(outcome.Writes, playtest.Sent{Subject: subject, Tool: entry.Tool, Args: entry.Args})
		}
		return nil
	})
}

// driveOrDie gives no run if the driver was killed. Its goroutine then ends
// where it stands, with nothing restored and nothing more recorded.
func (b *bench) driveOrDie(ctx context.Context, id string) (run *Run, err error) {
	var state *engine.State
	var committed bool
	how := Driving{
		Begin: func(begun *engine.State) { state = begun },
		Stay:  func(open []*engine.Question) { b.silent = !b.answer(state, open) },
		Observe: func(event engine.Event) {
			if committed = true; event.Kind == engine.KindIntended {
				b.found.Note(event.Write)
			}
			b.mayDie()
		},
	}
	// The driver reads the clock once a commit's calls are out, and before their results are on record.
	b.place.clock.Now = func() time.Time {
		if committed {
			committed = false
			b.mayDie()
		}
		return b.sim.Now()
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		run, err = b.Drive(ctx, id, how)
	}()
	<-ended
	b.place.clock.Now = b.sim.Now
	return run, err
}

func (b *bench) mayDie() {
	if b.moments++; len(b.kills) > 0 && b.kills[0] < b.moments {
		b.kills, b.killed = b.kills[1:], b.killed+1
		runtime.Goexit()
	}
}

// answer gives each new question its scripted answer, and reports whether any of them has one.
func (b *bench) answer(state *engine.State, open []*engine.Question) (some bool) {
	for _, question := range open {
		if _, put := b.answered[question]; !put {
			typed, err := b.test.Answer(question, state.Pinned.Site, b.sim)
			if typed != nil {
				_, err = b.Answer(state.ID, question.Step, *typed)
			}
			if b.answered[question] = typed != nil && err == nil; err != nil &&
				!slices.ContainsFunc(b.problems, func(p playtest.Problem) bool { return p.Message == err.Error() }) {
				b.problems = append(b.problems, playtest.Problem{Message: err.Error()})
			}
		}
		some = some || b.answered[question]
	}
	return some
}

// answerOrWait answers a halted run, or else lets its first question time out. It reports whether the run can go on.
func (b *bench) answerOrWait(run *Run) (bool, error) {
	if b.answer(run.State, run.Questions) {
		return true, nil
	}
	var deadlines []time.Time
	for _, question := range run.Questions {
		if !question.Deadline.IsZero() {
			deadlines = append(deadlines, question.Deadline)
		}
	}
	if len(deadlines) == 0 {
		return false, nil
	}
	return true, b.sim.AdvanceTo(slices.MinFunc(deadlines, time.Time.Compare))
}

// settle says of the first write that a kill left in doubt whether it had arrived.
func (b *bench) settle(run *Run) error {
	write := run.Pending[0]
	unexplained := b.network.Arrivals(write.Tool, write.Args)
	err := b.Audit(run.ID, func(entry AuditEntry) error {
		if ended := engine.Outcome(entry.Action); (ended == engine.Applied || ended == engine.WriteFailed) &&
			value.Digest(entry.Tool, entry.Args) == value.Digest(write.Tool, write.Args) {
			unexplained--
		}
		return nil
	})
	outcome := engine.NotApplied
	if unexplained > 0 {
		outcome = engine.Applied
	}
	if err == nil {
		_, err = b.Settle(run.ID, write.Step, outcome)
	}
	return err
}
