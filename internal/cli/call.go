package cli

import (
	"context"

	"github.com/urfave/cli/v3"
)

func (s *session) callCommand() *cli.Command {
	return &cli.Command{
		Name: "call", Usage: "call one tool, as a one-step plan with the same gate", ArgsUsage: "TOOL [ARG=VALUE]...",
		Flags: []cli.Flag{yesFlag(), readOnlyFlag()},
		Action: s.action(1, anyNumber, func(ctx context.Context, command *cli.Command, args []string) error {
			target, err := s.app().CallTarget(ctx, args[0], args[1:], nil)
			if err != nil {
				return err
			}
			target.ReadOnly = command.Bool("read-only")
			return s.start(ctx, target, command.Bool("yes"))
		}),
	}
}
