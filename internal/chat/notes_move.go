package chat

import "nmcp/internal/memory"

// Move keeps a server's notes with it when it is renamed.
func (n *Notes) Move(from, to string) error {
	_, err := withMemory(n, func(store *memory.Store) (struct{}, error) { return struct{}{}, store.Move(from, to) })
	return err
}
