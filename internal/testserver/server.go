// Package testserver is a small MCP server for tests, on loopback over every
// transport. It records what it receives and misbehaves on request. It shares
// no protocol code with the client that it tests.
package testserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"nmcp/internal/config"
)

// Transports are all that Start takes.
var Transports = []config.Transport{config.Stdio, config.HTTP, config.SSE, config.WebSocket}

// awaitLimit turns a test that would hang into one that fails.
const awaitLimit = 30 * time.Second

// Options say what kind of server it is. The zero value is the thermostat.
type Options struct {
	Name      string // serverInfo.name; thermostat if empty
	Protocol  string // the only revision that it speaks; 2025-11-25 if empty
	Tools     []Tool // besides get_setpoint and set_setpoint
	Stateless bool   // over Streamable HTTP, no session id
	TLS       bool   // self-signed, with HTTP/2

	// Handle sees every message first, and reports whether it dealt with it.
	Handle func(*Message) bool
	// Wrap goes around the HTTP handler, for a login or a redirect.
	Wrap func(http.Handler) http.Handler
	// Child is how the process behaves, over stdio.
	Child Child
}

// Tool is a tool of the test's own.
type Tool struct {
	Name     string
	ReadOnly bool
	// Run returns the structured content. A json.RawMessage is the whole result, and an error a refusal.
	Run func(*Message) any
}

// Call is a tools/call that the server received.
type Call struct {
	Tool   string
	Args   map[string]any
	Header http.Header // nil over stdio
}

// Fault is what goes wrong with one call. The call is applied unless Skip or Status is set.
type Fault struct {
	Skip  bool
	Drop  bool            // the connection, or the child, ends in place of the reply
	Hang  bool            // no reply ever comes
	Delay time.Duration   // before the reply
	Until <-chan struct{} // the reply waits for this
	Reply string          // sent as it is in place of the reply, with $ID as the request's id

	Status int // over HTTP and SSE, the answer to the POST, with Reply as its body
	Header http.Header
}

// Server is a running test server.
type Server struct {
	// Config is the entry that reaches it, under the name "test".
	Config config.Server
	// HTTP is nil over stdio.
	HTTP *httptest.Server

	t       testing.TB
	options Options
	life    context.Context

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at each message
	messages  []*Message
	faults    map[string][]Fault
	setpoints map[string]any
	sessions  map[string]*session
	opened    int
	children  []Process
	questions map[string]chan json.RawMessage
}

// Start runs a server until the test ends. For stdio, TestMain must call Main.
func Start(t testing.TB, transport config.Transport, options Options) *Server {
	t.Helper()
	life, end := context.WithCancel(context.Background())
	s := &Server{
		t: t, options: options, life: life, changed: make(chan struct{}), faults: map[string][]Fault{},
		setpoints: map[string]any{}, sessions: map[string]*session{}, questions: map[string]chan json.RawMessage{},
		Config: config.Server{Name: "test", Transport: transport},
	}
	if transport == config.Stdio {
		s.listenForChildren()
	} else {
		s.listenHTTP()
	}
	t.Cleanup(func() { end(); s.Disconnect() })
	return s
}

// Entry is the server's entry in a config file, as JSON, which is YAML too.
func (s *Server) Entry() string {
	entry := map[string]any{"url": s.Config.URL}
	switch s.Config.Transport {
	case config.Stdio:
		entry = map[string]any{"command": s.Config.Command, "env": s.Config.Env}
	case config.SSE:
		entry["url"] = "@sse:" + s.Config.URL
	}
	return string(encode(entry))
}

// Fail gives the next calls of a tool these faults, one each.
func (s *Server) Fail(tool string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[tool] = append(s.faults[tool], faults...)
}

// Heal drops the faults that have not happened yet.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.faults)
}

// Received returns the messages of a method so far, or all for "".
func (s *Server) Received(method string) []*Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.messages), func(m *Message) bool { return method != "" && m.Method != method })
}

// Calls returns the calls of a tool so far, faulty ones too, or of all tools for "".
func (s *Server) Calls(tool string) []Call {
	var calls []Call
	for _, m := range s.Received("tools/call") {
		if tool == "" || m.Tool == tool {
			calls = append(calls, m.Call)
		}
	}
	return calls
}

// Await waits until a tool has been called, or a method received, n times.
// By then the call has been applied, unless it is to a Tool that is still running.
func (s *Server) Await(toolOrMethod string, n int) {
	s.t.Helper()
	limit := time.After(awaitLimit)
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if len(s.Calls(toolOrMethod))+len(s.Received(toolOrMethod)) >= n {
			return
		}
		select {
		case <-changed:
		case <-limit:
			s.t.Errorf("the test server did not receive %s %d times", toolOrMethod, n)
			return
		}
	}
}

// Disconnect forgets every session and drops every connection, as a restart
// would. Children exit. Setpoints and records are kept.
func (s *Server) Disconnect() {
	s.mu.Lock()
	sessions := s.sessions
	s.sessions = map[string]*session{}
	s.mu.Unlock()
	for _, open := range sessions {
		open.drop()
	}
	if s.HTTP != nil {
		s.HTTP.CloseClientConnections()
	}
}

// session is a client's stream, or for Streamable HTTP just the fact that it is known.
type session struct {
	id   string
	send func([]byte)
	drop func()
}

func (s *Server) open(send func([]byte), drop func()) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened++
	opened := &session{id: fmt.Sprint("session-", s.opened), send: send, drop: drop}
	s.sessions[opened.id] = opened
	return opened
}

func (s *Server) session(id string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[id]
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
