package cli

import (
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/internal/view"
)

func newRunsCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "runs", Usage: "list plans and runs, the newest first",
		Flags:    []cli.Flag{&cli.UintFlag{Name: "limit", Usage: "list at most `N`; 0 for all", DefaultText: "50, or all with --json"}},
		Commands: []*cli.Command{newPruneCommand(s)},
		Action: s.action(0, 0, func(ctx context.Context, s *session, command *cli.Command, _ []string) error {
			limit := int(command.Uint("limit"))
			if !command.IsSet("limit") && !s.json {
				limit = 50
			}
			list, err := s.app().Records.List(ctx, limit)
			if err != nil {
				return err
			}
			return s.result(map[string]any{"runs": list}, func(p *view.Printer) {
				view.Runs(s.hints(p), list)
				if len(list) == limit && limit > 0 {
					p.Line("These are the newest %d; --limit 0 lists all.", limit)
				}
			})
		}),
	}
}

type stepJSON struct {
	Step   string            `json:"step"`
	Status engine.StepStatus `json:"status,omitempty"`
	Result value.Optional    `json:"result,omitzero"`
	Error  string            `json:"error,omitempty"`
	Began  time.Time         `json:"began,omitzero"`
	Ended  time.Time         `json:"ended,omitzero"`
}

func newShowCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "show where a run stands", ArgsUsage: "ID",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "steps", Usage: "list every step; with --json, each with its result"},
			&cli.BoolFlag{Name: "plan", Usage: "print only the plan's text"},
			exactFlag(),
		},
		Action: s.action(1, 1, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			read := s.app().Records.Glance
			if command.Bool("steps") {
				read = s.app().Records.Show
			}
			run, err := read(ctx, args[0])
			if err != nil {
				return err
			}
			s.mark(run.State.Pinned)
			object := struct {
				*runs.Run
				Steps []stepJSON `json:"steps,omitempty"`
			}{Run: run}
			if s.json && command.Bool("steps") {
				object.Steps = stepsJSON(run.State.Steps())
			}
			if s.json || !command.Bool("plan") {
				s.app().Records.NoteShown(ctx, run)
			}
			return s.result(object, func(p *view.Printer) {
				if command.Bool("plan") || run.Status == engine.Draft {
					p.Text("", run.Plan)
				}
				if !command.Bool("plan") {
					view.Steps(p, run, command.Bool("steps"))
					printExact(p, command, run)
					view.Links(p, run.Links)
					view.Run(p, run)
				}
			})
		}),
	}
}

func stepsJSON(steps []engine.StepRecord) []stepJSON {
	list := make([]stepJSON, len(steps))
	for i, step := range steps {
		list[i] = stepJSON{Step: step.Address, Began: step.Began}
		if end := step.End; end != nil {
			list[i] = stepJSON{step.Address, end.Status, end.Result, end.Error, step.Began, step.Ended}
		}
	}
	return list
}
