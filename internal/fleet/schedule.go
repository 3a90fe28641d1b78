package fleet

import (
	"context"
	"regexp"
	"time"

	"nmcp/internal/backend"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
)

var scheduleName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// AddSchedule pins the target's text and inputs now. Its pattern is matched
// each time that it starts, so new stations join by themselves.
func (s *Service) AddSchedule(ctx context.Context, schedules backend.Schedules, target runs.Target, schedule backend.Schedule) (backend.Schedule, error) {
	if err := schedules.Ready(); err != nil {
		return schedule, err
	}
	if !scheduleName.MatchString(schedule.Name) {
		return schedule, invalid.Errorf("%q cannot name a schedule; use up to 64 letters, digits, dots and dashes", schedule.Name)
	}
	if _, err := time.LoadLocation(schedule.TimeZone); err != nil || schedule.TimeZone == "Local" {
		return schedule, invalid.Errorf("--time-zone: there is no zone %q; name one such as America/Chicago", schedule.TimeZone)
	}
	settings, names, err := s.match(ctx, schedule.Rollout)
	if err != nil {
		return schedule, err
	}
	schedule.Pinned, err = s.pinShared(ctx, target, names)
	if err != nil {
		return schedule, err
	}
	if _, err := s.checkMembers(ctx, schedule.Pinned, names, settings.Parallel); err != nil {
		return schedule, err
	}
	schedule.Plan, schedule.By = schedule.Pinned.Name, s.Records.Operator
	err = schedules.Add(ctx, schedule)
	schedule.Pinned = nil
	return schedule, err
}
