package equipment

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"nmcp/internal/building/niagara"
	"nmcp/internal/value"
)

const (
	// valuesLife lets several tabs share one reading.
	valuesLife = 2 * time.Second
	// pollingLife is how long it is taken as known which points the station polls.
	pollingLife = 5 * time.Minute
	// controllerDelay is how long a controller has to answer a request for a value.
	controllerDelay = 2 * time.Second
)

// Quality is how far a value can be relied on.
type Quality string

// The qualities.
const (
	Good Quality = "good"
	// Notable is a true value that is overridden or in alarm.
	Notable Quality = "notable"
	// Bad is a point whose value is not known.
	Bad Quality = "bad"
)

// Value is what a point reads.
type Value struct {
	Point
	Quality Quality
	// Text is the value with its unit. It is empty if Quality is Bad.
	Text string
	// Status is a word or two, and Note says more of a bad value.
	Status, Note string
}

// Values is one reading of a unit's points.
type Values struct {
	At     time.Time
	Points []Value
}

// Values reads a unit's points, one call at a time. If the station is lost on the way, it gives none of them.
func (st *Station) Values(ctx context.Context, unit *Unit) (*Values, error) {
	key := unitKey{st.Server, unit.ord, unit.Name}
	return st.service.values.get(key, valuesLife, func() (*Values, error) {
		c, err := st.connect(ctx)
		if err != nil {
			return nil, err
		}
		unpolled, err := st.service.unpolled.get(key, pollingLife, func() ([]string, error) { return c.findUnpolled(ctx, unit) })
		if err != nil {
			return nil, err
		}
		old, err := c.fetch(ctx, unpolled)
		if err != nil {
			return nil, err
		}
		if len(old) < len(unpolled) {
			st.service.Sleep(controllerDelay)
		}
		now, err := st.service.Records.Now(st.selection())
		if err != nil {
			return nil, err
		}
		values := &Values{At: now}
		for _, point := range unit.Points {
			result, err := c.read(ctx, "nmcp.point.read", value.Object{"ord": point.Ord})
			switch {
			case isRefused(err):
				values.Points = append(values.Points, point.unknown("not read", err.Error()))
			case err != nil:
				return nil, err
			default:
				values.Points = append(values.Points, point.judge(text(result["raw"]), slices.Contains(old, point.Ord)))
			}
		}
		return values, nil
	})
}

// findUnpolled lists the ORDs of the points that nothing polls. Such a point keeps its last value, and may call that ok.
func (c *connection) findUnpolled(ctx context.Context, unit *Unit) (ords []string, err error) {
	for _, point := range unit.Points {
		proxy, err := c.read(ctx, niagara.ComponentRead, value.Object{"ord": niagara.Child(point.Ord, "proxyExt")})
		if err != nil && !isRefused(err) {
			return nil, err
		}
		slots := object(proxy["summary"])
		// A point with no proxy extension is the station's own.
		isUnknown := err != nil && !strings.Contains(err.Error(), "ORD not found")
		if isUnknown || strings.EqualFold(text(slots["readStatus"]), "unsubscribed") || strings.Contains(text(slots["status"]), "stale") {
			ords = append(ords, point.Ord)
		}
	}
	return ords, nil
}

// fetch has the station read points from their controllers, and returns those for which it refuses, as it does in read-only mode.
func (c *connection) fetch(ctx context.Context, ords []string) (refused []string, err error) {
	for _, ord := range ords {
		_, err := c.read(ctx, "nmcp.component.invokeAction", value.Object{"ord": niagara.Child(ord, "proxyExt"), "action": "forceRead"})
		if err != nil {
			// The config may disable the tool. A station that is lost shows in the reads that follow.
			refused = append(refused, ord)
		}
	}
	return refused, ctx.Err()
}

func (p Point) unknown(status, note string) Value {
	return Value{Point: p, Quality: Bad, Status: status, Note: note}
}

var flagMeanings = map[string]string{
	"down":     "Its controller does not answer",
	"stale":    "The station has no recent value",
	"fault":    "The station reports a fault on it",
	"disabled": "It is disabled in the station",
	"null":     "It has no value",
}

// judge says what a point's text comes to. mayBeOld is set if nothing keeps it current.
func (p Point) judge(raw string, mayBeOld bool) Value {
	reading := niagara.ParseReading(raw)
	status := strings.ReplaceAll(strings.Join(reading.Flags, ", "), "unackedAlarm", "unacknowledged")
	trusted, shownUnit := niagara.TrustedValue(raw)
	if trusted == nil {
		if status == "" || status == "ok" {
			return p.unknown("unreadable", "The station shows "+cmp.Or(raw, "nothing"))
		}
		return p.unknown(status, cmp.Or(flagMeanings[strings.ToLower(reading.Flags[0])], "The station shows "+raw))
	}
	unit := cmp.Or(shownUnit, p.Unit)
	shown := strings.TrimSpace(niagara.Unescape(value.Text(trusted)) + " " + unit)
	amount, isNumber := value.Float(trusted)
	on, isKnownState := niagara.IsOn(raw, p.active)
	if _, isBoolean := trusted.(bool); isBoolean && isKnownState {
		shown = onOrOff(on)
	}
	switch {
	case mayBeOld:
		return p.unknown("not polled", "It was "+shown+" when the station last read it, which may be long ago")
	case !p.isState && !isNumber:
		return p.unknown("unreadable", "The station shows "+raw+", which is no number")
	case isNumber && p.isImplausible(amount, unit):
		return p.unknown("implausible", "The station shows "+shown+", which no working point does")
	case on && strings.HasSuffix(p.Role, "_alarm"):
		// The point itself is healthy, and a green ok would say that all is well.
		return Value{Point: p, Quality: Notable, Text: shown, Status: "tripped"}
	case status == "":
		return Value{Point: p, Quality: Notable, Text: shown, Status: "no status"}
	case status != "ok":
		return Value{Point: p, Quality: Notable, Text: shown, Status: status}
	}
	return Value{Point: p, Quality: Good, Text: shown, Status: status}
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
