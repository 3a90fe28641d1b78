package runs

import (
	"context"
	"slices"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
)

// Project makes one report of several runs. Each brings the run that it retests and
// all retests of that, named or not, so that every issue has its present status.
func (r *Records) Project(ctx context.Context, ids []string) (*report.Project, error) {
	if len(ids) == 0 {
		return nil, invalid.Errorf("a project report needs at least one run")
	}
	tests, err := r.readTests(ctx, ids)
	if err != nil {
		return nil, err
	}
	var records []*report.Record
	for i := range tests {
		if err := r.addRetests(ctx, &tests[i]); err != nil {
			return nil, err
		}
		records = append(records, tests[i].records...)
	}
	zone := report.Zone(records)
	var reports []*report.Report
	for _, t := range tests {
		reports = append(reports, r.build(t, zone))
	}
	return report.NewProject(reports), nil
}

// readTests has each run once, however many of the IDs lead to it.
func (r *Records) readTests(ctx context.Context, ids []string) ([]test, error) {
	var fleets, others []test
	for _, id := range ids {
		t, err := r.readTest(ctx, id)
		if err != nil {
			return nil, err
		}
		if t.isFleet() {
			fleets = append(fleets, t)
		} else {
			others = append(others, t)
		}
	}
	var tests []test
	for _, t := range slices.Concat(fleets, others) {
		i := slices.IndexFunc(tests, func(known test) bool { return known.has(t.records[0].State.ID) })
		switch {
		case i < 0:
			tests = append(tests, t)
		case !tests[i].isFleet():
			tests[i].add(t.records...)
		}
	}
	return tests, nil
}

// addRetests adds the retests of a test's first run, which include the retests of those.
func (r *Records) addRetests(ctx context.Context, t *test) error {
	if t.isFleet() {
		return nil
	}
	for _, link := range t.records[0].Retests {
		if t.has(link.ID) {
			continue
		}
		retest, err := r.history(ctx, link.ID)
		if err != nil {
			return err
		}
		if hasTested(retest.State) {
			t.add(retest)
		}
	}
	return nil
}

// hasTested keeps a retest that never got past its approval from making a finished test look unfinished.
func hasTested(state *engine.State) bool {
	isJudged := func(check engine.Check) bool { return check.Verdict == engine.Pass || check.Verdict.Bad() }
	return state.Status == engine.Done || len(state.Holds()) > 0 || slices.ContainsFunc(state.Checks(), isJudged)
}

func (t *test) isFleet() bool { return t.whole.Pinned.Fleet != nil }

func (t *test) has(id string) bool {
	return slices.ContainsFunc(t.records, func(record *report.Record) bool { return record.State.ID == id })
}

// add keeps the retests in the order that they were made, after the first run.
func (t *test) add(records ...*report.Record) {
	for _, record := range records {
		if !t.has(record.State.ID) {
			t.records = append(t.records, record)
		}
	}
	slices.SortStableFunc(t.records[1:], func(a, b *report.Record) int { return a.State.Created.Compare(b.State.Created) })
	t.whole = t.records[len(t.records)-1].State
}
