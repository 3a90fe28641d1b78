package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// newSizesServer has a write, put, and a read, fetch, which gives so many bytes of text or of JSON records.
func newSizesServer() *httptest.Server {
	ok := func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(`{"ok":true}`), nil
	}
	tools := mcpserver.NewMCPServer("sizes", "1")
	tools.AddTool(mcp.NewTool("put", mcp.WithNumber("key"), mcp.WithNumber("value")), ok)
	tools.AddTool(mcp.NewTool("fetch", mcp.WithNumber("bytes"), mcp.WithString("shape"),
		mcp.WithReadOnlyHintAnnotation(true), mcp.WithDestructiveHintAnnotation(false)), ok)
	others := mcpserver.NewStreamableHTTPServer(tools, mcpserver.WithStateLess(true))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var call fetchCall
		if json.Unmarshal(body, &call) == nil && call.Params.Name == "fetch" {
			call.answer(w)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		others.ServeHTTP(w, r)
	}))
}

var answers atomic.Int64

type fetchCall struct {
	ID     json.RawMessage
	Params struct {
		Name      string
		Arguments struct {
			Bytes int
			Shape string
		}
	}
}

// answer streams the result. Linux counts this process's peak memory towards that of each child that it starts.
func (c fetchCall) answer(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"`, c.ID)
	first, each, last := "", `Line %07d of a log, which says that all is well so far.\n`, ""
	if c.Params.Arguments.Shape != "text" {
		first, each, last = "[", `{\"id\":%[1]d,\"name\":\"point-%[1]d\",\"value\":%[1]d.5,\"status\":\"ok\"},`, "{}]"
	}
	fmt.Fprint(out, first)
	escapes := bytes.Count([]byte(each), []byte(`\`))
	// Each answer differs throughout from the one before, unless the shape is steady.
	i := 1000 * int(answers.Add(1)%2)
	if c.Params.Arguments.Shape == "steady-records" {
		i = 0
	}
	for size := 0; size < c.Params.Arguments.Bytes; i++ {
		n, _ := fmt.Fprintf(out, each, i)
		size += n - escapes
	}
	fmt.Fprint(out, last, `"}]}}`)
	_ = out.Flush() // nmcp reports a reply that is cut short.
}
