package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/yamldoc"
)

func (s *session) editCommand() *cli.Command {
	return &cli.Command{
		Name: "edit", Usage: "edit a plan in $EDITOR; resume then goes on with the new text", ArgsUsage: "ID",
		Flags: inputFlags(fromFlag()),
		Action: s.action(1, 1, func(ctx context.Context, command *cli.Command, args []string) error {
			run, err := s.app().Show(args[0])
			if err != nil {
				return err
			}
			if run.Status.Final() {
				return usagef("run %s is %s, which is final; `nmcp show %[1]s --plan` prints its plan to run afresh", run.ID, run.Status)
			}
			file, err := os.CreateTemp("", "nmcp-"+run.ID+"-*.yaml")
			if err != nil {
				return err
			}
			file.Close()
			edited, err := s.edit(ctx, run, file.Name(), app.Edit{From: command.String("from"), Inputs: inputsOf(command)})
			if text, _ := os.ReadFile(file.Name()); err != nil && len(text) > 0 && string(text) != run.Plan {
				s.err.Line("Your edit is kept in %s; mend it, then `nmcp resume %s --file %[1]s`.", app.ShellWord(file.Name()), run.ID)
			} else {
				os.Remove(file.Name())
			}
			return s.decided(edited, err)
		}),
	}
}

func (s *session) edit(ctx context.Context, run *app.Run, path string, edit app.Edit) (*app.Run, error) {
	if err := os.WriteFile(path, []byte(run.Plan), 0o600); err != nil {
		return nil, err
	}
	for {
		var err error
		if edit.Text, err = openEditor(path); err != nil {
			return nil, err
		}
		if edit.Text == run.Plan && edit.From == "" && edit.Inputs.Empty() {
			s.people().Line("Nothing has changed.")
			return run, nil
		}
		edited, err := s.revise(ctx, run.ID, edit)
		if !app.IsInvalid(err) || s.keyboard == nil {
			return edited, err
		}
		s.complain(err)
		if again, _ := s.keyboard.confirm(ctx, "Edit it again?"); !again {
			return nil, exitCode(exitInvalid)
		}
	}
}

// openEditor has the user edit a file, and returns its text.
func openEditor(path string) (string, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	// As in git, the setting is a shell command; the path is handed to it as an argument.
	process := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$@"`, "sh", path)
	if runtime.GOOS == "windows" {
		process = exec.Command("cmd", "/C", cmp.Or(editor, "notepad"), path)
	}
	process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := process.Run(); err != nil {
		return "", fmt.Errorf("the editor failed: %w; set EDITOR to one that works", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if len(data) == 0 {
		return "", usagef("the edited plan is empty")
	}
	text, err := yamldoc.Decode(data)
	return text, app.Invalid(err)
}
