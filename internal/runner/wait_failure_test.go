package runner_test

import (
	"testing"
	"time"
)

func TestALogThatCannotBeReadEndsAWait(t *testing.T) {
	f := newFixture(t, holdForADay)
	f.onceWaiting(func() { f.log.newsErr = errDiskFull })
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("a=90 a=70")
}

func TestAClockThatCannotSkipEndsAWait(t *testing.T) {
	f := newFixture(t, holdForADay)
	f.clock.Skip = func(time.Time) error { return errDiskFull }
	f.drive(t.Context(), errDiskFull)
	f.wantWrites("a=90 a=70")
}
