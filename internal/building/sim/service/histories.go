package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"nmcp/internal/building/sim/framework"
)

func histories(station *framework.Station, limit int) (found list) {
	for _, h := range first(station.Histories, limit) {
		found = append(found, object{"id", h.ID, "displayName", framework.Unescape(lastName(h.ID))})
	}
	return found
}

func historyList(c *call) (object, *refusal) {
	found := histories(c.station, c.limit())
	return object{"limit", c.limit(), "count", len(found), "histories", found}, nil
}

// oldest visits the first records of a span, so a limit drops the newest.
func (c *call) oldest(start, end, limit int, visit func(time.Time, framework.Value)) *refusal {
	history := c.station.History(c.text("id", ""))
	if history == nil {
		return refuse("History not found: " + c.text("id", ""))
	}
	for at, v := range c.station.Records(history, time.UnixMilli(int64(start)), time.UnixMilli(int64(end))) {
		visit(at, v)
		limit--
		if limit == 0 {
			break
		}
	}
	return nil
}

func historyRead(c *call) (object, *refusal) {
	start, end := c.integer("startTime", 0), c.integer("endTime", int(c.station.Now().UnixMilli()))
	history := c.station.History(c.text("id", ""))
	var records list
	refused := c.oldest(start, end, c.limit(), func(at time.Time, v framework.Value) {
		records = append(records, object{"timestamp", at.UnixMilli(), "value", c.station.RecordText(history, at, v)})
	})
	return object{"id", c.text("id", ""), "startTime", start, "endTime", end, "count", len(records), "records", records}, refused
}

func trendSummary(c *call) (object, *refusal) {
	hours, end := c.integer("hours", 4), int(c.station.Now().UnixMilli())
	start := end - hours*int(time.Hour.Milliseconds())
	var samples []framework.Value
	refused := c.oldest(start, end, c.capped("limit", 200), func(_ time.Time, v framework.Value) { samples = append(samples, v) })
	var lowest, highest, earliest, latest string
	if len(samples) > 0 {
		byNumber := func(a, b framework.Value) int { return cmp.Compare(a.Number, b.Number) }
		lowest = slices.MinFunc(samples, byNumber).String()
		highest = slices.MaxFunc(samples, byNumber).String()
		earliest, latest = samples[0].String(), samples[len(samples)-1].String()
	}
	return object{
		"id", c.text("id", ""), "windowHours", hours, "sampleCount", len(samples),
		"min", lowest, "max", highest, "first", earliest, "last", latest, "startTime", start, "endTime", end,
	}, refused
}

func provisionHistory(c *call) (object, *refusal) {
	component, refused := c.resolve(bare(c.text("pointOrd", "")), "History provision error")
	if refused != nil {
		return nil, refused
	}
	given := c.text("historyId", "")
	id := given
	if !strings.HasPrefix(id, "/") {
		id = "/" + c.station.Name + "/" + id
	}
	exists := c.station.History(id) != nil
	if c.flag("debug", false) {
		return object{
			"pointOrd", component.Ord, "historyId", given, "historyService", object{"class", "BHistoryService"},
			"historyDatabase", object{"class", "BHistoryDatabase"}, "existingHistory", object{}, "existingHistoryFound", exists,
		}, nil
	}
	status, details := "alreadyConfigured", list{}
	switch {
	case component.Point == nil:
		status = "partial"
	case !exists:
		status, details = "configured", creationDetails(id)
		// nMCP adds no extension to the point, so nothing ever collects for the history.
		c.station.AddHistory(&framework.History{ID: id, Empty: true})
	}
	options, _ := c.args["typeOptions"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		details = append(details, "type option not applied: "+key)
	}
	echo := func(name string) any {
		if number, ok := whole(c.args[name]); ok {
			return number
		}
		return nil
	}
	return object{
		"status", status, "createdHistory", status == "configured", "pointOrd", component.Ord, "historyId", given,
		"enabled", c.flag("enabled", true), "sampleIntervalMs", echo("sampleIntervalMs"), "retentionCount", echo("retentionCount"),
		"details", details,
	}, nil
}

func creationDetails(id string) list {
	return list{
		"history create: db class=javax.baja.history.db.BHistoryDatabase",
		"history create: direct db create methods did not return BHistory",
		"history create: connection.createHistory invoked for " + id,
		"history create: connection.exists true for " + id,
		"history create: resolved after setConfig(BHistoryConfig)",
	}
}
