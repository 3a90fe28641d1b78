package runs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

func TestARollbackAndARetestAreBoundBeforeTheyStart(t *testing.T) {
	server := testserver.Start(t, config.HTTP, testserver.Options{})
	home := t.TempDir()
	open := func(tenant string) *app.App {
		path := filepath.Join(home, "nmcp.yaml")
		text := fmt.Sprintf("mcpServers:\n  hvac: {url: %q, headers: {X-Tenant: %s}}\n", server.Config.URL, tenant)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		a := app.New(app.Options{Home: home, ConfigFile: path})
		t.Cleanup(a.Close)
		return a
	}
	staging := open("staging")
	plan := `steps:
  - call: set_setpoint
    with: {zone: a, value: 71}
    undo: {call: set_setpoint, with: {zone: a, value: 70}}
  - check: 1 > 2
`
	id, err := staging.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan.yaml", Text: plan}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := staging.Runs.Drive(t.Context(), id, backend.DriveOptions{Yes: true}); err != nil {
		t.Fatal(err)
	}
	retest, err := staging.Plans.PrepareRetest(t.Context(), id, nil, runs.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	rollback, _, err := staging.Runs.PrepareRollback(t.Context(), id, runs.RollbackOptions{})
	if err != nil {
		t.Fatal(err)
	}

	production := open("production")
	for _, draft := range []string{retest, rollback.ID} {
		if _, err := production.Plans.Prepare(t.Context(), runs.Target{ID: draft}); err != nil {
			t.Fatal(err)
		}
		run, err := production.Runs.Drive(t.Context(), draft, backend.DriveOptions{Yes: true})
		if err == nil || !strings.Contains(err.Error(), "X-Tenant") || run.Status != engine.Draft {
			t.Errorf("with another header, %s is %s, with the error %v", run.Name, run.Status, err)
		}
	}
	if _, _, err := production.Runs.PrepareRollback(t.Context(), id, runs.RollbackOptions{}); err == nil {
		t.Error("a rollback was made with another header")
	}
}
