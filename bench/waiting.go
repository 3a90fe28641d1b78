package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// exitAwaitingApproval is nmcp's exit code for a run that has halted at a write.
const exitAwaitingApproval = 3

// halt runs an nmcp command that has to leave a run waiting for approval, and gives that run's ID.
func (b *bench) halt(home string, args ...string) (id string, err error) {
	command := exec.Command(b.nmcp, append(args, "--json")...)
	command.Env = append(os.Environ(), "NMCP_HOME="+home)
	output, err := command.Output()
	if command.ProcessState.ExitCode() != exitAwaitingApproval {
		return "", errors.Join(fmt.Errorf("%s did not halt: %.500s", command, output), err)
	}
	var run struct{ ID string }
	err = json.Unmarshal(output, &run)
	return run.ID, err
}

func loopArgs(home string, writes, parallel int) []string {
	return []string{"run", filepath.Join(home, "plan.yaml"), "-i", "writes=" + strconv.Itoa(writes), "-i", "parallel=" + strconv.Itoa(parallel)}
}

// timeWaiting times the commands that look at a waiting run. Each round approves one of its writes.
func (b *bench) timeWaiting(home, id string) error {
	for _, row := range []struct {
		name string
		args []string
		aim  time.Duration
	}{
		{"resume --due", []string{"resume", "--due"}, 100 * time.Millisecond},
		{"show", []string{"show", id}, 300 * time.Millisecond},
		{"approve", []string{"approve", id}, 300 * time.Millisecond},
	} {
		took, err := b.timed(home, row.args...)
		if err != nil {
			return err
		}
		b.aim(row.name, milliseconds(took), "under "+milliseconds(row.aim), took < row.aim)
	}
	return nil
}

func (b *bench) halted() error {
	const items = 100_000
	sent := items - b.rounds
	b.heading("A run of 100,000 writes that waits for approval of its last few, whole process")
	b.moreConfig = fmt.Sprintf("policy:\n  - match: args.key <= %d\n    action: allow\n", sent)
	home, err := b.newHome()
	b.moreConfig = ""
	if err != nil {
		return err
	}
	id, err := b.halt(home, loopArgs(home, items, 16)...)
	if _, miscounted := b.server.collect(sent); err != nil || miscounted != nil {
		return errors.Join(err, miscounted)
	}
	return b.timeWaiting(home, id)
}

func (b *bench) listed() error {
	b.heading("A run that waits on a list of 100,000 writes, whole process")
	home, err := b.newHome()
	if err != nil {
		return err
	}
	id, err := b.halt(home, loopArgs(home, 100_000, 1)...)
	if err != nil {
		return err
	}
	return b.timeWaiting(home, id)
}

const stateProfile = `tools:
  get:
    effect: read
  set:
    state:
      call: get
      with:
        key: ${{ args.key }}
      value: result.value
      becomes: args.value
`

// newStateServer is a server whose keys can be read too. It counts those reads.
func newStateServer(reads *atomic.Int64) *server {
	s := &server{writes: map[int]int{}}
	tools := mcpserver.NewMCPServer("bench", "1")
	key := mcp.WithNumber("key", mcp.Required())
	tools.AddTool(mcp.NewTool("set", key, mcp.WithNumber("value", mcp.Required())), s.set)
	tools.AddTool(mcp.NewTool("get", key), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		reads.Add(1)
		s.mu.Lock()
		defer s.mu.Unlock()
		return mcp.NewToolResultText(fmt.Sprintf(`{"value":%d}`, s.writes[call.GetInt("key", 0)])), nil
	})
	s.Server = httptest.NewServer(mcpserver.NewStreamableHTTPServer(tools, mcpserver.WithStateLess(true)))
	return s
}

