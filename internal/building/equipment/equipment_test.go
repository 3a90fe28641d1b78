package equipment

import (
	"testing"
	"time"

	"nmcp/internal/value"
)

var roomTemperature = Point{Unit: "°F", plausible: value.Object{"low": 40, "high": 110, "unit": "°F"}}

func TestOnlyATrustedValueIsShown(t *testing.T) {
	closedWhenWell := Point{Role: "freeze_alarm", isState: true, active: []any{false}}
	for _, c := range []struct {
		point        Point
		raw          string
		mayBeOld     bool
		quality      Quality
		text, status string
	}{
		{roomTemperature, "72.5 °F {ok}", false, Good, "72.5 °F", "ok"},
		{roomTemperature, "72.5 {overridden} @ 8", false, Notable, "72.5 °F", "overridden"},
		{roomTemperature, "22.0 °C {ok}", false, Good, "22 °C", "ok"},
		{roomTemperature, "72.5 °F {ok}", true, Bad, "", "not polled"},
		{roomTemperature, "72.5 °F {down,stale}", false, Bad, "", "down, stale"},
		{roomTemperature, "0.0 °F {fault}", false, Bad, "", "fault"},
		{roomTemperature, "-40.0 °F {ok}", false, Bad, "", "implausible"},
		{roomTemperature, "nan {ok}", false, Bad, "", "unreadable"},
		{roomTemperature, "1,050 {ok}", false, Bad, "", "unreadable"},
		{roomTemperature, "Auto {ok}", false, Bad, "", "unreadable"},
		{roomTemperature, "", false, Bad, "", "unreadable"},
		{closedWhenWell, "true {ok}", false, Good, "off", "ok"},
		{closedWhenWell, "false {ok}", false, Notable, "on", "tripped"},
		{closedWhenWell, "true {null}", false, Bad, "", "null"},
	} {
		got := c.point.judge(c.raw, c.mayBeOld)
		if got.Quality != c.quality || got.Text != c.text || got.Status != c.status {
			t.Errorf("%q is %s, %q, %q", c.raw, got.Quality, got.Text, got.Status)
		}
	}
}

func TestATrendBreaksAtBadRecordsAndGaps(t *testing.T) {
	var records []record
	add := func(minute int, raw string) {
		records = append(records, record{time.Unix(int64(minute)*60, 0), raw})
	}
	add(0, "70 { } {ok}")
	add(5, "71 { } {ok}")
	add(10, "0 { } {down}")
	add(15, "72 { } {ok}")
	add(20, "72 { } {ok}")
	add(200, "73 { } {ok}")
	trend := &Trend{Point: roomTemperature}
	trend.add(records)
	if len(trend.Stretches) != 3 || trend.Bad != 1 {
		t.Errorf("got %v, with %d bad", trend.Stretches, trend.Bad)
	}
}

func TestSearchIgnoresCaseAndSeparators(t *testing.T) {
	station := &Station{Units: []*Unit{
		{Name: "VAV-101", Room: "Office 101", AHU: "AHU-1"},
		{Name: "VAV-102", Room: "Server Room", AHU: "AHU-2"},
		{Name: "AHU-1", Kind: "air handler"},
	}}
	for query, want := range map[string]string{
		"vav_101": "VAV-101 ", "server": "VAV-102 ", "room server": "VAV-102 ", "ahu 1": "AHU-1 VAV-101 ", "handler": "AHU-1 ", "lobby": "",
	} {
		got := ""
		for _, unit := range station.Search(query) {
			got += unit.Name + " "
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}
