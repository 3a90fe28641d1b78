//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardInput reads away the lines that wait in a terminal.
func discardInput(terminal *os.File) {
	waiting, line := []unix.PollFd{{Fd: int32(terminal.Fd()), Events: unix.POLLIN}}, make([]byte, 4096)
	for {
		if ready, _ := unix.Poll(waiting, 0); ready <= 0 || waiting[0].Revents != unix.POLLIN {
			return
		}
		if n, _ := terminal.Read(line); n == 0 {
			return
		}
	}
}
