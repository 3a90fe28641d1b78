package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// sse is the HTTP+SSE transport of 2024-11-05: messages are posted to an
// address that the server names, and all answers come on one event stream.
type sse struct {
	peer     *Peer
	via      successOnly
	endpoint *url.URL
}

// SSE opens the event stream at address and waits for its endpoint.
func SSE(ctx context.Context, address *url.URL, via http.RoundTripper) (*Peer, error) {
	peer := newPeer()
	link := &sse{peer: peer, via: successOnly{via}}
	peer.link = link
	stop := context.AfterFunc(ctx, func() { peer.end(context.Cause(ctx)) })
	defer stop()
	if err := link.open(address); err != nil {
		peer.end(err)
		return nil, err
	}
	return peer, nil
}

func (s *sse) open(address *url.URL) error {
	response, err := s.via.do(OnNewConnection(s.peer.life), http.MethodGet, address, http.Header{"Accept": {eventsType}}, nil)
	if err != nil {
		return err
	}
	context.AfterFunc(s.peer.life, func() { _ = response.Body.Close() })
	if mediaType(response) != eventsType {
		return fmt.Errorf("%w: it is not an event stream", ErrNotMCP)
	}
	stream := &events{lines: newLines(response.Body)}
	name, data, err := stream.next()
	for err == nil && name != "endpoint" {
		name, data, err = stream.next()
	}
	if err != nil {
		return fmt.Errorf("the event stream named no endpoint: %w", err)
	}
	s.endpoint, err = address.Parse(string(data))
	if err != nil || !SameOrigin(s.endpoint, address) {
		return errors.New("the event stream names an endpoint on another host, where nmcp sends nothing; set url to that host if you trust it")
	}
	go s.peer.readAll(stream.nextMessage)
	return nil
}

func (s *sse) send(ctx context.Context, out outgoing) error {
	ctx, release := s.peer.bound(ctx)
	defer release()
	response, err := s.via.do(ctx, http.MethodPost, s.endpoint, s.peer.header(out.header), out.body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxErrorBody) // so that the connection is kept
	return nil
}

func (s *sse) close() {}
