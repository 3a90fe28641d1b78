//go:build unix

package cli

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// jobControl keeps the terminal from suspending the process while a run needs it.
type jobControl struct {
	warn func(string)

	mu sync.Mutex
	// needed counts the runs that hold something or have a guard.
	needed  int
	signals chan os.Signal
}

// keepRunning lasts until done is called.
func (j *jobControl) keepRunning() (done func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.signals == nil {
		j.signals = make(chan os.Signal, 1)
		signal.Notify(j.signals, syscall.SIGTSTP)
		go func() {
			for received := range j.signals {
				j.handle(received)
			}
		}()
	}
	j.needed++
	// If these were caught, a background job's read or write would be tried again without end.
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.needed--
		if j.needed == 0 {
			signal.Notify(j.signals, syscall.SIGTTIN, syscall.SIGTTOU)
		}
	}
}

// handle stops the process itself where that is safe, since Go cannot give these signals their default action back.
func (j *jobControl) handle(received os.Signal) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.needed > 0 && received == syscall.SIGTSTP:
		j.warn("nmcp cannot be suspended while a run holds a temporary write or has a guard; Ctrl-C restores and stops it")
	case j.needed == 0 && (received == syscall.SIGTSTP || inBackground()):
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // A process may always signal itself.
	}
}

// inBackground tells a signal that still applies from one that came before the job was brought to the foreground.
func inBackground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}
