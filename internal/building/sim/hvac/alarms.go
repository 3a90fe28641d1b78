package hvac

import (
	"slices"
	"strings"
	"time"

	"nmcp/internal/building/sim/framework"
)

const alarmExtName = "AlarmExt"

// alarm is a record to be planted.
type alarm struct {
	class, text  string
	priority     int
	ago          time.Duration
	acknowledged bool
}

// raiseAlarms gives even a healthy building a few records: old ones that were acknowledged, and two from the last hour.
func (b *Building) raiseAlarms() {
	for _, a := range []struct {
		unit int
		role string
		alarm
	}{
		{0, "FILT-A", alarm{"Maintenance", "Filter is dirty", 200, 9 * 24 * time.Hour, true}},
		{1, "SMOKE-A", alarm{"LifeSafety", "Duct smoke detector test", 1, 6 * 24 * time.Hour, true}},
		{0, "DA-T", alarm{"HVAC", "Supply air is warm", 100, 3 * 24 * time.Hour, true}},
		{1, "FILT-A", alarm{"Maintenance", "Filter is dirty", 200, 50 * time.Minute, false}},
		{1, "FILT-A", alarm{"Maintenance", "Filter is dirty", 200, 20 * time.Minute, false}},
	} {
		point := b.pointOf(b.ahus[a.unit], a.role)
		if point != nil {
			b.raise(point, a.alarm)
		}
	}
	slices.SortStableFunc(b.Station.Alarms, func(x, y *framework.Alarm) int { return x.At.Compare(y.At) })
}

// chatter raises an alarm every hour of the last week, none of them acknowledged.
func (b *Building) chatter(point *framework.Component) {
	for hours := 1; hours <= 7*24; hours++ {
		b.raise(point, alarm{class: "HVAC", text: "Out of range", priority: 100, ago: time.Duration(hours) * time.Hour})
	}
}

func (b *Building) raise(point *framework.Component, a alarm) {
	record := &framework.Alarm{At: b.Station.Now().Add(-a.ago), Class: a.class, Priority: a.priority, Acknowledged: a.acknowledged}
	if b.Station.OlderSpellings {
		record.Source = point.Ord
		record.Data = "msgText=" + a.text
	} else {
		record.Source = "local:|" + alarmExt(point, a.class).Ord
		record.Data = alarmData(point, a.text)
	}
	b.Station.Alarms = append(b.Station.Alarms, record)
}

// alarmExt returns the point's alarm extension, which it adds if there is none.
func alarmExt(point *framework.Component, class string) *framework.Component {
	existing := point.Child(alarmExtName)
	if existing != nil {
		return existing
	}
	return point.Add(alarmExtName, "alarm:AlarmSourceExt").Set("alarmClass", "String", class)
}

func alarmData(point *framework.Component, text string) string {
	value := "On"
	if point.Point.Kind != framework.Boolean {
		value = "85.0"
	}
	return strings.Join([]string{
		"alarmValue=" + value,
		"fromState=normal",
		"toState=offnormal",
		"msgText=" + text,
		"sourceName=" + point.DisplayName(),
		"presentValue=" + value,
		"status={alarm}",
		"TimeZone=UTC (+0)",
	}, ",")
}
