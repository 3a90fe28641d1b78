package auth

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"nmcp/internal/connect/wire"
)

// toolCall is the body of each request that these tests send.
const toolCall = `{"method":"tools/call"}`

// received is one request as the server saw it.
type received struct {
	path   string
	header http.Header
	body   string
}

// server is a loopback server that records its requests.
type server struct {
	endpoint *url.URL

	mu       sync.Mutex
	requests []received
}

func startServer(t *testing.T, handle http.HandlerFunc) *server {
	t.Helper()
	s := &server{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		s.mu.Lock()
		s.requests = append(s.requests, received{r.URL.Path, r.Header.Clone(), string(body)})
		s.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(listening.Close)
	s.endpoint = parseURL(t, listening.URL+"/mcp")
	return s
}

// matching lists the requests whose body holds some text.
func (s *server) matching(text string) []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r received) bool { return !strings.Contains(r.body, text) })
}

func (s *server) wantRequests(t *testing.T, text string, want int) []received {
	t.Helper()
	requests := s.matching(text)
	if len(requests) != want {
		t.Fatalf("%d requests hold %q, want %d: %v", len(requests), text, want, requests)
	}
	return requests
}

func (s *server) client(settings Settings) *Client {
	settings.Endpoint = s.endpoint
	settings.Learned = func(string) {}
	return New(settings, http.DefaultTransport)
}

// post sends a tool call. Any status but a success is an error.
func post(t *testing.T, client *Client, to *url.URL) error {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, to.String(), strings.NewReader(toolCall))
	must(t, err)
	response, err := client.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if status := wire.CheckStatus(response); status != nil {
		return status
	}
	return nil
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	address, err := url.Parse(text)
	must(t, err)
	return address
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantUnsent(t *testing.T, err error, text string) {
	t.Helper()
	if !wire.Unsent(err) || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want an unsent one with %q", err, text)
	}
}

func accept(http.ResponseWriter, *http.Request) {}

func TestRequestsCarryTheTokenTheAgentAndTheHeaders(t *testing.T) {
	s := startServer(t, accept)
	client := s.client(Settings{Agent: "nmcp", Token: "t0ken", Headers: map[string]string{"X-Site": "north"}})
	must(t, post(t, client, s.endpoint))
	header := s.wantRequests(t, toolCall, 1)[0].header
	for name, want := range map[string]string{
		AgentHeader:     "nmcp",
		TokenHeader:     "t0ken",
		"Authorization": "Bearer t0ken",
		"X-Site":        "north",
	} {
		if header.Get(name) != want {
			t.Errorf("%s is %q, want %q", name, header.Get(name), want)
		}
	}
}

func TestNothingIsSentToAnotherOrigin(t *testing.T) {
	s, other := startServer(t, accept), startServer(t, accept)
	err := post(t, s.client(Settings{Token: "t0ken"}), other.endpoint)
	wantUnsent(t, err, "another host")
	other.wantRequests(t, "", 0)
}

func TestThePasswordIsKeptBackUntilTheServerAsksForIt(t *testing.T) {
	s := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if password != "sesame" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	client := s.client(Settings{Username: "ann", Password: "sesame"})
	must(t, post(t, client, s.endpoint))
	first := s.wantRequests(t, toolCall, 2)[0]
	if first.header.Get("Authorization") != "" {
		t.Error("the first request already had the password")
	}

	must(t, post(t, client, s.endpoint))
	s.wantRequests(t, toolCall, 3)
}

func TestOnlyARefusedLoginIsSentAgain(t *testing.T) {
	for status, want := range map[int]int{
		http.StatusUnauthorized:        2,
		http.StatusTooManyRequests:     1,
		http.StatusInternalServerError: 1,
		http.StatusBadGateway:          1,
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			s := startServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
			err := post(t, s.client(Settings{Username: "ann", Password: "sesame"}), s.endpoint)
			answer, isStatus := errors.AsType[*wire.StatusError](err)
			if !isStatus || answer.Code != status {
				t.Errorf("the error is %v", err)
			}
			s.wantRequests(t, toolCall, want)
		})
	}
}
