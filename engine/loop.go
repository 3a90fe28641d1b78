package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/steps"
)

// maxParallel bounds the items under way at once, whatever a plan asks for.
const maxParallel = 1024

// RunsToItsEnd names the check that an item fails to meet if it ends in an error.
const RunsToItsEnd = "The test runs to its end"

// loop is a for_each step under way.
type loop struct {
	*task
	items []any
	keys  []string

	parallel, budget int
	stagger          time.Duration
	waves            []int

	running    int
	lastStart  time.Time
	failures   int
	firstError string
	// heldBack says why a wave ended the rollout, if one did.
	heldBack string
	// leaving is the most urgent exit, other than a failure, that an item has taken.
	leaving *exit
	// anyReadsStale and anyStatusUnknown gather, in a preview, what the items leave unknown.
	anyReadsStale, anyStatusUnknown bool
	// timetable is set in a preview that knows the items.
	timetable *timetable
	pace      *pace
}

func (t *task) loop() (*End, *exit) {
	l := &loop{task: t}
	err := l.list()
	if errors.Is(err, expression.ErrLater) {
		return l.previewUnknownItems(), nil
	}
	if err == nil {
		err = l.configure()
	}
	if err != nil {
		return t.fail(err)
	}
	if stop := l.foreseeItems(); stop != nil {
		return nil, stop
	}
	t.begin(Start{Role: RoleLoop, Items: len(l.items)})
	l.loadProgress()
	l.pace = newPace(l)
	unstarted := l.runItems()
	if l.timetable != nil {
		t.spend(l.timetable.length())
	}
	t.readsStale = t.readsStale || l.anyReadsStale
	return l.loopEnd(unstarted)
}

// list works out the items and their keys, before any starts.
func (l *loop) list() error {
	listed, err := l.step.Loop.Items.Eval(l.env)
	if err != nil {
		return fmt.Errorf("for_each: %w", err)
	}
	items, isList := listed.([]any)
	if !isList {
		return fmt.Errorf("for_each needs a list, and got %.80s", value.JSON(listed))
	}
	if len(items) > steps.MaxItems {
		return fmt.Errorf("for_each has %d items, more than the limit of %d", len(items), steps.MaxItems)
	}
	l.items, l.keys = items, make([]string, len(items))
	env := with(l.env, nil)
	seen := make(map[string]int, len(items))
	for i, item := range items {
		env.Names[l.step.Loop.As] = item
		l.keys[i], err = l.keyOf(i, env)
		if err != nil {
			return fmt.Errorf("the key of item %d: %w", i+1, err)
		}
		if first, taken := seen[l.keys[i]]; taken {
			return fmt.Errorf("items %d and %d have the same key, %q; remove the duplicate or choose another key", first+1, i+1, l.keys[i])
		}
		seen[l.keys[i]] = i
	}
	l.filterForRetest()
	return nil
}

// filterForRetest leaves out the items that a retest does not repeat.
func (l *loop) filterForRetest() {
	retest := l.m.state.Pinned.Retest
	if retest == nil {
		return
	}
	repeats := retest.Filter(l.stepAddr)
	items, keys := l.items, l.keys
	l.items, l.keys = nil, nil
	for i, key := range keys {
		if repeats(key) {
			l.items = append(l.items, items[i])
			l.keys = append(l.keys, key)
		}
	}
}

func (l *loop) keyOf(i int, env expression.Env) (string, error) {
	key, declared := l.items[i], l.step.Loop.Key != nil
	if declared {
		var err error
		key, err = l.step.Loop.Key.Eval(env)
		if err != nil {
			return "", err
		}
	}
	switch key.(type) {
	case nil, []any, map[string]any:
		if declared || l.step.MayWrite {
			return "", fmt.Errorf("it must be text, a number or a boolean, not %.80s; set key to something that names the item", value.JSON(key))
		}
		return strconv.Itoa(i), nil
	}
	return value.Text(key), nil
}

