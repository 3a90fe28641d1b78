package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/internal/view"
)

func newPlaybooksCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "playbooks", Usage: "list, show and copy playbooks", ArgsUsage: "[NAME]",
		Action: s.action(0, 1, listPlaybooks),
		Commands: []*cli.Command{
			{Name: "list", Usage: "list the playbooks", Action: s.action(0, 0, listPlaybooks)},
			{Name: "show", Usage: "print a playbook", ArgsUsage: "NAME", Action: s.action(1, 1, listPlaybooks)},
			{Name: "copy", Usage: "copy a playbook to a file, to edit", ArgsUsage: "NAME [FILE]", Action: s.action(1, 2, copyPlaybook)},
			newPlaybookTestCommand(s),
		},
	}
}

func listPlaybooks(ctx context.Context, s *session, _ *cli.Command, args []string) error {
	if len(args) == 1 {
		playbook, err := s.app().Library.Playbook(args[0])
		if err != nil {
			return err
		}
		described := playbook.Summary()
		described.Plan = playbook.Source.Text
		return s.result(described, func(p *view.Printer) { p.Text("", described.Plan) })
	}
	playbooks, err := s.app().Library.Playbooks(ctx)
	if err != nil {
		return err
	}
	var list []library.Summary
	for _, playbook := range playbooks {
		list = append(list, playbook.Summary())
	}
	return s.result(map[string]any{"playbooks": list}, func(p *view.Printer) { view.Playbooks(p, playbooks) })
}

func copyPlaybook(ctx context.Context, s *session, command *cli.Command, args []string) error {
	playbook, err := s.app().Library.Playbook(args[0])
	if err != nil {
		return err
	}
	path := cmp.Or(command.Args().Get(1), ".")
	if files.IsFolder(path) {
		path = filepath.Join(path, playbook.Name+".yaml")
	}
	if err := writeNew(path, []byte(playbook.Source.Text), 0o644); err != nil {
		return err
	}
	return s.result(map[string]any{"file": path}, func(p *view.Printer) { p.Line("Copied %s to %s", playbook.Name, path) })
}

// writeNew writes a file, and never over one that is there.
func writeNew(path string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, os.ErrExist) {
		return invalid.Errorf("%s exists already; remove it, or name another file", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
