package servers

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/invalid"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

// start runs a thermostat under this name, with more tools that only read.
func start(t *testing.T, name string, tools ...string) *testserver.Server {
	var options testserver.Options
	for _, tool := range tools {
		options.Tools = append(options.Tools, testserver.Tool{Name: tool, ReadOnly: true, Run: echo})
	}
	server := testserver.Start(t, config.HTTP, options)
	server.Config.Name = name
	return server
}

func echo(m *testserver.Message) any { return m.Args }

func newPool(t *testing.T, cacheDir string, entries ...config.Server) *Pool {
	pool := NewPool(entries, connect.Options{}, cacheDir)
	t.Cleanup(pool.Close)
	return pool
}

func mustOpen(t *testing.T, pool *Pool, name string) *Open {
	t.Helper()
	open, err := pool.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return open
}

func writeProfile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile.yaml")
	err := os.WriteFile(path, []byte(text), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want one with %q", err, text)
	}
}

func wantUntouched(t *testing.T, server *testserver.Server) {
	t.Helper()
	if n := len(server.Received("")); n > 0 {
		t.Errorf("%s received %d messages", server.Config.Name, n)
	}
}

func wantChosen(t *testing.T, pool *Pool, wanted steps.ToolRef, home []string, want string) {
	t.Helper()
	opened, err := pool.Choose(t.Context(), []steps.ToolRef{wanted}, home)
	if err != nil {
		t.Fatal(err)
	}
	used := opened.Used([]steps.ToolRef{wanted})
	if len(used) != 1 || used[0].Name != want {
		t.Fatalf("%d servers are used, want only %s", len(used), want)
	}
}

func TestOpenExplainsAConfigThatIsWrong(t *testing.T) {
	server := start(t, "hvac")
	unset := server.Config
	unset.Problem = errors.New("TOKEN is not set")
	tests := []struct {
		name    string
		entries []config.Server
		open    string
		want    string
	}{
		{"no servers", nil, "hvac", "no server is configured"},
		{"misspelt name", []config.Server{server.Config}, "hvak", "hvac"},
		{"unset variable", []config.Server{unset}, "hvac", "TOKEN is not set"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := newPool(t, "", test.entries...).Open(t.Context(), test.open)
			wantError(t, err, test.want)
			if !invalid.Is(err) {
				t.Errorf("%T is not marked as invalid input", err)
			}
			wantUntouched(t, server)
		})
	}
}

func TestAServerIsNotUsedWithoutItsProfile(t *testing.T) {
	server := start(t, "hvac")
	server.Config.Profile = filepath.Join(t.TempDir(), "missing.yaml")
	_, err := newPool(t, "", server.Config).Open(t.Context(), "hvac")
	wantError(t, err, "the profile cannot be read")
	wantUntouched(t, server)
}

func TestOutdateListsTheToolsAgain(t *testing.T) {
	server := start(t, "hvac")
	pool := newPool(t, "", server.Config)
	mustOpen(t, pool, "hvac")
	pool.Outdate()
	mustOpen(t, pool, "hvac")
	if n := len(server.Received("tools/list")); n != 2 {
		t.Errorf("it was listed %d times", n)
	}
}

func TestStatusesFollowTheConnection(t *testing.T) {
	server := start(t, "hvac")
	pool := newPool(t, "", server.Config)
	if pool.Statuses()[0].Open != nil {
		t.Error("it is open before anything needed it")
	}
	wantUntouched(t, server)

	mustOpen(t, pool, "hvac")
	if pool.Statuses()[0].Open == nil {
		t.Error("it is not shown as open")
	}

	err := pool.Disconnect("hvac")
	if err != nil || pool.Statuses()[0].Open != nil {
		t.Errorf("it is still open after Disconnect: %v", err)
	}
	mustOpen(t, pool, "hvac")
}

func TestChooseOpensOnlyTheServerThatIsNamed(t *testing.T) {
	north, south := start(t, "north"), start(t, "south")
	pool := newPool(t, "", north.Config, south.Config)
	wantChosen(t, pool, steps.ToolRef{Server: "south", Tool: "get_setpoint"}, nil, "south")
	wantChosen(t, pool, steps.ToolRef{Tool: "get_setpoint"}, []string{"south"}, "south")
	wantUntouched(t, north)
}

func TestChooseRemembersWhichServerOffersATool(t *testing.T) {
	hvac, files := start(t, "hvac"), start(t, "files", "read_file")
	cacheDir := t.TempDir()
	readFile := steps.ToolRef{Tool: "read_file"}
	wantChosen(t, newPool(t, cacheDir, hvac.Config, files.Config), readFile, nil, "files")
	wantChosen(t, newPool(t, cacheDir, hvac.Config, files.Config), readFile, nil, "files")
	if n := len(hvac.Received("tools/list")); n != 1 {
		t.Errorf("the server without the tool was listed %d times", n)
	}
}

func TestChooseLetsNoServerStandInForOneThatIsDown(t *testing.T) {
	north, south := start(t, "north"), start(t, "south")
	cacheDir := t.TempDir()
	mustOpen(t, newPool(t, cacheDir, north.Config), "north")

	north.Config.Problem = errors.New("north is down")
	pool := newPool(t, cacheDir, north.Config, south.Config)
	_, err := pool.Choose(t.Context(), []steps.ToolRef{{Tool: "set_setpoint"}}, nil)
	wantError(t, err, "north is down")
}

func TestChooseReportsAServerThatIsDownOnlyIfAToolIsMissing(t *testing.T) {
	hvac, files := start(t, "hvac"), start(t, "files", "read_file")
	files.Config.Problem = errors.New("files is down")
	pool := newPool(t, "", hvac.Config, files.Config)
	wantChosen(t, pool, steps.ToolRef{Tool: "get_setpoint"}, nil, "hvac")
	_, err := pool.Choose(t.Context(), []steps.ToolRef{{Tool: "read_file"}}, nil)
	wantError(t, err, "files is down")
}
