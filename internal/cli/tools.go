package cli

import (
	"context"
	"encoding/json"

	"github.com/urfave/cli/v3"

	"nmcp/internal/view"
	"nmcp/schemas"
)

func newToolsCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "tools", Usage: "list the servers' tools, or show one with its schema", ArgsUsage: "[NAME]",
		Action: s.action(0, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error {
			if len(args) == 1 {
				return showTool(ctx, s, args[0])
			}
			catalog, err := s.app().Tools.Catalog(ctx)
			if err != nil {
				return err
			}
			for _, server := range catalog.Servers {
				for _, problem := range server.Problems {
					s.err.Warn(server.Name + ": " + problem)
				}
			}
			return catalogResult(s, catalog, func(p *view.Printer) { view.Tools(p, catalog) })
		}),
	}
}

func showTool(ctx context.Context, s *session, name string) error {
	tool, err := s.app().Tools.Find(ctx, name)
	if err != nil {
		return err
	}
	alone := *tool.Server
	alone.Tools = []*schemas.Tool{tool}
	return catalogResult(s, &schemas.Catalog{Servers: []*schemas.Server{&alone}}, func(p *view.Printer) { view.Tool(p, tool) })
}

func catalogResult(s *session, catalog *schemas.Catalog, forPeople func(*view.Printer)) error {
	var object map[string]json.RawMessage
	if s.json {
		data, err := catalog.MarshalJSON()
		if err == nil {
			err = json.Unmarshal(data, &object)
		}
		if err != nil {
			return err
		}
		if s.options.Simulated {
			object["simulated"] = json.RawMessage("true")
		}
	}
	return s.result(object, forPeople)
}
