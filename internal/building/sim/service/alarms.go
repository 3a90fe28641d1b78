package service

import "nmcp/internal/building/sim/framework"

func alarms(station *framework.Station, limit int, onlyWaiting bool) (found list) {
	for _, alarm := range station.Alarms {
		state := "Unacked"
		if alarm.Acknowledged {
			state = "Acked"
		}
		if len(found) < limit && (!onlyWaiting || !alarm.Acknowledged) {
			found = append(found, object{
				"ackState", state, "alarmClass", alarm.Class, "priority", alarm.Priority,
				"timestamp", framework.Timestamp(alarm.At), "timestampMillis", alarm.At.UnixMilli(),
				"source", alarm.Source, "data", alarm.Data,
			})
		}
	}
	return found
}

func alarmQuery(c *call) (object, *refusal)  { return listAlarms(c, false), nil }
func alarmActive(c *call) (object, *refusal) { return listAlarms(c, true), nil }

func listAlarms(c *call, onlyWaiting bool) object {
	found := alarms(c.station, c.limit(), onlyWaiting)
	return object{"limit", c.limit(), "count", len(found), "alarms", found}
}

func alarmAck(c *call) (object, *refusal) {
	source := c.text("sourceOrd", "")
	if !allowed(source) {
		return nil, refuse(outsideAllowlist + source)
	}
	acknowledged := 0
	for _, alarm := range c.station.Alarms {
		if !alarm.Acknowledged && bare(alarm.Source) == bare(source) {
			alarm.Acknowledged = true
			acknowledged++
		}
	}
	return object{
		"sourceOrd", source, "normalizedSourceOrd", bare(source), "acknowledged", acknowledged,
		"note", c.text("note", "Acknowledged via MCP"),
	}, nil
}
