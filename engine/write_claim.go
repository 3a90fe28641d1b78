package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/approvals"
)

func (wt *writeTask) targets() []string {
	var targets []string
	for _, change := range wt.write.Changes {
		if change.Target != "" {
			targets = append(targets, change.Target)
		}
	}
	return targets
}

// claim waits until no other item is writing to the same targets, whose reads
// and read-backs would otherwise cross. It fails the write if another item or
// run holds one of them.
func (wt *writeTask) claim() *exit {
	targets := wt.targets()
	if len(targets) == 0 {
		return nil
	}
	wt.m.lock(targets)
	wt.locked = targets
	if stop := mostUrgent(wt.checkHeldByOtherItem(), wt.checkInDoubt()); stop != nil {
		return stop
	}
	// What this run holds is reserved for it already.
	isFree := func(target string) bool { return !wt.m.state.holds.Has(target) }
	if !slices.ContainsFunc(targets, isFree) && !wt.m.config.Format1 {
		return nil
	}
	reply := wt.m.perform(Effect{Reserve: &Reservation{Targets: targets, Keep: wt.write.Temporary}}, never)
	if reply.Fault != "" {
		return failure(wt.stepAddr, errors.New("not sent: "+reply.Error))
	}
	return nil
}

func (wt *writeTask) unlock() {
	wt.m.unlock(wt.locked)
	if wt.write.Temporary || wt.m.state.holds.taken > 0 {
		wt.m.free(wt.locked)
	}
}

func (wt *writeTask) checkHeldByOtherItem() *exit {
	for _, target := range wt.locked {
		stack := wt.state.holds.byTarget[target]
		if i := slices.IndexFunc(stack, func(h *Hold) bool { return !inside(wt.stepAddr, h.scope) }); i >= 0 {
			return failure(wt.stepAddr, fmt.Errorf("not sent: %s holds the same target since %s", stack[i].Write.Step, stack[i].Since.Format(time.RFC3339)))
		}
	}
	return nil
}

// checkInDoubt halts the write if an earlier one to the same target may still land.
func (wt *writeTask) checkInDoubt() *exit {
	overlaps := func(change approvals.Change) bool { return slices.Contains(wt.locked, change.Target) }
	for _, intent := range wt.state.unresolved {
		if intent.Outcome == WriteInDoubt && slices.ContainsFunc(intent.Write.Changes, overlaps) {
			return &exit{status: InDoubt, reason: wt.stepAddr + ": not sent, because an earlier write to the same target was in doubt"}
		}
	}
	return nil
}

func (m *Machine) lock(targets []string) {
	m.await(func() bool {
		i := slices.IndexFunc(targets, func(target string) bool { _, busy := m.locks[target]; return busy })
		if i >= 0 {
			m.locks[targets[i]] = append(m.locks[targets[i]], m.current)
		}
		return i < 0
	})
	for _, target := range targets {
		m.locks[target] = nil
	}
}

func (m *Machine) unlock(targets []string) {
	for _, target := range targets {
		for _, waiter := range m.locks[target] {
			m.wake(waiter)
		}
		delete(m.locks, target)
	}
}

// free lets other runs have those of the targets that this one does not hold.
func (m *Machine) free(targets []string) {
	targets = slices.DeleteFunc(slices.Clone(targets), m.state.holds.Has)
	if len(targets) > 0 {
		m.decision.Effects = append(m.decision.Effects, Effect{Free: targets})
	}
}
