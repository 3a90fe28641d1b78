package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/view"
)

func stepFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "step", Usage: usage + " at `ADDRESS`"}
}

// decided prints a run after a decision about it.
func (s *session) decided(run *app.Run, err error) error {
	if err != nil {
		return err
	}
	s.markSimulated(run.Simulated)
	return s.result(run, func(p *view.Printer) { p.Standing(run) })
}

func (s *session) approveCommand() *cli.Command {
	return &cli.Command{
		Name: "approve", Usage: "approve the next write of a run; nothing is sent until it is resumed", ArgsUsage: "ID",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "approve every write in the recorded list"}, stepFlag("approve the write, block or item")},
		Action: s.action(1, 1, func(_ context.Context, command *cli.Command, args []string) error {
			choice := engine.Choice{All: command.Bool("all"), Step: command.String("step")}
			if choice.All && command.IsSet("step") {
				return usagef("give either --all or --step")
			}
			run, granted, err := s.app().Approve(args[0], "command", choice)
			if err == nil && !s.json {
				s.out.Writes(granted)
				s.out.Line("Approved %s. Nothing has been sent.", view.Count(len(granted), "write"))
			}
			return s.decided(run, err)
		}),
	}
}

func (s *session) rejectCommand() *cli.Command {
	return &cli.Command{
		Name: "reject", Usage: "reject what waits, and void the run's approvals; resume asks again", ArgsUsage: "ID",
		Flags: []cli.Flag{&cli.StringFlag{Name: "reason", Usage: "record why, as `TEXT`"}},
		Action: s.action(1, 1, func(_ context.Context, command *cli.Command, args []string) error {
			run, err := s.app().Reject(args[0], command.String("reason"))
			if err == nil && run.Status == engine.Running {
				s.people().Line("Rejected. The process that drives the run will restore and stop.")
			}
			return s.decided(run, err)
		}),
	}
}

func (s *session) answerCommand() *cli.Command {
	return &cli.Command{
		Name: "answer", Usage: "answer a run's question", ArgsUsage: "ID VALUE",
		Flags: []cli.Flag{stepFlag("answer the question")},
		Action: s.action(2, 2, func(_ context.Context, command *cli.Command, args []string) error {
			return s.decided(s.app().Answer(args[0], command.String("step"), args[1]))
		}),
	}
}

func (s *session) settleCommand() *cli.Command {
	return &cli.Command{
		Name: "settle", Usage: "record what became of a write in doubt, or that you released a hold", ArgsUsage: "ID applied|not-applied|released",
		Flags: []cli.Flag{stepFlag("settle the write")},
		Action: s.restoringAction(2, 2, func(_ context.Context, command *cli.Command, args []string) error {
			defer s.warnAbandoned()
			outcome := engine.Outcome(args[1])
			if !slices.Contains([]engine.Outcome{engine.Applied, engine.NotApplied, engine.Released}, outcome) {
				return usagef("settle takes applied, not-applied or released, not %q", args[1])
			}
			return s.decided(s.app().Settle(args[0], command.String("step"), outcome))
		}),
	}
}
