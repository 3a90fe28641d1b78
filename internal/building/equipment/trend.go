package equipment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"nmcp/internal/building/niagara"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
	"nmcp/internal/value"
)

const (
	// mostPages has room for a week of records a minute apart.
	mostPages = 25
	// A pause of more than gapFactor times the usual one between records is a gap.
	gapFactor = 4
)

// Trend is a point's history over a span of time.
type Trend struct {
	Point
	From, To time.Time
	IsState  bool
	// Stretches holds the good samples. Between two stretches, the value is not known.
	Stretches [][]Sample
	// Bad counts the records that are left out for their status or their value.
	Bad int
	// Cut is set if there were too many records, so that the later ones were not read.
	Cut bool
}

// Sample is a value at a moment. A state is 0 or 1.
type Sample struct {
	At    time.Time
	Value float64
}

// Trended lists the unit's points that have a history.
func (u *Unit) Trended() []Point {
	return slices.DeleteFunc(slices.Clone(u.Points), func(p Point) bool { return p.History == "" })
}

// Trend reads one of a unit's histories over a span that ends now or, on exports, where they do.
func (st *Station) Trend(ctx context.Context, unit *Unit, history string, span time.Duration) (*Trend, error) {
	points := unit.Trended()
	i := slices.IndexFunc(points, func(p Point) bool { return p.History == history })
	if i < 0 {
		return nil, invalid.Errorf("%s has no such history", unit.Name)
	}
	c, err := st.connect(ctx)
	if err != nil {
		return nil, err
	}
	now, err := st.service.Records.Now(servers.SelectionOf(c.state.Pinned))
	if err != nil {
		return nil, err
	}
	trend := &Trend{Point: points[i], From: now.Add(-span), To: now, IsState: points[i].isState}
	records, err := c.readRecords(ctx, trend)
	if isRefused(err) {
		return nil, invalid.Wrap(fmt.Errorf("the history of %s cannot be read: %w", trend.Name, err))
	}
	if err != nil {
		return nil, err
	}
	trend.add(records)
	return trend, nil
}

type record struct {
	at  time.Time
	raw string
}

// readRecords goes on until a page is empty. A short one proves nothing, since a station may have a low limit.
func (c *connection) readRecords(ctx context.Context, trend *Trend) (records []record, err error) {
	start, end := int(trend.From.UnixMilli()), int(trend.To.UnixMilli())
	for range mostPages {
		page, err := c.read(ctx, "nmcp.history.read", value.Object{"id": trend.History, "startTime": start, "endTime": end})
		if err != nil {
			return nil, err
		}
		before := len(records)
		for _, item := range list(page["records"]) {
			at, isTime := value.Float(object(item)["timestamp"])
			if isTime && int(at) >= start && int(at) <= end {
				records = append(records, record{time.UnixMilli(int64(at)), value.Text(object(item)["value"])})
			}
		}
		if len(records) == before {
			return records, nil
		}
		slices.SortStableFunc(records[before:], func(a, b record) int { return a.at.Compare(b.at) })
		start = int(records[len(records)-1].at.UnixMilli()) + 1
		if start > end {
			return records, nil
		}
	}
	trend.Cut = true
	return records, nil
}

// add ends a stretch at each bad record and each gap.
func (t *Trend) add(records []record) {
	longest := gapFactor * usualPause(records)
	isBroken := true
	for i, r := range records {
		amount, isGood := t.amountOf(r.raw)
		if !isGood {
			t.Bad++
			isBroken = true
			continue
		}
		if isBroken || r.at.Sub(records[i-1].at) > longest {
			t.Stretches = append(t.Stretches, nil)
		}
		isBroken = false
		last := len(t.Stretches) - 1
		t.Stretches[last] = append(t.Stretches[last], Sample{r.at, amount})
	}
}

func (t *Trend) amountOf(raw string) (amount float64, isGood bool) {
	if t.IsState {
		on, isKnown := niagara.IsOn(raw, t.active)
		if on {
			amount = 1
		}
		return amount, isKnown
	}
	trusted, unit := niagara.TrustedValue(raw)
	amount, isNumber := value.Float(trusted)
	return amount, isNumber && !t.isImplausible(amount, cmp.Or(unit, t.Unit))
}

// usualPause is the median time between records.
func usualPause(records []record) time.Duration {
	if len(records) < 2 {
		return 0
	}
	var pauses []time.Duration
	for i := 1; i < len(records); i++ {
		pauses = append(pauses, records[i].at.Sub(records[i-1].at))
	}
	slices.Sort(pauses)
	return pauses[(len(pauses)-1)/2]
}
