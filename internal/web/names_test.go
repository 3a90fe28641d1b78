package web

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"

	"nmcp/engine"
	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

func inputNamed(name string) string { return fmt.Sprintf("[name='%s%s']", fieldPrefix, name) }

func (tb tab) holds(input, want string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf("$(%q).value === %q", inputNamed(input), want))
}

func (tb tab) faultAt(input, text string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf(`$(%q).closest("[data-field]").querySelector(".faults").innerText.includes(%q)`, inputNamed(input), text))
}

func (tb tab) openList(input string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf(`($("[data-field='%s%s'] .picker summary").click(), true)`, fieldPrefix, input))
}

func (tb tab) pickOption(input, name string) {
	tb.t.Helper()
	option := fmt.Sprintf(`[data-field='%s%s'] .options [value='%s']`, fieldPrefix, input, name)
	tb.until(fmt.Sprintf(`$(%q) && !$(".picker.htmx-request")`, option))
	tb.until(fmt.Sprintf(`($(%q).click(), true)`, option))
}

func (tb tab) back() { tb.until(`(history.back(), true)`) }

func TestAFormOpensFilledInAndShowsAFaultAtItsField(t *testing.T) {
	b := startBench(t, true, "")
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 4}, nil))
	tb := openTab(b)
	tb.open("/playbooks/set-point?equipment=VAV-1022&role=cooling_sp")
	tb.holds("role", "cooling_sp")
	tb.fill(inputNamed("value"), "warm")
	tb.click("Run")
	tb.faultAt("value", "number")
	tb.fill(inputNamed("value"), "73")
	tb.click("Run")
	tb.faultAt("equipment", `did you mean "VAV-102"?`)
	tb.inspect("form-fault")
	tb.openList("equipment")
	tb.pickOption("equipment", "VAV-102")
	tb.holds("equipment", "VAV-102")
	tb.openList("role")
	tb.sees("Occupied heating setpoint")
	if eval[bool](tb, `Boolean($(".options [value=duct_static_sp]"))`) {
		t.Error("a box is offered an air handler's role")
	}
	tb.inspect("form-roles")
	tb.click("Run")
	tb.status("awaiting approval")
	tb.back()
	tb.holds("equipment", "VAV-102")
	tb.holds("value", "73")

	b.post("/playbooks/set-point", fieldPrefix+"value", "73").want(http.StatusBadRequest, `data-fault-of="in.equipment"`).lacks("-i equipment")
}

func TestEquipmentIsPickedFromHundreds(t *testing.T) {
	b := startBench(t, true, "")
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 500}, nil))
	// The first look at the site discovers it.
	b.post("/playbooks/vav-airflow/options?input=ahu").want(http.StatusOK, "AHU-1").lacks("VAV-101")
	tb := openTab(b)
	tb.open("/playbooks/vav-airflow")
	tb.fill(inputNamed("equipment"), "vav 105\r")
	tb.openList("equipment")
	tb.until(`all(".options input").length === 500 && $(".options :checked").value === "VAV-105"`)
	tb.inspect("form-list")
	tb.fill(".picker [type=search]", "vav 106"+kb.Enter)
	tb.until(`all(".options label:not([hidden])").length < 20`)
	tb.pickOption("equipment", "VAV-106")
	tb.holds("equipment", "VAV-105, VAV-106")
}

func TestEachUploadHasItsOwnSheet(t *testing.T) {
	b := startBench(t, true, "")
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 2}, nil))
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Points": {{"Equipment", "Point"}, {"VAV-101", "ZN-T"}}, "Old points": {{"Equipment", "Point"}, {"VAV-101", "GONE"}},
		"Boxes": {{"Tag", "Max flow"}, {"VAV-101", 900}},
	} {
		_, err := book.NewSheet(sheet)
		must(t, err)
		for i, row := range rows {
			must(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
	}
	path := filepath.Join(b.home, "job.xlsx")
	must(t, book.SaveAs(path))

	tb := openTab(b)
	tb.open("/playbooks/point-list-check")
	tb.do(chromedp.SetUploadFiles(chromedp.CSS(inputNamed("points")), []string{path}))
	tb.do(chromedp.SetUploadFiles(chromedp.CSS(inputNamed("schedule")), []string{path}))
	tb.click("Run")
	tb.faultAt("points", "say which with “Sheet”")
	tb.faultAt("schedule", "say which with “Sheet”")
	tb.inspect("form-sheets")
	tb.fill("[name='sheet.points']", "Points")
	tb.fill("[name='sheet.schedule']", "Boxes")
	tb.click("Run")
	tb.sees("job.xlsx Points", "job.xlsx Boxes")
	tb.back()
	tb.until(`$("[name='sheet.schedule']").value === "Boxes" && $("[name='in.points']").files.length === 1`)
}

func TestAPlaybookRunsOnTheServerThatIsPicked(t *testing.T) {
	east, west := testserver.Start(t, config.HTTP, testserver.Options{}), testserver.Start(t, config.HTTP, testserver.Options{})
	const server = "  %s: {url: %q, profile: thermostat.yaml}\n"
	b := startBench(t, false, "playbooks: playbooks\nmcpServers:\n"+fmt.Sprintf(server, "east", east.Config.URL)+fmt.Sprintf(server, "west", west.Config.URL))
	b.write("playbooks/warm.yaml", "version: 1\nsteps:\n  - call: set_setpoint\n    with: {zone: lab, value: 66}\n")
	b.get("/playbooks/warm?server=west").want(http.StatusOK, `value="west" selected`)
	b.post("/playbooks/warm").want(http.StatusBadRequest, `data-fault-of="server"`).lacks("--server")
	b.post("/playbooks/warm", "server", "north").want(http.StatusBadRequest, `data-fault-of="server"`)
	id := b.post("/playbooks/warm", "server", "west").run()
	b.await(id, engine.AwaitingApproval)
	b.approveAll(id)
	b.await(id, engine.Done)
	if len(east.Calls("set_setpoint")) > 0 || value.JSON(west.Setpoint("lab")) != "66" {
		t.Error("the write did not go to west alone")
	}
}

func TestAReadingIsQueriedCorrectedAndSkipped(t *testing.T) {
	b := startBench(t, true, "")
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 2}, nil))
	tb := openTab(b)
	tb.open("/playbooks/point-to-point?technician=The+tester&instruments=A+meter&calibrated=2020-01-01&calibration_days=36500&equipment=vav101&roles=zone_temp&roles=airflow")
	tb.click("Run")
	const answer = "[name=answer][inputmode=decimal]"
	tb.fill(answer, "740")
	tb.click("±")
	tb.click("Answer")
	tb.sees("-740 °F is outside the plausible range")
	tb.inspect("reading-queried")
	tb.click("Record -740 °F")
	tb.sees("You answered", "in cfm?")
	tb.inspect("reading-next")
	tb.click("Correct it")
	tb.sees("in °F?")
	tb.until(`!document.body.innerText.includes("in cfm?")`)
	tb.fill(answer, "72.4 F")
	tb.click("Answer")
	tb.sees("72.4 °F", "in cfm?")
	tb.click("Skip")
	tb.status("done")
	tb.sees("skipped the airflow")
}
