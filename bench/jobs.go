package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}

func ratio(a, b time.Duration) (string, float64) {
	r := a.Seconds() / b.Seconds()
	return fmt.Sprintf("%.2f", r), r
}

// race gives each contestant's time for a write. They take turns, so that a
// moment when the machine is slow affects all alike.
func (b *bench) race(n, parallel int, contestants ...string) (map[string]time.Duration, error) {
	times := map[string][]time.Duration{}
	for range b.rounds {
		for _, contestant := range contestants {
			home, err := b.newHome()
			if err == nil {
				_, err = b.write(contestant, home, n, parallel)
			}
			each, miscounted := b.server.collect(n)
			err = errors.Join(err, miscounted, os.RemoveAll(home))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contestant, err)
			}
			times[contestant] = append(times[contestant], each)
		}
	}
	medians := map[string]time.Duration{}
	for _, contestant := range contestants {
		medians[contestant] = median(times[contestant])
		b.figure(contestant, milliseconds(medians[contestant])+" a write")
	}
	return medians, nil
}

func (b *bench) sequence() error {
	b.heading("2,000 writes in sequence")
	contestants := []string{"floor", "nmcp", "DBOS"}
	if b.langgraph != "" {
		contestants = append(contestants, "LangGraph")
	}
	each, err := b.race(2000, 1, contestants...)
	if err != nil {
		return err
	}
	text, r := ratio(each["nmcp"], each["floor"])
	b.aim("nmcp ÷ floor", text, "at most 1.2", r <= 1.2)
	text, r = ratio(each["DBOS"], each["nmcp"])
	b.aim("DBOS ÷ nmcp", text, "over 1", r > 1)
	if b.langgraph != "" {
		text, r = ratio(each["LangGraph"], each["nmcp"])
		b.aim("LangGraph ÷ nmcp", text, "at least 5", r >= 5)
	}
	return nil
}

func (b *bench) parallel() error {
	b.heading("20,000 writes, 16 at once")
	each, err := b.race(20_000, 16, "nmcp", "DBOS")
	if err != nil {
		return err
	}
	text, r := ratio(each["DBOS"], each["nmcp"])
	b.aim("DBOS ÷ nmcp", text, "at least 2.5", r >= 2.5)
	return nil
}

func (b *bench) scale() error {
	const small, large = 10_000, 100_000
	b.heading("A loop of 100,000 writes against 10,000, 16 at once, whole process")
	times := map[int][]time.Duration{}
	var home string
	var last measurement
	var peakMB int64
	for range b.rounds {
		for _, n := range []int{small, large} {
			err := os.RemoveAll(home)
			if err == nil {
				home, err = b.newHome()
			}
			if err == nil {
				last, err = b.write("nmcp", home, n, 16)
			}
			if _, miscounted := b.server.collect(n); err != nil || miscounted != nil {
				return errors.Join(err, miscounted)
			}
			times[n], peakMB = append(times[n], last.took), max(peakMB, last.peakMB)
		}
	}
	b.figure("10,000", milliseconds(median(times[small])))
	b.figure("100,000", milliseconds(median(times[large])))
	text, r := ratio(median(times[large]), median(times[small]))
	b.aim("100,000 ÷ 10,000", text, "at most 11", r <= 11)
	b.aim("peak memory", fmt.Sprintf("%d MB", peakMB), "under 200 MB", peakMB < 200)
	var run struct{ ID string }
	if err := json.Unmarshal(last.output, &run); err != nil {
		return err
	}
	for _, command := range []string{"show", "resume"} {
		took, err := b.timed(home, command, run.ID)
		if err != nil {
			return err
		}
		b.aim(command+" of that run", milliseconds(took), "under 1 s", took < time.Second)
	}
	return nil
}

func (b *bench) runs() error {
	const stored = 10_000
	b.heading("10,000 stored runs, whole process")
	home, err := b.newHome()
	if err == nil {
		_, err = b.write("nmcp", home, 1, 1)
	}
	if _, miscounted := b.server.collect(1); err != nil || miscounted != nil {
		return errors.Join(err, miscounted)
	}
	if err := copyRun(filepath.Join(home, "nmcp.db"), stored-1); err != nil {
		return err
	}
	for _, command := range []string{"runs", "runs --limit 0"} {
		took, err := b.timed(home, strings.Fields(command)...)
		if err != nil {
			return err
		}
		b.aim(command, milliseconds(took), "under 100 ms", took < 100*time.Millisecond)
	}
	return nil
}

func (b *bench) validate() error {
	b.heading("A plan of 1,000 steps, offline, whole process")
	home, err := b.newHome()
	if err != nil {
		return err
	}
	tools, err := execute(home, b.nmcp, "--sim", "tools", "--json")
	if err != nil {
		return err
	}
	plan := []byte("steps:\n")
	for i := range 500 {
		plan = fmt.Appendf(plan, `  - id: read%[1]d
    call: nmcp.point.read
    with:
      ord: station:|slot:/Drivers/Box%[1]d/ZoneTemp
  - id: write%[1]d
    call: nmcp.point.write
    with:
      ord: station:|slot:/Drivers/Box%[1]d/Setpoint
      value: ${{ number(steps.read%[1]d.result.value) + 1 }}
`, i)
	}
	planFile, toolsFile := filepath.Join(home, "long.yaml"), filepath.Join(home, "tools.json")
	if err := errors.Join(os.WriteFile(planFile, plan, 0o600), os.WriteFile(toolsFile, tools.output, 0o600)); err != nil {
		return err
	}
	took, err := b.timed(home, "validate", planFile, "--tools", toolsFile)
	b.aim("validate", milliseconds(took), "under 150 ms", err == nil && took < 150*time.Millisecond)
	return err
}
