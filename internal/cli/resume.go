package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/view"
)

func fromFlag() cli.Flag {
	return &cli.StringFlag{Name: "from", Usage: "restore, and go again from `STEP` under new approvals"}
}

func (s *session) resumeCommand() *cli.Command {
	return &cli.Command{
		Name: "resume", Usage: "go on with a run, repeating nothing that finished", ArgsUsage: "ID | --due",
		Flags: inputFlags(yesFlag(), fromFlag(), s.detachFlag(),
			&cli.StringFlag{Name: "file", Usage: "go on with the edited plan in `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "due", Usage: "restore what dead runs hold, and go on with runs whose wait is over; fit for cron"}),
		Action: s.restoringAction(0, 1, s.resume),
	}
}

func (s *session) resume(ctx context.Context, command *cli.Command, args []string) error {
	defer s.warnAbandoned()
	edited := command.IsSet("file") || command.IsSet("from")
	switch due := command.Bool("due"); {
	case due && (len(args) > 0 || edited || slices.ContainsFunc([]string{"yes", "input", "inputs"}, command.IsSet)):
		return usagef("--due takes no plan ID and no other flag of resume")
	case due:
		return s.resumeDue(ctx)
	case len(args) == 0:
		return usagef("usage: nmcp resume ID; `nmcp runs` lists the IDs")
	}
	target := app.Target{ID: args[0], Inputs: inputsOf(command)}
	if edited {
		edit := app.Edit{File: command.String("file"), From: command.String("from"), Inputs: target.Inputs}
		if _, err := s.revise(ctx, args[0], edit); err != nil {
			return err
		}
		target.Inputs = app.Inputs{}
	}
	return s.start(ctx, target, command.Bool("yes"))
}

// unattended drives with plain progress and no prompts.
func (s *session) unattended() app.Driving {
	progress := view.NewProgress(s.err, false)
	return app.Driving{Observe: progress.Event, Begin: func(state *engine.State) {
		s.markSimulated(state.Pinned.Simulated)
		progress.Begin(state)
	}}
}

func (s *session) revise(ctx context.Context, id string, edit app.Edit) (*app.Run, error) {
	revision, run, err := s.app().Revise(ctx, id, edit, s.unattended())
	if err == nil && revision != nil {
		s.people().Revision(revision)
	}
	return run, err
}

// resumeDue says nothing if there is nothing to do. It fails only for what needs a person now.
func (s *session) resumeDue(ctx context.Context) error {
	resumed, err := s.app().ResumeDue(ctx, s.unattended())
	if err != nil {
		return err
	}
	runs, code := []*app.Run{}, exitCode(0)
	for _, one := range resumed {
		if one.Err != nil {
			s.complain(one.Err)
			code = max(code, exitFailed)
		}
		if one.Run == nil {
			continue
		}
		runs = append(runs, one.Run)
		if one.Run.Status == engine.NeedsAttention || one.Run.Status == engine.Failed {
			code = max(code, runExit(one.Run))
		}
	}
	err = s.result(map[string]any{"runs": runs}, func(p *view.Printer) {
		for _, run := range runs {
			p.Standing(run)
		}
	})
	if err != nil {
		return err
	}
	return code
}
