package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	// Retests and Rollbacks are the runs that were made from it.
	Retests, Rollbacks []Link
	events             []engine.Event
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
func Build(whole *engine.State, records []*Record, zone *time.Location) *Report {
	pinned := whole.Pinned
	r := &Report{ID: whole.ID, Name: pinned.Name, Request: pinned.Request, Status: whole.Status, Error: whole.Error,
		Simulated: pinned.Simulated, Fleet: pinned.Fleet != nil, Tally: newTally(),
		Holding: []Held{}, Issues: []Issue{}, Subjects: []*Subject{}, Warnings: []engine.Note{}}
	r.Description = parse(pinned).Description
	r.TimeZone = zoneName(zone, whole)
	known := map[[2]string]*Subject{}
	order := subjectOrder()
	for _, record := range records {
		reading := read(record, zone)
		r.Runs = append(r.Runs, reading.run)
		r.Holding = append(r.Holding, reading.held()...)
		for _, note := range record.State.Warnings() {
			r.Warnings = append(r.Warnings, engine.Note{Step: joinText(" ", record.Server, note.Step), Text: note.Text})
		}
		r.addCoverage(reading, known)
		tested := r.addAttempts(reading, known)
		// Issues are numbered run by run, so that a retest only adds to the list.
		slices.SortStableFunc(tested, order)
		for _, subject := range tested {
			r.addIssues(reading, subject)
			subject.conclude(r.Issues)
		}
	}
	slices.SortStableFunc(r.Subjects, order)
	r.Criteria = criteria(r.Subjects)
	slices.SortStableFunc(r.Subjects, func(a, b *Subject) int { return a.Result.rank() - b.Result.rank() })
	for i, subject := range r.Subjects {
		subject.anchor = fmt.Sprintf("%s-%d", r.ID, i+1)
		r.count(subject.Name, subject.Result, subject.checks())
	}
	for i := range r.Issues {
		issue := &r.Issues[i]
		issue.isPassedOver = issue.Retest == "" && !r.Fleet && issue.Run != r.ID
	}
	shareScales(r.Subjects)
	return r
}

// subjectOrder compares subjects by server and name, with numbers in their order.
func subjectOrder() func(a, b *Subject) int {
	byName := collate.New(language.Und, collate.Numeric)
	// Separators are alike, or VAV_206 would come before VAV-103.
	spaced := strings.NewReplacer("-", " ", "_", " ").Replace
	return func(a, b *Subject) int {
		return cmp.Or(
			byName.CompareString(a.Server, b.Server),
			byName.CompareString(spaced(a.Name), spaced(b.Name)),
			byName.CompareString(a.Name, b.Name),
		)
	}
}

// addAttempts gives each subject what one run did with it, and returns those subjects. known holds all so far, by server and name.
func (r *Report) addAttempts(rd *reading, known map[[2]string]*Subject) (tested []*Subject) {
	for _, name := range rd.names {
		key := [2]string{rd.Server, name}
		subject, attempt := known[key], rd.attempts[name]
		// A retest whose requirements all hold may leave no check, and counts all the same.
		isWanted := subject != nil && subject.Result.Open() && rd.wants(name)
		if !rd.isSubject[name] && !isWanted {
			continue
		}
		if subject == nil {
			subject = &Subject{Name: name, Server: rd.Server, Place: rd.site.place(name), decisive: attempt, issues: map[checkKey]int{}}
			subject.room = rd.site.room(name)
			known[key] = subject
			r.Subjects = append(r.Subjects, subject)
		}
		subject.Attempts = append(subject.Attempts, attempt)
		if isWanted || attempt.Result.judged() && subject.decisive.Result != Unfinished {
			subject.decisive = attempt
		}
		tested = append(tested, subject)
	}
	return tested
}

// conclude gives the subject its result, which is no better than any of its issues that is still open.
func (s *Subject) conclude(issues []Issue) {
	s.Result, s.carried = s.decisive.Result, nil
	for _, number := range slices.Sorted(maps.Values(s.issues)) {
		issue := issues[number-1]
		if !issue.Closed && issue.causedIn != s.decisive {
			s.carried = append(s.carried, issue.cause)
			s.Result = worse(s.Result, issue.cause.Verdict)
		}
	}
}

// checks is the latest verdict that counts of each of the subject's checks.
func (s *Subject) checks() []*Check {
	isCarried := func(check *Check) bool {
		return slices.ContainsFunc(s.carried, func(carried *Check) bool { return carried.key() == check.key() })
	}
	carried := slices.DeleteFunc(slices.Clone(s.carried), func(check *Check) bool { return check.isError })
	return append(slices.DeleteFunc(slices.Clone(s.decisive.Checks), isCarried), carried...)
}

func newTally() Tally { return Tally{BySubject: map[Result]int{}, ByCheck: map[Result]int{}} }

func (t *Tally) count(name string, result Result, checks []*Check) {
	if name != "" {
		t.BySubject[result]++
	}
	for _, check := range checks {
		t.ByCheck[check.Verdict]++
	}
}

// parse reads the pinned plan for its description, inputs and loops. It ignores errors, since a draft may be invalid.
func parse(pinned *engine.Pinned) *steps.Plan {
	plan, _ := steps.Parse(pinned.Source, steps.PinnedLoader(pinned.Used))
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
	if rollback := state.Pinned.Rollback; rollback != nil {
		run.RollbackOf = rollback.Of
	}
	run.Retests = rd.localLinks(rd.Retests)
	run.Rollbacks = rd.localLinks(rd.Rollbacks)
	run.StationKey = stationKey(state)
	run.created = state.Created
	run.simulated = state.Pinned.Simulated
	for name, binding := range state.Servers {
		run.Stations[name] = binding.Identity
	}
	for _, input := range rd.plan.Inputs {
		if v, given := state.Pinned.Inputs[input.Name]; given && input.SecretEnv == "" {
			run.Inputs = append(run.Inputs, Field{input.Name, v, input.Description})
		}
	}
	conditions, declared := state.Outputs()["conditions"].(map[string]any)
	run.Conditions = fields(conditions)
	run.Outputs = slices.DeleteFunc(fields(state.Outputs()), func(f Field) bool { return declared && f.Name == "conditions" })
	run.notePeople()
}

func stationKey(state *engine.State) string {
	var parts []string
	for _, binding := range state.Servers {
		parts = append(parts, binding.Identity+" "+binding.Address)
	}
	slices.Sort(parts)
	if exports := state.Pinned.Exports; exports != nil {
		parts = []string{exports.Path}
	}
	if len(parts) == 0 {
		// Nothing ties it to another run.
		parts = []string{state.ID}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, state.Pinned.Simulated, parts)))
}

func (rd *reading) localLinks(links []Link) []Link {
	links = slices.Clone(links)
	for i := range links {
		links[i].Created = rd.local(links[i].Created)
	}
	return links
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
		run.Decisions = append(run.Decisions, Decision{At: rd.local(e.At), By: e.By, Action: action, How: e.How,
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
