package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/internal/backend"
	"nmcp/internal/view"
)

func newDoctorCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "check the config, each server, the model and the database, and say how to repair each",
		Action: s.action(0, 0, func(ctx context.Context, s *session, _ *cli.Command, _ []string) error { return runDoctor(ctx, s) }),
	}
}

func runDoctor(ctx context.Context, s *session) error {
	findings, configErr := s.app().Doctor.Examine(ctx)
	findings = s.flags().AddToFindings(findings)
	broken := slices.ContainsFunc(findings, func(finding backend.Finding) bool { return finding.Health == backend.Broken })
	err := s.result(map[string]any{"ok": !broken, "checks": findings}, func(p *view.Printer) { view.Findings(p, findings) })
	switch {
	case err != nil || !broken:
		return err
	case configErr != nil:
		return exitCode(exitInvalid)
	}
	return exitCode(exitFailed)
}
