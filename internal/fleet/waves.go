package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// memberState is how far one member has got.
type memberState int

// The states.
const (
	// unstarted members have yet to run, or can go on.
	unstarted memberState = iota
	passed
	// faulted members finished with a verdict that is no success.
	faulted
	// failed members could not finish, and count against the budget.
	failed
	// waiting members need a person's decision before their wave can end.
	waiting
	// stopped members need a person before any other member starts.
	stopped
	// skipped members finished without trying the change, and so show nothing of it.
	skipped
)

// waves decides which member goes when.
type waves struct {
	// Sizes are sizes, of which the last repeats. With none, all is one wave.
	Sizes       []int
	MaxFailures int
	Parallel    int
	// PastVerdicts lets the rollout pass the waves that it has stopped for before.
	PastVerdicts bool
	// Driven marks the members that this very rollout has driven already, before
	// its process was replaced. Only a person may have them tried again.
	Driven map[int]bool
}

type waveRun struct {
	waves
	drive func(member int) memberState

	mu     sync.Mutex
	states []memberState
}

// Run drives the members that may go, and updates their states. If it
// holds some back for a failure or a verdict, it says why.
func (r waves) Run(ctx context.Context, states []memberState, drive func(member int) memberState) (heldBack string) {
	w := &waveRun{waves: r, drive: drive, states: states}
	w.reopen()
	// The size grows only after a wave that showed the change to be safe.
	size := 0
	for wave, start := 0, 0; start < len(states); wave++ {
		end := len(states)
		if len(r.Sizes) > 0 {
			end = min(end, start+r.Sizes[min(size, len(r.Sizes)-1)])
		}
		known := slices.Clone(states[start:end])
		w.runWave(ctx, start, end)
		left := count(states, unstarted)
		members := states[start:end]
		isSafe := slices.Contains(members, passed)
		overruled := r.PastVerdicts && slices.Equal(known, members) || w.begun(end)
		switch {
		case left == 0 || ctx.Err() != nil || slices.Contains(members, waiting) || slices.Contains(members, stopped):
			return ""
		case count(states, failed) > r.MaxFailures:
			return fmt.Sprintf("%d not started: %d failed, and at most %d may", left, count(states, failed), r.MaxFailures)
		case slices.Contains(members, faulted) && !overruled:
			return fmt.Sprintf("%d not started: wave %d has a fail, aborted or inconclusive verdict; resume goes on regardless", left, wave+1)
		case slices.Contains(members, failed) && !isSafe && !overruled:
			return fmt.Sprintf("%d not started: no server of wave %d finished; resume goes on regardless", left, wave+1)
		}
		if isSafe || slices.Contains(members, faulted) {
			size++
		}
		start = end
	}
	return ""
}

// reopen lets halted members go on. failed ones are tried again if they are
// what stopped the rollout, or all that is left of it.
func (w *waveRun) reopen() {
	failures := count(w.states, failed)
	retry := failures > w.MaxFailures || failures+count(w.states, passed)+count(w.states, faulted)+count(w.states, skipped) == len(w.states)
	for i, state := range w.states {
		if !w.Driven[i] && (state == waiting || state == stopped || state == failed && retry) {
			w.states[i] = unstarted
		}
	}
}

// begun reports whether the rollout has been past that point before.
func (w *waveRun) begun(from int) bool {
	return slices.ContainsFunc(w.states[from:], func(s memberState) bool { return s == passed || s == faulted || s == skipped })
}

func (w *waveRun) runWave(ctx context.Context, start, end int) {
	var running sync.WaitGroup
	defer running.Wait()
	places := make(chan struct{}, max(w.Parallel, 1))
	for member := start; member < end; member++ {
		places <- struct{}{}
		w.mu.Lock()
		due := w.states[member] == unstarted
		closed := count(w.states, failed) > w.MaxFailures || slices.Contains(w.states, stopped)
		w.mu.Unlock()
		if closed || ctx.Err() != nil {
			return
		}
		if !due {
			<-places
			continue
		}
		running.Go(func() {
			state := w.drive(member)
			w.mu.Lock()
			w.states[member] = state
			w.mu.Unlock()
			<-places
		})
	}
}

func count(states []memberState, wanted memberState) (n int) {
	for _, state := range states {
		if state == wanted {
			n++
		}
	}
	return n
}
