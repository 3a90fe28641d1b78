package service

import (
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/sim/framework"
)

func deviceStatus(component *framework.Component) string {
	if component.IsProxyExt() {
		return slotTexts(component).text("status")
	}
	if slot, ok := component.Get("status"); ok {
		return slot.Value
	}
	return "unknown"
}

// equipmentStatus takes every child of a network for a device, folders too.
func equipmentStatus(c *call) (object, *refusal) {
	ord, limit := bare(c.text("networkOrd", "")), c.limit()
	networks := c.station.Find(driversOrd).Children
	if ord != "" {
		network, refused := c.resolve(ord, "Equipment status error")
		if refused != nil {
			return nil, refused
		}
		networks = []*framework.Component{network}
	}
	descend := c.flag("includeDescendants", false)
	var devices list
	for _, network := range networks {
		members := network.Children
		if descend && ord != "" {
			members = slices.Collect(network.Walk())[1:]
		}
		for _, device := range first(members, limit-len(devices)) {
			devices = append(devices, object{
				"name", device.Name, "displayName", device.DisplayName(), "type", device.ShortType(), "ord", device.Ord,
				"network", network.Name, "pointCount", len(device.Children), "status", deviceStatus(device),
			})
		}
	}
	return object{"networkOrd", orNull(ord), "includeDescendants", descend, "limit", limit, "count", len(devices), "devices", devices}, nil
}

func isNetwork(component *framework.Component) bool { return component.ShortType() == "BacnetNetwork" }

// bacnetDevices gives ORDs that do not resolve, as nMCP does.
func bacnetDevices(c *call) (object, *refusal) {
	network, refused := c.resolve(bare(c.text("networkOrd", "")), "BACnet runtime error [UnresolvedException]")
	if refused != nil {
		return nil, refused
	}
	if !isNetwork(network) {
		return nil, refuse("BACnet runtime unsupported: network component does not expose getDeviceList()")
	}
	devices := collect(network, c.limit(), func(device *framework.Component) object {
		if device.ShortType() != "BacnetDevice" {
			return nil
		}
		address, _ := device.Get("address")
		return object{
			"name", device.Name, "ord", network.Ord + "/slot:" + device.Name, "instanceNumber", numberIn(device, "instanceNumber"),
			"address", address.Value, "networkNumber", numberIn(device, "networkNumber"),
		}
	})
	return object{"networkOrd", network.Ord, "limit", c.limit(), "count", len(devices), "devices", devices}, nil
}

func numberIn(component *framework.Component, name string) int {
	slot, _ := component.Get(name)
	if number, err := strconv.Atoi(slot.Value); err == nil {
		return number
	}
	return -1
}

// discoverAndAdd finds nothing new: every simulated device is in the station already.
func discoverAndAdd(c *call) (object, *refusal) {
	network, refused := c.resolve(bare(c.text("networkOrd", "")), "Discovery error")
	if refused != nil {
		return nil, refused
	}
	detail := "no discovery method found on B" + network.ShortType()
	if isNetwork(network) {
		detail = "triggered via discover()"
	}
	return object{"networkOrd", network.Ord, "status", "requested", "detail", detail}, nil
}

func deviceProfile(c *call) (object, *refusal) {
	device, refused := c.resolve(bare(c.text("deviceOrd", "")), "Device profile error")
	if refused != nil {
		return nil, refused
	}
	limit, descend := c.limit(), c.flag("includeDescendants", true)
	components := append([]*framework.Component{device}, device.Children...)
	if descend {
		components = slices.Collect(device.Walk())
	}
	counts := map[string]int{}
	var faulted, untrended list
	for _, component := range components {
		if !countsAsPoint(component) {
			continue
		}
		status := read(component).status
		trended := slices.ContainsFunc(component.Children, func(child *framework.Component) bool { return contains(child.Type, "history") })
		entry := append(identify(component), "status", status, "historyEnabled", trended)
		for _, trait := range append(strings.Split(status, ","), pointClass(component), "point") {
			counts[trait]++
		}
		if strings.Contains(status, "fault") {
			faulted = append(faulted, entry)
		}
		if !trended {
			untrended = append(untrended, entry)
		}
	}
	hasPoints := counts["point"] > 0
	// No type name has both Point and Writable in it, so nMCP never finds a writable here.
	return object{
		"deviceOrd", c.text("deviceOrd", ""), "normalizedDeviceOrd", device.Ord, "includeDescendants", descend, "limit", limit,
		"device", object{"name", device.Name, "displayName", device.DisplayName(), "type", device.ShortType()},
		"summary", object{
			"componentsScanned", len(components), "pointsScanned", counts["point"], "writablePointCount", 0,
			"faultPointCount", counts["fault"], "stalePointCount", counts["stale"], "overriddenPointCount", counts["overridden"],
			"historyEnabledPointCount", counts["point"] - len(untrended),
		},
		"pointTypeCounts", object{
			"numeric", counts["numeric"], "boolean", counts["boolean"], "enum", counts["enum"], "string", counts["string"], "other", counts["other"],
		},
		"actionCandidates", list{}, "writableCandidates", list{},
		"faultedPoints", first(faulted, limit), "historyCandidates", first(untrended, limit),
		"capabilities", object{
			"canReadPoints", hasPoints, "canWritePoints", false, "canInvokeActions", false,
			"canProvisionHistory", len(untrended) > 0, "canScanHaystack", hasPoints,
		},
		"nextSteps", list{"Read a point with nmcp.point.read."},
	}, nil
}

func pointClass(component *framework.Component) string {
	if component.Point == nil {
		return "other"
	}
	return strings.ToLower(string(component.Point.Kind))
}
