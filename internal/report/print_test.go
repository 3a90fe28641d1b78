package report

import (
	"testing"
	"time"

	"nmcp/engine"
)

func TestThePrintedFooterNamesAnyZone(t *testing.T) {
	record := twoBoxes()
	r := Build(record.State, []*Record{record}, time.FixedZone(`CST (UTC-06:00)"</style>`, -6*60*60))
	page := render(t, r, HTML)
	contains(t, page, `content: "Plan first234. Times are in CST \28 UTC-06\3a 00\29 \22 \3c \2f style\3e .";`)
	lacks(t, page, "ZgotmplZ")
}

func TestASkippedItemHasNoExpectation(t *testing.T) {
	s := start("first234", engine.Pinned{}, 1)
	s.test("VAV-1", "damper1", engine.Check{Name: "It is not protected", Verdict: engine.Skipped, Finding: "It is protected"})
	lacks(t, render(t, build(s.finish()), HTML), `"Expected">It is not protected`)
}

func TestAnUnfinishedRetestIsNotChargedToTheFirstRun(t *testing.T) {
	retest := start("again234", engine.Pinned{Retest: &engine.Retest{Of: "first234"}}, 1)
	contains(t, build(twoBoxes(), &retest.Record).Incomplete(), "The retest again234 did not finish")
}

func TestItemsAreInTheOrderOfTheirNumbersWhateverTheirSeparators(t *testing.T) {
	s := start("first234", engine.Pinned{}, 2)
	s.test("VAV_206", "damper1", flow(engine.Fail))
	s.test("VAV-103", "damper2", flow(engine.Fail))
	equal(t, "first item", build(s.finish()).Subjects[0].Name, "VAV-103")
}