func (l *loop) configure() error {
	spec := l.step.Loop
	var errs [4]error
	l.parallel, errs[0] = count("parallel", spec.Parallel, l.env, 1, 1)
	l.stagger, errs[1] = duration("stagger", spec.Stagger, l.env, 0)
	l.budget, errs[2] = setting("max_failures", spec.MaxFailures, l.env, 0, steps.FailureBudget)
	l.waves, errs[3] = setting("waves", spec.Waves, l.env, nil, func(v any) ([]int, error) { return steps.WaveSizes(v, len(l.items)) })
	l.parallel = min(l.parallel, maxParallel)
	if l.parallel > 1 && l.m.itemsShareSession(l.step) {
		l.parallel = 1
		l.note(l.stepAddr, "its items run one at a time, since they would share a server's session")
	}
	if l.previewer != nil {
		l.timetable = &timetable{stagger: l.stagger, free: make([]time.Duration, max(l.parallel, 1))}
		// A preview lists every item, in order.
		l.parallel, l.stagger = 1, 0
		l.budget, l.waves = math.MaxInt, nil
		return nil
	}
	return errors.Join(errs[:]...)
}

// loadProgress loads the loop's progress from the items that an earlier process ran.
// Failures within max_failures are kept; if they stopped the loop, they are tried again.
func (l *loop) loadProgress() {
	var failed []*record
	for _, key := range l.keys {
		if r := findRecord(l.state, itemAddress(l.stepAddr, key)); r != nil && r.end != nil {
			l.leaving = mostUrgent(l.leaving, l.recordedExit(r.end))
			if started := r.started(); started.After(l.lastStart) {
				l.lastStart = started
			}
			switch r.end.Status {
			case StepFailed:
				failed = append(failed, r)
			case StepAborted:
				l.failures++
			}
		}
	}
	budget := l.budget
	if l.previewer != nil {
		budget, _ = setting("", l.step.Loop.MaxFailures, l.env, 0, steps.FailureBudget)
	}
	if l.failures+len(failed) <= budget {
		l.failures += len(failed)
		return
	}
	for _, r := range failed {
		l.emit(Event{Kind: KindReopened, Step: r.address})
	}
}

// runItems starts items for as long as it may, and returns how many it did not.
func (l *loop) runItems() (unstarted int) {
	wave, waveStart, waveEnd := 0, 0, 0
	for i, key := range l.keys {
		if len(l.waves) > 0 && i == waveEnd {
			l.m.await(func() bool { return l.running == 0 })
			if l.judgeWave(l.keys[waveStart:waveEnd]) {
				wave++
			}
			waveStart = waveEnd
			waveEnd += l.waves[min(wave, len(l.waves)-1)]
		}
		if r := findRecord(l.state, itemAddress(l.stepAddr, key)); r != nil && r.end != nil {
			l.noteKept(r)
			l.addSetup(r.end.Setup...)
		} else if l.heldBack != "" || !l.start(i) {
			unstarted++
		}
	}
	l.m.await(func() bool { return l.running == 0 })
	return unstarted
}

// judgeWave reports whether a wave showed the change to be safe, so that the next may be larger.
// It ends the rollout if the wave showed otherwise. After one that was only skipped, the size stays.
func (l *loop) judgeWave(keys []string) (isSafe bool) {
	anyFailed := false
	for _, key := range keys {
		r := findRecord(l.state, itemAddress(l.stepAddr, key))
		if r == nil || r.end == nil {
			continue
		}
		verdict := r.worst()
		switch {
		case r.end.Status == StepFailed && !verdict.worseThan(Inconclusive):
			// An error counts against max_failures.
			anyFailed = true
		case verdict.Bad():
			l.heldBack = cmp.Or(l.heldBack, fmt.Sprintf("item %s has the verdict %s, which ends a rollout", key, verdict))
		case r.firstUnseen() != "":
			l.heldBack = cmp.Or(l.heldBack, fmt.Sprintf("item %s was not seen throughout, which ends a rollout", key))
		case r.end.Status == StepDone && (r.wrote() || verdict != Skipped && verdict != Deferred):
			isSafe = true
		}
	}
	if anyFailed && !isSafe {
		l.heldBack = cmp.Or(l.heldBack, "no item of the last wave finished, which ends a rollout")
	}
	return isSafe
}

// ignoresErrors reports whether the loop, or a step around it, has "on_error: continue".
func (l *loop) ignoresErrors() bool {
	return slices.ContainsFunc(l.chain(), func(outer *frame) bool { return outer.current() != nil && outer.current().ContinueOnError })
}

func (l *loop) mustStop() bool {
	return l.leaving != nil || l.failures > l.budget || l.stopped()
}

