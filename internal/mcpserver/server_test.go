package mcpserver_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/config"
	"nmcp/internal/listen"
	"nmcp/internal/mcpserver"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

// bench is a server, a person at the same database, and a thermostat.
type bench struct {
	*testing.T
	server *mcpserver.Server
	person *app.App
	hvac   *testserver.Server
	url    string
}

const token = "the-token-of-this-test"

func newBench(t *testing.T, elicit bool) *bench {
	home := t.TempDir()
	b := &bench{T: t, hvac: testserver.Start(t, config.HTTP, testserver.Options{}), person: app.New(app.Options{Home: home})}
	t.Cleanup(b.person.Close)
	b.check(os.WriteFile(filepath.Join(home, "profile.yaml"), []byte(testserver.Profile), 0o600))
	b.check(os.WriteFile(filepath.Join(home, "config.yaml"), fmt.Appendf(nil, "mcpServers: {hvac: {url: %q, profile: profile.yaml}}", b.hvac.Config.URL), 0o600))
	assistant, err := b.person.Assistant(nil)
	b.check(err)
	t.Cleanup(assistant.Close)
	options := mcpserver.Options{Assistant: assistant}
	if elicit {
		options.Person = b.person.Runs
	}
	b.server, err = mcpserver.New(t.Context(), options)
	b.check(err)
	listener, err := listen.Open(listen.Options{MaxBody: mcpserver.MaxMessage})
	b.check(err)
	var serving sync.WaitGroup
	serving.Go(func() { _ = listener.Serve(t.Context(), b.server.Handler(t.Context(), token)) })
	t.Cleanup(serving.Wait)
	b.url = listener.URL()
	return b
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) post(path string, body io.Reader, headers ...string) (status int, text string) {
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, b.url+path, body)
	headers = append([]string{"Authorization", "Bearer " + token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

type result struct {
	Content           []struct{ Text string }
	StructuredContent struct {
		// ID is a run's text, or a note's number.
		ID      any
		Status  engine.Status
		Outputs value.Object
	}
	IsError      bool
	RequestState string
}

// call is a tools/call of protocol 2026-07-28, from a client that can elicit.
func (b *bench) call(tool string, args, more value.Object) result {
	const version = "2026-07-28"
	params := value.Object{"name": tool, "arguments": args, "_meta": value.Object{"io.modelcontextprotocol/protocolVersion": version,
		"io.modelcontextprotocol/clientCapabilities": value.Object{"elicitation": value.Object{}}}}
	for key, member := range more {
		params[key] = member
	}
	_, text := b.post("/mcp", strings.NewReader(value.JSON(value.Object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})),
		"Mcp-Protocol-Version", version, "Mcp-Method", "tools/call", "Mcp-Name", tool)
	var reply struct{ Result *result }
	if json.Unmarshal([]byte(text), &reply) != nil || reply.Result == nil {
		b.Errorf("%s: %s", tool, text)
		return result{}
	}
	return *reply.Result
}

const holdThenSet = `
inputs: {zone: {type: string}, to: {type: integer}}
steps:
  - steps:
      - {call: set_setpoint, with: {zone: "${{ inputs.zone }}", value: 55}, temporary: true}
      - wait: 100ms
  - {call: set_setpoint, with: {zone: "${{ inputs.zone }}", value: "${{ inputs.to }}"}}
  - {id: back, call: get_setpoint, with: {zone: "${{ inputs.zone }}"}}
outputs: {now: "${{ steps.back.result.value }}"}
`

func TestFiftyRunsAtOnceLoseNothing(t *testing.T) {
	const runs = 50
	b := newBench(t, false)
	var started, finished sync.WaitGroup
	started.Add(runs)
	for i := range runs {
		finished.Go(func() {
			run := b.call("run_plan", value.Object{"plan": holdThenSet, "inputs": value.Object{"zone": fmt.Sprint(i), "to": 100 + i}, "wait": 50}, nil).StructuredContent
			note := b.call("remember", value.Object{"content": fmt.Sprint("zone ", i)}, nil)
			started.Done()
			started.Wait()
			if _, _, err := b.person.Runs.Approve(b.Context(), value.Text(run.ID), "test", engine.Choice{All: true}); err != nil || note.IsError {
				b.Errorf("run %d is %s: %v, %v", i, run.Status, err, note.Content)
				return
			}
			for limit := time.Now().Add(2 * time.Minute); time.Now().Before(limit) && (run.Status == engine.AwaitingApproval || run.Status == engine.Running); {
				time.Sleep(200 * time.Millisecond)
				run = b.call("get_plan", value.Object{"id": run.ID, "wait": 50}, nil).StructuredContent
			}
			if run.Status != engine.Done || run.Outputs["now"] != 100+i {
				b.Errorf("run %d: %+v", i, run)
			}
		})
	}
	finished.Wait()
	written := map[any][]any{}
	for _, call := range b.hvac.Calls("set_setpoint") {
		written[call.Args["zone"]] = append(written[call.Args["zone"]], call.Args["value"])
	}
	for i := range runs {
		if got, want := fmt.Sprint(written[fmt.Sprint(i)]), fmt.Sprint([]int{55, 70, 100 + i}); got != want {
			t.Errorf("zone %d was sent %s, want %s", i, got, want)
		}
	}
	stored, err := b.person.Records.List(b.Context(), 0)
	_, _, broken := b.person.Records.VerifyAudit()
	b.check(errors.Join(err, broken))
	notes := strings.Count(b.call("recall", value.Object{"limit": 100}, nil).Content[0].Text, `"by":"assistant"`)
	if len(stored) != runs || notes != runs {
		t.Errorf("%d runs and %d notes are stored", len(stored), notes)
	}
}

func TestAReplyServesOnceAndOnlyForItsOwnQuestion(t *testing.T) {
	b := newBench(t, true)
	args := value.Object{"plan": "steps: [{call: set_setpoint, with: {zone: a, value: 72}}]", "wait": 50}
	ticket := b.call("run_plan", args, nil).RequestState
	reply := func(ticket string) result {
		return b.call("run_plan", args, value.Object{"requestState": ticket,
			"inputResponses": value.Object{"approval": value.Object{"action": "accept", "content": value.Object{"approve": true}}}})
	}
	for _, made := range []string{"", "guessed"} {
		if !reply(made).IsError || len(b.hvac.Calls("set_setpoint")) > 0 {
			t.Fatalf("the ticket %q was taken", made)
		}
	}
	if first, second := reply(ticket), reply(ticket); first.StructuredContent.Status != engine.Done || !second.IsError {
		t.Errorf("%+v, then %+v", first, second)
	}
	if runs, _ := b.person.Records.List(b.Context(), 0); len(runs) != 1 || len(b.hvac.Calls("set_setpoint")) != 1 {
		t.Errorf("%d runs sent %d writes", len(runs), len(b.hvac.Calls("set_setpoint")))
	}
}

func toolCall(tool, args string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + `}}`
}

var tooMuch = strings.Repeat("x", mcpserver.MaxMessage)

// badMessages pairs what no transport may act on with words of the refusal.
var badMessages = []struct{ name, text, want string }{
	{"not JSON", "steps: []", "-32700"},
	{"cut short", `{"jsonrpc":"2.0","id":7,"method":"tools/ca`, "-32700"},
	{"not UTF-8", "\xff\xfe{\x00}\x00", "-32700"},
	{"a batch", "[" + toolCall("recall", "{}") + "]", `"error"`},
	{"no version", `{"id":7,"method":"tools/list"}`, "JSON-RPC version"},
	{"no such method", `{"jsonrpc":"2.0","id":7,"method":"tools/approve"}`, "-32601"},
	{"no such resource", `{"jsonrpc":"2.0","id":7,"method":"resources/read","params":{"uri":"nmcp://playbooks/none"}}`, "-32002"},
	{"arguments in a list", toolCall("run_plan", "[1]"), "expected a JSON object"},
	{"a misspelt argument", toolCall("run_plan", `{"plna":"x"}`), `did you mean \"plan\"`},
	{"too long a wait", toolCall("get_plan", `{"id":"a","wait":51}`), "wait"},
	{"a number out of range", toolCall("evaluate", `{"expression":"1","data":1e999}`), "rror"},
	{"nested too deep", toolCall("evaluate", `{"expression":"1","data":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+"}"), "-32700"},
	{"too large a plan", toolCall("run_plan", `{"plan":"`+tooMuch[:4<<20+1]+`"}`), "limit of 4 MiB"},
	{"a very long name", toolCall("run_playbook", `{"name":"`+tooMuch[:1<<20]+`"}`), "not valid"},
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func (b *bench) wantRefusal(name, reply, want string) {
	b.Helper()
	if !strings.Contains(reply, want) || len(reply) > 4096 {
		b.Errorf("%s: %.400s (%d bytes), want %s", name, reply, len(reply), want)
	}
}

func (b *bench) wantNothingDone() {
	if runs, err := b.person.Records.List(b.Context(), 0); len(runs) > 0 || err != nil {
		b.Errorf("%d runs were stored: %v", len(runs), err)
	}
}

func TestBadRequestsOverHTTP(t *testing.T) {
	b := newBench(t, false)
	session := []string{"Mcp-Session-Id", "mcp-session-6ba7b810-9dad-11d1-80b4-00c04fd430c8"}
	for _, bad := range badMessages {
		_, reply := b.post("/mcp", strings.NewReader(bad.text), session...)
		b.wantRefusal(bad.name, reply, bad.want)
	}
	// A body that is declared too large is refused before any of it is sent.
	never, _ := io.Pipe()
	defer never.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, b.url+"/mcp", never)
	request.ContentLength = 1 << 40
	response, err := http.DefaultClient.Do(request)
	b.check(err)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	b.wantRefusal("declared too large", response.Status+string(reply), "413 Request Entity Too Largethe request is larger than the limit of 8 MiB")
	if status, reply := b.post("/mcp", io.MultiReader(strings.NewReader(tooMuch+"x")), session...); status/100 != 4 || !strings.Contains(reply, "too large") {
		t.Errorf("a body of no declared length: %d %s", status, reply)
	}
	for _, path := range []string{"/mcp", "/sse", "/message"} {
		if status, _ := b.post(path, strings.NewReader(initialize), "Authorization", "Bearer wrong"); status != http.StatusUnauthorized {
			t.Errorf("%s with a wrong token: %d", path, status)
		}
	}
	if status, reply := b.post("/mcp", strings.NewReader(initialize)); status != http.StatusOK {
		t.Errorf("afterwards: %d %s", status, reply)
	}
	b.wantNothingDone()
}

func TestBadRequestsOverStdio(t *testing.T) {
	b := newBench(t, false)
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(b.server.ServeStdio(ctx, in, out, io.Discard), out.Close(), in.Close()) }()
	lines := bufio.NewReader(replies)
	exchange := func(text string) string {
		_, err := io.WriteString(requests, text+"\r\n")
		reply, readErr := lines.ReadString('\n')
		b.check(errors.Join(err, readErr))
		return reply
	}
	b.wantRefusal("after a byte order mark and a blank line", exchange("\uFEFF\r\n"+initialize), `"serverInfo"`)
	for _, bad := range badMessages {
		b.wantRefusal(bad.name, exchange(bad.text), bad.want)
	}
	for id, text := range map[string]string{
		`7`:     toolCall("run_plan", `{"id":1,"plan":"`+tooMuch+`"}`),
		`"a-1"`: `{"method":"tools/call","params":{"id":1,"plan":"` + tooMuch + tooMuch + `"},"jsonrpc":"2.0","id":"a-1"}`,
		`null`:  `{"params":{"id":1,"plan":"` + tooMuch + `","id":2}}`,
	} {
		b.wantRefusal("too large", exchange(text), `limit of 8 MiB"},"id":`+id+`,`)
	}
	b.wantRefusal("afterwards", exchange(toolCall("evaluate", `{"expression":"6 * 7"}`)), `{"result":42}`)
	requests.Close()
	b.check(<-ended)
	b.wantNothingDone()
}
