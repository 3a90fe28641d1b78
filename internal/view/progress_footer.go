package view

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"nmcp/internal/runs"
)

const (
	footerEvery = 250 * time.Millisecond
	// footerLimit is how many items under way, and how many holds, the footer names.
	footerLimit = 5
	barWidth    = 20
)

// keepFooter redraws the footer until stop is called, which takes it away.
func (p *Printer) keepFooter(lines func() []Styled) (stop func()) {
	var drawing sync.WaitGroup
	stopped, ticker := make(chan struct{}), time.NewTicker(footerEvery)
	drawing.Go(func() {
		for shown := []Styled(nil); ; {
			select {
			case <-ticker.C:
				if p.stalled != nil && p.stalled() {
					// Frames that nobody sees would fill the queue.
					continue
				}
				if next := lines(); !slices.Equal(next, shown) {
					shown = next
					p.setFooter(shown)
				}
			case <-stopped:
				p.setFooter(nil)
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		drawing.Wait()
	}
}

func progressLines(progress runs.Progress) (lines []Styled) {
	for _, loop := range progress.Loops {
		if loop.Ended || loop.Total == 0 {
			continue
		}
		filled := min(barWidth*loop.Done/loop.Total, barWidth)
		lines = append(lines, Format("%s %s%s %s", bold(loop.Step), green(strings.Repeat("█", filled)), faint(strings.Repeat("░", barWidth-filled)), loopTally(loop)))
		var busy []Styled
		for _, item := range loop.Items {
			if item.Status == "" {
				busy = append(busy, Format("%s %s", item.Key, faint(item.Doing)))
			}
		}
		lines = append(lines, firstFew(busy)...)
	}
	if progress.Doing != "" {
		lines = append(lines, plain(progress.Doing))
	}
	if len(progress.Held) == 0 {
		return lines
	}
	held := make([]Styled, len(progress.Held))
	for i, says := range progress.Held {
		held[i] = plain(says)
	}
	return slices.Concat(lines, []Styled{yellow("Holding " + Count(len(held), "temporary write") + "; Ctrl-C restores")}, firstFew(held))
}

func firstFew(all []Styled) (lines []Styled) {
	for _, line := range all[:min(len(all), footerLimit)] {
		lines = append(lines, "  "+line)
	}
	if more := len(all) - footerLimit; more > 0 {
		lines = append(lines, faint(fmt.Sprintf("  and %d more", more)))
	}
	return lines
}

func loopTally(loop runs.LoopProgress) string {
	tally := fmt.Sprintf("%d of %d", loop.Done, loop.Total)
	if loop.Bad > 0 {
		tally += fmt.Sprintf(", %d to look into", loop.Bad)
	}
	if loop.Left >= time.Second {
		tally += ", about " + runs.Span(loop.Left) + " left"
	}
	return tally
}
