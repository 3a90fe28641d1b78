package equipment

import (
	"sync"
	"time"
)

// cache keeps what is costly to ask for. Its zero value is empty.
type cache[K comparable, V any] struct {
	entries sync.Map
}

type cacheEntry[V any] struct {
	mu       sync.Mutex
	value    V
	loadedAt time.Time
}

// get loads a value unless one is younger than maxAge. Callers with one key wait for one load, and no error is kept.
func (c *cache[K, V]) get(key K, maxAge time.Duration, load func() (V, error)) (V, error) {
	stored, _ := c.entries.LoadOrStore(key, &cacheEntry[V]{})
	entry := stored.(*cacheEntry[V])
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if time.Since(entry.loadedAt) < maxAge {
		return entry.value, nil
	}
	loaded, err := load()
	if err == nil {
		// The monotonic clock stops while a laptop sleeps.
		entry.value, entry.loadedAt = loaded, time.Now().Round(0)
	}
	return loaded, err
}

func (c *cache[K, V]) forget(key K) { c.entries.Delete(key) }
