package connect

import (
	"context"
	"fmt"
	"slices"
	"sync"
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

func TestGuardsThatFillAServerLetAnOrdinaryCallThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1, 0)
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		var guards sync.WaitGroup
		for range 3 {
			guards.Go(func() {
				for q.enter(ctx, priorityGuard) == nil {
					time.Sleep(time.Second)
					q.leave()
					if ctx.Err() != nil {
						return
					}
				}
			})
		}
		synctest.Wait()
		began := time.Now()
		if err := q.enter(ctx, priorityOrdinary); err != nil || time.Since(began) != longestStarved {
			t.Errorf("it waited %s on the test's clock, and got %v", time.Since(began), err)
		}
		q.leave()
		stop()
		guards.Wait()
	})
}
