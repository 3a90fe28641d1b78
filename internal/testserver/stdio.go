package testserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// The child is the test binary again, and only a relay between its standard
// streams and the server, which stays in the test's process with its records.
const relayVariable = "NMCP_TESTSERVER_RELAY"

// strayLife ends a stubborn process that a failed test left behind.
const strayLife = 2 * time.Minute

// Child is how the process of a stdio server behaves.
type Child struct {
	Banner     string // printed on stdout at the start, as it is
	Flood      int    // bytes printed on stderr at the start
	DeafAfter  int    // if not 0, it stops reading after so many messages
	Stubborn   bool   // it ignores EOF and SIGTERM
	Grandchild bool   // it starts a stubborn process of its own
}

// Process is a child, as it described itself.
type Process struct {
	PID, Grandchild int
	Env             []string
}

type relay struct {
	Child
	Address string // empty in a grandchild
}

var hooked bool

// Main must be the first call in TestMain of a package that uses stdio. In a
// process that was started as a stdio server, it does not return.
func Main() {
	hooked = true
	var r relay
	if json.Unmarshal([]byte(os.Getenv(relayVariable)), &r) != nil {
		return
	}
	if r.Stubborn {
		signal.Ignore(syscall.SIGTERM)
	}
	if r.Address != "" {
		if err := r.run(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	if r.Stubborn {
		time.Sleep(strayLife)
	}
	os.Exit(0)
}

func (r relay) run() error {
	fmt.Print(r.Banner)
	_, _ = os.Stderr.Write(bytes.Repeat([]byte("."), r.Flood))
	self := Process{PID: os.Getpid(), Env: os.Environ()}
	if r.Grandchild {
		grandchild := exec.Command(os.Args[0])
		grandchild.Env = []string{relayVariable + "=" + string(encode(relay{Child: Child{Stubborn: true}}))}
		grandchild.Stdout, grandchild.Stderr = os.Stdout, os.Stderr
		if err := grandchild.Start(); err != nil {
			return err
		}
		self.Grandchild = grandchild.Process.Pid
	}
	server, err := net.Dial("tcp", r.Address)
	if err != nil {
		return err
	}
	fmt.Fprintf(server, "%s\n", encode(self))
	go func() {
		input := bufio.NewReader(os.Stdin)
		for n := 0; r.DeafAfter == 0 || n < r.DeafAfter; n++ {
			line, err := input.ReadBytes('\n')
			if err != nil {
				_ = server.(*net.TCPConn).CloseWrite()
				return
			}
			_, _ = server.Write(line)
		}
	}()
	_, _ = io.Copy(os.Stdout, server)
	return nil
}

func (s *Server) listenForChildren() {
	s.t.Helper()
	if !hooked {
		s.t.Fatal("a stdio test server needs testserver.Main() at the start of TestMain")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = listener.Close() })
	s.Config.Command, err = os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	s.Config.Env = map[string]string{
		relayVariable: string(encode(relay{Child: s.options.Child, Address: listener.Addr().String()})),
		"GORACE":      "atexit_sleep_ms=0",
	}
	go func() {
		for {
			child, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serveChild(child)
		}
	}()
}

func (s *Server) serveChild(child net.Conn) {
	opened := s.open(func(data []byte) { _, _ = child.Write(append(data, '\n')) }, func() { _ = child.Close() })
	defer opened.drop()
	input := bufio.NewReader(child)
	var process Process
	if line, err := input.ReadBytes('\n'); err != nil || json.Unmarshal(line, &process) != nil {
		return
	}
	s.mu.Lock()
	s.children = append(s.children, process)
	s.mu.Unlock()
	for {
		line, err := input.ReadBytes('\n')
		if err != nil {
			return
		}
		go s.answer(s.receive(s.life, line, nil, opened))
	}
}

// Children returns the processes that have been started, in order.
func (s *Server) Children() []Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Process(nil), s.children...)
}
