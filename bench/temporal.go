package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// tuning is what docs/temporal.md advises. By default a shard looks for new tasks 20 times a second, and each call makes two.
var tuning = []string{"history.transferProcessorMaxPollRPS=1000", "system.enableActivityEagerExecution=true"}

// checkedProfile gives set_checked a state, as a station's writes have. So each is three calls, and has a target that no other run may hold.
const checkedProfile = `stateless: true
tools:
  get:
    effect: read
  set_checked:
    effect: write
    state:
      call: get
      with:
        key: ${{ args.key }}
      value: result.value
      becomes: args.value
`

// temporalSite is a development server that syncs every commit, with one worker.
type temporalSite struct {
	*bench
	address, home string
}

func (b *bench) temporal() error {
	return b.onTemporal("On Temporal with its defaults, in sequence", nil, func(site temporalSite) error {
		each, floor, err := site.besideFloor(200, 1)
		if err != nil {
			return err
		}
		text, r := ratio(each, floor)
		b.aim("nmcp ÷ floor", text, "at most 1.1", r <= 1.1)
		return nil
	})
}

func (b *bench) temporalParallel() error {
	return b.onTemporal("On Temporal with its defaults, 16 at once", nil, temporalSite.inParallel)
}

func (b *bench) temporalTuned() error {
	return b.onTemporal("On Temporal with "+strings.Join(tuning, " and "), tuning, func(site temporalSite) error {
		each, _, err := site.besideFloor(200, 1)
		if err != nil {
			return err
		}
		b.aim("a write in sequence", milliseconds(each), "under 40 ms", each < 40*time.Millisecond)
		return site.inParallel()
	})
}

func (b *bench) onTemporal(heading string, settings []string, job func(temporalSite) error) error {
	b.heading(heading)
	if _, err := exec.LookPath("temporal"); err != nil {
		b.figure("left out", "temporal is not on PATH")
		return nil
	}
	address, stopServer, err := b.startTemporal(settings)
	if err != nil {
		return err
	}
	defer stopServer()

	b.moreConfig = fmt.Sprintf("    profile: profile.yaml\ntemporal: {address: %q}\n", address)
	defer func() { b.moreConfig = "" }()
	home, err := b.newHome()
	if err != nil {
		return err
	}
	checkedPlan := strings.Replace(loopPlan, "call: set", "call: set_checked", 1)
	for name, text := range map[string]string{"profile.yaml": checkedProfile, "checked.yaml": checkedPlan} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	worker := exec.Command(b.nmcp, "worker")
	worker.Env = append(os.Environ(), "NMCP_HOME="+home)
	stopWorker, err := startService(worker)
	if err != nil {
		return err
	}
	defer stopWorker()
	return job(temporalSite{bench: b, address: address, home: home})
}

func (b *bench) startTemporal(settings []string) (address string, stop func(), err error) {
	folder, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return "", nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	server := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--db-filename", filepath.Join(folder, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL")
	for _, setting := range settings {
		server.Args = append(server.Args, "--dynamic-config-value", setting)
	}
	server.Env = []string{"HOME=" + folder, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	stop, err = startService(server)
	return "127.0.0.1:" + port, stop, err
}

func (s temporalSite) inParallel() error {
	if _, _, err := s.besideFloor(1000, 16); err != nil {
		return err
	}
	const n = 200
	var times []time.Duration
	for range s.rounds {
		each, err := s.timeWrites(n, s.nmcp, s.runArgs("checked.yaml", n, 16)...)
		if err != nil {
			return err
		}
		times = append(times, each)
	}
	s.figure(fmt.Sprintf("nmcp, %d writes with a read before and after, 16 at once", n), milliseconds(median(times))+" a write")
	return nil
}

// besideFloor times nmcp, and a bare workflow that runs one activity for each call. They take turns, as in race.
func (s temporalSite) besideFloor(n, parallel int) (each, floor time.Duration, err error) {
	var times, floors []time.Duration
	for range s.rounds {
		floor, err = s.timeWrites(n, s.peer, "Temporal", s.server.URL, s.address, strconv.Itoa(n), strconv.Itoa(parallel))
		if err != nil {
			return 0, 0, err
		}
		each, err = s.timeWrites(n, s.nmcp, s.runArgs("plan.yaml", n, parallel)...)
		if err != nil {
			return 0, 0, err
		}
		times, floors = append(times, each), append(floors, floor)
	}
	each, floor = median(times), median(floors)
	work := fmt.Sprintf("%d writes, %d at once", n, parallel)
	s.figure("floor, "+work, milliseconds(floor)+" a write")
	s.figure("nmcp, "+work, milliseconds(each)+" a write")
	return each, floor, nil
}

func (s temporalSite) runArgs(plan string, n, parallel int) []string {
	return []string{"run", filepath.Join(s.home, plan), "--yes", "--json", "-i", "writes=" + strconv.Itoa(n), "-i", "parallel=" + strconv.Itoa(parallel)}
}

// timeWrites runs a program that writes the keys 1 to n, and gives its time for a write.
func (s temporalSite) timeWrites(n int, program string, args ...string) (time.Duration, error) {
	_, err := execute(s.home, program, args...)
	each, miscounted := s.server.collect(n)
	return each, errors.Join(err, miscounted)
}

// startService returns once the program has printed something, which both do when they are ready.
func startService(command *exec.Cmd) (stop func(), err error) {
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() {
		_ = command.Process.Kill() // Its files are thrown away.
		_ = command.Wait()
	}
	if !bufio.NewScanner(output).Scan() {
		stop()
		return nil, fmt.Errorf("%s did not start", command)
	}
	return stop, nil
}
