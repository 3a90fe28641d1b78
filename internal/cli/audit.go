package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/view"
)

func (s *session) auditCommand() *cli.Command {
	return &cli.Command{
		Name: "audit", Usage: "show who approved what, when and how, with old and new values", ArgsUsage: "[ID]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "table", Usage: "print as table, jsonl or csv"},
			&cli.BoolFlag{Name: "verify", Usage: "check the whole trail's hash chain"},
		},
		Action: s.action(0, 1, func(_ context.Context, command *cli.Command, _ []string) error {
			if command.Bool("verify") {
				return s.verifyAudit()
			}
			return s.audit(command.Args().First(), command.String("format"))
		}),
	}
}

func (s *session) verifyAudit() error {
	entries, head, err := s.app().VerifyAudit()
	if err != nil {
		return err
	}
	return s.result(map[string]any{"valid": true, "entries": entries, "hash": head}, func(p *view.Printer) {
		p.Line("The audit trail is intact. Entries: %d. Last hash: %s", entries, head)
	})
}

func (s *session) audit(id, format string) error {
	switch {
	case format != "table" && format != "jsonl" && format != "csv":
		return usagef("--format takes table, jsonl or csv, not %q", format)
	case format != "table" && s.json:
		return usagef("give either --json or --format")
	case format == "jsonl":
		return s.app().Audit(id, func(entry app.AuditEntry) error { return s.out.JSONLine(entry) })
	}
	entries := []app.AuditEntry{}
	err := s.app().Audit(id, func(entry app.AuditEntry) error {
		entries = append(entries, entry)
		return nil
	})
	switch {
	case err != nil:
		return err
	case format == "csv":
		return s.out.AuditCSV(entries)
	}
	return s.result(map[string]any{"entries": entries}, func(p *view.Printer) { p.Audit(entries) })
}
