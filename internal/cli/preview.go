package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func newPreviewCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "preview", Usage: "list the writes that a run would make, and send none", ArgsUsage: "TARGET",
		Flags: inputFlags(
			readOnlyFlag(), exactFlag(),
			&cli.BoolFlag{Name: "exit-code", Usage: "exit 3 if writes are due, 0 if none is, and 1 if that cannot be told"},
		),
		Action: s.action(1, 1, runPreview),
	}
}

func exactFlag() cli.Flag {
	return &cli.BoolFlag{Name: "exact", Usage: "also print the exact call of each write that is put in words"}
}

func printExact(p *view.Printer, command *cli.Command, run *runs.Run) {
	if command.Bool("exact") {
		view.Calls(p, run.Writes)
	}
}

func runPreview(ctx context.Context, s *session, command *cli.Command, args []string) error {
	run, err := s.app().Plans.Preview(ctx, targetOf(command, args[0]))
	if err != nil {
		return err
	}
	s.mark(run.State.Pinned)
	s.app().Records.NoteShown(ctx, run)
	var code exitCode
	if command.Bool("exit-code") {
		due, err := run.WritesDue()
		switch {
		case err != nil:
			code, run.Error = exitFailed, s.printError(err)
		case due:
			code = exitWaiting
		}
	}
	err = s.result(run, func(p *view.Printer) {
		printExact(p, command, run)
		view.Preview(p, run)
		view.Notes(p, run.OtherWarnings())
		if run.ID != "" {
			view.Status(p, run)
		}
	})
	if err != nil || code == 0 {
		return err
	}
	return code
}
