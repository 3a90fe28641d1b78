package engine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"nmcp/engine"
	"nmcp/internal/value"
	"nmcp/schemas"
)

const serverName = "bench"

// toolArguments gives each tool's arguments as JSON Schema properties.
var toolArguments = [][2]string{
	{"get", `"key": {"type": "string"}`},
	{"page", `"offset": {"type": "integer"}`},
	{"set", `"key": {"type": "string"}, "value": {}, "dry": {"type": "boolean"}`},
	{"set_many", `"changes": {"type": "array"}`},
	{"bump", `"key": {"type": "string"}`},
	{"stage", `"key": {"type": "string"}, "value": {}`},
	{"open", `"key": {"type": "string"}`},
	{"close", `"key": {"type": "string"}`},
	{"create", `"key": {"type": "string"}`},
	{"ensure", `"key": {"type": "string"}, "value": {}`},
	{"send", `"value": {}`},
}

// newCatalog describes the server. The suffixes make another profile, or other input schemas.
func newCatalog(profileSuffix, schemaSuffix string) *schemas.Catalog {
	text, err := os.ReadFile("testdata/profile.yaml")
	if err != nil {
		panic(err)
	}
	profile, faults := schemas.LoadProfile("profile.yaml", append(text, profileSuffix...))
	if faults.Invalid() {
		panic(faults.Error())
	}
	listing := schemas.Listing{Name: serverName, Product: serverName, Profile: profile}
	for _, tool := range toolArguments {
		listing.Tools = append(listing.Tools, json.RawMessage(fmt.Sprintf(
			`{"name": %q, "inputSchema": {"type": "object", "properties": {%s, "note": {"type": "string"}%s}}}`, tool[0], tool[1], schemaSuffix)))
	}
	return &schemas.Catalog{Servers: []*schemas.Server{schemas.NewServer(listing)}}
}

var usualCatalog = sync.OnceValue(func() *schemas.Catalog { return newCatalog("", "") })

// server holds named points, each 0 until it is set.
type server struct {
	points map[string]any
	// locked points are under someone else's control.
	locked map[string]bool
}

func newServer() *server { return &server{points: map[string]any{}, locked: map[string]bool{}} }

func (s *server) get(key string) any {
	if v, set := s.points[key]; set {
		return v
	}
	return 0
}

func keyOf(args map[string]any) string {
	key, _ := args["key"].(string)
	return key
}

// execute runs a call, and answers as a driver would.
func (s *server) execute(call *engine.Call) engine.Reply {
	args, key := call.Args, keyOf(call.Args)
	result := map[string]any{"status": "ok"}
	switch call.Tool {
	case "get":
		result = map[string]any{"value": s.get(key), "locked": s.locked[key]}
	case "page":
		rest := s.get("list").([]any)[args["offset"].(int):]
		result = map[string]any{"items": rest[:min(2, len(rest))], "more": len(rest) > 2}
	case "create":
		result["id"] = "id-" + key
	case "set", "stage", "ensure":
		if args["dry"] != true {
			s.points[key] = args["value"]
		}
	case "set_many":
		for _, change := range args["changes"].([]any) {
			s.points[keyOf(change.(map[string]any))] = change.(map[string]any)["value"]
		}
	case "bump":
		s.points[key] = s.get(key).(int) + 1
	case "open":
		s.points[key] = "open"
	case "close":
		s.points[key] = 0
	}
	reply := engine.Reply{Result: result, Text: value.JSON(result)}
	if call.Args["key"] == "long" {
		reply.Text += strings.Repeat(" ", 64<<10)
	}
	if call.WithContent {
		reply.Content = value.Some([]any{map[string]any{"type": "text", "text": reply.Text}})
	}
	return reply
}

func faulted(fault engine.FaultKind) engine.Reply {
	words := map[engine.FaultKind]string{
		engine.FaultRefused: "the server says no", engine.FaultUnsent: "no connection", engine.FaultLost: "no reply",
	}
	return engine.Reply{Fault: fault, Error: words[fault], Transient: fault != engine.FaultRefused}
}
