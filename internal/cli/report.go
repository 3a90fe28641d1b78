package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
)

func newReportCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write a run's test report to print and sign, or one project report of several runs", ArgsUsage: "ID [ID]...",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`, or to standard output for -", DefaultText: "report-ID.html, or project-report.html", TakesFile: true},
			&cli.StringFlag{Name: "format", Usage: "write html, csv, xlsx, md or json", DefaultText: "by the file's extension, or html"},
			&cli.StringFlag{Name: "project", Usage: "put the building's or job's `NAME` at its head", DefaultText: "the name saved in the workbench"},
			&cli.BoolFlag{Name: "open", Usage: "write a project report with only the issues that are still open"},
			&cli.StringFlag{Name: "trade", Usage: "write a project report with only the issues of one `TRADE`, such as Controls"},
			&cli.BoolFlag{Name: "full", Usage: "print every item's full record, however many passed"},
		},
		Action: s.action(1, anyNumber, runReport),
	}
}

func runReport(ctx context.Context, s *session, command *cli.Command, args []string) error {
	path, name := command.String("output"), command.String("format")
	if s.json && path == "" && name == "" {
		path, name = "-", string(report.JSON)
	}
	format, err := reportFormat(name, path)
	if err != nil {
		return err
	}
	if s.json && path == "-" && format != report.JSON {
		return invalid.Errorf("with --json, standard output is for JSON; name a file with -o")
	}
	made, err := makeReport(ctx, s, args, report.Filter{Open: command.Bool("open"), Trade: command.String("trade")})
	if err != nil {
		return err
	}
	s.markSimulated(slices.ContainsFunc(made.tests, func(test *report.Report) bool { return test.Simulated }))
	options := report.Options{Format: format, Project: command.String("project"), Full: command.Bool("full")}
	if !command.IsSet("project") {
		options.Project, err = s.app().ProjectNames.Get(made.tests...)
		if err != nil {
			return err
		}
	}
	if path == "-" {
		return made.document.Write(s.out, options)
	}
	path, err = saveReport(made.document, path, options)
	if err != nil {
		return err
	}
	if s.json {
		made.fields["format"] = format
		made.fields["report"] = path
		return s.out.JSON(made.fields)
	}
	for _, line := range append(made.lines, "Report: "+path) {
		if line != "" {
			s.out.Line("%s", line)
		}
	}
	return nil
}

// madeReport is a report, and what the command says of it once it is saved: lines for people, or fields for --json.
type madeReport struct {
	document report.Document
	tests    []*report.Report
	lines    []string
	fields   map[string]any
}

// makeReport makes a project's report for several runs or for picked issues, and otherwise the run's own.
func makeReport(ctx context.Context, s *session, ids []string, filter report.Filter) (*madeReport, error) {
	if len(ids) == 1 && filter == (report.Filter{}) {
		built, err := s.app().Records.Report(ctx, ids[0])
		if err != nil {
			return nil, err
		}
		return &madeReport{
			document: built,
			tests:    []*report.Report{built},
			lines:    append([]string{built.Incomplete(), built.Headline(), built.Aftermath()}, built.Sequels()...),
			fields:   map[string]any{"id": built.ID, "status": built.Status},
		}, nil
	}
	project, err := s.app().Records.Project(ctx, ids)
	if err != nil {
		return nil, err
	}
	if err := project.Pick(filter); err != nil {
		return nil, invalid.Wrap(err)
	}
	return &madeReport{
		document: project,
		tests:    project.Tests,
		lines:    append(project.Cautions(), project.Headline(), project.Picked()),
		fields:   map[string]any{"tests": len(project.Tests), "issues": len(project.Issues)},
	}, nil
}

// isFolder takes no path for the current folder.
func isFolder(path string) bool { return files.IsFolder(cmp.Or(path, ".")) }

func reportFormat(name, path string) (report.Format, error) {
	if name == "" && !isFolder(path) {
		name = filepath.Ext(path)
	}
	format, err := report.ParseFormat(cmp.Or(name, string(report.HTML)))
	if err != nil {
		return "", invalid.Errorf("%w", err)
	}
	return format, nil
}

// saveReport writes to a file or into a folder, and only once there is a whole report to put there.
func saveReport(built report.Document, path string, options report.Options) (saved string, err error) {
	if isFolder(path) {
		path = filepath.Join(path, built.FileName(options.Format))
	}
	var whole bytes.Buffer
	if err := built.Write(&whole, options); err != nil {
		return "", err
	}
	if err := os.WriteFile(path, whole.Bytes(), 0o666); err != nil {
		return "", fmt.Errorf("cannot save the report: %w; see that its folder exists and that no other program has it open, or name another file with -o", err)
	}
	return path, nil
}

func newRetestCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "retest", Usage: "run a plan again for the items that did not pass or have no result, keeping the first results", ArgsUsage: "ID [ITEM]...",
		Flags: inputFlags(yesFlag()),
		Action: s.action(1, anyNumber, func(ctx context.Context, s *session, command *cli.Command, args []string) error {
			id, err := s.app().Plans.PrepareRetest(ctx, args[0], args[1:], inputsOf(command))
			if err != nil {
				return err
			}
			if id == "" {
				return nothingToRetest(ctx, s, args[0])
			}
			return s.drive(ctx, id, command.Bool("yes"))
		}),
	}
}

func nothingToRetest(ctx context.Context, s *session, id string) error {
	run, err := s.app().Records.Show(ctx, id)
	if err != nil {
		return err
	}
	s.hints(s.people()).Line("Run %s has nothing that calls for a retest; `nmcp retest %[1]s ITEM` tests an item again regardless.", run.ID)
	if s.json {
		return s.out.JSON(run)
	}
	return nil
}
