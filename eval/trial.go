package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gopkg.in/yaml.v3"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/building/sim"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/value"
	"nmcp/planner"
	"nmcp/steps"
)

// today is the station's date in every trial, so that a recorded reply's
// dates stay true. It lies ahead because the simulator's clock cannot go back.
var today = time.Date(2046, time.December, 12, 14, 0, 0, 0, time.UTC)

// contestant carries out a request, approving every write, and says what it would tell the person.
type contestant struct {
	name    string
	attempt func(context.Context, *trial) (told string, err error)
}

// trial is one attempt at one case, on servers of its own.
type trial struct {
	request
	*app.App
	// folder is the filesystem server's.
	folder string
	tape   *tape
	cost   planner.Cost
	// blamed is the equipment with a bad verdict, and is nil if no verdict was recorded.
	blamed []string
}

// errSetUp marks the errors that are no fault of the contestant.
var errSetUp = errors.New("cannot run")

func (o options) try(ctx context.Context, c request, who contestant) (result, error) {
	r := result{request: c, who: who.name}
	home, err := os.MkdirTemp("", "nmcp-eval-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(home)
	t := &trial{request: c, folder: filepath.Join(home, "files"), App: app.New(app.Options{Home: home, Selection: servers.Selection{Simulated: c.Server == ""}})}
	defer t.Close()
	t.tape = &tape{options: o, name: filepath.Join(who.name, c.Name), folder: t.folder}
	if err := t.setUp(ctx, home, o.servers); err != nil {
		return r, err
	}
	before, err := t.writes(ctx)
	if err != nil {
		return r, err
	}
	told, err := who.attempt(ctx, t)
	r.cost = t.cost
	switch {
	case errors.Is(err, errSetUp) || ctx.Err() != nil:
		return r, errors.Join(err, ctx.Err())
	case errors.Is(err, errNoReply):
		r.unanswered = true
		return r, nil
	case err != nil:
		r.faults = []string{err.Error()}
		return r, nil
	}
	after, err := t.writes(ctx)
	if err == nil {
		r.faults, err = t.judge(ctx, told, after[len(before):])
	}
	return r, err
}

func (t *trial) setUp(ctx context.Context, home, servers string) error {
	prepare := t.startStation
	if t.Server != "" {
		prepare = func() error { return t.configureServer(home, servers) }
	}
	if err := prepare(); err != nil || t.Given == nil {
		return err
	}
	given, err := yaml.Marshal(map[string]any{"steps": t.Given})
	if err == nil {
		_, err = t.finish(ctx, string(given), nil)
	}
	return err
}

func (t *trial) startStation() error {
	station, err := t.Simulator.Station()
	if err != nil {
		return err
	}
	return errors.Join(station.AdvanceTo(today), t.Simulator.Reset(sim.Scenario{}, t.Faults))
}

func (t *trial) configureServer(home, servers string) error {
	script, err := filepath.Abs(filepath.Join(servers, "server-"+t.Server, "dist", "index.js"))
	if err == nil {
		_, err = os.Stat(script)
	}
	if err != nil {
		return fmt.Errorf("%w; `make test-servers` installs it", err)
	}
	err = os.Mkdir(t.folder, 0o700)
	for name, text := range t.Files {
		path := filepath.Join(t.folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	entry := map[string]any{"command": "node", "args": []string{script, t.folder},
		"env": map[string]string{"MEMORY_FILE_PATH": filepath.Join(home, "memory.jsonl")}}
	config := value.JSON(map[string]any{"mcpServers": map[string]any{t.Server: entry}})
	return errors.Join(err, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
}

// drive takes a plan as far as it goes with every write approved.
func (t *trial) drive(ctx context.Context, target runs.Target) (*runs.Run, error) {
	id, err := t.Plans.Prepare(ctx, target)
	if err != nil {
		return nil, err
	}
	var refused error
	answer := func(open []*engine.Question) {
		if len(open) > 0 && t.Answer != "" {
			_, refused = t.Runs.Answer(ctx, id, open[0].Step, t.Answer)
		}
	}
	for {
		run, err := t.Runs.Drive(ctx, id, backend.DriveOptions{Yes: true, Attended: true, OnQuestions: answer})
		if err != nil || run.Status != engine.AwaitingAnswer || t.Answer == "" {
			return run, err
		}
		answer(run.Questions)
		if refused != nil {
			return run, nil
		}
	}
}

// finish runs one of the eval's own plans, which has to work.
func (t *trial) finish(ctx context.Context, plan string, inputs map[string]any) (*runs.Run, error) {
	run, err := t.drive(ctx, runs.Target{Source: &steps.Source{Name: "eval", Text: plan}, Inputs: runs.Inputs{Values: inputs}})
	if err == nil && run.Status != engine.Done {
		err = errors.New(run.Error)
	}
	return run, err
}

// writes lists all that has been sent, undos included.
func (t *trial) writes(ctx context.Context) (sent []runs.AuditEntry, err error) {
	err = t.Records.Audit(ctx, "", func(entry runs.AuditEntry) error {
		if entry.Action == "sent" || entry.Action == "undo-sent" {
			sent = append(sent, entry)
		}
		return nil
	})
	return sent, err
}
