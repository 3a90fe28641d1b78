package cli

import (
	"context"
	"strings"
	"sync"

	"nmcp/internal/backend"

	"github.com/urfave/cli/v3"
)

func newWorkerCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "worker", Usage: "drive runs on Temporal for the servers that this machine can reach",
		Action: s.restoringAction(0, 0, func(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
			// Nobody is at a worker to answer a server's questions.
			s.keyboard = nil
			s.app().TakeUpAbandoned(ctx)
			// A worker may be asked for a guard's read or a restore at any time.
			defer s.jobs.keepRunning()()
			var announcing sync.WaitGroup
			defer announcing.Wait()
			// A stalled standard output must not hold the worker up.
			return s.app().Work(ctx, func(info backend.WorkerInfo) { announcing.Go(func() { announceWorker(s, info) }) })
		}),
	}
}

func announceWorker(s *session, info backend.WorkerInfo) {
	if s.json {
		_ = s.out.JSONLine(info) // A closed pipe must not stop the worker.
		return
	}
	s.out.Line("Serving site %s in namespace %s at %s: %s", info.Site, info.Namespace, info.Address, strings.Join(info.Servers, ", "))
	s.out.Line("Ctrl-C stops it. Its runs, and what they hold, then wait for another worker of the site.")
}

func detachFlag(s *session) cli.Flag {
	return &cli.BoolFlag{Name: "detach", Usage: "on Temporal, return once the run is going, and leave it to its worker", Destination: &s.detach}
}
