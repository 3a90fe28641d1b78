package sim_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"nmcp/internal/building/sim"
)

// TestWriterProcess is the child of TestKilledWritersLoseNothing. It prints each value once it is written.
func TestWriterProcess(t *testing.T) {
	dir, name := os.Getenv("SIM_TEST_DIR"), os.Getenv("SIM_TEST_POINT")
	if dir == "" {
		t.Skip("runs only as a child process")
	}
	c := open(t, dir)
	for n := 1; n < 100_000; n++ {
		c.hold(name, n)
		c.wait(time.Second)
		fmt.Println(n)
	}
}

func TestKilledWritersLoseNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not yet made?#%")
	type writer struct {
		name    string
		process *exec.Cmd
		lines   *bufio.Scanner
	}
	var writers []writer
	for _, name := range []string{"VAV-101/CLG-SP", "VAV-102/CLG-SP", "VAV_201/CoolSetpoint"} {
		process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriterProcess$")
		process.Env = append(os.Environ(), "SIM_TEST_DIR="+dir, "SIM_TEST_POINT="+name)
		out, err := process.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, writer{name, process, bufio.NewScanner(out)})
	}
	c := open(t, dir)
	for _, w := range writers {
		answered := 0
		for w.lines.Scan() {
			var err error
			answered, err = strconv.Atoi(w.lines.Text())
			if err != nil {
				t.Fatalf("the writer said %q", w.lines.Text())
			}
			if answered == 40 {
				_ = w.process.Process.Kill()
			}
		}
		_ = w.process.Wait()
		// One more write may have been stored and not yet answered.
		c.near(w.name+" in a process that had it open", c.number(w.name), float64(answered)+0.5, 0.5)
		c.equal(w.name+" in a new process", open(t, dir).raw(w.name), c.raw(w.name))
	}
}

func TestProcessesAgreeOnTheAir(t *testing.T) {
	dir := t.TempDir()
	writer, watcher := open(t, dir), open(t, dir)
	for _, position := range []int{0, 100, 30} {
		writer.hold("VAV-103/DPR-O", position)
		for range 30 {
			writer.wait(20 * time.Second)
			watcher.number("VAV-103/SA-F")
		}
	}
	window := []any{
		"id", "/SimulatedBuilding/VAV$2d103_SA$2dF",
		"startTime", writer.Now().Add(-time.Hour).UnixMilli(), "endTime", writer.Now().UnixMilli(),
	}
	want := watcher.call("history.read", window...)
	watcher.equal("the number of records", want["count"], 12.0)
	for name, c := range map[string]*client{"the writer": writer, "a newcomer": open(t, dir)} {
		if diff := cmp.Diff(want, c.call("history.read", window...)); diff != "" {
			t.Errorf("%s differs from the watcher:\n%s", name, diff)
		}
	}
}

func TestTimeOnlyGoesForward(t *testing.T) {
	dir := t.TempDir()
	c, other := open(t, dir), open(t, dir)
	later := c.Now().Add(3 * time.Hour)
	if err := errors.Join(c.AdvanceTo(later), c.AdvanceTo(later.Add(-2*time.Hour)), sim.Reset(dir, sim.Scenario{})); err != nil {
		t.Fatal(err)
	}
	// Now alone may go by an offset that it read a moment ago.
	if _, err := other.Scenario(); err != nil {
		t.Fatal(err)
	}
	if now := other.Now(); now.Before(later) {
		t.Errorf("another process has %v, want at least %v", now, later)
	}
	if c.AdvanceTo(later.AddDate(500, 0, 0)) == nil {
		t.Error("the clock went 500 years ahead")
	}
}

func TestResetReachesAnOpenStation(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	c.hold("VAV-101/DPR-O", 100)
	if err := sim.Reset(dir, sim.Scenario{Boxes: -1}); !errors.Is(err, sim.ErrScenario) {
		t.Fatalf("a bad scenario gave %v", err)
	}
	c.equal("level 8 after a refused reset", c.slot("VAV-101/DPR-O", "in8"), "100.00 {ok}")
	if err := sim.Reset(dir, sim.Scenario{Boxes: 520}); err != nil {
		t.Fatal(err)
	}
	c.equal("level 8 after a reset", c.slot("VAV-101/DPR-O", "in8"), "- {null}")
	c.equal("the devices listed, of 523", c.call("bacnet.devices", "networkOrd", network)["count"], 500.0)
	if scenario, err := c.Scenario(); err != nil || scenario.Boxes != 520 {
		t.Errorf("the scenario is %+v, %v", scenario, err)
	}
}

func TestADamagedFolderIsNamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "station.db"), []byte(strings.Repeat("not a database ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := sim.Open(dir); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("Open gave %v", err)
	}
}

func TestAVisitYearsLaterFindsWhatWasLeft(t *testing.T) {
	c := faulty(t, "VAV-102:damper-stuck=50")
	c.hold("VAV-101/DPR-O", 100)
	c.wait(20 * 365 * 24 * time.Hour)
	c.near("the box left open", c.mean("VAV-101/SA-F"), 1300, 20)
	c.near("the stuck box", c.mean("VAV-102/SA-F"), 785, 20)
	c.equal("the fan", c.raw("AHU-1/SF-S"), "true {ok} state=normal")
	oldest := c.call("history.read", "id", "/SimulatedBuilding/AHU$2d1_SF$2dS", "limit", 1)["records"].([]any)[0].(map[string]any)
	c.near("the days of history", c.Now().Sub(time.UnixMilli(int64(oldest["timestamp"].(float64)))).Hours()/24, 14, 0.01)
	waiting := c.call("alarm.active")["alarms"].([]any)[0].(map[string]any)
	c.near("the hours that an alarm has waited", c.Now().Sub(time.UnixMilli(int64(waiting["timestampMillis"].(float64)))).Hours(), 1, 0.5)
}

func TestAStoredScenarioMayNameARetiredFault(t *testing.T) {
	retired := []sim.Fault{{Equipment: "site", Kind: "history-empty"}, {Equipment: "site", Kind: "schedule-unknown"}}
	c := build(t, sim.Scenario{Faults: retired})
	c.equal("a setpoint", c.raw("VAV-101/CLG-SP"), "74.00 {ok} @ def")
}

func TestTheJournalOfTheFirstReleaseOpens(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS("../../../cmd/nmcp/testdata/stored/format-1/sim"))
	if err != nil {
		t.Fatal(err)
	}
	c := open(t, dir)
	c.equal("the devices, four of them boxes", c.call("bacnet.devices", "networkOrd", network)["count"], 7.0)
	c.equal("level 8 of a damper that was released", c.slot("VAV-101/DPR-O", "in8"), "- {null}")
}
