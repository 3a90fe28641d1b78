package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/app"
	"nmcp/internal/diag"
	"nmcp/internal/view"
)

func (s *session) playbookTestCommand() *cli.Command {
	return &cli.Command{
		Name: "test", Usage: "run playbooks' tests, on the simulated station and canned results", ArgsUsage: "[FILE|FOLDER|NAME]...",
		Description: "NAME.test.yaml tests NAME.yaml. With no argument, this tests your playbook folder, or else the built-in playbooks.\nNo configured server is reached.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "case", Usage: "run only the cases whose name contains `TEXT`"},
			&cli.IntFlag{Name: "seeds", Usage: "run each case with at most `N` seeds", HideDefault: true},
		},
		Action: s.action(0, anyNumber, s.testPlaybooks),
	}
}

func (s *session) testPlaybooks(ctx context.Context, command *cli.Command, args []string) error {
	if command.IsSet("seeds") && command.Int("seeds") < 1 {
		return usagef("--seeds must be 1 or more")
	}
	cases, err := s.app().TestCases(args)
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
		Passed int              `json:"passed"`
		Failed int              `json:"failed"`
		Cases  []app.TestResult `json:"cases"`
	}
	err = s.app().RunTests(ctx, cases, func(result app.TestResult) {
		s.people().TestResult(result)
		if total.Cases = append(total.Cases, result); result.Passed {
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

func pickCases(cases []app.TestCase, wanted []string) ([]app.TestCase, error) {
	has := func(name, part string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(part)) }
	var names []string
	for _, c := range cases {
		names = append(names, c.Name)
	}
	for _, part := range wanted {
		if !slices.ContainsFunc(names, func(name string) bool { return has(name, part) }) {
			return nil, usagef("--case: no case's name contains %q; %s", part, diag.Suggest(part, names))
		}
	}
	return slices.DeleteFunc(cases, func(c app.TestCase) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(part string) bool { return has(c.Name, part) })
	}), nil
}
