package report

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/internal/inert"
)

// The chart's geometry, in its own units.
const (
	chartWidth, plotLeft, plotRight = 720, 46, 708
	legendHeight, axisHeight        = 26, 22
	marksHeight                     = 16
	smallHeight, mainHeight         = 36, 84
)

// Lines differ in their dashes too, since reports are printed in grey.
var (
	commandPen  = `stroke="#8b5cd6" stroke-opacity=".45" stroke-width="5"`
	readingPens = []string{`stroke="#1f77c4" stroke-width="1.6"`, `stroke="#d9730d" stroke-width="1.6" stroke-dasharray="6 3"`,
		`stroke="#14958a" stroke-width="1.6" stroke-dasharray="2 2"`, `stroke="#b8488f" stroke-width="1.6" stroke-dasharray="8 3 2 3"`}
	markInks = map[Result]string{pass: "#1a7f4b", fail: "#c62828"}
)

// panel is the series that share a vertical scale.
type panel struct {
	series      []*Series
	top, height float64
	low, high   float64
}

func isMain(s *Series) bool { return !s.Command && !s.background && s.Unit != stateUnit }

// names lists the panel's legend.
func (p *panel) names() (names []string) {
	for _, series := range p.series {
		if name := series.legend(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Series) legend() string {
	name := cut(s.Name, 28)
	if s.Command {
		return name + " written"
	}
	return name
}

func (c *Chart) panels() (panels []*panel, height float64) {
	for _, series := range c.Series {
		i := slices.IndexFunc(panels, func(p *panel) bool {
			first := p.series[0]
			// A command is drawn with the readings of the same point, and with any others in its unit.
			return first.Name == series.Name || first.Unit == series.Unit && series.Unit != "" && series.Unit != stateUnit && len(p.names()) < len(readingPens)
		})
		if i < 0 {
			i = len(panels)
			panels = append(panels, &panel{})
		}
		panels[i].series = append(panels[i].series, series)
	}
	for _, p := range panels {
		p.top, p.height = height+legendHeight, mainHeight
		if !slices.ContainsFunc(p.series, isMain) || p.series[0].Unit == "%" && len(panels) > 1 {
			p.height = smallHeight
		}
		height = p.top + p.height
		p.scale()
	}
	return panels, height
}

// scale starts at zero unless zero means nothing, so that noise does not look like a response.
func (p *panel) scale() {
	low, high := math.Inf(1), math.Inf(-1)
	unit := p.series[0].Unit
	isTemperature := strings.HasPrefix(unit, "°") || unit == "K"
	for _, series := range p.series {
		least, most := series.bounds()
		low, high = min(low, least), max(high, most)
		if !isTemperature {
			low, high = min(low, 0), max(high, series.usual, 0)
		}
	}
	switch {
	case unit == stateUnit:
		p.low, p.high = 0, 1
		return
	case unit == "%":
		high = max(high, 100)
	case isTemperature && high-low < 8:
		low, high = (low+high)/2-4, (low+high)/2+4
	}
	// Halve first, since the difference of two very large floats overflows.
	span := high/2 - low/2
	if span <= 0 {
		span, high = 0.5, low+1
	}
	step := math.Pow(10, math.Floor(math.Log10(span)))
	if span/step >= 5 {
		step *= 2
	}
	p.low, p.high = max(math.Floor(low/step)*step, -math.MaxFloat64), min(math.Ceil(high/step)*step, math.MaxFloat64)
}

func (p *panel) y(v float64) float64 {
	return p.top + p.height*(1-(v/2-p.low/2)/(p.high/2-p.low/2))
}

// drawing is a chart being drawn.
type drawing struct {
	strings.Builder
	from, to time.Time
}

func (d *drawing) x(at time.Time) float64 {
	return plotLeft + (plotRight-plotLeft)*at.Sub(d.from).Seconds()/d.to.Sub(d.from).Seconds()
}

func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(d, format, args...) }

func (d *drawing) text(x, y float64, anchor, text string) {
	d.printf(`<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(inert.Line(text)))
}

// SVG draws the chart. It takes its text's colour from the page, and has no styles of its own.
func (c *Chart) SVG() template.HTML {
	d := &drawing{from: c.Series[0].Samples[0].At}
	for _, series := range c.Series {
		d.from = slices.MinFunc([]time.Time{d.from, series.Samples[0].At}, time.Time.Compare)
		d.to = slices.MaxFunc([]time.Time{d.to, series.Samples[len(series.Samples)-1].At, series.Until}, time.Time.Compare)
	}
	panels, bottom := c.panels()
	d.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 %d %.0f" role="img" aria-label="%s" font-size="11" fill="currentColor">`,
		chartWidth, bottom+axisHeight+float64(min(len(c.marks), 1)*marksHeight), html.EscapeString(inert.Line(c.Summary())))
	for _, p := range panels {
		d.frame(p)
		d.lines(p)
	}
	d.axis(bottom)
	d.marks(c.marks, bottom)
	return template.HTML(d.String() + "</svg>")
}

// Summary is the chart in words.
func (c *Chart) Summary() string {
	var parts []string
	for _, series := range c.Series {
		low, high := series.bounds()
		parts = append(parts, joinText(" ", series.Name, numeral(low), "to", numeral(high), series.Unit))
	}
	return c.Title + ": " + strings.Join(parts, "; ")
}

func numeral(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64)
	return strconv.FormatFloat(rounded+0, 'g', -1, 64)
}

