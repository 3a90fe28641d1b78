package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// playbookBenchmark runs benchmarks of package playbooks once, and gives the metrics of each by their unit.
// They have the simulated station in their own process, which lets a slow call take simulated time.
func playbookBenchmark(pattern string) (map[string]map[string]float64, error) {
	output, err := exec.Command("go", "test", "./playbooks", "-run", "^$", "-bench", pattern, "-benchtime", "1x", "-cpu", "1").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w\n%.2000s", err, output)
	}
	results := map[string]map[string]float64{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !strings.HasPrefix(fields[0], "Benchmark") {
			continue
		}
		metrics := map[string]float64{}
		for i := 2; i+1 < len(fields); i += 2 {
			metrics[fields[i+1]], err = strconv.ParseFloat(fields[i], 64)
			if err != nil {
				return nil, err
			}
		}
		results[fields[0]] = metrics
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("no benchmark matches %s", pattern)
	}
	return results, nil
}

func (b *bench) stationCalls() error {
	b.heading("Calls to the station, vav-airflow on 24 simulated boxes")
	results, err := playbookBenchmark("AirflowCalls")
	if err != nil {
		return err
	}
	calls := results["BenchmarkAirflowCalls"]["calls"]
	b.aim("calls, discovery included", fmt.Sprint(calls), "at most 3,878", calls <= 3878)
	return nil
}

// slowStation is the job for a station that answers one call at a time, each after latency.
func (b *bench) slowStation(latency string) func() error {
	return func() error {
		b.heading("200 boxes, up to 25 at once, at " + latency + " a call, on the simulated clock")
		results, err := playbookBenchmark("SlowStation/^" + latency + "$")
		if err != nil {
			return err
		}
		metrics := results["BenchmarkSlowStation/"+latency]
		gap, delay := metrics["guard-gap-s"], metrics["sample-delay-s"]
		b.figure("most boxes at once", fmt.Sprint(metrics["at-once"]))
		b.figure("the whole test", fmt.Sprintf("%.1f h", metrics["hours"]))
		b.aim("longest between a guard's readings", fmt.Sprintf("%.1f s", gap), "30 s, and the engine's 2 s of tolerance", gap > 0 && gap <= 32)
		b.aim("latest sample", fmt.Sprintf("%.1f s late", delay), "no round of 15 s missed", delay < 15)
		return nil
	}
}
