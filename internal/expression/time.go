package expression

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database

	"nmcp/internal/value"
)

// longestTime keeps the parsers away from text that cannot be a time or a duration.
const longestTime = 200

var errLongDuration = errors.New("a duration cannot be longer than 292 years")

// Duration reads a length of time such as "90s", "1h30m" or "14d". It is never negative.
func Duration(v any) (time.Duration, error) {
	switch v := v.(type) {
	case time.Duration:
		return Duration(v.String())
	case string:
		length, err := parseDuration(v)
		if length < 0 {
			return 0, fmt.Errorf("the duration %s is negative", quote(v))
		}
		return length, err
	case int, uint64, float64:
		return 0, needsUnit(value.Text(v))
	}
	return 0, fmt.Errorf("a duration is text such as 90s, 1h30m or 14d, not %s", Describe(v))
}

func needsUnit(number string) error {
	return fmt.Errorf("the duration %[1]s has no unit; write %[1]ss for seconds or %[1]sm for minutes", value.Shorten(number, 30))
}

var leadingDays = regexp.MustCompile(`^([+-]?)(\d+(?:\.\d+)?)d(\d.*)?$`)

func parseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if plainNumeral.MatchString(text) {
		return 0, needsUnit(text)
	}
	days, rest := "0h", text
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		days, rest = parts[1]+parts[2]+"h", parts[1]+"0s"+parts[3]
	}
	hours, daysErr := time.ParseDuration(days)
	length, restErr := time.ParseDuration(rest)
	if daysErr != nil || restErr != nil {
		return 0, fmt.Errorf("%s is not a duration; write one such as 500ms, 90s, 1h30m or 14d", quote(text))
	}
	if 24*hours.Abs().Seconds()+length.Abs().Seconds() >= time.Duration(math.MaxInt64).Seconds() {
		return 0, errLongDuration
	}
	return 24*hours + length, nil
}

// nanoseconds makes a duration of the result of arithmetic.
func nanoseconds(number any, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	float, _ := value.Float(number)
	if math.Abs(float) >= math.MaxInt64 {
		return nil, errLongDuration
	}
	if whole, ok := number.(int); ok {
		return time.Duration(whole), nil
	}
	return time.Duration(math.Round(float)), nil
}

// storable refuses a time that RFC 3339 cannot write.
func storable(moment time.Time) (any, error) {
	if year := moment.UTC().Year(); year < 0 || year > 9999 {
		return nil, errors.New("the time is outside the years 0 to 9999")
	}
	return moment, nil
}

// parseStored gives the time or duration that v is the stored text of, or else v.
func parseStored(v any) any {
	text, ok := v.(string)
	if !ok || !startsLikeNumber(text) || len(text) > longestTime {
		return v
	}
	if moment, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil {
		return moment
	}
	if length, err := parseDuration(text); err == nil {
		return length
	}
	return v
}

// parseStoredSteps is the cost of reading text that meets a time or a duration.
func parseStoredSteps(a, b any) int {
	if kinds := kindOf(a) | kindOf(b); kinds&kindString != 0 && kinds&(kindTime|kindDuration) != 0 {
		return parsingSteps
	}
	return 0
}

func startsLikeNumber(text string) bool {
	return text != "" && strings.IndexByte("0123456789+-.", text[0]) >= 0
}

// zone hides the pointer, which the VM would dereference.
type zone struct{ location *time.Location }

var (
	zones sync.Map // by name
	// zoneName leaves out files such as localtime, which would tie a plan to one machine.
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
)

func loadZone(name string) (zone, error) {
	if known, ok := zones.Load(name); ok {
		return known.(zone), nil
	}
	// The name is checked first, since loading it opens a file.
	var location *time.Location
	if zoneName.MatchString(name) && name != "Local" {
		location, _ = time.LoadLocation(name)
	}
	if location == nil {
		return zone{}, fmt.Errorf("%s is not a time zone; write a name such as America/Chicago or UTC", quote(name))
	}
	zones.Store(name, zone{location})
	return zone{location}, nil
}

func now(ev *evaluation, args []any) (any, error) {
	if ev.Now.IsZero() {
		return nil, &evalError{kind: ErrLater}
	}
	// Stored times keep milliseconds, and now() must equal its stored self.
	moment := ev.Now.UTC().Truncate(time.Millisecond)
	if len(args) > 0 {
		moment = moment.In(args[0].(zone).location)
	}
	return moment, nil
}

var dateLayouts = []string{
	time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.TimeOnly,
	time.RFC822, time.RFC850, time.RFC1123, time.RFC1123Z,
}

