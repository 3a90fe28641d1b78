package equipment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nmcp/engine"
	"nmcp/internal/building/site"
	"nmcp/internal/notice"
	"nmcp/internal/report"
	"nmcp/internal/runs"
	"nmcp/steps"
)

const (
	// runsSearched is how many of the newest runs are looked through.
	runsSearched = 300
	mostResults  = 10
	// resultsLife only has to be long: a run that has changed is read again at once.
	resultsLife = 24 * time.Hour
)

// Result is what one run found on a unit.
type Result struct {
	Run, Plan string
	At        time.Time
	Verdict   report.Result
	// Findings has a sentence for each check that did not pass.
	Findings []string
}

// runResults is what a run found, and where.
type runResults struct {
	summary runs.Summary
	station site.Station
	servers []string
	// exports is the path of the exports that it read, if any.
	exports string
	byUnit  map[string]Result
}

// Results lists the last result of each plan on a unit, the newest first. It calls no station.
func (st *Station) Results(ctx context.Context, unit *Unit) (results []Result, err error) {
	if !st.service.Records.HasStore() {
		return nil, nil
	}
	summaries, err := st.service.Records.List(ctx, runsSearched)
	if err != nil {
		return nil, err
	}
	for _, summary := range summaries {
		isOlder := slices.ContainsFunc(results, func(result Result) bool { return result.Plan == summary.Name })
		if isOlder || summary.Status == engine.Draft || summary.Simulated != st.selection().Simulated {
			continue
		}
		found, err := st.service.resultsOf(ctx, summary)
		if err != nil {
			// One run that cannot be read must not hide the others.
			notice.Warnf(ctx, "%v", err)
			continue
		}
		if result, hasUnit := found.byUnit[unit.Name]; hasUnit && st.ranHere(found) {
			results = append(results, result)
		}
		if len(results) == mostResults {
			break
		}
	}
	return results, nil
}

// ranHere goes by the station's identity where it can, since a server may have been renamed.
func (st *Station) ranHere(run *runResults) bool {
	var exports string
	if pinned := st.service.Plans.New(steps.Source{}).Exports; pinned != nil {
		exports = pinned.Path
	}
	here := identity(st.site)
	switch {
	case run.exports != exports:
		return false
	case run.station.HostID != "" && here.HostID != "":
		return run.station == here
	}
	return slices.Contains(run.servers, st.Server)
}

func (s *Service) resultsOf(ctx context.Context, summary runs.Summary) (*runResults, error) {
	load := func() (*runResults, error) { return s.readResults(ctx, summary) }
	found, err := s.results.get(summary.ID, resultsLife, load)
	if err != nil {
		return nil, err
	}
	isSame := found.summary.Status == summary.Status && found.summary.Updated.Equal(summary.Updated) && summary.Status != engine.Running
	if isSame {
		return found, nil
	}
	return s.results.get(summary.ID, 0, load)
}

func (s *Service) readResults(ctx context.Context, summary runs.Summary) (*runResults, error) {
	run, err := s.Records.Glance(ctx, summary.ID)
	if err != nil {
		return nil, err
	}
	pinned := run.State.Pinned
	found := &runResults{summary: summary, station: identity(pinned.Site), byUnit: map[string]Result{}}
	if pinned.Fleet != nil {
		// Its members are runs of their own.
		return found, nil
	}
	if pinned.Exports != nil {
		found.exports = pinned.Exports.Path
	}
	for name := range run.State.Servers {
		found.servers = append(found.servers, name)
	}
	built, err := s.Records.Report(ctx, summary.ID)
	if err != nil {
		return nil, err
	}
	for _, subject := range built.Subjects {
		name := subject.Name
		if name == "" {
			// A plan for one unit, such as set-point, has no loop.
			name = text(pinned.Inputs["equipment"])
		}
		// A retest's report also has what the earlier runs found, which must not get the retest's date.
		attempt := subject.Latest()
		isPending := attempt.Retest && attempt.Result == report.Unfinished
		if attempt.Run == summary.ID && !isPending {
			found.byUnit[name] = Result{Run: summary.ID, Plan: summary.Name, At: summary.Updated, Verdict: subject.Result, Findings: findingsOf(built, subject)}
		}
	}
	return found, nil
}

func findingsOf(built *report.Report, subject *report.Subject) (findings []string) {
	for _, issue := range built.Issues {
		if issue.Subject == subject.Name && !issue.Closed {
			findings = append(findings, cmp.Or(issue.Finding, issue.Observation))
		}
	}
	return findings
}
