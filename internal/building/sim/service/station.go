package service

import (
	"strings"

	"nmcp/internal/building/sim/framework"
)

func stationInfo(c *call) (object, *refusal) {
	var cpu, model, version, cores, system, memory any
	if p := c.station.Platform; p != nil {
		cpu = p.CPU
		model = p.Model
		version = "1"
		cores = 1
		system = "simulated"
		memory = 1 << 20
	}
	return object{
		"stationName", c.station.Name, "hostId", c.station.HostID,
		"platformVersion", c.NiagaraVersion, "niagaraVersion", c.NiagaraVersion,
		"currentCpuUsage", cpu, "model", model, "modelVersion", version, "numCpus", cores,
		"osName", system, "osVersion", version, "overallCpuUsage", cpu, "totalPhysicalMemory", memory,
		"moduleVersion", moduleVersion, "readOnly", c.ReadOnly,
	}, nil
}

// stationRestart always fails: Niagara has none of the methods that nMCP looks for.
func stationRestart(c *call) (object, *refusal) {
	return object{"status", "failed", "reason", c.text("reason", "MCP-initiated restart"), "detail", "no restart method found"}, nil
}

func buildingBrief(c *call) (object, *refusal) {
	const alarmsShown, faultsCounted = 5, 10
	limit := c.capped("alarmLimit", 20)
	waiting := alarms(c.station, limit, true)
	drivers := c.station.Find(driversOrd)
	devices := 0
	for _, network := range drivers.Children {
		devices += len(network.Children)
	}
	return object{
		"stationName", c.station.Name, "moduleVersion", moduleVersion,
		"timestamp", c.station.Now().Add(c.station.ClockError).UnixMilli(),
		"alarmSummary", object{"totalQueried", limit, "unackedCount", len(waiting), "recentAlarms", first(waiting, alarmsShown)},
		"faultSummary", scanFaults(drivers, faultsCounted).counts(),
		"equipmentSummary", object{"networkCount", len(drivers.Children), "deviceCount", devices},
	}, nil
}

// exported are the sections of exportSchema, in the order of its reply.
var exported = []struct {
	name, flag, count string
	entries           func(c *call, root *framework.Component, limit int) list
}{
	{"devices", "includeDevices", "deviceCount", exportDevices},
	{"points", "includePoints", "pointCount", exportPoints},
	{"schedules", "includeSchedules", "scheduleCount", exportSchedules},
	{"histories", "includeHistories", "historyCount", func(c *call, _ *framework.Component, limit int) list { return histories(c.station, limit) }},
	{"links", "includeLinks", "linkCount", exportLinks},
}

func exportSchema(c *call) (object, *refusal) {
	root, refused := c.resolve(bare(c.text("rootOrd", framework.RootOrd)), "Station schema export error")
	if refused != nil {
		return nil, refused
	}
	var include, summary, sections object
	truncated := false
	for _, section := range exported {
		var entries list
		wanted := c.flag(section.flag, true)
		if wanted {
			entries = section.entries(c, root, c.MaxResults+1)
		}
		truncated = truncated || len(entries) > c.MaxResults
		entries = first(entries, c.MaxResults)
		include = append(include, section.name, wanted)
		summary = append(summary, section.count, len(entries))
		sections = append(sections, section.name, entries)
	}
	metadata := object{
		"schemaVersion", "1.0", "exportedAtMs", c.station.Now().UnixMilli(), "rootOrd", root.Ord,
		"truncated", truncated, "include", include,
	}
	return object{"station", append(object{"metadata", metadata, "summary", summary}, sections...)}, nil
}

func exportDevices(_ *call, root *framework.Component, limit int) list {
	return collect(root, limit, func(component *framework.Component) object {
		if !strings.HasSuffix(component.Type, "Device") {
			return nil
		}
		return append(identify(component), "status", deviceStatus(component))
	})
}

func exportPoints(_ *call, root *framework.Component, limit int) list {
	return collect(root, limit, func(component *framework.Component) object {
		if !countsAsPoint(component) {
			return nil
		}
		return append(identify(component), read(component).fields()...)
	})
}

func exportSchedules(c *call, root *framework.Component, limit int) list {
	return collect(root, limit, func(component *framework.Component) object {
		if component.Schedule == nil {
			return nil
		}
		return append(identify(component), "currentState", c.scheduleState(component.Schedule, c.station.Now()))
	})
}

func exportLinks(_ *call, root *framework.Component, limit int) (links list) {
	for component := range root.Walk() {
		for _, link := range component.Links {
			links = append(links, object{"source", link.Source.HandleOrd() + "/" + link.SourceSlot, "target", nil})
		}
	}
	return first(links, limit)
}
