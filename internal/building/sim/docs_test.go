package sim_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"nmcp/internal/building/sim"
)

func TestTheManualListsEveryFaultAndPoint(t *testing.T) {
	data, err := os.ReadFile("../../../docs/simulator.md")
	if err != nil {
		t.Fatal(err)
	}
	var wanted []string
	for _, kind := range sim.FaultKinds() {
		usual := ""
		if kind.Value != "" {
			usual = fmt.Sprint(kind.Default)
		}
		wanted = append(wanted, fmt.Sprintf("| `%s` | %s | %s | %s |", kind.Usage(), usual, strings.Join(kind.On, ", "), kind.Description))
	}
	for _, row := range open(t, t.TempDir()).call("bql.query", "query", "select displayName from control:ControlPoint")["rows"].([]any) {
		wanted = append(wanted, fmt.Sprintf("`%s`", row.(map[string]any)["displayName"]))
	}
	for _, text := range wanted {
		if !strings.Contains(string(data), text) {
			t.Errorf("docs/simulator.md lacks %s", text)
		}
	}
	for _, example := range regexp.MustCompile(`--fault (\S+:\S+)`).FindAllStringSubmatch(string(data), -1) {
		faulty(t, example[1])
	}
}
