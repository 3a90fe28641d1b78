package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/view"
)

func newPreviewCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "preview", Usage: "list the writes that a run would make, and send none", ArgsUsage: "TARGET",
		Flags: inputFlags(readOnlyFlag()),
		Action: s.action(1, 1, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			run, err := s.app().Plans.Preview(ctx, targetOf(command, args[0]))
			if err != nil {
				return err
			}
			s.markSimulated(run.Simulated)
			s.app().Records.NoteShown(ctx, run)
			return s.result(run, func(p *view.Printer) {
				p.Preview(run)
				p.Notes(run.State.Preview.Notes)
				if run.ID != "" {
					p.Status(run)
				}
			})
		}),
	}
}
