package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// listenWait is how long the handshake waits for the server's own stream to open.
const listenWait = 250 * time.Millisecond

// streamable is Streamable HTTP: each message is a POST, whose reply is one
// JSON answer or a stream of events that ends with it.
type streamable struct {
	peer    *Peer
	via     successOnly
	address *url.URL
	listens bool

	mu      sync.Mutex
	session string
}

// Streamable speaks Streamable HTTP. With listen, it keeps open the stream on
// which a server with sessions may send questions of its own.
func Streamable(address *url.URL, via http.RoundTripper, listen bool) *Peer {
	peer := newPeer()
	peer.link = &streamable{peer: peer, via: successOnly{via}, address: address, listens: listen}
	return peer
}

func (s *streamable) sessionID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

func (p *Peer) header(extra http.Header) http.Header {
	header := http.Header{}
	maps.Copy(header, extra)
	if revision := p.Revision(); revision != "" {
		header.Set(mcp.HeaderProtocolVersion, revision)
	}
	return header
}

func (s *streamable) do(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	header = s.peer.header(header)
	header.Set("Accept", jsonType+", "+eventsType)
	if method == http.MethodGet {
		header.Set("Accept", eventsType)
	}
	if session := s.sessionID(); session != "" {
		header.Set(mcp.HeaderSessionID, session)
	}
	return s.via.do(ctx, method, s.address, header, body)
}

func (s *streamable) send(ctx context.Context, out outgoing) error {
	ctx, release := s.peer.bound(ctx)
	defer release()
	response, err := s.do(ctx, http.MethodPost, out.header, out.body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch out.method {
	case string(mcp.MethodInitialize):
		s.mu.Lock()
		s.session = response.Header.Get(mcp.HeaderSessionID)
		s.mu.Unlock()
	case string(mcp.MethodNotificationInitialized):
		s.startListening()
	}
	if out.call == nil {
		return nil
	}
	if mediaType(response) == eventsType {
		return s.follow(ctx, response.Body, out.call)
	}
	body, err := readMessage(response.Body)
	if err != nil {
		return err
	}
	s.peer.receiveFor(out.call, body)
	if !out.call.isAnswered() {
		return fmt.Errorf("%w (HTTP %d, %s)", ErrNotMCP, response.StatusCode, cmp.Or(mediaType(response), "no content type"))
	}
	return nil
}

// follow reads a reply's events up to the answer. A stream that ends early is
// resumed from its last event with a GET, which repeats nothing.
func (s *streamable) follow(ctx context.Context, body io.ReadCloser, asked *call) error {
	stream := &events{retry: defaultRetry}
	for {
		err := s.readUntilAnswered(stream, body, asked)
		if err == nil || errors.Is(err, ErrTooLarge) {
			return err
		}
		if stream.lastID != "" && !mcp.IsModernProtocol(s.peer.Revision()) && pause(ctx, stream.retry) {
			body = s.reopen(ctx, stream)
			if body != nil {
				continue
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// The GET's own error is left out: a refusal of it says nothing of the request.
		return fmt.Errorf("%w: the reply ended before the answer", ErrLost)
	}
}

func (s *streamable) readUntilAnswered(stream *events, body io.ReadCloser, asked *call) error {
	defer body.Close()
	stream.lines = newLines(body)
	for !asked.isAnswered() {
		data, err := stream.nextMessage()
		if err != nil {
			return err
		}
		s.peer.receiveFor(asked, data)
	}
	return nil
}

// reopen returns the server's event stream from after the last event, or nil.
func (s *streamable) reopen(ctx context.Context, stream *events) io.ReadCloser {
	header := http.Header{}
	if stream.lastID != "" {
		header.Set(mcp.HeaderLastEventID, stream.lastID)
	}
	response, err := s.do(ctx, http.MethodGet, header, nil)
	if err != nil {
		return nil
	}
	if mediaType(response) != eventsType {
		_ = response.Body.Close()
		return nil
	}
	return response.Body
}

func (s *streamable) startListening() {
	if !s.listens || s.sessionID() == "" {
		return
	}
	opening, opened := context.WithCancel(s.peer.life)
	go s.listen(opened)
	pause(opening, listenWait)
}

func (s *streamable) listen(opened func()) {
	stream := &events{retry: defaultRetry}
	for {
		body := s.reopen(s.peer.life, stream)
		opened()
		if body == nil {
			return
		}
		stream.lines = newLines(body)
		for data, err := stream.nextMessage(); err == nil; data, err = stream.nextMessage() {
			s.peer.receive(data)
		}
		_ = body.Close()
		if !pause(s.peer.life, stream.retry) {
			return
		}
	}
}

func (s *streamable) close() {
	if s.sessionID() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	defer cancel()
	if response, err := s.do(ctx, http.MethodDelete, nil, nil); err == nil {
		_ = response.Body.Close()
	}
}

// pause waits, and reports whether ctx outlasted the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
