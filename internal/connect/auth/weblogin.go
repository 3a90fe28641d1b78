package auth

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"nmcp/internal/connect/wire"
)

const (
	maxPage      = 64 << 10
	maxRedirects = 5
)

// WebLogin is a server's own login pages, which leave a session cookie.
type WebLogin interface {
	// Authenticate proves the password, in a session that has no cookies and no token.
	Authenticate(ctx context.Context, s *Session) error
	// Complete visits the pages that come after Authenticate.
	Complete(ctx context.Context, s *Session) error
	// Token asks for the token that the server shows to a user who is signed in. It is "" if there is none.
	Token(ctx context.Context, s *Session) (string, error)
}

// RejectedError is a login that failed on the password. It is not tried again for a minute.
type RejectedError string

func (e RejectedError) Error() string { return string(e) }

// Session is a WebLogin's access to the server.
type Session struct {
	Endpoint           *url.URL
	Username, Password string

	client      *Client
	credentials credentials
}

func (c *Client) session(as credentials) *Session {
	return &Session{Endpoint: c.settings.Endpoint, Username: c.settings.Username, Password: c.settings.Password, client: c, credentials: as}
}

// logIn goes through the web login, with new cookies, and learns the token.
func (c *Client) logIn(ctx context.Context) (credentials, error) {
	if c.rejection != nil && time.Since(c.rejectedAt) < LockoutPause {
		return credentials{}, c.rejection
	}
	as := credentials{scheme: webLogin, cookies: newJar()}
	if err := c.settings.WebLogin.Authenticate(ctx, c.session(as)); err != nil {
		if errors.As(err, new(RejectedError)) {
			c.rejection, c.rejectedAt = err, time.Now()
		}
		return as, err
	}
	as.token = c.settings.Token
	if err := c.settings.WebLogin.Complete(ctx, c.session(as)); err != nil {
		return as, err
	}
	// The server's token replaces the config's, since a restart may make a new one.
	token, err := c.discoverToken(ctx, as)
	if token != "" {
		as.token = token
	}
	if as.token != "" {
		return as, nil
	}
	return as, err
}

func (c *Client) discoverToken(ctx context.Context, as credentials) (string, error) {
	if c.settings.WebLogin == nil {
		return "", nil
	}
	token, err := c.settings.WebLogin.Token(ctx, c.session(as))
	if token != "" {
		c.settings.Learned(token)
	}
	return token, err
}

// Fetch gets a page of the server, or posts to it if there is a content type.
func (s *Session) Fetch(ctx context.Context, page, contentType, body string) ([]byte, *wire.StatusError, error) {
	address, err := s.Endpoint.Parse(page)
	if err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	if contentType != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", contentType)
	}
	request = request.WithContext(wire.OnNewConnection(ctx)) // some controllers want one for each step
	response, err := s.client.send(request, s.credentials)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if status := wire.CheckStatus(response); status != nil {
		return nil, status, nil
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return nil, nil, nil // it would never end
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxPage))
	return content, nil, err
}
