package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
)

func newCancelCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "cancel", Usage: "restore what a run holds, and end it", ArgsUsage: "ID",
		Action: s.restoringAction(1, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error {
			defer s.warnAbandoned(ctx)
			run, err := s.app().Runs.Cancel(ctx, args[0], s.unattended())
			if err == nil && run.Status == engine.Cancelled {
				return s.decided(run, nil)
			}
			return s.finish(ctx, run, err)
		}),
	}
}
