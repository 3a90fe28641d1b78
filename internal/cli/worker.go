package cli

import (
	"context"
	"strings"

	"nmcp/internal/backend"

	"github.com/urfave/cli/v3"
)

func newWorkerCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "worker", Usage: "drive runs on Temporal for the servers that this machine can reach",
		Action: s.restoringAction(0, 0, func(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
			// Nobody is at a worker to answer a server's questions.
			s.keyboard = nil
			return s.app().Work(ctx, func(post backend.WorkerInfo) {
				if s.json {
					_ = s.out.JSONLine(post) // A closed pipe must not stop the worker.
					return
				}
				s.out.Line("Serving site %s in namespace %s at %s: %s", post.Site, post.Namespace, post.Address, strings.Join(post.Servers, ", "))
				s.out.Line("Ctrl-C stops it. Its runs, and what they hold, then wait for another worker of the site.")
			})
		}),
	}
}

func detachFlag(s *session) cli.Flag {
	return &cli.BoolFlag{Name: "detach", Usage: "on Temporal, return once the run is going, and leave it to its worker", Destination: &s.detach}
}
