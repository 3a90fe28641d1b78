package engine_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"nmcp/steps"
)

// In a generated plan every write has a note, as in "w3 1 2", that names its
// step and loop items. Its value tells who put it there: write 3 sends 3000 to
// 3999, and operators use negative numbers.
const (
	valuesPerWrite = 1000
	// sensorBound is the most that a reading may add to a value with within.
	sensorBound = 5
)

var simulatedPoints = []string{"a", "b", "p1", "p2", "p3"}

// writeFacts is what the generator knows of a write step.
type writeFacts struct {
	id        string
	temporary bool
	// maximum is its within bound, or 0.
	maximum int
	// sends is how many calls a finished run must have made; forbidden, that it must make none.
	sends     int
	forbidden bool
	// ownsPoint is set if no other step writes its point.
	ownsPoint bool
}

type generatedPlan struct {
	text   string
	writes []writeFacts
	// variants holds the plan and its edits by their text, once compiled.
	variants map[string]*steps.Plan
}

// GoString is how rapid shows a plan that fails.
func (g *generatedPlan) GoString() string { return "\n" + g.text }

func (g *generatedPlan) compiled(text string) (plan *steps.Plan, err error) {
	if g.variants[text] == nil {
		g.variants[text], err = compile(text, nil, usualCatalog())
	}
	return g.variants[text], err
}

// place is where in a plan a step is being generated.
type place struct {
	indent        string
	blocks, items []string
	// sensor is the latest reading in scope.
	sensor string
	// times is how often a finished run has passed here for certain.
	times int
}

type planWriter struct {
	*generatedPlan
	t     *rapid.T
	out   strings.Builder
	count int
	// size is the number of writes after which the plan only closes its blocks.
	size int
}

var plans = rapid.Custom(func(t *rapid.T) *generatedPlan {
	w := &planWriter{generatedPlan: &generatedPlan{variants: map[string]*steps.Plan{}}, t: t}
	w.size = 2 + w.pick(4)
	w.steps(place{times: 1})
	if len(w.writes) == 0 {
		w.write(place{indent: "  "}, false)
	}
	w.text = w.out.String()
	return w.generatedPlan
})

// pick takes a remainder, since draws lean heavily towards small numbers.
func (w *planWriter) pick(n int) int { return int(rapid.Uint64().Draw(w.t, "") % uint64(n)) }

// chance holds about once in n times.
func (w *planWriter) chance(n int) bool { return w.pick(n) == n-1 }

func (w *planWriter) line(at place, format string, args ...any) {
	fmt.Fprintf(&w.out, at.indent+format+"\n", args...)
}

func (w *planWriter) open(at place, kind string) string {
	w.count++
	w.line(at, "- id: %s%d", kind, w.count)
	return fmt.Sprint(kind, w.count)
}

func (w *planWriter) steps(at place) {
	w.line(at, "steps:")
	at.indent += "  "
	for n := 1 + w.pick(4); n > 0; n-- {
		kinds := "wtlrbtwlpaqefhv"
		if len(at.blocks) >= 3 {
			kinds = "wtrpaq"
		}
		if len(w.writes) >= w.size {
			kinds, n = "paqf", 1
		}
		switch kinds[w.pick(len(kinds))] {
		case 'w':
			w.write(at, false)
		case 't':
			w.write(at, true)
		case 'r':
			at.sensor = w.read(at)
			w.write(at, w.chance(2))
		case 'b':
			w.block(at, false)
		case 'l':
			w.block(at, len(at.items) < 2)
		case 'p':
			w.pause(at)
		case 'a':
			w.open(at, "ask")
			w.line(at, "  ask: Go on")
			w.line(at, "  timeout: 20s")
		case 'q':
			w.require(at)
			at.times = 0
		case 'e':
			w.endedFromInside(at)
		case 'h':
			w.heldTest(at)
		case 'v':
			w.watchedTest(at)
		case 'f':
			w.open(at, "check")
			w.line(at, "  check: %d > 0", w.pick(2))
		}
	}
}

func (w *planWriter) read(at place) string {
	id := w.open(at, "read")
	w.line(at, "  call: get")
	w.line(at, "  with: {key: sensor}")
	if w.chance(6) {
		w.line(at, "  poll: {every: 2s, timeout: 5s, until: result.value > 1}")
	}
	return "steps." + id + ".result.value"
}

func (w *planWriter) pause(at place) {
	w.open(at, "wait")
	w.line(at, "  wait: %ds", 1+w.pick(15))
}

// heldTest overrides a point of its own, and gives what that reads later as the evidence of a check.
func (w *planWriter) heldTest(at place) {
	w.open(at, "block")
	w.line(at, "  steps:")
	at.indent += "    "
	facts := writeFacts{id: w.open(at, "w"), temporary: true, sends: at.times, ownsPoint: true}
	w.writes = append(w.writes, facts)
	note, key := fmt.Sprint("w", len(w.writes)), "own"+facts.id
	for _, item := range at.items {
		note, key = note+" ${{ "+item+" }}", key+"_${{ "+item+" }}"
	}
	w.line(at, "  call: set")
	w.line(at, "  with: {note: %q, key: %q, value: %d}", note, key, len(w.writes)*valuesPerWrite)
	w.line(at, "  temporary: true")
	w.pause(at)
	id := w.open(at, "read")
	w.line(at, "  call: get")
	w.line(at, "  with: {key: %q}", key)
	w.line(at, `- {name: %q, check: 1 > 0, evidence: {held: "${{ steps.%s.result.value }}"}}`, key, id)
}

