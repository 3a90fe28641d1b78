package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/runs"
)

func setZone(zone string, degrees int) string {
	return fmt.Sprintf("name: set-%s\nsteps: [{call: set_setpoint, with: {zone: %[1]s, value: %d}}]\n", zone, degrees)
}

func (b *bench) cancelInTerminal(id string) *runs.Run {
	b.t.Helper()
	run, err := b.terminal.Runs.Cancel(b.t.Context(), id, backend.DriveOptions{})
	must(b.t, err)
	return run
}

// reviseInTerminal gives a run another text, and takes it as far as it goes.
func (b *bench) reviseInTerminal(id, plan string) {
	b.t.Helper()
	_, _, err := b.terminal.Runs.Revise(b.t.Context(), id, runs.Edit{Text: plan}, backend.DriveOptions{})
	must(b.t, err)
	_, err = b.terminal.Runs.Drive(b.t.Context(), id, backend.DriveOptions{})
	must(b.t, err)
}

func (tb tab) lacks(text string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf("!document.body.innerText.includes(%q)", text))
}

func TestTheInboxUpdatesByItselfAndKeepsWhatIsTyped(t *testing.T) {
	b, _ := withThermostat(t, "")
	first := b.runInTerminal(setZone("lobby", 71), false)
	second := b.runInTerminal(setZone("lab", 72), false)
	tb := openTab(b)
	reason := "#card-" + second + " [name=reason]"
	tb.fill(reason, "Too w")

	b.runInTerminal(setZone("hall", 73), false)
	tb.sees("set-hall")
	b.cancelInTerminal(first)
	tb.lacks("set-lobby")
	tb.do(chromedp.KeyEvent("ar"))
	b.reviseInTerminal(second, setZone("lab", 79))
	tb.until(`$("#card-` + second + `").innerText.replace("` + second + `", "").includes("79")`)
	tb.do(chromedp.KeyEvent("m"))
	// While the edit had no list of writes, a poll may have found the field gone.
	tb.until(fmt.Sprintf(`$(%q).value === "Too warm" || $(".toasts q")?.innerText === "Too war"`, reason))
}

func TestAnAnswerIsNotMovedToAnotherQuestion(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.runInTerminal("steps: [{ask: How warm is the lab, answer: {type: number}}, {ask: How warm is the hall, answer: {type: number}}]", false)
	tb := openTab(b)
	tb.fill("[name=answer]", "68.5")
	_, err := b.terminal.Runs.Answer(t.Context(), id, "", "70")
	must(t, err)
	_, err = b.terminal.Runs.Drive(t.Context(), id, backend.DriveOptions{})
	must(t, err)
	tb.sees("How warm is the hall")
	tb.until(`$("[name=answer]").value === "" && $(".toasts q").innerText === "68.5"`)
	tb.inspect("inbox-unsent-answer")
}

func TestACardThatComesUnderThePointerIsNotApproved(t *testing.T) {
	b, server := withThermostat(t, "")
	read := b.runInTerminal(setZone("lobby", 71), false)
	unread := b.runInTerminal(setZone("lab", 72), false)
	tb := openTab(b)
	at := eval[[2]float64](tb, `((r) => [r.x + r.width / 2, r.y + r.height / 2])($("button[name=which]").getBoundingClientRect())`)
	tb.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))

	b.cancelInTerminal(read)
	tb.lacks("set-lobby")
	tb.settled()
	tb.do(chromedp.MouseClickXY(at[0], at[1]))
	tb.sees("That click did nothing")
	if got := b.actions(unread); got != "" {
		t.Fatalf("the trail has %s", got)
	}
	wantWrites(t, server, 0)

	tb.click("Approve")
	tb.status("done")
}

func TestTimeLeftCountsDown(t *testing.T) {
	b, _ := withThermostat(t, "")
	id := b.post("/plans", "plan", "steps: [{wait: 9m}]").run()
	b.post("/runs/" + id + "/start").next()
	tb := openTab(b)
	tb.open("/runs/" + id)
	tb.sees("waiting ")
	before := eval[string](tb, `$("#progress").innerText`)
	tb.until(fmt.Sprintf(`$("#progress").innerText !== %q`, before))
	if now := eval[string](tb, `$("#progress").innerText`); !strings.Contains(now, "waiting ") || strings.Contains(now, "9m") {
		t.Errorf("after %q the page says %q", before, now)
	}
	tb.click("Stop and restore")
	tb.status("rejected")
	tb.sees("Nothing is held.")
	b.await(id, engine.Rejected)
}
