package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/playtest"
	"nmcp/internal/view"
)

func newPlaybookTestCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "test", Usage: "run playbooks' tests, on the simulated station and canned results", ArgsUsage: "[FILE|FOLDER|NAME]...",
		Description: "NAME.test.yaml tests NAME.yaml. With no argument, this tests your playbook folder, or else the built-in playbooks.\nNo configured server is reached.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "case", Usage: "run only the cases whose name contains `TEXT`"},
			&cli.IntFlag{Name: "seeds", Usage: "run each case with at most `N` seeds", HideDefault: true},
		},
		Action: s.action(0, anyNumber, testPlaybooks),
	}
}

func testPlaybooks(ctx context.Context, s *session, command *cli.Command, args []string) error {
	if command.IsSet("seeds") && command.Int("seeds") < 1 {
		return invalid.Errorf("--seeds must be 1 or more")
	}
	cases, err := s.app().Tests.TestCases(args)
	if err == nil {
		cases, err = pickCases(cases, command.StringSlice("case"))
	}
	if err != nil {
		return err
	}
	for i := range cases {
		if command.IsSet("seeds") {
			cases[i].Seeds = min(cases[i].Seeds, command.Int("seeds"))
		}
	}
	var total struct {
		Passed int                   `json:"passed"`
		Failed int                   `json:"failed"`
		Cases  []playtest.TestResult `json:"cases"`
	}
	err = s.app().Tests.RunTests(ctx, cases, func(result playtest.TestResult) {
		view.TestResult(s.people(), result)
		total.Cases = append(total.Cases, result)
		if result.Passed {
			total.Passed++
		} else {
			total.Failed++
		}
	})
	if err != nil {
		return err
	}
	err = s.result(total, func(p *view.Printer) {
		p.Line("%s: %d passed, %d failed", view.Count(len(cases), "case"), total.Passed, total.Failed)
	})
	if total.Failed > 0 {
		return errors.Join(err, exitCode(exitFailed))
	}
	return err
}

func pickCases(cases []playtest.TestCase, wanted []string) ([]playtest.TestCase, error) {
	has := func(name, part string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(part)) }
	var names []string
	for _, c := range cases {
		names = append(names, c.Name)
	}
	for _, part := range wanted {
		if !slices.ContainsFunc(names, func(name string) bool { return has(name, part) }) {
			return nil, invalid.Errorf("--case: no case's name contains %q; %s", part, diag.Suggest(part, names))
		}
	}
	return slices.DeleteFunc(cases, func(c playtest.TestCase) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(part string) bool { return has(c.Name, part) })
	}), nil
}
