package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// measurement is what one process cost.
type measurement struct {
	took      time.Duration
	processor time.Duration
	peakMB    int64
	output    []byte
}

// execute runs a program with home as its state folder.
func execute(home, program string, args ...string) (measurement, error) {
	return executeFor(0, home, program, args...)
}

// executeFor is execute for a program that is to end with that exit code.
func executeFor(code int, home, program string, args ...string) (measurement, error) {
	var output, stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "NMCP_HOME="+home, "LANGSMITH_TRACING=false")
	command.Stdout, command.Stderr = &output, &stderr
	began := time.Now()
	err := command.Run()
	if command.ProcessState.ExitCode() != code {
		return measurement{}, errors.Join(err, fmt.Errorf("%s: want exit code %d\n%.2000s", command, code, stderr.Bytes()))
	}
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10 // It counts bytes, where Linux counts kilobytes.
	}
	processor := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return measurement{time.Since(began), processor, peak, output.Bytes()}, nil
}

const loopPlan = `inputs:
  writes: {type: integer}
  parallel: {type: integer}
steps:
  - for_each: 1..inputs.writes
    parallel: ${{ inputs.parallel }}
    steps:
      - id: set
        call: set
        with:
          key: ${{ item }}
          value: 1
`

// newHome is an empty state folder with nmcp's config and plan in it.
func (b *bench) newHome() (string, error) {
	home, err := os.MkdirTemp(b.scratch, "")
	config := fmt.Sprintf("mcpServers:\n  bench:\n    url: %s\n    maxInFlight: 16\n", b.server.URL) + b.moreConfig
	for name, text := range map[string]string{"config.yaml": config, "plan.yaml": loopPlan} {
		if err == nil {
			err = os.WriteFile(filepath.Join(home, name), []byte(text), 0o600)
		}
	}
	return home, err
}

// write has a contestant write the keys 1 to n, so many at once.
func (b *bench) write(contestant, home string, n, parallel int) (measurement, error) {
	writes, atOnce := strconv.Itoa(n), strconv.Itoa(parallel)
	database := filepath.Join(home, "peer.db")
	switch contestant {
	case "nmcp":
		return execute(home, b.nmcp, "run", filepath.Join(home, "plan.yaml"), "--yes", "--json", "-i", "writes="+writes, "-i", "parallel="+atOnce)
	case "LangGraph":
		return execute(home, "node", b.langgraph, b.server.URL, database, writes)
	}
	return execute(home, b.peer, contestant, b.server.URL, database, writes, atOnce)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// timed is the median time of a whole nmcp process.
func (b *bench) timed(home string, args ...string) (time.Duration, error) {
	var times []time.Duration
	for range b.rounds {
		done, err := execute(home, b.nmcp, args...)
		if err != nil {
			return 0, err
		}
		times = append(times, done.took)
	}
	return median(times), nil
}
