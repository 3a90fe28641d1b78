package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/view"
)

func (s *session) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "check the config, each server, the model and the database, and say how to mend each",
		Action: s.action(0, 0, func(ctx context.Context, _ *cli.Command, _ []string) error { return s.doctor(ctx) }),
	}
}

func (s *session) doctor(ctx context.Context) error {
	findings, configErr := s.app().Doctor(ctx)
	broken := slices.ContainsFunc(findings, func(finding app.Finding) bool { return finding.Health == app.Broken })
	err := s.result(map[string]any{"ok": !broken, "checks": findings}, func(p *view.Printer) { p.Findings(findings) })
	switch {
	case err != nil || !broken:
		return err
	case configErr != nil:
		return exitCode(exitInvalid)
	}
	return exitCode(exitFailed)
}
