package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"nmcp/engine"
	"nmcp/internal/building/sim"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

const (
	portfolioSize = 50
	boxPoints     = "station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101/points/"
	portfolioPlan = `
name: stroke
steps:
  - id: set
    call: nmcp.point.write
    with: {ord: "` + boxPoints + `CLG$2dSP", value: 75}
  - id: test
    steps:
      - id: open
        call: nmcp.point.override
        with: {ord: "` + boxPoints + `DPR$2dO", value: 100}
        temporary: true
      - wait: 3s
      - id: damper
        call: nmcp.point.read
        with: {ord: "` + boxPoints + `DPR$2dO"}
      - {name: The damper is told to open, check: number(steps.damper.result.value) == 100}
`
)

// portfolio judges what its stations receive against what a person has approved.
type portfolio struct {
	*testing.T
	home string

	mu sync.Mutex
	// approved holds the writes, as "STATION TOOL", that may each arrive once more.
	approved map[string]bool
	received map[string]int
	held     map[string]bool
	// overrides counts down to the kill, which heldAtKill stations were held at.
	overrides, heldAtKill int
	kill                  func() error
}

func (p *portfolio) judge(station string, body []byte) {
	var message struct {
		Params struct {
			Name      string
			Arguments map[string]any
		}
	}
	_ = json.Unmarshal(body, &message) // What is not a call has no name.
	tool := message.Params.Name
	key, temporary := station+" "+tool, tool == "nmcp.point.override"
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !temporary && tool != "nmcp.point.write":
		return
	case temporary && message.Params.Arguments["value"] == nil:
		delete(p.held, station)
		return
	case temporary && p.held[station], !temporary && p.received[key] > 0:
		p.Errorf("repeated write: %s", key)
	case !p.approved[key]:
		p.Errorf("unapproved write: %s", key)
	}
	delete(p.approved, key)
	p.received[key]++
	if temporary {
		p.held[station] = true
		p.overrides--
		if p.overrides == 0 {
			p.heldAtKill = len(p.held)
			if err := p.kill(); err != nil {
				p.Error(err)
			}
		}
	}
}

func (p *portfolio) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// startStation gives the station's entry in the config.
func (p *portfolio) startStation(name string) string {
	dir := p.TempDir()
	p.check(sim.Reset(dir, sim.Scenario{Name: name, HostID: "Simulated-" + name, Boxes: 2}))
	station, err := sim.Open(dir)
	p.check(err)
	handler := station.Handler(sim.Options{Token: "token-of-" + name})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			p.judge(name, body)
			handler.ServeHTTP(w, r)
		}
	}))
	p.Cleanup(func() { server.Close(); station.Close() })
	return fmt.Sprintf("  %s: {url: %q, token: token-of-%[1]s}\n", name, server.URL+sim.Path)
}

func (p *portfolio) command(home, config string, args ...string) *exec.Cmd {
	p.check(os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	command := exec.Command("nmcp", args...)
	command.Dir, command.Env = home, isolation(home)
	return command
}

// nmcp runs a command on the laptop, and gives the run that it prints.
func (p *portfolio) nmcp(config string, args ...string) (run runs.Run) {
	p.Helper()
	command := p.command(p.home, config, append(args, "--json")...)
	var problems bytes.Buffer
	command.Stderr = &problems
	output, _ := command.Output() // The status says what the exit code would.
	if err := json.Unmarshal(output, &run); err != nil || run.ID == "" {
		p.Fatalf("nmcp %v printed %s\n%s", args, output, &problems)
	}
	return run
}

func keyOf(write runs.Write) string { return write.Server + " " + write.Tool }

// attend does what the person would at a stop: approves what is listed, and settles doubts by looking at the station.
func (p *portfolio) attend(config string, run runs.Run) {
	waiting := false
	for _, write := range run.Writes {
		p.mu.Lock()
		if write.Approval == runs.Waiting {
			p.approved[keyOf(write)], waiting = true, true
		}
		p.mu.Unlock()
	}
	for _, write := range run.Pending {
		p.mu.Lock()
		outcome := map[bool]string{true: "not-applied", false: "applied"}[p.approved[keyOf(write)]]
		p.mu.Unlock()
		if write.Approval == runs.InDoubt {
			p.Logf("%s is in doubt, and was %s", write.Step, outcome)
			p.nmcp(config, "settle", run.ID, outcome, "--step", write.Step)
		}
	}
	if waiting {
		p.nmcp(config, "approve", run.ID, "--all")
	}
}

func TestFiftyStationsOutliveAWorker(t *testing.T) {
	p := &portfolio{T: t, home: t.TempDir(), approved: map[string]bool{}, received: map[string]int{}, held: map[string]bool{}, overrides: portfolioSize / 2}
	address := testserver.StartTemporal(t, 4000)
	laptop := fmt.Sprintf("temporal: {address: %q}\n", address)
	site := fmt.Sprintf("temporal: {address: %q, site: campus}\nmcpServers:\n", address)
	for i := range portfolioSize {
		site += p.startStation(fmt.Sprintf("school-%02d", i+1))
	}
	for range 2 {
		worker := startProcess(t, p.command(t.TempDir(), site, "worker"), false)
		_, err := worker.expect("Serving site campus")
		p.check(err)
		p.mu.Lock()
		p.kill = worker.Process.Kill
		p.mu.Unlock()
	}
	p.check(os.WriteFile(filepath.Join(p.home, "stroke.yaml"), []byte(portfolioPlan), 0o600))

	run := p.nmcp(laptop, "run", "stroke.yaml", "--on", "school-*", "--parallel", "16")
	if run.Status != engine.AwaitingApproval || len(run.Writes) != 2*portfolioSize {
		t.Fatalf("it is %s (%s), with %d writes in its table", run.Status, run.Error, len(run.Writes))
	}
	for stops := 0; run.Status != engine.Done; stops++ {
		t.Logf("stop %d: %s %s", stops, run.Status, run.Error)
		if stops == 6 {
			t.Fatalf("it does not finish: %s", value.JSON(run.Members))
		}
		p.attend(laptop, run)
		run = p.nmcp(laptop, "resume", run.ID)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	t.Logf("the worker was killed while %d stations were held", p.heldAtKill)
	if len(p.held) > 0 || len(run.Holding) > 0 || len(p.received) != 2*portfolioSize || p.heldAtKill == 0 {
		t.Errorf("still held: %v, %v; writes received: %v", p.held, run.Holding, p.received)
	}
	report, err := p.command(p.home, laptop, "report", run.ID, "--format", "md", "-o", "-").Output()
	p.check(err)
	if !strings.Contains(string(report), "50 passed") {
		t.Errorf("the report begins:\n%.600s", report)
	}
}
