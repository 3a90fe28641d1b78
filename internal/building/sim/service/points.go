package service

import (
	"strconv"
	"strings"

	"nmcp/internal/building/sim/framework"
	"nmcp/internal/value"
)

// countsAsPoint is nMCP's test. It misses every writable and takes in folders such as BacnetPointDeviceExt.
func countsAsPoint(component *framework.Component) bool {
	return strings.Contains(component.ShortType(), "Point")
}

type reading struct{ value, status, raw string }

func read(component *framework.Component) reading {
	raw, ok := component.Out()
	if !ok {
		return reading{"unavailable", "", "unavailable"}
	}
	open, end := strings.LastIndexByte(raw, '{'), strings.LastIndexByte(raw, '}')
	return reading{strings.TrimSpace(raw[:open]), raw[open+1 : end], raw}
}

func (r reading) fields() object { return object{"value", r.value, "status", r.status, "raw", r.raw} }

func describePoint(component *framework.Component) object {
	return append(object{"ord", component.Ord, "displayName", component.DisplayName(), "type", component.ShortType()}, read(component).fields()...)
}

func pointRead(c *call) (object, *refusal) {
	component, refused := c.resolve(c.text("ord", ""), "Point read error")
	if refused != nil {
		return nil, refused
	}
	return describePoint(component), nil
}

func pointSearch(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("root", driversOrd), "Point search error")
	if refused != nil {
		return nil, refused
	}
	name, typeName := c.text("nameFilter", ""), c.text("typeFilter", "")
	found := collect(root, c.limit(), func(component *framework.Component) object {
		if countsAsPoint(component) && contains(component.ShortType(), typeName) && contains(component.DisplayName(), name) {
			return describePoint(component)
		}
		return nil
	})
	return object{"root", root.Ord, "count", len(found), "points", found}, nil
}

// writeAt returns a tool that says "applied" whether or not anything was written.
func writeAt(level int, errorPrefix string) func(*call) (object, *refusal) {
	return func(c *call) (object, *refusal) {
		component, refused := c.resolve(bare(c.text("ord", "")), errorPrefix)
		if refused != nil {
			return nil, refused
		}
		detail := "no suitable write method found on B" + component.ShortType()
		if writeLevel(component, level, c.args["value"]) {
			detail = "set via setIn" + strconv.Itoa(level) + "(BValue)"
		}
		return object{
			"ord", component.Ord, "slot", framework.LevelSlot(level), "value", c.args["value"], "status", "applied", "detail", detail,
		}, nil
	}
}

// writeLevel reports whether the point took the value. nMCP's null is always
// numeric, so it releases no other kind of point, and it never wraps a string.
func writeLevel(component *framework.Component, level int, sent any) bool {
	v := framework.Value{Kind: framework.Numeric}
	if number, ok := value.Float(sent); ok {
		v = framework.Number(number)
	} else if on, ok := sent.(bool); ok {
		v = framework.Bool(on)
	} else if sent != nil {
		return false
	}
	point := component.Point
	if point == nil || !point.Writable() || point.Kind != v.Kind {
		return false
	}
	point.Write(level, v)
	return true
}

type faults struct {
	scanned                  int
	fault, stale, overridden list
}

// scanFaults caps the counts as well as the lists, and ignores down and alarm.
func scanFaults(root *framework.Component, limit int) (found faults) {
	for component := range root.Walk() {
		if !countsAsPoint(component) {
			continue
		}
		found.scanned++
		r := read(component)
		for flag, points := range map[string]*list{"fault": &found.fault, "stale": &found.stale, "overridden": &found.overridden} {
			if strings.Contains(r.status, flag) && len(*points) < limit {
				*points = append(*points, object{"ord", component.Ord, "displayName", component.DisplayName(), "status", r.status, "raw", r.raw})
			}
		}
	}
	return found
}

func (f faults) counts() object {
	return object{"faultCount", len(f.fault), "staleCount", len(f.stale), "overriddenCount", len(f.overridden), "faultPoints", f.fault}
}

func faultScan(c *call) (object, *refusal) {
	root, refused := c.resolve(c.text("root", driversOrd), "Fault scan error")
	if refused != nil {
		return nil, refused
	}
	found := scanFaults(root, c.limit())
	result := append(object{"root", root.Ord, "scanned", found.scanned}, found.counts()...)
	return append(result, "stalePoints", found.stale, "overriddenPoints", found.overridden), nil
}
