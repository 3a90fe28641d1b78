package hvac

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/internal/building/sim/framework"
)

const historySpan = 14 * 24 * time.Hour

// device is a field controller as the station sees it.
type device struct {
	name       string
	style      style
	goesDown   bool
	downAfter  time.Duration // from the reset
	writeDelay time.Duration
	defects    map[string]*defect // by the role's first name
}

func (d *device) downFromTheStart() bool { return d.goesDown && d.downAfter == 0 }

// defect is what is wrong with one point.
type defect struct {
	missing, wrongUnit              bool
	keepsValue, chatters, noiseless bool
	name                            string
	flag, cause                     string
	reads                           optional // whatever is really so
	polling                         framework.Polling
	pollEvery                       time.Duration
	levels                          map[int]float64
	overrideLasts, maxOverride      time.Duration
}

func (d *device) defect(role string) *defect {
	if d.defects == nil {
		d.defects = map[string]*defect{}
	}
	if d.defects[role] == nil {
		d.defects[role] = &defect{levels: map[int]float64{}}
	}
	return d.defects[role]
}

// proxy is one point on its way from a controller to the station.
type proxy struct {
	role
	defect
	building *Building
	device   *device
	shownIn  *unit
	source   uint64 // of its noise

	held         *command // nil unless it is writable
	send         func(moment, optional)
	read, actual func(moment) float64
}

// controls is how commands reach one piece of equipment.
type controls struct {
	commands []command
	send     func(index int, at moment, v optional)
}

// addPoints puts equipment's points in its device's points folder.
func addPoints[E any](b *Building, parent *framework.Component, d *device, equipment E, points []point[E], c controls) {
	folder := parent.Add("points", "bacnet:BacnetPointDeviceExt")
	for number, p := range points {
		x := &proxy{role: p.role, building: b, device: d, shownIn: p.unit, source: hash(d.name + p.names[0])}
		if found := d.defects[p.names[0]]; found != nil {
			x.defect = *found
		}
		if x.polling == framework.Polled && slices.Contains(neverPolled, p.names[0]) {
			x.polling = framework.NeverPolled
		}
		if x.missing || !p.fits(equipment) {
			continue
		}
		if p.unit != nil && p.unit.metric != nil && b.metric != x.wrongUnit {
			x.shownIn = p.unit.metric
		}
		x.read = func(t moment) float64 { return p.read(equipment, t) }
		x.actual = x.sensed
		if p.actual != nil {
			x.actual = func(t moment) float64 { return p.actual(equipment, t) }
		}
		if p.use == output || p.use == setting {
			x.held = &c.commands[p.command]
			x.send = func(at moment, v optional) { c.send(p.command, at, v) }
		}
		x.publish(folder, number+1)
	}
}

func (x *proxy) sensed(t moment) float64 {
	if x.held != nil {
		if held := x.held.held(t); held.set {
			return held.value
		}
	}
	return x.read(t)
}

func (x *proxy) value(at time.Time) framework.Value {
	b, t := x.building, momentOf(at)
	if x.flag == "stale" || x.flag == "disabled" {
		t = b.visitStart // the last that the station heard
	}
	v := x.reads.or(x.sensed(t))
	switch x.kind() {
	case framework.Boolean:
		return framework.Bool(v != 0)
	case framework.Enum:
		return framework.Text(framework.Enum, [...]string{"Unoccupied", "Occupied"}[int(v)])
	}
	if x.held != nil && x.held.held(t).set {
		return framework.Number(x.shownIn.shown(v))
	}
	if x.use == sensor && !x.noiseless {
		v += x.unit.noise * gaussian(b.seed, x.source, int64((t-b.visitStart)/fineStep))
	}
	if !x.unit.signed {
		v = max(v, 0)
	}
	return framework.Number(round(x.shownIn.shown(v), x.shownIn.decimals))
}

func (x *proxy) hasPriorityArray() bool { return x.writable() && x.use != setting && !x.keepsValue }

// shown converts a quantity of the model to the point's unit.
func (x *proxy) shown(v float64) float64 {
	if x.shownIn == nil {
		return v
	}
	return x.shownIn.shown(v)
}

