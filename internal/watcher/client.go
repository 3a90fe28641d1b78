// Package watcher restores what a process leaves held when it dies or gives up.
//
// A process that drives runs starts one watcher, a detached copy of the program,
// and tells it through a pipe which runs hold something. The pipe closes however
// that process ends, and the watcher then restores the runs that are left.
package watcher

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Command is the program's only argument when it is started as a watcher.
const Command = "__watch"

// Settings is the first message. It lets the watcher see what the driver saw.
type Settings struct {
	ConfigFile, EnvFile, Home string
	// ConfigText is the config as the driver read it, in case the file changes or goes.
	ConfigText []byte
	// Variables holds the secrets that were typed where there is no keyring.
	Variables map[string]string
}

// message tells of one run.
type message struct {
	ID    string
	State runState
}

type runState string

const (
	driven   runState = "driven"
	restored runState = "restored"
	leftHeld runState = "left"
)

// Client is the driver's side. It is safe for concurrent use.
type Client struct {
	Settings func() Settings
	Warn     func(string)

	mu sync.Mutex
	// watched holds the runs that are being driven here, and hold something.
	watched map[string]bool
	process *process
	// resting dismisses a watcher that has had nothing to watch for restAfter.
	resting *time.Timer
}

// process is a watcher that is listening.
type process struct {
	command *exec.Cmd
	pipe    io.WriteCloser
	ended   chan struct{}
	// working is set once it has been left a run to restore.
	working bool
}

// Watch has the run restored if this process dies.
func (c *Client) Watch(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched[id] && c.process != nil {
		return
	}
	if c.watched == nil {
		c.watched = map[string]bool{}
	}
	c.watched[id] = true
	c.send(message{id, driven})
}

// restAfter lets one watcher serve a loop whose holds follow each other.
const restAfter = time.Second

// Rest ends the watch over a run that goes on, and holds nothing for now.
func (c *Client) Rest(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.watched[id] || c.process == nil {
		return
	}
	delete(c.watched, id)
	c.send(message{id, restored})
	if c.resting != nil {
		c.resting.Stop()
	}
	c.resting = time.AfterFunc(restAfter, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.dismissIfIdle()
	})
}

// Leave ends the watch over a run, or hands it to the watcher if it still holds something.
func (c *Client) Leave(id string, held bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.watched, id)
	switch {
	case held:
		c.send(message{id, leftHeld})
	case c.process != nil:
		c.send(message{id, restored})
	}
	c.dismissIfIdle()
}

// HandOver has the watcher restore runs that other processes have abandoned.
func (c *Client) HandOver(ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		c.send(message{id, leftHeld})
	}
	c.dismissIfIdle()
}

func (c *Client) dismissIfIdle() {
	if len(c.watched) == 0 && c.process != nil {
		c.process.dismiss()
		c.process = nil
	}
}

// send starts a watcher if none is listening. A run goes on without one, since it can still restore by itself.
func (c *Client) send(m message) {
	if c.process != nil && c.process.send(m) == nil {
		return
	}
	err := c.start()
	if err == nil {
		err = c.process.send(m)
	}
	if err != nil {
		c.Warn(fmt.Sprintf("the watcher cannot be started, so after a crash only `nmcp resume` restores what is held: %v", err))
	}
}

func (c *Client) start() error {
	c.process = nil
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// Its output goes nowhere, so that it keeps none of the caller's streams open.
	p := &process{command: exec.Command(program, Command), ended: make(chan struct{})}
	p.command.Args[0] = os.Args[0]
	detach(p.command)
	p.pipe, err = p.command.StdinPipe()
	if err != nil {
		return err
	}
	if err := p.command.Start(); err != nil {
		return err
	}
	go c.await(p)
	if err := p.send(c.Settings()); err != nil {
		return err
	}
	for id := range c.watched {
		if err := p.send(message{id, driven}); err != nil {
			return err
		}
	}
	c.process = p
	return nil
}

// restartAfter keeps a watcher that cannot run from being started without a pause.
const restartAfter = time.Second

// await replaces a watcher that dies while it is needed.
func (c *Client) await(p *process) {
	_ = p.command.Wait() // How it ended makes no difference.
	close(p.ended)
	time.Sleep(restartAfter)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process == p {
		_ = c.start() // The next hold tries again, and warns.
	}
}

func (p *process) send(v any) error {
	if m, isMessage := v.(message); isMessage && m.State == leftHeld {
		p.working = true
	}
	return json.NewEncoder(p.pipe).Encode(v)
}

// dismiss lets the watcher finish its work, or ends it at once if it has none.
func (p *process) dismiss() {
	if p.working {
		p.pipe.Close()
		return
	}
	_ = p.command.Process.Kill() // It may have ended already.
	<-p.ended
}
