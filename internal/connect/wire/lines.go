package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// lines reads lines of up to MaxMessage bytes. A longer one is ErrTooLarge as
// soon as it passes the limit, and reading goes on after it.
type lines struct {
	reader   *bufio.Reader
	skipping bool
}

func newLines(from io.Reader) *lines { return &lines{reader: bufio.NewReader(from)} }

func (l *lines) next() ([]byte, error) {
	var line []byte
	for {
		part, err := l.reader.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if l.skipping && (err == nil || more) {
			l.skipping = more
			continue
		}
		line = append(line, part...)
		switch {
		case len(line) > MaxMessage:
			l.skipping = more
			return nil, ErrTooLarge
		case more:
		case err != nil && len(line) == 0:
			return nil, err
		default:
			return bytes.TrimRight(line, "\r\n"), nil
		}
	}
}

// events reads server-sent events, and keeps what is needed to resume them.
type events struct {
	lines  *lines
	lastID string
	retry  time.Duration
}

const (
	defaultRetry = time.Second
	minRetry     = 10 * time.Millisecond
)

func (e *events) next() (name string, data []byte, err error) {
	id := e.lastID
	for {
		line, err := e.lines.next()
		if err != nil {
			if errors.Is(err, io.EOF) && len(data) > 0 {
				return name, data, nil // the blank line after the last event is often left out
			}
			return "", nil, err
		}
		if len(line) == 0 {
			e.lastID = id
			if len(data) > 0 {
				return name, data, nil
			}
			name = ""
			continue
		}
		field, text, _ := bytes.Cut(line, []byte(":"))
		text = bytes.TrimPrefix(text, []byte(" "))
		switch string(field) {
		case "event":
			name = string(text)
		case "id":
			id = string(text)
		case "retry":
			if ms, err := strconv.ParseUint(string(text), 10, 31); err == nil {
				e.retry = max(time.Duration(ms)*time.Millisecond, minRetry)
			}
		case "data":
			if len(data) > 0 {
				data = append(data, '\n')
			}
			data = append(data, text...)
			if len(data) > MaxMessage {
				return "", nil, ErrTooLarge
			}
		}
	}
}

// nextMessage skips the events that carry no JSON-RPC message.
func (e *events) nextMessage() ([]byte, error) {
	for {
		name, data, err := e.next()
		if err != nil || name == "" || name == "message" {
			return data, err
		}
	}
}
