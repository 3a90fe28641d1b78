package service

import (
	"bytes"
	"strings"

	"nmcp/internal/building/sim/framework"
	"nmcp/internal/value"
)

// JSON-RPC error codes.
const (
	parseError     = -32700
	invalidRequest = -32600
	noSuchMethod   = -32601
	internalError  = -32603
	notAllowlisted = -32001
	unavailable    = -32003
)

const resourcePrefix = "nmcp://station/slot/"

func rpcError(id any, code int, message string) object {
	return object{"jsonrpc", "2.0", "id", id, "error", object{"code", code, "message", message}}
}

func rpcResult(id any, result object) object {
	return object{"jsonrpc", "2.0", "id", id, "result", result}
}

// answer replies to one message. Notifications get a reply too.
func (s *server) answer(body []byte) (object, error) {
	var request map[string]any
	if len(bytes.TrimSpace(body)) > 0 {
		decoded, err := value.Decode(body)
		if err != nil {
			return rpcError(nil, parseError, "Parse error: "+err.Error()), nil
		}
		var ok bool
		request, ok = decoded.(map[string]any)
		if !ok {
			return rpcError(nil, parseError, "Parse error: Expected JSON object but got: "+string(body)), nil
		}
	}
	id := request["id"]
	method, _ := request["method"].(string)
	params, _ := request["params"].(map[string]any)
	if request["jsonrpc"] != "2.0" {
		return rpcError(id, invalidRequest, `jsonrpc must be "2.0"`), nil
	}
	switch method {
	case "":
		return rpcError(id, invalidRequest, "method is required and must be a string"), nil
	case "initialize":
		fixed := object{"listChanged", false}
		return rpcResult(id, object{
			"protocolVersion", "2024-11-05", "capabilities", object{"tools", fixed, "resources", fixed},
			"serverInfo", object{"name", "nMCP", "version", moduleVersion},
		}), nil
	case "tools/list":
		return rpcResult(id, object{"tools", listTools()}), nil
	case "tools/call":
		return s.callTool(id, params)
	case "resources/list":
		return rpcResult(id, object{"resources", listResources()}), nil
	case "resources/read":
		return s.readResource(id, params)
	}
	return rpcError(id, noSuchMethod, "Method not found: "+method), nil
}

func (s *server) callTool(id any, params map[string]any) (object, error) {
	name, _ := params["name"].(string)
	if name == "" {
		return rpcError(id, invalidRequest, "Missing required param: name"), nil
	}
	args, _ := params["arguments"].(map[string]any)
	c := &call{Settings: s.Settings, args: args}
	t := toolsByName[name]
	var result object
	var refused *refusal
	var err error
	run := func(station *framework.Station) { result, refused = t.invoke(c, station) }
	switch {
	case t == nil:
		refused = refuse("[-32601] Unknown tool: " + name)
	case t.writes == nil || !t.writes(c):
		err = s.host.Read(run)
	case s.ReadOnly:
		refused = readOnly(name)
	default:
		err = s.host.Write(Change{name, args, s.MaxResults}, run)
	}
	if refused != nil {
		result = refused.object()
	}
	content := list{object{"type", "text", "text", string(encode(result))}}
	return rpcResult(id, object{"content", content, "isError", refused != nil}), err
}

// Change is a tool call that altered the station.
type Change struct {
	Tool       string       `json:"tool"`
	Args       value.Object `json:"args,omitempty"`
	MaxResults int          `json:"maxResults,omitempty"`
}

// Replay makes the change again, on a station as it was the first time.
func (c Change) Replay(station *framework.Station) {
	if t := toolsByName[c.Tool]; t != nil {
		t.invoke(&call{Settings: Settings{MaxResults: c.MaxResults}, args: c.Args}, station)
	}
}

func listResources() (resources list) {
	for _, root := range allowlist {
		uri := resourcePrefix + strings.TrimPrefix(root, framework.RootOrd)
		resources = append(resources, object{
			"uri", uri, "name", uri, "description", "Niagara component at " + root, "mimeType", "application/json",
		})
	}
	return resources
}

func (s *server) readResource(id any, params map[string]any) (object, error) {
	uri, _ := params["uri"].(string)
	if uri == "" {
		return rpcError(id, invalidRequest, "Missing required param: uri"), nil
	}
	ord := framework.RootOrd + strings.TrimPrefix(uri, resourcePrefix)
	if !allowed(ord) {
		return rpcError(id, notAllowlisted, outsideAllowlist+ord), nil
	}
	text := "ORD not found: " + ord
	err := s.host.Read(func(station *framework.Station) {
		if component := station.Find(ord); component != nil {
			text = string(encode(summarise(component)))
		}
	})
	return rpcResult(id, object{"contents", list{object{"uri", uri, "mimeType", "application/json", "text", text}}}), err
}
