//go:build unix

package watcher

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// detach gives the watcher a session of its own, which no key or hang-up of the terminal reaches.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Go passes on the further files that nmcp inherited, such as a caller's pipe or the lock of flock(1).
	files, _ := os.ReadDir("/dev/fd")
	for _, file := range files {
		if descriptor, err := strconv.Atoi(file.Name()); err == nil && descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
}
