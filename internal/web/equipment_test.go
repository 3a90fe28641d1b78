package web

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/building/sim"
	"nmcp/internal/servers"
	"nmcp/internal/testserver"
)

// servedStation is a simulated station on a loopback port, which can be taken down.
type servedStation struct {
	*sim.Station
	url   string
	down  atomic.Bool
	calls atomic.Int64
}

func serveStation(t *testing.T, scenario sim.Scenario, options sim.Options, faults ...string) *servedStation {
	for _, text := range faults {
		fault, err := sim.ParseFault(text)
		must(t, err)
		scenario.Faults = append(scenario.Faults, fault)
	}
	dir := t.TempDir()
	must(t, sim.Reset(dir, scenario))
	station, err := sim.Open(dir)
	must(t, err)
	served := &servedStation{Station: station}
	options.Token = "token-of-the-test"
	handler := station.Handler(options)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if served.down.Load() {
			panic(http.ErrAbortHandler)
		}
		served.calls.Add(1)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		station.Close()
	})
	served.url = server.URL + sim.Path
	return served
}

func (s *servedStation) entry(name string) string {
	return fmt.Sprintf("  %s: {url: %q, token: token-of-the-test, maxRate: 10000}\n", name, s.url)
}

func (b *bench) read(name string) string {
	data, err := os.ReadFile(filepath.Join(b.home, name))
	must(b.t, err)
	return string(data)
}

func TestFromANewStationToAFirstTest(t *testing.T) {
	station := serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{})
	b := startBench(t, false, "mcpServers:\n"+station.entry("tower"))
	tb := openTab(b)
	tb.open("/equipment")
	tb.inspect("equipment-new")
	tb.click("Find the equipment")
	tb.sees("Saved 4 VAV units", "VAV-101")
	tb.inspect("equipment")
	if !strings.Contains(b.read("config.yaml"), "site: tower.site.yaml") {
		t.Fatalf("the config does not name the site file:\n%s", b.read("config.yaml"))
	}

	tb.fill("[name=search]", "vav 102"+kb.Enter)
	tb.sees("1 of ")
	tb.click("VAV-102")
	tb.sees("Room temperature", "°F", "Read at", "No recent run")
	tb.until(`$(".trend path:not(.grid)")`)
	tb.inspect("equipment-unit")
	tb.until(`$("a[href='/playbooks/set-point?equipment=VAV-102&role=cooling_sp']")`)
	tb.click("vav-airflow")
	tb.until(`location.href.endsWith("/playbooks/vav-airflow?equipment=VAV-102")`)
	tb.click("Run")
	tb.sees("0 of 1", "VAV-102")
}

func TestChangeThisLeadsToAnApprovalOnTheRightServer(t *testing.T) {
	tower := serveStation(t, sim.Scenario{Boxes: 2, Name: "Tower", HostID: "one"}, sim.Options{})
	annex := serveStation(t, sim.Scenario{Boxes: 2, Name: "Annex", HostID: "two"}, sim.Options{})
	b := startBench(t, false, "mcpServers:\n"+tower.entry("tower")+annex.entry("annex"))
	b.post("/equipment/discover?server=annex").next()
	tb := openTab(b)
	tb.open("/equipment")
	tb.inspect("equipment-servers")
	tb.click("VAV-101")
	tb.click("Change this")
	tb.fill("[name='"+fieldPrefix+"value']", "73")
	tb.click("Run")
	tb.status("awaiting approval")
	id := strings.TrimPrefix(eval[string](tb, "location.pathname"), "/runs/")
	if write := b.show(id).Pending[0]; write.Server != "annex" || !strings.HasSuffix(fmt.Sprint(write.Args["ord"]), "VAV$2d101/points/CLG$2dSP") {
		t.Errorf("it would write %v on %s", write.Args, write.Server)
	}
	b.approveAll(id)
	b.await(id, engine.Done)
	b.post("/equipment/unit/results?server=annex&name=VAV-101").want(http.StatusOK, "set-point", ">pass<")
}

// withSite starts a bench whose one station, tower, has been discovered.
func withSite(t *testing.T, station *servedStation) *bench {
	b := startBench(t, false, "mcpServers:\n"+station.entry("tower"))
	b.post("/equipment/discover").next()
	return b
}

// withOpenRole starts a bench whose site file does not say which point of VAV-101 is its airflow.
func withOpenRole(t *testing.T, station *servedStation) *bench {
	b := startBench(t, false, "mcpServers:\n"+strings.Replace(station.entry("tower"), "}", ", site: tower.site.yaml}", 1))
	b.write("tower.site.yaml", testdata(t, "open-role.site.yaml"))
	return b
}

