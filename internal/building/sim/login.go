package sim

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/xdg-go/scram"
	"golang.org/x/text/unicode/norm"

	"nmcp/internal/building/sim/framework"
)

const (
	sessionCookie   = "JSESSIONID"
	loginPath       = "/login"
	checkPath       = "/j_security_check/"
	loginType       = "application/x-niagara-login-support"
	firstMessage    = "action=sendClientFirstMessage&clientFirstMessage="
	finalMessage    = "action=sendClientFinalMessage&clientFinalMessage="
	scramIterations = 10_000
	largestMessage  = 8 << 10
)

// login is Niagara's SCRAM-SHA-256 web login.
type login struct {
	station *Station
	lookUp  scram.CredentialLookup
	behind  http.Handler

	mu           sync.Mutex
	sessionEpoch sessionEpoch
	pending      map[string]*scram.ServerConversation // by session ID
	signedIn     map[string]bool
}

// sessionEpoch changes whenever all sessions end.
type sessionEpoch struct {
	station  *framework.Station // a reset makes a new one
	restarts int
	expiries int64
}

func newLogin(station *Station, username, password string, behind http.Handler) http.Handler {
	credentials := sync.OnceValues(func() (scram.StoredCredentials, error) {
		client, err := scram.SHA256.NewClientUnprepped(username, norm.NFKC.String(password), "")
		if err != nil {
			return scram.StoredCredentials{}, err
		}
		return client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: scramIterations})
	})
	return &login{station: station, behind: behind, lookUp: func(name string) (scram.StoredCredentials, error) {
		if name != norm.NFKC.String(username) {
			return scram.StoredCredentials{}, errors.New("no such user")
		}
		return credentials()
	}}
}

func (l *login) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if l.admit(w, r) {
		l.behind.ServeHTTP(w, r)
	}
}

// admit reports whether the request may go on. If not, it has been answered.
func (l *login) admit(w http.ResponseWriter, r *http.Request) bool {
	var body []byte
	if r.URL.Path == checkPath || r.URL.Path == loginPath {
		body, _ = io.ReadAll(io.LimitReader(r.Body, largestMessage)) // a message cut short fails the login
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.endOldSessions(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return false
	}
	var session string
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		session = cookie.Value
	} else {
		newSession(w)
	}
	switch path := r.URL.Path; {
	case path == loginPath || path == "/prelogin":
		if form, _ := url.ParseQuery(string(body)); form.Has("j_username") {
			http.SetCookie(w, &http.Cookie{Name: "niagara_userid", Value: url.QueryEscape(form.Get("j_username")), Path: "/"})
		}
		page(w, "Login")
	case path == checkPath && r.Method == http.MethodPost:
		status, reply := l.answerSCRAM(session, r.Header.Get("Content-Type"), string(body))
		w.Header().Set("Content-Type", "text/plain; charset=UTF-8")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	case path == checkPath && l.pending[session] != nil && l.pending[session].Valid():
		delete(l.pending, session)
		l.signedIn[newSession(w)] = true
		http.Redirect(w, r, "/", http.StatusFound)
	case !l.signedIn[session]:
		http.Redirect(w, r, loginPath, http.StatusFound)
	case path == "/":
		page(w, "Home")
	default:
		return true
	}
	return false
}

func (l *login) endOldSessions() error {
	return l.station.read(func() {
		station := l.station.building.Station
		if now := (sessionEpoch{station, station.Restarts, l.station.expiries.Load()}); now != l.sessionEpoch {
			l.sessionEpoch = now
			l.pending = map[string]*scram.ServerConversation{}
			l.signedIn = map[string]bool{}
		}
	})
}

// answerSCRAM answers one SCRAM message. Nothing in it is URL-encoded.
func (l *login) answerSCRAM(session, contentType, body string) (int, string) {
	if !strings.HasPrefix(contentType, loginType) {
		return http.StatusInternalServerError, "wrong content type"
	}
	message, isFinal := strings.CutPrefix(body, finalMessage)
	if first, isFirst := strings.CutPrefix(body, firstMessage); isFirst && session != "" {
		server, err := scram.SHA256.NewServer(l.lookUp)
		if err != nil {
			return http.StatusInternalServerError, err.Error()
		}
		message, l.pending[session] = first, server.NewConversation()
	} else if !isFinal || l.pending[session] == nil {
		return http.StatusUnauthorized, "no login is under way"
	}
	reply, err := l.pending[session].Step(message)
	if err != nil {
		delete(l.pending, session)
		return http.StatusUnauthorized, "login failed"
	}
	return http.StatusOK, reply
}

func newSession(w http.ResponseWriter) string {
	id := rand.Text()
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: id, Path: "/", HttpOnly: true})
	return id
}

func page(w http.ResponseWriter, title string) {
	w.Header().Set("Content-Type", "text/html; charset=UTF-8")
	_, _ = io.WriteString(w, "<!doctype html><title>"+title+"</title><p>Simulated Niagara station</p>")
}
