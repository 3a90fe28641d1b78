package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"nmcp/approvals"
	"nmcp/engine"
	"nmcp/internal/secret"
	"nmcp/internal/value"
)

func joinText(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

func label(name string) string { return strings.ReplaceAll(name, "_", " ") }

// appendNew adds an element, unless it is empty or in the list already.
func appendNew[T comparable](list []T, element T) []T {
	var empty T
	if element == empty || slices.Contains(list, element) {
		return list
	}
	return append(list, element)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func total(counts map[Result]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

// display is a value for people, without the punctuation of JSON.
func display(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "none"
	case float64:
		if text := value.Text(v); len(text) > 12 && v < 1e5 && v > -1e5 {
			return numeral(v)
		}
	case []any:
		for _, element := range v {
			text := display(element)
			if object(element) != nil {
				text = "(" + text + ")"
			}
			parts = append(parts, text)
		}
		return cmp.Or(strings.Join(parts, ", "), "none")
	case map[string]any:
		for _, field := range fields(v) {
			parts = append(parts, field.Name+": "+display(field.Value))
		}
		return cmp.Or(strings.Join(parts, ", "), "none")
	}
	return value.Text(v)
}

// Label is the field's name for people.
func (f Field) Label() string { return label(f.Name) }

// Text is the field's value for people.
func (f Field) Text() string { return display(f.Value) }

// Text is the answer as a person gave it.
func (a Answer) Text() string {
	switch a.Value {
	case true:
		return "yes"
	case false:
		return "no"
	}
	return display(a.Value)
}

func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format("2006-01-02 15:04:05 MST")
}

func period(from, to time.Time) string {
	switch {
	case from.IsZero():
		return "not started"
	case !to.After(from):
		return stamp(from)
	case from.Format(time.DateOnly+"MST") == to.Format(time.DateOnly+"MST"):
		return from.Format(time.DateTime) + " to " + to.Format("15:04:05 MST")
	}
	return stamp(from) + " to " + stamp(to)
}

func title(server, subject string) string {
	return cmp.Or(joinText(" / ", server, subject), "The run as a whole")
}

// Title is the subject's name for people.
func (s *Subject) Title() string { return title(s.Server, s.Name) }

// Title is the name of the issue's subject for people.
func (i Issue) Title() string { return title(i.Server, i.Subject) }

// Status says whether the issue is open.
func (i Issue) Status() string {
	if i.Closed {
		return "closed"
	}
	return "open"
}

// Assignee is the trade that the issue goes to.
func (i Issue) Assignee() string { return cmp.Or(strings.TrimSpace(i.Trade), Unassigned) }

// Measured is the evidence of the check that opened the issue.
func (i Issue) Measured() string { return i.first.Measured() }

// RetestText is what retests made of the issue's check. It is "" if none has come after it.
func (i Issue) RetestText() string {
	switch {
	case i.isPassedOver:
		return "not retested"
	case !i.Closed && i.cause.Verdict == i.Retest && i.cause.Finding != i.Finding:
		return string(i.Retest) + ": " + i.cause.Finding
	}
	return string(i.Retest)
}

// Observation is the check's reason and evidence, on one line.
func (c *Check) Observation() string { return joinText("; ", c.Reason, c.evidence()) }

// Measured is what the check saw that its finding does not say, on one line.
func (c *Check) Measured() string { return joinText("; ", c.Aside(), c.evidence()) }

// Aside is the check's reason, unless its finding has that.
func (c *Check) Aside() string {
	if strings.Contains(c.Finding, c.Reason) {
		return ""
	}
	return c.Reason
}

func (c *Check) evidence() string {
	var parts []string
	for _, field := range c.Evidence {
		parts = append(parts, field.Label()+": "+field.Text())
	}
	return strings.Join(parts, "; ")
}

// Sentence is the finding, or for a pass the check's title.
func (c *Check) Sentence() string { return cmp.Or(c.Finding, c.Title()) }

// Wait is how long the check waited for a response, if it did.
func (c *Check) Wait() string {
	if seconds := int(c.Waited); seconds >= 60 {
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", seconds/60, seconds%60), " 0 s")
	} else if seconds > 0 {
		return fmt.Sprintf("%d s", seconds)
	}
	return ""
}

func (c *Change) display(v value.Optional) string {
	if !v.Set {
		return "not known"
	}
	if _, isNumber := value.Float(v.Value); isNumber && c.point.unit != stateUnit {
		return joinText(" ", display(v.Value), c.point.unit)
	}
	return display(v.Value)
}

// AsFound is the target's value before the first write.
func (c *Change) AsFound() string {
	if c.shown == nil || c.shown.Back == "" {
		return c.display(c.Found)
	}
	if c.Found.Value == nil && c.shown.From != "" {
		return c.shown.Old() + ", at " + c.shown.Amount(c.shown.From)
	}
	return c.shown.Old()
}

// AsLeft is the value that was last read from it.
func (c *Change) AsLeft() string {
	is := func(other value.Optional) bool {
		return c.Left.Set && other.Set && value.JSON(c.Left.Value) == value.JSON(other.Value)
	}
	if c.shown != nil && is(c.Found) {
		return c.shown.Old()
	}
	for _, write := range c.Writes {
		if write.shown != nil && is(write.Value) {
			return write.shown.Amount(write.shown.To)
		}
	}
	return c.display(c.Left)
}

// Ord is the target's full address.
func (c *Change) Ord() string { return c.point.ord }

// Written lists the values that it was sent.
func (c *Change) Written() string {
	var parts []string
	for _, write := range c.Writes {
		text := c.display(write.Value)
		switch {
		case write.shown != nil:
			text = write.shown.Amount(write.shown.To)
		case !write.Value.Set:
			text = write.Says
		}
		if write.Outcome != engine.Applied {
			text += " (" + joinText(": ", string(write.Outcome), write.Reason) + ")"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", then ")
}

// Text is the decision as a sentence.
func (d Decision) Text() string {
	what := joinText(": ", d.Action, d.Note)
	switch {
	case d.How == approvals.ByPolicy:
		return fmt.Sprintf("Policy allowed %s, from %s", plural(d.Writes, "write"), stamp(d.At))
	case d.How == approvals.ByYes:
		what += fmt.Sprintf(" %s in advance (--yes)", plural(d.Writes, "write"))
	case d.Writes > 0:
		what += fmt.Sprintf(" %s that went out (%s)", plural(d.Writes, "write"), d.How)
	case d.How != "":
		what += " (" + d.How + ")"
	}
	return d.By + " " + what + ", " + stamp(d.At)
}

// Text says what is held or in doubt, and how a person can undo it.
func (h Held) Text() string {
	if h.InDoubt {
		return joinText(": ", "It is not known whether this was applied on "+h.Server, h.Says, h.Problem)
	}
	parts := []string{fmt.Sprintf("%s, on %s since %s", h.Says, h.Server, stamp(h.Since)), h.Problem}
	for _, call := range h.Undo {
		parts = append(parts, "Undo: "+call.Tool+" "+value.JSON(call.Args))
	}
	return joinText(". ", parts...)
}

// Station names the run's servers as they name themselves.
func (r *Run) Station() string {
	return strings.Join(slices.Sorted(maps.Values(r.Stations)), ", ")
}

// Facts says who ran what, where and when.
func (r *Run) Facts() []Field {
	facts := []Field{{Name: "Plan ID", Value: r.ID},
		{Name: "Status", Value: joinText(": ", label(string(r.Status)), r.Error)}, {Name: "Station", Value: r.Station()},
		{Name: "Time", Value: period(r.Started, r.Ended)}, {Name: "Operator", Value: strings.Join(r.Operators, ", ")},
		{Name: "Technician", Value: r.Technician}, {Name: "Instruments", Value: strings.Join(r.Instruments, "; ")},
		{Name: "Calibrated", Value: r.Calibrated}}
	facts = append(facts, r.Links()...)
	for _, decision := range r.Decisions {
		name := "Decision"
		if decision.Writes > 0 {
			name = "Approval"
		}
		facts = append(facts, Field{Name: name, Value: decision.Text()})
	}
	facts = append(facts, Field{Name: "Plan SHA-256", Value: r.Digest})
	return slices.DeleteFunc(facts, func(f Field) bool { return f.Value == "" })
}

var resultWords = map[Result]string{fail: "failed", Error: "stopped on an error", pass: "passed", Unchecked: "ran with no check"}

// Headline is the report in one sentence.
func (r *Report) Headline() string {
	counts, noun := r.BySubject, "item"
	if total(counts)+r.Unreached == 0 {
		counts, noun = r.ByCheck, "check"
	}
	all := total(counts) + r.Unreached
	var parts []string
	for _, result := range worstFirst {
		if n := counts[result]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, cmp.Or(resultWords[result], string(result))))
		}
	}
	if r.Unreached > 0 {
		parts = append(parts, fmt.Sprintf("%d not reached", r.Unreached))
	}
	headline := "No check was made."
	if all > 0 {
		headline = fmt.Sprintf("Of %s, %s.", plural(all, noun), strings.Join(parts, ", "))
	}
	if noun == "item" {
		return joinText(" ", headline, r.outsideItems())
	}
	return headline
}

