package web

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/building/sim"
)

func TestSavingOneAnswerKeepsWhatWasTypedForTheOthers(t *testing.T) {
	b := withSite(t, serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{}, "VAV-102:down"))
	tb := openTab(b)
	tb.open("/equipment/questions")
	for id, title := range map[string]string{"least": "Minimum flow", "most": "Maximum flow"} {
		tb.until(`(all("form").find((form) => form.innerText.startsWith("` + title + `")).id = "` + id + `")`)
	}
	tb.fill("#least [name=answer]", "275")
	tb.fill("#most [name=answer]", "1,050 cfm"+kb.Enter)
	tb.sees("Saved maximum flow: 1050 cfm")
	tb.until(`all("form").find((form) => form.innerText.startsWith("Minimum flow")).answer.value === "275"`)
}

func TestAUnitOffersTheReviewsOfAnyDevice(t *testing.T) {
	b := startBench(t, true, "")
	page := b.get("/equipment/unit?name=VAV-101")
	for _, playbook := range []string{"override-audit", "alarm-review", "station-health"} {
		page.want(http.StatusOK, "/playbooks/"+playbook+"?equipment=VAV-101")
	}
	page.lacks("/playbooks/ahu-coils")
}

func TestTheSidebarHoldsItsBadge(t *testing.T) {
	tb := openTab(startBench(t, true, ""))
	if over := eval[float64](tb, `$(".side nav").getBoundingClientRect().right - $(".side").getBoundingClientRect().right`); over > 0 {
		t.Errorf("the menu is %v pixels wider than the sidebar", over)
	}
}

func TestARetestThatHasJudgedNothingClaimsNoResult(t *testing.T) {
	b := stuckDamperBench(t)
	first := b.post("/playbooks/vav-airflow", fieldPrefix+"equipment", "VAV-102").run()
	b.await(first, engine.AwaitingApproval)
	b.approveAll(first)
	b.await(first, engine.Done)
	b.get("/runs/"+first).want(http.StatusOK, "damper command").lacks("damper cmd")

	retest := b.post("/runs/" + first + "/retest").run()
	b.await(retest, engine.AwaitingApproval)
	b.get("/runs/" + retest).lacks(">fail<")
	b.post("/equipment/unit/results?name=VAV-102").want(http.StatusOK, "/runs/"+first).lacks(retest)
}

func TestARunsPageHasOneZone(t *testing.T) {
	b := withSite(t, serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{}))
	b.write("tower.site.yaml", regexp.MustCompile(`(?m)^timezone: .*`).ReplaceAllString(b.read("tower.site.yaml"), "timezone: Pacific/Chatham"))
	id := b.runInTerminal(`
steps:
  - call: nmcp.point.read
    with: {ord: "${{ site.equipment['VAV-101'].points.airflow }}"}
    poll: {every: 1s, timeout: 2s, until: "false"}
  - {name: It was watched, check: "true"}
`, false)
	b.get("/runs/"+id).want(http.StatusOK, "Times are in").lacks("Chatham")
	b.get("/runs/"+id+"/report/html").want(http.StatusOK, "Chatham")
}

func TestListsAmongTheOutputsAreNoJSON(t *testing.T) {
	b := startBench(t, true, "")
	id := b.runInTerminal(`
steps:
  - {name: It holds, check: "true"}
outputs:
  unlisted: ${{ ["AHU-1/SF-C", "AHU-1/SF-O"] }}
  left_over: ${{ [] }}
`, false)
	b.get("/runs/"+id).want(http.StatusOK, "<td>AHU-1/SF-C</td>", "left over", ">None<").lacks("<pre")
}

func TestAReadingIsAskedAndRefusedInPlainWords(t *testing.T) {
	b := startBench(t, true, "")
	id := b.post("/playbooks/point-to-point", fieldPrefix+"equipment", "VAV-101", fieldPrefix+"roles", "zone_temp",
		fieldPrefix+"technician", "The technician", fieldPrefix+"instruments", "A thermometer", fieldPrefix+"calibrated", time.Now().AddDate(0, -1, 0).Format(time.DateOnly)).run()
	b.await(id, engine.AwaitingAnswer)
	page := b.get("/runs/" + id)
	page.lacks("sensors[zone_temp]")
	refusal := b.post("/runs/"+id+"/answer", "shown", page.shown(), "answer", "lots").body
	if !strings.Contains(refusal, "Must be a number, not &#34;lots&#34;") || strings.Contains(refusal, id) {
		t.Errorf("it says %s", refusal)
	}
}

func TestAStoppedRunIsNotSaidToBeRefused(t *testing.T) {
	b := withSite(t, serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{}))
	id := b.post("/playbooks/temporary-override", fieldPrefix+"equipment", "VAV-101", fieldPrefix+"role", "damper_cmd", fieldPrefix+"value", "100").run()
	b.await(id, engine.AwaitingApproval)
	b.approveAll(id)
	tb := openTab(b)
	tb.open("/runs/" + id)
	tb.sees("Held right now")
	tb.click("Stop and restore")
	tb.sees("Stopped on the page.", "Nothing is held.")
}

func TestAWarningAboutAnItemNamesTheItem(t *testing.T) {
	for address, want := range map[string]string{"boxes[VAV-106]": "VAV-106", "boxes[VAV-106]/move": "boxes[VAV-106]/move", "write": "write"} {
		if got := place(address); got != want {
			t.Errorf("%s is placed at %s", address, got)
		}
	}
}
