package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/table"
)

const (
	fleetFlags = "Many servers"
	tableFlags = "Table inputs"
)

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "approve, for this command, every write that policy does not deny"}
}

func readOnlyFlag() cli.Flag {
	return &cli.BoolFlag{Name: "read-only", Usage: "deny every write, for the whole life of the run"}
}

func inputFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "input", Aliases: []string{"i"}, Usage: "give an input as `NAME=VALUE`, or from a file as NAME=@FILE"},
		&cli.StringFlag{Name: "inputs", Usage: "read inputs from a YAML or JSON `FILE`", TakesFile: true},
		&cli.StringSliceFlag{Category: tableFlags, Name: "sheet", Usage: "read the workbook's sheet `NAME`, or one input's as INPUT=NAME"},
		&cli.IntFlag{Category: tableFlags, Name: "header-row", Usage: "the header starts in row `N`", HideDefault: true},
		&cli.StringFlag{Category: tableFlags, Name: "delimiter", Usage: "columns are separated by `CHARACTER`, or tab"},
		&cli.StringFlag{Category: tableFlags, Name: "decimal", Usage: "the decimal `MARK` is comma or point"},
		&cli.StringMapFlag{Category: tableFlags, Name: "column", Usage: "take a field from a column, as `FIELD=HEADER`"},
		&cli.BoolFlag{Category: tableFlags, Name: "expand-ranges", Usage: "make a row such as VAV-102 THRU 104 into one for each"},
	}, more...)
}

func inputsOf(command *cli.Command) runs.Inputs {
	sheets, lastSheet := command.StringSlice("sheet"), ""
	if len(sheets) > 0 {
		lastSheet = sheets[len(sheets)-1]
	}
	return runs.Inputs{Pairs: command.StringSlice("input"), AtFiles: true, File: command.String("inputs"), Sheets: sheets, Tables: table.Options{
		Sheet: lastSheet, HeaderRow: command.Int("header-row"), Delimiter: command.String("delimiter"),
		Decimal: command.String("decimal"), Columns: command.StringMap("column"), ExpandRanges: command.Bool("expand-ranges")}}
}

func targetOf(command *cli.Command, name string) runs.Target {
	return runs.Target{Name: name, Inputs: inputsOf(command), ReadOnly: command.Bool("read-only")}
}

func rolloutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Category: fleetFlags, Name: "on", Usage: "run it on every server whose name matches `PATTERN`"},
		&cli.StringFlag{Category: fleetFlags, Name: "waves", Usage: "roll it out in waves of these `SIZES`, such as 1,5,30%"},
		&cli.StringFlag{Category: fleetFlags, Name: "max-failures", DefaultText: "0", Usage: "start no more once over `N` have failed; or all"},
		&cli.IntFlag{Category: fleetFlags, Name: "parallel", Value: 8, Usage: "run on `N` servers at once"},
	}
}

func rolloutOf(command *cli.Command) backend.Rollout {
	return backend.Rollout{On: command.String("on"), Waves: command.String("waves"), MaxFailures: command.String("max-failures"), Parallel: command.Int("parallel")}
}

func newRunCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a file, a playbook or a plan ID, halting for approval at writes", ArgsUsage: "TARGET",
		Flags:  inputFlags(append(rolloutFlags(), yesFlag(), readOnlyFlag(), detachFlag(s))...),
		Action: s.action(1, 1, runTarget),
	}
}

func runTarget(ctx context.Context, s *session, command *cli.Command, args []string) error {
	target, yes := targetOf(command, args[0]), command.Bool("yes")
	if !command.IsSet("on") {
		if slices.ContainsFunc([]string{"waves", "max-failures", "parallel"}, command.IsSet) {
			return invalid.Errorf("--waves, --max-failures and --parallel go with --on; a playbook's own settings are inputs, as in -i parallel=4")
		}
		return s.start(ctx, target, yes)
	}
	id, err := s.app().Fleets.Prepare(ctx, target, rolloutOf(command))
	if err != nil {
		return err
	}
	return s.drive(ctx, id, yes)
}

func (s *session) start(ctx context.Context, target runs.Target, yes bool) error {
	id, err := s.app().Plans.Prepare(ctx, target)
	if err != nil {
		return err
	}
	return s.drive(ctx, id, yes)
}