// outsideItems says whether the steps outside all loops need a look.
func (r *Report) outsideItems() (sentence string) {
	for _, s := range r.Subjects {
		switch {
		case s.Name != "" || s.Result.clean():
		case s.Result == skipped:
			sentence = "A part of the plan was skipped."
		default:
			return "The run as a whole also has findings."
		}
	}
	return sentence
}

// Incomplete says why the record stops short, or is "" if it does not.
func (r *Report) Incomplete() string {
	which := "This run"
	if !r.Fleet && len(r.Runs) > 1 {
		// A project's report lists the test under its first run, which did finish.
		which = "The retest " + r.ID
	}
	switch {
	case r.Status != engine.Done:
		return joinText(": ", which+" did not finish. Its status is "+label(string(r.Status)), strings.TrimSuffix(r.Error, ".")) + "."
	case r.Unreached > 0:
		return "The test is not complete: " + plural(r.Unreached, "item") + " not reached."
	case r.StoppedShort != "":
		return "The test is not complete: plan " + r.StoppedShort + " stopped short, and what it left out has not been run."
	}
	return ""
}

// Aftermath says how the equipment was left.
func (r *Report) Aftermath() string {
	fates := map[Fate]int{}
	r.attempts(func(_ *Subject, attempt *Attempt) {
		for _, change := range attempt.Changes {
			fates[change.Fate]++
		}
	})
	if len(fates) == 0 {
		return "Nothing was written."
	}
	var parts []string
	for _, fate := range []Fate{stillHeld, inDoubt, restored, takenOver, byHand, unverified, superseded, permanent, refused, notApplied} {
		if n := fates[fate]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.Replace(string(fate), "restored", "restored and read back", 1)))
		}
	}
	changes := "Changes: " + strings.Join(parts, ", ") + "."
	if len(r.Holding) > 0 {
		return changes
	}
	return "Nothing is still held. " + changes
}

