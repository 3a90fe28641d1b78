package web

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/backend"
	"nmcp/internal/building/sim"
	"nmcp/internal/testserver"
)

// unlabelled lists the controls that a screen reader would have no name for.
const unlabelled = `all("input:not([type=hidden]), select, textarea, button, a").filter((e) => !(e.ariaLabel || e.labels?.length || e.textContent.trim())).map((e) => e.outerHTML).join()`

// inspect checks the page, wide and at a phone's width. If NMCP_SCREENSHOTS names a folder, it puts pictures there, light and dark.
func (tb tab) inspect(name string) {
	tb.t.Helper()
	tb.until(`!$(".htmx-request:not(#poll)") && !$("#checked")?.innerText.startsWith("Checking")`)
	if controls := eval[string](tb, unlabelled); controls != "" {
		tb.t.Errorf("%s has controls with no name: %s", name, controls)
	}
	for _, width := range []int64{360, 1280} {
		tb.do(chromedp.EmulateViewport(width, 800))
		if over := eval[int](tb, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
			tb.t.Errorf("%s is %d pixels too wide for a window of %d", name, over, width)
		}
		for _, scheme := range []string{"dark", "light"} {
			if folder := os.Getenv("NMCP_SCREENSHOTS"); folder != "" {
				_, err := chromedp.Call(tb.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
				must(tb.t, err)
				picture, err := chromedp.Run(tb.ctx, chromedp.FullScreenshot(100))
				must(tb.t, err)
				must(tb.t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), picture, 0o644))
			}
		}
	}
}

func (tb tab) inspectAll(screens ...string) {
	tb.t.Helper()
	for _, screen := range screens {
		name, address, _ := strings.Cut(screen, " ")
		tb.open(address)
		if strings.Contains(tb.text(), "cannot be shown") != (name == "missing") {
			tb.t.Errorf("%s says:\n%s", address, tb.text())
		}
		tb.inspect(name)
	}
}

func fenced(words, plan string) string { return words + "\n```yaml\n" + plan + "```\n" }

func TestScreensOfTheSimulatedStation(t *testing.T) {
	model := testserver.StartModel(t, fenced("This opens each damper, watches the airflow and restores it.", testdata(t, "dampers.yaml")))
	b := startBench(t, true, modelConfig(model))
	tb := openTab(b)
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 4}, []string{"VAV-102:damper-stuck=20"}))
	tb.inspectAll("inbox-empty /inbox", "chat-new /chat")
	tb.fill("#message", "Open the dampers of VAV-101 and VAV-102, and check the airflow"+kb.Enter)
	tb.sees("valid")
	tb.inspect("chat-draft")
	tb.click("Run")
	tb.sees("Approve these writes?")
	tb.inspect("chat-approval")
	id := eval[string](tb, `$("#chat-head code").innerText`)
	tb.inspectAll("inbox /inbox", "run-approval /runs/"+id)
	b.approveAll(id)
	b.await(id, engine.Done)
	b.post("/servers/connect", "server", "sim").next()
	b.post("/memory", "text", "VAV-112 serves the server room: never close its damper.", "tags", "critical, vav").next()
	tb.inspectAll("run-done /runs/"+id, "run-plan /runs/"+id+"/plan", "run-report /runs/"+id+"/report", "run-audit /runs/"+id+"/audit",
		"chat-done /chat?c=1", "runs /runs", "audit /audit", "playbooks /playbooks", "playbook /playbooks/vav-airflow", "servers /servers",
		"tools /tools?server=sim&search=point", "tool /tool?server=sim&name=nmcp.point.override", "memory /memory", "help /help", "missing /nowhere")
	tb.open("/plans/new")
	tb.fill("#plan-text", "steps:\r  - call: nmcp.point.reed\r")
	tb.sees("Go to line 2")
	tb.inspect("editor-fault")
}

func TestScreensOfARunInTrouble(t *testing.T) {
	b, server := withThermostat(t, "playbooks: playbooks\n")
	b.write("playbooks/schedule.yaml", testdata(t, "schedule.yaml"))
	tb := openTab(b)
	held := b.post("/plans", "plan", testdata(t, "hold.yaml")).run()
	b.post("/runs/" + held + "/start").next()
	b.await(held, engine.AwaitingApproval)
	b.approveAll(held)
	tb.open("/runs/" + held)
	tb.sees("Held right now", "Is warm air coming")
	tb.inspect("run-holding")

	server.Fail("set_setpoint", testserver.Fault{Skip: true, Drop: true})
	b.runInTerminal(testdata(t, "setpoints.yaml"), true)
	server.Fail("set_setpoint", slices.Repeat([]testserver.Fault{{Skip: true, Reply: `{"jsonrpc":"2.0","id":$ID,"result":{"isError":true,"content":[{"type":"text","text":"the controller is offline"}]}}`}}, 50)...)
	if run, err := b.terminal.Runs.Cancel(t.Context(), held, backend.DriveOptions{}); err != nil || run.Status != engine.NeedsAttention || len(run.Questions) > 0 {
		t.Fatal(run, err)
	}
	tb.inspectAll("inbox-trouble /inbox", "playbook-table /playbooks/schedule", "settings /settings?server=hvac")
	tb.click("Check everything")
	tb.sees("audit trail intact")
	tb.inspect("settings-checked")
}
