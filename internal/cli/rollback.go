package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func newRollbackCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "rollback", Usage: "run a new plan that undoes a run's permanent writes, newest first", ArgsUsage: "ID",
		Flags: []cli.Flag{yesFlag()},
		Action: s.action(1, 1, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			rollback, original, err := s.app().Runs.PrepareRollback(ctx, args[0], runs.RollbackOptions{})
			if err != nil {
				return err
			}
			s.markSimulated(original.Simulated)
			if rollback.Existing {
				s.hints(s.people()).Line("Run %s has a rollback that has not finished, so this goes on with %s; `nmcp cancel %[2]s` ends it.", original.ID, rollback.ID)
			}
			for _, skipped := range rollback.Skipped {
				s.people().Line("Skipped %s: %s", skipped.Step, skipped.Text)
			}
			if rollback.ID == "" {
				original.Warnings = rollback.Skipped
				return s.result(original, func(p *view.Printer) {
					p.Line("Run %s has nothing that can be rolled back: none of its writes stands.", original.ID)
				})
			}
			run, err := s.driveAndAsk(ctx, rollback.ID, command.Bool("yes"))
			if run != nil && s.json {
				run.Warnings = append(run.Warnings, rollback.Skipped...)
			}
			return s.finish(ctx, run, err)
		}),
	}
}
