package playbooks_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/playtest"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
)

var slowBoxes = flag.Int("boxes", 200, "the size of BenchmarkSlowStation's building")

// meteredStation answers one call at a time, and each takes latency on the simulated clock.
type meteredStation struct {
	*sim.Station
	latency time.Duration
	// looks gets a value when the driver reads the clock.
	looks chan struct{}

	mu    sync.Mutex
	calls map[string]int
	total int
	// held has the points that are overridden, and lastRead when each air handler's sensors were last read.
	held     map[string]bool
	lastRead map[string]time.Time
	// guardGap is the longest time between two readings of a guard, while a box that it guards was overridden.
	guardGap time.Duration
}

func (s *meteredStation) RoundTrip(request *http.Request) (*http.Response, error) {
	var message struct {
		Params struct {
			Name      string
			Arguments map[string]any
		}
	}
	if request.Body != nil {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		_ = json.Unmarshal(body, &message)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if tool := message.Params.Name; tool != "" {
		s.calls[tool]++
		s.total++
		if err := s.takeTime(); err != nil {
			return nil, err
		}
		s.watchGuards(tool, message.Params.Arguments)
	}
	return s.Transport().RoundTrip(request)
}

// now is the driver's clock.
func (s *meteredStation) now() time.Time {
	select {
	case s.looks <- struct{}{}:
	default:
	}
	return s.Now()
}

// takeTime moves the clock on by the latency. A real call would leave the driver ample time to deal with the last reply,
// so it first waits for that. While guards run, the driver reads the clock before it decides, and again before it waits.
func (s *meteredStation) takeTime() error {
	if s.latency == 0 {
		return nil
	}
	for i := 0; i < cap(s.looks) && len(s.lastRead) > 0; i++ {
		select {
		case <-s.looks:
		case <-time.After(200 * time.Millisecond):
		}
	}
	// The calls that the driver has just made join the queue.
	runtime.Gosched()
	err := s.AdvanceTo(s.Now().Add(s.latency))
	for len(s.looks) > 0 {
		<-s.looks
	}
	return err
}

// watchGuards times the searches of each air handler's sensors. The boxes VAV-… are AHU-1's, and VAV_… AHU-2's.
func (s *meteredStation) watchGuards(tool string, args map[string]any) {
	ord, _ := args["ord"].(string)
	root, _ := args["root"].(string)
	switch {
	case tool == "nmcp.point.override" && args["value"] == nil:
		delete(s.held, ord)
	case tool == "nmcp.point.override":
		s.held[ord] = true
	case tool == "nmcp.point.search" && strings.Contains(root, "/AHU"):
		s.lastRead[root] = s.Now()
	}
	for root, at := range s.lastRead {
		for held := range s.held {
			if strings.Contains(held, "/VAV_") != strings.Contains(root, "1/points") {
				s.guardGap = max(s.guardGap, s.Now().Sub(at))
			}
		}
	}
}

// airflowRun is what a run of vav-airflow asked of the station.
type airflowRun struct {
	*meteredStation
	discovery int
	// sampleDelay is the most by which a sample came later than its interval after the one before.
	sampleDelay time.Duration
	mostAtOnce  int
	slowed      bool
	took        time.Duration
}

// runAirflow discovers a healthy building and tests every box, which must pass.
func runAirflow(t testing.TB, boxes int, latency time.Duration, inputs map[string]any) *airflowRun {
	home, environment := t.TempDir(), &servers.Environment{}
	a := app.New(app.Options{Home: home})
	defer a.Close()
	noVariables := func(string) (string, bool) { return "", false }
	services := a.Tests.NewServices(playtest.BenchOptions{Home: home, Config: &config.Config{StateDir: home, Getenv: noVariables}, Environment: environment})
	defer services.Close()
	if err := services.Simulator.Reset(sim.Scenario{Boxes: boxes}, nil); err != nil {
		t.Fatal(err)
	}
	station, err := services.Simulator.Station()
	if err != nil {
		t.Fatal(err)
	}
	r := &airflowRun{meteredStation: &meteredStation{Station: station, looks: make(chan struct{}, 2), calls: map[string]int{}, held: map[string]bool{}, lastRead: map[string]time.Time{}}}
	entry := config.Server{Name: servers.SimulatedName, Transport: config.HTTP, URL: sim.URL, Token: station.Token()}
	options := connect.Options{Vendor: niagara.Vendor(), Transport: r.meteredStation, StateDir: home, Getenv: noVariables}
	*environment = servers.Environment{Pool: servers.NewPool([]config.Server{entry}, options, ""), Now: r.now, Skip: station.AdvanceTo}
	defer environment.Pool.Close()

	id, err := services.Runs.Plans.Prepare(t.Context(), runs.Target{Name: "vav-airflow", Inputs: runs.Inputs{Values: inputs}})
	if err != nil {
		t.Fatal(err)
	}
	r.discovery, r.latency = r.total, latency
	began := station.Now()
	run, err := services.Runs.Drive(t.Context(), id, backend.DriveOptions{Yes: true, OnEvent: r.observer()})
	if err != nil {
		t.Fatal(err)
	}
	r.took = station.Now().Sub(began)
	if run.Status != engine.Done {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	for _, check := range run.Checks {
		if check.Verdict != engine.Pass && check.Verdict != engine.Skipped {
			t.Errorf("%s: %s: %s %s %v", check.Subject, check.Name, check.Verdict, check.Reason, check.Evidence)
		}
	}
	return r
}

func (r *airflowRun) observer() func(engine.Event) {
	sampled, running := map[string]time.Time{}, map[string]bool{}
	return func(e engine.Event) {
		item, inner, _ := strings.Cut(e.Step, "/")
		switch {
		case e.Kind == engine.KindSlowed:
			r.slowed = true
		case e.Kind == engine.KindEnded && inner == "":
			delete(running, item)
		case e.Kind == engine.KindSampled && strings.HasSuffix(inner, "/watch"):
			running[item] = true
			r.mostAtOnce = max(r.mostAtOnce, len(running))
			if last, isSampled := sampled[e.Step]; isSampled {
				r.sampleDelay = max(r.sampleDelay, e.At.Sub(last)-sampleInterval(inner))
			}
			sampled[e.Step] = e.At
		}
	}
}

func sampleInterval(step string) time.Duration {
	switch {
	case strings.HasPrefix(step, "baseline"):
		return 30 * time.Second
	case strings.HasPrefix(step, "released"):
		return 20 * time.Second
	}
	return 15 * time.Second
}

func TestAirflowSparesTheStation(t *testing.T) {
	const mostCalls = 7757 / 2
	r := runAirflow(t, 24, 0, nil)
	t.Logf("%d calls, %d of them in discovery: %v", r.total, r.discovery, r.calls)
	if r.total > mostCalls {
		t.Errorf("%d calls, want at most %d", r.total, mostCalls)
	}
}

// BenchmarkAirflowCalls gives the count that TestAirflowSparesTheStation bounds.
func BenchmarkAirflowCalls(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(runAirflow(b, 24, 0, nil).total), "calls")
	}
}

// BenchmarkSlowStation asks for 25 boxes at once. Its times are on the simulated clock.
func BenchmarkSlowStation(b *testing.B) {
	for _, latency := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, time.Second} {
		b.Run(fmt.Sprint(latency), func(b *testing.B) {
			for b.Loop() {
				r := runAirflow(b, *slowBoxes, latency, map[string]any{"parallel": 25, "parallel_percent": 100})
				b.ReportMetric(r.guardGap.Seconds(), "guard-gap-s")
				b.ReportMetric(r.sampleDelay.Seconds(), "sample-delay-s")
				b.ReportMetric(float64(r.mostAtOnce), "at-once")
				b.ReportMetric(r.took.Hours(), "hours")
				b.Logf("slowed: %v, %d calls", r.slowed, r.total)
			}
		})
	}
}