// start begins an item when its turn comes, unless the loop must stop first.
func (l *loop) start(i int) bool {
	l.m.await(func() bool { return l.running < l.parallel })
	if !l.lastStart.IsZero() && !l.mustStop() {
		l.m.sleep(l.lastStart.Add(l.stagger), l.mustStop)
	}
	l.pace.awaitRoom(l)
	if l.mustStop() || l.admit(itemAddress(l.stepAddr, l.keys[i])) != nil {
		return false
	}
	l.lastStart = l.m.now
	if l.parallel == 1 {
		l.runItem(l.keys[i], l.items[i], nil)
		return true
	}
	starter := l.m.current
	l.running++
	paced := l.pace.begin()
	l.m.spawn(func() {
		l.runItem(l.keys[i], l.items[i], paced)
		paced.end()
		l.running--
		l.m.wake(starter)
	})
	return true
}

func (l *loop) runItem(key string, item any, paced *pacedItem) {
	address := itemAddress(l.stepAddr, key)
	l.restartIfRestored(address)
	f := l.child(address, l.step.ID)
	f.names[l.step.Loop.As] = item
	f.key, f.paced = key, paced
	if f.subject == "" {
		f.subject = key
	}
	end, stop := f.runBody(l.step, l.env)
	if stop != nil && stop.status == Failed {
		end, stop = &End{Status: StepFailed, Role: RoleBlock, Error: stop.reason}, nil
		if !l.ignoresErrors() && !l.m.config.Format1 {
			end.Check = &Check{Step: address, Subject: f.subject, Name: RunsToItsEnd, Verdict: Inconclusive, Reason: end.Error}
		}
	}
	l.leaving = mostUrgent(l.leaving, stop)
	l.anyReadsStale = l.anyReadsStale || f.readsStale
	if l.timetable != nil {
		l.timetable.add(f.takesAtMost())
	}
	if end == nil {
		return
	}
	l.anyStatusUnknown = l.anyStatusUnknown || end.statusUnknown
	if r := l.state.records[address]; r == nil || r.end != end {
		l.emit(Event{Kind: KindEnded, Step: address, End: end})
	}
	if end.Status == StepFailed || end.Status == StepAborted {
		l.failures++
	}
	if end.Status == StepFailed && l.firstError == "" {
		l.firstError = end.Error
	}
}

func (l *loop) loopEnd(unstarted int) (*End, *exit) {
	end := &End{Status: StepDone, Role: RoleLoop, Keys: l.keys, resultUnknown: l.anyStatusUnknown}
	stop := l.leaving
	if unstarted > 0 {
		stop = mostUrgent(stop, l.pendingExit())
	}
	if l.failures > l.budget && l.firstError != "" {
		stop = mostUrgent(stop, &exit{status: Failed, reason: l.firstError})
	}
	switch {
	case stop != nil && stop.target != nil:
		stop.recordIn(end)
	case stop != nil && stop.status != Failed:
		return nil, stop
	case stop == nil && unstarted > 0:
		why := l.heldBack
		if l.failures > l.budget {
			why = fmt.Sprintf("%d failed or aborted, and max_failures is %d", l.failures, l.budget)
		}
		end.Status, end.Error = StepAborted, fmt.Sprintf("%d of %d items were not started: %s", unstarted, len(l.keys), why)
		end.Check = &Check{Step: l.stepAddr, Subject: l.subject, Name: "Every item is run", Verdict: Aborted, Reason: end.Error}
	}
	return end, stop
}

// loopResults builds a loop's result and items from the records of its items.
func (f *frame) loopResults(loop *record) (results, items []any) {
	results, items = []any{}, make([]any, 0, len(loop.end.Keys))
	for _, key := range loop.end.Keys {
		item := map[string]any{"key": key, "status": string(StepSkipped), "verdict": nil}
		items = append(items, item)
		r := findRecord(f.state, itemAddress(loop.address, key))
		if r == nil || r.end == nil {
			continue
		}
		item["status"] = string(r.end.Status)
		if verdict := r.worst(); verdict != "" {
			item["verdict"] = string(verdict)
		}
		if r.end.verdictsUnknown {
			item["verdict"] = value.Later{}
		}
		if r.end.mayAbort {
			item["status"] = value.Later{}
		}
		if r.end.Status == StepDone {
			item["result"] = r.end.Result.Value
			results = append(results, r.end.Result.Value)
		}
	}
	return results, items
}
