package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/view"
)

func newScheduleCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "schedule", Usage: "list, add or remove the runs that Temporal starts by the calendar", Action: s.action(0, 0, listSchedules),
		Commands: []*cli.Command{
			{Name: "list", Usage: "list the schedules, and how each last ended", Action: s.action(0, 0, listSchedules)},
			{
				Name: "add", Usage: "run a file or a playbook on some servers at set times", ArgsUsage: "NAME TARGET", Action: s.action(2, 2, addSchedule),
				Flags: inputFlags(append(rolloutFlags(), readOnlyFlag(),
					&cli.StringFlag{Name: "cron", Usage: "start at the times of a cron `LINE`, such as '0 2 * * *'"},
					&cli.StringFlag{Name: "time-zone", Value: "UTC", Usage: "read that line in `ZONE`, such as America/Chicago"})...),
			},
			{Name: "trigger", Usage: "start a schedule now", ArgsUsage: "NAME", Action: s.action(1, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error {
				return scheduleDone(s, args[0], "triggered", s.app().Schedules.Trigger(ctx, args[0]))
			})},
			{Name: "remove", Usage: "remove a schedule, and keep its runs", ArgsUsage: "NAME", Action: s.action(1, 1, func(ctx context.Context, s *session, _ *cli.Command, args []string) error {
				return scheduleDone(s, args[0], "removed", s.app().Schedules.Remove(ctx, args[0]))
			})},
		},
	}
}

func scheduleDone(s *session, name, what string, err error) error {
	if err != nil {
		return err
	}
	return s.result(map[string]any{"name": name, what: true}, func(p *view.Printer) { p.Line("Schedule %s is %s.", name, what) })
}

func addSchedule(ctx context.Context, s *session, command *cli.Command, args []string) error {
	if command.String("cron") == "" || command.String("on") == "" {
		return invalid.Errorf("a schedule needs --cron and --on, as in: nmcp schedule add %s %s --cron '0 2 * * *' --on '*'", runs.ShellWord(args[0]), runs.ShellWord(args[1]))
	}
	schedule, err := s.app().Fleets.AddSchedule(ctx, s.app().Schedules, targetOf(command, args[1]),
		backend.Schedule{Name: args[0], Cron: command.String("cron"), TimeZone: command.String("time-zone"), Rollout: rolloutOf(command)})
	if err != nil {
		return err
	}
	return s.result(schedule, func(p *view.Printer) {
		p.Line("Schedule %s runs %s on %s at %s (%s).", schedule.Name, schedule.Plan, schedule.On, schedule.Cron, schedule.TimeZone)
		s.hints(p).Line("A write that a site's policy does not allow waits for approval; `nmcp runs` shows it.")
	})
}

func listSchedules(ctx context.Context, s *session, _ *cli.Command, _ []string) error {
	schedules, err := s.app().Schedules.List(ctx)
	if err != nil {
		return err
	}
	return s.result(map[string]any{"schedules": schedules}, func(p *view.Printer) {
		if len(schedules) == 0 {
			s.hints(p).Line("There is no schedule; `nmcp schedule add` makes one.")
			return
		}
		var rows [][]string
		for _, schedule := range schedules {
			next, last := "", ""
			if !schedule.Next.IsZero() {
				next = view.Clock(schedule.Next)
			}
			if outcome := schedule.Last; outcome != nil {
				last = outcome.ID + " " + string(outcome.Status) + " " + outcome.Reason
				if outcome.Failure != nil {
					last += outcome.Failure.Message
				}
			}
			rows = append(rows, []string{schedule.Name, schedule.Plan, schedule.On, schedule.Cron + " " + schedule.TimeZone, next, strings.TrimSpace(last)})
		}
		p.Table([]string{"name", "plan", "on", "when", "next", "last"}, rows)
	})
}
