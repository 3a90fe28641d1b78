package sim_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/xdg-go/scram"

	"nmcp/internal/building/sim"
)

// browser keeps cookies and follows no redirect.
type browser struct {
	*client
	web *http.Client
	url string
}

func serve(t *testing.T, options sim.Options) browser {
	c := open(t, t.TempDir())
	server := httptest.NewServer(c.Handler(options))
	t.Cleanup(server.Close)
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return browser{c, &http.Client{Jar: jar, CheckRedirect: stay}, server.URL}
}

func (b browser) send(method, path, body string, headers ...string) (int, string) {
	b.Helper()
	request, _ := http.NewRequest(method, b.url+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.web.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (b browser) status(token string) int {
	status, _ := b.send(http.MethodPost, sim.Path, toolCall("station.info"), "X-MCP-Token", token)
	return status
}

// prove does the SCRAM exchange, and reports whether each side believed the other.
func (b browser) prove(username, password string) bool {
	b.send(http.MethodGet, "/prelogin", "")
	b.send(http.MethodPost, "/login", "j_username=x")
	user, _ := scram.SHA256.NewClient(username, password, "")
	conversation := user.WithNonceGenerator(func() string { return "a+b/c+d=" }).NewConversation()
	var status int
	var reply string
	for _, prefix := range []string{"action=sendClientFirstMessage&clientFirstMessage=", "action=sendClientFinalMessage&clientFinalMessage="} {
		message, _ := conversation.Step(reply)
		status, reply = b.send(http.MethodPost, "/j_security_check/", prefix+message, "Content-Type", "application/x-niagara-login-support")
		if status != http.StatusOK {
			return false
		}
	}
	_, err := conversation.Step(reply)
	return err == nil && conversation.Valid()
}

func (b browser) discoverToken() string {
	b.Helper()
	b.send(http.MethodGet, "/j_security_check/", "")
	_, page := b.send(http.MethodGet, sim.Path, "")
	var found struct{ Token string }
	if err := json.Unmarshal([]byte(page), &found); err != nil {
		b.Fatalf("the status page is %q", page)
	}
	return found.Token
}

func TestWebLogin(t *testing.T) {
	const username, password = "mcp,a=b", "pä=ss, +word"
	b := serve(t, sim.Options{Username: username, Password: password})
	b.equal("the status with a token alone", b.status(b.Token()), http.StatusFound)
	b.equal("a wrong user's login", b.prove("other", password), false)
	b.equal("a wrong password's login", b.prove(username, "wrong"), false)
	b.send(http.MethodGet, "/j_security_check/", "")
	status, _ := b.send(http.MethodGet, sim.Path, "")
	b.equal("the token page after a failed login", status, http.StatusFound)

	b.equal("the login", b.prove(username, password), true)
	b.equal("the status before the last step", b.status(b.Token()), http.StatusFound)
	token := b.discoverToken()
	b.equal("the status with a cookie alone", b.status(""), http.StatusUnauthorized)
	b.equal("the status with both", b.status(token), http.StatusOK)

	b.ExpireSessions()
	b.equal("the status after expiry", b.status(token), http.StatusFound)
	b.prove(username, password)
	b.equal("the token after expiry", b.discoverToken(), token)

	if err := b.Restart(); err != nil {
		t.Fatal(err)
	}
	b.equal("the status after a restart", b.status(token), http.StatusFound)
	b.prove(username, password)
	fresh := b.discoverToken()
	b.equal("the status with the old token", b.status(token), http.StatusUnauthorized)
	b.equal("the status with the new token", b.status(fresh), http.StatusOK)
}

func TestRestartKeepsLevel8AndTheTokenInProcess(t *testing.T) {
	b := serve(t, sim.Options{})
	b.hold("VAV-101/CLG-SP", 72)
	b.call("point.write", "ord", ord("VAV-101/HTG-SP"), "value", 68)
	b.restart()
	b.equal("level 8", b.raw("VAV-101/CLG-SP"), "72.00 {overridden} @ 8")
	b.equal("level 10", b.raw("VAV-101/HTG-SP"), "69.00 {ok} @ def bac=def")
	b.equal("the status over HTTP with the old token", b.status(b.token), http.StatusUnauthorized)
	b.equal("the status over HTTP with the new token", b.status(b.Token()), http.StatusOK)
}

func TestOptions(t *testing.T) {
	for want, options := range map[string]sim.Options{
		"Missing or invalid X-MCP-Token":  {Token: "another"},
		"MCP disabled due to EULA policy": {Token: "fixed", NiagaraVersion: "4.13.0.186"},
		"MissingAgent":                    {Token: "fixed", RequireAgent: true},
		"UnapprovedAgent":                 {Token: "fixed", ApprovedAgents: []string{}},
		"not permitted in read-only mode": {Token: "fixed", ReadOnly: true},
		"set via setIn8":                  {Token: "fixed", NiagaraVersion: "4.9"},
	} {
		b := serve(t, options)
		_, reply := b.send(http.MethodPost, sim.Path, toolCall("point.override", "ord", ord("VAV-101/DPR-O"), "value", 5), "X-MCP-Token", "fixed")
		if !strings.Contains(reply, want) {
			t.Errorf("%+v gave %s, want %q", options, reply, want)
		}
		b.equal(want+": written", b.slot("VAV-101/DPR-O", "in8") != "- {null}", want == "set via setIn8")
	}
	status, _ := serve(t, sim.Options{}).send(http.MethodPost, "/mcp", "")
	if status != http.StatusNotFound {
		t.Errorf("/mcp gave %d", status)
	}
}

func TestAnOrdinaryMCPClientConnects(t *testing.T) {
	c := open(t, t.TempDir())
	ordinary, err := mcpclient.NewStreamableHttpClient(sim.URL,
		transport.WithHTTPBasicClient(&http.Client{Transport: c.Transport()}),
		transport.WithHTTPHeaders(map[string]string{"X-MCP-Token": c.Token()}))
	if err != nil {
		t.Fatal(err)
	}
	defer ordinary.Close()
	if err := ordinary.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := ordinary.Initialize(t.Context(), mcp.InitializeRequest{}); err != nil {
		t.Fatal(err)
	}
	listed, err := ordinary.ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	c.equal("the number of tools", len(listed.Tools), 41)
}
