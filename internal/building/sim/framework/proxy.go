package framework

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// ReadDelay is how long a controller takes to answer a forced read.
const ReadDelay = time.Second

const proxyExtName = "proxyExt"

// Polling says when the station reads a point from its controller.
type Polling int

const (
	// Polled is a point that something subscribes to, such as a history.
	Polled Polling = iota
	// Unsubscribed is a point that was polled once, and keeps that value until a read is forced.
	Unsubscribed
	// NeverPolled is a point that is zero and stale until a read is forced.
	NeverPolled
)

// StatusFacet names what a BACnet point prints after its status.
type StatusFacet string

// The facets that a point can ask its driver for.
const (
	EventState     StatusFacet = "state"
	ActivePriority StatusFacet = "bac"
	Reliability    StatusFacet = "reliability"
)

// Proxy joins a point to a BACnet object in a field controller.
type Proxy struct {
	Read  func(at time.Time) Value
	Write func(at time.Time, v Value) // null releases

	ObjectID      string // such as analogValue:3
	PriorityArray bool   // whether the object has one of its own
	StatusFacet   StatusFacet
	FaultCause    string

	Polling    Polling
	PollEvery  time.Duration // zero: always fresh
	WriteDelay time.Duration
	DownSince  time.Time // zero if the controller always answers

	forced time.Time // when the last forced read was answered
}

// AddProxyExt joins a point to its controller, and gives it the child that says how.
func (c *Component) AddProxyExt(proxy *Proxy) {
	c.Point.Proxy = proxy
	c.Add(proxyExtName, "bacnet:Bacnet"+string(c.Point.Kind)+"ProxyExt")
}

// IsProxyExt reports whether the component is the proxy extension of its parent.
func (c *Component) IsProxyExt() bool {
	return c.Name == proxyExtName && c.Parent.Point != nil && c.Parent.Point.Proxy != nil
}

// ForceRead polls the controller once. The answer comes after ReadDelay.
func (p *Point) ForceRead() {
	station := p.owner.station
	station.After(ReadDelay, func() {
		if !p.Proxy.downAt(station.now) {
			// Just before now, so that a write later in this millisecond is not in the answer.
			p.Proxy.forced = station.now.Add(-time.Millisecond)
		}
	})
}

func (x *Proxy) downAt(at time.Time) bool { return !x.DownSince.IsZero() && !at.Before(x.DownSince) }

// unread reports whether the station has yet to hear the point's value.
func (p *Point) unread() bool {
	return p.Proxy != nil && p.Proxy.Polling == NeverPolled && !p.Proxy.forced.After(p.owner.station.AllPolled)
}

// polled is when the station last heard from the controller.
func (x *Proxy) polled(at, allPolled time.Time) time.Time {
	if x.downAt(at) {
		at = x.DownSince
		if at.Before(allPolled) {
			return allPolled
		}
	}
	last := at
	switch {
	case x.Polling != Polled:
		last = allPolled
	case at.After(allPolled) && x.PollEvery > 0:
		last = allPolled.Add(at.Sub(allPolled).Truncate(x.PollEvery))
	}
	if x.forced.After(last) && !x.forced.After(at) {
		return x.forced
	}
	return last
}

// statusFacet is the text after a point's status and level. It comes with a reading, so an unread point has none.
func (p *Point) statusFacet() string {
	if p.Proxy == nil || p.unread() || p.owner.station.OlderSpellings {
		return ""
	}
	var text string
	switch p.Proxy.StatusFacet {
	case EventState:
		text = "normal" // even for a tripped safety, whose object raises no alarm of its own
	case ActivePriority:
		level := Fallback
		if p.Proxy.PriorityArray {
			_, level = p.active()
		}
		text = levelName(level)
	case Reliability:
		text = "noFaultDetected"
		if slices.Contains(p.Flags, "fault") {
			text = "openLoop"
		}
	default:
		return ""
	}
	return " " + string(p.Proxy.StatusFacet) + "=" + text
}

var dataTypes = map[Kind]string{Numeric: "REAL", Boolean: "ENUMERATED", Enum: "Unsigned"}

func (p *Point) proxySlots() []Slot {
	x, station := p.Proxy, p.owner.station
	readStatus, policy := "Polled", "defaultPolicy"
	if x.Polling != Polled {
		readStatus = "Unsubscribed"
	}
	if x.PollEvery > 0 {
		policy = "slowPolicy"
	}
	slots := []Slot{
		{"status", "Status", statusText(p.flagsAt(station.now))},
		{"faultCause", "String", x.FaultCause},
		{"tuningPolicyName", "String", policy},
		{"objectId", "BacnetObjectIdentifier", x.ObjectID},
	}
	if station.OlderSpellings {
		slots = append(slots, Slot{"readStatus", "String", strings.ToLower(readStatus)})
		if p.Writable() {
			slots = append(slots, Slot{"prioritized", "Boolean", strconv.FormatBool(x.PriorityArray)})
		}
		return slots
	}
	written, writeStatus := Value{}.withStatus(), "Read Only"
	if p.Writable() {
		winner, level := p.active()
		written, writeStatus = winner.withStatus()+" @ "+levelName(level), "Writable"
	}
	return append(slots,
		Slot{"enabled", "Boolean", strconv.FormatBool(!slices.Contains(p.Flags, "disabled"))},
		Slot{"deviceFacets", "Facets", p.deviceFacets()},
		Slot{"conversion", "ProxyConversion", "Default"},
		Slot{"readValue", "Status" + string(p.Kind), p.Value().withStatus()},
		Slot{"writeValue", "Status" + string(p.Kind), written},
		Slot{"propertyId", "DynamicEnum", "Present Value"},
		Slot{"propertyArrayIndex", "Integer", "-1"},
		Slot{"dataType", "String", dataTypes[p.Kind]},
		Slot{"readStatus", "String", readStatus},
		Slot{"writeStatus", "String", writeStatus},
	)
}

// deviceFacets has priPV only for a value object, since an output always has a priority array.
func (p *Point) deviceFacets() string {
	if !strings.Contains(p.Proxy.ObjectID, "Value:") {
		return p.Facets
	}
	return p.Facets + ",priPV=" + strconv.FormatBool(p.Proxy.PriorityArray)
}
