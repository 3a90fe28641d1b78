// Package files reads users' files within limits, and writes them whole.
package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/yamldoc"
)

// ReadUpTo reads no more of a file than shows that it is over the limit.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	return data, invalid.Wrap(err)
}

// ReadYAML reads a file that may be as large as a YAML document.
func ReadYAML(path string) ([]byte, error) {
	data, err := ReadUpTo(path, yamldoc.MaxSize)
	if len(data) > yamldoc.MaxSize {
		return nil, diag.WholeFile(path, "too-large", "loop over an input rather than repeating steps", "the file is larger than the limit of 4 MiB")
	}
	return data, err
}

// Replace writes a file whole or not at all.
func Replace(path string, data []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(mode), file.Close())
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// IsFolder reports whether there is a folder at path.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