// Coverage counts what was listed, and what came of it.
func (r *Report) Coverage() []Field {
	n := r.BySubject
	return []Field{{Name: "Listed", Value: total(n) + r.Unreached}, {Name: "Tested to a judgement", Value: n[pass] + n[marginal] + n[fail]},
		{Name: "Tried, with no judgement", Value: n[Error] + n[aborted] + n[inconclusive] + n[Unfinished] + n[Unchecked]},
		{Name: "Deferred", Value: n[deferred]}, {Name: "Skipped", Value: n[skipped]}, {Name: "Not reached", Value: r.Unreached}}
}

// cutShort says why the attempt did not come to its end, if no check does.
func (a *Attempt) cutShort() string {
	switch {
	case a.Error == "" && a.Result == Unfinished:
		return "The run has not finished with it"
	case a.Error != "" && a.Result.Open():
		return "The test did not run to its end: " + a.Error
	}
	return a.Error
}

func (c *Check) withCause(finding string) string {
	if c.Cause == "" || strings.Contains(finding, c.Cause) {
		return finding
	}
	return strings.TrimSuffix(finding, ".") + ". Suspected cause: " + c.Cause
}

func (a *Attempt) reasons() (parts []string) {
	for _, check := range a.Checks {
		if check.Verdict == a.Result && a.Result != pass && !check.isError {
			parts = appendNew(parts, check.withCause(check.Finding))
		}
	}
	if a.Error != "" || len(parts) == 0 {
		parts = appendNew(parts, a.cutShort())
	}
	return parts
}

// Reasons lists the findings that give the subject its result.
func (s *Subject) Reasons() (reasons []string) {
	for _, check := range s.carried {
		if check.Verdict == s.Result {
			reasons = append(reasons, check.withCause(check.Finding+" (still open)"))
		}
	}
	return append(reasons, s.decisive.reasons()...)
}

// Why is Reasons on one line.
func (s *Subject) Why() string { return strings.Join(s.Reasons(), "; ") }

// History lists the results of a subject that was retested.
func (s *Subject) History() string {
	var results []string
	for _, attempt := range s.Attempts {
		results = append(results, string(attempt.Result))
	}
	if len(results) == 1 {
		return ""
	}
	return "first " + strings.Join(results, ", on retest ")
}

// cut fits a label to a chart. It masks secrets first, because half a reference would no longer be recognised as one.
func cut(text string, limit int) string { return value.Shorten(secret.Mask(text), limit) }
