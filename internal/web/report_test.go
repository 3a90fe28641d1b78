package web

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

// faultyPlan fails one check, and has an output of rows.
func faultyPlan(name, trade string) string {
	return fmt.Sprintf(`name: %s
steps:
  - for_each: [VAV-101]
    steps:
      - name: The temperature is acceptable
        check: "false"
        finding: The discharge temperature is unacceptable in %[1]s
        evidence: {trade: %s, action: Recalibrate the thermostat, expected: Approximately seventy degrees}
outputs:
  rows: [{equipment: VAV-101, point: DischargeTemperature, result: unacceptable, description: Measurements disagree considerably,
    ord: "station:|slot:/Drivers/BacnetNetwork/Floor1/VAV101/points/DischargeTemperature"}]
`, name, trade)
}

func TestAProjectReportIsPickedAndNamedOnThePage(t *testing.T) {
	b := startBench(t, true, "")
	first := b.runInTerminal(faultyPlan("airflow", "Mechanical"), true)
	b.runInTerminal(faultyPlan("points", "Controls"), true)
	tb := openTab(b)
	tb.open("/reports")
	tb.inspect("project-pick")
	tb.click("Pick them all")
	tb.sees("2 runs picked")
	tb.fill("[name=project]", "Tower A")
	tb.click("Save the name")
	tb.until(`$("[name=project]").defaultValue === "Tower A"`)
	tb.until(`$("[name=trade]").value = "Controls"`)
	tb.click("Show the report")
	tb.until(`location.search.includes("trade=Controls")`)
	tb.inspect("project-report")

	framed := b.get(eval[string](tb, `$("iframe").getAttribute("src")`))
	framed.want(http.StatusOK, "Tower A", "unacceptable in points", "1 of 2").lacks("unacceptable in airflow")
	b.get("/runs/"+first+"/report/md").want(http.StatusOK, "Tower A")
	b.post("/runs/"+first+"/project", "project", "Tower B").next()
	b.get("/runs/"+first+"/report/html").want(http.StatusOK, "Tower B")
	b.get("/reports?run="+first+"&trade=Controls").want(http.StatusOK, "no issue for the trade", "Show the report")
	b.get("/reports/csv").want(http.StatusBadRequest, "at least one run")
}

// brokenWords lists the ordinary words that lie on more than one line.
const brokenWords = `(() => {
	const broken = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
	while (texts.nextNode()) {
		for (const word of texts.currentNode.data.matchAll(/(?<!\S)[A-Za-z]{2,24}(?!\S)/g)) {
			const range = new Range();
			range.setStart(texts.currentNode, word.index);
			range.setEnd(texts.currentNode, word.index + word[0].length);
			if (range.getClientRects().length > 1) broken.push(word[0]);
		}
	}
	return "broken: " + broken.join() + "; too wide by " + Math.max(0, document.documentElement.scrollWidth - innerWidth);
})()`

func TestAReportBreaksNoWordOnAPhone(t *testing.T) {
	b := startBench(t, true, "")
	id := b.runInTerminal(faultyPlan("airflow", "Mechanical"), true)
	tb := openTab(b)
	for _, address := range []string{"/runs/" + id + "/report/html", "/reports/html?run=" + id} {
		tb.open(address)
		for _, width := range []int64{360, 768} {
			tb.do(chromedp.EmulateViewport(width, 800))
			if got := eval[string](tb, brokenWords); got != "broken: ; too wide by 0" {
				t.Errorf("%s at %d pixels: %s", address, width, got)
			}
		}
	}
}
