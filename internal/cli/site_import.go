package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/internal/building/site"
	"nmcp/internal/view"
)

func newSiteImportCommand(s *session) *cli.Command {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "flow-unit", Usage: "the `UNIT` of airflows whose header gives none, such as cfm or L/s"},
		&cli.BoolFlag{Name: "replace", Usage: "let the schedule outrank what an equipment's own entry says"},
	}
	forTables := slices.DeleteFunc(inputFlags(), func(flag cli.Flag) bool {
		categorised, ok := flag.(cli.CategorizableFlag)
		return !ok || categorised.GetCategory() != tableFlags
	})
	return &cli.Command{
		Name: "import", Usage: "fill air handlers, design flows, heat and rooms from a mechanical schedule, as CSV or XLSX", ArgsUsage: "FILE",
		Flags: append(flags, forTables...), Action: s.action(1, 1, importSchedule),
	}
}

func importSchedule(ctx context.Context, s *session, command *cli.Command, args []string) error {
	options := site.ImportOptions{Table: inputsOf(command).Tables, FlowUnit: command.String("flow-unit"), Replace: command.Bool("replace")}
	imported, err := s.app().Sites.Import(ctx, s.options.Selection, args[0], options)
	if err != nil {
		return err
	}
	view.Diagnostics(s.err, imported.Warnings)
	return s.result(imported, func(p *view.Printer) {
		view.Imported(p, imported)
		s.hints(p).Line("Next, `nmcp site` says what is ready, and `nmcp site review` asks about the rest.")
	})
}
