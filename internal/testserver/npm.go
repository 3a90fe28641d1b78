package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// NPM returns the entry script of a real server that testdata/npm pins, such
// as "server-filesystem", to be run with node. It calls RequireProgram.
func NPM(t testing.TB, name string) string {
	t.Helper()
	script := filepath.Join(moduleRoot(), "testdata", "npm", "node_modules", "@modelcontextprotocol", name, "dist", "index.js")
	_, err := exec.LookPath("node")
	if err == nil {
		_, err = os.Stat(script)
	}
	RequireProgram(t, "Node and the "+name+" that `make test-servers` installs", err)
	return script
}

// started is the package's folder, taken before any test changes the current one.
var started, _ = os.Getwd()

func moduleRoot() string {
	dir := started
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
