package niagara

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
	"golang.org/x/text/unicode/norm"

	"nmcp/internal/connect/auth"
	"nmcp/internal/connect/wire"
)

const (
	securityCheck = "/j_security_check/"
	scramType     = "application/x-niagara-login-support"
	formType      = "application/x-www-form-urlencoded"

	maxRedirects = 5
	// maxIterations keeps a server from setting hours of hashing. Niagara's is typically 10,000.
	maxIterations = 2_000_000
)

var (
	errPassword = auth.RejectedError("the station refused the login; check username and password, " +
		"and that the account is not locked out or expired")
	errSignature = auth.RejectedError("the server could not prove that it knows the password, so it may not be the station; " +
		"check the url and the network")
)

// webLogin is Niagara's SCRAM-SHA-256 login, which never sends the password.
type webLogin struct{}

func (webLogin) Authenticate(ctx context.Context, s *auth.Session) error {
	if err := openLogin(ctx, s); err != nil {
		return err
	}
	return proveIdentity(ctx, s)
}

// openLogin collects the cookies that the exchange needs. Statuses do not matter here.
func openLogin(ctx context.Context, s *auth.Session) error {
	for _, page := range []string{s.Endpoint.RequestURI(), "/login", "/prelogin"} {
		if _, _, err := s.Fetch(ctx, page, "", ""); err != nil {
			return err
		}
	}
	_, _, err := s.Fetch(ctx, "/login", formType, url.Values{"j_username": {s.Username}}.Encode())
	return err
}

func proveIdentity(ctx context.Context, s *auth.Session) error {
	client, err := scram.SHA256.NewClientUnprepped(norm.NFKC.String(s.Username), norm.NFKC.String(s.Password), "")
	if err != nil {
		return fmt.Errorf("the username or password cannot be used: %w", err)
	}
	conversation := client.NewConversation()
	first, err := conversation.Step("")
	if err != nil {
		return err
	}
	challenge, err := exchange(ctx, s, "action=sendClientFirstMessage&clientFirstMessage="+first)
	if err != nil {
		return err
	}
	_, iterations, _ := strings.Cut(challenge, ",i=")
	if n, err := strconv.Atoi(iterations); err != nil || n > maxIterations {
		return errors.New("the login page is not Niagara's SCRAM login; give the user the Digest scheme, or sign in with token or headers")
	}
	proof, err := conversation.Step(challenge)
	if err != nil {
		return fmt.Errorf("the station's login challenge is unsound: %w", err)
	}
	signature, err := exchange(ctx, s, "action=sendClientFinalMessage&clientFinalMessage="+proof)
	if err != nil {
		return err
	}
	if strings.HasPrefix(signature, "e=") {
		return errPassword
	}
	if _, err := conversation.Step(signature); err != nil || !conversation.Valid() {
		return errSignature
	}
	return nil
}

// exchange posts one SCRAM message, which Niagara wants with no URL encoding.
func exchange(ctx context.Context, s *auth.Session, message string) (string, error) {
	reply, status, err := s.Fetch(ctx, securityCheck, scramType, message)
	switch {
	case err != nil:
		return "", err
	case status == nil:
		return strings.TrimSpace(string(reply)), nil
	case status.Code > http.StatusInternalServerError, status.Code == http.StatusTooManyRequests,
		status.Location != nil && !wire.SameOrigin(status.Location, s.Endpoint):
		return "", status
	}
	return "", errPassword
}

// Complete follows the redirects after the exchange.
func (webLogin) Complete(ctx context.Context, s *auth.Session) error {
	page := securityCheck
	for range maxRedirects {
		_, status, err := s.Fetch(ctx, page, "", "")
		if err != nil || status == nil || status.Location == nil || !wire.SameOrigin(status.Location, s.Endpoint) {
			return err
		}
		page = status.Location.String()
	}
	return nil
}

// Token reads the token that nMCP shows to a user who is signed in.
func (webLogin) Token(ctx context.Context, s *auth.Session) (string, error) {
	page, status, err := s.Fetch(ctx, s.Endpoint.RequestURI(), "", "")
	if err != nil || status != nil {
		return "", err // the request that follows meets the same status, and reports it
	}
	var health struct{ Token, TokenHeader string }
	if json.Unmarshal(page, &health) != nil || health.TokenHeader == "" {
		return "", nil
	}
	return health.Token, nil
}
