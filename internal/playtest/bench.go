package playtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/building/station"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// settlingTime lets a slow controller take the last restore before it is read again.
const settlingTime = 10 * time.Minute

// BenchOptions says what the services of one trial run on.
type BenchOptions struct {
	Home   string
	Config *config.Config
	// SiteFile, if set, stands in for discovering the simulated building.
	SiteFile string
	// Environment is filled in once the building exists.
	Environment *servers.Environment
	// Model gives the case's answers in place of the user's model.
	Model backend.Model
}

// Services is what a trial uses of nmcp.
type Services struct {
	Runs      *runs.Service
	Simulator *station.Simulator
	Close     func()
}

// bench runs one case, on servers that are all in this process.
type bench struct {
	*Services
	home        string
	test        TestCase
	environment *servers.Environment
	network     *Network
	sim         *sim.Station
	found       *Found
	model       *scriptedModel

	problems []Problem
	checks   []engine.Check
	// answered holds the steps of the questions that have been put, and whether an answer was given.
	answered map[*engine.Question]bool
	// moments counts the places where the driver could be killed, and kills lists those where it will be.
	moments int
	kills   []int
	killed  int
}

// trial runs a case on a new building, and returns how many moments its first
// run had. Given that number, it kills the driver at some of them.
func (r *Runner) trial(ctx context.Context, c TestCase, result *TestResult, moments int) (int, error) {
	home, err := os.MkdirTemp("", "nmcp-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	b, err := r.newBench(c, home)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	defer b.environment.Pool.Close()
	var during []string
	if c.Seeds > 1 {
		during = append(during, fmt.Sprint("seed ", c.Scenario.Seed))
	}
	expectations := []Expectation{c.Expect}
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
		result.Runs++
		if i == 0 {
			moments, b.kills = b.moments, nil
		}
		for _, problem := range b.problems {
			problem.Line, problem.During = cmp.Or(problem.Line, c.Line), strings.Join(during, ", ")
			result.Problems = append(result.Problems, problem)
		}
		during = append(during, "second run")
		if len(b.problems) > 0 {
			break
		}
	}
	result.Kills += b.killed
	result.Checks = append(result.Checks, b.checks...)
	return moments, nil
}

func killPlan(c TestCase, moments int) []int {
	kills := rand.New(rand.NewPCG(uint64(c.Scenario.Seed), 0)).Perm(moments)
	return slices.Sorted(slices.Values(kills[:min(c.Kills, moments)]))
}

