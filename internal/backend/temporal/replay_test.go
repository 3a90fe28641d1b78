package temporal

import (
	"compress/gzip"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"nmcp/engine"
	"nmcp/steps"
)

// replay gives what kept the workflow from repeating a history, and what kept its machine from repeating its decisions.
func replay(t *testing.T, path string, edit *strings.Replacer) (workflowErr, machineErr error) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := os.Open(path)
	must(err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(err)
	history, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
	must(err)
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DataConverter: packing, DisableDeadlockDetection: true})
	must(err)
	compileEdited := func(pinned *engine.Pinned, catalog []byte) (*steps.Plan, error) {
		edited := *pinned
		edited.Source.Text = edit.Replace(pinned.Source.Text)
		return compile(&edited, catalog)
	}
	(&workflows{compile: compileEdited, diverged: func(err error) { machineErr = err }}).register(replayer)
	workflowErr = replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history)
	return workflowErr, machineErr
}

// The histories are what `temporal workflow show -o json` gave, gzipped. Workers will meet
// their like after an upgrade, so add to them, and never record them again.
func TestRecordedHistoriesReplay(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json.gz")
	if len(paths) == 0 {
		t.Fatal("there is no history")
	}
	for _, path := range paths {
		if err := errors.Join(replay(t, path, strings.NewReplacer())); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAMachineThatDecidesOtherwiseLeavesItsWorkflowSound(t *testing.T) {
	workflowErr, machineErr := replay(t, "testdata/cancelled-hold-1.json.gz", strings.NewReplacer("value: 100", "value: 99"))
	if workflowErr != nil || !errors.Is(machineErr, errDiverged) {
		t.Errorf("the workflow says %v, and its machine %v", workflowErr, machineErr)
	}
}
