package connect_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"nmcp/internal/building/sim"
	"nmcp/internal/config"
	"nmcp/internal/connect"
)

// The password has what SCRAM escapes in names, what a form would decode, and what NFKC changes.
const stationUser, stationPassword = "a=b,c", "p=a,s+s ﬁ%26"

var (
	stationInfo = connect.Request{Tool: "nmcp.station.info"}
	setRuleset  = connect.Request{Tool: "nmcp.haystack.setRuleset", Args: object{"content": `{"rules":[]}`}, Write: true}
	withLogin   = sim.Options{Username: stationUser, Password: stationPassword}
)

type exchange struct {
	request string // headers and body
	status  int
}

// station is the simulated station on loopback, with a record of its traffic.
type station struct {
	*sim.Station
	entry config.Server

	mu        sync.Mutex
	exchanges []exchange
	tamper    func(reply string) string
}

func startStation(t *testing.T, options sim.Options) *station {
	t.Helper()
	simulated, err := sim.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s, handler := &station{Station: simulated}, simulated.Handler(options)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request strings.Builder
		_ = r.Header.Write(&request)
		body, _ := io.ReadAll(io.TeeReader(r.Body, &request))
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, r)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.exchanges = append(s.exchanges, exchange{request.String(), reply.Code})
		for name, values := range reply.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(reply.Code)
		text := reply.Body.String()
		if s.tamper != nil {
			text = s.tamper(text)
		}
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(func() { server.Close(); _ = simulated.Close() })
	s.entry = config.Server{Name: "station", URL: server.URL + sim.Path, Username: options.Username, Password: options.Password}
	if options.Username == "" {
		s.entry.Token = simulated.Token()
	}
	return s
}

// statuses are the answers to the requests that held some text.
func (s *station) statuses(text string) (statuses []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, exchange := range s.exchanges {
		if strings.Contains(exchange.request, text) {
			statuses = append(statuses, exchange.status)
		}
	}
	return statuses
}

func TestStationLoginIsRenewed(t *testing.T) {
	t.Parallel()
	s := startStation(t, withLogin)
	conn := dial(t, s.entry, connect.Options{})
	if got := len(names(t, conn)); got != 41 {
		t.Errorf("%d tools", got)
	}
	succeed(t, conn, setRuleset)
	s.ExpireSessions()
	succeed(t, conn, setRuleset)
	if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	succeed(t, conn, setRuleset)
	if got, want := s.statuses(setRuleset.Tool), []int{200, 302, 200, 302, 200}; !slices.Equal(got, want) {
		t.Errorf("the three writes were answered %v, want %v", got, want)
	}
	if got := len(s.statuses("sendClientFinalMessage")); got != 3 {
		t.Errorf("%d logins, want 3", got)
	}
	if leaks := append(s.statuses(stationPassword), s.statuses("Basic ")...); len(leaks) > 0 {
		t.Errorf("the password was sent %d times", len(leaks))
	}
}

func TestCallsThatExpireTogetherShareOneLogin(t *testing.T) {
	t.Parallel()
	s := startStation(t, withLogin)
	s.entry.MaxInFlight, s.entry.Token = 8, "stale since the last restart"
	conn := dial(t, s.entry, connect.Options{})
	s.ExpireSessions()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if got := fateOf(conn.Call(t.Context(), stationInfo)); got != answered {
				t.Errorf("the call is %s", got)
			}
		})
	}
	calls.Wait()
	if got := len(s.statuses("sendClientFinalMessage")); got != 2 {
		t.Errorf("%d logins, want 2", got)
	}
}

func TestWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	s := startStation(t, withLogin)
	s.entry.Password = "guess"
	if err := wantDialError(t, s.entry, connect.Options{}, "refused the login", "check username and password"); connect.Transient(err) {
		t.Errorf("%v: retries would lock the account", err)
	}
	if got := len(s.statuses("sendClientFinalMessage")); got != 1 {
		t.Errorf("%d attempts", got)
	}
}

