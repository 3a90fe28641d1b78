package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"nmcp/internal/listen"
	"nmcp/internal/web"
)

func (s *session) uiCommand() *cli.Command {
	var where listen.Options
	return &cli.Command{
		Name: "ui", Usage: "serve the web workbench on this machine",
		Flags:  listenFlags(&where),
		Action: s.action(0, 0, func(ctx context.Context, _ *cli.Command, _ []string) error { return s.serveUI(ctx, where) }),
	}
}

// serveUI opens no browser, since other users of the machine could read the link among its arguments.
func (s *session) serveUI(ctx context.Context, where listen.Options) error {
	options := s.options
	if options.Version = s.version; s.verbose {
		options.Verbose = s.err
	}
	workbench, err := web.Open(options, where)
	if err != nil {
		return err
	}
	if s.json {
		_ = s.out.JSONLine(map[string]any{"url": workbench.Link(), "simulated": options.Simulated}) // With no reader, nobody can sign in.
	} else {
		s.out.Line("The workbench is at\n\n  %s\n\nWhoever has that link can approve writes. Ctrl-C stops it, and restores what its runs hold.", workbench.Link())
	}
	defer s.warnAbandoned()
	return workbench.Serve(ctx)
}
