package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"nmcp/internal/building/equipment"
)

// The size of a trend in its own units. The page stretches it, and sets the labels around it as text, so that a phone can read them.
const trendWidth, trendHeight = 1000, 100

// trendChart is a trend as the page draws it.
type trendChart struct {
	*equipment.Trend
	// Path is empty if there is no good sample.
	Path verbatim
	// Levels labels the scale from the top, and Times the axis from the left, both at even steps.
	Levels, Times []string
	// Range says the lowest and the highest value.
	Range string
}

func newTrendChart(trend *equipment.Trend) *trendChart {
	chart := &trendChart{Trend: trend}
	if len(trend.Stretches) == 0 {
		return chart
	}
	low, high := chart.scale()
	span := trend.To.Sub(trend.From)
	var path strings.Builder
	for _, stretch := range trend.Stretches {
		for i, sample := range stretch {
			x := trendWidth * sample.At.Sub(trend.From).Seconds() / span.Seconds()
			y := trendHeight * (high - sample.Value) / (high - low)
			switch {
			case i == 0:
				// A line of no length shows a lone sample as a dot.
				fmt.Fprintf(&path, "M%.1f %.1fh0", x, y)
			case trend.IsState:
				fmt.Fprintf(&path, "H%.1fV%.1f", x, y)
			default:
				fmt.Fprintf(&path, "L%.1f %.1f", x, y)
			}
		}
	}
	chart.Path = verbatim(path.String())
	layout := "Mon 15:04"
	if span > 48*time.Hour {
		layout = "Mon 2 Jan"
	}
	const steps = 3
	for step := range time.Duration(steps + 1) {
		chart.Times = append(chart.Times, trend.From.Add(span*step/steps).Local().Format(layout))
	}
	return chart
}

// scale sets the labels, and gives the values at the chart's foot and top.
func (c *trendChart) scale() (low, high float64) {
	if c.IsState {
		c.Levels = []string{"on", "off"}
		return 0, 1
	}
	low, high = math.Inf(1), math.Inf(-1)
	for _, stretch := range c.Stretches {
		for _, sample := range stretch {
			low, high = min(low, sample.Value), max(high, sample.Value)
		}
	}
	c.Range = strings.TrimSpace(numeral(low) + " to " + numeral(high) + " " + c.Unit)
	// A scale that hugs the values makes noise look like a swing.
	const leastDegrees = 6
	if !strings.HasPrefix(c.Unit, "°") {
		low, high = min(low, 0), max(high, 0)
	} else if spare := leastDegrees - (high - low); spare > 0 {
		low, high = low-spare/2, high+spare/2
	}
	if c.Unit == "%" {
		high = max(high, 100)
	}
	if high == low {
		high++
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/2)))
	low, high = math.Floor(low/step)*step, math.Ceil(high/step)*step
	c.Levels = []string{numeral(high), numeral((low + high) / 2), numeral(low)}
	return low, high
}

func numeral(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100+0, 'f', -1, 64) }