func (x *proxy) write(at time.Time, v framework.Value) {
	switch {
	case !v.Set && !x.hasPriorityArray():
	case !v.Set:
		x.send(momentOf(at), optional{})
	case x.shownIn == nil:
		x.send(momentOf(at), some(v.Number))
	default:
		const largest = 1e6 // keeps the model's arithmetic finite
		x.send(momentOf(at), some(x.shownIn.modelled(clamp(v.Number, -largest, largest))))
	}
}

func (x *proxy) publish(folder *framework.Component, number int) {
	add := folder.AddPoint
	if x.writable() {
		add = folder.AddWritable
	}
	component := add(framework.Escape(cmp.Or(x.name, x.names[x.device.style])), x.kind())
	p := component.Point
	component.AddProxyExt(x.connection(number))
	p.Facets = x.facets()
	p.MaxOverride = x.maxOverride
	if x.flag != "" {
		p.Flags = append(p.Flags, x.flag)
	}
	if x.device.style == spelledOut && x.name == "" {
		for tag := range strings.FieldsSeq("point " + x.tags) {
			component.Tag(tag, framework.Marker)
		}
	}
	x.building.truths[component.Ord] = func(t moment) float64 { return x.shown(x.actual(t)) }
	if x.held != nil && !x.hasPriorityArray() {
		x.building.kept[component.Ord] = func(t moment) float64 { return x.shown(x.sensed(t)) }
	}
	// A history would keep the point subscribed.
	if x.trend > 0 && x.polling == framework.Polled {
		x.addHistory(component)
	}
	x.plantOverrides(p)
	if x.chatters {
		x.building.chatter(component)
	}
}

func (x *proxy) facets() string {
	switch x.kind() {
	case framework.Boolean:
		return "trueText=On,falseText=Off"
	case framework.Enum:
		return "range={Occupied=1,Unoccupied=2}"
	}
	facets := fmt.Sprintf("units=%s,precision=%d", x.shownIn.symbol, x.shownIn.decimals)
	if x.building.Station.OlderSpellings {
		return facets
	}
	return facets + ",min=-inf,max=+inf"
}

func (x *proxy) connection(number int) *framework.Proxy {
	connection := &framework.Proxy{
		Read:          x.value,
		ObjectID:      x.objectType() + ":" + strconv.Itoa(number),
		PriorityArray: x.hasPriorityArray(),
		StatusFacet:   statusFacets[x.names[0]],
		FaultCause:    x.cause,
		Polling:       x.polling,
		PollEvery:     x.pollEvery,
		WriteDelay:    x.device.writeDelay,
	}
	if x.send != nil {
		connection.Write = x.write
	}
	if x.device.goesDown {
		connection.DownSince = x.building.Station.Now().Add(x.device.downAfter)
	}
	return connection
}

var objectFamilies = map[framework.Kind]string{framework.Numeric: "analog", framework.Boolean: "binary", framework.Enum: "multiState"}

// objectType is the type of the point's BACnet object. An output always has a priority array.
func (x *proxy) objectType() string {
	family := objectFamilies[x.kind()]
	switch {
	case !x.writable():
		return family + "Input"
	case strings.HasSuffix(x.tags, "cmd") && x.hasPriorityArray():
		return family + "Output"
	}
	return family + "Value"
}

func (x *proxy) addHistory(component *framework.Component) {
	station := x.building.Station
	history := &framework.History{
		ID:    "/" + station.Name + "/" + framework.Escape(x.device.name) + "_" + component.Name,
		Point: component.Point, Interval: x.trend, Capacity: int(historySpan / x.trend),
		Since: station.Now().Add(-historySpan), Empty: x.device.downFromTheStart(),
	}
	station.AddHistory(history)
	component.Add(string(x.kind())+"Interval", "history:"+string(x.kind())+"IntervalHistoryExt").
		Set("enabled", "Boolean", "true").
		Set("historyId", "HistoryId", history.ID).
		Set("interval", "RelTime", framework.Minutes(x.trend)).
		Set("capacity", "Capacity", strconv.Itoa(history.Capacity))
}

func (x *proxy) plantOverrides(p *framework.Point) {
	for level, number := range x.levels {
		v := framework.Number(number)
		if p.Kind == framework.Boolean {
			v = framework.Bool(number != 0)
		}
		if level == framework.Manual && x.overrideLasts > 0 {
			p.OverrideFor(v, x.overrideLasts)
		} else {
			p.Write(level, v)
		}
	}
}