func TestQuestionsAreAnsweredOnThePage(t *testing.T) {
	b := withOpenRole(t, serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{}))
	tb := openTab(b)
	tb.open("/equipment")
	tb.click("Answer them")
	tb.fill("[data-zones]", "America/Chicago")
	tb.inspect("equipment-questions")
	tb.press(kb.Enter)
	tb.sees("Saved timezone: America/Chicago")

	const form = `all("form").find((form) => form.innerText.includes("Which point is airflow?"))`
	tb.until(`(` + form + `.id = "airflow")`)
	tb.until(`($("#airflow button[hx-post]").click(), true)`)
	tb.fill("#airflow [aria-label='Search the points']", "sa f")
	tb.until(`all("#airflow [data-list] label").some((option) => option.hidden)`)
	tb.inspect("equipment-points")
	tb.until(`(all("#airflow label").find((option) => option.innerText === "SA-F").click(), $("#airflow .primary").click(), true)`)
	tb.sees("Saved airflow: points/SA-F, in cfm")

	tb.until(`(all("label").find((option) => option.innerText === "hot water").click(), $("input:checked[name=picked]").form.requestSubmit(), true)`)
	tb.sees("Saved heat: hot water")

	tb.click("Fill in airflows")
	tb.do(chromedp.SetUploadFiles("[name=schedule]", []string{b.write("schedule.csv", "Tag,Max CFM,Min CFM\nVAV-101,900,250\n")}))
	tb.click("Read the schedule")
	tb.sees("Matched 1 of 1 row")
	tb.inspect("equipment-schedule")
}

func TestAnAnswerIsOnlyForTheQuestionThatWasShown(t *testing.T) {
	b := withOpenRole(t, serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{}))
	before := b.read("tower.site.yaml")
	b.post("/equipment/answer?question=gone", "picked", "none", "equipment", "VAV-101").want(http.StatusBadRequest, "nothing was saved")
	if b.read("tower.site.yaml") != before {
		t.Error("the file has changed")
	}
}

func TestAStationThatIsDownIsSaidToBe(t *testing.T) {
	station := serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{})
	b := withSite(t, station)
	b.post("/servers/connect", "server", "tower").next()
	b.get("/servers").want(http.StatusOK, ">connected<")
	station.down.Store(true)
	b.get("/servers").want(http.StatusOK, ">down<", "It does not answer").lacks(">connected<")
	b.get("/equipment").want(http.StatusOK, "VAV-101")
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, "tower cannot be reached").lacks("°F")
	tb := openTab(b)
	tb.open("/equipment/unit?name=VAV-101")
	tb.sees("cannot be reached")
	tb.inspect("equipment-down")
	tb.open("/servers")
	tb.inspect("servers-down")
	station.down.Store(false)
	tb.until(`$("h2 .badge").innerText === "connected"`)
}

func TestListingEquipmentMakesNoCall(t *testing.T) {
	station := serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{})
	b := withSite(t, station)
	before := station.calls.Load()
	b.get("/equipment?search=ahu+1").want(http.StatusOK, "AHU-1", "VAV-101")
	b.get("/equipment?search=VAX-101").want(http.StatusOK, "Did you mean")
	b.get("/equipment/unit?name=VAV-101").want(http.StatusOK, "vav-airflow")
	b.get("/equipment/questions").want(http.StatusOK)
	if calls := station.calls.Load() - before; calls > 0 {
		t.Errorf("the station got %d requests", calls)
	}
}

func TestEachServerHasItsOwnEquipment(t *testing.T) {
	tower := serveStation(t, sim.Scenario{Boxes: 2, Name: "Tower", HostID: "one"}, sim.Options{})
	annex := serveStation(t, sim.Scenario{Boxes: 2, Name: "Annex", HostID: "two", Metric: true}, sim.Options{})
	b := startBench(t, false, "mcpServers:\n"+tower.entry("tower")+annex.entry("annex"))
	b.post("/equipment/discover?server=annex").next()
	b.get("/equipment?server=tower").want(http.StatusOK, "Find the equipment")
	b.post("/equipment/unit/values?server=annex&name=VAV-101").want(http.StatusOK, "°C", "role=cooling_sp&server=annex")

	// The other station has the same ORDs, and its values must not pass for these.
	b.write("config.yaml", strings.Replace(b.read("config.yaml"), annex.url, tower.url, 1))
	b.post("/settings/reload").next()
	b.post("/equipment/unit/values?server=annex&name=AHU-1").want(http.StatusOK, `describes station "Annex"`).lacks("°F")
}

func TestAUnitShowsItsLastResults(t *testing.T) {
	b := startBench(t, true, "")
	must(t, b.terminal.Simulator.Reset(sim.Scenario{Boxes: 4}, []string{"VAV-102:damper-stuck=20"}))
	id := b.runInTerminal(testdata(t, "dampers.yaml"), true)
	b.post("/equipment/unit/results?name=VAV-102").want(http.StatusOK, ">fail<", "/runs/"+id)
	b.post("/equipment/unit/results?name=VAV-101").want(http.StatusOK, ">pass<")
	b.post("/equipment/unit/results?name=AHU-1").want(http.StatusOK, "No recent run")
	openTab(b).inspectAll("equipment-results /equipment/unit?name=VAV-102", "equipment-ahu /equipment/unit?name=AHU-1")
}

