package sim

import (
	"net/http"
	"net/http/httptest"

	"nmcp/internal/building/sim/framework"
	"nmcp/internal/building/sim/service"
)

// Path is where a station serves MCP.
const Path = "/nmcp"

// URL is an address for a client that uses Transport. Its host never resolves.
const URL = "http://simulated.invalid" + Path

// Options set up a served station. The zero Options is write mode with no login and no agent checks.
type Options struct {
	ReadOnly           bool
	Token              string // fixed; otherwise the station's own, which changes at a restart
	RequireAgent       bool
	ApprovedAgents     []string // if not nil, no other agent is served
	NiagaraVersion     string   // from 4.13 on, every request is answered with 503
	MaxResults         int      // the cap on lists; 500 if zero
	Username, Password string   // with a username, Niagara's web login stands in front
}

// Handler serves the station at Path.
func (s *Station) Handler(options Options) http.Handler {
	handler := endpoint(host{station: s, fixedToken: options.Token}, service.Settings{
		ReadOnly: options.ReadOnly, MaxResults: options.MaxResults, NiagaraVersion: options.NiagaraVersion,
		RequireAgent: options.RequireAgent, RequireApprovedAgent: options.ApprovedAgents != nil, ApprovedAgents: options.ApprovedAgents,
	})
	if options.Username == "" {
		return handler
	}
	return newLogin(s, options.Username, options.Password, handler)
}

func endpoint(h host, settings service.Settings) http.Handler {
	mcp := service.Handler(h, settings)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != Path {
			http.NotFound(w, r)
			return
		}
		mcp.ServeHTTP(w, r)
	})
}

// Transport reaches the station in this process, with no socket, whatever host a request names.
func (s *Station) Transport() http.RoundTripper {
	return inProcess{endpoint(host{station: s, inProcess: true}, service.Settings{})}
}

type inProcess struct{ handler http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	served := *request
	if served.Body == nil {
		served.Body = http.NoBody
	}
	defer served.Body.Close()
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	p.handler.ServeHTTP(recorder, &served)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// host gives the service its station and its token.
type host struct {
	station    *Station
	fixedToken string
	inProcess  bool
}

func (h host) Token() (token string, err error) {
	if h.fixedToken != "" {
		return h.fixedToken, nil
	}
	err = h.station.read(func() { token = h.station.token() })
	return token, err
}

func (h host) Accepts(token string) (bool, error) {
	if h.inProcess && h.station.hasIssued(token) {
		return true, nil
	}
	current, err := h.Token()
	return err == nil && token == current, err
}

func (s *Station) hasIssued(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.issued[token]
}

func (h host) Read(look func(*framework.Station)) error {
	return h.station.read(func() { look(h.station.building.Station) })
}

func (h host) Write(change service.Change, apply func(*framework.Station)) error {
	return h.station.write(entry{Change: &change}, func() { apply(h.station.building.Station) })
}
