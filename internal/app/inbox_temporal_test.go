package app_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"nmcp/internal/app"
	"nmcp/internal/backend/temporal"
	"nmcp/internal/config"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

func TestAnotherLaptopSeesWhatWaitsOnTemporal(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	link := fmt.Sprintf("temporal: {address: %q}\n", testserver.StartTemporal(t, 4000))
	machine := func(more string) *app.App {
		home := t.TempDir()
		check(os.WriteFile(filepath.Join(home, "config.yaml"), []byte(link+more), 0o600))
		a := app.New(app.Options{Home: home, Temporal: temporal.Connect})
		t.Cleanup(a.Close)
		return a
	}
	worker := machine(fmt.Sprintf("mcpServers: {hvac: {url: %q}}", testserver.Start(t, config.HTTP, testserver.Options{}).Config.URL))
	ctx, stop := context.WithCancel(t.Context())
	news := make(chan error, 2)
	go func() { news <- worker.Work(ctx, func(app.Post) { news <- nil }) }()
	check(<-news)
	defer func() { stop(); check(<-news) }()

	const plan = "steps: [{call: set_setpoint, with: {zone: a, value: 72}}]"
	laptop := machine("")
	id, err := laptop.Prepare(ctx, app.Target{Source: &steps.Source{Name: "plan.yaml", Text: plan}})
	check(err)
	_, err = laptop.Drive(ctx, id, app.Driving{})
	check(err)

	// Temporal's list of workflows may lag.
	other := machine("")
	for limit := time.Now().Add(time.Minute); ; time.Sleep(time.Second) {
		waiting, err := other.Inbox()
		if check(err); slices.Equal(waiting, []string{id}) {
			break
		} else if time.Now().After(limit) {
			t.Fatalf("the inbox has %v, want %s", waiting, id)
		}
	}
	assistant, err := other.Assistant(nil)
	check(err)
	defer assistant.Close()
	if faults, err := assistant.Diagnose(ctx, "steps: [{call: set_setpoint}]"); err != nil || !faults.Invalid() {
		t.Errorf("a call with no arguments gives %v, %v", faults, err)
	}
}
