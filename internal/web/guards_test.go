package web

import (
	"net/http"
	"strings"
	"testing"

	"nmcp/engine"
)

func filled(pattern, id string) string {
	return strings.NewReplacer("{id}", id, "{name}", "set-point", "{note}", "1").Replace(pattern)
}

func TestEveryRouteWantsItsSecretsAndItsOwnOrigin(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.runInTerminal(testdata(t, "setpoints.yaml"), false)
	form := "which=all&shown=" + b.get("/runs/"+id).shown()
	for name, c := range map[string]struct {
		change func(*http.Request)
		status int
		looks  bool
	}{
		"no cookie":      {func(r *http.Request) { r.Header.Del("Cookie") }, http.StatusUnauthorized, false},
		"no key":         {func(r *http.Request) { r.Header.Del(keyHeader) }, http.StatusUnauthorized, true},
		"foreign origin": {func(r *http.Request) { r.Header.Set("Origin", "https://other.example") }, http.StatusForbidden, false},
		"foreign host":   {func(r *http.Request) { r.Host = "other.example" }, http.StatusForbidden, false},
	} {
		for pattern := range actions {
			request := b.request(http.MethodPost, filled(pattern, id), strings.NewReader(form))
			c.change(request)
			if b.do(request).status != c.status {
				t.Errorf("%s: POST %s is not refused with %d", name, pattern, c.status)
			}
		}
		request := b.request(http.MethodGet, "/runs/"+id, nil)
		c.change(request)
		if strings.Contains(b.do(request).body, "set_setpoint") != c.looks {
			t.Errorf("%s: whether it can look is not %v", name, c.looks)
		}
	}
	if calls := server.Calls("set_setpoint"); len(calls) > 0 || b.actions(id) != "" {
		t.Errorf("the server got %v, and the trail has %s", calls, b.actions(id))
	}
}

func TestNoGETChangesAnything(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.runInTerminal(testdata(t, "setpoints.yaml"), false)
	before, query := b.show(id).State.Updated, "?which=all&shown="+b.get("/runs/"+id).shown()
	for pattern := range actions {
		b.get(filled(pattern, id) + query)
	}
	for pattern := range pages {
		reply := b.get(filled(pattern, id) + query)
		if reply.status >= http.StatusInternalServerError || reply.header.Get("Content-Security-Policy") != pagePolicy {
			t.Errorf("%s: status %d, headers %v", pattern, reply.status, reply.header)
		}
	}
	runs, err := b.terminal.Records.List(b.t.Context(), 10)
	must(t, err)
	if run := b.show(id); len(runs) != 1 || run.Status != engine.AwaitingApproval || !run.State.Updated.Equal(before) || len(server.Calls("set_setpoint")) > 0 {
		t.Errorf("there are %d runs, and the first is %s as of %v", len(runs), run.Status, run.State.Updated)
	}
}

func TestKeysAreNeverSentBack(t *testing.T) {
	const token, key = "token-of-the-station", "key-of-the-model"
	b := startBench(t, false, `mcpServers:
  remote: {url: "http://127.0.0.1:1/mcp", headers: {Authorization: Bearer `+token+`}}
  local: {command: no-such-program, env: {SECRET: `+token+`}}
llm: {baseUrl: "http://127.0.0.1:1/v1", model: scripted, apiKey: `+key+`}
`)
	b.get("/settings").want(http.StatusOK, "remote", "scripted")
	for pattern := range pages {
		for _, server := range []string{"remote", "local"} {
			b.get(filled(pattern, "none")+"?server="+server).lacks(token, key)
		}
	}
}

func TestAnOversizedRequestIsRefusedUnread(t *testing.T) {
	b := startBench(t, true, "")
	request := b.request(http.MethodPost, "/plans", strings.NewReader(strings.Repeat("x", maxRequest+1)))
	request.Header.Set("Expect", "100-continue")
	b.do(request).want(http.StatusRequestEntityTooLarge, "54 MiB")
	b.do(b.request(http.MethodPost, "/plans", strings.NewReader("plan=%zz"))).want(http.StatusBadRequest, "the form cannot be read")
}
