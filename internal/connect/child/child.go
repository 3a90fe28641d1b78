// Package child runs a stdio server so that it sees none of the user's
// secrets, gets none of the terminal's signals, and does not outlive nmcp.
package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// exitTimeout is how long a child gets to exit after EOF, and again after SIGTERM.
	exitTimeout = time.Second
	stderrKept  = 4 << 10
)

// inherited is all that a child sees of nmcp's own environment.
var inherited = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// Command says what to run.
type Command struct {
	Name   string
	Args   []string
	Dir    string
	Env    map[string]string
	Getenv func(string) (string, bool)
}

// Process is a running child. Reading and writing are its stdout and stdin.
type Process struct {
	stdin, stdout *os.File
	group         *group
	exited        chan struct{}
	exit          error // set before exited is closed
	stderr        tail
	stderrEnded   chan struct{}
}

// Start launches the command in a process group of its own.
func Start(command Command) (*Process, error) {
	cmd := exec.Command(command.program(), command.Args...)
	cmd.Dir, cmd.Env = command.Dir, command.environment()
	// Pipes of our own, since exec's would make Wait depend on grandchildren.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	cmd.Stdin = childIn
	cmd.Stdout = childOut
	cmd.Stderr = childErr
	p := &Process{stdin: stdin, stdout: stdout, exited: make(chan struct{}), stderrEnded: make(chan struct{})}
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		p.group, err = startGroup(cmd)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	go func() {
		defer close(p.stderrEnded)
		_, _ = io.Copy(&p.stderr, stderr)
	}()
	go func() {
		_ = cmd.Wait()
		p.exit = fmt.Errorf("the server's process ended (%v)", cmd.ProcessState)
		p.group.release()
		close(p.exited)
		// A grandchild that left the group may hold the pipes open.
		time.AfterFunc(exitTimeout, func() { closeAll(stdin, stdout, stderr) })
	}()
	return p, nil
}

// program looks the command up on the child's own PATH, if it is given one.
func (c Command) program() string {
	if filepath.Base(c.Name) != c.Name {
		return c.Name
	}
	for _, dir := range filepath.SplitList(c.Env["PATH"]) {
		if found, err := exec.LookPath(filepath.Join(dir, c.Name)); err == nil && filepath.IsAbs(found) {
			return found
		}
	}
	return c.Name
}

func (c Command) environment() []string {
	env := []string{} // nil would inherit everything
	for _, name := range inherited {
		if text, ok := c.Getenv(name); ok {
			env = append(env, name+"="+text)
		}
	}
	for name, text := range c.Env {
		env = append(env, name+"="+text)
	}
	return env
}

func (p *Process) Read(into []byte) (int, error) {
	n, err := p.stdout.Read(into)
	return n, p.explain(err, "the server closed its output")
}

func (p *Process) Write(data []byte) (int, error) {
	select {
	case <-p.exited:
		return 0, p.exit
	default:
	}
	n, err := p.stdin.Write(data)
	return n, p.explain(err, "the server closed its input")
}

// explain replaces the error of a pipe with how the process ended.
func (p *Process) explain(err error, otherwise string) error {
	switch {
	case err == nil:
		return nil
	case closesInTime(p.exited):
		return p.exit
	}
	return errors.New(otherwise)
}

// Stop ends the child and its group: by EOF, then SIGTERM, then SIGKILL.
func (p *Process) Stop() {
	go closeAll(p.stdin) // on Windows, Close waits for a blocked Write
	for _, insist := range []func(){p.group.terminate, p.group.kill} {
		if closesInTime(p.exited) {
			return
		}
		insist()
	}
	closesInTime(p.exited)
}

// StderrTail is the end of what a stopped child wrote to stderr.
func (p *Process) StderrTail() string {
	closesInTime(p.stderrEnded)
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	words := string(p.stderr.kept)
	if len(words) == stderrKept {
		_, words, _ = strings.Cut(words, "\n") // half a secret would not be masked
	}
	return words
}

type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-stderrKept):]
	return len(data), nil
}

// closesInTime reports whether done closes within exitTimeout.
func closesInTime(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(exitTimeout):
		return false
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
