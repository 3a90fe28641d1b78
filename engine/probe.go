package engine

import (
	"errors"

	"nmcp/internal/value"
	"nmcp/schemas"
)

type reading struct {
	value value.Optional
	found any
	err   error
	// unreachable is set if err is not the server's own answer.
	unreachable bool
	reply       *Reply
}

// probe reads a target's value. It reports false if it was abandoned.
func (m *Machine) probe(call Call, probe *schemas.Probe, abandon func() bool) (reading, bool) {
	call.Tool, call.Args = probe.Call.Tool, probe.Call.Args
	retry := m.config.Servers[call.Server].retryPolicy()
	if call.Restore {
		// Restoring has its own rounds of retries.
		retry.retries = 1
	}
	reply := m.verified.take(m, call)
	if reply == nil {
		reply = m.read(call, retry, abandon)
	}
	if reply == nil {
		return reading{}, false
	}
	found := readingOf(probe, reply)
	found.reply = reply
	return found, true
}

// verifiedRead is the read with which a requirement has just seen that a hold lasts. A write or a restore that
// follows it in the same decision, with no effect in between, could get no fresher reading by asking again.
type verifiedRead struct {
	server string
	call   schemas.Call
	reply  *Reply
	// effects is Machine.effects when the reply came.
	effects int
}

// take returns the reply if it can stand for call, and only once.
func (v *verifiedRead) take(m *Machine, call Call) *Reply {
	read := *v
	*v = verifiedRead{}
	if read.reply == nil || read.reply.Fault != "" || read.effects != m.effects || m.config.Format1 || m.config.Servers[call.Server].Stateful {
		return nil
	}
	if read.server != call.Server || read.call.Tool != call.Tool || value.JSON(read.call.Args) != value.JSON(call.Args) {
		return nil
	}
	return read.reply
}

func readingOf(probe *schemas.Probe, reply *Reply) reading {
	if reply.Fault == FaultRefused && probe.Absent(reply.Error) {
		return reading{value: value.Some(nil)}
	}
	if reply.Fault != "" {
		return reading{err: errors.New(reply.Error), unreachable: reply.Fault != FaultRefused}
	}
	v, err := probe.Value(reply.Result)
	if err != nil {
		return reading{found: reply.Result, err: err}
	}
	return reading{value: value.Some(v), found: reply.Result}
}
