package testserver

import (
	"os"
	"testing"
)

// RequireProgram is for a test of the full tier, which needs a program besides Go.
// missing is the error from looking for it. With -short the test is skipped.
// A missing program skips it too, except in CI, where that is a failure.
func RequireProgram(t testing.TB, name string, missing error) {
	t.Helper()
	switch {
	case testing.Short():
		t.Skipf("`make test-all` runs this, with %s", name)
	case missing == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("this needs %s: %v", name, missing)
	default:
		t.Skipf("this needs %s: %v", name, missing)
	}
}
