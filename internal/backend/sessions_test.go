package backend_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/testserver"
)

var sessionTests = map[string]func(*site){
	"at-once":     givesEachRunASession,
	"failed":      endsTheSessionOfAFailedRun,
	"rejected":    endsTheSessionOfARejectedRun,
	"resumed":     keepsTheSessionAcrossHalts,
	"two-workers": keepsToOneWorker,
	"worker-gone": asksOnceItsWorkerHasGone,
}

func TestSessionsOnTemporal(t *testing.T) {
	t.Parallel()
	runOnSites(t, sessionTests, newStatefulSite)
}

// newStatefulSite has one worker, with a stdio server that may keep state.
func newStatefulSite(t *testing.T, temporal, namespace string) *site {
	hvac := testserver.Start(t, config.Stdio, testserver.Options{})
	link := fmt.Sprintf("temporal: {address: %q, namespace: %s}\n", temporal, namespace)
	entry := strings.Replace(hvac.Entry(), "{", `{"profile": "profile.yaml", `, 1)
	laptop := newMachine(t, link)
	s := &site{workerConfig: link + "mcpServers: {hvac: " + entry + "}\n"}
	s.fixture = &fixture{T: t, Backend: laptop.Records.Selected(), app: laptop, hvac: hvac, zone: "a"}
	home := newHome(t, s.workerConfig)
	profile := strings.Replace(testserver.Profile, "stateless: true", "", 1)
	s.must(os.WriteFile(filepath.Join(home, "profile.yaml"), []byte(profile), 0o600))
	s.startWorker(home)
	s.awaitServing()
	return s
}

// addWorker uses the same home, since a run is bound to the folder in which its server starts.
func (s *site) addWorker() {
	s.startWorker(s.worker.home)
	s.awaitServing()
}

// sessionsOf lists the sessions in which a zone was read or written.
func (s *site) sessionsOf(zone string) (sessions []string) {
	for _, message := range s.hvac.Received("tools/call") {
		if message.Args["zone"] == zone && !slices.Contains(sessions, message.Session()) {
			sessions = append(sessions, message.Session())
		}
	}
	return sessions
}

// onlySession is the session of a zone's writes, which must all be in one.
func (s *site) onlySession(zone string) string {
	s.Helper()
	var sessions []string
	for _, message := range s.hvac.Received("tools/call") {
		if message.Tool == "set_setpoint" && message.Args["zone"] == zone {
			sessions = append(sessions, message.Session())
		}
	}
	if len(slices.Compact(slices.Clone(sessions))) != 1 {
		s.Fatalf("zone %s was written in the sessions %v", zone, sessions)
	}
	return sessions[0]
}

// writes is a plan's steps that set the zone so many times, with the step between after each but the last.
func writes(zone string, times int, between string) string {
	var all []string
	for i := range times {
		all = append(all, fmt.Sprintf("  - {call: set_setpoint, with: {zone: %s, value: %d}}\n", zone, 71+i))
	}
	return "steps:\n" + strings.Join(all, between)
}

const question = "  - {ask: Shall it go on}\n"

func (s *site) answer(id string) {
	s.Helper()
	_, err := s.app.Runs.Answer(s.Context(), id, "", "yes")
	s.must(err)
}

func givesEachRunASession(s *site) {
	reply := make(chan struct{})
	s.hvac.Fail("set_setpoint", testserver.Fault{Until: reply})
	first, second := s.store(writes("a", 2, "")), s.store(writes("b", 2, ""))
	s.drive(first, backend.DriveOptions{Yes: true, Detach: true}, engine.Running)
	s.hvac.Await("set_setpoint", 1)
	s.drive(second, backend.DriveOptions{Yes: true}, engine.Done)
	close(reply)
	s.eventually("the first run is done", func() bool { return s.load(first).State.Status == engine.Done })
	if slices.Contains(s.sessionsOf("b"), s.onlySession("a")) {
		s.Error("two runs shared a session")
	}
	s.onlySession("b")
}

func endsTheSessionOfAFailedRun(s *site) {
	s.hvac.Fail("set_setpoint", testserver.Fault{}, testserver.Fault{Skip: true,
		Reply: `{"jsonrpc": "2.0", "id": $ID, "result": {"content": [], "isError": true}}`})
	s.drive(s.store(writes("a", 2, "")), backend.DriveOptions{Yes: true}, engine.Failed)
	process, err := os.FindProcess(s.hvac.Children()[0].PID)
	s.must(err)
	s.eventually("the server's process ends", func() bool { return process.Signal(syscall.Signal(0)) != nil })
	s.drive(s.store(writes("b", 1, "")), backend.DriveOptions{Yes: true}, engine.Done)
	if slices.Contains(s.sessionsOf("b"), s.onlySession("a")) {
		s.Error("the next run got the session of the one that failed")
	}
}

func endsTheSessionOfARejectedRun(s *site) {
	id := s.store(writes("a", 2, question))
	s.drive(id, backend.DriveOptions{Yes: true}, engine.AwaitingAnswer)
	process, err := os.FindProcess(s.hvac.Children()[0].PID)
	s.must(err)
	s.answer(id)
	s.drive(id, backend.DriveOptions{}, engine.AwaitingApproval)
	s.must(process.Signal(syscall.Signal(0)))
	_, err = s.app.Runs.Reject(s.Context(), id, "not now")
	s.must(err)
	s.eventually("the server's process ends", func() bool { return process.Signal(syscall.Signal(0)) != nil })
}

// driveAcrossHalts resumes a run as soon as it has halted, again and again.
func (s *site) driveAcrossHalts(halts int) {
	var plan strings.Builder
	plan.WriteString("steps:\n")
	for i := range halts + 1 {
		if i > 0 {
			fmt.Fprintf(&plan, "  - {ask: Go on to %d}\n", 71+i)
		}
		fmt.Fprintf(&plan, "  - {call: set_setpoint, with: {zone: a, value: %d}}\n", 71+i)
	}
	id := s.store(plan.String())
	for range halts {
		s.drive(id, backend.DriveOptions{Yes: true}, engine.AwaitingAnswer)
		s.answer(id)
	}
	s.drive(id, backend.DriveOptions{Yes: true}, engine.Done)
	s.onlySession("a")
}

func keepsTheSessionAcrossHalts(s *site) { s.driveAcrossHalts(3) }

func keepsToOneWorker(s *site) {
	s.addWorker()
	s.driveAcrossHalts(5)
}

func asksOnceItsWorkerHasGone(s *site) {
	id := s.store(writes("a", 2, question))
	s.drive(id, backend.DriveOptions{Yes: true}, engine.AwaitingAnswer)
	s.stopWorker()
	s.addWorker()
	s.answer(id)
	run := s.drive(id, backend.DriveOptions{Yes: true}, engine.AwaitingAnswer)
	if asked := run.State.Questions(); len(asked) != 1 || asked[0].Server != "hvac" {
		s.Fatalf("the run asks %v", asked)
	}
	s.wantWritten("71")
	_, err := s.app.Runs.Answer(s.Context(), id, "", "go-on")
	s.must(err)
	s.drive(id, backend.DriveOptions{Yes: true}, engine.Done)
	s.wantWritten("71", "72")
}
