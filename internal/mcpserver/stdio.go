package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"nmcp/internal/value"
)

// stdioWorkers is the most that mcp-go allows. A call that waits for a run takes one.
const stdioWorkers = 100

// ServeStdio answers one client until its input ends, or ctx does.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out, errorLog io.Writer) error {
	replies := &lockedWriter{to: out}
	requests, forward := io.Pipe()
	defer requests.Close()
	go func() { forward.CloseWithError(copyLines(forward, in, replies)) }()
	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	stdio.SetErrorLogger(log.New(errorLog, "", 0))
	if err := stdio.Listen(ctx, requests, replies); ctx.Err() == nil {
		return err
	}
	return nil
}

// lockedWriter keeps a refusal from landing in the middle of another reply.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(message)
}

// copyLines passes on the lines that are within the limit, which mcp-go would
// otherwise read to any length, and refuses the others.
func copyLines(to io.Writer, from io.Reader, refusals io.Writer) error {
	lines := bufio.NewReaderSize(from, MaxMessage+len("\r\n"))
	for {
		line, err := lines.ReadSlice('\n')
		line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		var failed error
		if errors.Is(err, bufio.ErrBufferFull) {
			var id json.RawMessage
			id, err = skipLine(lines, line)
			_, failed = fmt.Fprintln(refusals, value.JSON(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "id": id, "error": map[string]any{
				"code": mcp.INVALID_REQUEST, "message": fmt.Sprintf("the request is larger than the limit of %d MiB", MaxMessage>>20)}}))
		} else if len(bytes.TrimSpace(line)) > 0 {
			_, failed = to.Write(line)
		}
		if failed != nil {
			return failed
		}
		if err != nil {
			return err
		}
	}
}

const (
	idMember    = `"id"\s*:\s*(-?[1-9]\d*|0|"[\w .:/-]*")\s*`
	shortMember = `\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`
)

// Clients put the ID before the parameters or after them.
var (
	idAtStart = regexp.MustCompile(`^\s*\{(?:` + shortMember + `,)*\s*` + idMember + `,`)
	idAtEnd   = regexp.MustCompile(`,\s*` + idMember + `(?:,` + shortMember + `)*\}\s*$`)
)

// skipLine reads past the line that begins with start. It returns the
// request's ID if it can, since a client would wait for ever on a refusal without it.
func skipLine(lines *bufio.Reader, start []byte) (id json.RawMessage, err error) {
	const edge = 512
	head, tail := bytes.Clone(start[:edge]), bytes.Clone(start[len(start)-edge:])
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var more []byte
		more, err = lines.ReadSlice('\n')
		tail = append(tail, more[max(len(more)-edge, 0):]...)
		tail = tail[len(tail)-edge:]
	}
	if match := idAtStart.FindSubmatch(head); match != nil {
		return match[1], err
	}
	if match := idAtEnd.FindSubmatch(tail); match != nil {
		return match[1], err
	}
	return nil, err
}
