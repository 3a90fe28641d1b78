package cli

import (
	"context"
	"os"
	"os/exec"
	"runtime"

	"github.com/urfave/cli/v3"

	"nmcp/internal/view"
)

func newLoginCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "login", Usage: "sign in to a server that uses OAuth", ArgsUsage: "SERVER",
		Action: s.action(1, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error {
			err := s.app().Setup.Login(ctx, args[0], func(url string) error {
				s.err.Line("Sign in at this address:\n  %s", url)
				openBrowser(s, url)
				return nil
			})
			if err != nil {
				return err
			}
			return s.result(map[string]any{"server": args[0]}, func(p *view.Printer) { p.Line("Signed in to %s.", args[0]) })
		}),
	}
}

// openBrowser opens an address that has been printed too, so it may fail. It
// does so only for someone at a terminal, or if BROWSER names a program.
func openBrowser(s *session, url string) {
	opener := []string{"xdg-open"}
	switch {
	case os.Getenv("BROWSER") != "":
		opener = []string{os.Getenv("BROWSER")}
	case s.keyboard == nil:
		return
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	if browser := exec.Command(opener[0], append(opener[1:], url)...); browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}
