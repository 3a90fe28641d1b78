package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func newAuditCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "audit", Usage: "show who approved what, when and how, with old and new values", ArgsUsage: "[ID]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "table", Usage: "print as table, jsonl or csv"},
			&cli.BoolFlag{Name: "verify", Usage: "check the whole trail's hash chain"},
		},
		Action: s.action(0, 1, func(ctx context.Context, s *session, command *cli.Command, _ []string) error {
			if command.Bool("verify") {
				return verifyAudit(s)
			}
			return printAudit(ctx, s, command.Args().First(), command.String("format"))
		}),
	}
}

func verifyAudit(s *session) error {
	entries, head, err := s.app().Records.VerifyAudit()
	if err != nil {
		return err
	}
	return s.result(map[string]any{"valid": true, "entries": entries, "hash": head}, func(p *view.Printer) {
		p.Line("The audit trail is intact. Entries: %d. Last hash: %s", entries, head)
	})
}

func printAudit(ctx context.Context, s *session, id, format string) error {
	switch {
	case format != "table" && format != "jsonl" && format != "csv":
		return invalid.Errorf("--format takes table, jsonl or csv, not %q", format)
	case format != "table" && s.json:
		return invalid.Errorf("give either --json or --format")
	case format == "jsonl":
		return s.app().Records.Audit(ctx, id, func(entry runs.AuditEntry) error { return s.out.JSONLine(entry) })
	}
	entries := []runs.AuditEntry{}
	err := s.app().Records.Audit(ctx, id, func(entry runs.AuditEntry) error {
		entries = append(entries, entry)
		return nil
	})
	switch {
	case err != nil:
		return err
	case format == "csv":
		return view.AuditCSV(s.out, entries)
	}
	return s.result(map[string]any{"entries": entries}, func(p *view.Printer) { view.Audit(p, entries) })
}
