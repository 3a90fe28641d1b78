package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nmcp/engine"
	"nmcp/internal/report"
)

// test is what one report covers: a run with its retests, or a fleet with its members.
type test struct {
	// whole is the last of the runs, or the fleet.
	whole   *engine.State
	records []*report.Record
	// pruned is the ID of an earlier test that is no longer stored.
	pruned string
}

// Report describes a run, finished or not, with the runs that it retests or the members of its fleet. It calls no server.
func (r *Records) Report(ctx context.Context, id string) (*report.Report, error) {
	t, err := r.readTest(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.build(t, report.Zone(t.records)), nil
}

// LocalReport is Report in this machine's zone, which a run's page has its other times in.
// A report on trend exports keeps its own, so that their times read as they were written.
func (r *Records) LocalReport(ctx context.Context, id string) (*report.Report, error) {
	t, err := r.readTest(ctx, id)
	if err != nil {
		return nil, err
	}
	if t.whole.Pinned.Exports != nil {
		return r.build(t, report.Zone(t.records)), nil
	}
	return r.build(t, time.Local), nil
}

func (r *Records) build(t test, zone *time.Location) *report.Report {
	built := report.Build(t.whole, t.records, zone)
	built.Version = r.Version
	if t.pruned != "" {
		text := fmt.Sprintf("the earlier test, plan %s, has been pruned, so its results are missing here", t.pruned)
		built.Warnings = append(built.Warnings, engine.Note{Step: t.pruned, Text: text})
	}
	noteExports(built, t.records, zone)
	return built
}

func (r *Records) readTest(ctx context.Context, id string) (test, error) {
	last, err := r.history(ctx, id)
	if err != nil {
		return test{}, err
	}
	if last.State.Pinned.Fleet != nil {
		return r.readFleet(ctx, last.State)
	}
	t := test{whole: last.State, records: []*report.Record{last}}
	for retest := last.State.Pinned.Retest; retest != nil; retest = t.records[0].State.Pinned.Retest {
		earlier, err := r.history(ctx, retest.Of)
		if errors.Is(err, ErrNoRun) {
			t.pruned = retest.Of
			break
		}
		if err != nil {
			return test{}, err
		}
		t.records = slices.Insert(t.records, 0, earlier)
	}
	return t, nil
}

func (r *Records) readFleet(ctx context.Context, whole *engine.State) (test, error) {
	var records []*report.Record
	var states []*engine.State
	for _, member := range whole.Pinned.Fleet.Members {
		record, err := r.history(ctx, member.ID)
		if err != nil {
			return test{}, err
		}
		record.Server = member.Server
		records = append(records, record)
		states = append(states, record.State)
	}
	return test{whole: whole.Merged(states), records: records}, nil
}

func (r *Records) history(ctx context.Context, prefix string) (*report.Record, error) {
	store, id, err := r.find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	record := &report.Record{}
	record.State, err = store.History(id, record.Add)
	if err != nil {
		return nil, err
	}
	r.correctStatus(record.State)
	// A database of an earlier format that could be opened only to read has no links, and its runs still have reports.
	retests, _ := store.Retests(id)
	rollbacks, _ := store.Rollbacks(id)
	record.Retests = reportLinks(r.refreshed(ctx, retests))
	record.Rollbacks = reportLinks(r.refreshed(ctx, rollbacks))
	return record, nil
}

func reportLinks(runs []Summary) (links []report.Link) {
	for _, run := range runs {
		links = append(links, report.Link{ID: run.ID, Status: run.Status, Created: run.Created})
	}
	return links
}
