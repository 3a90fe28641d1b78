package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/view"
	"nmcp/schemas"
)

func newValidateCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "validate", Usage: "check plans against the tools' schemas", ArgsUsage: "FILE...",
		Flags: []cli.Flag{&cli.StringFlag{Name: "tools", Usage: "check offline, against a `FILE` saved from nmcp tools --json", TakesFile: true}},
		Action: s.action(1, anyNumber, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			faults, err := s.app().Plans.Validate(ctx, args, command.String("tools"))
			if err != nil {
				return err
			}
			faults = s.flags().AddToHints(faults)
			err = s.result(map[string]any{"valid": !faults.Invalid(), "diagnostics": faults}, func(p *view.Printer) {
				view.Diagnostics(p, faults)
				if !faults.Invalid() {
					p.Line("%s checked: valid", view.Count(len(args), "plan"))
				}
			})
			if err == nil && faults.Invalid() {
				return exitCode(exitInvalid)
			}
			return err
		}),
	}
}

func newSchemaCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "schema", Usage: "print the JSON Schema of a plan, for editors",
		Action: s.action(0, 0, func(_ context.Context, s *session, _ *cli.Command, _ []string) error {
			_, err := s.out.Write(schemas.PlanSchema)
			return err
		}),
	}
}
