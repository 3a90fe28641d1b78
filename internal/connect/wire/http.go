package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"

	connectTimeout     = 10 * time.Second
	idleTimeout        = 30 * time.Second
	maxIdleConnections = 16
	// justUsed is well below any server's idle timeout.
	justUsed = 250 * time.Millisecond
)

// reuse says which connections a request may go on. The zero value is any that is kept.
type reuse int

const (
	anyKept reuse = iota
	onlyJustUsed
	none
)

type reuseKey struct{}

// OnNewConnection makes the requests of ctx open a connection of their own.
func OnNewConnection(ctx context.Context) context.Context {
	return context.WithValue(ctx, reuseKey{}, none)
}

// OnLiveConnection makes the requests of ctx open a connection, unless one has
// only just answered. An older one may have died unseen, which would leave a
// write in doubt needlessly.
func OnLiveConnection(ctx context.Context) context.Context {
	return context.WithValue(ctx, reuseKey{}, onlyJustUsed)
}

// Network is an http.RoundTripper that never replays a request, and marks with
// NotSent the errors of those that had no connection.
type Network struct{ via map[reuse]*http.Transport }

// NewNetwork returns a Network that verifies servers as settings says.
func NewNetwork(settings *tls.Config) *Network {
	kept := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     settings,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxIdleConnections,
		IdleConnTimeout:     idleTimeout,
		ForceAttemptHTTP2:   true,
	}
	recent, fresh := kept.Clone(), kept.Clone()
	recent.IdleConnTimeout, fresh.DisableKeepAlives = justUsed, true
	return &Network{map[reuse]*http.Transport{anyKept: kept, onlyJustUsed: recent, none: fresh}}
}

// RoundTrip sends the request at most once.
func (n *Network) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	// With GetBody, net/http sends again after an HTTP/2 GOAWAY or refused
	// stream, and after a dropped connection if there is an Idempotency-Key.
	request.GetBody = nil
	allowed, _ := request.Context().Value(reuseKey{}).(reuse)
	response, err := n.via[allowed].RoundTrip(request)
	if err != nil && !connected.Load() {
		return nil, NotSent(err)
	}
	if err != nil {
		n.Close() // whatever broke this one may have broken the kept ones
		return nil, fmt.Errorf("%w: %w", ErrLost, err)
	}
	return response, nil
}

// Close drops the connections that were kept.
func (n *Network) Close() {
	for _, transport := range n.via {
		transport.CloseIdleConnections()
	}
}

// successOnly turns any other status into a *StatusError, so that no redirect is followed.
type successOnly struct{ via http.RoundTripper }

func (s successOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.via.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Request = request
	if status := CheckStatus(response); status != nil {
		return nil, status
	}
	return response, nil
}

func (s successOnly) do(ctx context.Context, method string, address *url.URL, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, NotSent(err)
	}
	maps.Copy(request.Header, header)
	if body != nil {
		request.Header.Set("Content-Type", jsonType)
	}
	return s.RoundTrip(request)
}

func mediaType(response *http.Response) string {
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return media
}

// bound returns a context that also ends when the session does.
func (p *Peer) bound(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(p.life, func() { cancel(context.Cause(p.life)) })
	return ctx, func() { stop(); cancel(nil) }
}
