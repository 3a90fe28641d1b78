package service

import (
	"strings"
	"time"

	"nmcp/internal/building/sim/framework"
)

// schedulesAnswer is false by default, since Niagara has none of the methods that nMCP calls on a schedule.
func (c *call) schedulesAnswer() bool { return c.station.OlderSpellings }

func (c *call) scheduleState(schedule *framework.Schedule, at time.Time) string {
	switch {
	case !c.schedulesAnswer():
		return "unknown"
	case schedule.Occupied(at):
		return "occupied"
	}
	return "unoccupied"
}

func scheduleRead(c *call) (object, *refusal) {
	component, refused := c.resolve(c.text("ord", ""), "Schedule read error")
	if refused != nil {
		return nil, refused
	}
	schedule, now := component.Schedule, c.station.Now()
	if schedule == nil {
		return nil, refuse("ORD is not a BWeeklySchedule: " + component.Ord)
	}
	next := schedule.Next(now)
	if !c.schedulesAnswer() {
		next = time.UnixMilli(0)
	}
	return object{
		"ord", component.Ord, "currentState", c.scheduleState(schedule, now),
		"nextTransitionMs", next.UnixMilli(), "nextState", c.scheduleState(schedule, next),
	}, nil
}

func scheduleList(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("root", driversOrd), "Schedule list error")
	if refused != nil {
		return nil, refused
	}
	found := collect(root, c.limit(), func(component *framework.Component) object {
		if component.Schedule == nil || component == root {
			return nil
		}
		return object{"ord", component.Ord, "name", component.Name, "currentState", c.scheduleState(component.Schedule, c.station.Now())}
	})
	return object{"root", root.Ord, "count", len(found), "schedules", found}, nil
}

func scheduleWrite(c *call) (object, *refusal) {
	component, refused := c.resolve(bare(c.text("ord", "")), "Schedule write error")
	if refused != nil {
		return nil, refused
	}
	state := c.text("state", "")
	detail := "no suitable setter found — schedule write not supported on this platform"
	if schedule := component.Schedule; schedule != nil && c.schedulesAnswer() {
		schedule.Default = framework.Bool(strings.EqualFold(state, "occupied") || strings.EqualFold(state, "true")).String()
		detail = "set via setDefaultOutput(BValue)"
	}
	return object{"ord", component.Ord, "state", state, "status", "applied", "detail", detail}, nil
}
