package web

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/runs"
	"nmcp/internal/testserver"
)

func settingZone(name string, degrees int) string {
	return fenced(fmt.Sprintf("This sets zone a to %d.", degrees),
		fmt.Sprintf("name: %s\ndescription: Sets a zone.\nsteps:\n  - {id: a, call: set_setpoint, with: {zone: a, value: %d}}\n", name, degrees))
}

func chatBench(t *testing.T, replies ...string) (*bench, *testserver.Model) {
	model := testserver.StartModel(t, replies...)
	b, _ := withThermostat(t, modelConfig(model))
	return b, model
}

// card waits until the approval beside the conversation is for that value.
func (tb tab) card(degrees string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf(`$("#chat-decisions [data-decision]")?.innerText.includes("→ %s")`, degrees))
}

func (b *bench) written() (values []string) {
	must(b.t, b.terminal.Records.Audit(b.t.Context(), "", func(entry runs.AuditEntry) error {
		if entry.Action == "sent" {
			values = append(values, fmt.Sprint(entry.Args["value"]))
		}
		return nil
	}))
	return values
}

func TestACorrectionReplacesTheCard(t *testing.T) {
	b, _ := chatBench(t, settingZone("to-65", 65), settingZone("to-71", 71), settingZone("to-72", 72), settingZone("to-72", 73))
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Set a to 65"+kb.Enter)
	tb.click("Preview the writes")
	tb.card("65")
	old := eval[string](tb, `$("#chat-head code").innerText`)
	list := b.show(old).List

	tb.fill("#message", "Sorry, I meant 71"+kb.Enter)
	tb.card("71")
	tb.sees(old + " is withdrawn")
	b.post("/runs/"+old+"/approve", "shown", list, "which", "all").want(http.StatusBadRequest, "cancelled")
	b.get("/inbox").lacks(old)
	tb.inspect("chat-replaced")

	// Another tab sends the next ones, while this one has a reason half typed.
	tb.fill("[name=reason]", "too")
	b.post("/chat?c=1", "message", "No, 72").next()
	tb.card("72")
	id := eval[string](tb, `$("#chat-head code").innerText`)
	b.post("/runs/" + id + "/resume").next()
	b.await(id, engine.AwaitingApproval)
	tb.until(`!$(".working")`)
	b.post("/chat?c=1", "message", "Make that 73").next()
	tb.card("73")
	tb.click("Approve")
	tb.status("done")
	if got := b.written(); !slices.Equal(got, []string{"73"}) {
		t.Errorf("it wrote %v", got)
	}
}

func TestAReplacedPlanLeavesOtherPages(t *testing.T) {
	b, _ := chatBench(t, settingZone("to-65", 65), settingZone("to-71", 71), settingZone("to-72", 72))
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Set a to 65"+kb.Enter)
	tb.click("Run")
	tb.card("65")

	tb.open("/inbox")
	tb.sees("Approve 1 write")
	b.post("/chat?c=1", "message", "Sorry, I meant 71").next()
	tb.sees("Nothing waits for you")

	tb.open("/chat?c=1")
	tb.card("71")
	tb.open("/runs/" + eval[string](tb, `$("#chat-head code").innerText`))
	tb.sees("Approve 1 write")
	b.post("/chat?c=1", "message", "No, 72").next()
	tb.status("cancelled")
	tb.until(`!$("[data-decision]")`)
}

func TestFromARejectionToASavedPlaybook(t *testing.T) {
	b, model := chatBench(t, settingZone("warm", 65), settingZone("warm", 72), settingZone("my-zone", 99), settingZone("my-zone", 72))
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Set a to 65"+kb.Enter)
	tb.click("Run")
	tb.card("65")
	_, err := b.terminal.Runs.Reject(t.Context(), eval[string](tb, `$("#chat-head code").innerText`), "too cold: 72")
	must(t, err)
	tb.until(`$("#turns").innerText.includes("too cold: 72")`)
	tb.click("Have the model repair")
	tb.card("72")
	tb.click("Approve")
	tb.status("done")

	file := filepath.Join(b.home, "playbooks", "my-zone.yaml")
	tb.click("Save it as a playbook")
	tb.fill("#save input", "my-zone"+kb.Enter)
	tb.sees("Save this as my-zone?", "-  - {id: a, call: set_setpoint, with: {zone: a, value: 72}}", "+  - {id: a, call: set_setpoint, with: {zone: a, value: 99}}")
	tb.inspect("chat-playbook")
	b.post("/chat/keep?c=1", "shown", "another", "keep", "yes").want(http.StatusConflict)
	tb.click("Discard it")
	tb.sees("No playbook was saved")
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the playbook was stored unasked")
	}
	tb.fill("#message", "/save my-zone"+kb.Enter)
	tb.click("Save the playbook")
	tb.sees("Saved the playbook my-zone")
	if text, err := os.ReadFile(file); err != nil || !strings.Contains(string(text), "value: 72") {
		t.Errorf("%s, %v", text, err)
	}
	if prompts := model.Prompts(); !strings.Contains(prompts[len(prompts)-1], "too cold: 72") {
		t.Error("the last prompt lacks the rejection")
	}
}

