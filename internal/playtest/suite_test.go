package playtest_test

import (
	"testing"

	"nmcp/internal/playtest"
	"nmcp/steps"
)

func TestACaseChoosesTheOlderSpellings(t *testing.T) {
	file := playtest.File{Name: "a.test.yaml", Data: []byte("cases: [{name: usual}, {name: older, older_spellings: true}]")}
	cases, err := playtest.Parse(file, &steps.Plan{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if cases[0].Scenario.OlderSpellings || !cases[1].Scenario.OlderSpellings {
		t.Errorf("the buildings are %+v and %+v", cases[0].Scenario, cases[1].Scenario)
	}
}
