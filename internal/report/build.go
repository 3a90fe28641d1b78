package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/steps"
)

// Record is one run, as its log tells it.
type Record struct {
	State *engine.State
	// Server is set for a member of a fleet.
	Server string
	events []engine.Event
}

// Add takes the log's next event. It drops those whose facts State already holds.
func (r *Record) Add(event engine.Event) {
	switch {
	case event.Kind == engine.KindBegan && event.Start.Question == nil:
	case event.Kind == engine.KindSampled, event.Kind == engine.KindEnded, event.Kind == engine.KindPreviewed:
	default:
		r.events = append(r.events, event)
	}
}

// Build makes the report of the run whole. For a fleet, records are those of its
// members. Otherwise they are the runs that it retests, the oldest first, then its own.
func Build(whole *engine.State, records []*Record) *Report {
	pinned := whole.Pinned
	r := &Report{ID: whole.ID, Name: pinned.Name, Request: pinned.Request, Status: whole.Status, Error: whole.Error,
		Simulated: pinned.Simulated, Fleet: pinned.Fleet != nil, Tally: newTally(),
		Holding: []Held{}, Subjects: []*Subject{}, Warnings: []engine.Note{}}
	r.Description = parse(pinned).Description
	known := map[[2]string]*Subject{}
	for i, record := range records {
		reading := read(record)
		r.Runs = append(r.Runs, reading.run)
		r.Holding = append(r.Holding, reading.held()...)
		for _, note := range record.State.Warnings() {
			r.Warnings = append(r.Warnings, engine.Note{Step: joinText(" ", record.Server, note.Step), Text: note.Text})
		}
		// A retest lists nothing that the first run did not.
		if i == 0 || r.Fleet {
			r.Unreached += reading.run.Unreached
		}
		for _, name := range reading.names {
			key := [2]string{record.Server, name}
			if known[key] == nil {
				known[key] = &Subject{Name: name, Server: record.Server, Place: reading.site.place(name), issues: map[string]int{}}
				r.Subjects = append(r.Subjects, known[key])
			}
			known[key].add(reading.attempts[name])
		}
	}
	byName := collate.New(language.Und, collate.Numeric)
	slices.SortStableFunc(r.Subjects, func(a, b *Subject) int {
		return cmp.Or(byName.CompareString(a.Server, b.Server), byName.CompareString(a.Name, b.Name))
	})
	r.Issues = issues(r.Runs, r.Subjects)
	slices.SortStableFunc(r.Subjects, func(a, b *Subject) int { return a.Result.rank() - b.Result.rank() })
	for _, subject := range r.Subjects {
		r.count(subject.Name, subject.decisive)
	}
	shareScales(r.Subjects)
	return r
}

// add appends an attempt. A retest replaces an earlier pass, marginal or fail only with another of those.
func (s *Subject) add(attempt *Attempt) {
	s.Attempts = append(s.Attempts, attempt)
	if s.decisive == nil || attempt.Result.judged() || !s.Result.judged() && attempt.Result.Open() && attempt.Result != Unfinished {
		s.decisive, s.Result = attempt, attempt.Result
	}
}

func newTally() Tally { return Tally{BySubject: map[Result]int{}, ByCheck: map[Result]int{}} }

func (t *Tally) count(name string, attempt *Attempt) {
	if name != "" {
		t.BySubject[attempt.Result]++
	}
	for _, check := range attempt.Checks {
		t.ByCheck[check.Verdict]++
	}
}

// parse reads the pinned plan for its description and inputs. It ignores errors, since a draft may be invalid.
func parse(pinned *engine.Pinned) *steps.Plan {
	plan, _ := steps.Parse(pinned.Source, func(ref, _ string) (steps.Source, error) {
		return steps.Source{}, fmt.Errorf("%s is not needed", ref)
	})
	return cmp.Or(plan, &steps.Plan{})
}

