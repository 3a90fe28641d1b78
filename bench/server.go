package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// server has the tool set, and set_checked and get for a write that is read back. It also holds the stopwatch, so that no
// contestant times itself and none is charged for starting up.
type server struct {
	*httptest.Server
	mu          sync.Mutex
	writes      map[int]int
	first, last time.Time
}

func newServer() *server {
	s := &server{writes: map[int]int{}}
	tools := mcpserver.NewMCPServer("bench", "1")
	for _, name := range []string{"set", "set_checked"} {
		tools.AddTool(mcp.NewTool(name, mcp.WithNumber("key", mcp.Required()), mcp.WithNumber("value", mcp.Required())), s.set)
	}
	tools.AddTool(mcp.NewTool("get", mcp.WithNumber("key", mcp.Required())), s.get)
	s.Server = httptest.NewServer(mcpserver.NewStreamableHTTPServer(tools, mcpserver.WithStateLess(true)))
	return s
}

func (s *server) set(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = time.Now()
	if len(s.writes) == 0 {
		s.first = s.last
	}
	s.writes[call.GetInt("key", 0)]++
	return mcp.NewToolResultText(`{"ok":true}`), nil
}

// get counts a key's writes. One write makes that 1, which is the value that every contestant writes.
func (s *server) get(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return mcp.NewToolResultText(fmt.Sprintf(`{"value":%d}`, s.writes[call.GetInt("key", 0)])), nil
}

// collect checks that keys 1 to n were each written once, forgets them, and
// returns the time from one write to the next.
func (s *server) collect(n int) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer clear(s.writes)
	for key := 1; key <= n; key++ {
		if s.writes[key] != 1 {
			return 0, fmt.Errorf("key %d was written %d times", key, s.writes[key])
		}
	}
	return s.last.Sub(s.first) / time.Duration(max(n-1, 1)), nil
}
