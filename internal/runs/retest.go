package runs

import (
	"context"
	"errors"
	"maps"
	"slices"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
)

// PrepareRetest stores a new plan that repeats a finished run for the given
// subjects, or else for those with an open result. It has the same text and
// inputs, and the site file as it is now. The ID is "" if nothing is open.
func (p *Plans) PrepareRetest(ctx context.Context, id string, subjects []string, inputs Inputs) (string, error) {
	run, err := p.Records.Load(ctx, id)
	if err != nil {
		return "", err
	}
	first := run.State
	if err := errors.Join(refuseFleet(first), p.Records.CheckSelection(first)); err != nil {
		return "", err
	}
	if !first.Status.Final() {
		return "", invalid.Errorf("run %s has not finished; `nmcp resume %[1]s` goes on with it, and `nmcp cancel %[1]s` ends it", first.ID)
	}
	results, err := p.Records.Report(ctx, first.ID)
	if err != nil {
		return "", err
	}
	subjects, err = toRetest(results, subjects)
	if err != nil || len(subjects) == 0 {
		return "", err
	}
	pinned := *first.Pinned
	pinned.File, pinned.Used = "", maps.Clone(pinned.Used)
	pinned.Retest = &engine.Retest{Of: first.ID, Loops: confinedLoops(results, subjects), Keys: subjects}
	checked, err := p.Pin(ctx, &pinned, inputs, first)
	if err != nil {
		return "", err
	}
	if err := checked.SameServers(first.Servers); err != nil {
		return "", err
	}
	return p.Create(&pinned)
}

func toRetest(results *report.Report, named []string) ([]string, error) {
	var all, open []string
	for _, subject := range results.Subjects {
		all = append(all, subject.Name)
		if subject.Result.Open() {
			open = append(open, subject.Name)
		}
	}
	for _, name := range named {
		if !slices.Contains(all, name) {
			return nil, invalid.Errorf("run %s did not test %q; %s", results.ID, name, diag.Suggest(name, all))
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	return open, nil
}

// confinedLoops lists each loop that had a subject to retest, wrote or asked.
// Any other only reads, and runs whole, since later steps may need its results.
func confinedLoops(results *report.Report, subjects []string) []string {
	wanted, loops := map[string]bool{}, map[string]bool{}
	for _, name := range subjects {
		wanted[name] = true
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
