package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nmcp/engine"
	"nmcp/steps"
)

// reading is the state of read, which groups one run's steps and events by subject.
type reading struct {
	*Record
	site *site
	run  *Run
	plan *steps.Plan
	// names lists the items in the order that the run reached them. isSubject leaves out those that it only gathered data on.
	names     []string
	isSubject map[string]bool
	// uneventful holds, for a retest, the addresses of the steps that were done and gave no verdict.
	uneventful map[string]bool
	// outside holds the ends of the steps that are in no loop.
	outside map[string]*engine.End
	// stoppedShort is set if the run left part of the plan out. notReached holds the names that are known of what it left.
	stoppedShort bool
	notReached   map[string]bool
	// retestKeys holds the items that a retest names.
	retestKeys map[string]bool
	attempts   map[string]*Attempt
	loops      map[string]*loop
	order      []*loop
	approvals  map[approvalKey]int
	// plots and waited are by subject; questions by step.
	plots     map[string]*plot
	waited    map[string]time.Duration
	questions map[string]string
	changes   changeLog
}

// loop is an outermost loop.
type loop struct {
	address string
	items   int
	end     *engine.End
	// ended says, for each item that was reached, whether it came to an end.
	ended map[string]bool
	// passedOn holds the items that were done, which a later loop may take up.
	passedOn map[string]bool
	// tests is set if it checks, writes or goes wrong. Other loops only gather data, and have no subjects.
	tests bool
}

func read(record *Record, zone *time.Location) *reading {
	rd := &reading{Record: record, site: newSite(record.State.Pinned.Site, zone), attempts: map[string]*Attempt{},
		loops: map[string]*loop{}, approvals: map[approvalKey]int{}, plots: map[string]*plot{},
		waited: map[string]time.Duration{}, questions: map[string]string{},
		plan: parse(record.State.Pinned), isSubject: map[string]bool{},
		outside: map[string]*engine.End{}, notReached: map[string]bool{}, retestKeys: map[string]bool{}, uneventful: map[string]bool{},
		changes: changeLog{held: map[string]*Change{}, sent: map[string][]sent{}}}
	rd.describeRun()
	if retest := record.State.Pinned.Retest; retest != nil {
		for _, key := range retest.Keys {
			rd.retestKeys[key] = true
		}
	}
	for _, step := range record.State.Steps() {
		rd.step(step)
	}
	for _, event := range record.events {
		rd.event(event)
	}
	rd.conclude()
	return rd
}

func (rd *reading) loop(address string) *loop {
	if rd.loops[address] == nil {
		rd.loops[address] = &loop{address: address, ended: map[string]bool{}, passedOn: map[string]bool{}}
		rd.order = append(rd.order, rd.loops[address])
	}
	return rd.loops[address]
}

// attempt returns the attempt that a step's address belongs to, and its subject's name.
// isTest says that the step checked, wrote, asked or failed, which makes its loop a test.
func (rd *reading) attempt(address string, isTest bool) (name string, attempt *Attempt) {
	at, name := engine.Subject(address)
	attempt = rd.attempts[name]
	if attempt == nil {
		attempt = &Attempt{Run: rd.run.ID, Retest: rd.run.RetestOf != "", Result: Unchecked, Checks: []*Check{}, Changes: []*Change{}}
		rd.names = append(rd.names, name)
		rd.attempts[name] = attempt
		rd.plots[name] = &plot{subject: name, site: rd.site}
	}
	if at != "" {
		l := rd.loop(at)
		if _, reached := l.ended[name]; !reached {
			l.ended[name] = false
			attempt.Loops = append(attempt.Loops, at)
			if attempt.silent() {
				// An earlier loop only chose it, perhaps hours before its test.
				attempt.Began = time.Time{}
			}
		}
		l.tests = l.tests || isTest
	}
	return name, attempt
}

func (rd *reading) step(step engine.StepRecord) {
	end := cmp.Or(step.End, &engine.End{})
	name, attempt := rd.attempt(step.Address, end.Check != nil || end.Status == engine.StepFailed)
	at, _ := engine.Subject(step.Address)
	if attempt.Began.IsZero() || !step.Began.IsZero() && step.Began.Before(attempt.Began) {
		attempt.Began = rd.local(step.Began)
	}
	if step.End != nil && step.Ended.After(attempt.Ended) {
		attempt.Ended = rd.local(step.Ended)
	}
	rd.plots[name].add(step)
	if at == "" {
		rd.outside[step.Address] = step.End
	}
	if rd.run.RetestOf != "" && end.Status == engine.StepDone && end.Check == nil {
		rd.uneventful[step.Address] = true
	}
	switch {
	case at == "" && step.Start != nil && step.Start.Role == engine.RoleLoop:
		rd.loop(step.Address).items, rd.loop(step.Address).end = step.Start.Items, step.End
	case step.End == nil:
	case engine.IsSubject(step.Address):
		rd.loops[at].ended[name] = true
		rd.loops[at].passedOn[name] = end.Status == engine.StepDone
		attempt.noteEnd(step.Address, end)
	case end.Status == engine.StepFailed && !end.Tolerated && rd.stops(step):
		attempt.noteEnd(step.Address, end)
	}
	switch {
	case end.Check != nil:
		attempt.Checks = append(attempt.Checks, rd.check(name, step))
		rd.waited[name] = 0
	case step.End.Wrote():
		rd.waited[name] = 0
	case end.Role == engine.RoleWait, step.End != nil && len(step.Samples) > 0:
		rd.waited[name] += step.Ended.Sub(step.Began)
	}
}

