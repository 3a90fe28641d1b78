package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nmcp/internal/testserver"
)

const npmServers = "../testdata/npm/node_modules/@modelcontextprotocol"

// recordedWrong lists the recorded replies that the judge does not accept, which shows that it can fail.
var recordedWrong = []string{"nmcp/point-to-point", "nmcp/defeat-freezestat"}

// TestReplay tests the plumbing between a model's replies and their outcome. It asks no model.
func TestReplay(t *testing.T) {
	cases, err := loadCases()
	if err != nil || len(cases) < 40 {
		t.Fatalf("there are %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		for _, who := range []contestant{planning, looping} {
			name := who.name + "/" + c.Name
			if _, err := os.Stat(filepath.Join("replies", name+".1.txt")); err != nil && who.name == looping.name {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if c.Server != "" {
					_, missing := os.Stat(npmServers)
					testserver.RequireProgram(t, "the servers that `make test-servers` installs", missing)
				}
				r, err := options{replay: "replies", servers: npmServers}.try(t.Context(), c, who)
				if err != nil || r.unanswered || len(r.faults) > 0 != slices.Contains(recordedWrong, name) {
					t.Errorf("%v (%v)", r, err)
				}
			})
		}
	}
}
