package auth

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/zalando/go-keyring"

	"nmcp/internal/config"
)

// authority is an OAuth server for machines, and an endpoint that takes only the access token "new".
func authority(w http.ResponseWriter, r *http.Request) {
	origin := "http://" + r.Host
	answer := func(body map[string]any) { _ = json.NewEncoder(w).Encode(body) }
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case resourceMetadataPath + "/mcp":
		answer(map[string]any{"resource": origin + "/mcp", "authorization_servers": []string{origin}})
	case "/.well-known/oauth-authorization-server":
		answer(map[string]any{
			"issuer":                 origin,
			"authorization_endpoint": origin + "/authorize",
			"token_endpoint":         origin + "/token",
			"grant_types_supported":  []string{"client_credentials", "refresh_token"},
		})
	case "/token":
		_, clientSecret, _ := r.BasicAuth()
		if r.FormValue("refresh_token") != "valid" && clientSecret != "machine" {
			w.WriteHeader(http.StatusBadRequest)
			answer(map[string]any{"error": "invalid_grant"})
			return
		}
		answer(map[string]any{"access_token": "new", "refresh_token": "rotated", "token_type": "Bearer", "expires_in": 3600})
	default:
		if r.Header.Get("Authorization") != "Bearer new" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

// newOAuth uses the mock keyring. That is global, so these tests are not parallel.
func newOAuth(t *testing.T, s *server, client config.OAuth) *OAuth {
	keyring.MockInit()
	return NewOAuth(OAuthSettings{
		Endpoint: s.endpoint,
		Client:   client,
		StateDir: t.TempDir(),
		Via:      http.DefaultTransport,
		Learned:  func(string) {},
	})
}

func saveToken(t *testing.T, oauth *OAuth, token transport.Token) {
	t.Helper()
	endpoint := oauth.settings.Endpoint
	_, err := oauth.store.save(login{
		Resource:    endpoint.String(),
		MetadataURL: "http://" + endpoint.Host + resourceMetadataPath + endpoint.Path,
		Issuer:      "http://" + endpoint.Host,
		ClientID:    "client",
		Token:       &token,
	})
	must(t, err)
}

func TestATokenIsRefreshedAndSaved(t *testing.T) {
	tests := []struct {
		name      string
		expiresAt time.Time
		calls     int
	}{
		{"before it is sent, if it has expired", time.Now().Add(-time.Hour), 1},
		{"after the server refuses it", time.Now().Add(time.Hour), 2},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s := startServer(t, authority)
			oauth := newOAuth(t, s, config.OAuth{})
			saveToken(t, oauth, transport.Token{AccessToken: "old", RefreshToken: "valid", ExpiresAt: test.expiresAt})
			must(t, post(t, s.client(Settings{OAuth: oauth}), s.endpoint))
			s.wantRequests(t, toolCall, test.calls)

			saved, err := oauth.store.load()
			must(t, err)
			if saved.Token.RefreshToken != "rotated" {
				t.Errorf("the saved refresh token is %q", saved.Token.RefreshToken)
			}
		})
	}
}

func TestARevokedLoginLeavesTheRefusalStanding(t *testing.T) {
	s := startServer(t, authority)
	oauth := newOAuth(t, s, config.OAuth{})
	saveToken(t, oauth, transport.Token{AccessToken: "old", RefreshToken: "revoked"})
	wantUnsent(t, post(t, s.client(Settings{OAuth: oauth}), s.endpoint), "401")
	s.wantRequests(t, "refresh_token=revoked", 1)
	s.wantRequests(t, toolCall, 1)
}

func TestAMachineSignsInByItself(t *testing.T) {
	s := startServer(t, authority)
	oauth := newOAuth(t, s, config.OAuth{ClientID: "client", ClientSecret: "machine"})
	must(t, post(t, s.client(Settings{OAuth: oauth}), s.endpoint))
	s.wantRequests(t, "grant_type=client_credentials", 1)
}

func TestAMissingScopeIsKeptForTheNextLogin(t *testing.T) {
	s := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer error=insufficient_scope, scope="write read"`)
		w.WriteHeader(http.StatusForbidden)
	})
	oauth := newOAuth(t, s, config.OAuth{})
	saveToken(t, oauth, transport.Token{AccessToken: "old"})
	wantUnsent(t, post(t, s.client(Settings{OAuth: oauth}), s.endpoint), "403")

	saved, err := oauth.store.load()
	must(t, err)
	if !slices.Equal(saved.Scopes, []string{"read", "write"}) {
		t.Errorf("the saved scopes are %v", saved.Scopes)
	}
}

func TestALoginIsInItsFileOnlyIfThereIsNoKeyring(t *testing.T) {
	for name, keyringErr := range map[string]error{"keyring": nil, "no keyring": errors.New("no keyring")} {
		t.Run(name, func(t *testing.T) {
			keyring.MockInitWithError(keyringErr)
			logins := newStore(t.TempDir(), "https://mcp.example/mcp")
			notice, err := logins.save(login{ClientSecret: "sesame"})
			must(t, err)
			content, err := os.ReadFile(logins.file)
			must(t, err)
			wantInFile := keyringErr != nil
			if strings.Contains(string(content), "sesame") != wantInFile {
				t.Errorf("the file holds %s", content)
			}
			if strings.Contains(notice, logins.file) != wantInFile {
				t.Errorf("the notice is %q", notice)
			}
			saved, err := logins.load()
			if err != nil || saved.ClientSecret != "sesame" {
				t.Errorf("loaded %+v, %v", saved, err)
			}
		})
	}
}

// The addresses below are only compared. Nothing connects to them.
func TestCovers(t *testing.T) {
	endpoint := parseURL(t, "https://mcp.example/team/mcp")
	for resource, want := range map[string]bool{
		"https://mcp.example":          true,
		"https://mcp.example/team/":    true,
		"https://mcp.example/team/mcp": true,
		"https://mcp.example/te":       false,
		"http://mcp.example/team/mcp":  false,
		"https://other.example":        false,
	} {
		if covers(resource, endpoint) != want {
			t.Errorf("covers(%s) should be %v", resource, want)
		}
	}
}

func TestSafeFor(t *testing.T) {
	tests := []struct {
		address, endpoint string
		want              bool
	}{
		{"https://login.example/token", "https://mcp.example", true},
		{"http://127.0.0.1/token", "https://mcp.example", true},
		{"http://mcp.example/token", "http://mcp.example", true},
		{"http://mcp.example/token", "https://mcp.example", false},
		{"http://login.example/token", "http://mcp.example", false},
	}
	for _, test := range tests {
		if safeFor(test.address, parseURL(t, test.endpoint)) != test.want {
			t.Errorf("safeFor(%s, %s) should be %v", test.address, test.endpoint, test.want)
		}
	}
}