// silent reports whether nothing has been checked, written or asked, nor gone wrong.
func (a *Attempt) silent() bool {
	return len(a.Checks)+len(a.Changes)+len(a.Answers) == 0 && a.Result == Unchecked
}

// stops reports whether a step's failure left checks unmade: it is an item of an inner loop, or it stopped the run.
func (rd *reading) stops(step engine.StepRecord) bool {
	return strings.HasSuffix(step.Address, "]") || rd.run.Status == engine.Failed && step.End.Role != engine.RoleBlock
}

// noteEnd keeps an item that was cut short from passing on the checks that it had made by then.
func (a *Attempt) noteEnd(address string, end *engine.End) {
	switch {
	case end.Status == engine.StepFailed:
		a.Result, a.Error = worse(a.Result, Error), cmp.Or(a.Error, end.Error)
	case end.Leaves != nil && end.Check == nil:
		a.Result, a.Error = worse(a.Result, Result(end.Status)), end.Leaves.Reason
	case end.Status == engine.StepAborted && end.Check == nil:
		a.Result, a.Error = worse(a.Result, aborted), end.Error
	default:
		return
	}
	a.stoppedAt = append(a.stoppedAt, address)
}

func (rd *reading) check(subject string, step engine.StepRecord) *Check {
	check := Explain(*step.End.Check)
	check.isError = step.End.Status == engine.StepFailed && strings.HasSuffix(step.Address, "]")
	check.isGraded = step.End.Result.Set && step.End.Role == ""
	check.Step = step.Address
	check.At = rd.local(step.Ended)
	check.Waited = rd.waited[subject].Round(time.Second).Seconds()
	check.Evidence = slices.DeleteFunc(check.Evidence, func(field Field) bool {
		chart := rd.site.trend(subject, field)
		if chart != nil {
			check.Charts = append(check.Charts, chart)
		}
		return chart != nil
	})
	return check
}

// Explain sorts a check's evidence into what was expected, what was measured and, unless it passed, what to do.
func Explain(recorded engine.Check) *Check {
	check := &Check{Step: recorded.Step, Name: recorded.Name, Verdict: Result(recorded.Verdict), Criterion: recorded.Criterion, Reason: recorded.Reason, Evidence: []Field{}}
	words := map[string]*string{"expected": &check.Expected, "source": &check.Source,
		"cause": &check.Cause, "severity": &check.Severity, "trade": &check.Trade, "action": &check.Action}
	for _, field := range fields(recorded.Evidence) {
		if text, isText := field.Value.(string); words[field.Name] != nil && (isText || field.Value == nil) {
			*words[field.Name] = text
		} else {
			check.Evidence = append(check.Evidence, field)
		}
	}
	if check.Verdict == pass {
		check.Advice = Advice{}
		return check
	}
	recorded.Name = check.Title()
	check.Finding = recorded.Sentence()
	return check
}

func (rd *reading) event(e engine.Event) {
	rd.noteDecision(e)
	switch e.Kind {
	case engine.KindBegan:
		rd.questions[e.Step] = e.Start.Question.Text
	case engine.KindAnswered:
		// A model's answer carries its own question.
		question := cmp.Or(e.Reason, rd.questions[e.Step])
		_, attempt := rd.attempt(e.Step, true)
		attempt.Answers = append(attempt.Answers, Answer{rd.local(e.At), question, e.Value.Value, e.By})
	case engine.KindIntended:
		rd.intended(e)
	case engine.KindResolved:
		rd.resolved(e)
	case engine.KindReleased:
		rd.released(e)
	}
}

// conclude gives each item its result, and finds which of them are subjects.
func (rd *reading) conclude() {
	for _, name := range rd.names {
		attempt := rd.attempts[name]
		for _, check := range attempt.Checks {
			attempt.Result = worse(attempt.Result, check.Verdict)
		}
		attempt.Chart = rd.plots[name].chart(attempt)
	}
	rd.findSubjects()
	if whole := rd.attempts[""]; whole != nil {
		if rd.run.Status != engine.Done && len(rd.loops) == 0 {
			whole.Result = worse(whole.Result, Unfinished)
		}
		rd.isSubject[""] = !whole.silent() || whole.Chart != nil
	}
	for name, attempt := range rd.attempts {
		if rd.isSubject[name] {
			rd.run.count(name, attempt.Result, attempt.Checks)
		}
	}
}
