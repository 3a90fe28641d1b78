package web

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAWholeBuildingIsApprovedOnOneScreen(t *testing.T) {
	b := startBench(t, true, "")
	tb := openTab(b)
	tb.open("/runs/" + b.runInTerminal("steps: [{use: vav-airflow}]", false))
	tb.do(chromedp.EmulateViewport(1280, 900))
	tb.sees("22 boxes: damper command to 0, 50 and 100%, then back to automatic", "VAV-112, VAV_212", "It takes up to", "Approve all 110 writes")
	if bottom := eval[float64](tb, `$(".decide").getBoundingClientRect().bottom`); bottom > 900 {
		t.Errorf("the buttons end %.0f pixels down, in a window of 900", bottom)
	}
	tb.inspect("approval-folded")
	tb.click("66 calls of nmcp.point.override on sim")
	tb.sees("VAV$2d101/points/DPR$2dO")
	tb.inspect("approval-exact")
}

func TestOutputsThatAreRowsAreATable(t *testing.T) {
	b := startBench(t, true, "")
	tb := openTab(b)
	tb.open("/runs/" + b.runInTerminal(`{steps: [{let: {a: 1}}], outputs: {rooms: "${{ map(site.boxes, ({name: .name, room: .room})) }}"}}`, false))
	tb.until(`all(".rows tbody tr").length == 24 && $(".rows td").innerText.endsWith("VAV-101")`)
	tb.inspect("outputs")
}
