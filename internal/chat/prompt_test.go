package chat_test

import (
	"strings"
	"testing"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/building/sim"
	"nmcp/internal/servers"
)

func TestThePromptHasWhatARequestNeeds(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	for request, wanted := range map[string][]string{
		"which rooms were least comfortable?":                               {"comfort_band=2 (How far", "hunting_reversals=4 (", "worst: [{"},
		"set up trends on airflow, damper and discharge temp for every box": {"interval_minutes="},
		"test the reheat on AHU-1":                                          {"max_discharge_degF=120 (", "waive?: [string] ("},
		"make the isolation room on AHU-2 cooler": {
			"VAV_212 (Isolation room 212) on AHU-2", "VAV-112 (Server room 112) on AHU-1", "zone_temp[°F]~ ", "cooling_sp[°F]*~ ", "discharge_temp[°F] ",
			"lasts until it is rolled back", "set-point(equipment", "unread: [{", "every: 0s",
		},
	} {
		c, model := conversing(t, a, "Which?")
		say(t, c, request)
		holds(t, model.told(1), wanted...)
		holds(t, model.asked[0][0].Text, `answer a "why"`, ".Format(")
		if strings.Contains(model.told(1), "differential=1") {
			t.Errorf("%s: an unrelated playbook is whole", request)
		}
	}
}

func TestALookCanAskForAPlaybookWhole(t *testing.T) {
	t.Parallel()
	c, model := conversing(t, onSimulatedStation(t), yamlBlock("# look\n# use: thermostat-logic"), "Which?")
	say(t, c, "help")
	holds(t, model.told(2), "differential=1", "Looks left: 2")
}

func TestALargeSiteShowsTheRoomThatIsMeant(t *testing.T) {
	t.Parallel()
	a := onSimulatedStation(t)
	must(t, a.Simulator.Reset(sim.Scenario{Boxes: 96}, nil))
	c, model := conversing(t, a, "Which?")
	say(t, c, "how warm is the copy room on AHU-2?")
	holds(t, model.told(1), "(Copy room 209) on AHU-2", "more are left out")
}

const coldestLook = `# look
steps:
  - id: now
    use: read-points
    with: {roles: [zone_temp]}
  - id: past
    use: read-history
    with: {roles: [zone_temp]}
outputs:
  coldest: ${{ sortBy(steps.now.result.rows, .value)[0].value > 50 }}
  ever: ${{ sortBy(steps.past.result.rows, .min)[0].min > 50 }}
  unread: ${{ map(steps.now.result.unread, .equipment) }}`

func TestALookReadsRolesAndRanksNoDeadSensor(t *testing.T) {
	t.Parallel()
	simulated := onSimulatedStation(t)
	must(t, simulated.Simulator.Reset(sim.Scenario{Boxes: 4}, []string{"VAV-102/ZN-T:open-sensor"}))
	exports := app.New(app.Options{Home: t.TempDir(), Selection: servers.Selection{Exports: engine.Exports{Path: "../../examples/trends.csv"}}})
	t.Cleanup(exports.Close)
	for a, unread := range map[*app.App]string{simulated: `"unread":["VAV-102"]`, exports: `"unread":[]`} {
		c, model := conversing(t, a, yamlBlock(coldestLook), "It is VAV-101.")
		say(t, c, "which room is coldest?")
		holds(t, model.told(2), `"coldest":true`, `"ever":true`, unread)
	}
}
