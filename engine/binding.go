package engine

import "nmcp/internal/value"

// Binding says which server a name stood for.
type Binding struct {
	Identity string `json:"identity"`
	// Address tells apart servers that cannot say who they are.
	Address string `json:"address,omitempty"`
	// Stateful is set if the server may keep something from one call to the next, for as long as a session lasts.
	Stateful bool `json:"stateful,omitempty"`
}

// digest covers what grants and held targets are bound to, and more if it is given.
func (b Binding) digest(more ...any) string {
	return value.Digest(append([]any{Binding{Identity: b.Identity, Address: b.Address}}, more...)...)
}
