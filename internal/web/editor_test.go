package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/testserver"
)

// typePlan replaces the editor's text.
func (tb tab) typePlan(text string) {
	tb.t.Helper()
	tb.fill("#plan-text", strings.ReplaceAll(text, "\n", "\r"))
	tb.sees("This edit is not saved yet")
}

func TestRunStartsTheTextThatIsInTheEditor(t *testing.T) {
	model := testserver.StartModel(t, fenced("This warms the lab.", setZone("lab", 72)))
	b, server := withThermostat(t, modelConfig(model))
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Warm the lab"+kb.Enter)
	tb.sees("valid")
	id := eval[string](tb, `$("#chat-head code").innerText`)

	tb.typePlan("steps: [{call: set_setpont}]")
	tb.click("Run")
	tb.until(`$("#chat-decisions .reply").innerText.includes("set_setpont")`)
	if run := b.show(id); run.Status != engine.Draft {
		t.Fatalf("with a faulty edit the run is %s", run.Status)
	}
	tb.typePlan(setZone("lab", 68))
	tb.inspect("chat-unsaved")
	tb.click("Run")
	tb.sees("Approve these writes?")
	if run := b.show(id); run.Plan != setZone("lab", 68) {
		t.Fatalf("it has started this text:\n%s", run.Plan)
	}

	// The list on the page is of the saved text.
	tb.typePlan(setZone("lab", 66))
	tb.click("Approve")
	tb.sees("your edit of the plan is not saved")
	tb.click("Reject")
	tb.status("rejected")
	tb.until(`$("#plan-text").value.includes("66")`)
	tb.click("Resume")
	tb.sees("Approve these writes?")
	if run := b.show(id); run.Plan != setZone("lab", 66) {
		t.Fatalf("it has resumed this text:\n%s", run.Plan)
	}
	wantWrites(t, server, 0)
}

func TestLeavingAnUnsavedEditAsksFirst(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.post("/plans", "plan", setZone("lab", 72)).run()
	tb := openTab(b)
	tb.open("/runs/" + id + "/plan")
	const unloadAsks = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
	tb.until("!" + unloadAsks)
	tb.typePlan(setZone("lab", 68))
	tb.until(unloadAsks)

	eval[bool](tb, `window.confirm = (text) => (window.asked = text, false)`)
	tb.click("Overview")
	tb.until(`asked.includes("not saved") && $("#plan-text").value.includes("68")`)
	tb.click("Save")
	tb.until(`!$("#plan-text")`)
	if run := b.show(id); run.Plan != setZone("lab", 68) {
		t.Errorf("the plan is:\n%s", run.Plan)
	}
}

func TestAnEditOfAnOlderTextStartsNothing(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.post("/plans", "plan", setZone("lab", 72)).run()
	shown := b.get("/runs/" + id + "/plan").shown()
	b.post("/runs/"+id+"/plan", "plan", setZone("lab", 70), "shown", shown).next()
	b.post("/runs/"+id+"/start", "plan", setZone("lab", 68), "plan-shown", shown).want(http.StatusConflict, "copy your text")
	b.await(id, engine.Draft)
}
