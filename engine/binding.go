package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"nmcp/internal/value"
)

// Binding says which server a name stood for.
type Binding struct {
	Identity string `json:"identity"`
	// Address and Settings tell apart servers that cannot say who they are.
	Address string `json:"address,omitempty"`
	// Settings has a digest of each setting of the server's entry, by name. The first release stored none.
	Settings map[string]string `json:"settings,omitempty"`
	// Stateful is set if the server may keep something from one call to the next, for as long as a session lasts.
	Stateful bool `json:"stateful,omitempty"`
	// Timeout is the entry's, if it has one. It says nothing of which server this is.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// CallTimeout is how long a call on the server may take, unless its step says otherwise.
func (b Binding) CallTimeout() time.Duration { return cmp.Or(b.Timeout, defaultTimeout) }

// retryPolicy is that of a call on the server whose step sets nothing.
func (b Binding) retryPolicy() retryPolicy {
	retry := defaultRetryPolicy
	retry.timeout = b.CallTimeout()
	return retry
}

// digest covers what grants and held targets are bound to, and more if it is given.
// It leaves out Settings, so that both outlast a new password that a person has confirmed.
func (b Binding) digest(more ...any) string {
	return value.Digest(append([]any{Binding{Identity: b.Identity, Address: b.Address}}, more...)...)
}

// ChangedSettings names the settings that have been changed, added or removed since b was made.
func (b Binding) ChangedSettings(now Binding) []string {
	if len(b.Settings) == 0 || maps.Equal(b.Settings, now.Settings) {
		return nil
	}
	both := maps.Clone(b.Settings)
	maps.Copy(both, now.Settings)
	maps.DeleteFunc(both, func(name, _ string) bool { return b.Settings[name] == now.Settings[name] })
	return slices.Sorted(maps.Keys(both))
}
