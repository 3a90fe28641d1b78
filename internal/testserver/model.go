package testserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Model is an OpenAI-compatible server that gives scripted replies in order.
type Model struct {
	// URL is its llm.baseUrl.
	URL string

	mu      sync.Mutex
	replies []string
	prompts []string
}

// StartModel runs a model server until the test ends. A request past the last reply is refused.
func StartModel(t testing.TB, replies ...string) *Model {
	m := &Model{replies: replies}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(server.Close)
	m.URL = server.URL + "/v1"
	return m
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var prompt strings.Builder
	for _, message := range request.Messages {
		prompt.WriteString(message.Role + ": " + message.Content + "\n")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.prompts = append(m.prompts, prompt.String())
	if len(m.prompts) > len(m.replies) {
		http.Error(w, "the scripted model has no more replies", http.StatusBadRequest)
		return
	}
	choice := map[string]any{"delta": map[string]any{"content": m.replies[len(m.prompts)-1]}, "finish_reason": "stop"}
	writeEvent(w, "message", encode(map[string]any{"choices": []any{choice}}))
}

// Prompts returns each request so far, as "role: text" for each of its messages.
func (m *Model) Prompts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.prompts)
}
