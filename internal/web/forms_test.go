package web

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"nmcp/engine"
	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

func TestAPlaybookTakesAnUploadedTable(t *testing.T) {
	b, server := withThermostat(t, "playbooks: playbooks\n")
	b.write("playbooks/schedule.yaml", testdata(t, "schedule.yaml"))
	tb := openTab(b)
	tb.open("/playbooks/schedule")
	tb.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{b.write("bad.csv", "Zone;Setpoint\nlobby;warm\n")}))
	tb.click("Run")
	tb.sees("warm")
	tb.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{b.write("zones.csv", "Second floor\n\nZone;Setpoint\nlobby;68\nlab;69,5\n")}))
	tb.fill(`[name="`+fieldPrefix+`offset"]`, "1")
	tb.click("Run")
	tb.click("Approve all")
	tb.status("done")
	if got := value.JSON([]any{server.Setpoint("lobby"), server.Setpoint("lab")}); got != "[69,70.5]" {
		t.Errorf("the setpoints are %s", got)
	}
}

func TestAToolCalledFromItsFormPassesTheGate(t *testing.T) {
	b, server := withThermostat(t, "")
	const address = "/tool?server=hvac&name=set_setpoint"
	b.post(address, fieldPrefix+"zone", "lab", fieldPrefix+"value", "warm").want(http.StatusBadRequest, "value")
	b.post(address, "json", "[1]").want(http.StatusBadRequest, "JSON object")
	id := b.post(address, fieldPrefix+"zone", "lab", "json", `{"value": 66}`).run()
	b.await(id, engine.AwaitingApproval)
	if calls := server.Calls("set_setpoint"); len(calls) > 0 {
		t.Fatalf("unapproved, the server got %v", calls)
	}
	_, _, err := b.terminal.Runs.Approve(b.t.Context(), id, "command", engine.Choice{All: true})
	must(t, err)
	b.post("/runs/" + id + "/resume").next()
	b.await(id, engine.Done)
	if got := value.JSON(server.Setpoint("lab")); got != "66" {
		t.Errorf("the setpoint is %s", got)
	}
}

func TestAQuestionIsAnsweredAndADoubtSettled(t *testing.T) {
	b, server := withThermostat(t, "")
	tb := openTab(b)
	b.runInTerminal(testdata(t, "hold.yaml"), false)
	tb.click("Approve")
	tb.sees("Is warm air coming")
	tb.click("Yes")
	tb.status("done")

	sent := len(server.Calls("set_setpoint"))
	server.Fail("set_setpoint", testserver.Fault{Skip: true, Drop: true})
	b.runInTerminal(testdata(t, "setpoints.yaml"), true)
	tb.open("/inbox")
	tb.click("It was applied")
	tb.status("interrupted")
	tb.click("Resume")
	// The terminal's --yes ended with its command, so the second zone waits for a person.
	tb.status("awaiting approval")
	tb.click("Approve")
	tb.status("done")
	if more := len(server.Calls("set_setpoint")) - sent; more != 2 {
		t.Errorf("two zones took %d writes", more)
	}
}
