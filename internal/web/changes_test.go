package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

var offline = testserver.Fault{Skip: true,
	Reply: `{"jsonrpc":"2.0","id":$ID,"result":{"isError":true,"content":[{"type":"text","text":"the controller is offline"}]}}`}

// holdOnPage starts a run that holds the lab at 80 and stays for an answer.
func (b *bench) holdOnPage() string {
	b.t.Helper()
	id := b.post("/plans", "plan", testdata(b.t, "hold.yaml")).run()
	b.post("/runs/" + id + "/start").next()
	b.await(id, engine.AwaitingApproval)
	b.approveAll(id)
	eventually(b.t, func() string { return "the question" }, func() bool { return len(b.show(id).Questions) > 0 })
	return id
}

func TestCancelSaysThatItIsRestoringAndThenWhatItReleased(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.holdOnPage()
	tb := openTab(b)
	tb.open("/runs/" + id)
	undo := make(chan struct{})
	server.Fail("set_setpoint", testserver.Fault{Until: undo})
	eval[bool](tb, "window.confirm = () => true")
	tb.click("Cancel")
	tb.status("cancelling")
	tb.sees("Cancelling: restoring 1 temporary write")
	tb.inspect("run-cancelling")
	close(undo)
	tb.status("cancelled")
	tb.sees("Released: 1 temporary write", "Nothing is held.")
	tb.inspect("run-cancelled")

	zone, _ := time.Now().Zone()
	tb.open("/runs/" + id + "/audit")
	tb.sees(zone)
	tb.inspect("audit-restore")
	if got := b.actions(id); !strings.Contains(got, "cancelled(web)") {
		t.Errorf("the trail has %s", got)
	}
	for _, row := range strings.Split(eval[string](tb, `all("tbody tr").map((row) => row.innerText.replaceAll("\n", " ")).join("\n")`), "\n") {
		if (strings.Contains(row, "restored") || strings.Contains(row, "undo-sent")) && !strings.Contains(row, "80 → 70") {
			t.Errorf("a restore's row is %q", row)
		}
	}
}

func TestAValueThatSomeoneElseChangedIsShownAsLeft(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.holdOnPage()
	server.SetSetpoint("lab", 60)
	b.post("/runs/" + id + "/reject").next()
	b.await(id, engine.Rejected)
	tb := openTab(b)
	tb.open("/runs/" + id)
	tb.sees("Check these on the system", "changed by someone else")
	tb.lacks("Released")
	tb.inspect("run-left")
}

func TestAHeldCardPutsResumeFirstAndResumeSaysWhatItReleased(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.holdOnPage()
	server.Fail("set_setpoint", slices.Repeat([]testserver.Fault{offline}, 50)...)
	b.post("/runs/" + id + "/reject").next()
	b.await(id, engine.NeedsAttention)
	b.get("/runs/"+id).want(http.StatusOK, "Still held: 1 temporary write").lacks("Nothing is held")
	tb := openTab(b)
	tb.until(`$("#card-` + id + ` button").innerText === "Resume"`)
	tb.inspect("inbox-held")

	server.Heal()
	tb.click("Resume")
	tb.sees("Released: 1 temporary write", "Approve these writes?")
}

func TestTheInboxListsAnInterruptedRun(t *testing.T) {
	b, _ := withThermostat(t, "")
	id, err := b.terminal.Plans.Prepare(t.Context(), runs.Target{Source: &steps.Source{Name: "plan.yaml", Text: "steps: [{wait: 1h}]"}})
	must(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = b.terminal.Runs.Drive(ctx, id, backend.DriveOptions{OnEvent: func(event engine.Event) {
		if event.Kind == engine.KindBegan {
			interrupt()
		}
	}})
	must(t, err)
	b.get("/inbox").want(http.StatusOK, "interrupted", "/runs/"+id+"/resume")
}

func TestARunShowsEachPermanentWriteOfALoop(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.runInTerminal(testdata(t, "setpoints.yaml"), true)
	tb := openTab(b)
	tb.open("/runs/" + id)
	tb.sees("2 permanent writes")
	tb.until(`["lobby", "lab"].every((zone) => all("[aria-label=Changes] tr").some((row) => [zone, "70", "72"].every((text) => row.innerText.includes(text))))`)
	tb.inspect("run-permanent")
}
