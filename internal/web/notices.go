package web

import (
	"sync"
)

// notices carries what a terminal would print beside a run, such as how a table was read, to that run's page.
type notices struct {
	mu    sync.Mutex
	byRun map[string][]string
}

func newNotices() *notices {
	return &notices{byRun: map[string][]string{}}
}

func (n *notices) keep(id string, texts []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.byRun[id] = texts
	if len(texts) == 0 {
		delete(n.byRun, id)
	}
}

func (n *notices) of(id string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.byRun[id]
}
