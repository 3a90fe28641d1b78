package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/building/sim"
	"nmcp/internal/report"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/view"
)

const (
	demoPlaybook = "vav-airflow"
	demoBoxes    = `equipment=["VAV-101","VAV-102","VAV-103","VAV-104"]`
	demoFaulty   = "VAV-103"
	demoFault    = demoFaulty + ":damper-stuck=20"
)

func newDemoCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "test four VAV boxes in a simulated building of its own, with no set-up",
		Flags: []cli.Flag{yesFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the report to `FILE`", DefaultText: "in the temporary folder", TakesFile: true}},
		Action: s.action(0, 0, func(ctx context.Context, s *session, command *cli.Command, _ []string) error {
			path := command.String("output")
			format, err := reportFormat("", path)
			if err != nil {
				return err
			}
			home, err := os.MkdirTemp("", "nmcp-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(home)
			// The demo shares neither settings, runs nor a building with the user's own.
			s.close()
			s.options = app.Options{Home: home, Selection: servers.Selection{Simulated: true}}
			defer s.close()
			s.inDemo = true
			s.markSimulated(true)
			return runDemo(ctx, s, command.Bool("yes") || s.keyboard == nil, cmp.Or(path, os.TempDir()), format)
		}),
	}
}

func runDemo(ctx context.Context, s *session, unattended bool, path string, format report.Format) error {
	say := s.people()
	say.Line("The damper of %s has been jammed at 20%%. The playbook %s has not been told.\n", demoFaulty, demoPlaybook)
	if err := s.app().Simulator.Reset(sim.Scenario{}, []string{demoFault}); err != nil {
		return err
	}
	playbook, err := s.app().Library.Playbook(demoPlaybook)
	if err != nil {
		return err
	}
	id, err := s.app().Plans.Prepare(ctx, runs.Target{Source: &playbook.Source, Inputs: runs.Inputs{Pairs: []string{demoBoxes}}})
	if err != nil {
		return err
	}
	if unattended {
		if err := approveDemo(ctx, s, id); err != nil {
			return err
		}
	}
	run, err := s.driveAndAsk(ctx, id, false)
	if err != nil {
		return err
	}
	// Its runs end with it, so there is no next command.
	run.Next = []string{}
	if run.Status != engine.Done {
		return s.finish(ctx, run, nil)
	}
	say.Line("")
	view.Run(say, run)
	return concludeDemo(ctx, s, run, path, format)
}

// approveDemo goes through the same gate as a person would.
func approveDemo(ctx context.Context, s *session, id string) error {
	run, err := s.app().Runs.Drive(ctx, id, backend.DriveOptions{})
	if err != nil {
		return err
	}
	view.Preview(s.people(), run)
	s.people().Line("\nThe demo approves all of these by itself. On a terminal, without --yes, it asks you.\n")
	_, _, err = s.app().Runs.Approve(ctx, id, "demo", engine.Choice{All: true})
	return err
}

func concludeDemo(ctx context.Context, s *session, run *runs.Run, path string, format report.Format) error {
	var failing []string
	for _, check := range run.Checks {
		if check.Verdict.Bad() && !slices.Contains(failing, check.Subject) {
			failing = append(failing, check.Subject)
		}
	}
	if !slices.Equal(failing, []string{demoFaulty}) {
		return fmt.Errorf("the demo planted a fault in %s alone, but the playbook blamed %q", demoFaulty, failing)
	}
	built, err := s.app().Records.Report(ctx, run.ID)
	if err != nil {
		return err
	}
	path, err = saveReport(built, path, report.Options{Format: format, Project: "nmcp demo"})
	if err != nil {
		return err
	}
	s.people().Line("\nIt found the stuck damper in %s. %s\nReport: %s", demoFaulty, built.Aftermath(), path)
	if !s.json {
		return nil
	}
	return s.out.JSON(struct {
		*runs.Run
		Report string `json:"report"`
	}{run, path})
}
