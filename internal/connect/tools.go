package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/wire"
)

const maxPages = 1000

var errEndlessList = fmt.Errorf("the list of tools is over the limit of %d pages or 32 MiB", maxPages)

// Tools lists the server's tools as it sent them, from every page. The list
// ends at an empty cursor or one that repeats, and a tool sent again is left out.
func (c *Conn) Tools(ctx context.Context) ([]json.RawMessage, error) {
	waiting, leave, err := c.waitInQueue(ctx, false, nil)
	if err != nil {
		return nil, c.explain(err)
	}
	defer leave()
	tools, err := c.listTools(waiting)
	if err != nil {
		return nil, c.explain(err)
	}
	c.rememberHeaders(tools)
	c.log.Debug("listed tools", "count", len(tools))
	return tools, nil
}

func (c *Conn) listTools(ctx context.Context) ([]json.RawMessage, error) {
	var tools []json.RawMessage
	var list mcp.ListToolsRequest
	visited, seen, size := map[mcp.Cursor]bool{}, map[string]bool{}, 0
	for !visited[list.Params.Cursor] {
		if len(visited) == maxPages || size > wire.MaxMessage {
			return nil, errEndlessList
		}
		visited[list.Params.Cursor] = true
		raw, _, err := c.send(ctx, ctx, Request{Timeout: defaultTimeout}, func(ctx context.Context, mcpClient *client.Client) error {
			_, err := mcpClient.ListToolsByPage(ctx, list)
			return err
		})
		if errors.Is(err, mcp.ErrMethodNotFound) && len(visited) == 1 {
			return nil, nil // a server with no tools
		}
		if err != nil {
			return nil, err
		}
		var page struct {
			Tools      []json.RawMessage
			NextCursor mcp.Cursor
		}
		if err := json.Unmarshal(raw, &page); err != nil {
			return nil, fmt.Errorf("the list of tools cannot be read: %w", err)
		}
		for _, tool := range page.Tools {
			if !seen[string(tool)] {
				seen[string(tool)] = true
				tools = append(tools, tool)
			}
		}
		list.Params.Cursor, size = page.NextCursor, size+len(raw)
	}
	return tools, nil
}

// rememberHeaders keeps the tools whose schemas ask for arguments as headers.
func (c *Conn) rememberHeaders(tools []json.RawMessage) {
	if !mcp.IsModernProtocol(c.details.Protocol) {
		return
	}
	listed := map[string]*mcp.Tool{}
	for _, raw := range tools {
		var tool struct {
			Name        string
			InputSchema json.RawMessage
		}
		if json.Unmarshal(raw, &tool) != nil {
			continue
		}
		if known := (&mcp.Tool{Name: tool.Name, RawInputSchema: tool.InputSchema}); mcp.ValidateParamHeaderAnnotations(known) == nil {
			listed[tool.Name] = known
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listed = listed
}
