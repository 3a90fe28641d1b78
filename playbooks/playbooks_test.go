package playbooks_test

import (
	"strings"
	"testing"

	"nmcp/internal/app"
	"nmcp/internal/playtest"
	"nmcp/internal/view"
)

// TestPlaybooks runs every case with every seed. With -short it runs each playbook's first case, once.
func TestPlaybooks(t *testing.T) {
	a := app.New(app.Options{Home: t.TempDir(), Warn: func(text string) { t.Error(text) }})
	t.Cleanup(a.Close)
	playbooks, err := a.Library.Playbooks(t.Context())
	if err != nil || len(playbooks) == 0 {
		t.Fatalf("there are %d playbooks: %v", len(playbooks), err)
	}
	for _, playbook := range playbooks {
		t.Run(playbook.Name, func(t *testing.T) {
			t.Parallel()
			cases, err := a.Tests.TestCases([]string{playbook.Name})
			if err != nil {
				t.Fatal(err)
			}
			if testing.Short() {
				cases = cases[:1]
				cases[0].Seeds = 1
			}
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					run(t, a, c)
				})
			}
		})
	}
}

func run(t *testing.T, a *app.App, c playtest.TestCase) {
	result, err := a.Tests.RunTest(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	checkWording(t, result.Checks)
	if !result.Passed {
		var text strings.Builder
		view.TestResult(view.NewPrinter(&text), result)
		t.Error(text.String())
	}
}
