package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"nmcp/internal/building/readiness"
	"nmcp/internal/building/site"
	"nmcp/internal/library"
	"nmcp/internal/runs"
	"nmcp/internal/view"
	"nmcp/planner"
)

func newSiteCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "site", Usage: "say which playbooks are ready for a station's equipment; discover and complete its site file", Action: s.action(0, 0, siteStatus),
		Commands: []*cli.Command{
			{Name: "show", Usage: "print the site file; with --json, what plans see as site", Action: s.action(0, 0, showSite)},
			{
				Name: "discover", Usage: "find the equipment, and write a site file to review", Action: s.action(0, 0, discoverSite),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write or update `FILE`", DefaultText: "the server's site file, or SERVER.site.yaml", TakesFile: true},
					&cli.StringSliceFlag{Name: "root", Usage: "look only under `ORD`"},
					&cli.StringFlag{Name: "timezone", Usage: "the site's time zone `NAME`, such as America/Chicago"},
					&cli.BoolFlag{Name: "every-point", Usage: "on a large station, read every point rather than a few of each kind"},
					&cli.BoolFlag{Name: "suggest", Usage: "send the names of the points that are left to the model, whose proposals become questions"},
				},
			},
			newSiteImportCommand(s),
			newSiteReviewCommand(s),
		},
	}
}

func (s *session) runnablePlaybooks(ctx context.Context) ([]library.Playbook, error) {
	playbooks, err := s.app().Library.Playbooks(ctx)
	if err != nil {
		return nil, err
	}
	return s.app().Sites.Runnable(ctx, s.options.Selection, playbooks)
}

func siteStatus(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
	file, err := s.app().Sites.Open(ctx, s.options.Selection)
	if err != nil {
		return err
	}
	playbooks, err := s.runnablePlaybooks(ctx)
	if err != nil {
		return err
	}
	report := readiness.Assess(file.Site, playbooks)
	questions := len(file.Prompts(report.Blocked))
	object := file.Value()
	object["readiness"] = report
	return s.result(object, func(p *view.Printer) {
		p.Line("%s has %s, and %s.\n", cmp.Or(file.Path, "The site"), view.SiteCounts(file.Site), view.Count(questions, "open question"))
		view.Readiness(s.hints(p), report)
	})
}

func showSite(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
	file, err := s.app().Sites.Open(ctx, s.options.Selection)
	if err != nil {
		return err
	}
	return s.result(file.Value(), func(p *view.Printer) { p.Text("", string(file.YAML())) })
}

func discoverSite(ctx context.Context, s *session, command *cli.Command, _ []string) error {
	var model planner.Model
	if command.Bool("suggest") {
		// A missing model is reported before minutes are spent on the station.
		var err error
		model, err = s.app().Chat.NamedModel("")
		if err != nil {
			return err
		}
	}
	options := site.Options{Roots: command.StringSlice("root"), Timezone: command.String("timezone"), EveryPoint: command.Bool("every-point")}
	found, err := s.app().Sites.Discover(ctx, s.options.Selection, command.String("output"), options)
	if err != nil {
		return err
	}
	if model != nil {
		suggestions, err := s.app().Sites.Suggest(ctx, s.options.Selection, found, model)
		if err != nil {
			return fmt.Errorf("%s is written, but without proposals: %w", found.File, err)
		}
		for _, warning := range suggestions.Warnings {
			s.err.Warn(warning)
		}
		s.err.Line("Asked the model about %s, and added %s.", view.Count(suggestions.Groups, "group"), view.Count(len(suggestions.Proposals), "proposal"))
	}
	object := map[string]any{"file": found.File, "questions": append([]site.Question{}, found.Questions...), "unreached": append([]site.Gap{}, found.Unreached...)}
	for _, kind := range found.Counts() {
		if kind.List != "" {
			object[kind.List] = kind.Count
		}
	}
	return s.result(object, func(p *view.Printer) {
		p.Line("Wrote %s: %s.", found.File, view.SiteCounts(found.Site))
		for _, gap := range found.Unreached {
			p.Warn("not searched: " + gap.Ord + ": " + gap.Reason)
		}
		for _, question := range found.Questions {
			view.SiteQuestion(p, question)
		}
		p.Line("Read it through: a guess never authorises a write.")
		if !found.Configured {
			p.Line("Name it as site in the config of server %s, or pass --site %s.", found.Server, runs.ShellWord(found.File))
		}
		s.hints(p).Line("Then `nmcp site import FILE` reads the mechanical schedule, `nmcp site review` asks the questions, and `nmcp site` says what is ready.")
	})
}
