package engine

import (
	"nmcp/internal/value"
)

func (t *task) wait() (*End, *exit) {
	length, err := duration("wait", t.step.Wait, t.env, 0)
	fingerprint := value.Digest(length)
	if err == nil {
		if end := t.recordedEnd(fingerprint); end != nil {
			return end, nil
		}
	}
	if t.previewer != nil {
		r := t.state.records[t.stepAddr]
		over := r != nil && r.start != nil && !r.start.Deadline.After(t.m.now)
		t.readsStale = t.readsStale || !over
		t.spend(lengthOf(t.step.Wait, t.env, 0))
	}
	if err != nil {
		return t.fail(err)
	}
	if t.previewer == nil {
		// Time that passed with no process to read the guard does not count.
		if r := t.state.records[t.stepAddr]; r != nil && r.start != nil && t.guarded() && !t.m.config.Format1 {
			t.emit(Event{Kind: KindReopened, Step: t.stepAddr})
		}
		r := t.begin(Start{Role: RoleWait, Fingerprint: fingerprint, Deadline: t.m.after(length)})
		if stop := t.sleep(r.start.Deadline); stop != nil {
			return nil, stop
		}
	}
	return &End{Status: StepDone, Role: RoleWait, Label: length.String(), Fingerprint: fingerprint}, nil
}
