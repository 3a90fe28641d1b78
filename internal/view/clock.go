package view

import (
	"strings"
	"time"
)

// Clock is a moment as the terminal and the pages show it: in this machine's time zone, which it names.
func Clock(moment time.Time) string { return clock(moment) }

func clock(moment time.Time) string {
	return moment.Local().Format(time.DateTime) + " " + zoneName(moment)
}

// zoneName is such as CST, or UTC+04:00 for a zone that has no abbreviation.
func zoneName(moment time.Time) string {
	local := moment.Local()
	name, _ := local.Zone()
	if name == "" || strings.ContainsAny(name, "+-") {
		return "UTC" + local.Format("-07:00")
	}
	return name
}
