package connect

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nmcp/internal/config"
	"nmcp/internal/connect/auth"
	"nmcp/internal/connect/wire"
)

// loginTimeout is how long a person has to sign in.
const loginTimeout = 10 * time.Minute

// Login signs in to an OAuth server. It gives open the address for a browser,
// waits for the browser's return, and saves the login for Dial: in the system
// keyring, or else in a private file in StateDir, of which Notice is told.
func Login(ctx context.Context, server config.Server, options Options, open func(url string) error) error {
	c, err := newConn(server, options)
	if err != nil {
		return err
	}
	defer c.Close()
	if c.route.oauth == nil {
		return c.explain(errors.New("login is for OAuth, which needs a url entry with no token, username or Authorization header"))
	}
	ctx, cancel := withTimeout(ctx, loginTimeout)
	defer cancel()
	notice, err := c.route.oauth.Login(ctx, func() error {
		if err := c.dial(ctx); err != nil {
			return err
		}
		_, err := c.Tools(ctx) // some let a stranger shake hands
		return err
	}, open)
	if err == nil && notice != "" && options.Notice != nil {
		options.Notice(notice)
	}
	return c.explain(err)
}

// newOAuth returns nil for a server that is signed in to in another way.
func (c *Conn) newOAuth(via http.RoundTripper) (*auth.OAuth, error) {
	if c.options.StateDir == "" || c.server.Token != "" || c.server.Username != "" {
		return nil, nil
	}
	for name := range c.server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return nil, nil
		}
	}
	settings := auth.OAuthSettings{Endpoint: c.route.address, StateDir: c.options.StateDir, Via: via, Learned: c.secrets.add}
	if c.server.OAuth != nil {
		settings.Client = *c.server.OAuth
	}
	if c.options.Transport == nil && c.server.Fingerprint != "" {
		trust, err := tlsSettings(config.Server{CAFile: c.server.CAFile})
		if err != nil {
			return nil, err
		}
		settings.Via = byOrigin{origin: c.route.address, same: via, other: wire.NewNetwork(trust)}
	}
	return auth.NewOAuth(settings), nil
}

// byOrigin applies a server's certificate pin to that server only, and not to its authorization server.
type byOrigin struct {
	origin      *url.URL
	same, other http.RoundTripper
}

func (b byOrigin) RoundTrip(request *http.Request) (*http.Response, error) {
	if wire.SameOrigin(request.URL, b.origin) {
		return b.same.RoundTrip(request)
	}
	return b.other.RoundTrip(request)
}
