package database

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// remedy says what to do about the errors that users can fix. It goes by
// SQLite's wording, since the driver's codes exist only in a cgo build.
func remedy(err error) string {
	switch message := err.Error(); {
	case errors.Is(err, syscall.ENOSPC), strings.Contains(message, "disk is full"), strings.Contains(message, "disk I/O error"):
		return "; free some disk space and try again: what was recorded is kept"
	case strings.Contains(message, "not a database"), strings.Contains(message, "malformed"):
		return "; restore it from a backup, or move it aside to start afresh"
	case strings.Contains(message, "database is locked"):
		return "; another program has kept it locked for 30 seconds"
	}
	return ""
}

// isUnwritable reports whether the disk may be full or read-only.
func isUnwritable(err error) bool {
	if _, isFileError := errors.AsType[*fs.PathError](err); isFileError {
		return true
	}
	return slices.ContainsFunc([]string{"disk is full", "disk I/O error", "readonly database", "unable to open database file"},
		func(words string) bool { return strings.Contains(err.Error(), words) })
}
