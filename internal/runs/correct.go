package runs

import (
	"context"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/invalid"
)

// BackWord is what a person types, in place of an answer, to correct the one before.
const BackWord = "back"

// MeansBack reports whether text asks for the last answer to be corrected, since no open question would take it as its answer.
func MeansBack(text string, open []*engine.Question) bool {
	return strings.EqualFold(strings.TrimSpace(text), BackWord) && !slices.ContainsFunc(open, func(q *engine.Question) bool {
		_, err := q.Schema().Read(text)
		return err == nil
	})
}

// Correctable is the answer that Correct would take back, or nil.
func (r *Run) Correctable() *engine.Answered {
	if r.Status != engine.AwaitingAnswer && r.Status != engine.AwaitingApproval || len(r.Holding) > 0 {
		return nil
	}
	return r.State.LastAnswer()
}

// Correct takes back a run's last answer, and what followed from it, so that the run asks again when it goes on.
// If step is given, it has to be that answer's.
func (s *Service) Correct(ctx context.Context, id, step string) (*Run, error) {
	run, err := s.Records.Show(ctx, id)
	if err != nil {
		return nil, err
	}
	last := run.Correctable()
	switch {
	case run.Status.Final():
		return nil, invalid.Errorf("run %s has finished, so its answers stand; `nmcp retest %[1]s EQUIPMENT` takes that equipment's readings again", run.ID)
	case len(run.Holding) > 0 || run.Status == engine.Running:
		return nil, invalid.Errorf("an answer cannot be taken back while the run is under way; answer this question, and go back once it has released what it holds")
	case last == nil:
		return nil, invalid.Errorf("run %s has no answer to take back now", run.ID)
	case step != "" && step != last.Step:
		return nil, invalid.Errorf("that is no longer the run's last answer, so nothing was taken back")
	}
	_, run, err = s.Revise(ctx, run.ID, Edit{From: last.Step}, backend.DriveOptions{})
	return run, err
}
