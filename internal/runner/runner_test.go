package runner_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/runner"
	"nmcp/internal/testserver"
)

const (
	twoWrites = `
steps:
  - {id: a, call: set_setpoint, with: {zone: a, value: 72}}
  - {id: b, call: set_setpoint, with: {zone: b, value: 65}}
`
	holdThenWrite = `
steps:
  - id: block
    steps:
      - {id: a, call: set_setpoint, with: {zone: a, value: 90}, temporary: true}
      - {id: look, call: get_setpoint, with: {zone: a}}
  - {id: b, call: set_setpoint, with: {zone: b, value: 65}}
`
	holdForADay = `
steps:
  - {id: a, call: set_setpoint, with: {zone: a, value: 90}, temporary: true}
  - {id: pause, wait: 24h}
`
)

// onceWaiting runs do when holdForADay has begun its wait.
func (f *fixture) onceWaiting(do func()) {
	f.onEvent = func(event engine.Event) {
		if event.Kind == engine.KindBegan && event.Step == "pause" {
			do()
		}
	}
}

// neverWithdraw sends each call that the driver starts. Otherwise the connection
// might hear of the stop in time, and hide a write that should not have been started.
func (f *fixture) neverWithdraw() {
	send := f.call
	f.call = func(ctx context.Context, call *engine.Call, _ <-chan struct{}) engine.Reply {
		return send(ctx, call, nil)
	}
}

// useVirtualTime gives the run a clock that moves only when it is told to.
func (f *fixture) useVirtualTime() {
	now := time.Now()
	f.clock = runner.Clock{
		Now: func() time.Time { return now },
		Skip: func(to time.Time) error {
			now = to
			return nil
		},
	}
}

func TestEachWriteIsInTheLogBeforeItIsSent(t *testing.T) {
	// On virtual time the driver puts some commits off, which must never include a write's.
	for _, clock := range []string{"real", "virtual"} {
		t.Run(clock, func(t *testing.T) {
			f := newFixture(t, holdThenWrite)
			if clock == "virtual" {
				f.useVirtualTime()
			}
			f.onWrite = func() {
				stored := f.log.stored()
				recorded := count(stored, engine.KindIntended) + count(stored, engine.KindRestoring)
				received := len(f.server.Calls("set_setpoint"))
				if recorded < received {
					t.Errorf("write %d arrived with %d in the log", received, recorded)
				}
			}
			f.drive(t.Context(), nil)
			f.wantWrites("a=90 a=70 b=65")
			f.wantStatus(engine.Done)
			f.wantReserved(0)
		})
	}
}

func TestAWriteIsNotSentIfItsIntentCannotBeCommitted(t *testing.T) {
	f := newFixture(t, twoWrites)
	f.neverWithdraw()
	f.log.failFrom(engine.KindIntended)
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("")
	if count(f.observed, engine.KindIntended) > 0 {
		t.Error("an event was reported that is not in the log")
	}

	f.log.beforeCommit = nil
	f.drive(t.Context(), nil)
	f.wantWrites("a=72 b=65")
}

func TestOneFailedCommitStopsTheRunAndLosesNoEvent(t *testing.T) {
	f := newFixture(t, twoWrites)
	f.neverWithdraw()
	f.log.beforeCommit = func(batch []engine.Event) error {
		if count(batch, engine.KindIntended) == 0 {
			return nil
		}
		f.log.beforeCommit = nil
		return errDiskFull
	}
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("")
	if count(f.log.stored(), engine.KindIntended) != 1 {
		t.Error("the failed batch was not committed later")
	}
	if f.log.state().LeftBehind() {
		t.Error("the log does not say that the write was never sent")
	}
}

func TestAWriteIsNotRepeatedIfItsOutcomeCannotBeCommitted(t *testing.T) {
	f := newFixture(t, twoWrites)
	f.log.failFrom(engine.KindResolved)
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("a=72")

	f.log.beforeCommit = nil
	f.drive(t.Context(), nil)
	f.wantWrites("a=72 b=65")
	f.wantStatus(engine.Done)
}

func TestAHoldIsRestoredThoughTheLogFails(t *testing.T) {
	for _, kind := range []engine.Kind{engine.KindResolved, engine.KindRestoring, engine.KindReleased} {
		t.Run("from "+string(kind), func(t *testing.T) {
			f := newFixture(t, holdThenWrite)
			f.log.failFrom(kind)
			f.drive(t.Context(), errDiskFull)
			f.wantWrites("a=90 a=70")
			// The log still shows a hold, so no other run may have the target.
			f.wantReserved(1)

			f.log.beforeCommit = nil
			f.config.Mode = engine.ModeRestore
			// Virtual time skips the pauses between reads of a write that is in doubt.
			f.useVirtualTime()
			f.drive(t.Context(), nil)
			f.wantWrites("a=90 a=70")
		})
	}
}

