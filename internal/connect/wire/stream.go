package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
)

// stream is a link on which one writer at a time sends whole messages.
type stream struct {
	peer   *Peer
	remote bool
	turn   chan struct{}
	write  func(body []byte) error
	stop   func()
}

// send returns when ctx ends, even if the server is not reading. The write
// then goes on alone, since half a message would garble the next.
func (s *stream) send(ctx context.Context, out outgoing) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return NotSent(context.Cause(ctx))
	case <-s.peer.life.Done():
		return NotSent(context.Cause(s.peer.life))
	}
	written := make(chan error, 1)
	go func() {
		defer func() { <-s.turn }()
		written <- s.write(out.body)
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *stream) close() { s.stop() }

// Process is a server that runs as a child. Its Read and Write fail with the
// reason once it has ended.
type Process interface {
	io.ReadWriter
	Stop()
}

// Stdio speaks to a child process, a line for each message.
func Stdio(process Process) *Peer {
	peer := newPeer()
	write := func(body []byte) error {
		n, err := process.Write(append(body, '\n'))
		if err == nil {
			return nil
		}
		peer.lose(err)
		if n == 0 {
			return NotSent(context.Cause(peer.life))
		}
		return context.Cause(peer.life)
	}
	peer.link = &stream{peer: peer, turn: make(chan struct{}, 1), write: write, stop: process.Stop}
	go peer.readAll(newLines(process).next)
	return peer
}

// WebSocket speaks over a WebSocket, a frame for each message.
func WebSocket(ctx context.Context, address string, via http.RoundTripper) (*Peer, error) {
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{ //nolint:bodyclose // the socket owns the body
		HTTPClient:   &http.Client{Transport: successOnly{via}},
		Subprotocols: []string{"mcp"},
	})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	peer := newPeer()
	write := func(body []byte) error {
		if err := socket.Write(peer.life, websocket.MessageText, body); err != nil {
			peer.lose(err)
			return context.Cause(peer.life)
		}
		return nil
	}
	peer.link = &stream{peer: peer, remote: true, turn: make(chan struct{}, 1), write: write, stop: func() { _ = socket.CloseNow() }}
	go peer.readAll(frames(peer.life, socket))
	return peer, nil
}

func frames(ctx context.Context, socket *websocket.Conn) func() ([]byte, error) {
	var oversized io.Reader
	return func() (data []byte, err error) {
		if oversized != nil {
			if _, err := io.Copy(io.Discard, oversized); err != nil {
				return nil, err
			}
			oversized = nil
		}
		_, frame, err := socket.Reader(ctx)
		if err != nil {
			return nil, err
		}
		data, err = readMessage(frame)
		if errors.Is(err, ErrTooLarge) {
			oversized = frame
		}
		return data, err
	}
}

// readAll feeds the peer from a stream that all requests share, until it ends.
func (p *Peer) readAll(next func() ([]byte, error)) {
	for {
		data, err := next()
		switch {
		case err == nil:
			p.receive(data)
		case errors.Is(err, ErrTooLarge):
			p.pending.answerUnknown(err)
		default:
			p.lose(err)
			return
		}
	}
}

func readMessage(from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, MaxMessage+1))
	switch {
	case len(data) > MaxMessage:
		return nil, ErrTooLarge
	case err != nil:
		return nil, fmt.Errorf("%w in the middle of a reply: %w", ErrLost, err)
	}
	return data, nil
}
