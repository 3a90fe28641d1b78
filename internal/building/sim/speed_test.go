package sim_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/internal/building/sim"
)

func BenchmarkReset(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		if err := sim.Reset(dir, sim.Scenario{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkOpen(b *testing.B) { reopen(b, b.TempDir()) }

// reopen opens a station and reads one airflow, as a command does.
func reopen(b *testing.B, dir string) {
	for b.Loop() {
		c := open(b, dir)
		c.number("VAV-101/SA-F")
		_ = c.Close()
	}
}

func BenchmarkRead(b *testing.B) {
	c := build(b, sim.Scenario{Boxes: 500})
	for b.Loop() {
		c.number("VAV-101/SA-F")
	}
}

func BenchmarkTestEveryBox(b *testing.B) {
	for b.Loop() {
		testEveryBox(b, b.TempDir())
	}
}

func BenchmarkOpenAfterTestingEveryBox(b *testing.B) {
	dir := b.TempDir()
	testEveryBox(b, dir)
	reopen(b, dir)
}

// testEveryBox works 500 boxes, two at a time, for 20 minutes each: 300,000 reads and 30,000 moves of the clock.
func testEveryBox(b *testing.B, dir string) {
	if err := sim.Reset(dir, sim.Scenario{Boxes: 500}); err != nil {
		b.Fatal(err)
	}
	c := open(b, dir)
	var dampers []string
	for _, name := range []string{"DPR-O", "DamperCmd"} {
		for _, found := range c.call("component.search", "nameFilter", name, "root", network, "limit", 500)["components"].([]any) {
			if damper := found.(map[string]any)["ord"].(string); strings.Contains(damper, "/MSTP") {
				dampers = append(dampers, damper)
			}
		}
	}
	c.equal("the number of dampers", len(dampers), 500)
	toFlow := strings.NewReplacer("DPR$2dO", "SA$2dF", "DamperCmd", "BoxFlow")
	for pair := range slices.Chunk(dampers, 2) {
		for _, position := range []any{0, 50, 100, nil} {
			for _, damper := range pair {
				c.call("point.override", "ord", damper, "value", position)
			}
			for range 30 {
				c.wait(10 * time.Second)
				for _, damper := range pair {
					for _, point := range []string{damper, toFlow.Replace(damper), ord("AHU-1/DA-P"), ord("AHU-1/SF-S"), ord("AHU-2/DuctStatic")} {
						c.call("point.read", "ord", point)
					}
				}
			}
		}
	}
}