// watchedTest samples for a while, and gives the samples' times as the evidence of a check.
func (w *planWriter) watchedTest(at place) {
	id := w.open(at, "read")
	w.line(at, "  call: get")
	w.line(at, "  with: {key: sensor}")
	w.line(at, "  poll: {every: 2s, timeout: 8s}")
	w.line(at, `- {check: len(steps.%s.samples) > 0, evidence: {times: "${{ map(steps.%[1]s.samples, .at) }}"}}`, id)
}

// require may end its own block only; endedFromInside covers the others.
func (w *planWriter) require(at place) {
	reading := w.read(at)
	w.open(at, "require")
	w.line(at, "  require: %s < 3", reading)
}

// endedFromInside is a block that a block inside it ends, before a write that must never go out.
func (w *planWriter) endedFromInside(at place) {
	outer := w.open(at, "block")
	w.line(at, "  steps:")
	at.indent, at.times = at.indent+"    ", 0
	w.open(at, "block")
	w.line(at, "  steps:")
	inner := at
	inner.indent, inner.blocks = at.indent+"    ", nil
	w.write(inner, true)
	w.line(inner, "- {require: 1 > 2, ends: %s}", outer)
	w.write(at, false)
	w.writes[len(w.writes)-1].forbidden = true
}

func (w *planWriter) block(at place, loop bool) {
	inner := at
	id := w.open(at, "block")
	inner.indent, inner.blocks = at.indent+"  ", append(slices.Clip(at.blocks), id)
	unsure := func(odds int, format string, args ...any) {
		if w.chance(odds) {
			w.line(inner, format, args...)
			inner.times = 0
		}
	}
	if loop {
		item, size := "i"+id, 2+w.pick(2)
		w.line(inner, "for_each: [%s]", "1, 2, 3"[:3*size-2])
		w.line(inner, "as: %s", item)
		w.line(inner, "parallel: %d", 1+w.pick(3))
		inner.items, inner.times = append(slices.Clip(at.items), item), at.times*size
		unsure(3, "max_failures: %s", []string{"1", "all"}[w.pick(2)])
		unsure(6, "waves: [1, 2]")
		if w.chance(6) {
			w.line(inner, "stagger: 2s")
		}
	}
	unsure(6, "on_error: continue")
	unsure(5, "timeout: %ds", 1+w.pick(20))
	unsure(5, "guard: {every: 3s, steps: [{id: smoke%s, call: get, with: {key: smoke}}, {require: steps.smoke%[1]s.result.value == 0, name: Safe}]}", id)
	w.steps(inner)
}

func (w *planWriter) write(at place, temporary bool) {
	facts := writeFacts{id: w.open(at, "w"), temporary: temporary, sends: at.times}
	at.indent += "  "
	base := (len(w.writes) + 1) * valuesPerWrite
	note, sum, key := fmt.Sprint("w", len(w.writes)+1), fmt.Sprint(base), []string{"a", "b"}[w.pick(2)]
	for i, item := range at.items {
		note, sum = note+" ${{ "+item+" }}", fmt.Sprintf("%s + %s * %d", sum, item, []int{100, 20}[i])
		if !w.chance(3) {
			key = "p${{ " + item + " }}"
		}
	}
	if at.sensor != "" && !w.chance(4) {
		sum += " + " + at.sensor
		facts.maximum = base + valuesPerWrite/2
		sum += fmt.Sprintf(" + (%s > %d ? %d : 0)", at.sensor, sensorBound, valuesPerWrite/2)
	}
	blind := w.chance(4)
	w.line(at, "call: %s", map[[2]bool]string{{true, true}: "open", {true, false}: "send", {false, true}: "set", {false, false}: "set"}[[2]bool{blind, temporary}])
	w.line(at, "with:")
	w.line(at, "  note: %s", note)
	switch {
	case blind && temporary:
		w.line(at, "  key: door_%s", key)
		facts.maximum = 0
	case !blind:
		w.line(at, "  key: %s", key)
		fallthrough
	default:
		w.line(at, `  value: "${{ %s }}"`, sum)
	}
	// While something may be held, validation wants a reading to be bounded.
	held := temporary || slices.ContainsFunc(w.writes, func(earlier writeFacts) bool { return earlier.temporary })
	if facts.maximum > 0 && (held && !w.chance(3) || w.chance(4)) {
		w.line(at, "within: {value: {type: number, maximum: %d}}", facts.maximum)
	} else {
		facts.maximum = 0
	}
	w.writeOptions(at, &facts)
	w.writes = append(w.writes, facts)
}

func (w *planWriter) writeOptions(at place, facts *writeFacts) {
	if facts.temporary && len(at.blocks) > 1 && w.chance(2) {
		w.line(at, "temporary: %s", at.blocks[w.pick(len(at.blocks))])
	} else if facts.temporary {
		w.line(at, "temporary: true")
	}
	if w.chance(5) {
		w.line(at, "retry: {times: 2, every: 1s}")
	}
	if w.chance(6) {
		w.line(at, "on_error: continue")
		facts.sends = 0
	}
	if at.sensor != "" && w.chance(5) {
		w.line(at, "if: %s < 3", at.sensor)
		facts.sends = 0
	}
}