// newBench gives a case its building and its servers. Of the user's config it takes only the playbook folder.
func (r *Runner) newBench(c TestCase, home string) (*bench, error) {
	users, err := r.Library.Config()
	if err != nil {
		return nil, err
	}
	// A secret input gets a stand-in, so that a test needs no real one.
	standIn := func(name string) (string, bool) { return "test-" + name, true }
	b := &bench{test: c, home: home, environment: &servers.Environment{}, model: &scriptedModel{test: c.Case}}
	options := BenchOptions{Home: home, Config: &config.Config{StateDir: home, Playbooks: users.Playbooks, Getenv: standIn}, Environment: b.environment}
	options.Model = backend.Model{Name: "scripted", Answer: b.model.answer}
	if c.Site != nil {
		options.SiteFile = filepath.Join(home, filepath.Base(c.Site.Name))
		if err := os.WriteFile(options.SiteFile, c.Site.Data, 0o600); err != nil {
			return nil, err
		}
	}
	b.Services = r.NewServices(options)
	if err := b.connect(r.Version); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// connect makes the building, and fills in the environment.
func (b *bench) connect(version string) (err error) {
	if err := b.Simulator.Reset(b.test.Scenario, nil); err != nil {
		return err
	}
	b.sim, err = b.Simulator.Station()
	if err != nil {
		return err
	}
	entries, err := b.entries()
	b.network = NewNetwork(b.test.Case, b.sim)
	noVariables := func(string) (string, bool) { return "", false }
	options := connect.Options{Version: version, Vendor: niagara.Vendor(), Transport: b.network, StateDir: b.home, Getenv: noVariables}
	*b.environment = servers.Environment{Pool: servers.NewPool(entries, options, ""), Now: b.sim.Now, Skip: b.sim.AdvanceTo}
	return err
}

// entries lists the case's canned servers, and the station under any other name that the plan uses.
func (b *bench) entries() (entries []config.Server, err error) {
	var unclaimed []string
	for _, ref := range b.test.Playbook.Plan.Wanted() {
		if ref.Server != "" && !slices.ContainsFunc(b.test.Servers, func(s Server) bool { return s.Name == ref.Server }) {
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
			entry.Profile = filepath.Join(b.home, fmt.Sprint(i, ".profile.yaml"))
			err = errors.Join(err, os.WriteFile(entry.Profile, []byte(server.Profile.Text), 0o600))
		}
		entries = append(entries, entry)
	}
	name := servers.SimulatedName
	if len(unclaimed) > 0 {
		name = unclaimed[0]
	}
	return append(entries, config.Server{Name: name, Transport: config.HTTP, URL: sim.URL, Token: b.sim.Token()}), err
}

// judge runs the playbook once, and notes its problems.
func (b *bench) judge(ctx context.Context, expected Expectation) error {
	b.answered = map[*engine.Question]bool{}
	b.found = NewFound(func(server string, call schemas.Call) (any, error) {
		open, err := b.environment.Pool.Open(ctx, server)
		if err != nil {
			return nil, err
		}
		return b.environment.Reader(open)(ctx, call.Tool, call.Args)
	}, b.sim)
	inputs := runs.Inputs{Values: b.test.Inputs, Uploads: map[string]runs.Upload{}}
	for name, file := range b.test.Tables {
		inputs.Uploads[name] = runs.Upload(file)
	}
	var outcome Outcome
	id, err := b.Runs.Plans.Prepare(ctx, runs.Target{Source: &b.test.Playbook.Source, Inputs: inputs})
	if err == nil {
		outcome, err = b.play(ctx, id)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case invalid.Is(err):
		outcome.Status, outcome.Error = Invalid, err.Error()
	case err != nil:
		outcome.Status, outcome.Error = engine.Failed, err.Error()
	}
	err = b.sim.AdvanceTo(b.sim.Now().Add(settlingTime))
	b.checks = append(b.checks, outcome.Checks...)
	b.problems = slices.Concat(b.network.Problems(), b.model.takeProblems(), b.problems, expected.Judge(outcome), b.found.Differences())
	return err
}

// play does what a person would, until the run ends or waits for what the case does not give.
func (b *bench) play(ctx context.Context, id string) (outcome Outcome, err error) {
	var run *runs.Run
	for more := true; more; {
		run, err = b.driveOrDie(ctx, id)
		if err != nil {
			return outcome, err
		}
		switch {
		case run == nil:
		case run.Status == engine.AwaitingApproval:
			_, granted, _ := b.Runs.Approve(ctx, id, "test", engine.Choice{All: true}) // If nothing can be approved, the status says so.
			more = len(granted) > 0
			if more {
				outcome.Approvals++
			}
		case run.Status == engine.AwaitingAnswer:
			more, err = b.answerOrWait(ctx, run)
		case b.killed > 0 && len(run.Pending) > 0 && run.Pending[0].Approval == runs.InDoubt:
			err = b.settle(ctx, run)
		default:
			more = false
		}
		if err != nil {
			return outcome, err
		}
	}
	outcome.Status, outcome.Error = run.Status, run.Error
	outcome.Checks, outcome.Outputs = run.Checks, run.Outputs
	if run.Status == engine.Failed {
		// A case that expects the failure need not list its item as inconclusive too.
		outcome.Checks = slices.DeleteFunc(outcome.Checks, func(check engine.Check) bool { return check.Name == engine.RunsToItsEnd })
	}
	return outcome, b.Runs.Records.Audit(ctx, id, func(entry runs.AuditEntry) error {
		if _, subject := Item(entry.Step); entry.Action == "sent" {
			outcome.Writes = append(outcome.Writes, Sent{Subject: subject, Tool: entry.Tool, Args: entry.Args})
		}
		return nil
	})
}

// driveOrDie gives no run if the driver was killed. Its goroutine then ends
// where it stands, with nothing restored and nothing more recorded.
func (b *bench) driveOrDie(ctx context.Context, id string) (run *runs.Run, err error) {
	var state *engine.State
	var committed bool
	options := backend.DriveOptions{
		OnBegin: func(begun *engine.State) {
			state = begun
			b.model.begin(begun.Pinned.Site, b.sim)
		},
		OnQuestions: func(open []*engine.Question) { b.answer(ctx, state, open) },
		OnEvent: func(event engine.Event) {
			committed = true
			if event.Kind == engine.KindIntended {
				b.found.Note(event.Write)
			}
			b.mayDie()
		},
	}
	// The driver reads the clock once a commit's calls are out, and before their results are on record.
	b.environment.Now = func() time.Time {
		if committed {
			committed = false
			b.mayDie()
		}
		return b.sim.Now()
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		run, err = b.Runs.Drive(ctx, id, options)
	}()
	<-ended
	b.environment.Now = b.sim.Now
	return run, err
}

func (b *bench) mayDie() {
	b.moments++
	if len(b.kills) > 0 && b.kills[0] < b.moments {
		b.kills, b.killed = b.kills[1:], b.killed+1
		runtime.Goexit()
	}
}

// answer gives each new question its scripted answer, and reports whether any of them has one.
func (b *bench) answer(ctx context.Context, state *engine.State, open []*engine.Question) (some bool) {
	for _, question := range open {
		if _, put := b.answered[question]; !put {
			typed, err := b.test.Answer(question, state.Pinned.Site, b.sim)
			if typed != nil {
				_, err = b.Runs.Answer(ctx, state.ID, question.Step, *typed)
			}
			b.answered[question] = typed != nil && err == nil
			if err != nil && !slices.ContainsFunc(b.problems, func(p Problem) bool { return p.Message == err.Error() }) {
				b.problems = append(b.problems, Problem{Message: err.Error()})
			}
		}
		some = some || b.answered[question]
	}
	return some
}

// answerOrWait answers a halted run, or else lets its first question time out. It reports whether the run can go on.
func (b *bench) answerOrWait(ctx context.Context, run *runs.Run) (bool, error) {
	if b.answer(ctx, run.State, run.Questions) {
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
func (b *bench) settle(ctx context.Context, run *runs.Run) error {
	write := run.Pending[0]
	unexplained := b.network.Arrivals(write.Tool, write.Args)
	err := b.Runs.Records.Audit(ctx, run.ID, func(entry runs.AuditEntry) error {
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
		_, err = b.Runs.Settle(ctx, run.ID, write.Step, outcome)
	}
	return err
}
