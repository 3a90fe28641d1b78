package expression

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nmcp/internal/value"
)

var trendFunctions = library{
	"align": {params: []param{anObject, aTime, aTime, aDuration, aDuration}, optional: 1, result: returns(ListType(MapType(AnyType))), run: align},
	"runs": {params: []param{aList}, run: runs, result: func(args []Type) Type {
		return ListType(ObjectType(map[string]Type{"value": args[0].Element(), "start": IntType, "count": IntType}))
	}},
}

// grid is the intervals that align fills, in milliseconds.
type grid struct{ start, every, hold int }

// historyRecord is one record of a history. Its value is nil if the record is bad.
type historyRecord struct {
	at    int
	value any
}

// align puts histories side by side, in one row for each interval.
func align(ev *evaluation, args []any) (any, error) {
	histories := args[0].(map[string]any)
	g := grid{start: int(args[1].(time.Time).UnixMilli()), every: int(args[3].(time.Duration).Milliseconds())}
	if len(args) > 4 {
		g.hold = int(args[4].(time.Duration).Milliseconds())
	}
	if g.every <= 0 {
		return nil, errors.New("align() needs an interval of at least 1ms")
	}
	if _, taken := histories["at"]; taken {
		return nil, errors.New(`align() gives each row's time as "at", so no history can have that name`)
	}
	count := max(0, (int(args[2].(time.Time).UnixMilli())-g.start+g.every-1)/g.every)
	cells := min(count, maxMemory) * (1 + len(histories))
	if err := cmp.Or(ev.allocate(min(count, maxMemory)*objectBytes+cells*fieldBytes), ev.spend(cells)); err != nil {
		return nil, err
	}
	rows := make([]map[string]any, count)
	for i := range rows {
		rows[i] = map[string]any{"at": g.start + i*g.every}
	}
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		records, err := readRecords(ev, histories[name])
		if err != nil {
			return nil, fmt.Errorf("the history %s: %w", quote(name), err)
		}
		g.fill(rows, name, records)
	}
	return toAnyList(rows), nil
}

func (g grid) fill(rows []map[string]any, name string, records []historyRecord) {
	next := 0
	for i, row := range rows {
		from := g.start + i*g.every
		for next < len(records) && records[next].at < from {
			next++
		}
		first := next
		for next < len(records) && records[next].at < from+g.every {
			next++
		}
		var v any
		switch {
		case next > first:
			v = summary(records[first:next])
		case next > 0 && from-records[next-1].at <= g.hold:
			// A bad record is held too, so the gap lasts until the next good one.
			v = records[next-1].value
		}
		if v != nil {
			row[name] = v
		}
	}
}

// summary is the mean of the good records if they are numbers, or else the last of them.
func summary(records []historyRecord) any {
	isBad := func(record historyRecord) bool { return record.value == nil }
	if slices.ContainsFunc(records, isBad) {
		records = slices.DeleteFunc(slices.Clone(records), isBad)
	}
	if len(records) == 0 {
		return nil
	}
	total := 0.0
	for _, record := range records {
		number, ok := value.Float(record.value)
		if !ok || len(records) == 1 {
			return records[len(records)-1].value
		}
		total += number / float64(len(records))
	}
	mean, _ := finite(total) // The mean of finite numbers is finite.
	return mean
}

// readRecords reads a history in order of time.
func readRecords(ev *evaluation, history any) ([]historyRecord, error) {
	list, ok := history.([]any)
	if !ok {
		return nil, fmt.Errorf("it is %s, not a list of records", Describe(history))
	}
	if err := ev.spend(parsingSteps * len(list)); err != nil {
		return nil, err
	}
	records := make([]historyRecord, 0, len(list))
	for i, item := range list {
		record, _ := item.(map[string]any)
		at, timed := record["timestamp"].(int)
		if !timed {
			return nil, fmt.Errorf("the record at index %d has no timestamp in milliseconds", i)
		}
		records = append(records, historyRecord{at, trusted(record["value"])})
	}
	slices.SortStableFunc(records, func(a, b historyRecord) int { return cmp.Compare(a.at, b.at) })
	return records, nil
}

// trusted is a record's value, or nil if it has none or a status that casts doubt on it.
func trusted(v any) any {
	text, isText := v.(string)
	if !isText {
		return v
	}
	v = currentLanguage().ReadRecord(text)
	if number, isFloat := v.(float64); isFloat {
		return intIfWhole(number)
	}
	return v
}

// runs groups equal neighbours.
func runs(ev *evaluation, args []any) (any, error) {
	items, found := args[0].([]any), []any{}
	if _, err := ev.chargeWalk(items, 0); err != nil {
		return nil, err
	}
	for start, i := 0, 1; start < len(items); i++ {
		if i < len(items) && Equal(items[i], items[start]) {
			continue
		}
		if err := ev.allocate(objectBytes + 3*fieldBytes); err != nil {
			return nil, err
		}
		found = append(found, map[string]any{"value": items[start], "start": start, "count": i - start})
		start = i
	}
	return found, nil
}
