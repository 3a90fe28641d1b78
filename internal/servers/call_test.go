package servers

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/secret"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

// identityProfile has the server say who it is through the setpoint of the zone "name".
const identityProfile = testserver.Profile + `identity:
  call: get_setpoint
  with: {zone: name}
  value: result.value
`

// bind gives the Caller of a run that is bound to the server as it is now.
func bind(t *testing.T, server *testserver.Server, profile string) Caller {
	t.Helper()
	server.Config.Profile = writeProfile(t, profile)
	pool := newPool(t, "", server.Config)
	binding := mustOpen(t, pool, "hvac").Binding
	return Caller{Pool: pool, Bindings: map[string]engine.Binding{"hvac": binding}}
}

func write(zone string) *engine.Call {
	return &engine.Call{
		Server:  "hvac",
		Tool:    "set_setpoint",
		Args:    value.Object{"zone": zone, "value": 72},
		Write:   true,
		Timeout: time.Minute,
	}
}

func result(text string) string {
	return `{"jsonrpc":"2.0","id":$ID,"result":` + text + `}`
}

func refusal(text string) testserver.Fault {
	return testserver.Fault{Reply: result(`{"isError":true,"content":[{"type":"text","text":"` + text + `"}]}`)}
}

func wantReply(t *testing.T, reply engine.Reply, fault engine.FaultKind, text string) {
	t.Helper()
	if reply.Fault != fault || !strings.Contains(reply.Error, text) {
		t.Fatalf("the reply is %+v, want the fault %q with %q", reply, fault, text)
	}
}

func wantWrites(t *testing.T, server *testserver.Server, want int) {
	t.Helper()
	if n := len(server.Calls("set_setpoint")); n != want {
		t.Fatalf("the server received %d writes, want %d", n, want)
	}
}

func TestCallSendsOnceAndNamesTheFault(t *testing.T) {
	tests := []struct {
		name   string
		server testserver.Fault
		fault  engine.FaultKind
		text   string
	}{
		{"success", testserver.Fault{}, "", ""},
		{"error result", refusal("too warm"), engine.FaultRefused, "too warm"},
		{"long error", refusal(strings.Repeat("é", 2500)), engine.FaultRefused, "é… (500 more characters)"},
		{"failed_if", testserver.Fault{Reply: result(`{"content":[],"structuredContent":{"status":"busy"}}`)}, engine.FaultRefused, ""},
		{"dropped connection", testserver.Fault{Drop: true}, engine.FaultLost, ""},
		{"forbidden", testserver.Fault{Status: http.StatusForbidden}, engine.FaultUnsent, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server := start(t, "hvac")
			caller := bind(t, server, testserver.Profile)
			server.Fail("set_setpoint", test.server)
			wantReply(t, caller.Call(t.Context(), write("a"), nil), test.fault, test.text)
			wantWrites(t, server, 1)
		})
	}
}

func TestAWriteCannotPassForARead(t *testing.T) {
	server := start(t, "hvac")
	caller := bind(t, server, testserver.Profile)
	call := write("a")
	call.Write = false
	wantReply(t, caller.Call(t.Context(), call, nil), engine.FaultUnsent, "it is a write")
	wantWrites(t, server, 0)
}

func TestNothingIsSentToAServerThatHasMoved(t *testing.T) {
	first, twin := start(t, "hvac"), start(t, "hvac")
	caller := bind(t, first, testserver.Profile)
	caller.Pool = newPool(t, "", twin.Config)
	wantReply(t, caller.Call(t.Context(), write("a"), nil), engine.FaultUnsent, "has a change in url")
	wantWrites(t, twin, 0)
}

func TestAServerIsIdentifiedAgainAfterASilence(t *testing.T) {
	server := start(t, "hvac")
	server.SetSetpoint("name", "north")
	caller := bind(t, server, identityProfile)

	// The laptop sleeps, and wakes where another server has the same address.
	caller.Pool.links[0].heardAt = time.Now().Add(-time.Hour)
	server.SetSetpoint("name", "south")
	wantReply(t, caller.Call(t.Context(), write("a"), nil), engine.FaultUnsent, `is now "south"`)
	wantWrites(t, server, 0)
}

func TestAServerIsIdentifiedAgainAfterALostCall(t *testing.T) {
	server := start(t, "hvac")
	server.SetSetpoint("name", "north")
	caller := bind(t, server, identityProfile)
	server.Fail("set_setpoint", testserver.Fault{Drop: true})
	wantReply(t, caller.Call(t.Context(), write("a"), nil), engine.FaultLost, "")

	server.Fail("get_setpoint", refusal("starting up"))
	wantReply(t, caller.Call(t.Context(), write("b"), nil), engine.FaultUnsent, "did not say who it is")
	wantWrites(t, server, 1)

	wantReply(t, caller.Call(t.Context(), write("b"), nil), "", "")
	wantWrites(t, server, 2)
}

func TestASecretIsOnlyOnTheWire(t *testing.T) {
	server := start(t, "hvac", "echo")
	caller := bind(t, server, testserver.Profile)
	vault, err := secret.Open([]string{"CODE"}, "nonce", func(string) (string, bool) { return "sesame", true })
	if err != nil {
		t.Fatal(err)
	}
	caller.Vault = vault
	reference := secret.Reference("CODE", "nonce")
	call := &engine.Call{Server: "hvac", Tool: "echo", Args: value.Object{"code": reference}, Timeout: time.Minute}

	reply := caller.Call(t.Context(), call, nil)
	wantReply(t, reply, "", "")
	if sent := server.Calls("echo")[0].Args["code"]; sent != "sesame" {
		t.Errorf("the server received %v", sent)
	}
	if !secret.In(reply.Result) || strings.Contains(value.JSON(reply.Result)+reply.Text, "sesame") {
		t.Errorf("the reply is %+v", reply)
	}

	server.Fail("echo", refusal("wrong code sesame"))
	wantReply(t, caller.Call(t.Context(), call, nil), engine.FaultRefused, "wrong code ***")
}

func TestAnUnsetSecretStopsOnlyItsOwnCall(t *testing.T) {
	server := start(t, "hvac", "echo")
	caller := bind(t, server, testserver.Profile)
	caller.Vault, _ = secret.Open([]string{"CODE"}, "nonce", func(string) (string, bool) { return "", false })
	call := &engine.Call{Server: "hvac", Tool: "echo", Args: value.Object{"code": secret.Reference("CODE", "nonce")}, Timeout: time.Minute}

	wantReply(t, caller.Call(t.Context(), call, nil), engine.FaultUnsent, "CODE, which is not set")
	wantReply(t, caller.Call(t.Context(), write("a"), nil), "", "")
	wantWrites(t, server, 1)
}