// date takes text, and perhaps a layout and a zone. Unlike expr's, it never consults the local zone.
func date(_ *evaluation, args []any) (any, error) {
	text, ok := args[0].(string)
	if !ok {
		return args[0], nil
	}
	layouts, location := dateLayouts, time.UTC
	if len(args) > 1 {
		layouts = []string{args[1].(string)}
	}
	if len(args) > 2 {
		location = args[2].(zone).location
	}
	for _, layout := range layouts {
		moment, err := time.ParseInLocation(layout, strings.TrimSpace(text), location)
		if err != nil {
			continue
		}
		// Go reads an abbreviation that it does not know as UTC.
		if name, offset := moment.Zone(); moment.Location() != location && offset == 0 && name != "" && name != "UTC" && name != "GMT" {
			return nil, fmt.Errorf("%s names no one time zone; give date() a layout and a zone such as America/Chicago", quote(name))
		}
		return storable(moment)
	}
	return nil, Missingf("%s is not a time in a form that date() was given or knows", quote(text))
}

func timePart(part func(time.Time) int) *function {
	return &function{params: []param{aTime}, result: returns(IntType), run: func(_ *evaluation, args []any) (any, error) {
		return part(args[0].(time.Time)), nil
	}}
}

func durationIn(unit time.Duration) *function {
	return &function{params: []param{aDuration}, result: returns(NumberType), run: func(_ *evaluation, args []any) (any, error) {
		return divide(args[0], unit)
	}}
}

func timeMethod(result Type, run func(moment time.Time, args []any) (any, error), params ...param) *function {
	return &function{params: append([]param{aTime}, params...), result: returns(result), run: func(_ *evaluation, args []any) (any, error) {
		return run(args[0].(time.Time), args[1:])
	}}
}

func snapping(moment func(time.Time, time.Duration) time.Time, length func(d, to time.Duration) time.Duration) *function {
	return &function{params: []param{{kinds: kindTime | kindDuration}, aDuration}, result: narrowed(kindTime | kindDuration),
		run: func(_ *evaluation, args []any) (any, error) {
			if d, ok := args[0].(time.Duration); ok {
				return length(d, args[1].(time.Duration)), nil
			}
			return storable(moment(args[0].(time.Time), args[1].(time.Duration)))
		}}
}

// timeFunctions has methods under a leading dot, with the receiver as first parameter.
var timeFunctions = library{
	"now":      {params: []param{aZone}, optional: 1, result: returns(timeType), run: now},
	"date":     {params: []param{{kinds: kindString | kindTime}, aString, aZone}, optional: 2, result: returns(timeType), run: date},
	"timezone": {params: []param{aZone}, result: returns(scalar(kindZone)), run: unchanged},
	"duration": {params: []param{aDuration}, result: returns(durationType), run: unchanged},
	"fromUnixMilli": {params: []param{anInt}, result: returns(timeType), run: func(_ *evaluation, args []any) (any, error) {
		return storable(time.UnixMilli(int64(args[0].(int))).UTC())
	}},

	".Year":         timePart(time.Time.Year),
	".Month":        timePart(func(t time.Time) int { return int(t.Month()) }),
	".Day":          timePart(time.Time.Day),
	".Hour":         timePart(time.Time.Hour),
	".Minute":       timePart(time.Time.Minute),
	".Second":       timePart(time.Time.Second),
	".Weekday":      timePart(func(t time.Time) int { return int(t.Weekday()) }),
	".YearDay":      timePart(time.Time.YearDay),
	".Unix":         timePart(func(t time.Time) int { return int(t.Unix()) }),
	".UnixMilli":    timePart(func(t time.Time) int { return int(t.UnixMilli()) }),
	".Hours":        durationIn(time.Hour),
	".Minutes":      durationIn(time.Minute),
	".Seconds":      durationIn(time.Second),
	".Milliseconds": durationIn(time.Millisecond),
	".Round":        snapping(time.Time.Round, time.Duration.Round),
	".Truncate":     snapping(time.Time.Truncate, time.Duration.Truncate),

	".Format": timeMethod(StringType, func(t time.Time, args []any) (any, error) { return t.Format(args[0].(string)), nil }, aString),
	".In":     timeMethod(timeType, func(t time.Time, args []any) (any, error) { return t.In(args[0].(zone).location), nil }, aZone),
	".UTC":    timeMethod(timeType, func(t time.Time, _ []any) (any, error) { return t.UTC(), nil }),
	".Add":    timeMethod(timeType, func(t time.Time, args []any) (any, error) { return add(t, args[0]) }, aDuration),
	".Sub":    timeMethod(durationType, func(t time.Time, args []any) (any, error) { return subtract(t, args[0]) }, aTime),
	".Before": timeMethod(BoolType, func(t time.Time, args []any) (any, error) { return t.Before(args[0].(time.Time)), nil }, aTime),
	".After":  timeMethod(BoolType, func(t time.Time, args []any) (any, error) { return t.After(args[0].(time.Time)), nil }, aTime),
}

var plainNumeral = regexp.MustCompile(`^[-+]?(\d*\.)?\d+$`)
