package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func fromFlag() cli.Flag {
	return &cli.StringFlag{Name: "from", Usage: "restore, and go again from `STEP` under new approvals"}
}

func newResumeCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "resume", Usage: "go on with a run, repeating nothing that finished", ArgsUsage: "ID | --due",
		Flags: inputFlags(yesFlag(), fromFlag(), detachFlag(s),
			&cli.StringFlag{Name: "file", Usage: "go on with the edited plan in `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "due", Usage: "restore what dead runs hold, and go on with runs whose wait is over; fit for cron"}),
		Action: s.restoringAction(0, 1, runResume),
	}
}

func runResume(ctx context.Context, s *session, command *cli.Command, args []string) error {
	defer s.warnAbandoned(ctx)
	edited := command.IsSet("file") || command.IsSet("from")
	switch due := command.Bool("due"); {
	case due && (len(args) > 0 || edited || slices.ContainsFunc([]string{"yes", "input", "inputs"}, command.IsSet)):
		return invalid.Errorf("--due takes no plan ID and no other flag of resume")
	case due:
		return resumeDue(ctx, s)
	case len(args) == 0:
		return invalid.Errorf("usage: nmcp resume ID; `nmcp runs` lists the IDs")
	}
	target := runs.Target{ID: args[0], Inputs: inputsOf(command)}
	if edited {
		edit := runs.Edit{File: command.String("file"), From: command.String("from"), Inputs: target.Inputs}
		if _, err := s.revise(ctx, args[0], edit); err != nil {
			return err
		}
		target.Inputs = runs.Inputs{}
	}
	return s.start(ctx, target, command.Bool("yes"))
}

// unattended drives with plain progress and no prompts.
func (s *session) unattended() backend.DriveOptions {
	progress := view.NewProgress(s.err, false)
	return backend.DriveOptions{OnEvent: s.reporting(progress), OnMember: s.printMember, OnBegin: func(state *engine.State) {
		s.mark(state.Pinned)
		progress.Begin(state)
	}}
}

func (s *session) revise(ctx context.Context, id string, edit runs.Edit) (*runs.Run, error) {
	revision, run, err := s.app().Runs.Revise(ctx, id, edit, s.unattended())
	if err == nil && revision != nil {
		view.Revision(s.people(), revision)
	}
	return run, err
}

// resumeDue says nothing if there is nothing to do. It fails only for what needs a person now.
func resumeDue(ctx context.Context, s *session) error {
	resumed, err := s.app().Runs.ResumeDue(ctx, s.unattended)
	if err != nil {
		return err
	}
	stopped, code := []*runs.Run{}, exitCode(0)
	for _, one := range resumed {
		if one.Err != nil {
			s.printError(one.Err)
			code = max(code, exitFailed)
		}
		if one.Run == nil {
			continue
		}
		stopped = append(stopped, one.Run)
		if one.Run.Status == engine.NeedsAttention || one.Run.Status == engine.Failed {
			code = max(code, runExit(one.Run))
		}
	}
	err = s.result(map[string]any{"runs": stopped}, func(p *view.Printer) {
		for _, run := range stopped {
			view.Status(p, run)
		}
	})
	if err != nil {
		return err
	}
	return code
}
