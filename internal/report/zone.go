package report

import (
	"cmp"
	"slices"
	"time"

	"nmcp/engine"
)

// Zone is the one time zone for a report on those runs: their site's, or this machine's if they name none or disagree.
func Zone(records []*Record) *time.Location {
	var names []string
	for _, record := range records {
		name := word(record.State.Pinned.Site["timezone"])
		if exports := record.State.Pinned.Exports; exports != nil {
			name = cmp.Or(name, exports.Timezone)
		}
		// The simulated building stands in no place, so its times are shown as the pages show theirs.
		if name != "" && !record.State.Pinned.Simulated && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && !slices.ContainsFunc(records, isLive) {
		// Exported times that have no zone are read as UTC, and only in UTC do they show as they were written.
		return time.UTC
	}
	if len(names) != 1 {
		return time.Local
	}
	zone, err := time.LoadLocation(names[0])
	if err != nil {
		return time.Local
	}
	return zone
}

func isLive(record *Record) bool { return record.State.Pinned.Exports == nil }

// zoneName names a zone for people. Go has no name for the machine's own, so that one is told by its offset on the run's day.
func zoneName(zone *time.Location, run *engine.State) string {
	if zone != time.Local {
		return zone.String()
	}
	at := cmp.Or(run.Started, run.Created).In(zone)
	if name, _ := at.Zone(); name == "UTC" {
		return name
	}
	return at.Format("MST (UTC-07:00)")
}

// wallClock gives a moment the same date and time of day in UTC, since a spreadsheet's times have no zone.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}
