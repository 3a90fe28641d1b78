package report

import "cmp"

// issues numbers what did not pass, run by run, so that a retest only adds to the list.
func issues(runs []*Run, subjects []*Subject) []Issue {
	type tried struct {
		subject *Subject
		attempt *Attempt
	}
	byRun := map[string][]tried{}
	for _, subject := range subjects {
		for _, attempt := range subject.Attempts {
			byRun[attempt.Run] = append(byRun[attempt.Run], tried{subject, attempt})
		}
	}
	log := issueLog{list: []Issue{}}
	for _, run := range runs {
		for _, t := range byRun[run.ID] {
			log.add(t.subject, t.attempt)
		}
	}
	return log.list
}

// runsToItsEnd is the check that every test makes without saying so.
const runsToItsEnd = "The test runs to its end"

type issueLog struct{ list []Issue }

func (l *issueLog) add(subject *Subject, attempt *Attempt) {
	known := subject.issues
	// A requirement that now holds leaves no verdict of its own, so the attempt's stands for it.
	for _, number := range known {
		if !l.list[number-1].Closed {
			l.list[number-1].retested(attempt.Run, attempt.Result)
		}
	}
	open := func(step string, issue Issue) {
		issue.Number = len(l.list) + 1
		issue.Run = attempt.Run
		issue.Server, issue.Subject = subject.Server, subject.Name
		issue.subject = subject
		known[step] = issue.Number
		l.list = append(l.list, issue)
	}
	for _, check := range attempt.Checks {
		if number, listed := known[check.Step]; listed {
			l.list[number-1].retested(attempt.Run, check.Verdict)
		} else if check.Verdict != pass && check.Verdict != skipped {
			open(check.Step, Issue{Check: check.Name, Verdict: check.Verdict, At: check.At, Advice: check.Advice,
				Expected: cmp.Or(check.Expected, check.Criterion), Observation: check.Observation()})
		}
	}
	if _, listed := known[""]; !listed && attempt.Error != "" && attempt.Result.Open() {
		open("", Issue{Check: runsToItsEnd, Verdict: Error, At: attempt.Ended, Observation: attempt.Error})
	}
}

func (i *Issue) retested(run string, result Result) {
	i.Retest, i.RetestRun = result, run
	i.Closed = result == pass
}
