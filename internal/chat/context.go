package chat

import (
	"context"
	"slices"
	"time"

	"nmcp/engine"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/planner"
	"nmcp/steps"
)

// playbookPlans lists the playbooks under the names that `use` takes.
func (s *Service) playbookPlans(ctx context.Context) (plans []*steps.Plan, err error) {
	playbooks, err := s.Library.Playbooks(ctx)
	for _, playbook := range playbooks {
		playbook.Plan.Name = playbook.Name
		plans = append(plans, playbook.Plan)
	}
	return plans, err
}

// addContext tells the planner of the tools, the site, the time and the notes.
func (s *Service) addContext(ctx context.Context, request *planner.Request) (err error) {
	servers := s.Records.Selected().Servers
	request.Catalog, err = servers.Catalog(ctx, s.Records.Selection, "")
	if err != nil {
		return err
	}
	site, err := servers.Site(ctx, s.Records.Selection)
	if err != nil {
		return err
	}
	request.Site = s.DescribeSite(site)
	request.Now, err = s.siteTime(site)
	if err != nil {
		return err
	}
	var names []string
	for _, server := range request.Catalog.Servers {
		names = append(names, server.Name)
	}
	request.Notes, err = s.Notes.forPlanner(request.Topic(), names)
	return err
}

// siteTime is the time in the site's zone, or else in this machine's.
func (s *Service) siteTime(site map[string]any) (time.Time, error) {
	now, err := s.Records.Now(s.Records.Selection)
	if name, named := site["timezone"].(string); named {
		if zone, unknown := time.LoadLocation(name); unknown == nil {
			return now.In(zone), err
		}
	}
	return now.Local(), err
}

// lastPlan is the plan that the request follows, as the planner is told of it.
func (d *drafter) lastPlan(ctx context.Context) (*planner.Last, error) {
	last := d.last
	if last == nil {
		return nil, nil
	}
	if err := d.Records.CheckSelection(last.State); err != nil {
		return nil, err
	}
	switch {
	case last.Simulated && !d.Records.Selection.Simulated:
		return nil, invalid.Errorf("plan %s is for the simulated station; add --sim", last.ID)
	case last.Exports != nil && !d.Records.Selection.OnExports():
		return nil, invalid.Errorf("plan %s is for trend exports; add --trends %s", last.ID, runs.ShellWord(last.Exports.Path))
	case d.revising && !d.separate && last.Status == engine.Running:
		return nil, invalid.Errorf("run %s is running; `nmcp reject %[1]s` stops it, and it can then be revised", last.ID)
	}
	result, err := d.outcomeOf(ctx, last)
	waits := last.Status == engine.Draft || last.Status == engine.AwaitingApproval
	return &planner.Last{Plan: last.Plan, Result: result, Revising: d.revising, Open: d.canRevise(), Waiting: waits && d.confirm}, err
}

// canRevise reports whether the last plan has started and can go on with another text.
func (d *drafter) canRevise() bool {
	run := d.last
	return run != nil && !d.separate && !run.State.Started.IsZero() && !run.Status.Final() && run.Status != engine.Running && run.State.Pinned.Fleet == nil
}

// outcomeOf is resultOf for a stored run, with the inputs that it was given and what became of each write that it sent.
func (s *Service) outcomeOf(ctx context.Context, run *runs.Run) (map[string]any, error) {
	result := resultOf(run)
	given := map[string]any{}
	for _, name := range run.State.Pinned.Given {
		given[name] = run.State.Pinned.Inputs[name]
	}
	if len(given) > 0 {
		result["inputs"] = given
	}
	writes := []any{}
	err := s.Records.Audit(ctx, run.ID, func(entry runs.AuditEntry) error {
		// The other entries on a write are of decisions, and of sending it.
		if entry.Says != "" && !slices.Contains([]string{"approved", "rejected", "sent", "undo-sent"}, entry.Action) {
			writes = append(writes, entry.Action+": "+entry.Says)
		}
		return nil
	})
	result["writes"] = writes
	return result, err
}

// resultOf is what came of a run, as data for a model.
func resultOf(run *runs.Run) map[string]any {
	result := map[string]any{"status": string(run.Status)}
	add := func(key string, item any) {
		list, _ := result[key].([]any)
		result[key] = append(list, item)
	}
	if run.Error != "" {
		result["why"] = run.Error
	}
	if len(run.Outputs) > 0 {
		result["outputs"] = map[string]any(run.Outputs)
	}
	for _, step := range run.State.Steps() {
		switch end := step.End; {
		case end == nil:
		case end.Error != "":
			add("errors", step.Address+": "+end.Error)
		case run.Status != engine.Done && end.Status == engine.StepDone && (step.Depth == 0 || end.Role == engine.RoleWrite):
			add("finished", step.Address)
		case run.Status == engine.Done && len(run.Outputs)+len(run.Checks) == 0 && step.Depth == 0 && end.Result.Set:
			add("steps", map[string]any{"step": step.Address, "result": end.Result.Value})
		}
	}
	verdicts := map[string]any{}
	// Those that did not pass come first, since a long list loses its end.
	for _, passing := range []bool{false, true} {
		for _, check := range run.Checks {
			if passing == (check.Verdict == engine.Pass) {
				count, _ := verdicts[string(check.Verdict)].(int)
				verdicts[string(check.Verdict)] = count + 1
				result["verdicts"] = verdicts
				add("checks", []any{string(check.Verdict), check.Subject, check.Sentence(), map[string]any(check.Evidence)})
			}
		}
	}
	for _, warning := range run.Warnings {
		add("warnings", warning.Step+": "+warning.Text)
	}
	if normal, err := value.Normalize(result); err == nil {
		result, _ = normal.(map[string]any)
	}
	return result
}
