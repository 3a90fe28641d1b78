package connect

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"nmcp/internal/config"
	"nmcp/internal/secret"
)

const (
	// minSecret spares values such as 1 or on, whose masking would garble every message.
	minSecret = 4
	// maxPassed bounds the secrets of calls that a connection remembers.
	maxPassed = 100
)

// masker hides secrets in text.
type masker struct {
	mu sync.Mutex
	// credentials come from the config or a login, and passed from calls, the newest last.
	credentials, passed []string
}

func newMasker(credentials []string) *masker {
	m := &masker{}
	for _, credential := range credentials {
		m.add(credential)
	}
	return m
}

func (m *masker) add(credential string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A switch such as USE_TOKEN=true is only named like a secret.
	isSwitch := strings.EqualFold(credential, "true") || strings.EqualFold(credential, "false")
	if len(credential) >= minSecret && !isSwitch && !slices.Contains(m.credentials, credential) {
		m.credentials = append(m.credentials, credential)
	}
}

func (m *masker) mask(words string) string {
	m.mu.Lock()
	secrets := slices.Concat(m.credentials, m.passed)
	m.mu.Unlock()
	return secret.Hide(words, secrets)
}

// Remember has the connection hide secrets that a call sends or returns, in
// the errors, progress and questions of that call and of later ones.
func (c *Conn) Remember(secrets []string) {
	m := c.secrets
	m.mu.Lock()
	defer m.mu.Unlock()
	m.passed = slices.DeleteFunc(m.passed, func(old string) bool { return slices.Contains(secrets, old) })
	m.passed = append(m.passed, secrets...)
	m.passed = m.passed[max(0, len(m.passed)-maxPassed):]
}

// Secrets lists the connection's credentials, and the secrets that it remembers. Results may hold either.
func (c *Conn) Secrets() (credentials, passed []string) {
	m := c.secrets
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.credentials), slices.Clone(m.passed)
}

func secretsOf(server config.Server) []string {
	secrets := (&config.Config{Servers: []config.Server{server}}).Secrets()
	if server.Password != "" {
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(server.Username+":"+server.Password)))
	}
	return secrets
}
