// Package auth signs HTTP requests for one server: with a token, custom
// headers, Basic, a server's own login pages or OAuth.
package auth

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"sync"
	"time"

	"nmcp/internal/connect/wire"
)

// The headers that carry the token and the name of the agent.
const (
	TokenHeader = "X-MCP-Token"
	AgentHeader = "X-MCP-Agent"
)

// LockoutPause keeps a refused password from being tried again at once, since
// a server may lock the account after a few failures.
const LockoutPause = time.Minute

// Settings say who the client is.
type Settings struct {
	Endpoint                  *url.URL
	Agent                     string
	Token, Username, Password string
	Headers                   map[string]string
	OAuth                     *OAuth       // may be nil
	WebLogin                  WebLogin     // may be nil
	Learned                   func(string) // told each secret that a server hands out
}

// Client is an http.RoundTripper that adds credentials, to one origin only.
// After a 401 or a redirect to the login it renews them and sends once more.
type Client struct {
	settings Settings
	via      http.RoundTripper
	renewing chan struct{} // held by the one request that is renewing

	rejection  error // guarded by renewing
	rejectedAt time.Time

	mu      sync.Mutex
	current credentials
}

type scheme int

const (
	// The password is kept back until the server shows that it has no web login:
	// Basic would send in the clear a password that the login protects.
	undecided scheme = iota
	basic
	webLogin
)

type credentials struct {
	generation int
	scheme     scheme
	token      string
	cookies    http.CookieJar
}

// New returns a Client that sends through via.
func New(settings Settings, via http.RoundTripper) *Client {
	return &Client{settings: settings, via: via, renewing: make(chan struct{}, 1),
		current: credentials{token: settings.Token, cookies: newJar()}}
}

func newJar() http.CookieJar {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	return jar
}

// RoundTrip sends the request. A 401 or a redirect that new credentials do not get past is a *wire.StatusError.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	used := c.credentials()
	response, err := c.send(request, used)
	if err != nil {
		return nil, err
	}
	refusal := wire.CheckStatus(response)
	if refusal == nil {
		c.chooseBasic()
		return response, nil
	}
	if !wire.Unsent(refusal) || refusal.Code == http.StatusTooManyRequests {
		return nil, refusal
	}
	renewed, err := c.renew(request.Context(), used, refusal)
	if err != nil {
		return nil, wire.NotSent(err)
	}
	if !renewed {
		return nil, refusal
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		again.Body, err = request.GetBody()
		if err != nil {
			return nil, wire.NotSent(err)
		}
	}
	return c.send(again, c.credentials())
}

func (c *Client) credentials() credentials {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

func (c *Client) chooseBasic() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settings.Username != "" && c.current.scheme == undecided {
		c.current.scheme = basic
		c.current.generation++
	}
}

func (c *Client) send(request *http.Request, as credentials) (*http.Response, error) {
	if !wire.SameOrigin(request.URL, c.settings.Endpoint) {
		return nil, wire.NotSent(errors.New("the server points to another host, where nmcp sends nothing"))
	}
	request = request.Clone(request.Context())
	if err := c.sign(request, as); err != nil {
		return nil, wire.NotSent(err)
	}
	response, err := c.via.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Request = request
	as.cookies.SetCookies(request.URL, response.Cookies())
	return response, nil
}

func (c *Client) sign(request *http.Request, as credentials) error {
	request.Header.Set(AgentHeader, c.settings.Agent)
	if as.token != "" {
		request.Header.Set(TokenHeader, as.token)
		request.Header.Set("Authorization", "Bearer "+as.token)
	}
	if as.scheme == basic {
		request.SetBasicAuth(c.settings.Username, c.settings.Password)
	}
	if c.settings.OAuth != nil {
		token, err := c.settings.OAuth.token(request.Context())
		if err != nil {
			return err
		}
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
	}
	for name, text := range c.settings.Headers {
		request.Header.Set(name, text)
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	for _, cookie := range as.cookies.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	return nil
}

// renew reports whether there are now better credentials than those used.
func (c *Client) renew(ctx context.Context, used credentials, refusal *wire.StatusError) (bool, error) {
	select {
	case c.renewing <- struct{}{}:
		defer func() { <-c.renewing }()
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	if c.credentials().generation != used.generation {
		return true, nil
	}
	next, renewed, err := c.nextCredentials(ctx, used, refusal)
	if renewed {
		c.mu.Lock()
		defer c.mu.Unlock()
		next.generation = c.current.generation + 1
		c.current = next
	}
	return renewed, err
}

func (c *Client) nextCredentials(ctx context.Context, used credentials, refusal *wire.StatusError) (next credentials, renewed bool, err error) {
	unauthorized := refusal.Code == http.StatusUnauthorized
	wantsToken := unauthorized && bytes.Contains(refusal.Body, []byte(TokenHeader))
	next = used
	switch {
	case c.settings.OAuth != nil && !wantsToken && !refusal.ToLogin():
		renewed, err = c.settings.OAuth.renew(ctx, refusal)
		return next, renewed, err
	case c.settings.Username == "":
		return next, false, nil
	case refusal.ToLogin() && (c.settings.WebLogin == nil || !wire.SameOrigin(refusal.Location, c.settings.Endpoint)):
		return next, false, nil
	case refusal.ToLogin(), unauthorized && used.scheme == webLogin:
		next, err = c.logIn(ctx)
		return next, err == nil, err
	case used.scheme == undecided:
		next.scheme = basic
	}
	// A server that takes Basic may hand out a token too, which its 401 for the
	// missing password does not mention.
	if next.scheme == basic && (wantsToken || next.token == "" && used.scheme == undecided) {
		if token, _ := c.discoverToken(ctx, next); token != "" {
			next.token = token
		}
	}
	return next, next.scheme != used.scheme || next.token != used.token, nil
}
