package web

import (
	"nmcp/internal/runs"
)

// retest repeats the items that the form names, or else all that did not pass.
func retest(r request) (reply, error) {
	retest, err := r.app.Plans.RetestOnce(r.Context(), r.id(), r.Form["item"])
	switch {
	case err != nil:
		return reply{}, err
	case retest.ID == "":
		return reply{template: "success", data: "Nothing calls for a retest."}, nil
	case retest.Existing:
		// It may have been stopped on purpose, so it is only shown.
		return toRun(retest.ID), nil
	}
	return r.goOn(retest.ID)
}

func rollBack(r request) (reply, error) {
	rollback, _, err := r.app.Runs.PrepareRollback(r.Context(), r.id(), runs.RollbackOptions{Confirm: true, Once: true})
	if err != nil {
		return reply{}, err
	}
	if rollback.Existing {
		return toRun(rollback.ID), nil
	}
	var skipped []string
	for _, note := range rollback.Skipped {
		skipped = append(skipped, "Skipped "+note.Step+": "+note.Text)
	}
	if rollback.ID == "" {
		return reply{template: "notices", data: append([]string{"There is nothing to roll back."}, skipped...)}, nil
	}
	r.notices.keep(rollback.ID, skipped)
	return r.goOn(rollback.ID)
}
