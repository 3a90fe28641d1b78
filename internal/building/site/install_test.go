package site_test

import (
	"testing"

	"nmcp/internal/building"
)

// The tests use the language as the program has it, with the functions for stations.
func TestMain(m *testing.M) {
	building.Install()
	m.Run()
}
