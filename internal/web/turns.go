package web

import (
	"context"
	"sync"

	"nmcp/internal/chat"
	"nmcp/internal/view"
	"nmcp/planner"
)

// modelTurn is the model's latest turn in a conversation. It outlives the request that began it.
type modelTurn struct {
	Busy bool
	// Doing and Words are what the model is at, and has said so far.
	Doing, Words string
	// Notices and Err are what came of the turn, beside what the conversation keeps.
	Notices []string
	Err     error
	Cost    planner.Cost
	// Unsent is the person's message, if it got no reply.
	Unsent string
	// Playbook is the model's rewrite of the plan, while it waits to be saved.
	Playbook *chat.Playbook

	stop context.CancelFunc
}

func (t *modelTurn) hear(progress planner.Progress) {
	switch {
	case progress.Text != "":
		t.Words += progress.Text
	case progress.Look != "":
		t.Doing = "Reading from the server"
	case len(progress.Faults) > 0:
		t.Doing = "Mending " + view.Count(len(progress.Faults), "fault")
	default:
		t.Words = ""
	}
}

// turns holds the latest turn of each conversation.
type turns struct {
	mu   sync.Mutex
	byID map[int64]*modelTurn
	// chosen is the model that /model named, which holds while the config names the one that it replaced.
	chosen, replaced string
}

func newTurns() *turns { return &turns{byID: map[int64]*modelTurn{}} }

// of is a copy of a conversation's latest turn.
func (ts *turns) of(id int64) (t modelTurn) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if latest := ts.byID[id]; latest != nil {
		t = *latest
	}
	return t
}

// begin makes t the conversation's latest turn, unless another is under way.
func (ts *turns) begin(id int64, t *modelTurn) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if latest := ts.byID[id]; latest != nil && latest != t && latest.Busy {
		return false
	}
	ts.byID[id] = t
	return true
}

// forget drops what a conversation's latest turn left on the page.
func (ts *turns) forget(id int64) { ts.update(func() { delete(ts.byID, id) }) }

func (ts *turns) chooseModel(configured, chosen string) {
	ts.update(func() { ts.replaced, ts.chosen = configured, chosen })
}

// model names the model to talk to.
func (ts *turns) model(configured string) string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.chosen != "" && ts.replaced == configured {
		return ts.chosen
	}
	return configured
}

func (ts *turns) update(change func()) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	change()
}
