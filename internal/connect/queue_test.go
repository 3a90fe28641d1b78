package connect

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in a synctest bubble is virtual, so the times are exact.
func TestQueue(t *testing.T) {
	for name, test := range map[string]struct {
		maxInFlight int
		maxRate     float64
		want        []string
	}{
		"one at a time": {1, 0, []string{"a 0s", "restore 1s", "guard 2s", "b 3s"}},
		"rate":          {0, 4, []string{"a 0s", "restore 250ms", "guard 500ms", "b 750ms"}},
		"both":          {2, 4, []string{"a 0s", "restore 250ms", "guard 1s", "b 1.25s"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q, began, starts := newQueue(test.maxInFlight, test.maxRate), time.Now(), make(chan string, 5)
				withdrawn, withdraw := context.WithCancel(t.Context())
				for _, call := range []string{"a", "withdrawn", "b", "guard", "restore"} {
					ctx := t.Context()
					if call == "withdrawn" {
						ctx = withdrawn
					}
					go func() {
						if q.enter(ctx, Request{Urgent: call == "restore", Guard: call == "guard"}.priority()) == nil {
							starts <- fmt.Sprint(call, " ", time.Since(began))
							time.AfterFunc(time.Second, q.leave)
						}
					}()
					synctest.Wait()
				}
				withdraw()
				if got := []string{<-starts, <-starts, <-starts, <-starts}; !slices.Equal(got, test.want) {
					t.Errorf("started %q, want %q", got, test.want)
				}
			})
		})
	}
}
