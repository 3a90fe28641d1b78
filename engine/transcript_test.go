package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
)

func (s *scenario) say(format string, args ...any) {
	s.flush()
	fmt.Fprintln(&s.out, strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf(format, args...), ": "), " "))
}

// note adds to the line of what happened at this moment.
func (s *scenario) note(text string) {
	if !s.trafficAt.Equal(s.now) || len(strings.Join(s.traffic, " ")) > 110 {
		s.flush()
	}
	s.traffic, s.trafficAt = append(s.traffic, text), s.now
}

func (s *scenario) flush() {
	if len(s.traffic) > 0 {
		fmt.Fprintf(&s.out, "@%s %s\n", s.trafficAt.Sub(epoch), strings.Join(s.traffic, " "))
		s.traffic = nil
	}
}

func (s *scenario) sayGranted(events []engine.Event) {
	var granted []string
	for _, event := range events {
		granted = append(granted, event.Step)
	}
	if granted != nil {
		s.say("granted %s", strings.Join(granted, " "))
	}
}

// report says where the run stands, as a new process finds it.
func (s *scenario) report() {
	state := s.load()
	if state.Status == engine.Running {
		for _, event := range state.SyncStatus(s.now) {
			state.Apply(event)
		}
	}
	s.say("%s: %s", strings.ToUpper(string(state.Status)), state.Error)
	if state.Preview != nil && state.Status != engine.Rejected {
		for _, w := range state.Preview.Writes {
			s.say("- %s", describeWrite(state, w))
		}
		for _, note := range state.Preview.Notes {
			s.say("- note on %s: %s", note.Step, note.Text)
		}
	}
	for _, note := range state.Unchanged() {
		s.say("- unchanged %s", note.Step)
	}
	for _, hold := range state.Holds() {
		s.say("- holding %s", hold.Write.Step)
		if hold.Change.NoUndo != "" {
			s.say("- because %s", hold.Problem)
		}
	}
	for _, intent := range state.Unresolved() {
		s.say("- in doubt %s", intent.Write.Step)
	}
	for _, question := range state.Questions() {
		s.say("- question %s: %s", question.Step, question.Text)
	}
	if state.Status.Final() {
		s.reportEnd(state)
	}
}

func (s *scenario) reportEnd(state *engine.State) {
	for _, check := range state.Checks() {
		evidence := ""
		if len(check.Evidence) > 0 {
			evidence = " " + value.JSON(check.Evidence)
		}
		if check.Subject != "" {
			evidence = " of " + check.Subject + evidence
		}
		s.say("- %s %q%s: %s", check.Verdict, check.Name, evidence, check.Reason)
		if check.Finding != "" {
			s.say("- reads as: %s", check.Sentence())
		}
	}
	for _, note := range state.Warnings() {
		s.say("- warning on %s: %s", note.Step, note.Text)
	}
	if outputs := state.Outputs(); len(outputs) > 0 {
		s.say("- outputs %s", value.JSON(outputs))
	}
}

func describeWrite(state *engine.State, w *approvals.Write) string {
	shown := func(v value.Optional) string {
		if !v.Set {
			return "?"
		}
		return value.JSON(v.Value)
	}
	var marks []string
	mark := func(applies bool, text string) {
		if applies {
			marks = append(marks, text)
		}
	}
	mark(w.Waiting, "waiting")
	mark(state.Granted(w), "granted")
	mark(w.Ruling.Action != approvals.Ask, string(w.Ruling.Action))
	mark(w.Ruling.Reason != "", w.Ruling.Reason)
	mark(w.Temporary, "until "+cmp.Or(w.Scope, "the plan")+" ends")
	mark(w.Stretch != "", "with "+w.Stretch)
	mark(w.Omitted != nil, "without "+strings.Join(w.Omitted, ", "))
	mark(w.Possible, "possible")
	mark(w.Partly, "may be partly applied")
	mark(!w.Undoable(), "no undo")
	mark(w.Within != nil, "within "+value.JSON(w.Within))
	if undo := w.Changes[0].Undo; w.OwnUndo && len(undo) > 0 {
		mark(true, "undo "+callName(undo[0].Tool, undo[0].Args))
	}
	mark(w.Digest == "", w.Blocker)
	return fmt.Sprintf("%s %s %s→%s %s", w.Step, callName(w.Tool, w.Args), shown(w.Before()), shown(w.After()), strings.Join(marks, "; "))
}

// look has the commands that change nothing.
func (s *scenario) look(verb, _, _ string) (bool, error) {
	state := s.load()
	switch verb {
	case "status":
		s.report()
	case "points":
		s.say("%s", value.JSON(s.points))
	case "due":
		s.say("%v", state.Due(s.now))
	case "steps":
		for _, step := range state.Steps() {
			end := cmp.Or(step.End, &engine.End{Status: "unfinished"})
			s.say("- %s %s: %s", step.Address, end.Status, end.Error)
		}
	case "grants":
		for _, event := range slices.DeleteFunc(slices.Clone(s.log), func(e engine.Event) bool { return e.Intent == nil }) {
			s.say("- %q by %s (%s)", event.Intent.Write.Says, event.Intent.Grant.By, event.Intent.Grant.How)
		}
	case "rollback":
		reversals, skipped := state.Rollback(func(_ *approvals.Write, probe *schemas.Probe) (any, error) {
			return probe.Value(s.execute(&engine.Call{Tool: probe.Call.Tool, Args: probe.Call.Args}).Result)
		})
		for _, reversal := range reversals {
			for _, call := range reversal.Calls {
				s.say("- undo %s with %s", reversal.Write.Step, callName(call.Tool, call.Args))
			}
			if reversal.Expects != nil && reversal.Expects.Deferred {
				s.say("- judge %s when it is reached", reversal.Write.Step)
			}
		}
		for _, note := range skipped {
			s.say("- skip %s: %s", note.Step, note.Text)
		}
	default:
		return false, nil
	}
	return true, nil
}
