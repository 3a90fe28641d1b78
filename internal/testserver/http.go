package testserver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/coder/websocket"

	"nmcp/internal/config"
)

const sessionHeader = "Mcp-Session-Id"

func (s *Server) listenHTTP() {
	routes := http.NewServeMux()
	switch s.Config.Transport {
	case config.SSE:
		routes.HandleFunc("GET /mcp", s.serveEvents)
		routes.HandleFunc("POST /messages", s.servePosted)
	case config.WebSocket:
		routes.HandleFunc("GET /mcp", s.serveSocket)
	default:
		routes.HandleFunc("POST /mcp", s.serveStreamable)
	}
	var handler http.Handler = routes
	if s.options.Wrap != nil {
		handler = s.options.Wrap(routes)
	}
	s.HTTP = httptest.NewUnstartedServer(handler)
	s.HTTP.Config.ErrorLog = log.New(io.Discard, "", 0) // refused handshakes are expected
	s.HTTP.EnableHTTP2 = s.options.TLS && s.Config.Transport != config.WebSocket
	if s.options.TLS {
		s.HTTP.StartTLS()
	} else {
		s.HTTP.Start()
	}
	s.t.Cleanup(s.HTTP.Close)
	s.Config.URL = s.HTTP.URL + "/mcp"
	if s.Config.Transport == config.WebSocket {
		s.Config.URL = strings.Replace(s.Config.URL, "http", "ws", 1)
	}
}

// serveStreamable answers with JSON, or with events if something comes before the answer.
func (s *Server) serveStreamable(w http.ResponseWriter, r *http.Request) {
	streaming := false
	reply := &session{drop: func() { panic(http.ErrAbortHandler) }, send: func(data []byte) {
		streaming = streaming || bytes.Contains(data, []byte(`"method":`))
		if streaming {
			writeEvent(w, "message", data)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data)
	}}
	body, _ := io.ReadAll(r.Body)
	if id := r.Header.Get(sessionHeader); id != "" && s.session(id) == nil {
		s.receiveUnapplied(r, body)
		http.Error(w, "no such session", http.StatusNotFound)
		return
	}
	m := s.receive(r.Context(), body, r.Header, reply)
	if m.Method == "initialize" && !s.options.Stateless && s.options.Protocol != statelessRevision {
		w.Header().Set(sessionHeader, s.open(nil, func() {}).id)
	}
	if !m.isRequest() {
		w.WriteHeader(http.StatusAccepted)
	}
	if !m.answerWithStatus(w) {
		s.answer(m)
	}
}

// receiveUnapplied records what came in a forgotten session, so that tests count it too.
func (s *Server) receiveUnapplied(r *http.Request, body []byte) {
	m := s.parse(r.Context(), body, r.Header, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(m)
}

func (m *Message) answerWithStatus(w http.ResponseWriter) bool {
	if m.fault.Status == 0 {
		return false
	}
	maps.Copy(w.Header(), m.fault.Header)
	w.WriteHeader(m.fault.Status)
	_, _ = io.WriteString(w, strings.ReplaceAll(m.fault.Reply, "$ID", string(m.ID)))
	return true
}

func writeEvent(w http.ResponseWriter, name string, data []byte) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(w).Flush()
}

func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	events := make(chan []byte)
	opened := s.open(func(data []byte) {
		select {
		case events <- data:
		case <-ctx.Done():
		}
	}, drop)
	writeEvent(w, "endpoint", []byte("/messages?session="+opened.id))
	for {
		select {
		case data := <-events:
			writeEvent(w, "message", data)
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) servePosted(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	opened := s.session(r.URL.Query().Get("session"))
	if opened == nil {
		s.receiveUnapplied(r, body)
		http.Error(w, "no such session", http.StatusNotFound)
		return
	}
	if m := s.receive(s.life, body, r.Header, opened); !m.answerWithStatus(w) {
		w.WriteHeader(http.StatusAccepted)
		go s.answer(m)
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"mcp"}})
	if err != nil {
		return
	}
	socket.SetReadLimit(-1)
	opened := s.open(func(data []byte) { _ = socket.Write(s.life, websocket.MessageText, data) }, func() { _ = socket.CloseNow() })
	defer opened.drop()
	for {
		_, data, err := socket.Read(s.life)
		if err != nil {
			return
		}
		go s.answer(s.receive(s.life, data, r.Header, opened))
	}
}
