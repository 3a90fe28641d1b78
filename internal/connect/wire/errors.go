package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

// MaxMessage is the size of the largest message that a server may send.
const MaxMessage = 32 << 20

const maxErrorBody = 64 << 10

var (
	// ErrTooLarge reports a message over MaxMessage.
	ErrTooLarge = errors.New("the result is over the limit of 32 MiB; ask the tool for less at a time")
	// ErrLost reports a connection or a child process that ended.
	ErrLost = errors.New("the connection was lost")
	// ErrNotMCP reports an HTTP success whose body answers nothing.
	ErrNotMCP = errors.New("the reply is not an MCP answer to the request")
)

type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// NotSent marks err as having stopped a request before the server could act on it.
func NotSent(err error) error { return unsentError{err} }

// Unsent reports whether the request behind err certainly had no effect.
func Unsent(err error) bool {
	if errors.As(err, new(unsentError)) {
		return true
	}
	var status *StatusError
	return errors.As(err, &status) && status.refused()
}

// RPCError is a JSON-RPC error as the server sent it.
type RPCError struct{ mcp.JSONRPCErrorDetails }

func (e *RPCError) Error() string { return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code) }

// Unwrap gives mcp-go the errors by which it negotiates a revision.
func (e *RPCError) Unwrap() error { return e.AsError() }

// StatusError is an HTTP answer that is no success.
type StatusError struct {
	Code     int
	Header   http.Header
	Body     []byte
	Location *url.URL  // where a redirect points
	RPC      *RPCError // the body, if it is a JSON-RPC error
}

// CheckStatus returns nil for a success. Otherwise it reads and closes the body.
func CheckStatus(response *http.Response) *StatusError {
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	defer response.Body.Close()
	status := &StatusError{Code: response.StatusCode, Header: response.Header}
	status.Body, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	if status.Code < http.StatusBadRequest {
		status.Location, _ = response.Location()
	}
	var body message
	if json.Unmarshal(status.Body, &body) == nil && body.JSONRPC == mcp.JSONRPC_VERSION {
		status.RPC = body.failure()
	}
	return status
}

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code)))
}

// Message is what the body says, unless it is a web page.
func (e *StatusError) Message() string {
	if e.RPC != nil {
		return e.RPC.Error()
	}
	var fields map[string]any
	if json.Unmarshal(e.Body, &fields) == nil {
		for _, key := range []string{"message", "error_description", "error"} {
			if text, _ := fields[key].(string); text != "" {
				return text
			}
		}
		return ""
	}
	if text := strings.TrimSpace(string(e.Body)); !strings.HasPrefix(text, "<") {
		return text
	}
	return ""
}

// ToLogin reports whether the answer is a redirect to a login page.
func (e *StatusError) ToLogin() bool {
	if e.Location == nil {
		return false
	}
	page, _, _ := strings.Cut(path.Base(e.Location.Path), ";") // servlets may append ;jsessionid=
	return page == "login" || page == "prelogin"
}

func (e *StatusError) refused() bool {
	switch e.Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return true
	}
	return e.ToLogin()
}

// SameOrigin reports whether two addresses have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	}
	return "80"
}
