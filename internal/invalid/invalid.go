// Package invalid marks the errors that the user has to fix before trying
// again: a faulty plan, input, config or command line. They exit with code 2.
package invalid

import (
	"errors"
	"fmt"

	"nmcp/internal/diag"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Wrap marks an error. It gives nil for nil.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Errorf makes a marked error.
func Errorf(format string, args ...any) error { return Wrap(fmt.Errorf(format, args...)) }

// Is reports whether an error is marked, or is a list of diagnostics.
func Is(err error) bool {
	_, isMarked := errors.AsType[marked](err)
	_, isDiagnosed := errors.AsType[diag.List](err)
	return isMarked || isDiagnosed
}
