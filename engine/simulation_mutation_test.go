package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nmcp/internal/value"
)

func TestSimulationCatchesIntentCommittedAfterSend(t *testing.T) {
	for seed := range 200 {
		s := play(setup{generated: validPlans.Example(seed), seed: uint64(seed), sendFirst: true})
		if slices.ContainsFunc(s.violations, func(v string) bool { return strings.HasPrefix(v, "repeated write") }) {
			return
		}
	}
	t.Fatal("no repeated write was reported of a driver that sends before it commits")
}

func TestSimulationCatchesDigestWithoutArguments(t *testing.T) {
	if testing.Short() {
		t.Skip("`make test-all` runs this, which compiles the engine again")
	}
	const line, broken = "t.Args = exact\n", "t.Args = nil\n"
	original, err := filepath.Abs("../approvals/grant.go")
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(original)
	if err != nil || strings.Count(string(source), line) != 1 {
		t.Fatalf("the patch no longer applies: %s should have %q once (%v)", original, line, err)
	}
	patched, overlay := filepath.Join(t.TempDir(), "grant.go"), filepath.Join(t.TempDir(), "overlay.json")
	for file, text := range map[string]string{
		patched: strings.Replace(string(source), line, broken, 1),
		overlay: value.JSON(map[string]any{"Replace": map[string]string{original: patched}}),
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-count=1", ".",
		"-run", "^TestSimulation$", "-schedules", "10000", "-rapid.shrinktime", "0s").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "unapproved write: ") {
		t.Fatalf("no unapproved write was reported (%v):\n%s", err, output)
	}
}
