package playtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/engine"
)

// Problem is one way in which a run departed from its case.
type Problem struct {
	// Line is the place in the test that says otherwise, or 0 for the case as a whole.
	Line    int      `json:"line"`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty"`
	// During tells the case's runs apart, as in "seed 3, second run".
	During string `json:"during,omitempty"`
}

// Outcome is what came of a run.
type Outcome struct {
	Status    engine.Status
	Error     string
	Checks    []engine.Check
	Outputs   map[string]any
	Writes    []Sent
	Approvals int
}

// Sent is a write of the plan's own, not an undo.
type Sent struct {
	Subject, Tool string
	Args          map[string]any
}

func (s Sent) String() string { return s.Tool + " " + shown(s.Args) }

// AfterKills is the expectation without what a restarted block repeats.
func (e Expectation) AfterKills() Expectation {
	e.count, e.writes, e.approvals = nil, nil, nil
	return e
}

// Judge lists how the outcome departs from the expectation.
func (e Expectation) Judge(o Outcome) []Problem {
	if o.Status != e.status {
		return []Problem{{Line: e.line, Message: fmt.Sprintf("the status is %s; expected %s", o.Status, e.status), Details: lines(o.Error)}}
	}
	var problems []Problem
	if !strings.Contains(o.Error, e.failure) {
		problems = append(problems, Problem{Line: e.line, Message: fmt.Sprintf("the error does not say %q", e.failure), Details: lines(o.Error)})
	}
	outputs := map[string]any{}
	maps.Copy(outputs, o.Outputs)
	return slices.Concat(problems, e.judgeVerdicts(o.Checks), e.judgeChecks(o.Checks), e.outputs.differences("outputs", outputs),
		e.judgeWrites(o.Writes), e.judgeUntouched(o), e.approvals.differences("the number of approvals", o.Approvals))
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func subjectName(subject string) string { return cmp.Or(subject, "the plan as a whole") }

func (r verdictRule) wanted() string { return strings.Join(words(r.allowed), " or ") }

func describe(check engine.Check) string {
	text := fmt.Sprintf("%s: %s", check.Verdict, check.Name)
	if found := cmp.Or(check.Finding, check.Reason); found != "" {
		text += ": " + found
	}
	if len(check.Evidence) > 0 {
		text += " " + shown(check.Evidence)
	}
	return text
}

func bySubject(checks []engine.Check) (subjects []string, grouped map[string][]engine.Check) {
	grouped = map[string][]engine.Check{}
	for _, check := range checks {
		if grouped[check.Subject] == nil {
			subjects = append(subjects, check.Subject)
		}
		grouped[check.Subject] = append(grouped[check.Subject], check)
	}
	return subjects, grouped
}

func (e Expectation) judgeVerdicts(checks []engine.Check) (problems []Problem) {
	subjects, grouped := bySubject(checks)
	for _, rule := range e.verdicts {
		if !slices.ContainsFunc(subjects, rule.subject.matches) {
			problems = append(problems, Problem{Line: rule.line, Message: fmt.Sprintf("%s has no verdict; expected %s", rule.subject.text, rule.wanted()),
				Details: []string{"subjects: " + listed(subjects)}})
		}
	}
	if e.rest.line > 0 && len(checks) == 0 {
		problems = append(problems, Problem{Line: e.rest.line, Message: "the run recorded no verdict at all; expected " + e.rest.wanted()})
	}
	for _, subject := range subjects {
		rule := e.rest
		if i := slices.IndexFunc(e.verdicts, func(r verdictRule) bool { return subject != "" && r.subject.matches(subject) }); i >= 0 {
			rule = e.verdicts[i]
		}
		worst := engine.Pass
		for _, check := range grouped[subject] {
			if worse(check.Verdict, worst) {
				worst = check.Verdict
			}
		}
		if slices.Contains(rule.allowed, worst) {
			continue
		}
		problem := Problem{Line: rule.line, Message: fmt.Sprintf("%s is %s; expected %s", subjectName(subject), worst, rule.wanted())}
		for _, check := range grouped[subject] {
			if check.Verdict != engine.Pass || worst == engine.Pass {
				problem.Details = append(problem.Details, describe(check))
			}
		}
		problems = append(problems, problem)
	}
	return problems
}

func (e Expectation) judgeChecks(checks []engine.Check) (problems []Problem) {
	for _, rule := range e.checks {
		var names []string
		found := false
		for _, check := range checks {
			if !rule.subject.matches(check.Subject) {
				continue
			}
			names = append(names, fmt.Sprintf("%q", check.Name))
			if rule.name.matches(check.Name) {
				found, problems = true, append(problems, rule.judge(check)...)
			}
		}
		if !found {
			problems = append(problems, Problem{Line: rule.line, Message: fmt.Sprintf("%s has no check %q", cmp.Or(rule.subject.text, "the run"), rule.name.text),
				Details: []string{"checks: " + listed(slices.Compact(slices.Sorted(slices.Values(names))))}})
		}
	}
	return problems
}

func (r checkRule) judge(check engine.Check) []Problem {
	what := fmt.Sprintf("%q of %s", check.Name, subjectName(check.Subject))
	switch {
	case !slices.Contains(r.allowed, check.Verdict):
		return []Problem{{Line: r.line, Message: fmt.Sprintf("%s is %s; expected %s", what, check.Verdict, r.wanted()), Details: []string{describe(check)}}}
	case !r.finding.matches(check.Sentence()):
		return []Problem{{Line: r.line, Message: fmt.Sprintf("%s reads %q; expected %q", what, check.Sentence(), r.finding.text)}}
	case !strings.Contains(check.Reason, r.reason):
		return []Problem{{Line: r.line, Message: fmt.Sprintf("the reason for %s is %q, which does not say %q", what, check.Reason, r.reason)}}
	}
	return r.evidence.differences(what+": evidence", map[string]any(check.Evidence))
}

func (e Expectation) judgeWrites(sent []Sent) []Problem {
	problems := e.count.differences("the number of writes", len(sent))
	if len(problems) > 0 {
		problems[0].Details = sentLines(sent)
	}
	if e.writes == nil {
		return problems
	}
	rest := slices.Clone(sent)
	for _, rule := range e.writes {
		i := slices.IndexFunc(rest, func(s Sent) bool {
			return rule.tool.matches(s.Tool) && rule.subject.matches(s.Subject) && rule.with.matches(s.Args)
		})
		if i < 0 {
			problems = append(problems, Problem{Line: rule.line, Message: "this write of " + rule.tool.text + " was not sent"})
			continue
		}
		rest = slices.Delete(rest, i, i+1)
	}
	if len(rest) > 0 {
		problems = append(problems, Problem{Message: "writes were sent that the case does not list", Details: sentLines(rest)})
	}
	return problems
}

func (e Expectation) judgeUntouched(o Outcome) (problems []Problem) {
	subjects, _ := bySubject(o.Checks)
	for _, rule := range e.untouched {
		touched := slices.DeleteFunc(slices.Clone(o.Writes), func(s Sent) bool { return !rule.subject.matches(s.Subject) })
		if len(touched) > 0 {
			problems = append(problems, Problem{Line: rule.line, Message: rule.subject.text + " was written to", Details: sentLines(touched)})
		} else if !slices.ContainsFunc(subjects, rule.subject.matches) {
			// A misspelt name would otherwise always pass.
			problems = append(problems, Problem{Line: rule.line, Message: rule.subject.text + " has no verdict, so it may be misspelt",
				Details: []string{"subjects: " + listed(subjects)}})
		}
	}
	return problems
}

func sentLines(sent []Sent) (texts []string) {
	for _, write := range sent {
		texts = append(texts, "sent: "+write.String())
	}
	return texts
}
