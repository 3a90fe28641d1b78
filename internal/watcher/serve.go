package watcher

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	// The attempts on a run start firstPause apart, and then twice as far each time, up to LongestPause.
	firstPause = time.Second
	// LongestPause is the most time between the starts of two attempts, unless the first is still going.
	LongestPause = 25 * time.Second
	// lifetime is how long the watcher keeps trying.
	lifetime = 24 * time.Hour
	// pollInterval is how often it looks between attempts whether it is still needed.
	pollInterval = 250 * time.Millisecond
)

// ErrDriven is an attempt that was not made, because another process has the run.
var ErrDriven = errors.New("the run is being driven")

// Run is a run that was left holding something.
type Run interface {
	// Held reports whether the database is still there, and says that the run may hold something.
	Held() bool
	// Restore makes one attempt. It returns nil once nothing is held.
	Restore(ctx context.Context) error
	// Adopt reports whether this watcher is to keep trying. It is not if another one does so with the same settings.
	Adopt() bool
	Close()
}

// Serve is the watcher's side. It returns once the driver has closed the pipe and nothing is left to restore.
// After ctx has ended, a run gets one attempt only.
func Serve(ctx context.Context, pipe io.Reader, open func(settings Settings, id string) Run) error {
	decoder := json.NewDecoder(pipe)
	var settings Settings
	if err := decoder.Decode(&settings); err != nil {
		return err
	}
	var restoring sync.WaitGroup
	defer restoring.Wait()
	restore := func(id string) {
		restoring.Go(func() { keepTrying(ctx, open(settings, id)) })
	}
	states := map[string]runState{}
	for {
		var m message
		if err := decoder.Decode(&m); err != nil {
			break
		}
		states[m.ID] = m.State
		if m.State == leftHeld {
			restore(m.ID)
		}
	}
	for id, state := range states {
		if state == driven {
			restore(id)
		}
	}
	return nil
}

func keepTrying(ctx context.Context, run Run) {
	defer run.Close()
	deadline, pause := time.Now().Add(lifetime), firstPause
	var next time.Time
	for run.Held() && time.Now().Before(deadline) {
		if now := time.Now(); !now.Before(next) {
			err := attempt(context.WithoutCancel(ctx), run)
			if !errors.Is(err, ErrDriven) {
				if err == nil || !run.Adopt() {
					return
				}
				next, pause = now.Add(pause), min(2*pause, LongestPause)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

// attempt stops waiting for a silent server once the run holds nothing or its database has gone.
func attempt(ctx context.Context, run Run) error {
	var looking sync.WaitGroup
	defer looking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	looking.Go(func() {
		defer cancel()
		for run.Held() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollInterval):
			}
		}
	})
	return run.Restore(ctx)
}
