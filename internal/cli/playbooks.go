package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/view"
)

func (s *session) playbooksCommand() *cli.Command {
	return &cli.Command{
		Name: "playbooks", Usage: "list, show and copy playbooks", ArgsUsage: "[NAME]",
		Action: s.action(0, 1, s.listPlaybooks),
		Commands: []*cli.Command{
			{Name: "list", Usage: "list the playbooks", Action: s.action(0, 0, s.listPlaybooks)},
			{Name: "show", Usage: "print a playbook", ArgsUsage: "NAME", Action: s.action(1, 1, s.listPlaybooks)},
			{Name: "copy", Usage: "copy a playbook to a file, to edit", ArgsUsage: "NAME [FILE]", Action: s.action(1, 2, s.copyPlaybook)},
			s.playbookTestCommand(),
		},
	}
}

func (s *session) listPlaybooks(_ context.Context, _ *cli.Command, args []string) error {
	if len(args) == 1 {
		playbook, err := s.app().Playbook(args[0])
		if err != nil {
			return err
		}
		described := playbook.Summary()
		described.Plan = playbook.Source.Text
		return s.result(described, func(p *view.Printer) { p.Text("", described.Plan) })
	}
	playbooks, err := s.app().Playbooks()
	if err != nil {
		return err
	}
	var list []app.PlaybookSummary
	for _, playbook := range playbooks {
		list = append(list, playbook.Summary())
	}
	return s.result(map[string]any{"playbooks": list}, func(p *view.Printer) { p.Playbooks(playbooks) })
}

func (s *session) copyPlaybook(_ context.Context, command *cli.Command, args []string) error {
	playbook, err := s.app().Playbook(args[0])
	if err != nil {
		return err
	}
	path := cmp.Or(command.Args().Get(1), ".")
	if info, err := os.Stat(path); err == nil && info.IsDir() {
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
		return usagef("%s exists already; remove it, or name another file", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
