package report

import (
	"cmp"
	"slices"

	"nmcp/engine"
)

// checkKey tells one of a subject's checks from the others, in whichever run. The step is not enough,
// since a block's timeout and all of its guards give their verdicts under the block's address.
type checkKey struct{ step, criterion string }

func (c *Check) key() checkKey {
	if c.isError {
		return checkKey{}
	}
	return checkKey{c.Step, cmp.Or(c.Criterion, c.Name)}
}

// findings is the attempt's checks. All the errors that cut it short count as one more, with the empty key.
func (a *Attempt) findings() []*Check {
	checks := slices.DeleteFunc(slices.Clone(a.Checks), func(c *Check) bool { return c.isError })
	if a.Error != "" && a.Result.Open() {
		checks = append(checks, &Check{Name: engine.RunsToItsEnd, Verdict: Error, At: a.Ended, Reason: a.Error, Finding: a.cutShort(), isError: true})
	}
	return checks
}

// addIssues follows each of a subject's issues through its latest attempt by the issue's own check, and opens one for each new finding.
func (r *Report) addIssues(rd *reading, subject *Subject) {
	attempt := subject.Latest()
	isReported := map[checkKey]bool{}
	for _, check := range attempt.findings() {
		isReported[check.key()] = true
		number, isListed := subject.issues[check.key()]
		switch {
		case isListed:
			r.Issues[number-1].retested(attempt, check)
		case check.Verdict != pass && check.Verdict != skipped:
			r.openIssue(rd.run, subject, check)
		}
	}
	for key, number := range subject.issues {
		issue := &r.Issues[number-1]
		if !isReported[key] && !issue.Closed && rd.passedSilently(issue.steps) {
			issue.retested(attempt, &Check{Verdict: pass})
		}
	}
}

func (r *Report) openIssue(run *Run, subject *Subject, check *Check) {
	attempt := subject.Latest()
	issue := Issue{Number: len(r.Issues) + 1, Run: attempt.Run, Server: subject.Server, Subject: subject.Name,
		Check: check.Name, Verdict: check.Verdict, At: check.At, Advice: check.Advice,
		Test: r.Name, Room: subject.room, Finding: check.Finding, Expected: check.Expects(), Observation: check.Observation(),
		subject: subject, first: check, run: run}
	issue.keepOpen(attempt, check)
	subject.issues[check.key()] = issue.Number
	r.Issues = append(r.Issues, issue)
}

// passedSilently reports whether the run took each of those steps to its end with no verdict.
// That is all that a requirement, a guard or a timeout leaves when it is met.
func (rd *reading) passedSilently(addresses []string) bool {
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address string) bool { return !rd.uneventful[address] })
}

// retested takes the verdict that the issue's own check has in a retest.
func (i *Issue) retested(attempt *Attempt, check *Check) {
	if i.Closed && check.Verdict == skipped {
		return
	}
	i.Retest, i.RetestRun = check.Verdict, attempt.Run
	switch {
	case check.Verdict == pass:
		i.Closed = true
	case check.Verdict == skipped:
	case i.Closed, check.Verdict.judged(), i.cause.Verdict != fail:
		// Only another judgement takes the place of a failure.
		i.keepOpen(attempt, check)
	}
}

func (i *Issue) keepOpen(attempt *Attempt, check *Check) {
	i.Closed = false
	i.cause, i.causedIn = check, attempt
	i.steps = []string{check.Step}
	if check.isError {
		i.steps = attempt.stoppedAt
	}
}
