package runs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

const manyWrites = `steps:
  - for_each: 1..%d
    parallel: %d
    steps:
      - id: set
        call: set
        with:
          key: ${{ item }}
          value: 1
`

// writingApp has a server whose tool set does nothing.
func writingApp(b *testing.B) *app.App {
	set := testserver.Tool{Name: "set", Run: func(*testserver.Message) any { return map[string]any{"ok": true} }}
	server := testserver.Start(b, config.HTTP, testserver.Options{Stateless: true, Tools: []testserver.Tool{set}})
	home := b.TempDir()
	settings := fmt.Sprintf("mcpServers: {test: {url: %q, maxInFlight: 16}}", server.Config.URL)
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600); err != nil {
		b.Fatal(err)
	}
	a := app.New(app.Options{Home: home})
	b.Cleanup(a.Close)
	return a
}

func writeMany(b *testing.B, a *app.App, writes, parallel int) string {
	id, err := a.Plans.Prepare(b.Context(), runs.Target{Source: &steps.Source{Name: "plan", Text: fmt.Sprintf(manyWrites, writes, parallel)}})
	if err != nil {
		b.Fatal(err)
	}
	if run, err := a.Runs.Drive(b.Context(), id, backend.DriveOptions{Yes: true}); err != nil || run.Status != engine.Done {
		b.Fatal(run, err)
	}
	return id
}

// These are the jobs of `make bench` in one process, for the profiler.
func BenchmarkWrites(b *testing.B) {
	for _, parallel := range []int{1, 16} {
		b.Run(fmt.Sprint("parallel=", parallel), func(b *testing.B) { writeMany(b, writingApp(b), b.N, parallel) })
	}
}

func BenchmarkShow(b *testing.B) {
	a := writingApp(b)
	id := writeMany(b, a, 10_000, 16)
	for b.Loop() {
		if _, err := a.Records.Show(b.Context(), id); err != nil {
			b.Fatal(err)
		}
	}
}
