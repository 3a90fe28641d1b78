package auth

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
)

// formLogin is a WebLogin that posts the password to /login, and reads the token from /token.
type formLogin struct{}

func (formLogin) Authenticate(ctx context.Context, s *Session) error {
	_, status, err := s.Fetch(ctx, "/login", "application/x-www-form-urlencoded", "password="+s.Password)
	switch {
	case status == nil:
		return err
	case status.Code == http.StatusForbidden:
		return RejectedError("wrong password")
	}
	return errors.New("the login page is down")
}

func (formLogin) Complete(context.Context, *Session) error { return nil }

func (formLogin) Token(ctx context.Context, s *Session) (string, error) {
	token, _, err := s.Fetch(ctx, "/token", "", "")
	return string(token), err
}

// loginPages is the server of formLogin. Its endpoint wants both the session cookie and the token.
func loginPages(w http.ResponseWriter, r *http.Request) {
	_, noSession := r.Cookie("session")
	switch {
	case r.URL.Path == "/login" && r.FormValue("password") == "sesame":
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1", Path: "/"})
	case r.URL.Path == "/login":
		w.WriteHeader(http.StatusForbidden)
	case noSession != nil:
		http.Redirect(w, r, "/login", http.StatusFound)
	case r.URL.Path == "/token":
		_, _ = io.WriteString(w, "fresh")
	case r.Header.Get(TokenHeader) != "fresh":
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func withPassword(password string) Settings {
	return Settings{Username: "ann", Password: password, Token: "stale", WebLogin: formLogin{}}
}

func TestAWebLoginReplacesTheTokenAndAvoidsBasic(t *testing.T) {
	s := startServer(t, loginPages)
	client := s.client(withPassword("sesame"))
	var learned []string
	client.settings.Learned = func(secret string) { learned = append(learned, secret) }
	must(t, post(t, client, s.endpoint))
	must(t, post(t, client, s.endpoint))

	if !slices.Equal(learned, []string{"fresh"}) {
		t.Errorf("the secrets to keep out of the log are %v", learned)
	}
	last := s.wantRequests(t, toolCall, 3)[2]
	if got := last.header.Get("Authorization"); got != "Bearer fresh" {
		t.Errorf("Authorization is %q", got)
	}
}

func TestRequestsThatAreRefusedTogetherShareOneLogin(t *testing.T) {
	const together = 8
	var arrived sync.WaitGroup
	arrived.Add(together)
	s := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mcp" && r.Header.Get(TokenHeader) == "stale" {
			arrived.Done()
			arrived.Wait()
		}
		loginPages(w, r)
	})
	client := s.client(withPassword("sesame"))
	var requests sync.WaitGroup
	for range together {
		requests.Go(func() {
			err := post(t, client, s.endpoint)
			if err != nil {
				t.Error(err)
			}
		})
	}
	requests.Wait()
	s.wantRequests(t, "password=", 1)
}

func TestAWrongPasswordIsNotTriedAgainAtOnce(t *testing.T) {
	s := startServer(t, loginPages)
	client := s.client(withPassword("wrong"))
	for range 3 {
		wantUnsent(t, post(t, client, s.endpoint), "wrong password")
	}
	s.wantRequests(t, "password=", 1)

	client.rejectedAt = client.rejectedAt.Add(-LockoutPause)
	wantUnsent(t, post(t, client, s.endpoint), "wrong password")
	s.wantRequests(t, "password=", 2)
}

func TestALoginThatFailsForAnotherReasonIsTriedAgain(t *testing.T) {
	s := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/login" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		loginPages(w, r)
	})
	client := s.client(withPassword("sesame"))
	for range 2 {
		wantUnsent(t, post(t, client, s.endpoint), "is down")
	}
	s.wantRequests(t, "password=", 2)
}

func TestALoginPageOfAnotherOriginIsNotUsed(t *testing.T) {
	other := startServer(t, loginPages)
	s := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+other.endpoint.Host+"/login", http.StatusFound)
	})
	wantUnsent(t, post(t, s.client(withPassword("sesame")), s.endpoint), "302")
	s.wantRequests(t, "password=", 0)
	other.wantRequests(t, "", 0)
}