func (d *drawing) frame(p *panel) {
	levels := []float64{p.low, p.high}
	if p.height == mainHeight {
		levels = append(levels, p.low/2+p.high/2)
	}
	for _, level := range levels {
		d.printf(`<path d="M%d %.0fH%d" stroke="currentColor" stroke-opacity=".15"/>`, plotLeft, p.y(level), plotRight)
		name := numeral(level)
		if p.series[0].Unit == stateUnit {
			name = map[float64]string{0: "off", 1: "on"}[level]
		}
		d.text(plotLeft-6, p.y(level)+4, "end", name)
	}
}

// lines draws commands as broad bands, and readings as thin lines over them.
func (d *drawing) lines(p *panel) {
	legend, readings := float64(plotLeft), 0
	for _, name := range p.names() {
		path, pen := fmt.Sprintf("M%.0f %.0fh16", legend, p.top-9), commandPen
		for _, series := range p.series {
			switch {
			case series.legend() != name:
			case series.Command:
				path += d.steps(p, series)
			default:
				path, pen = path+d.curve(p, series), readingPens[readings%len(readingPens)]
				readings++
			}
		}
		d.printf(`<path d="%s" fill="none" stroke-linejoin="round" %s/>`, path, pen)
		d.text(legend+21, p.top-5, "start", name)
		legend += 34 + 6.8*float64(len([]rune(name)))
	}
	if unit := p.series[0].Unit; unit != stateUnit {
		d.text(plotLeft-6, p.top-8, "end", cut(unit, 6))
	}
}

func (d *drawing) steps(p *panel, series *Series) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M%.1f %.1f", d.x(series.Samples[0].At), p.y(series.Samples[0].Value))
	for _, sample := range series.Samples[1:] {
		fmt.Fprintf(&path, "H%.1fV%.1f", d.x(sample.At), p.y(sample.Value))
	}
	end := float64(plotRight)
	if !series.Until.IsZero() {
		end = d.x(series.Until)
	}
	return path.String() + fmt.Sprintf("H%.1f", end)
}

func (d *drawing) curve(p *panel, series *Series) string {
	var path strings.Builder
	for i, sample := range d.thin(series.Samples) {
		format := "L%.1f %.1f"
		if i == 0 {
			format = "M%.1f %.1f"
		} else if series.Unit == stateUnit {
			format = "H%.1fV%.1f"
		}
		fmt.Fprintf(&path, format, d.x(sample.At), p.y(sample.Value))
	}
	return path.String()
}

// thin keeps the lowest and highest sample of each narrow column, so that no spike is lost.
func (d *drawing) thin(samples []Sample) (kept []Sample) {
	column := func(i int) int { return int(d.x(samples[i].At) / 3) }
	for i := 0; i < len(samples); {
		low, high, first := i, i, i
		for ; i < len(samples) && column(i) == column(first); i++ {
			if samples[i].Value < samples[low].Value {
				low = i
			} else if samples[i].Value > samples[high].Value {
				high = i
			}
		}
		kept = append(kept, samples[min(low, high)])
		if low != high {
			kept = append(kept, samples[max(low, high)])
		}
	}
	return kept
}

func (d *drawing) axis(bottom float64) {
	const day, most = 24 * time.Hour, 8
	span, step := d.to.Sub(d.from), time.Second
	for _, seconds := range []time.Duration{2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400} {
		if span/step > most {
			step = seconds * time.Second
		}
	}
	if span/step > most {
		step = (span/most/day + 1) * day
	}
	layout := "15:04"
	switch {
	case step < time.Minute:
		layout = time.TimeOnly
	case step >= day:
		layout = "Mon 2 Jan"
	case span > day:
		layout = "Mon 15:04"
	}
	midnight := time.Date(d.from.Year(), d.from.Month(), d.from.Day(), 0, 0, 0, 0, d.from.Location())
	for at := midnight.Add(d.from.Sub(midnight) / step * step); !at.After(d.to); at = at.Add(step) {
		if x := d.x(at); x >= plotLeft && x < plotRight-12 {
			d.printf(`<path d="M%.0f %.0fv4" stroke="currentColor" stroke-opacity=".4"/>`, x, bottom)
			// A change of the clocks must not move a day's name to the evening before.
			d.text(x, bottom+16, "middle", at.Add(step/day*time.Hour).Format(layout))
		}
	}
}

// marks numbers, below the axis, the moments at which the checks were made. Those made together stand side by side.
func (d *drawing) marks(checks []*Check, bottom float64) {
	free := float64(chartWidth)
	for i, check := range slices.Backward(checks) {
		x := min(d.x(check.At), plotRight)
		free = min(x, free-marksHeight+1)
		if free < plotLeft {
			return
		}
		if free == x {
			d.printf(`<path d="M%.0f %dV%.0f" stroke="currentColor" stroke-opacity=".35" stroke-dasharray="2 3"/>`, x, legendHeight, bottom)
		}
		d.printf(`<circle cx="%.0f" cy="%.0f" r="7" fill="%s"/><g fill="#fff" font-size="10">`, free, bottom+axisHeight+7, cmp.Or(markInks[check.Verdict], "#8a5a00"))
		d.text(free, bottom+axisHeight+10.5, "middle", strconv.Itoa(i+1))
		d.WriteString("</g>")
	}
}
