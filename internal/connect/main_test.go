package connect_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"nmcp/internal/building/niagara"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/testserver"
)

func TestMain(m *testing.M) {
	testserver.Main()
	if entry := os.Getenv(hostVariable); entry != "" {
		host(entry)
	}
	keyring.MockInit()
	os.Exit(m.Run())
}

const hostVariable = "NMCP_TEST_HOST"

// host stands for nmcp, in tests that signal it. It writes once for each line of its input.
func host(entry string) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // unlike Ignore, a child does not inherit this
	var server config.Server
	_ = json.Unmarshal([]byte(entry), &server)
	conn, err := connect.Dial(context.Background(), server, connect.Options{})
	for input := bufio.NewScanner(os.Stdin); err == nil && input.Scan(); {
		_, err = conn.Call(context.Background(), write)
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

var (
	read  = connect.Request{Tool: "get_setpoint", Args: map[string]any{"zone": "lobby"}}
	write = connect.Request{Tool: "set_setpoint", Args: map[string]any{"zone": "lobby", "value": 72}, Write: true}

	overHTTP = []config.Transport{config.HTTP, config.SSE}
)

func on(t *testing.T, transports []config.Transport, test func(*testing.T, config.Transport)) {
	t.Helper()
	for _, transport := range transports {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			test(t, transport)
		})
	}
}

func dial(t *testing.T, server config.Server, options connect.Options) *connect.Conn {
	t.Helper()
	options.Vendor = niagara.Vendor()
	conn, err := connect.Dial(t.Context(), server, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func start(t *testing.T, transport config.Transport, options testserver.Options) (*testserver.Server, *connect.Conn) {
	t.Helper()
	server := testserver.Start(t, transport, options)
	return server, dial(t, server.Config, connect.Options{})
}

func succeed(t *testing.T, conn *connect.Conn, request connect.Request) connect.Result {
	t.Helper()
	result, err := conn.Call(t.Context(), request)
	if err != nil || result.IsError {
		t.Fatalf("%s is %s: %v %s", request.Tool, fateOf(result, err), err, result.Text)
	}
	return result
}

func wantCalls(t *testing.T, server *testserver.Server, tool string, want int) {
	t.Helper()
	if got := len(server.Calls(tool)); got != want {
		t.Errorf("the server received %s %d times, want %d", tool, got, want)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	if strings.ContainsAny(err.Error(), "\n\r\x1b") {
		t.Errorf("%q is not one plain line", err)
	}
	wantText(t, err.Error(), parts...)
}

func wantDialError(t *testing.T, server config.Server, options connect.Options, parts ...string) error {
	t.Helper()
	options.Vendor = niagara.Vendor()
	conn, err := connect.Dial(t.Context(), server, options)
	if err == nil {
		_ = conn.Close()
	}
	wantError(t, err, parts...)
	if !connect.Unsent(err) {
		t.Errorf("%v: a failed dial sends no call", err)
	}
	return err
}
