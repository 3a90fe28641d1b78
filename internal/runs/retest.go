package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/report"
	"nmcp/internal/value"
)

// RetestPlan is a plan that repeats part of a finished run.
type RetestPlan struct {
	// ID is empty if nothing is open.
	ID string
	// Existing is set if the plan was made earlier.
	Existing bool
}

// PrepareRetest stores a new plan that repeats a finished run for the given
// subjects, or else for all that has an open result or none. It has the same text and
// inputs, and the site file as it is now. The ID is "" if nothing is open.
// If that very retest has been made and has not finished, the ID is its own.
func (p *Plans) PrepareRetest(ctx context.Context, id string, subjects []string, inputs Inputs) (string, error) {
	unlock, err := p.Records.lockLinks(ctx, id)
	if err != nil {
		return "", err
	}
	defer unlock()
	run, retests, err := p.Records.withRetests(ctx, id)
	if err != nil {
		return "", err
	}
	pinned, err := p.pinRetest(ctx, run, subjects, inputs)
	if pinned == nil || err != nil {
		return "", err
	}
	for _, retest := range slices.Backward(retests) {
		if p.Records.isUnfinishedRetest(ctx, retest, pinned) {
			notice.Warnf(ctx, "this retest was made already, as %s, and has not finished, so no other is made; `nmcp cancel %[1]s` ends it", retest.ID)
			return retest.ID, nil
		}
	}
	return p.createBound(pinned, run.Servers)
}

// RetestOnce is PrepareRetest for a button, which may be pressed twice, or on a page that is out of date.
// If the run has a retest already, finished or not, it gives that one. Further retests are made from there.
func (p *Plans) RetestOnce(ctx context.Context, id string, subjects []string) (RetestPlan, error) {
	unlock, err := p.Records.lockLinks(ctx, id)
	if err != nil {
		return RetestPlan{}, err
	}
	defer unlock()
	run, retests, err := p.Records.withRetests(ctx, id)
	if err != nil {
		return RetestPlan{}, err
	}
	if latest := latestRetest(retests); latest != nil {
		return RetestPlan{ID: latest.ID, Existing: true}, nil
	}
	pinned, err := p.pinRetest(ctx, run, subjects, Inputs{})
	if pinned == nil || err != nil {
		return RetestPlan{}, err
	}
	made, err := p.createBound(pinned, run.Servers)
	return RetestPlan{ID: made}, err
}

