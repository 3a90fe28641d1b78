package web

import (
	"net/http"
	"net/url"
	"strings"

	"nmcp/internal/invalid"
	"nmcp/internal/listen"
)

const (
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// keyHeader carries auth.key.
	keyHeader = "Nmcp-Key"
)

// guarded sets the headers that every reply has.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// auth exchanges the token for two secrets. A browser gives a cookie to every
// port of its host, and so to any other local server; the cookie alone
// therefore only looks. Acting also takes the key, which the page keeps in the
// storage of its own origin.
type auth struct {
	token, key listen.Token
	cookie     http.Cookie
}

func newAuth(listener *listen.Listener) auth {
	address, _ := url.Parse(listener.URL()) // The listener made it.
	return auth{listen.NewToken(), listen.NewToken(), http.Cookie{Name: "nmcp-" + address.Port(), Value: string(listen.NewToken()),
		Path: "/", HttpOnly: true, Secure: listener.Secure(), SameSite: http.SameSiteStrictMode}}
}

func (d auth) knows(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(d.cookie.Name) {
		if listen.Token(d.cookie.Value).Matches(cookie.Value) {
			return true
		}
	}
	return false
}

func (wb *Workbench) signIn(w http.ResponseWriter, r *http.Request) {
	given := strings.TrimSpace(r.URL.Query().Get("token"))
	if _, token, wholeLink := strings.Cut(given, "?token="); wholeLink {
		given = token
	}
	switch {
	case wb.auth.token.Matches(given):
		http.SetCookie(w, &wb.auth.cookie)
		http.Redirect(w, r, "/inbox#key="+string(wb.auth.key), http.StatusSeeOther)
	case given == "" && wb.auth.knows(r):
		http.Redirect(w, r, "/inbox", http.StatusSeeOther)
	default:
		wb.send(w, http.StatusUnauthorized, "sign-in", given != "")
	}
}

func (wb *Workbench) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		looking := r.Method == http.MethodGet || r.Method == http.MethodHead
		switch {
		case wb.auth.knows(r) && (looking || wb.auth.key.Matches(r.Header.Get(keyHeader))):
			next.ServeHTTP(w, r)
		case looking:
			wb.send(w, http.StatusUnauthorized, "sign-in", false)
		default:
			wb.send(w, http.StatusUnauthorized, "fault", invalid.Errorf("this page is not signed in, so nothing was done; open the link that nmcp ui printed"))
		}
	})
}
