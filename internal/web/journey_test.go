package web

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/building/sim"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
)

// actions lists what the audit trail has for a run, as ACTION(HOW).
func (b *bench) actions(id string) string {
	var actions []string
	must(b.t, b.terminal.Records.Audit(b.t.Context(), id, func(entry runs.AuditEntry) error {
		actions = append(actions, fmt.Sprintf("%s(%s)", entry.Action, entry.How))
		return nil
	}))
	return strings.Join(actions, " ")
}

func stuckDamperBench(t *testing.T) *bench {
	model := testserver.StartModel(t, fenced("This opens each damper.", testdata(t, "dampers.yaml")))
	b := startBench(t, true, modelConfig(model))
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 4}, []string{"VAV-102:damper-stuck=20"}))
	return b
}

func TestFromChatToReportAndRetest(t *testing.T) {
	b := stuckDamperBench(t)
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Open two dampers"+kb.Enter)
	tb.sees("This opens each damper.", "valid")
	tb.click("Run")
	tb.sees("Approve these writes?", "2 boxes: damper command to 100%", "VAV-101, VAV-102")
	id := eval[string](tb, `$("#chat-head code").innerText`)

	tb.fill("[name=reason]", "The room is in use")
	tb.click("Reject")
	tb.status("rejected")
	tb.sees("The room is in use")
	if got := b.actions(id); got != "rejected(web)" {
		t.Fatalf("after the rejection the trail has %s", got)
	}

	tb.click("Resume")
	tb.click("Approve all 2 writes")
	tb.status("done")
	tb.sees("1 pass", "1 fail", "Airflow follows the damper")
	tb.until(`$("#item-VAV-102[open] svg path")`)
	if run := b.show(id); len(run.Holding) > 0 || !strings.Contains(b.actions(id), "approved(web)") {
		t.Errorf("it holds %v, and the trail has %s", run.Holding, b.actions(id))
	}

	tb.click("Report")
	tb.until(`$("iframe")`)
	tb.open(eval[string](tb, `new URL($("iframe").src).pathname`))
	tb.sees("VAV-102", "open-dampers")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(b.get("/runs/"+id+"/report/csv").want(http.StatusOK).body, "\ufeff"))).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Errorf("the CSV report is %v, %v", rows, err)
	}

	tb.open("/runs/" + id)
	tb.click("Retest")
	tb.sees("Approve 1 write", "VAV-102 damper command")
}

func TestTheJourneyByKeyboardAlone(t *testing.T) {
	tb := openTab(stuckDamperBench(t))
	use := func(control string) {
		t.Helper()
		tb.tabTo(control)
		tb.press(kb.Enter)
	}
	use("Chat")
	tb.until(`document.activeElement.id === "message"`)
	tb.press("Open two dampers" + kb.Enter)
	tb.sees("valid")
	use("Run")
	tb.sees("Approve these writes?")
	tb.tabTo("Reason for rejecting")
	tb.press("Not now" + kb.Enter)
	tb.status("rejected")
	use("Resume")
	tb.sees("Approve these writes?")
	use("Approve all")
	tb.status("done")
	use("Report")
	tb.sees("Download:")
}

func TestAStalePageApprovesNothing(t *testing.T) {
	b, server := withThermostat(t, "")
	plan := testdata(t, "setpoints.yaml")
	id := b.runInTerminal(plan, false)
	tb := openTab(b)
	tb.open("/runs/" + id)
	tb.sees("Approve these writes?")
	// As in a tab that has been asleep, no update reaches the page.
	eval[bool](tb, `$("#poll").remove()`)
	b.post("/runs/"+id+"/plan", "plan", strings.ReplaceAll(plan, "72", "75"), "shown", b.get("/runs/"+id+"/plan").shown()).next()
	b.post("/runs/" + id + "/resume").next()
	b.await(id, engine.AwaitingApproval)

	tb.click("Approve")
	tb.sees("nothing was")
	if calls := server.Calls("set_setpoint"); len(calls) > 0 || strings.Contains(b.actions(id), "approved") {
		t.Fatalf("the server got %v, and the trail has %s", calls, b.actions(id))
	}
	tb.open("/runs/" + id)
	tb.sees("→ 75")
	tb.click("Approve")
	tb.status("done")
}

func TestAnotherSiteCanNeitherApproveNorLook(t *testing.T) {
	b, server := withThermostat(t, "")
	id := b.runInTerminal(testdata(t, "setpoints.yaml"), false)
	shown, run := b.get("/runs/"+id).shown(), b.listener.URL()+"/runs/"+id
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s/approve"><input name="shown" value="%s"><input name="which" value="all"></form>`, run, shown)
	}))
	defer other.Close()
	tb := openTab(b)
	tb.do(chromedp.Navigate(other.URL))
	if read := eval[string](tb, fmt.Sprintf(`fetch(%q, {credentials: "include"}).then((r) => r.text(), () => "refused")`, run)); read != "refused" {
		t.Errorf("another site reads %q", read)
	}
	eval[bool](tb, `document.forms[0].submit()`)
	tb.until(`location.pathname.endsWith("/approve")`)
	tb.sees("another site")
	if calls := server.Calls("set_setpoint"); len(calls) > 0 || b.actions(id) != "" {
		t.Errorf("the server got %v, and the trail has %s", calls, b.actions(id))
	}
}

func TestAPointNamedScriptStaysText(t *testing.T) {
	const name = "<script>alert(1)</script>"
	b := startBench(t, true, "")
	id := b.runInTerminal(testdata(t, "script-point.yaml"), false)
	tb := openTab(b)
	harmless := func(address string) {
		t.Helper()
		tb.open(address)
		tb.until(fmt.Sprintf(`document.body.textContent.includes(%q)`, name))
		if found := eval[string](tb, `[...document.querySelectorAll("body script, [onerror]")].map((e) => e.outerHTML).join()`); found != "" || strings.Contains(tb.text(), "\u202e") {
			t.Errorf("%s has the elements %q, or a character that reorders text", address, found)
		}
	}
	harmless("/inbox")
	harmless("/runs/" + id)
	for b.show(id).Status == engine.AwaitingApproval {
		b.approveAll(id)
		_, err := b.background.Wait(t.Context(), id)
		must(t, err)
	}
	b.await(id, engine.Done)
	for _, address := range []string{"", "/plan", "/audit", "/report/html"} {
		harmless("/runs/" + id + address)
	}
}

func TestClosingTheTabLeavesARunGoing(t *testing.T) {
	findBrowser(t) // A skip in the subtest would not skip the rest.
	b, _ := withThermostat(t, "")
	id := b.runInTerminal(testdata(t, "hold.yaml"), false)
	t.Run("the tab", func(t *testing.T) {
		inTab := *b
		inTab.t = t
		tb := openTab(&inTab)
		tb.click("Approve")
		tb.sees("Held right now")
	})
	if run := b.show(id); len(run.Holding) != 1 {
		t.Fatalf("with the tab closed the run is %s, and holds %v", run.Status, run.Holding)
	}
	b.stop()
	if run := b.show(id); len(run.Holding) != 0 {
		t.Errorf("with the workbench stopped the run holds %v", run.Holding)
	}
}
