package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/wire"
)

const maxPages = 1000

var errEndlessList = fmt.Errorf("the list of tools is over the limit of %d pages or 32 MiB", maxPages)

// toolListing is what calls need to know of the latest list of tools.
type toolListing struct {
	tools map[string]listedTool
	// leftOut says which tools cannot be called, and why.
	leftOut []string
}

// listedTool is how a tool asks to be called.
type listedTool struct {
	headers argumentHeaders
	asTask  bool
}

// Tools lists the server's tools as it sent them, from every page. A tool sent
// again is left out, and so is one that cannot be called, which LeftOut names.
func (c *Conn) Tools(ctx context.Context) ([]json.RawMessage, error) {
	waiting, leave, err := c.waitInQueue(ctx, priorityOrdinary, nil)
	if err != nil {
		return nil, c.explain(err)
	}
	defer leave()
	tools, err := c.listTools(waiting)
	if err != nil {
		return nil, c.explain(err)
	}
	var usable []json.RawMessage
	listing := &toolListing{tools: map[string]listedTool{}}
	for _, raw := range tools {
		name := toolName(raw)
		tool, err := c.readTool(raw)
		if err != nil {
			listing.leftOut = append(listing.leftOut, c.oneLine(fmt.Sprintf("%s: it is left out, because %v", name, err)))
			continue
		}
		usable = append(usable, raw)
		if _, isRepeat := listing.tools[name]; !isRepeat {
			listing.tools[name] = tool
		}
	}
	c.listing.Store(listing)
	c.log.Debug("listed tools", "count", len(usable), "leftOut", listing.leftOut)
	return usable, nil
}

// LeftOut says why each tool that Tools left out cannot be called. Each sentence begins with the tool's name.
func (c *Conn) LeftOut() []string { return c.listing.Load().leftOut }

func (c *Conn) listedTool(name string) listedTool { return c.listing.Load().tools[name] }

func toolName(raw json.RawMessage) string {
	var tool struct{ Name string }
	_ = json.Unmarshal(raw, &tool) // The catalogue names an odd entry.
	return tool.Name
}

// readTool fails for a tool that cannot be called on this connection.
func (c *Conn) readTool(raw json.RawMessage) (listedTool, error) {
	var entry struct {
		InputSchema any
		Execution   struct{ TaskSupport mcp.TaskSupport }
	}
	_ = json.Unmarshal(raw, &entry) // What cannot be read asks for nothing.
	needsTask := entry.Execution.TaskSupport == mcp.TaskSupportRequired
	if needsTask && !c.runsTasks {
		return listedTool{}, errors.New("it must be called as a task, and the server offers no tasks")
	}
	isModern := mcp.IsModernProtocol(c.details.Protocol)
	// From 2026-07-28 a client does not ask for a task.
	tool := listedTool{asTask: needsTask && !isModern}
	if !isModern || c.details.Transport != streamableHTTP {
		return tool, nil
	}
	var err error
	tool.headers, err = readHeaders(entry.InputSchema)
	if err != nil {
		return tool, fmt.Errorf("its %s is invalid: %w", headerKeyword, err)
	}
	return tool, nil
}

// message is the first request of a call.
func (t listedTool) message(r Request) (mcp.CallToolRequest, error) {
	message := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: r.Tool, Arguments: r.Args}}
	if r.Args == nil {
		message.Params.Arguments = map[string]any{}
	}
	if t.asTask {
		message.Params.Task = &mcp.TaskParams{}
	}
	var err error
	message.Header, err = t.headers.of(r.Args)
	return message, err
}

type toolPage struct {
	Tools []json.RawMessage
	// NextCursor is nil on the last page. An empty cursor is a cursor.
	NextCursor *string

	size int
}

// listTools follows cursors until there is none, or one comes again with no new
// tool. Some servers end their list with an empty cursor. Given that, they
// answer with their first page or with an error, and either ends the list.
func (c *Conn) listTools(ctx context.Context) ([]json.RawMessage, error) {
	var tools []json.RawMessage
	var cursor *string
	followed := map[string]bool{}
	names := map[string]bool{}
	entries := map[string]bool{}
	size := 0
	for range maxPages {
		page, err := c.listPage(ctx, cursor)
		afterEmpty := cursor != nil && *cursor == ""
		switch {
		case cursor == nil && errors.Is(err, mcp.ErrMethodNotFound):
			return nil, nil // a server with no tools
		case afterEmpty && (errors.As(err, new(*wire.RPCError)) || hasStatus(err, http.StatusBadRequest)):
			return tools, nil
		case err != nil:
			return nil, err
		}
		known := len(names)
		for _, tool := range page.Tools {
			names[toolName(tool)] = true
		}
		hasNew := len(names) > known
		if afterEmpty && !hasNew && len(page.Tools) > 0 {
			return tools, nil
		}
		for _, tool := range page.Tools {
			if !entries[string(tool)] {
				entries[string(tool)] = true
				tools = append(tools, tool)
			}
		}
		cursor = page.NextCursor
		if cursor == nil || followed[*cursor] && !hasNew {
			return tools, nil
		}
		followed[*cursor] = true
		size += page.size
		if size > wire.MaxMessage {
			break
		}
	}
	return nil, errEndlessList
}

func (c *Conn) listPage(ctx context.Context, cursor *string) (toolPage, error) {
	params := map[string]any{}
	if cursor != nil {
		params["cursor"] = *cursor
	}
	raw, _, err := c.send(ctx, ctx, sendOptions{clock: newCountdown(defaultTimeout)}, func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.ListToolsByPage(wire.WithParams(ctx, params), mcp.ListToolsRequest{})
		return err
	})
	if err != nil {
		return toolPage{}, err
	}
	page := toolPage{size: len(raw)}
	if err := json.Unmarshal(raw, &page); err != nil {
		return toolPage{}, fmt.Errorf("the list of tools cannot be read: %w", err)
	}
	return page, nil
}
