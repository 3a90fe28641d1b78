package web

import (
	"net/url"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// how is what the audit trail calls this front end.
const how = "web"

// shownRun is a run with what it asks of a person.
type shownRun struct {
	*runs.Run
}

func (r request) run(id string) (shownRun, error) {
	run, err := r.background.Show(r.Context(), id)
	if err != nil {
		return shownRun{}, err
	}
	run.Notices = slices.Concat(r.notices.of(run.ID), run.Notices)
	return shownRun{run}, nil
}

// Busy reports whether the run is being driven, here or elsewhere.
func (r shownRun) Busy() bool { return r.Status == engine.Running }

// Stopping reports whether a run has been asked to stop or to end, and is still restoring.
func (r shownRun) Stopping() bool {
	// A run that is being resumed has its last rejection on record until it begins.
	return r.Busy() && (r.State.Cancelling() || r.State.Status == engine.Running && r.State.StopRequested())
}

// Phase is the run's status, or what it is on its way to.
func (r shownRun) Phase() string {
	switch {
	case r.Busy() && r.State.Cancelling():
		return "cancelling"
	case r.Stopping():
		return "stopping"
	}
	return string(r.Status)
}

// stopReason is what the button that stops a busy run records.
const stopReason = "stopped on the page"

// StopAddress is where that button posts.
func (r shownRun) StopAddress() verbatim {
	return verbatim("/runs/" + r.ID + "/reject?reason=" + url.QueryEscape(stopReason))
}

// WasStopped tells a run that this button has stopped from one whose writes were refused. Both are stored as rejected.
func (r shownRun) WasStopped() bool { return r.Status == engine.Rejected && r.Error == stopReason }

// IsStuck reports whether the run holds something while nobody drives it.
func (r shownRun) IsStuck() bool { return len(r.Holding) > 0 && !r.Busy() }

// approval is the list of writes that a person decides on.
type approval struct {
	// Shown names this very list.
	Shown string
	// All and Next count what each button grants; Step is where the next are.
	All, Next int
	Step      string
	Temporary bool
}

// Approval is nil unless the run has a list of writes to decide on.
func (r shownRun) Approval() *approval {
	if len(r.Writes) == 0 || r.Status != engine.AwaitingApproval && r.Status != engine.Draft {
		return nil
	}
	a := &approval{Shown: r.List, All: r.Count(runs.Waiting),
		Temporary: slices.ContainsFunc(r.Writes, func(w runs.Write) bool { return w.Temporary })}
	if next, err := r.NextWrites(); err == nil && len(next) > 0 && len(next) < a.All {
		a.Next, a.Step = len(next), next[0].Step
	}
	return a
}

// Doubts lists the writes that got no reply.
func (r shownRun) Doubts() []runs.Write {
	if !r.Can(runs.Settle) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Pending), func(w runs.Write) bool { return w.Approval != runs.InDoubt })
}

// Unsettled names the doubts and holds as they stand.
func (r shownRun) Unsettled() string { return value.Digest(r.Pending, r.Holding, r.State.Updated) }

// question is an open question with the field for its answer.
type question struct {
	*engine.Question
	Shown   string
	YesOrNo bool
	Field   field
}

// NamesItsItem reports whether the question says which item of its loop it is about, so that its address adds nothing.
func (q question) NamesItsItem() bool {
	parts := loopItem.FindStringSubmatch(q.Step)
	return parts != nil && strings.Contains(q.Text, parts[1])
}

// Asked lists the open questions.
func (r shownRun) Asked() (asked []question) {
	for _, q := range r.Questions {
		schema, _ := schemas.Compile(q.Answer.Value) // It was compiled when the plan was checked.
		shown := value.Digest(r.ID, q)
		answer := newField("Your answer", "", schema, true)
		answer.Key = "answer"
		asked = append(asked, question{q, shown, slices.Equal(schema.Types(), []string{"boolean"}), answer})
	}
	return asked
}

func approve(r request) (reply, error) {
	choice := engine.Choice{Shown: r.FormValue("shown"), All: r.FormValue("which") == "all", Stretch: true}
	if step, isStep := strings.CutPrefix(r.FormValue("which"), "step:"); isStep {
		choice.Step, _ = url.QueryUnescape(step) // What cannot be read names no step.
	}
	if choice.Shown == "" || !choice.All && choice.Step == "" {
		return reply{}, invalid.Errorf("an approval has to name the list that was shown and the writes in it, so nothing was approved")
	}
	run, _, err := r.app.Runs.Approve(r.Context(), r.id(), how, choice)
	if err != nil {
		return reply{}, err
	}
	return r.goOn(run.ID)
}

// reject names the list that the page showed. The button that stops a busy run has none to name.
func reject(r request) (reply, error) {
	_, err := r.app.Runs.RejectList(r.Context(), r.id(), r.FormValue("shown"), strings.TrimSpace(r.FormValue("reason")))
	return r.backToRun(r.id()), err
}

// confirm only records, as settle does.
func confirm(r request) (reply, error) {
	_, changes, err := r.app.Runs.Confirm(r.Context(), r.id())
	if err != nil {
		return reply{}, err
	}
	said := "No setting of the run's servers has changed."
	if len(changes) > 0 {
		said = "Confirmed as the same system:"
	}
	for _, change := range changes {
		said += " " + change.String() + "."
	}
	return reply{template: "success", data: said + " You can now try again."}, nil
}

// refusal is an error that a person can clear by confirming the servers of the run with that ID.
type refusal struct {
	ID  string
	Err error
}

func answer(r request) (reply, error) {
	run, err := r.run(r.id())
	if err != nil {
		return reply{}, err
	}
	asked := run.Asked()
	i := slices.IndexFunc(asked, func(q question) bool { return q.Shown == r.FormValue("shown") })
	if i < 0 {
		return reply{}, errStale
	}
	answered, err := r.app.Runs.Answer(r.Context(), run.ID, asked[i].Step, typed(r.FormValue("answer")))
	if err != nil || answered.Status == engine.Running {
		return r.backToRun(run.ID), err
	}
	return r.goOn(run.ID)
}

// settle only records: what to do about a run that went wrong is a decision of its own.
func settle(r request) (reply, error) {
	outcome := engine.Outcome(r.FormValue("outcome"))
	run, err := r.run(r.id())
	if err != nil {
		return reply{}, err
	}
	if r.FormValue("shown") != run.Unsettled() {
		return reply{}, errStale
	}
	_, err = r.app.Runs.Settle(r.Context(), run.ID, r.FormValue("step"), outcome)
	return r.backToRun(run.ID), err
}

func resume(r request) (reply, error) {
	// A draft is checked, with its inputs, before it is driven.
	id, err := r.app.Chat.Prepare(r.Context(), runs.Target{ID: r.id()})
	if err != nil {
		return reply{}, err
	}
	if !r.PostForm.Has("plan-shown") {
		// What was said of an edit stays only if this click made it.
		r.notices.keep(id, nil)
	}
	return r.goOn(id)
}

// goOn has the run driven, whatever becomes of the page.
func (r request) goOn(id string) (reply, error) { return r.backToRun(id), r.background.Go(id) }

func cancel(r request) (reply, error) {
	return r.backToRun(r.id()), r.background.Cancel(r.Context(), r.id())
}
