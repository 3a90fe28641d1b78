package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"golang.org/x/oauth2"
)

const (
	clientName   = "nmcp"
	callbackPath = "/callback"
)

// Login signs the person in through a browser, and saves the login. First it
// calls triggerChallenge, which should make requests that the server will refuse. The
// notice, if any, is for the person.
func (o *OAuth) Login(ctx context.Context, triggerChallenge func() error, open func(url string) error) (notice string, err error) {
	o.anonymous = true
	provoked := triggerChallenge()
	if o.challenge == nil && provoked != nil {
		return "", provoked
	}
	found, err := o.discover(ctx)
	switch {
	case o.challenge == nil && found.MetadataURL == "":
		return "", errors.New("it asks for no login")
	case err != nil:
		return "", err
	case found.machinesOnly() && o.settings.Client.ClientSecret == "":
		return "", errors.New("it signs in machines, not people; set clientId and clientSecret under oauth")
	case found.machinesOnly():
		return "The server accepts clientId and clientSecret, so there is no login to save.", o.signInAsMachine(ctx, found)
	}
	earlier, _ := o.store.load() // one that cannot be read is about to be replaced
	if len(o.settings.Client.Scopes) == 0 {
		found.Scopes = union(found.Scopes, earlier.Scopes)
	}
	if len(found.Scopes) > 0 && slices.Contains(found.server.ScopesSupported, "offline_access") {
		found.Scopes = union(found.Scopes, []string{"offline_access"}) // some give no refresh token without it
	}
	made, err := o.authorize(ctx, found.login, open)
	if err != nil {
		return "", err
	}
	o.use(made)
	return o.store.save(made)
}

// authorize runs the authorization code grant, with PKCE and a callback on loopback.
func (o *OAuth) authorize(ctx context.Context, as login, open func(url string) error) (login, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return as, fmt.Errorf("cannot listen for the browser's return: %w", err)
	}
	defer listener.Close()
	tokens := transport.NewMemoryTokenStore()
	handler := o.handler(as, "http://"+listener.Addr().String()+callbackPath, tokens)
	if as.ClientID == "" {
		if err := handler.RegisterClient(ctx, clientName); err != nil {
			return as, fmt.Errorf("cannot register nmcp with it (%w); register it yourself and set clientId under oauth", err)
		}
		as.ClientID, as.ClientSecret = handler.GetClientID(), handler.GetClientSecret()
		o.settings.Learned(as.ClientSecret)
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	page, err := handler.GetAuthorizationURL(ctx, state, oauth2.S256ChallengeFromVerifier(verifier))
	if err != nil {
		return as, err
	}
	err = awaitCallback(ctx, listener, state, func() error { return open(page) }, func(r *http.Request) error {
		return handler.ProcessAuthorizationCallback(ctx, r.URL.Query(), verifier)
	})
	if err != nil {
		return as, fmt.Errorf("the login did not complete: %w", err)
	}
	as.Issuer = handler.GetCredentialsIssuer()
	as.AuthMethod = handler.GetTokenEndpointAuthMethod()
	as.Token, err = tokens.GetToken(ctx)
	return as, err
}

func awaitCallback(ctx context.Context, listener net.Listener, state string, open func() error, redeem func(*http.Request) error) error {
	ended := make(chan error, 1)
	var once sync.Once
	server := &http.Server{ReadHeaderTimeout: oauthTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.NotFound(w, r) // a stray request ends nothing
			return
		}
		once.Do(func() { ended <- redeem(r) })
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, "You can close this page. The result is in nmcp's terminal.\n")
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = server.Close()
	}()
	if err := open(); err != nil {
		return err
	}
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