func TestAWriteIsNotSentIfItsTargetCannotBeReserved(t *testing.T) {
	for name, plan := range map[string]string{"permanent": twoWrites, "temporary": holdThenWrite} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, plan)
			f.log.reserveErr = errors.New("another run holds the target")
			f.drive(t.Context(), nil)
			f.wantWrites("")
			f.wantStatus(engine.Failed)
		})
	}
}

func TestTheRunStopsIfATargetCannotBeFreed(t *testing.T) {
	f := newFixture(t, holdThenWrite)
	f.log.freeErr = errDiskFull
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("a=90 a=70")
}

func TestNewsThatComesWithTheIntentStopsTheWrite(t *testing.T) {
	for kind, status := range map[engine.Kind]engine.Status{
		engine.KindRejected:  engine.Rejected,
		engine.KindCancelled: engine.Cancelled,
	} {
		t.Run(string(kind), func(t *testing.T) {
			f := newFixture(t, twoWrites)
			f.log.beforeCommit = func(batch []engine.Event) error {
				if count(batch, engine.KindIntended) > 0 {
					f.log.appendFromElsewhere(kind)
				}
				return nil
			}
			f.neverWithdraw()
			f.drive(t.Context(), nil)
			f.wantWrites("")
			f.wantStatus(status)
		})
	}
}

func TestARejectionDoesNotStopARestore(t *testing.T) {
	f := newFixture(t, holdThenWrite)
	f.log.beforeCommit = func(batch []engine.Event) error {
		if count(batch, engine.KindRestoring) > 0 {
			f.log.appendFromElsewhere(engine.KindRejected)
		}
		return nil
	}
	f.drive(t.Context(), nil)
	f.wantWrites("a=90 a=70")
	f.wantStatus(engine.Rejected)
}

func TestARejectionWithdrawsAQueuedWrite(t *testing.T) {
	f := newFixture(t, twoWrites)
	send := f.call
	f.call = func(ctx context.Context, call *engine.Call, withdraw <-chan struct{}) engine.Reply {
		if call.Write {
			f.log.appendFromElsewhere(engine.KindRejected)
			select {
			case <-withdraw:
				return engine.Reply{Fault: engine.FaultUnsent, Error: "withdrawn"}
			case <-time.After(hangLimit):
			}
		}
		return send(ctx, call, withdraw)
	}
	f.drive(t.Context(), nil)
	f.wantWrites("")
	f.wantStatus(engine.Rejected)
}

func TestACancellationIsHeardDuringAWait(t *testing.T) {
	f := newFixture(t, holdForADay)
	f.onceWaiting(func() { f.log.appendFromElsewhere(engine.KindCancelled) })
	f.drive(t.Context(), nil)
	f.wantWrites("a=90 a=70")
	f.wantStatus(engine.Cancelled)
}

func TestAnInterruptRestoresBeforeDriveReturns(t *testing.T) {
	f := newFixture(t, holdForADay)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.onceWaiting(interrupt)
	f.drive(ctx, nil)
	f.wantWrites("a=90 a=70")
	f.wantStatus(engine.Interrupted)
}

func TestAnInterruptLetsAWriteInFlightFinish(t *testing.T) {
	f := newFixture(t, twoWrites)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.onWrite = interrupt
	send := f.call
	f.call = func(ctx context.Context, call *engine.Call, withdraw <-chan struct{}) engine.Reply {
		if call.Write {
			// The reply is held back until the driver has begun to stop.
			f.server.Fail(call.Tool, testserver.Fault{Until: withdraw})
		}
		reply := send(ctx, call, withdraw)
		if call.Write && reply.Fault != "" {
			t.Errorf("the write's reply was not awaited: %s", reply.Error)
		}
		return reply
	}
	f.drive(ctx, nil)
	f.wantWrites("a=72")
	f.wantStatus(engine.Interrupted)
}

func TestVirtualTimeSkipsAWait(t *testing.T) {
	f := newFixture(t, holdForADay)
	f.useVirtualTime()
	f.drive(t.Context(), nil)
	f.wantWrites("a=90 a=70")
	f.wantStatus(engine.Done)
}
