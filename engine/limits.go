package engine

import (
	"cmp"
	"fmt"

	"nmcp/internal/value"
)

// Limits bound a whole run. They are counted, not measured, so a plan passes or fails alike on every machine.
type Limits struct {
	// Steps is how many steps and loop items the run may record.
	Steps int
	// Work is how many steps one walk of the plan may run, recorded or not. Each round of a poll or guard counts by itself.
	Work int
	// Bytes is the memory that the recorded results and samples may take, as value.Size estimates it.
	Bytes int
}

func (l Limits) orDefault() Limits {
	return Limits{
		Steps: cmp.Or(l.Steps, 1_000_000),
		Work:  cmp.Or(l.Work, 10_000_000),
		Bytes: cmp.Or(l.Bytes, 1<<30),
	}
}

const (
	splitTheWork = `split the work over several runs, or give a block of reads "record: outputs"`
	keepLess     = `ask for less, poll less often, or give a block of reads "record: outputs"`
)

// admit counts a step or item that is about to run, and stops the run if it is past a limit.
func (f *frame) admit(address string) *exit {
	*f.work++
	if limit := f.m.config.Limits.Work; *f.work > limit && !f.m.config.Format1 {
		return f.m.refuse(address, "the run has reached its limit of %d steps, recorded or not; split the work over several runs", limit)
	}
	return f.checkKept(address)
}

// checkKept stops the run if it has no room for what the step at address would add.
func (f *frame) checkKept(address string) *exit {
	limits := f.m.config.Limits
	if f.m.config.Format1 || f.state.sequence < limits.Steps && f.state.bytes <= limits.Bytes {
		return nil
	}
	r := f.state.records[address]
	switch {
	case r != nil && r.end.final():
		// It adds nothing.
		return nil
	case f.state.bytes > limits.Bytes:
		return f.m.refuse(address, "the run has reached its limit of %d MiB of results and samples; "+keepLess, limits.Bytes>>20)
	case r == nil || r.sequence == 0:
		return f.m.refuse(address, "the run has reached its limit of %d steps and items; "+splitTheWork, limits.Steps)
	}
	return nil
}

// refuse stops the whole run. It halts as an interruption does, so that all is restored
// and neither on_error nor max_failures passes over it. The run then ends as failed.
func (m *Machine) refuse(address, format string, limit int) *exit {
	m.overLimit = cmp.Or(m.overLimit, address+": "+fmt.Sprintf(format, limit))
	m.stopAll(Interrupted, m.overLimit)
	return m.halt
}

// size is about the memory that an end's values take.
func (e *End) size() int {
	if e == nil {
		return 0
	}
	size := len(e.Text) + value.Size(e.Result.Value) + value.Size(e.Content.Value)
	if e.Check != nil {
		size += value.Size(map[string]any(e.Check.Evidence))
	}
	return size
}

// ownSize is the record's share of State.bytes.
func (r *record) ownSize() int {
	size := r.end.size()
	for _, sample := range r.samples {
		size += value.Size(sample)
	}
	return size
}

// size is the share of the whole tree.
func (r *record) size() (size int) {
	for inner := range r.all() {
		size += inner.ownSize()
	}
	return size
}
