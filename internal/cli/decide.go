package cli

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func stepFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "step", Usage: usage + " at `ADDRESS`"}
}

// decided prints a run after a decision about it.
func (s *session) decided(run *runs.Run, err error) error {
	if err != nil {
		return err
	}
	s.mark(run.State.Pinned)
	return s.result(run, func(p *view.Printer) { view.Status(p, run) })
}

func listFlag() cli.Flag {
	return &cli.StringFlag{Name: "list", Usage: "decide only if the run still waits on the list of writes with this `NAME`"}
}

func byFlag() cli.Flag {
	return &cli.StringFlag{Name: "by", Usage: "record `NAME` as who decided, beside the system's user"}
}

// deciding gives the runs, with --by applied.
func (s *session) deciding(command *cli.Command) (*runs.Service, error) {
	if !command.IsSet("by") {
		return s.app().Runs, nil
	}
	return s.app().Runs.By(command.String("by"))
}

func newApproveCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "approve", Usage: "approve the next write of a run; nothing is sent until it is resumed", ArgsUsage: "ID",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "approve every write in the recorded list"},
			&cli.BoolFlag{Name: "together", Usage: "also approve the writes that have to be sent in the same session"},
			stepFlag("approve the write, block or item"), listFlag(), byFlag(),
		},
		Action: s.action(1, 1, runApprove),
	}
}

func runApprove(ctx context.Context, s *session, command *cli.Command, args []string) error {
	service, err := s.deciding(command)
	if err != nil {
		return err
	}
	choice := engine.Choice{All: command.Bool("all"), Step: command.String("step"), Stretch: command.Bool("together"), Shown: command.String("list")}
	if choice.All && command.IsSet("step") {
		return invalid.Errorf("give either --all or --step")
	}
	if choice.Shown == "" {
		choice, err = s.app().Records.OnlySeen(ctx, args[0], choice)
		if err != nil {
			return err
		}
	}
	run, granted, err := service.Approve(ctx, args[0], "command", choice)
	if errors.Is(err, engine.ErrListChanged) {
		return s.showChanged(ctx, args[0], err)
	}
	if err == nil && !s.json {
		view.Writes(s.out, granted)
		s.out.Line("Approved %s. Nothing has been sent.", view.Count(len(granted), "write"))
	}
	return s.decided(run, err)
}

// showChanged prints a run as it is now, after a decision that was about an earlier list.
func (s *session) showChanged(ctx context.Context, id string, refusal error) error {
	run, err := s.app().Records.Show(ctx, id)
	if err != nil {
		return errors.Join(refusal, err)
	}
	s.mark(run.State.Pinned)
	object := struct {
		*runs.Run
		Error string `json:"error"`
	}{run, s.printError(refusal)}
	if err := s.result(object, func(p *view.Printer) { view.Run(p, run) }); err != nil {
		return err
	}
	s.app().Records.NoteShown(ctx, run)
	return exitCode(exitInvalid)
}

func newRejectCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "reject", Usage: "reject what waits, and void the run's approvals; resume asks again", ArgsUsage: "ID",
		Flags: []cli.Flag{&cli.StringFlag{Name: "reason", Usage: "record why, as `TEXT`"}, listFlag(), byFlag()},
		Action: s.action(1, 1, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			service, err := s.deciding(command)
			if err != nil {
				return err
			}
			run, err := service.RejectList(ctx, args[0], command.String("list"), command.String("reason"))
			if errors.Is(err, engine.ErrListChanged) {
				return s.showChanged(ctx, args[0], err)
			}
			if err == nil && run.Status == engine.Running {
				s.people().Line("Rejected. The process that drives the run will restore and stop.")
			}
			return s.decided(run, err)
		}),
	}
}

func newAnswerCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "answer", Usage: "answer a run's question, or take the last answer back", ArgsUsage: "ID VALUE",
		Flags: []cli.Flag{stepFlag("answer the question")},
		Action: s.action(2, 2, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			run, err := s.app().Records.Show(ctx, args[0])
			if err == nil && runs.MeansBack(args[1], run.Questions) {
				return s.decided(s.correct(ctx, run))
			}
			return s.decided(s.app().Runs.Answer(ctx, args[0], command.String("step"), args[1]))
		}),
	}
}

func newSettleCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "settle", Usage: "record what became of a write in doubt, or that you released a hold", ArgsUsage: "ID applied|not-applied|released",
		Flags: []cli.Flag{stepFlag("settle the write")},
		Action: s.restoringAction(2, 2, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			defer s.warnAbandoned(ctx)
			return s.decided(s.app().Runs.Settle(ctx, args[0], command.String("step"), engine.Outcome(args[1])))
		}),
	}
}
