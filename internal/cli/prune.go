package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/expression"
	"nmcp/internal/invalid"
	"nmcp/internal/view"
)

func newPruneCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "prune", Usage: "delete old runs that are done or cancelled; their audit trail stays",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "older-than", Value: "30d", Usage: "keep runs that changed within this `DURATION`"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only list them"},
		},
		Action: s.action(0, 0, func(ctx context.Context, s *session, command *cli.Command, _ []string) error {
			age, err := expression.Duration(command.String("older-than"))
			if err != nil {
				return invalid.Errorf("--older-than: %w", err)
			}
			dryRun := command.Bool("dry-run")
			ids, err := s.app().Records.Prune(ctx, age, dryRun)
			if err != nil {
				return err
			}
			return s.result(map[string]any{"pruned": ids, "dry_run": dryRun}, func(p *view.Printer) {
				if dryRun {
					p.Line("Would delete %s. %s", view.Count(len(ids), "run"), strings.Join(ids, " "))
				} else {
					p.Line("Deleted %s. The audit trail is kept.", view.Count(len(ids), "run"))
				}
			})
		}),
	}
}