func (rd *reading) describeRun() {
	state := rd.State
	rd.run = &Run{ID: state.ID, Server: rd.Server, Status: state.Status, Error: state.Error, Stations: map[string]string{},
		Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(state.Pinned.Source.Text))), Started: rd.local(state.Started),
		Operators: []string{}, Decisions: []Decision{}, Inputs: []Field{}, Tally: newTally()}
	run := rd.run
	if !run.Started.IsZero() {
		run.Ended = rd.local(state.Updated)
	}
	if retest := state.Pinned.Retest; retest != nil {
		run.RetestOf = retest.Of
	}
	for name, binding := range state.Servers {
		run.Stations[name] = binding.Identity
	}
	for _, input := range parse(state.Pinned).Inputs {
		if v, given := state.Pinned.Inputs[input.Name]; given && input.SecretEnv == "" {
			run.Inputs = append(run.Inputs, Field{input.Name, v, input.Description})
		}
	}
	conditions, declared := state.Outputs()["conditions"].(map[string]any)
	run.Conditions = fields(conditions)
	run.Outputs = slices.DeleteFunc(fields(state.Outputs()), func(f Field) bool { return declared && f.Name == "conditions" })
}

var decisionActions = map[engine.Kind]string{
	engine.KindRejected: "rejected", engine.KindCancelled: "cancelled", engine.KindRevised: "edited the plan",
	engine.KindResolved: "settled", engine.KindReleased: "settled",
}

func (rd *reading) noteDecision(e engine.Event) {
	run := rd.run
	switch action := decisionActions[e.Kind]; {
	case e.Kind == engine.KindPinned, e.Kind == engine.KindResumed:
		if e.By != "" && !slices.Contains(run.Operators, e.By) {
			run.Operators = append(run.Operators, e.By)
		}
	case e.Kind == engine.KindIntended:
		rd.noteApproval(e.Intent.Grant)
	case action != "" && e.By != "":
		run.Decisions = append(run.Decisions, Decision{At: rd.local(e.At), By: e.By, Action: action,
			Note: joinText(": ", e.Step, string(e.Outcome), e.Reason)})
	}
}

// noteApproval counts a write under the approval that it was sent with. --yes and policy approve as the run goes.
func (rd *reading) noteApproval(grant *approvals.Grant) {
	key := approvalKey{grant.By, grant.How, grant.At.Unix()}
	if grant.How == approvals.ByYes || grant.How == approvals.ByPolicy {
		key.second = 0
	}
	if _, listed := rd.approvals[key]; !listed {
		rd.approvals[key] = len(rd.run.Decisions)
		rd.run.Decisions = append(rd.run.Decisions, Decision{At: rd.local(grant.At), By: grant.By, Action: "approved", How: grant.How})
	}
	rd.run.Decisions[rd.approvals[key]].Writes++
}

type approvalKey struct {
	by, how string
	second  int64
}

func (rd *reading) held() (list []Held) {
	state := rd.State
	for _, hold := range state.Holds() {
		list = append(list, Held{Run: state.ID, Server: hold.Write.Server, Says: hold.Write.Says, Since: rd.local(hold.Since),
			Undo: hold.Change.Undo, Problem: hold.Problem})
	}
	for _, intent := range state.Unresolved() {
		// A temporary one is listed as held, and one that a live run has in flight is in no doubt.
		if !intent.Write.Temporary && (state.Status != engine.Running || intent.Outcome == engine.WriteInDoubt) {
			list = append(list, Held{Run: state.ID, Server: intent.Write.Server, Says: intent.Write.Says, InDoubt: true, Problem: intent.Reason})
		}
	}
	return list
}

func (rd *reading) local(moment time.Time) time.Time {
	if moment.IsZero() {
		return moment
	}
	return moment.In(rd.site.zone)
}

func fields(object value.Object) []Field {
	list := make([]Field, 0, len(object))
	for name, v := range object {
		list = append(list, Field{Name: name, Value: v})
	}
	slices.SortFunc(list, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) })
	return list
}
