package servers

import (
	"strings"
	"testing"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

func bindingOf(t *testing.T, entry config.Server, inherited map[string]string) engine.Binding {
	t.Helper()
	settings, err := digestSettings(addressOf(entry), entry.Settings(func(name string) (string, bool) {
		text, isSet := inherited[name]
		return text, isSet
	}))
	if err != nil {
		t.Fatal(err)
	}
	return engine.Binding{Identity: "db", Address: addressOf(entry), Settings: settings}
}

func TestCompareNamesWhatHasChanged(t *testing.T) {
	type names = map[string]string
	process := config.Server{Command: "db", Args: []string{"--password", "hunter2"}, Dir: "/srv", Env: names{"DB": "staging"}}
	remote := config.Server{URL: "https://db/mcp?key=hunter2", Password: "hunter2", Headers: names{"X-Db": "staging"}}
	for _, c := range []struct {
		entry  config.Server
		change func(entry *config.Server, inherited names)
		want   string
	}{
		{process, func(s *config.Server, _ names) { s.Env = names{"DB": "prod"} }, "env.DB"},
		{process, func(s *config.Server, _ names) { s.Env = names{"HOST": ""} }, "env.DB, env.HOST"},
		{process, func(s *config.Server, _ names) { s.Dir = "/prod" }, "cwd"},
		{process, func(s *config.Server, _ names) { s.Args = []string{"--password", "other"} }, "args"},
		{process, func(s *config.Server, _ names) { s.Command = "other" }, "command or args"},
		{process, func(_ *config.Server, inherited names) { inherited["HOME"] = "/root" }, "env.HOME"},
		{process, func(_ *config.Server, inherited names) { inherited["PATH"] = "/bin" }, ""},
		{remote, func(s *config.Server, _ names) { s.Headers = names{"X-Db": "prod"} }, "headers.X-Db"},
		{remote, func(s *config.Server, _ names) { s.Headers = names{"x-db": "staging"} }, ""},
		{remote, func(s *config.Server, _ names) { s.Password = "other" }, "password"},
		{remote, func(s *config.Server, _ names) { s.OAuth = &config.OAuth{ClientID: "c"} }, "oauth.clientId"},
		{remote, func(s *config.Server, _ names) { s.URL = "https://db/mcp?key=other" }, "url"},
		{remote, func(s *config.Server, _ names) { s.URL = "https://prod/mcp?key=hunter2" }, "url"},
		{remote, func(s *config.Server, _ names) { s.URL = "https://DB:443/mcp/?key=hunter2" }, ""},
		{remote, func(s *config.Server, _ names) { s.MaxRate = 5 }, ""},
	} {
		bound, inherited := bindingOf(t, c.entry, nil), names{}
		c.change(&c.entry, inherited)
		change, err := Compare("db", bound, bindingOf(t, c.entry, inherited))
		got := ""
		if change != nil {
			got = strings.Join(change.Settings, ", ")
		}
		if err != nil || got != c.want {
			t.Errorf("%+v: the change is in %q (%v), want %q", c.entry, got, err, c.want)
		}
		if stored := value.JSON(bound); strings.Contains(stored, "hunter2") || strings.Contains(stored, "staging") {
			t.Errorf("a value is stored in %s", stored)
		}
	}
}

func TestABindingWithNoSettingsAcceptsAny(t *testing.T) {
	for stored, entry := range map[string]config.Server{
		"https://DB:443/mcp/":   {URL: "https://db/mcp", Token: "t"},
		"db --password hunter2": {Command: "db", Args: []string{"--password", "hunter2"}},
	} {
		change, err := Compare("db", engine.Binding{Identity: "db", Address: stored}, bindingOf(t, entry, nil))
		if change != nil || err != nil {
			t.Error(stored, change, err)
		}
	}
}

func TestARestoreIsNotSentAfterASettingHasChanged(t *testing.T) {
	server := start(t, "hvac")
	caller := bind(t, server, testserver.Profile)
	server.Config.Headers = map[string]string{"X-Site": "south"}
	caller.Pool = newPool(t, "", server.Config)
	undo := write("a")
	undo.Restore = true
	wantReply(t, caller.Call(t.Context(), undo, nil), engine.FaultUnsent, "headers.X-Site")
	wantWrites(t, server, 0)
}
