package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrDriven is matched by the error for a run that another process is driving.
var ErrDriven = errors.New("is being driven by another process")

// claimTimeout is how long Claim waits for the lock. It is long enough for a
// process that holds it only to read the run or to record a decision.
const claimTimeout = 300 * time.Millisecond

// Claim is the right to drive a run. It is a lock of the operating system, so
// it ends with its process, however that dies.
type Claim struct {
	lock *flock.Flock
	// turn keeps a driver and the watcher apart. The watcher takes only this, so its run does not count as driven.
	turn *flock.Flock
}

func (s *Store) lockPath(id string) string { return filepath.Join(s.dir, "locks", id) }

// Claim takes the right to drive a run, or says who has it. It waits for a restore by the watcher.
func (s *Store) Claim(id string) (*Claim, error) {
	ctx, cancel := context.WithTimeout(context.Background(), claimTimeout)
	defer cancel()
	lock := flock.New(s.lockPath(id))
	holder := lock.Path() + ".holder"
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		who, _ := os.ReadFile(holder)
		return nil, fmt.Errorf("run %s %w%s; wait for it, or stop it with `nmcp cancel %[1]s`", id, ErrDriven, who)
	}
	if err != nil {
		return nil, s.db.Explain(err)
	}
	// The note only improves a message, so a full disk must not keep a restore from starting.
	_ = os.WriteFile(holder, fmt.Appendf(nil, " (pid %d, since %s)", os.Getpid(), time.Now().Format(time.DateTime+" MST")), 0o600)
	turn := s.turn(id)
	_ = turn.Lock() // If its file cannot be made, as on a read-only disk, no watcher has it either.
	return &Claim{lock: lock, turn: turn}, nil
}

func (s *Store) turn(id string) *flock.Flock { return flock.New(s.lockPath(id) + ".turn") }

// claimTurn takes the right to restore a run that nobody drives.
func (s *Store) claimTurn(id string) (release func(), err error) {
	turn := s.turn(id)
	release = func() { _ = turn.Close() }
	taken, err := turn.TryLock()
	if err != nil {
		// With no file for the turn, only the whole claim keeps others out.
		claim, err := s.Claim(id)
		if err != nil {
			return nil, err
		}
		return claim.Release, nil
	}
	if !taken || s.Driven(id) {
		release()
		return nil, fmt.Errorf("run %s %w", id, ErrDriven)
	}
	return release, nil
}

// WatchLock is the lock of the watcher that keeps trying to restore a run with the settings that key stands for.
func (s *Store) WatchLock(id, key string) *flock.Flock {
	return flock.New(s.lockPath(id) + ".watch-" + key)
}

// Release gives the claim up.
func (c *Claim) Release() {
	_ = os.Remove(c.lock.Path() + ".holder")
	_ = c.turn.Close()
	_ = c.lock.Close()
}

// Driven reports whether a live process has claimed the run.
func (s *Store) Driven(id string) bool {
	lock := flock.New(s.lockPath(id))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