// withRetests reads a run, and lists its retests, also those that were made on other machines.
func (r *Records) withRetests(ctx context.Context, id string) (*engine.State, []Summary, error) {
	run, err := r.Load(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	store, err := r.Store()
	if err != nil {
		return nil, nil, err
	}
	r.Backend(run.State).Runs.Sync(ctx, 0)
	retests, err := store.Retests(run.State.ID)
	return run.State, retests, err
}

// isUnfinishedRetest reports whether a stored retest can still go on, and tests what pinned would.
func (r *Records) isUnfinishedRetest(ctx context.Context, retest Summary, pinned *engine.Pinned) bool {
	if retest.Status.Final() {
		return false
	}
	stored, err := r.Load(ctx, retest.ID)
	if err != nil || stored.State.Status.Final() || stored.State.Cancelling() {
		return false
	}
	terms := func(p *engine.Pinned) string {
		return value.Digest(engine.Pinned{Retest: p.Retest, Inputs: p.Inputs, Site: p.Site, Exports: p.Exports})
	}
	return terms(stored.State.Pinned) == terms(pinned)
}

// pinRetest gives the checked plan of a retest, or nil if nothing is open.
func (p *Plans) pinRetest(ctx context.Context, first *engine.State, subjects []string, inputs Inputs) (*engine.Pinned, error) {
	pinned := *first.Pinned
	if pinned.Exports != nil {
		// A repair shows only in newer exports, which may be in other files.
		pinned.Exports = cmp.Or(p.selectedExports(), pinned.Exports.AsTheyAreNow())
	}
	moved := *first
	moved.Pinned = &pinned
	if err := errors.Join(refuseFleet(first), p.Records.CheckSelection(&moved)); err != nil {
		return nil, err
	}
	if rollback := first.Pinned.Rollback; rollback != nil {
		return nil, invalid.Errorf("run %s is a rollback; `nmcp rollback %s` tries again to undo what still stands", first.ID, rollback.Of)
	}
	if !first.Status.Final() {
		return nil, invalid.Errorf("run %s has not finished; `nmcp resume %[1]s` goes on with it, and `nmcp cancel %[1]s` ends it", first.ID)
	}
	results, err := p.Records.Report(ctx, first.ID)
	if err != nil {
		return nil, err
	}
	subjects, err = p.matchSubjects(subjects, subjectsOf(results))
	if err != nil {
		return nil, invalid.Errorf("in what run %s tested, %w", results.ID, err)
	}
	retest := toRetest(results, subjects)
	if retest == nil {
		return nil, nil
	}
	pinned.File, pinned.Used = "", maps.Clone(pinned.Used)
	pinned.Retest = retest
	checked, err := p.Pin(ctx, &pinned, inputs, first)
	if err != nil {
		return nil, err
	}
	return &pinned, checked.SameServers(first.Servers)
}

// toRetest says what a retest repeats. It is nil if nothing is named and nothing is open.
func toRetest(results *report.Report, named []string) *engine.Retest {
	var open, settled []string
	for _, subject := range results.Subjects {
		if subject.Result.Open() {
			open = append(open, subject.Name)
		} else {
			settled = append(settled, subject.Name)
		}
	}
	switch {
	case len(named) > 0:
		return &engine.Retest{Of: results.ID, Loops: confinedLoops(results, named), Keys: slices.Compact(slices.Sorted(slices.Values(named)))}
	case results.Partial():
		// Not all that was left out is known by name.
		retest := &engine.Retest{Of: results.ID, Except: map[string][]string{}}
		for _, loop := range confinedLoops(results, open) {
			retest.Except[loop] = settled
		}
		return retest
	case len(open) > 0:
		return &engine.Retest{Of: results.ID, Loops: confinedLoops(results, open), Keys: open}
	}
	return nil
}

// confinedLoops lists each loop that had a subject to retest, left items out, wrote or asked.
// Any other only reads, and runs whole, since later steps may need its results.
func confinedLoops(results *report.Report, subjects []string) []string {
	wanted, loops := map[string]bool{}, map[string]bool{}
	for _, name := range subjects {
		wanted[name] = true
	}
	for _, run := range results.Runs {
		for _, loop := range run.ShortLoops {
			loops[loop] = true
		}
	}
	for _, subject := range results.Subjects {
		for _, attempt := range subject.Attempts {
			for _, loop := range attempt.Loops {
				if wanted[subject.Name] || len(attempt.Changes)+len(attempt.Answers) > 0 {
					loops[loop] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(loops))
}

// addRetestResults sets what a finished retest means together with the earlier tests.
func (r *Records) addRetestResults(ctx context.Context, run *Run) {
	retest := run.State.Pinned.Retest
	if retest == nil || run.Status != engine.Done {
		return
	}
	results, err := r.Report(ctx, run.ID)
	if err != nil {
		// Nothing shows that an issue was closed.
		notice.Warnf(ctx, "%v", err)
		run.LeftOpen = retest.Keys
		return
	}
	anyOpen := results.Partial()
	for _, subject := range results.Subjects {
		if !subject.Result.Open() {
			continue
		}
		anyOpen = true
		if slices.Contains(retest.Keys, subject.Name) {
			run.LeftOpen = append(run.LeftOpen, subject.Name)
		}
	}
	if anyOpen {
		run.Overall = results.Headline()
	}
}

// RetestWarnings keeps a retest whose own checks passed from being taken for the end of the matter.
func (r *Run) RetestWarnings() (warnings []string) {
	if hasBadVerdict(r.Checks) {
		return nil
	}
	if len(r.LeftOpen) > 0 {
		warnings = append(warnings, "This retest did not make the check of every issue, so these are still open: "+strings.Join(r.LeftOpen, ", "))
	}
	if r.Overall != "" {
		warnings = append(warnings, fmt.Sprintf("With the earlier tests: %s `nmcp report %s` says what is still open.", r.Overall, r.ID))
	}
	return warnings
}
