package web

import (
	"cmp"
	"slices"

	"nmcp/engine"
	"nmcp/internal/report"
	"nmcp/internal/runs"
)

// longestList is how many steps or items a live page lists. The report has them all.
const longestList = 200

// overview is what a run's first page shows beside its decisions.
type overview struct {
	Form  inputsForm
	Steps capped[engine.StepRecord]
	// Loops holds those that have not ended.
	Loops   []runs.LoopProgress
	Items   capped[item]
	Changes changes
	// Doing is the wait or poll that the run stands at outside any loop.
	Doing string
}

// item is one thing that a run tests, with what has been seen of it so far.
type item struct {
	*report.Subject
	// UnderWay is set until it ends, and Doing while it waits or samples.
	UnderWay bool
	Doing    string
	// RetestIn is the run in which it can be tested again, if it can.
	RetestIn string
	// TimeZone is that of its chart.
	TimeZone string
}

// Badge says how the item stands. Until a retest has judged it, the earlier result would pass for a new one.
func (i item) Badge() string {
	switch {
	case i.UnderWay:
		return "under way"
	case i.Latest().Result == report.Unfinished:
		return string(report.Unfinished)
	}
	return string(i.Result)
}

// urgency puts what is under way first, and then what did not pass.
func (i item) urgency() int {
	switch {
	case i.UnderWay:
		return 0
	case i.Result.Open():
		return 1
	}
	return 2
}

// capped is the start of a list.
type capped[T any] struct {
	Shown []T
	More  int
}

// Total counts the whole list.
func (c capped[T]) Total() int { return len(c.Shown) + c.More }

func capOf[T any](list []T) capped[T] {
	shown := min(len(list), longestList)
	return capped[T]{list[:shown], len(list) - shown}
}

func (r request) overview(run shownRun) (o overview, err error) {
	if run.Status == engine.Draft && run.Approval() == nil {
		o.Form = newInputsForm("/runs/"+run.ID+"/start", r.app.Plans.Declared(run.Run), run.State.Pinned.Inputs)
	}
	o.Steps = capOf(slices.DeleteFunc(run.State.Steps(), func(step engine.StepRecord) bool {
		return step.Depth > 0 && (step.End == nil || step.End.Error == "") || step.End != nil && step.End.Role == "" && step.End.Error == ""
	}))
	if run.Status == engine.Draft {
		return o, nil
	}
	results, err := r.app.Records.LocalReport(r.Context(), run.ID)
	if err != nil {
		return o, err
	}
	o.Changes = changesOf(results)
	if run.Members != nil {
		return o, nil
	}
	progress := r.app.Records.Progress(run.Run)
	o.Loops = slices.DeleteFunc(slices.Clone(progress.Loops), func(loop runs.LoopProgress) bool { return loop.Ended || loop.Total == 0 })
	if run.Busy() && !run.Stopping() {
		o.Doing = progress.Doing
	}
	o.Items = capOf(itemsOf(results, progress, run.Busy()))
	if run.Retestable() {
		for i := range o.Items.Shown {
			o.Items.Shown[i].RetestIn = run.ID
		}
	}
	return o, nil
}

func itemsOf(results *report.Report, progress runs.Progress, busy bool) (items []item) {
	doing := map[string]string{}
	for _, loop := range progress.Loops {
		for _, each := range loop.Items {
			if busy && each.Status == "" {
				doing[each.Key] = each.Doing
			}
		}
	}
	for _, subject := range results.Subjects {
		activity, underWay := doing[subject.Name]
		if attempt := subject.Latest(); underWay || len(attempt.Checks) > 0 || attempt.Chart != nil || attempt.Error != "" {
			items = append(items, item{Subject: subject, UnderWay: underWay, Doing: activity, TimeZone: results.TimeZone})
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return items
}

type verdictCount struct {
	Verdict engine.Verdict
	Count   int
}

// Verdicts counts the run's checks.
func (r shownRun) Verdicts() map[engine.Verdict]int {
	counts := map[engine.Verdict]int{}
	for _, check := range r.Checks {
		counts[check.Verdict]++
	}
	return counts
}

func worstFirst(counts map[engine.Verdict]int) (list []verdictCount) {
	for _, verdict := range slices.Backward(engine.Verdicts()) {
		if counts[verdict] > 0 {
			list = append(list, verdictCount{verdict, counts[verdict]})
		}
	}
	return list
}
