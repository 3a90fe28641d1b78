package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/listen"
	"nmcp/internal/mcpserver"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func newServeCommand(s *session) *cli.Command {
	listening := listen.Options{Address: "127.0.0.1:8766", MaxBody: mcpserver.MaxMessage}
	return &cli.Command{
		Name: "serve", Usage: "be an MCP server, so that an assistant can run plans that you approve", ArgsUsage: "--stdio | --http",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "stdio", Usage: "serve the client that started this process"},
			&cli.BoolFlag{Name: "http", Usage: "serve Streamable HTTP at /mcp and SSE at /sse, with a bearer token"},
			&cli.BoolFlag{Name: "elicit", Usage: "take approvals in the client's own dialog; only for a client that you trust to ask a person"},
		}, listenFlags(&listening)...),
		Action: s.restoringAction(0, 0, func(ctx context.Context, s *session, command *cli.Command, _ []string) error {
			if command.Bool("stdio") == command.Bool("http") {
				return invalid.Errorf("give one of --stdio, for a client that starts nmcp itself, and --http")
			}
			for _, flag := range listenFlags(&listen.Options{}) {
				if name := flag.Names()[0]; command.IsSet(name) && !command.Bool("http") {
					return invalid.Errorf("--%s goes with --http", name)
				}
			}
			return runServe(ctx, s, command, listening)
		}),
	}
}

func runServe(ctx context.Context, s *session, command *cli.Command, listening listen.Options) error {
	// Standard input and output may be the client's.
	s.keyboard, s.json = nil, false
	s.warnAbandoned(ctx)
	s.app().TakeUpAbandoned(ctx)
	assistant, err := s.app().Assistant(func(run *runs.Run) { announce(s, run) })
	if err != nil {
		return err
	}
	// Restoring starts at the signal, without waiting for requests to end.
	defer context.AfterFunc(ctx, assistant.Close)()
	options := mcpserver.Options{Assistant: assistant, Version: s.version}
	if command.Bool("elicit") {
		options.Person = s.app().Runs
	}
	server, err := mcpserver.New(ctx, options)
	switch {
	case err != nil:
	case command.Bool("http"):
		err = serveHTTP(ctx, s, server, listening)
	default:
		s.err.Line("Serving MCP on standard input and output.")
		err = server.ServeStdio(ctx, os.Stdin, s.out, s.err)
	}
	assistant.Close()
	if abandoned, _ := s.app().Records.Abandoned(context.WithoutCancel(ctx)); len(abandoned) > 0 && err == nil {
		s.warnAbandoned(ctx)
		return exitCode(exitStillHeld)
	}
	return err
}

// announce tells the person at the server what an assistant's run has come to.
func announce(s *session, shared *runs.Run) {
	run := new(*shared)
	run.SetFlags(s.flags())
	if run.Status == engine.NeedsAttention {
		view.Holding(s.err, run)
	}
	view.Status(s.err, run)
}

func serveHTTP(ctx context.Context, s *session, server *mcpserver.Server, listening listen.Options) error {
	token, kept, err := s.app().Setup.ServeToken()
	if err != nil {
		return err
	}
	listener, err := listen.Open(listening)
	if err != nil {
		return invalid.Wrap(err)
	}
	s.err.Line("The bearer token is in %s", kept)
	s.err.Line("Serving MCP at %s%s, and SSE at %[1]s%[3]s", listener.URL(), mcpserver.StreamablePath, mcpserver.SSEPath)
	return listener.Serve(ctx, server.Handler(ctx, token))
}
