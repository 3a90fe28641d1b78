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
	"time"
)

// temporal times nmcp's other driver, on a development server that syncs every commit.
func (b *bench) temporal() error {
	b.heading("nmcp on Temporal: one server, one worker")
	if _, err := exec.LookPath("temporal"); err != nil {
		b.figure("left out", "temporal is not on PATH")
		return nil
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	server := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--db-filename", filepath.Join(b.scratch, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL")
	server.Env = []string{"HOME=" + b.scratch, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	stopServer, err := startService(server)
	if err != nil {
		return err
	}
	defer stopServer()

	b.moreConfig = fmt.Sprintf("temporal: {address: \"127.0.0.1:%s\"}\n", port)
	defer func() { b.moreConfig = "" }()
	home, err := b.newHome()
	if err != nil {
		return err
	}
	worker := exec.Command(b.nmcp, "worker")
	worker.Env = append(os.Environ(), "NMCP_HOME="+home)
	stopWorker, err := startService(worker)
	if err != nil {
		return err
	}
	defer stopWorker()

	for _, job := range []struct{ n, parallel int }{{200, 1}, {1000, 16}} {
		var times []time.Duration
		for range b.rounds {
			_, err := b.write("nmcp", home, job.n, job.parallel)
			each, miscounted := b.server.collect(job.n)
			err = errors.Join(err, miscounted)
			if err != nil {
				return err
			}
			times = append(times, each)
		}
		b.figure(fmt.Sprintf("%d writes, %d at once", job.n, job.parallel), milliseconds(median(times))+" a write")
	}
	return nil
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
