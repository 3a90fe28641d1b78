package connect_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/zalando/go-keyring"

	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/testserver"
)

// authority is an OAuth server in front of the thermostat. Each token replaces the one before.
type authority struct {
	mu        sync.Mutex
	lifetime  int
	issued    int
	access    string
	refresh   string
	challenge string
	refused   int
	deny      bool
}

func (a *authority) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.serve(w, r) {
			next.ServeHTTP(w, r)
		}
	})
}

func (a *authority) serve(w http.ResponseWriter, r *http.Request) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	origin, answer := "http://"+r.Host, json.NewEncoder(w).Encode
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource/mcp":
		_ = answer(object{"resource": origin + "/mcp", "authorization_servers": []string{origin}})
	case "/.well-known/oauth-authorization-server":
		_ = answer(object{"issuer": origin, "authorization_endpoint": origin + "/authorize", "token_endpoint": origin + "/token", "registration_endpoint": origin + "/register"})
	case "/register":
		_ = answer(object{"client_id": "client", "client_secret": "client-secret"})
	case "/authorize":
		a.challenge = r.FormValue("code_challenge")
		back := url.Values{"state": {r.FormValue("state")}, "code": {"code"}}
		if a.deny {
			back.Set("error", "access_denied")
		}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case "/token":
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		proven := base64.RawURLEncoding.EncodeToString(proof[:]) == a.challenge || a.refresh != "" && r.FormValue("refresh_token") == a.refresh
		if !proven || r.FormValue("client_secret") != "client-secret" {
			w.WriteHeader(http.StatusBadRequest)
			_ = answer(object{"error": "invalid_grant"})
			break
		}
		a.issued++
		a.access, a.refresh = fmt.Sprint("access-", a.issued), fmt.Sprint("refresh-", a.issued)
		_ = answer(object{"access_token": a.access, "refresh_token": a.refresh, "expires_in": a.lifetime})
	default:
		if a.access != "" && r.Header.Get("Authorization") == "Bearer "+a.access {
			return false
		}
		a.refused++
		http.Error(w, "not "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}
	return true
}

func (a *authority) change(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func browse(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func savedLogin(t *testing.T, dir string) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "logins", "*"))
	if len(files) != 1 {
		t.Fatalf("logins: %v", files)
	}
	wantPrivate(t, files[0])
	content, _ := os.ReadFile(files[0])
	return string(content)
}

// The tests that reach the mock keyring are not parallel, since it is global.
func TestLoginIsKeptAndRefreshed(t *testing.T) {
	for _, transport := range remote {
		a := &authority{lifetime: 3600}
		server := testserver.Start(t, transport, testserver.Options{Wrap: a.wrap, Stateless: true})
		options := connect.Options{StateDir: t.TempDir(), Notice: func(notice string) { t.Errorf("notice: %s", notice) }}
		_ = wantDialError(t, server.Config, options, "nmcp login test")
		if err := connect.Login(t.Context(), server.Config, options, browse); err != nil {
			t.Fatal(err)
		}
		if file := savedLogin(t, options.StateDir); strings.Contains(file, "access-") || strings.Contains(file, "secret") {
			t.Errorf("with a keyring, the file holds %s", file)
		}

		// A stream is authorised only as it opens.
		reconnect := func() {
			if transport != config.HTTP {
				server.Disconnect()
			}
		}
		// The second connection must take up the refresh token that the first has rotated.
		conns := []*connect.Conn{dial(t, server.Config, options), dial(t, server.Config, options)}
		for _, conn := range conns {
			a.change(func() { a.access = "" })
			reconnect()
			succeed(t, conn, write)
		}
		wantCalls(t, server, write.Tool, 2)

		a.change(func() { a.access, a.refresh = "", "" })
		reconnect()
		_, err := conns[1].Call(t.Context(), write)
		wantError(t, err, "nmcp login test")
		if !connect.Unsent(err) || strings.Contains(err.Error(), "access-") {
			t.Errorf("%v should be unsent, and hold no token", err)
		}
	}
}

func TestLoginWithNoKeyringSaysWhereItIs(t *testing.T) {
	keyring.MockInitWithError(errors.New("no session bus"))
	defer keyring.MockInit()
	a := &authority{lifetime: 1}
	server := testserver.Start(t, config.HTTP, testserver.Options{Wrap: a.wrap})
	var notice string
	options := connect.Options{StateDir: t.TempDir(), Notice: func(text string) { notice = text }}
	if err := connect.Login(t.Context(), server.Config, options, browse); err != nil {
		t.Fatal(err)
	}
	wantText(t, notice, "keyring is not available", options.StateDir)
	wantText(t, savedLogin(t, options.StateDir), "access-1")

	a.change(func() { a.access, a.refused = "", 0 })
	succeed(t, dial(t, server.Config, options), write)
	a.change(func() {
		if a.refused > 0 {
			t.Errorf("a token known to be expiring was sent %d times", a.refused)
		}
	})
}

func TestLoginFailures(t *testing.T) {
	t.Parallel()
	options := connect.Options{StateDir: t.TempDir()}
	denying := testserver.Start(t, config.HTTP, testserver.Options{Wrap: (&authority{deny: true}).wrap})
	wantError(t, connect.Login(t.Context(), denying.Config, options, func(address string) error {
		page, _ := url.Parse(address)
		stray := page.Query().Get("redirect_uri") + "?code=other&state=other"
		return errors.Join(browse(stray), browse(address))
	}), "access_denied")
	wantError(t, connect.Login(t.Context(), testserver.Start(t, config.HTTP, testserver.Options{}).Config, options, browse), "asks for no login")
	station := startStation(t, withLogin).entry
	station.Username = ""
	wantError(t, connect.Login(t.Context(), station, options, browse), "set username and password")
	wantError(t, connect.Login(t.Context(), config.Server{Command: "server"}, options, browse), "needs a url")
}
