package servers

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/value"
	"nmcp/schemas"
)

// identify asks the server who it is. One that cannot say is known by its product and its entry.
func (l *link) identify(ctx context.Context, server *schemas.Server) (engine.Binding, error) {
	binding := engine.Binding{Stateful: l.conn.Stateful() && !server.Stateless(), Timeout: l.entry.Timeout}
	probe, declared := server.Identity()
	if !declared {
		var err error
		binding.Identity, _ = l.conn.Product()
		binding.Address = addressOf(l.entry)
		binding.Settings, err = l.settings()
		return binding, err
	}
	result, err := l.conn.Call(ctx, connect.Request{Tool: probe.Call.Tool, Args: probe.Call.Args, Urgent: true, Timeout: binding.CallTimeout()})
	if err == nil && result.IsError {
		err = errors.New(result.Text)
	}
	var identity any
	if err == nil {
		identity, err = probe.Value(result.Value)
	}
	if err != nil {
		return engine.Binding{}, fmt.Errorf("server %s did not say who it is: %w", server.Name, err)
	}
	binding.Identity = value.Text(identity)
	return binding, nil
}

func addressOf(entry config.Server) string { return config.CanonicalURL(entry.Address()) }

// A setting may be a password, so its digest is slow to make and too short to prove a guess among many.
const (
	digestRounds = 4096
	digestBytes  = 5
)

// digestSettings gives a digest of each setting, salted with its name and the server's address.
func digestSettings(address string, settings map[string]string) (map[string]string, error) {
	digests := map[string]string{}
	for name, text := range settings {
		rounds := digestRounds
		if text == address {
			// The address is stored as it is, and a fleet may have hundreds of servers with no other setting.
			rounds = 1
		}
		salt := value.Digest(address, name)
		if config.IsForMoves(name) {
			// The address may have the workspace's path in it.
			salt = value.Digest(name)
		}
		digest, err := pbkdf2.Key(sha256.New, text, []byte(salt), rounds, digestBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot make a digest of %s: %w", name, err)
		}
		digests[name] = hex.EncodeToString(digest)
	}
	return digests, nil
}

// ConfirmAdvice ends every refusal that a person can clear by confirming the server.
const ConfirmAdvice = "put it back, or run `nmcp confirm` with the run's ID if this is still the same system"

// Change is how the entry of a server that cannot say who it is differs from the one that a run is bound to.
type Change struct {
	Server   string   `json:"server"`
	Settings []string `json:"settings"`
	// From and To are the addresses, if those differ.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

func (c Change) String() string {
	text := fmt.Sprintf("server %s has a change in %s", c.Server, strings.Join(c.Settings, ", "))
	if c.From != c.To {
		text += fmt.Sprintf(", from %s to %s", c.From, c.To)
	}
	return text
}

// Compare gives nil if a name still stands for the server that a run is bound to.
// Its error is for a server with another identity, which nobody can confirm.
func Compare(name string, bound, now engine.Binding) (*Change, error) {
	if bound.Identity != now.Identity {
		return nil, fmt.Errorf("this run is bound to %q, but server %s is now %q; connect to the right one and try again", bound.Identity, name, now.Identity)
	}
	if !SameAddress(bound, now) {
		// The address salts every digest, so they cannot tell what else has changed.
		return &Change{Server: name, Settings: []string{movedBy(now)}, From: bound.Address, To: now.Address}, nil
	}
	if changed := changedSettings(bound, now); len(changed) > 0 {
		return &Change{Server: name, Settings: changed}, nil
	}
	return nil, nil
}

// movedBy names the settings that make up a server's address.
func movedBy(now engine.Binding) string {
	if now.Settings["command"] != "" {
		return "command or args"
	}
	return "url"
}

// passwordArgument finds what the first release left unmasked in the addresses that it stored.
var passwordArgument = regexp.MustCompile(`(?i)( -[\w-]*passw(?:or)?d )(?:"(?:[^"\\]|\\.)*"|[^\s-]\S*)`)

// SameAddress reports whether two servers are at one address, however it is spelt.
func SameAddress(a, b engine.Binding) bool {
	canonical := func(address string) string {
		return config.CanonicalURL(passwordArgument.ReplaceAllString(address, "${1}***"))
	}
	return a.Address == b.Address || canonical(a.Address) == canonical(b.Address) || sameCommandLine(a, b)
}

// SameServer fails if a name no longer stands for the server that a run is bound to.
func SameServer(name string, bound, now engine.Binding) error {
	change, err := Compare(name, bound, now)
	if change != nil {
		return fmt.Errorf("%s, and this run is bound to what it was before; %s", change, ConfirmAdvice)
	}
	return err
}
