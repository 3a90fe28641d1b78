package watcher

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// stuckRun is held until mended, and notes when it was tried.
type stuckRun struct {
	mended   time.Time
	attempts []time.Time
}

func (r *stuckRun) Held() bool  { return true }
func (r *stuckRun) Adopt() bool { return true }
func (r *stuckRun) Close()      {}

func (r *stuckRun) Restore(context.Context) error {
	r.attempts = append(r.attempts, time.Now())
	if time.Now().Before(r.mended) {
		return errors.New("the server is away")
	}
	return nil
}

func TestItBacksOffForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		run := &stuckRun{mended: start.Add(48 * time.Hour)}
		keepTrying(t.Context(), run)
		for i, at := range run.attempts[1:] {
			if gap := at.Sub(run.attempts[i]); gap < time.Second || gap > 30*time.Second {
				t.Fatalf("attempt %d came %v after the one before", i+2, gap)
			}
		}
		if took := time.Since(start); took != 24*time.Hour {
			t.Errorf("it gave up after %v", took)
		}
	})
}

func TestItRestoresWhatWasLeftOrStillDriven(t *testing.T) {
	pipe := strings.NewReader(`{}
		{"ID": "a", "State": "driven"} {"ID": "a", "State": "restored"}
		{"ID": "b", "State": "driven"} {"ID": "b", "State": "left"}
		{"ID": "c", "State": "driven"} {"ID": "d", "Sta`)
	opened := make(chan string, 4)
	err := Serve(t.Context(), pipe, func(_ Settings, id string) Run {
		opened <- id
		return &stuckRun{}
	})
	close(opened)
	var ids []string
	for id := range opened {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	if err != nil || !slices.Equal(ids, []string{"b", "c"}) {
		t.Errorf("it restored %v, with the error %v", ids, err)
	}
}
