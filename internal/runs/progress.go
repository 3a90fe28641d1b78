package runs

import (
	"slices"
	"strings"
	"sync"
	"time"

	"nmcp/engine"
	"nmcp/internal/servers"
)

// Progress is how far a run has got.
type Progress struct {
	// Loops holds the outermost loops, in the order that they began.
	Loops []LoopProgress `json:"loops"`
	// Held has a sentence for each temporary write that is not restored, the oldest first.
	Held []string `json:"held"`
	// Doing is the wait, poll or question that the run stands at outside any loop.
	Doing string `json:"doing,omitempty"`
}

// LoopProgress is how far a loop has got.
type LoopProgress struct {
	Step  string `json:"step"`
	Total int    `json:"total"`
	Done  int    `json:"done"`
	// Bad counts the items that ended with a bad verdict or an error.
	Bad   int  `json:"bad"`
	Ended bool `json:"ended"`
	// Left is estimated, on the run's own clock, from the items that have ended. It is 0 until one has.
	Left time.Duration `json:"left_ns"`
	// Items holds those that have begun.
	Items []ItemProgress `json:"items"`
}

// ItemProgress is where a loop's item stands.
type ItemProgress struct {
	Key string `json:"key"`
	// Status is empty while it is under way, and Verdict its worst so far.
	Status  engine.StepStatus `json:"status,omitempty"`
	Verdict engine.Verdict    `json:"verdict,omitempty"`
	Doing   string            `json:"doing,omitempty"`
	Began   time.Time         `json:"began"`
	Ended   time.Time         `json:"ended,omitzero"`
}

// Tracker follows a run's progress, at a cost for each event that does not grow with the run. It is safe for concurrent use.
type Tracker struct {
	mu      sync.Mutex
	order   []*trackedLoop
	loops   map[string]*trackedLoop
	holds   *engine.HoldSet
	waiting *activity
	// brief is set if the items that are done are only counted.
	brief bool
}

type trackedLoop struct {
	LoopProgress
	items  map[string]*trackedItem
	order  []*trackedItem
	active map[string]*trackedItem
	// spent is the time that the ended items took, and widest the most that were under way at once.
	spent  time.Duration
	widest int
}

type trackedItem struct {
	ItemProgress
	activity *activity
}

// activity is a step that takes time. It is nil where there is none.
type activity struct {
	step  string
	start engine.Start
}

// NewTracker takes up a run where it stands.
func NewTracker(state *engine.State) *Tracker { return newTracker(state, false) }

// NewBriefTracker is NewTracker for a view of what is under way. It counts the items
// that are done and does not list them, so a long loop costs it no memory.
func NewBriefTracker(state *engine.State) *Tracker { return newTracker(state, true) }

func newTracker(state *engine.State, brief bool) *Tracker {
	t := &Tracker{loops: map[string]*trackedLoop{}, holds: state.CloneHolds(), brief: brief}
	// An item is listed before its steps, but ends after them.
	var item engine.StepRecord
	endItem := func() {
		if item.End != nil {
			t.ended(item.Address, item.End, item.Ended)
		}
		item = engine.StepRecord{}
	}
	for step := range engine.EachStep(state) {
		if !strings.HasPrefix(step.Address, item.Address+"/") {
			endItem()
		}
		if step.Start != nil {
			t.began(step.Address, step.Start, step.Began)
		}
		if engine.IsSubject(step.Address) {
			item = step
		} else if step.End != nil {
			t.ended(step.Address, step.End, step.Ended)
		}
	}
	endItem()
	for _, l := range t.order {
		l.widest = len(l.active)
	}
	return t
}

// Progress is how far the run had got at its last event.
func (r *Run) Progress() Progress { return NewTracker(r.State).Progress(r.State.Updated) }

// Progress is how far a run has got by now, so that the time left counts down between its events.
func (r *Records) Progress(run *Run) Progress {
	// The clock of a run on exports stands still.
	if run.Status != engine.Running || run.Exports != nil {
		return run.Progress()
	}
	now, err := r.Now(servers.SelectionOf(run.State.Pinned))
	if err != nil || now.Before(run.State.Updated) {
		return run.Progress()
	}
	return NewTracker(run.State).Progress(now)
}

// Observe takes the run's next event. If that ends an item, it returns the item and its loop, without the loop's Items.
func (t *Tracker) Observe(e engine.Event) (*ItemProgress, LoopProgress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holds.Apply(e)
	switch e.Kind {
	case engine.KindBegan:
		t.began(e.Step, e.Start, e.At)
	case engine.KindEnded:
		if l, item := t.ended(e.Step, e.End, e.At); item != nil {
			ended := item.ItemProgress
			return &ended, l.summary(e.At)
		}
	case engine.KindReopened, engine.KindRestarted:
		t.reopened(e)
	}
	return nil, LoopProgress{}
}

// item finds or begins the item that an address lies in, if any.
func (t *Tracker) item(address string, at time.Time) (*trackedLoop, *trackedItem) {
	step, key := engine.Subject(address)
	l := t.loops[step]
	if l == nil {
		return nil, nil
	}
	if l.items[key] == nil {
		item := &trackedItem{ItemProgress: ItemProgress{Key: key, Began: at}}
		l.items[key], l.active[key] = item, item
		l.order = append(l.order, item)
	}
	return l, l.items[key]
}