// firstTrend asks for the trend that a unit's page starts with.
func (b *bench) firstTrend(name string) response {
	b.t.Helper()
	page := b.get("/equipment/unit?name="+name).want(http.StatusOK, `name="history"`)
	history := regexp.MustCompile(`<option value="(/[^"]*)"`).FindStringSubmatch(page.body)[1]
	return b.post("/equipment/unit/trend?name="+name, "history", html.UnescapeString(history), "hours", "24")
}

func TestEquipmentOnTrendExports(t *testing.T) {
	export, err := serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{}).Export(time.Hour)
	must(t, err)
	path := filepath.Join(t.TempDir(), "trends.csv")
	must(t, os.WriteFile(path, export, 0o600))
	b := startBenchOn(t, servers.Selection{Exports: engine.Exports{Path: path}}, "")
	b.get("/equipment").want(http.StatusOK, "VAV-101")
	b.get("/equipment/unit?name=VAV-101").want(http.StatusOK, "no live values", "zone-review").lacks("vav-airflow", "/equipment/unit/values")
	b.firstTrend("VAV-101").want(http.StatusOK, "<svg")
}

func TestEquipmentThroughAWorker(t *testing.T) {
	temporal := fmt.Sprintf("temporal: {address: %q}\n", testserver.StartTemporal(t, 4000))
	station := serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{})
	atSite := withSite(t, station)
	atSite.write("config.yaml", atSite.read("config.yaml")+temporal)
	worker := app.New(app.Options{Home: atSite.home, Version: "1.2.3"})
	ctx, stop := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- worker.Work(ctx, func(backend.WorkerInfo) { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Log("the worker ended with:", err)
		}
		worker.Close()
	})

	b := startBench(t, false, temporal)
	eventually(t, func() string { return "the worker's site" }, func() bool { return strings.Contains(b.get("/equipment").body, "VAV-101") })
	b.get("/equipment/unit?name=VAV-101").want(http.StatusOK, "/playbooks/vav-airflow?equipment=VAV-101")
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, "°F", ">ok<")
	b.firstTrend("VAV-101").want(http.StatusOK, "<svg")
	b.post("/servers/connect", "server", "tower").next()
	station.down.Store(true)
	b.get("/servers").lacks(">connected<")
	b.post("/equipment/unit/values?name=AHU-1").want(http.StatusOK, "cannot be reached")
}

func TestAWrongPasswordIsNotTriedAtEveryRefresh(t *testing.T) {
	station := serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{Username: "mcp", Password: "the-right-password"})
	b := startBench(t, false, fmt.Sprintf("mcpServers:\n  tower: {url: %q, username: mcp, password: the-wrong-password, site: tower.site.yaml}\n", station.url))
	b.write("tower.site.yaml", testdata(t, "open-role.site.yaml"))
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, "cannot be reached")
	before := station.calls.Load()
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, "cannot be reached")
	if calls := station.calls.Load() - before; calls > 0 {
		t.Errorf("the station got %d more requests", calls)
	}
}

// questionAbout is the address to which the question with that title is answered.
func (b *bench) questionAbout(title string) string {
	b.t.Helper()
	page := b.get("/equipment/questions").want(http.StatusOK, "<h2>"+title+"</h2>").body
	above, _, _ := strings.Cut(page, "<h2>"+title+"</h2>")
	addresses := regexp.MustCompile(`/equipment/answer\?question=\w+`).FindAllString(above, -1)
	return addresses[len(addresses)-1]
}

func TestAnAnswerIsOnlyForTheUnitsThatAreTicked(t *testing.T) {
	// A station that only reads will not fetch its flow settings, so they become questions.
	b := withSite(t, serveStation(t, sim.Scenario{Boxes: 4}, sim.Options{ReadOnly: true}))
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, ">stale<", "unknown")
	question := b.questionAbout("Maximum flow")
	b.post(question, "answer", "900").want(http.StatusBadRequest, "tick the equipment")
	b.post(question, "answer", "900", "equipment", "VAV-102").next()
	b.post(question, "answer", "800", "equipment", "VAV-102").want(http.StatusBadRequest, "nothing was saved")
	b.get("/equipment/unit?name=VAV-101").want(http.StatusOK, "waits for maximum flow")
	b.get("/equipment/unit?name=vav+102").want(http.StatusOK, "waits for minimum flow")
}

func TestEquipmentThatIsGivenAKindGetsItsPoints(t *testing.T) {
	b := withOpenRole(t, serveStation(t, sim.Scenario{Boxes: 2}, sim.Options{}))
	b.write("tower.site.yaml", `version: 1
equipment:
  VAV-101: {kind: unknown, ord: 'station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101'}
questions:
  - {about: kind, equipment: [VAV-101], question: "What is it?", candidates: [box]}
`)
	b.post(b.questionAbout("Kind of equipment"), "picked", "box", "equipment", "VAV-101").next()
	b.post("/equipment/unit/values?name=VAV-101").want(http.StatusOK, "Damper command", "°F")
}
