package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"nmcp/internal/testserver"
)

// onBothDrivers names the scripts that run on Temporal too. The
// others are about this machine's process or database, or start no run.
var onBothDrivers = []string{"ask-model", "audit", "changed-server", "changed-settings", "chat-gates", "ci", "drafts", "edits", "entry-timeout", "exact-values", "failed-step", "files-profile", "fleet", "memory-profile", "names-on-a-station", "profile-new",
	"forged-prompt", "grants", "holds-interrupted", "lost-replies", "main-job", "policy", "real-two-servers", "replaced-list", "report", "retest", "rollback", "rolled-back", "secrets", "serve-approval",
	"table-inputs", "terminal-approval", "waits"}

// workerKeys are the config's keys that only a worker has, as in docs/temporal.md.
var workerKeys = []string{"mcpServers", "policy"}

// workerVariables are those of a script's that its worker is given.
var workerVariables = []string{"PATH", "HVAC_TOKEN", "DOOR_CODE"}

// soonAsNew is so few events that nearly every run continues as new, and in the middle of its work.
const soonAsNew = 40

func TestScriptsOnTemporal(t *testing.T) {
	files, err := filepath.Glob("testdata/temporal/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range onBothDrivers {
		files = append(files, "testdata/script/"+name+".txtar")
	}
	var namespaces []string
	for _, file := range files {
		namespaces = append(namespaces, "script-"+strings.TrimSuffix(filepath.Base(file), ".txtar"))
	}
	address := testserver.StartTemporal(t, soonAsNew, namespaces...)
	commands := maps.Clone(scriptCommands)
	for _, name := range []string{"exits", "start", "terminal"} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			setConfig(ts, temporalSettings(ts), "temporal")
			keepWorker(ts)
			scriptCommands[name](ts, negated, args)
		}
	}
	commands["eventually"] = eventuallyCommand
	commands["workbench"] = workbenchCommand
	setUp := func(env *testscript.Env) error {
		err := setUpScript(env)
		if err != nil {
			return err
		}
		env.Setenv("TEMPORAL", address)
		env.Values[scriptKey{}].(*script).workerConfig = filepath.Join(env.WorkDir, "worker.yaml")
		return nil
	}
	testscript.Run(t, testscript.Params{Files: files, Cmds: commands, Setup: setUp, Condition: driverIs("temporal")})
}

// temporalSettings is all that a laptop knows of Temporal. Each script has a namespace of its own.
func temporalSettings(ts *testscript.TestScript) map[string]any {
	return map[string]any{
		"address":   ts.Getenv("TEMPORAL"),
		"namespace": filepath.Base(ts.Getenv("WORK")),
	}
}

func eventuallyCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "eventually TEXT PROGRAM ARG...")
	for limit := time.Now().Add(patience); ts.Exec(args[1], args[2:]...) != nil || !strings.Contains(ts.ReadFile("stdout"), args[0]); time.Sleep(time.Second) {
		if time.Now().After(limit) {
			ts.Fatalf("it never prints %q", args[0])
		}
	}
}

// keepWorker sees that a worker, with a home of its own, runs with its config and variables as they are now.
func keepWorker(ts *testscript.TestScript) {
	s := scriptOf(ts)
	_, err := os.Stat(s.workerConfig)
	if err != nil || ts.Getenv("OWN_WORKERS") != "" {
		return
	}
	link := temporalSettings(ts)
	link["site"] = "test"
	setInFile(ts, s.workerConfig, link, "temporal")

	variables := isolation(ts.MkAbs("worker-home"))
	for _, name := range workerVariables {
		if text := ts.Getenv(name); text != "" {
			variables = append(variables, name+"="+text)
		}
	}
	settings := ts.ReadFile(s.workerConfig) + strings.Join(variables, "\n")
	if s.workerSettings == settings {
		return
	}
	if worker := s.processes["worker"]; worker != nil {
		ts.Check(worker.Process.Signal(syscall.SIGTERM))
		_, err = worker.finish()
		ts.Check(err)
	}
	command := exec.Command("nmcp", "--config", s.workerConfig, "worker")
	command.Env = variables
	s.processes["worker"] = startProcess(s.t, command, false)
	s.workerSettings = settings
	_, err = s.processes["worker"].expect("Serving site")
	ts.Check(err)
}
