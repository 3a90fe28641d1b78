package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"nmcp/internal/app"
	"nmcp/internal/watcher"
)

// IsWatcher reports whether the process was started as the watcher of another.
func IsWatcher(args []string) bool { return len(args) == 2 && args[1] == watcher.Command }

// RunWatcher is Run for such a process. At a shutdown it still makes one attempt on each run.
func RunWatcher(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := app.Watch(ctx, os.Stdin, version); err != nil {
		return exitFailed
	}
	return 0
}
