package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/chat"
	"nmcp/internal/runs"
	"nmcp/internal/view"
	"nmcp/planner"
)

func newPlanCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "have a model write a plan, and save it as a draft", ArgsUsage: "REQUEST",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the plan to `FILE`, which the draft then follows", TakesFile: true},
			&cli.StringFlag{Name: "from", Usage: "change the plan `ID`; a run that has started keeps its finished steps"},
			&cli.BoolFlag{Name: "show-prompt", Usage: "print what would be sent to the model, and send nothing"},
			&cli.StringSliceFlag{Name: "reply", Usage: "take the model's reply from `FILE`; give one for each round so far", TakesFile: true},
		},
		Action: s.action(1, anyNumber, runPlan),
	}
}

func runPlan(ctx context.Context, s *session, command *cli.Command, args []string) error {
	asked := chat.PlanRequest{Request: strings.Join(args, " "), From: command.String("from"), File: command.String("output"),
		Progress: func(progress planner.Progress) { view.ModelProgress(s.err, progress) }}
	if asked.From != "" {
		run, err := s.app().Records.Show(ctx, asked.From)
		if err != nil {
			return err
		}
		if run.Exports != nil && !s.options.OnExports() {
			s.close()
			s.options.Exports = *run.Exports.AsTheyAreNow()
			s.options.SiteFile = cmp.Or(s.options.SiteFile, run.Exports.SiteFile)
		}
		s.adoptSelection(run.Simulated, run.State.Pinned.Server)
	}
	byHand, err := chat.ReadReplies(command.StringSlice("reply"))
	if err != nil {
		return err
	}
	if command.Bool("show-prompt") || command.IsSet("reply") {
		asked.Model = byHand
	}
	planned, err := s.app().Chat.Plan(ctx, asked)
	s.err.Busy("")
	if messages, unanswered := errors.AsType[planner.Unanswered](err); unanswered {
		return showPrompt(s, messages, command.Bool("show-prompt"))
	}
	if asked.Model == nil {
		view.Cost(s.err, planned.Cost)
	} else if err == nil && len(byHand.Replies) > 0 {
		s.err.Warn("the exchange ended before the last --reply was needed")
	}
	return showPlanned(ctx, s, planned, asked.File, err)
}

// adoptSelection supplies the --sim and --server that a stored plan or conversation was made with.
func (s *session) adoptSelection(simulated bool, server string) {
	if simulated && !s.options.Simulated || server != "" && s.options.Server == "" {
		s.close()
		s.options.Simulated = s.options.Simulated || simulated
		if s.options.Server == "" {
			s.options.Server = server
		}
		s.markSimulated(s.options.Simulated)
	}
}

// showPrompt prints the messages that wait for a reply.
func showPrompt(s *session, messages []planner.Message, wanted bool) error {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	var list []message
	for _, m := range messages {
		list = append(list, message{m.Role, m.Text})
	}
	err := s.result(map[string]any{"messages": list}, func(p *view.Printer) {
		for _, m := range messages {
			p.Line("===== %s =====", m.Role)
			p.Text("", m.Text)
		}
	})
	s.err.Line("Nothing was sent. Give that to a model, save its whole reply in a new file, and repeat this command with --reply FILE added.")
	if err != nil || wanted {
		return err
	}
	return exitCode(exitWaiting)
}

func showPlanned(ctx context.Context, s *session, planned chat.PlanResult, file string, err error) error {
	switch run := planned.Run; {
	case run != nil && err != nil:
		view.Diagnostics(s.err, s.flags().AddToHints(planned.Diagnostics))
		run.Error = s.printError(err)
		s.hints(s.err).Line("The last draft is kept as plan %s; `nmcp edit %[1]s` opens it.", run.ID)
		if file != "" && errors.Is(err, planner.ErrInvalid) {
			s.err.Line("It is also in %s.", file)
		}
		object := struct {
			*runs.Run
			Diagnostics any `json:"diagnostics"`
		}{run, planned.Diagnostics}
		return errors.Join(s.result(object, func(*view.Printer) {}), exitCode(errorCode(ctx, err)))
	case err != nil:
		return err
	case run == nil:
		object := map[string]any{"reply": planned.Prose, "model": planned.Cost}
		return errors.Join(s.result(object, func(p *view.Printer) { p.Text("", planned.Prose) }), exitCode(exitWaiting))
	}
	s.err.Text("", planned.Remarks)
	object := struct {
		*runs.Run
		Model planner.Cost `json:"model"`
	}{planned.Run, planned.Cost}
	return s.result(object, func(p *view.Printer) {
		p.Text("", planned.Plan)
		if planned.Revision != nil {
			view.Revision(p, planned.Revision)
		}
		view.Status(p, planned.Run)
	})
}
