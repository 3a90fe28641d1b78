package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/internal/building/niagara"
	"nmcp/internal/value"
)

// Chart is series over one span of time.
type Chart struct {
	Title  string    `json:"title"`
	Series []*Series `json:"series"`
	// marks holds the checks that were made meanwhile.
	marks []*Check
}

// Series is the values of one point.
type Series struct {
	Name string `json:"name"`
	Ord  string `json:"ord,omitempty"`
	Unit string `json:"unit,omitempty"`
	// Command is set for values that were written, each of which lasts until the next or until Until.
	Command bool      `json:"command"`
	Samples []Sample  `json:"samples"`
	Until   time.Time `json:"until,omitzero"`
	// usual is the median peak of the series with this name and unit, over all subjects.
	usual float64
	// background is set for a point of other equipment, which is drawn small.
	background bool
}

// Sample is a value at a moment.
type Sample struct {
	At    time.Time `json:"at"`
	Value float64   `json:"value"`
}

// stateUnit stands in as the unit of a boolean.
const stateUnit = "on/off"

// amount reads a number or a boolean, bare or as a station prints it.
func amount(v any) (number float64, unit string, known bool) {
	if text, isText := v.(string); isText {
		v, unit = niagara.TrustedValue(text)
	}
	if on, isState := v.(bool); isState {
		return map[bool]float64{true: 1}[on], stateUnit, true
	}
	number, known = value.Float(v)
	return number, unit, known
}

// plot gathers the series of one chart.
type plot struct {
	subject string
	site    *site
	series  []*Series
	// reads holds the single readings of points, which join a series if that point is also polled.
	reads []engine.StepRecord
}

// maxSeries keeps a poll of many values from filling pages.
const maxSeries = 12

func (p *plot) add(step engine.StepRecord) {
	if end := step.End; len(step.Samples) == 0 && end != nil && end.Role == engine.RoleRead && word(object(end.Result.Value)["ord"]) != "" {
		p.reads = append(p.reads, step)
	}
	path := engine.Path(step.Address)
	for _, sample := range step.Samples {
		if at, known := moment(object(sample)["at"]); known {
			p.take(at, path[strings.LastIndex(path, "/")+1:], object(sample)["result"])
		}
	}
}

// take plots a value, a point's reading, or each field of an object.
func (p *plot) take(at time.Time, name string, v any) {
	result, isObject := v.(map[string]any)
	switch reading, isReading := result["value"]; {
	case !isObject:
		p.put(at, p.site.named(p.subject, name), v)
	case isReading && word(result["ord"]) != "":
		p.put(at, p.site.point(p.subject, word(result["ord"])), reading)
	case isReading:
		of := p.site.named(p.subject, name)
		of.unit = cmp.Or(of.unit, word(result["unit"]))
		p.put(at, of, reading)
	case !slices.ContainsFunc(fields(result), isPage):
		for _, field := range fields(result) {
			p.take(at, field.Name, field.Value)
		}
	}
}

// isPage tells a poll that pages through rows from one that watches values.
func isPage(field Field) bool {
	rows, _ := field.Value.([]any)
	return len(rows) > 0 && object(rows[0]) != nil
}

func (p *plot) find(of point) *Series {
	for _, series := range p.series {
		if series.Ord == of.ord && series.Name == of.name {
			return series
		}
	}
	return nil
}

func (p *plot) put(at time.Time, of point, v any) {
	number, unit, known := amount(v)
	// A boolean that belongs to no point is one that the plan computed, and is not drawn.
	if !known || unit == stateUnit && of.ord == "" {
		return
	}
	series := p.find(of)
	if series == nil && len(p.series) < maxSeries {
		series = &Series{Name: of.name, Ord: of.ord, Unit: cmp.Or(unit, of.unit), background: of.foreign}
		p.series = append(p.series, series)
	}
	if series != nil {
		series.Samples = append(series.Samples, Sample{at.In(p.site.zone), number})
	}
}

func (p *plot) finish() []*Series {
	for _, series := range p.series {
		slices.SortStableFunc(series.Samples, func(a, b Sample) int { return a.At.Compare(b.At) })
	}
	return slices.DeleteFunc(p.series, func(s *Series) bool { return !s.Samples[len(s.Samples)-1].At.After(s.Samples[0].At) })
}

// chart sets an attempt's commands above its responses.
func (p *plot) chart(attempt *Attempt) *Chart {
	for _, read := range p.reads {
		result := object(read.End.Result.Value)
		if of := p.site.point(p.subject, word(result["ord"])); p.find(of) != nil {
			p.put(read.Ended, of, result["value"])
		}
	}
	responses := p.finish()
	if len(responses) == 0 {
		return nil
	}
	chart := &Chart{Title: "Readings", marks: attempt.Checks}
	for _, change := range attempt.Changes {
		// A block that started again has dropped the readings of its first try.
		dropped := change.Temporary && !change.Settled.IsZero() && !change.Settled.After(responses[0].Samples[0].At)
		if len(change.levels) == 0 || dropped || len(chart.Series) == maxSeries {
			continue
		}
		_, unit, _ := amount(change.Writes[0].Value.Value)
		command := &Series{Name: change.Point, Ord: change.point.ord, Unit: cmp.Or(unit, change.point.unit), Command: true, Samples: change.levels}
		if change.Temporary {
			command.Until = change.Settled
		}
		chart.Title = "Command and response"
		chart.Series = append(chart.Series, command)
	}
	chart.Series = append(chart.Series, responses...)
	return chart
}

// trend charts evidence that is a list of objects, each with a time in at.
func (s *site) trend(subject string, evidence Field) *Chart {
	rows, _ := evidence.Value.([]any)
	p := &plot{subject: subject, site: s}
	for _, row := range rows {
		at, known := moment(object(row)["at"])
		if !known {
			return nil
		}
		for _, field := range fields(object(row)) {
			if field.Name == "value" || field.Name == "result" {
				field.Name = evidence.Name
			}
			if field.Name != "at" {
				p.take(at, field.Name, field.Value)
			}
		}
	}
	if series := p.finish(); len(series) > 0 {
		return &Chart{Title: label(evidence.Name), Series: series}
	}
	return nil
}

func moment(v any) (time.Time, bool) {
	if milliseconds, isNumber := v.(int); isNumber {
		at := time.UnixMilli(int64(milliseconds))
		// JSON has no way to write other years.
		return at, at.Year() > 1 && at.Year() < 9999
	}
	at, err := time.Parse(time.RFC3339, word(v))
	return at, err == nil
}

func (s *Series) bounds() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, sample := range s.Samples {
		low, high = min(low, sample.Value), max(high, sample.Value)
	}
	return low, high
}

// shareScales lets a box that does not respond be drawn to the scale of those that do.
func shareScales(subjects []*Subject) {
	alike := map[[2]string][]*Series{}
	for _, subject := range subjects {
		for _, attempt := range subject.Attempts {
			for _, series := range cmp.Or(attempt.Chart, &Chart{}).Series {
				key := [2]string{series.Name, series.Unit}
				_, series.usual = series.bounds()
				alike[key] = append(alike[key], series)
			}
		}
	}
	for _, group := range alike {
		slices.SortFunc(group, func(a, b *Series) int { return cmp.Compare(a.usual, b.usual) })
		median := group[len(group)/2].usual
		for _, series := range group {
			series.usual = median
		}
	}
}
