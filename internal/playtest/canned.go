package playtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"gopkg.in/yaml.v3"

	"nmcp/internal/building/sim"
	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// stationProduct is the server that the simulated station stands in for.
const stationProduct = "nMCP"

// Server is a server from a saved list of tools, which gives only canned results.
type Server struct {
	// Name is empty for a bare list.
	Name, Product, Version string
	DistrustAnnotations    bool
	HasBuiltIn             bool
	Profile                struct{ Text string }

	tools []any
}

func (r reader) servers(node *yaml.Node) (servers []Server) {
	file, read := r.named(node, "tools")
	if !read {
		return nil
	}
	catalog, err := schemas.ParseCatalog(file.Data)
	var saved struct {
		Servers []Server
		Tools   []value.Object
	}
	if err == nil {
		err = json.Unmarshal([]byte(value.JSON(catalog)), &saved)
	}
	if err != nil {
		r.Errorf(node, "bad-value", "", "%s: %v", file.Name, err)
	}
	for _, server := range saved.Servers {
		for _, tool := range saved.Tools {
			if tool["server"] == server.Name {
				server.tools = append(server.tools, tool)
			}
		}
		if server.Product == stationProduct {
			continue
		}
		if schemas.HasBuiltIn(server.Product) && !server.HasBuiltIn {
			// The list is older than the profile, so no case has results for its reads. Another name keeps it from applying.
			server.Product += " (saved)"
		}
		servers = append(servers, server)
	}
	return servers
}

// canned is the result of the calls that it matches.
type canned struct {
	line    int
	tool    string
	with    *shape
	when    *expression.Expr
	result  *expression.Template
	failure string
}

func (r reader) cannedResults(node *yaml.Node) (all []canned) {
	names := []string{"args", "last", "elapsed"}
	for _, item := range r.List(node, "canned") {
		fields := r.Mapping(item, "a canned result", "tool", "with", "if", "result", "error")
		if fields != nil && (fields["result"] == nil) == (fields["error"] == nil) {
			r.Errorf(item, "bad-value", "", "a canned result needs either `result` or `error`")
		}
		all = append(all, canned{item.Line, r.String(r.required(item, fields, "tool", "a canned result"), "tool"), r.shape(fields["with"]),
			r.condition(fields["if"], names...), r.template(fields["result"], names...), r.String(fields["error"], "error")})
	}
	return all
}

// Network stands in for every server of a case. It opens no socket.
type Network struct {
	canned  []canned
	servers map[string]Server
	station *sim.Station
	began   time.Time

	mu       sync.Mutex
	last     map[string]any
	arrivals map[string]int
	problems []Problem
}

// NewNetwork puts the case's canned results in front of the station and of its other servers.
func NewNetwork(c Case, station *sim.Station) *Network {
	n := &Network{canned: c.canned, servers: map[string]Server{}, station: station, began: station.Now(), last: map[string]any{}, arrivals: map[string]int{}}
	for _, server := range c.Servers {
		n.servers[server.URL()] = server
	}
	return n
}

// URL is where a Network serves the server. Its host never resolves.
func (s Server) URL() string { return "http://canned.invalid/" + value.Digest(s.Name)[:16] }

// Arrivals is how often that very call has reached a server.
func (n *Network) Arrivals(tool string, args map[string]any) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.arrivals[value.Digest(tool, args)]
}

// Problems hands over the faults of the case's canned results that have shown since it was last called.
func (n *Network) Problems() (problems []Problem) {
	n.mu.Lock()
	defer n.mu.Unlock()
	problems, n.problems = n.problems, nil
	return problems
}

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments value.Object
	}
}

// RoundTrip answers one request.
func (n *Network) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	var m message
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
		request.Body.Close()
		_ = json.Unmarshal(body, &m) // What is not a message is the station's to refuse.
	}
	server, isCanned := n.servers[request.URL.String()]
	var result any
	switch {
	case m.Method == "tools/call":
		result = n.call(m.Params.Name, m.Params.Arguments, isCanned)
	case isCanned && m.Method == "initialize":
		result = value.Object{"protocolVersion": "2025-06-18", "capabilities": value.Object{"tools": value.Object{}},
			"serverInfo": value.Object{"name": server.Product, "version": server.Version}}
	case isCanned && m.Method == "tools/list":
		result = value.Object{"tools": append([]any{}, server.tools...)}
	}
	recorder := httptest.NewRecorder()
	switch {
	case result != nil:
		recorder.Header().Set("Content-Type", "application/json")
		_, _ = recorder.WriteString(value.JSON(map[string]any{"jsonrpc": "2.0", "id": m.ID, "result": result}))
	case !isCanned:
		// A call that has arrived is carried out, whatever becomes of its caller.
		forwarded, err := http.NewRequest(request.Method, request.URL.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		forwarded.Header = request.Header
		response, err := n.station.Transport().RoundTrip(forwarded)
		if err == nil && m.Params.Name == pointSearch && len(n.canned) > 0 {
			response = n.withCannedReads(m.ID, response)
		}
		return response, err
	case request.Method == http.MethodPost:
		recorder.WriteHeader(http.StatusAccepted)
	default:
		recorder.WriteHeader(http.StatusMethodNotAllowed)
	}
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// call is a call's canned result, or nil if the station is to answer.
func (n *Network) call(tool string, args map[string]any, mustAnswer bool) any {
	n.mu.Lock()
	defer n.mu.Unlock()
	if args == nil {
		args = map[string]any{}
	}
	defer func() {
		n.last[tool] = args
		n.arrivals[value.Digest(tool, args)]++
	}()
	result := n.firstCanned(tool, args)
	if result == nil && mustAnswer {
		return n.refuse(0, "the case has no canned result for "+Sent{Tool: tool, Args: args}.String())
	}
	return result
}

func (n *Network) firstCanned(tool string, args map[string]any) any {
	for _, c := range n.canned {
		if c.tool != tool || !c.with.matches(args) {
			continue
		}
		now := n.station.Now()
		env := expression.Env{Now: now, Names: map[string]any{"args": args, "last": maps.Clone(n.last), "elapsed": int(now.Sub(n.began).Seconds())}}
		result, err := c.reply(env)
		if err != nil {
			return n.refuse(c.line, fmt.Sprintf("the canned result of %s: %v", tool, err))
		}
		if result != nil {
			return result
		}
	}
	return nil
}

func (n *Network) refuse(line int, text string) any {
	if !slices.ContainsFunc(n.problems, func(p Problem) bool { return p.Message == text }) {
		n.problems = append(n.problems, Problem{Line: line, Message: text})
	}
	return toolResult(text, true)
}

// reply is nil if the result's condition does not hold.
func (c canned) reply(env expression.Env) (any, error) {
	if c.when != nil {
		if holds, err := c.when.Bool(env); !holds {
			return nil, err
		}
	}
	if c.failure != "" {
		return toolResult(c.failure, true), nil
	}
	result, err := c.result.Eval(env)
	return toolResult(value.Text(result), false), err
}

func toolResult(text string, isError bool) any {
	return value.Object{"content": []any{value.Object{"type": "text", "text": text}}, "isError": isError}
}