func TestAFailedSendKeepsItsTextAndNoConversation(t *testing.T) {
	b, _ := chatBench(t, "Which zone?", "Which lobby?")
	for _, message := range []string{"Warm the lab", "Cool the lobby"} {
		address := b.post("/chat", "message", message).next()
		eventually(t, func() string { return "the reply" }, func() bool { return strings.Contains(b.get(address).body, "model call") })
	}
	tb := openTab(b)
	tb.open("/chat")
	tb.fill("#message", "Is the gym cold?"+kb.Enter)
	tb.sees("no more replies", "This got no reply")
	tb.until(`$("#message").value === "Is the gym cold?"`)
	tb.inspect("chat-unsent")

	tb.click("New chat")
	tb.sees("Warm the lab", "Cool the lobby")
	b.get("/chat").lacks("gym")
	tb.fill("#message", "/help"+kb.Enter)
	tb.sees("store a note for the planner")
	tb.until(`$("#message").value === ""`)
	tb.inspect("chat-help")
	tb.fill("[name=search]", "LOBBY"+kb.Enter)
	tb.until(`location.search.includes("LOBBY") && !document.body.innerText.includes("Warm the lab")`)
	tb.until(`(window.confirm = () => true)`)
	tb.click("Delete")
	tb.sees("No conversation has those words")
	b.get("/chat").want(http.StatusOK, "Warm the lab").lacks("Cool the lobby")
}

func TestSlashCommandsOnThePage(t *testing.T) {
	t.Parallel()
	if handled, wanted := slices.Sorted(maps.Keys(slashHandlers)), slices.Sorted(slices.Values(chat.CommandNames())); !slices.Equal(handled, wanted) {
		t.Errorf("the page has %v, want %v", handled, wanted)
	}
	b, model := chatBench(t)
	file := b.write("playbooks/mine.yaml", "name: mine\ninputs: {to: {type: number}}\nsteps:\n  - call: set_setpoint\n    with:\n      zone: a\n      value: ${{ inputs.to }}\n")
	send := func(line string) response { return b.post("/chat?c=1", "message", line) }
	send("/show").want(http.StatusBadRequest, "no plan yet")
	send("/tols").want(http.StatusBadRequest, "did you mean /tools")
	send("/run " + file).want(http.StatusBadRequest)
	send("/remember a is the lab").want(http.StatusOK, "Stored note 1")
	send("/forget 1").want(http.StatusOK, "a is the lab")
	send("/model other").want(http.StatusOK, "The model is other")
	send("/run mine to=68").next()
	conversation, err := b.terminal.Chat.Converse(1)
	must(t, err)
	run, err := conversation.Last(t.Context())
	must(t, err)
	b.await(run.ID, engine.AwaitingApproval)
	for line, want := range map[string]string{
		"/show": "/runs/" + run.ID, "/show --plan": "/runs/" + run.ID + "/plan", "/report " + run.ID: "/runs/" + run.ID + "/report",
		"/run mine": "/playbooks/mine?", "/playbooks mine": "/playbooks/mine", "/tools": "/tools?server=hvac", "/resume": "/chat?c=1",
		"/tools set_setpoint": "/tool?name=set_setpoint&server=hvac", "/chats a b": "/chat?search=a+b", "/new": "/chat",
	} {
		if got := send(line).next(); got != want {
			t.Errorf("%s leads to %s, want %s", line, got, want)
		}
	}
	b.await(run.ID, engine.AwaitingApproval)
	send("/cancel").next()
	eventually(t, func() string { return "the cancel" }, func() bool { return b.show(run.ID).Status == engine.Cancelled })
	send("/delete").next()
	b.get("/chat?c=1").want(http.StatusOK, "has been deleted")
	if asked := len(model.Prompts()); asked > 0 {
		t.Errorf("the model was asked %d times", asked)
	}
}
