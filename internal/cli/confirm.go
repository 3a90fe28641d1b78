package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/view"
)

func newConfirmCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "confirm", Usage: "confirm that a run's server is the same system, though its settings have changed", ArgsUsage: "ID",
		Action: s.restoringAction(1, 1, runConfirm),
	}
}

func runConfirm(ctx context.Context, s *session, _ *cli.Command, args []string) error {
	// A warning beforehand would repeat the refusal that is about to be cleared.
	defer s.warnAbandoned(ctx)
	run, changes, err := s.app().Runs.Confirm(ctx, args[0])
	if err != nil {
		return err
	}
	s.mark(run.State.Pinned)
	object := struct {
		*runs.Run
		Confirmed []servers.Change `json:"confirmed"`
	}{run, append([]servers.Change{}, changes...)}
	return s.result(object, func(p *view.Printer) {
		for _, change := range changes {
			p.Line("Confirmed as the same system: %s.", change.String())
		}
		if len(changes) == 0 {
			p.Line("No setting of the run's servers has changed, so there is nothing to confirm.")
		}
		view.Status(p, run)
	})
}
