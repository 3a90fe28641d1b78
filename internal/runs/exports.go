package runs

import (
	"fmt"
	"path/filepath"
	"time"

	"nmcp/engine"
	"nmcp/internal/report"
)

// ExportsNotice heads what is shown of a run on exports.
func ExportsNotice(exports *engine.Exports) string {
	zone, err := time.LoadLocation(exports.Timezone)
	if err != nil {
		zone = time.UTC
	}
	return exportsNoticeIn(exports, zone)
}

func exportsNoticeIn(exports *engine.Exports, zone *time.Location) string {
	notice := fmt.Sprintf("TREND EXPORTS: this is from %s, not from a live station.", filepath.Base(exports.Path))
	if exports.End.IsZero() {
		return notice
	}
	const layout = "2006-01-02 15:04 MST"
	return fmt.Sprintf("%s The data runs from %s to %s.", notice, exports.Start.In(zone).Format(layout), exports.End.In(zone).Format(layout))
}

// noteExports has a report say which exports it is from, and when each run was really made: the run's own clock stood at the end of the data.
func noteExports(built *report.Report, records []*report.Record, zone *time.Location) {
	for i, run := range built.Runs {
		state := records[i].State
		if state.Pinned.Exports == nil {
			continue
		}
		run.Exports = exportsNoticeIn(state.Pinned.Exports, zone)
		if !run.Started.IsZero() {
			run.Started = state.Created.In(zone)
			run.Ended = run.Started
		}
	}
}