func TestServerMustProveThatItKnowsThePassword(t *testing.T) {
	t.Parallel()
	s := startStation(t, withLogin)
	conn := dial(t, s.entry, connect.Options{})
	s.mu.Lock()
	s.tamper = func(reply string) string {
		if strings.HasPrefix(reply, "v=") {
			return "v=" + base64.StdEncoding.EncodeToString(make([]byte, 32))
		}
		return reply
	}
	s.mu.Unlock()
	s.ExpireSessions()
	for range 3 {
		_, err := conn.Call(t.Context(), setRuleset)
		wantError(t, err, "could not prove")
		if !connect.Unsent(err) {
			t.Errorf("%v should be unsent", err)
		}
	}
	if got := s.statuses(setRuleset.Tool); slices.Contains(got, http.StatusOK) {
		t.Errorf("the writes were answered %v", got)
	}
	if got := len(s.statuses("sendClientFinalMessage")); got != 2 {
		t.Errorf("%d logins, want no more after the one that failed", got)
	}
}

func TestStationRefusesTheConnection(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		options sim.Options
		change  func(*config.Server)
		want    []string
	}{
		"wrong token":      {change: func(s *config.Server) { s.Token = "wrong" }, want: []string{"refused the token", "set username and password"}},
		"no token":         {change: func(s *config.Server) { s.Token = "" }, want: []string{"refused the token"}},
		"no login":         {withLogin, func(s *config.Server) { s.Username = "" }, []string{"set username and password"}},
		"missing agent":    {sim.Options{RequireAgent: true}, func(s *config.Server) { s.Agent = "unknown" }, []string{"requires an agent name", "set agent"}},
		"unapproved agent": {options: sim.Options{RequireAgent: true, ApprovedAgents: []string{"other"}}, want: []string{`agent "nmcp"`, "approvedAgents"}},
		"/mcp":             {change: func(s *config.Server) { s.URL = strings.Replace(s.URL, "/nmcp", "/mcp", 1) }, want: []string{"at /nmcp, not /mcp"}},
		"/mcp, with login": {withLogin, func(s *config.Server) { s.URL = strings.Replace(s.URL, "/nmcp", "/mcp", 1) }, []string{"at /nmcp, not /mcp"}},
		"4.13":             {options: sim.Options{NiagaraVersion: "4.13.0"}, want: []string{"503", "EULA", "licence restricts"}},
		"4.15, with login": {options: sim.Options{NiagaraVersion: "4.15.1", Username: "u", Password: "password"}, want: []string{"licence restricts"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startStation(t, test.options)
			if test.change != nil {
				test.change(&s.entry)
			}
			if err := wantDialError(t, s.entry, connect.Options{StateDir: t.TempDir()}, test.want...); connect.Transient(err) {
				t.Errorf("%v will not pass", err)
			}
		})
	}
}

func TestStationRefusesACall(t *testing.T) {
	t.Parallel()
	conn := dial(t, startStation(t, sim.Options{ReadOnly: true}).entry, connect.Options{})
	outside := object{"ord": "station:|slot:/Elsewhere"}
	for _, test := range []struct {
		request connect.Request
		want    []string
	}{
		{setRuleset, []string{"read-only mode; to allow writes, open the nMCP service's slot sheet"}},
		{connect.Request{Tool: "nmcp.point.read", Args: outside}, []string{"slot:/Elsewhere; use a path under", "station:|slot:/Drivers, station:|slot:/Services"}},
		{connect.Request{Tool: "nmcp.point.read"}, []string{"Missing required argument: ord"}},
	} {
		result, err := conn.Call(t.Context(), test.request)
		if fateOf(result, err) != failed || strings.Contains(result.Text, "{") {
			t.Errorf("%s: %v %s", test.request.Tool, err, result.Text)
		}
		wantText(t, result.Text, test.want...)
	}
	if roots, err := conn.AllowedRoots(t.Context()); len(roots) != 3 {
		t.Errorf("roots %v, %v", roots, err)
	}
}

func TestStationInProcess(t *testing.T) {
	t.Parallel()
	s := startStation(t, sim.Options{})
	succeed(t, dial(t, config.Server{URL: sim.URL, Token: s.Token()}, connect.Options{Transport: s.Transport()}), setRuleset)
	if got := s.statuses(""); len(got) > 0 {
		t.Errorf("%d requests took the network", len(got))
	}
}
