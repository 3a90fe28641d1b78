package web

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"nmcp/engine"
	"nmcp/internal/app"
	"nmcp/internal/backend"
	"nmcp/internal/config"
	"nmcp/internal/listen"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
	"nmcp/internal/testserver"
	"nmcp/steps"
)

// timeout only bounds a test that is failing.
const timeout = 2 * time.Minute

func TestMain(m *testing.M) {
	// Nothing of the user's may name a server or a model.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`_API_KEY$|_BASE_URL$|^(NMCP_(HOME|MODEL)|MCP_SERVER_URL)$`).MatchString(name) {
			os.Unsetenv(name)
		}
	}
	keyring.MockInitWithError(errors.New("no keyring"))
	os.Exit(m.Run())
}

// bench is a workbench that is being served, with a home of its own.
type bench struct {
	*Workbench
	t    *testing.T
	home string
	// terminal stands for the command line, on the same database.
	terminal *app.App
	// stop returns once the workbench has stopped.
	stop func()
}

func startBench(t *testing.T, simulated bool, configText string) *bench {
	return startBenchOn(t, servers.Selection{Simulated: simulated}, configText)
}

func startBenchOn(t *testing.T, selection servers.Selection, configText string) *bench {
	b := &bench{t: t, home: t.TempDir()}
	b.write("thermostat.yaml", testserver.Profile)
	if configText != "" {
		b.write("config.yaml", configText)
	}
	options := app.Options{Home: b.home, Selection: selection, Version: "1.2.3"}
	warnings := &notice.List{}
	pageOptions := options
	pageOptions.Confined, pageOptions.Warn = true, warnings.Warn
	services := app.New(pageOptions)
	t.Cleanup(services.Close)
	var err error
	b.Workbench, err = Open(services, warnings, listen.Options{})
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- b.Serve(ctx) }()
	b.terminal = app.New(options)
	b.stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-served)
	})
	t.Cleanup(b.terminal.Close)
	t.Cleanup(b.stop)
	return b
}

// withThermostat starts a bench whose one server, hvac, is a thermostat.
func withThermostat(t *testing.T, more string) (*bench, *testserver.Server) {
	server := testserver.Start(t, config.HTTP, testserver.Options{})
	return startBench(t, false, fmt.Sprintf("mcpServers:\n  hvac: {url: %q, profile: thermostat.yaml}\n%s", server.Config.URL, more)), server
}

func modelConfig(model *testserver.Model) string {
	return fmt.Sprintf("llm: {baseUrl: %q, model: scripted}\n", model.URL)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) write(name, text string) string {
	path := filepath.Join(b.home, name)
	must(b.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(b.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func testdata(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(data)
}

// runInTerminal takes a plan as far as it goes, and returns its ID.
func (b *bench) runInTerminal(plan string, yes bool) string {
	b.t.Helper()
	id, err := b.terminal.Plans.Prepare(b.t.Context(), runs.Target{Source: &steps.Source{Name: "plan.yaml", Text: plan}})
	must(b.t, err)
	_, err = b.terminal.Runs.Drive(b.t.Context(), id, backend.DriveOptions{Yes: yes})
	must(b.t, err)
	return id
}

func (b *bench) show(id string) *runs.Run {
	b.t.Helper()
	run, err := b.terminal.Records.Show(b.t.Context(), id)
	must(b.t, err)
	return run
}

func eventually(t *testing.T, what func() string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what())
		}
	}
}

// await waits until the workbench has stopped driving a run, and wants that status of it.
func (b *bench) await(id string, want engine.Status) *runs.Run {
	b.t.Helper()
	run, err := b.background.Wait(b.t.Context(), id)
	must(b.t, err)
	if run.Status != want {
		b.t.Fatalf("run %s is %s (%s), want %s", id, run.Status, run.Error, want)
	}
	return run
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// request is what a page that is signed in would send.
func (b *bench) request(method, address string, body io.Reader) *http.Request {
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.listener.URL()+address, body)
	must(b.t, err)
	request.AddCookie(&b.auth.cookie)
	request.Header.Set(keyHeader, string(b.auth.key))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

func (b *bench) do(request *http.Request) response {
	b.t.Helper()
	transport := &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: timeout}
	reply, err := transport.RoundTrip(request)
	must(b.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(b.t, err)
	return response{b.t, reply.StatusCode, reply.Header, string(body)}
}

func (b *bench) get(address string) response {
	b.t.Helper()
	return b.do(b.request(http.MethodGet, address, nil))
}

// post sends a form of names and values.
func (b *bench) post(address string, fields ...string) response {
	b.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return b.do(b.request(http.MethodPost, address, strings.NewReader(form.Encode())))
}

// want checks the status, and that the page says each of the texts.
func (r response) want(status int, texts ...string) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d:\n%s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			r.t.Fatalf("the page does not say %q:\n%s", text, r.body)
		}
	}
	return r
}

func (r response) lacks(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.t.Fatalf("the page has %q:\n%s", text, r.body)
		}
	}
}

// next is where an action sends the page.
func (r response) next() string {
	r.t.Helper()
	return r.want(http.StatusNoContent).header.Get("HX-Redirect")
}

// run is the ID of the run that an action leads to.
func (r response) run() string {
	r.t.Helper()
	return strings.TrimPrefix(r.next(), "/runs/")
}

// shown is the name of what the page's last form would decide on.
func (r response) shown() string {
	r.t.Helper()
	matches := regexp.MustCompile(`name="shown" value="([^"]*)"`).FindAllStringSubmatch(r.body, -1)
	if matches == nil {
		r.t.Fatalf("the page has nothing to decide on:\n%s", r.body)
	}
	return html.UnescapeString(matches[len(matches)-1][1])
}

// approveAll approves the list that a run's page shows now.
func (b *bench) approveAll(id string) {
	b.t.Helper()
	b.post("/runs/"+id+"/approve", "shown", b.get("/runs/"+id).shown(), "which", "all").next()
}
