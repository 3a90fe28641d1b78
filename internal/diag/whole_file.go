package diag

import "fmt"

// WholeFile is an error that has no one place in a file.
func WholeFile(file, code, hint, format string, args ...any) List {
	return List{{File: file, Line: 1, Column: 1, Code: code, Severity: Error, Message: fmt.Sprintf(format, args...), Hint: hint}}
}
