package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardInput drops the keys that wait in a console.
func discardInput(console *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(console.Fd())) // Only a console has any.
}
