package web

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/memory"
)

// No test here connects to these addresses.
const (
	oneAddress     = "http://127.0.0.1:1/nmcp"
	anotherAddress = "http://127.0.0.1:2/nmcp"
)

func withKeyring(t *testing.T) {
	keyring.MockInit()
	t.Cleanup(func() { keyring.MockInitWithError(errors.New("no keyring")) })
}

// postAndConfirm wants a change to wait, with those words and the config as it was, and then confirms it.
func (b *bench) postAndConfirm(address, words string, fields ...string) {
	b.t.Helper()
	before := b.read("config.yaml")
	asked := b.post(address, fields...).want(http.StatusOK, "Nothing has been changed yet", words)
	if b.read("config.yaml") != before {
		b.t.Fatalf("the config was changed before that was confirmed:\n%s", b.read("config.yaml"))
	}
	token := regexp.MustCompile(`name="confirmed" value="(\w+)"`).FindStringSubmatch(asked.body)[1]
	b.post(address, append(fields, "confirmed", token)...).next()
}

func (b *bench) wantConfig(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		if !strings.Contains(b.read("config.yaml"), text) {
			b.t.Errorf("the config lacks %q:\n%s", text, b.read("config.yaml"))
		}
	}
}

func TestASecretThatWillBeLostIsSaidToBe(t *testing.T) {
	b := startBench(t, false, "")
	b.post("/settings/server", "name", "tower", "url", oneAddress, "username", "mcp", "secret", "a-long-password").next()
	b.get("/settings?server=tower").want(http.StatusOK, "The password is not saved").lacks("Saved")
	b.post("/settings/model", "provider", "openai", "model", "scripted", "base-url", oneAddress, "key", "a-long-key").next()
	b.get("/settings?server=tower").want(http.StatusOK, "The key is not saved", "will be lost").lacks("Saved", "has a key")

	restarted := startBench(t, false, b.read("config.yaml"))
	restarted.get("/settings?server=tower").want(http.StatusOK, "its secret is missing").lacks("Saved", "has a key")
}

func TestALastingSecretIsNotReplacedUnawaresByOneThatWillBeLost(t *testing.T) {
	b := startBench(t, false, "mcpServers:\n  tower: {url: '"+oneAddress+"', token: the-old-token}\n")
	b.postAndConfirm("/settings/server", "would have lasted", "name", "tower", "replace", "yes", "url", oneAddress, "secret", "the-new-token")
}

func TestSavingAServerKeepsWhatWasNotChanged(t *testing.T) {
	withKeyring(t)
	t.Setenv("TOWER_URL", oneAddress)
	b := startBench(t, false, "mcpServers:\n  tower: {url: '${TOWER_URL}', username: mcp, password: old-password, token: the-token}\n")
	b.post("/settings/server", "name", "tower", "replace", "yes", "url", oneAddress, "username", "mcp", "secret", "new-password").next()
	b.wantConfig("${TOWER_URL}", "token: the-token", "username: mcp", "password: keyring:")
	b.get("/settings?server=tower").want(http.StatusOK, "Saved the server tower")

	b.postAndConfirm("/settings/server", "dropped: password, token", "name", "tower", "replace", "yes", "url", anotherAddress, "username", "mcp")
}

func TestAddingAServerKeepsTheStationOfTheVariables(t *testing.T) {
	t.Setenv("MCP_SERVER_URL", oneAddress)
	t.Setenv("NIAGARA_TOKEN", "the-token")
	b := startBench(t, false, "")
	b.post("/settings/server", "name", "annex", "url", anotherAddress).next()
	b.wantConfig("${MCP_SERVER_URL}", "${NIAGARA_TOKEN}", "annex")
}

func TestSavingTheModelChangesNothingUnawares(t *testing.T) {
	b := startBench(t, false, "")
	b.get("/settings").want(http.StatusOK, "Choose one")
	b.post("/settings/model", "provider", "anthropic", "model", "scripted", "base-url", oneAddress).want(http.StatusBadRequest, "type the key")

	b.write("config.yaml", "llm: {provider: anthropic, baseUrl: '"+oneAddress+"', model: scripted, apiKey: the-key}\n")
	b.post("/settings/model", "provider", "anthropic", "model", "another", "base-url", oneAddress+"/").next()
	b.wantConfig("provider: anthropic", "apiKey: the-key", "model: another")

	b.postAndConfirm("/settings/model", "it is dropped", "provider", "ollama", "model", "another", "base-url", anotherAddress)
	b.get("/settings").want(http.StatusOK, "The provider is now ollama, and was anthropic")
}

func TestARenamedServerKeepsItsPolicyNotesAndSiteFile(t *testing.T) {
	b := startBench(t, false, `mcpServers:
  tower: {url: '`+oneAddress+`', token: the-token, site: tower.site.yaml}
  annex: {url: '`+anotherAddress+`'}
policy:
  - {match: 'server == "tower" and (args.ord ?? "") contains "tower"', action: deny}
  - {match: 'server in ["tower", "lab"]', action: allow}
`)
	_, err := b.app.Notes.Remember(t.Context(), memory.Note{Text: "Never close VAV-112.", Station: "tower", By: memory.Person})
	must(t, err)
	b.post("/settings/rename", "server", "tower", "name", "annex").want(http.StatusBadRequest, "already")
	b.post("/settings/rename", "server", "annex", "name", "lab").want(http.StatusBadRequest, "would come to apply")
	b.postAndConfirm("/settings/rename", "have to be changed", "server", "tower", "name", "north")
	b.wantConfig("north: {", "the-token", "tower.site.yaml", `server == "north" and (args.ord ?? "") contains "tower"`, `["north", "lab"]`)
	b.get("/memory").want(http.StatusOK, "north").lacks("tower")

	b.write("config.yaml", b.read("config.yaml")+"  - {match: 'server startsWith \"n\"', action: deny}\n")
	b.post("/settings/rename", "server", "north", "name", "south").want(http.StatusBadRequest, "might judge the server differently")
}

func TestARemovedServerTakesItsSecretWithIt(t *testing.T) {
	withKeyring(t)
	b := startBench(t, false, "")
	b.post("/settings/server", "name", "tower", "url", oneAddress, "secret", "a-long-token").next()
	account := regexp.MustCompile(`NMCP_SECRET_\w+`).FindString(b.read("config.yaml"))
	tb := openTab(b)
	tb.open("/servers")
	tb.click("Change, rename or remove")
	tb.click("Remove tower")
	tb.sees("Nothing has been changed yet")
	tb.inspect("settings-remove")
	tb.until(`($("[name=confirmed]").checked = true)`)
	tb.click("Remove tower")
	tb.sees("Removed the server tower")
	if _, err := keyring.Get(config.KeyringService, account); !errors.Is(err, keyring.ErrNotFound) || strings.Contains(b.read("config.yaml"), "tower") {
		t.Errorf("the keyring gives %v, and the config is:\n%s", err, b.read("config.yaml"))
	}
}

func TestAServerStaysWhileARunHoldsSomethingOnIt(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.post("/plans", "plan", testdata(t, "hold.yaml")).run()
	b.post("/runs/" + id + "/start").next()
	b.await(id, engine.AwaitingApproval)
	b.post("/settings/remove", "server", "hvac").want(http.StatusOK, "have not finished", id)
	b.approveAll(id)
	eventually(t, func() string { return "a hold" }, func() bool { return len(b.show(id).Holding) > 0 })
	b.post("/settings/remove", "server", "hvac").want(http.StatusBadRequest, id)
	b.post("/settings/rename", "server", "hvac", "name", "north").want(http.StatusBadRequest, id)
}