func (t *Tracker) began(address string, start *engine.Start, at time.Time) {
	l, item := t.item(address, at)
	switch lasts := start.Role != engine.RoleLoop && start.Role != engine.RoleBlock; {
	case item != nil && lasts:
		item.activity, l.widest = &activity{address, *start}, max(l.widest, len(l.active))
	case lasts:
		t.waiting = &activity{address, *start}
	case item == nil && start.Role == engine.RoleLoop:
		if t.loops[address] == nil {
			t.loops[address] = &trackedLoop{items: map[string]*trackedItem{}, active: map[string]*trackedItem{}}
			t.order = append(t.order, t.loops[address])
		}
		l = t.loops[address]
		l.Step, l.Total, l.Ended = address, start.Items, false
	}
}

// ended returns the item, if the address is that of one which was under way.
func (t *Tracker) ended(address string, end *engine.End, at time.Time) (*trackedLoop, *trackedItem) {
	l, item := t.item(address, at)
	if item == nil {
		l = t.loops[address]
		if l != nil {
			l.Ended = true
		} else if t.waiting.isAt(address) {
			t.waiting = nil
		}
		return nil, nil
	}
	if item.activity.isAt(address) {
		item.activity = nil
	}
	if verdicts := engine.Verdicts(); end.Check != nil && slices.Index(verdicts, end.Check.Verdict) > slices.Index(verdicts, item.Verdict) {
		item.Verdict = end.Check.Verdict
	}
	if item.Status != "" || !engine.IsSubject(address) {
		return nil, nil
	}
	item.Status, item.Ended, item.activity = end.Status, at, nil
	l.tally(item, 1)
	delete(l.active, item.Key)
	if t.brief && item.Status == engine.StepDone {
		l.forget(item)
	}
	return l, item
}

// forget drops an item that is done, which nothing but an edit reopens.
func (l *trackedLoop) forget(item *trackedItem) {
	delete(l.items, item.Key)
	// It began lately, unless it has been slow.
	for i, other := range slices.Backward(l.order) {
		if other == item {
			l.order = slices.Delete(l.order, i, i+1)
			return
		}
	}
}

func (l *trackedLoop) tally(item *trackedItem, sign int) {
	l.Done, l.spent = l.Done+sign, l.spent+time.Duration(sign)*item.Ended.Sub(item.Began)
	if item.Verdict.Bad() || item.Status == engine.StepFailed || item.Status == engine.StepAborted {
		l.Bad += sign
	}
}

// restartLoops forgets the items of the loops in a block that starts again.
func (t *Tracker) restartLoops(block string) {
	for _, l := range t.order {
		if block == "" || strings.HasPrefix(l.Step, block+"/") {
			l.Done, l.Bad, l.spent = 0, 0, 0
			l.order = nil
			clear(l.items)
			clear(l.active)
		}
	}
}

func (t *Tracker) reopened(e engine.Event) {
	if e.Kind == engine.KindRestarted {
		t.restartLoops(e.Step)
	}
	if !engine.IsSubject(e.Step) {
		return
	}
	l, item := t.item(e.Step, e.At)
	if item == nil {
		return
	}
	if item.Status != "" {
		l.tally(item, -1)
	}
	verdict := item.Verdict
	if e.Kind == engine.KindRestarted {
		verdict = ""
	}
	*item = trackedItem{ItemProgress: ItemProgress{Key: item.Key, Verdict: verdict, Began: e.At}}
	l.active[item.Key] = item
}

// summary takes the items that are left to last as long as the mean of those that have ended.
func (l *trackedLoop) summary(now time.Time) LoopProgress {
	summary := l.LoopProgress
	if l.Done == 0 || l.Ended {
		return summary
	}
	mean, width := l.spent/time.Duration(l.Done), max(l.widest, 1)
	// Each lane is free when its item should end, and the unstarted items are dealt to the lanes in turn.
	lanes := make([]time.Duration, max(width-len(l.active), 0))
	for _, item := range l.active {
		lanes = append(lanes, max(mean-now.Sub(item.Began), 0))
	}
	slices.Sort(lanes)
	unstarted := max(l.Total-l.Done-len(l.active), 0)
	for i, free := range lanes {
		turns := (unstarted + len(lanes) - 1 - i) / len(lanes)
		summary.Left = max(summary.Left, free+time.Duration(turns)*mean)
	}
	return summary
}

// Progress is how far the run has got at a time on its own clock.
func (t *Tracker) Progress(now time.Time) Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	progress := Progress{Loops: []LoopProgress{}, Held: []string{}, Doing: t.waiting.describe(now)}
	for _, l := range t.order {
		summary := l.summary(now)
		summary.Items = make([]ItemProgress, len(l.order))
		for i, item := range l.order {
			summary.Items[i] = item.ItemProgress
			summary.Items[i].Doing = item.activity.describe(now)
		}
		progress.Loops = append(progress.Loops, summary)
	}
	for _, write := range t.holds.InEffect() {
		progress.Held = append(progress.Held, write.Sentence())
	}
	return progress
}

func (a *activity) isAt(address string) bool { return a != nil && a.step == address }

func (a *activity) describe(now time.Time) string {
	if a == nil {
		return ""
	}
	left := Span(max(a.start.Deadline.Sub(now), 0))
	switch a.start.Role {
	case engine.RoleWait:
		return "waiting " + left
	case engine.RoleAsk:
		return "waiting for an answer"
	}
	return "sampling, for at most " + left
}

// Span is a length of time as people say it: 45s, 3m20s, 25m, 2h5m.
func Span(d time.Duration) string {
	d = d.Round(time.Second)
	if d >= 10*time.Minute {
		d = d.Round(time.Minute)
	}
	text := d.String()
	for _, zero := range []string{"m0s", "h0m"} {
		if strings.HasSuffix(text, zero) {
			text = text[:len(text)-2]
		}
	}
	return text
}
