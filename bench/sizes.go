package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The plans of these jobs take a size, n, and a shape of result.
const (
	sizedInputs = "inputs:\n  n: {type: integer}\n  shape: {type: string, default: text}\nsteps:\n"

	oneResult = `  - {id: big, call: fetch, with: {bytes: "${{ inputs.n }}", shape: "${{ inputs.shape }}"}}
  - {call: put, with: {key: 1, value: "${{ len(steps.big.result) }}"}}
`
	largeSamples = `  - id: big
    call: fetch
    with: {bytes: 1000000, shape: "${{ inputs.shape }}"}
    poll: {every: 1ms, timeout: 10m, until: len(samples) * 1000000 >= inputs.n}
  - {call: put, with: {key: 1, value: "${{ len(steps.big.result) }}"}}
`
	manyItems = `  - for_each: 1..inputs.n
    parallel: 16
    steps:
      - {id: read, call: fetch, with: {bytes: 100, shape: records}}
      - let: {twice: "${{ 2 * item }}"}
      - check: vars.twice > len(steps.read.result) - 9
`
	manySamples = `  - call: fetch
    with: {bytes: 100, shape: records}
    poll: {every: 1ms, timeout: 10m, until: "len(samples) >= inputs.n && all(samples[-3:], len(.result) > 0)"}
`
	manyHolds = `  - id: all
    steps:
      - for_each: 1..inputs.n
        steps:
          - call: put
            with: {key: "${{ item }}", value: 1}
            temporary: all
            undo: {call: put, with: {key: "${{ item }}", value: 0}}
`
	nestedLoops = `  - for_each: 1..inputs.n
    as: row
    steps:
      - for_each: 1..inputs.n
        steps:
          - {call: put, with: {key: "${{ row }}", value: "${{ item }}"}}
`
)

// sizedRun makes a state folder with the plan in it, and gives the arguments that run it.
func (b *bench) sizedRun(url, plan string, n int) (home string, args []string, err error) {
	home, err = os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", nil, err
	}
	config := fmt.Appendf(nil, "mcpServers:\n  sizes:\n    url: %s\n    maxInFlight: 16\n", url)
	file := filepath.Join(home, "plan.yaml")
	err = errors.Join(os.WriteFile(filepath.Join(home, "config.yaml"), config, 0o600), os.WriteFile(file, []byte(sizedInputs+plan), 0o600))
	return home, []string{"run", file, "-i", fmt.Sprint("n=", n)}, err
}

// results measures memory, which varies little, so it goes once whatever the rounds.
func (b *bench) results() error {
	server := newSizesServer()
	defer server.Close()
	b.heading("Peak memory with large results: run up to an approval, show, show --json, resume")
	for _, work := range []struct {
		name, plan string
		megabytes  int
		shapes     []string
	}{
		{"one result of 25 MB", oneResult, 25, []string{"text", "records"}},
		{"30 samples of 1 MB", largeSamples, 30, []string{"text", "records", "steady-records"}},
	} {
		for _, shape := range work.shapes {
			home, args, err := b.sizedRun(server.URL, work.plan, work.megabytes*1e6)
			if err != nil {
				return err
			}
			peaks, err := b.peaksOfRun(home, append(args, "-i", "shape="+shape))
			if err != nil {
				return err
			}
			highest := max(peaks[0], peaks[1], peaks[2], peaks[3])
			aim := int64(10 * work.megabytes)
			b.aim(work.name+", "+shape, fmt.Sprint(peaks, " MB"), fmt.Sprintf("under %d MB", aim), highest < aim)
		}
	}
	return nil
}

func (b *bench) peaksOfRun(home string, args []string) ([]int64, error) {
	const awaitingApproval = 3
	halted, err := executeFor(awaitingApproval, home, b.nmcp, append(args, "--json")...)
	if err != nil {
		return nil, err
	}
	var run struct{ ID string }
	if err := json.Unmarshal(halted.output, &run); err != nil {
		return nil, err
	}
	peaks := []int64{halted.peakMB}
	for _, command := range []string{"show", "show --json", "resume --yes"} {
		done, err := execute(home, b.nmcp, append(strings.Fields(command), run.ID)...)
		if err != nil {
			return nil, err
		}
		peaks = append(peaks, done.peakMB)
	}
	return peaks, nil
}

func (b *bench) growth() error {
	server := newSizesServer()
	defer server.Close()
	b.heading("Ten times the work: processor time and peak memory, whole process, once")
	for _, work := range []struct {
		name, plan string
		usual      int
	}{{"items", manyItems, 2000}, {"samples", manySamples, 500}, {"holds", manyHolds, 500}, {"bytes of records", oneResult, 2e6}} {
		err := b.tenfold(work.name, work.usual, func(n int) (measurement, error) {
			home, args, err := b.sizedRun(server.URL, work.plan, n)
			if err != nil {
				return measurement{}, err
			}
			return execute(home, b.nmcp, append(args, "--yes")...)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
	}
	return errors.Join(
		b.tenfold("trend files of a week", 100, func(n int) (measurement, error) { return b.readTrends(n, 7) }),
		b.tenfold("days in 20 trend files", 36, func(n int) (measurement, error) { return b.readTrends(20, n) }),
		b.refusal(server.URL))
}

func (b *bench) tenfold(name string, usual int, measure func(n int) (measurement, error)) error {
	small, err := measure(usual)
	if err != nil {
		return err
	}
	large, err := measure(10 * usual)
	if err != nil {
		return err
	}
	figure := fmt.Sprintf("%s to %s, %d to %d MB", milliseconds(small.processor), milliseconds(large.processor), small.peakMB, large.peakMB)
	inStep := large.processor <= 12*small.processor && large.peakMB <= 12*small.peakMB
	b.aim(fmt.Sprintf("%d to %d %s", usual, 10*usual, name), figure, "at most 12 times", inStep)
	return nil
}

// readTrends indexes and discovers an export with a file for each point, and a row every five minutes.
func (b *bench) readTrends(files, days int) (measurement, error) {
	home, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return measurement{}, err
	}
	defer os.RemoveAll(home)
	exports := filepath.Join(home, "exports")
	err = os.Mkdir(exports, 0o700)
	points := []string{"ZN-T", "ZN-SP", "SA-F", "DPR-O", "DA-T"}
	for i := 0; i < files && err == nil; i++ {
		name := fmt.Sprintf("VAV-%d %s", 1+i/len(points), points[i%len(points)])
		err = writeTrend(filepath.Join(exports, name+".csv"), name, days)
	}
	if err != nil {
		return measurement{}, err
	}
	return execute(home, b.nmcp, "--json", "--trends", exports, "site")
}

func writeTrend(path, point string, days int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintf(out, "Timestamp,%s\n", point)
	for row := range days * 24 * 12 {
		fmt.Fprintf(out, "%s,%d.5\n", time.Date(2025, 1, 1, 0, 5*row, 0, 0, time.UTC).Format("2006-01-02 15:04"), 68+row%7)
	}
	return errors.Join(out.Flush(), file.Close())
}

func (b *bench) refusal(url string) error {
	const failed = 1
	home, args, err := b.sizedRun(url, nestedLoops, 1000)
	if err != nil {
		return err
	}
	done, err := executeFor(failed, home, b.nmcp, append(args, "--yes", "--json")...)
	if err != nil {
		return err
	}
	refused := strings.Contains(string(done.output), "would pass its limit")
	b.aim("refusing 1,000 × 1,000 writes", fmt.Sprintf("%s, %d MB", milliseconds(done.took), done.peakMB), "under 1 s", refused && done.took < time.Second)
	return nil
}
