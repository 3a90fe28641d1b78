package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// patience turns a test that would hang into one that fails.
const patience = 2 * time.Minute

// screen collects what a process prints.
type screen struct {
	mu      sync.Mutex
	raw     []byte
	changed chan struct{}
}

func (s *screen) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw = append(s.raw, b...)
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return len(b), nil
}

// text is all that has been printed, without colours, cursor movements and carriage returns.
func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.ReplaceAll(ansi.Strip(string(s.raw)), "\r", "")
}

// process is a program that runs beside the test, and is killed when the test ends.
type process struct {
	*exec.Cmd
	// screen has standard output and standard error.
	screen screen
	// keys is the terminal, if it has one.
	keys *os.File
	// matched is how much of the screen expect has passed.
	matched int
	ended   chan struct{}
}

func startProcess(t testing.TB, command *exec.Cmd, onTerminal bool) *process {
	t.Helper()
	p := &process{Cmd: command, screen: screen{changed: make(chan struct{}, 1)}, ended: make(chan struct{})}
	var err error
	if onTerminal {
		p.keys, err = pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 120})
	} else {
		command.Stdout, command.Stderr, command.WaitDelay = &p.screen, &p.screen, time.Second
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		if onTerminal {
			defer p.keys.Close()
			_, _ = io.Copy(&p.screen, p.keys) // It ends with an error once the process has gone.
		}
		_ = command.Wait() // The exit code is read from ProcessState.
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill() // It has usually ended.
		<-p.ended
		for _, variable := range command.Env {
			if home, isHome := strings.CutPrefix(variable, "NMCP_HOME="); isHome {
				killWatchers(home)
			}
		}
	})
	return p
}

// expect waits for a pattern after the last match, and returns its groups.
func (p *process) expect(pattern string) ([]string, error) {
	wanted, limit := regexp.MustCompile("(?m)"+pattern), time.After(patience)
	for over := false; ; {
		all := p.screen.text()
		rest := all[min(p.matched, len(all)):]
		if at := wanted.FindStringIndex(rest); at != nil {
			p.matched += at[1]
			return wanted.FindStringSubmatch(rest), nil
		}
		if over {
			return nil, fmt.Errorf("no new match for %#q in:\n%s", pattern, all)
		}
		select {
		case <-p.screen.changed:
		case <-p.ended:
			over = true
		case <-limit:
			over = true
		}
	}
}

// finish waits for the exit code, which is -1 after a kill.
func (p *process) finish() (int, error) {
	select {
	case <-p.ended:
		return p.ProcessState.ExitCode(), nil
	case <-time.After(patience):
		return 0, fmt.Errorf("it is still running, and has printed:\n%s", p.screen.text())
	}
}

func startCommand(onTerminal bool) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		needArgs(ts, negated, args, 2, "start|terminal NAME PROGRAM ARG...")
		// A script's variables can be listed only by a program that it runs.
		ts.Check(ts.Exec("env", "-0"))
		command := exec.Command(args[1], args[2:]...)
		command.Dir, command.Env = ts.MkAbs("."), strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00")
		s := scriptOf(ts)
		s.processes[args[0]] = startProcess(s.t, command, onTerminal)
		ts.Setenv(args[0]+"_PID", fmt.Sprint(command.Process.Pid))
	}
}

func processOf(ts *testscript.TestScript, name string) *process {
	p := scriptOf(ts).processes[name]
	if p == nil {
		ts.Fatalf("no process %q was started", name)
	}
	return p
}

func expectCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "expect NAME PATTERN [VARIABLE...]")
	p := processOf(ts, args[0])
	groups, err := p.expect(args[1])
	ts.Check(err)
	for i, variable := range args[2:] {
		ts.Setenv(variable, groups[i+1])
	}
	fmt.Fprint(ts.Stdout(), p.screen.text())
	notePlanID(ts, p.screen.text())
}

func typeCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "type NAME LINE|^C|^D|^Q|^S|^Z")
	keys, control := map[string]string{"^C": "\x03", "^D": "\x04", "^Q": "\x11", "^S": "\x13", "^Z": "\x1a"}[args[1]]
	if !control {
		keys = args[1] + "\r"
	}
	_, err := processOf(ts, args[0]).keys.WriteString(keys)
	ts.Check(err)
}

func signalCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "signal NAME INT|TERM|HUP|QUIT|KILL")
	signal := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "QUIT": syscall.SIGQUIT, "KILL": os.Kill}[args[1]]
	ts.Check(processOf(ts, args[0]).Process.Signal(signal))
}

func finishCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "finish NAME CODE|any")
	p := processOf(ts, args[0])
	code, err := p.finish()
	ts.Check(err)
	fmt.Fprint(ts.Stdout(), p.screen.text())
	checkEnding(ts, code, args[1], p.screen.text())
}
