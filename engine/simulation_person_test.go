package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/expression"
)

// houseRules is a policy, and what it means in Go for the oracle.
type houseRules struct {
	policy          approvals.Policy
	denied, allowed func(*request) bool
}

func rule(action approvals.Action, match string) approvals.Rule {
	compiled, err := expression.Compile(match)
	if err != nil {
		panic(err)
	}
	return approvals.Rule{Action: action, Match: compiled}
}

func none(*request) bool { return false }

var simulatedPolicies = []houseRules{
	{nil, none, none},
	{nil, none, none},
	{approvals.Policy{rule(approvals.Allow, "temporary")}, none, func(r *request) bool { return r.facts.temporary }},
	{approvals.Policy{rule(approvals.Deny, `args?.key == "b"`), rule(approvals.Allow, `tool == "set"`)},
		func(r *request) bool { return r.key == "b" }, func(r *request) bool { return r.Tool == "set" }},
}

func (s *schedule) choosePolicy(i int) {
	rules := simulatedPolicies[i]
	s.trace("policy", i)
	s.policy, s.denied, s.allowed = rules.policy, rules.denied, rules.allowed
}

func (s *schedule) drive(yes, goOn bool) {
	s.trace("drive: yes", yes, "go on", goOn)
	s.yes = yes
	s.resume(yes, goOn, s.run)
	s.landSlow(s.now.Add(time.Hour))
	state := s.look()
	s.trace(state.Status, state.Error)
	s.atRest(state.Status, state.Holds(), s.late)
	for _, hold := range state.Holds() {
		if !s.reserved[hold.Change.Target] {
			s.violate("hold lost track of: other runs are not kept from the target of %s", hold.Write.Step)
		}
	}
}

// look is the run as a command shows it when no process drives it.
func (s *schedule) look() *engine.State {
	if s.stored.Status != engine.Running {
		return s.stored
	}
	state := s.load()
	state.Apply(state.SyncStatus(s.now)[0])
	return state
}

// whim is anything at all that a person may do between two processes.
func (s *schedule) whim() {
	switch s.random.IntN(24) {
	case 0, 1:
		s.commit(s.reject(s.stored))
	case 2:
		s.commit(s.cancel(s.stored))
	case 3, 4, 5:
		s.edit()
	case 6:
		s.trace("a day passes")
		s.now = s.now.Add(approvals.MaxIdle + time.Minute)
		s.withdrawApprovals()
	case 7:
		s.choosePolicy(s.random.IntN(len(simulatedPolicies)))
	case 8:
		s.drive(false, false)
	case 9, 10, 11, 12, 13, 14:
		s.points["sensor"] = s.random.IntN(sensorBound + 2)
	}
}

// attend does what the run's status asks for.
func (s *schedule) attend(state *engine.State) {
	switch doubts, holds := state.Unresolved(), state.Holds(); {
	case s.chance(5):
	case len(doubts) > 0 && (s.resumesLeft == 0 || s.chance(2)):
		s.settleDoubt(doubts[s.random.IntN(len(doubts))].Write)
	case len(holds) > 0 && (s.resumesLeft == 0 || s.chance(4)):
		s.release(holds[s.random.IntN(len(holds))].Write.Step, holds)
	case leftBehind(state):
		s.resumesLeft--
	default:
		s.resumesLeft = 1
		s.approveSome(state)
		s.commit(s.answerOne(state))
	}
}

func (s *schedule) approveSome(state *engine.State) {
	pending := state.Pending()
	if len(pending) == 0 {
		return
	}
	shown := slices.DeleteFunc(slices.Clone(state.Preview.Writes), func(w *approvals.Write) bool { return w.Ruling.Action != approvals.Ask })
	choice, chosen := engine.Choice{All: true}, shown
	if s.chance(2) {
		i := s.random.IntN(len(pending)) * s.random.IntN(2)
		choice, chosen = engine.Choice{Step: pending[i].Step}, pending[i:i+1]
		if i == 0 && !state.Stale(s.now) {
			choice.Step = ""
		}
	}
	if events, err := s.person().Approve(state, choice); err == nil {
		s.trace("approve", choice.All, choice.Step)
		s.commit(events)
		s.approve(shown, chosen)
	} else {
		s.trace("approval refused:", err)
	}
}

func (s *schedule) reject(state *engine.State) []engine.Event {
	s.trace("reject")
	s.withdrawApprovals()
	events, _ := s.person().Reject(state, "no")
	return events
}

func (s *schedule) cancel(state *engine.State) []engine.Event {
	s.trace("cancel")
	s.withdrawApprovals()
	events, _ := s.person().Cancel(state)
	return events
}

func (s *schedule) answerOne(state *engine.State) []engine.Event {
	questions := state.Questions()
	if len(questions) == 0 {
		return nil
	}
	question, answer := questions[s.random.IntN(len(questions))], "true"
	if question.Server != "" {
		answer = "go-on"
		s.wrote = nil
	}
	s.trace("answer", question.Step, answer)
	events, _ := s.person().Answer(state, question.Step, answer)
	return events
}

// settleDoubt waits until nothing more can land, and tells the truth.
func (s *schedule) settleDoubt(w *approvals.Write) {
	s.landLate(func(*request) bool { return true })
	r, outcome := s.last[w.Args["note"].(string)], engine.Applied
	if r == nil {
		s.violate("work lost: %s is in doubt, and was never to be sent", w.Step)
		return
	}
	if !r.applied {
		outcome, r.repeatable = engine.NotApplied, true
	}
	s.trace("settle", w.Step, outcome)
	if err := s.settle(w.Step, outcome); err != nil {
		s.violate("no end: %v", err)
	}
}

// release puts right by hand what a step holds, and says so.
func (s *schedule) release(step string, holds []*engine.Hold) {
	s.landLate(func(*request) bool { return true })
	for _, hold := range holds {
		if hold.Write.Step != step {
			continue
		}
		key := keyOf(hold.Write.Args)
		s.points[key] = 0
		s.point(key).releasedByHand = true
		for _, r := range s.last {
			r.repeatable = r.repeatable || r.facts.temporary && r.key == key
		}
	}
	s.trace("released", step)
	if err := s.settle(step, engine.Released); err != nil {
		s.violate("no end: %v", err)
	}
}

// edit changes one write's value, or only a comment, and may ask to go again from the start.
func (s *schedule) edit() {
	s.drive(false, false)
	if s.stored.Status == engine.Draft {
		return
	}
	text, from := s.generated.text+"# edited\n", ""
	if n := s.random.IntN(2 * len(s.facts)); n < len(s.facts) {
		base := (n + 1) * valuesPerWrite
		text = strings.Replace(text, fmt.Sprintf("${{ %d", base), fmt.Sprintf("${{ %d", base+7), 1)
	}
	plan, err := s.generated.compiled(text)
	if err != nil {
		panic(err)
	}
	if s.chance(4) {
		from = plan.Body.Steps[0].Key
	}
	_, err = s.revise(plan, pin(text), from)
	s.trace("edit from", from, err)
	if err != nil {
		return
	}
	s.withdrawApprovals()
	if from != "" {
		s.wrote = nil
	}
	for _, r := range s.last {
		r.repeatable = r.repeatable || from != ""
	}
}
