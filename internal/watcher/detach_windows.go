package watcher

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach keeps the watcher out of the console, so that closing it does not end the watcher.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}