// oneByOne counts what it takes to approve one write of a list and resume.
func (b *bench) oneByOne() error {
	b.heading("Approving one write of a list, then resume")
	var counts []int64
	for _, n := range []int{1000, 10_000} {
		reads, grown, took, err := b.approveOne(n)
		if err != nil {
			return err
		}
		counts = append(counts, reads)
		b.figure(fmt.Sprintf("%d writes", n), fmt.Sprintf("%d reads, %d KB more in the database, %s", reads, grown>>10, milliseconds(took)))
	}
	b.aim("more reads for 10,000", fmt.Sprint(counts[1]-counts[0]), "none", counts[1] <= counts[0])
	return nil
}

func (b *bench) approveOne(n int) (reads, grown int64, took time.Duration, err error) {
	var counter atomic.Int64
	server := newStateServer(&counter)
	defer server.Close()
	home, err := b.newHome()
	if err != nil {
		return 0, 0, 0, err
	}
	config := fmt.Sprintf("mcpServers:\n  bench:\n    url: %s\n    profile: profile.yaml\n", server.URL)
	err = errors.Join(
		os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(home, "profile.yaml"), []byte(stateProfile), 0o600))
	if err != nil {
		return 0, 0, 0, err
	}
	id, err := b.halt(home, loopArgs(home, n, 1)...)
	if err != nil {
		return 0, 0, 0, err
	}
	counter.Store(0)
	size, began := databaseSize(home), time.Now()
	if _, err := execute(home, b.nmcp, "approve", id); err != nil {
		return 0, 0, 0, err
	}
	_, err = b.halt(home, "resume", id)
	_, miscounted := server.collect(1)
	return counter.Load(), databaseSize(home) - size, time.Since(began), errors.Join(err, miscounted)
}

func databaseSize(home string) (size int64) {
	for _, name := range []string{"nmcp.db", "nmcp.db-wal"} {
		if info, err := os.Stat(filepath.Join(home, name)); err == nil {
			size += info.Size()
		}
	}
	return size
}

func (b *bench) idle() error {
	const runs, pause = 2000, 5 * time.Second
	b.heading("serve with 2,000 runs waiting, processor time")
	home, err := b.newHome()
	if err != nil {
		return err
	}
	command := exec.Command(b.nmcp, "serve", "--stdio")
	command.Env = append(os.Environ(), "NMCP_HOME="+home)
	requests, inErr := command.StdinPipe()
	replies, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return err
	}
	defer func() { _ = command.Wait() }() // Only what it cost matters.
	defer requests.Close()
	if err := startWaiting(client.NewClient(transport.NewIO(replies, requests, nil)), runs); err != nil {
		return err
	}
	started, err := processorTime(command.Process.Pid)
	if err != nil {
		b.figure("not measured", err.Error())
		return nil
	}
	time.Sleep(pause)
	waited, err := processorTime(command.Process.Pid)
	b.figure("starting them", milliseconds(started))
	share := (waited - started).Seconds() / pause.Seconds() * 100
	b.aim("waiting", fmt.Sprintf("%.1f%% of a core", share), "under 1%", err == nil && share < 1)
	return err
}

// processorTime is what a live process has used so far. It needs Linux's /proc.
func processorTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// These are the fields after the program's name, and count hundredths of a second.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	user, userErr := strconv.Atoi(string(fields[11]))
	system, systemErr := strconv.Atoi(string(fields[12]))
	return time.Duration(user+system) * 10 * time.Millisecond, errors.Join(userErr, systemErr)
}

func startWaiting(assistant *client.Client, runs int) error {
	ctx := context.Background()
	if err := assistant.Start(ctx); err != nil {
		return err
	}
	if _, err := assistant.Initialize(ctx, mcp.InitializeRequest{}); err != nil {
		return err
	}
	for key := range runs {
		plan := fmt.Sprintf("steps: [{call: set, with: {key: %d, value: 1}}]", key)
		result, err := assistant.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "run_plan", Arguments: map[string]any{"plan": plan}}})
		if err != nil {
			return err
		}
		if run, _ := result.StructuredContent.(map[string]any); run["status"] != "awaiting_approval" {
			return fmt.Errorf("a run did not halt: %v", result.Content)
		}
	}
	return nil
}
