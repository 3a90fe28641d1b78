// Package service answers as nMCP 0.8.8 does on the wire, quirks included,
// for a station modelled by package framework.
package service

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/building/sim/framework"
)

const (
	moduleVersion  = "0.8.8"
	defaultVersion = "4.12.2.16"
	defaultResults = 500
	largestBody    = 1 << 20
	longestAgent   = 64

	tokenHeader = "X-MCP-Token"
	agentHeader = "X-MCP-Agent"
)

// Settings are the properties of the service in the station.
type Settings struct {
	ReadOnly             bool
	MaxResults           int // 500 if zero
	RequireAgent         bool
	RequireApprovedAgent bool
	ApprovedAgents       []string
	NiagaraVersion       string // 4.12.2.16 if empty
}

// Host is where the service finds its station.
type Host interface {
	// Token is the token that the status page gives out.
	Token() (string, error)
	// Accepts reports whether a request may use the token.
	Accepts(token string) (bool, error)
	// Read runs look on the station as it is now.
	Read(look func(*framework.Station)) error
	// Write runs apply, and stores the change so that Replay can repeat it.
	Write(change Change, apply func(*framework.Station)) error
}

type server struct {
	Settings
	host Host
}

// Handler returns the endpoint.
func Handler(host Host, settings Settings) http.Handler {
	settings.MaxResults = cmp.Or(max(settings.MaxResults, 0), defaultResults)
	settings.NiagaraVersion = cmp.Or(settings.NiagaraVersion, defaultVersion)
	return &server{settings, host}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var status int
	var body object
	var err error
	switch r.Method {
	case http.MethodGet:
		status, body, err = s.get()
	case http.MethodPost:
		status, body, err = s.post(r)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if err != nil {
		status = http.StatusInternalServerError
		body = rpcError(nil, internalError, "Internal server error: "+err.Error())
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body)) // a client that has gone needs no answer
}

const blockedMessage = "MCP disabled due to EULA policy"

// blocked reports whether Niagara's licence stops nMCP from serving.
func (s *server) blocked() bool {
	if s.NiagaraVersion == defaultVersion {
		return false
	}
	var major, minor int
	_, _ = fmt.Sscanf(s.NiagaraVersion, "%d.%d", &major, &minor) // what cannot be read counts as 0
	return major > 4 || major == 4 && minor >= 13
}

func (s *server) get() (int, object, error) {
	if s.blocked() {
		return http.StatusServiceUnavailable, object{
			"status", "blocked", "message", blockedMessage, "detectedVersion", s.NiagaraVersion,
			"reason", "The licence of Niagara 4.13 and later restricts AI use",
		}, nil
	}
	token, err := s.host.Token()
	return http.StatusOK, object{
		"status", "ok", "message", "MCP endpoint is running. Use POST for JSON-RPC.",
		"tokenHeader", tokenHeader, "agentHeader", agentHeader,
		"requireAgent", s.RequireAgent, "requireApprovedAgent", s.RequireApprovedAgent,
		"approvedAgents", strings.Join(s.ApprovedAgents, ","), "token", token,
	}, err
}

func (s *server) post(r *http.Request) (int, object, error) {
	if s.blocked() {
		return http.StatusServiceUnavailable, rpcError(nil, unavailable, blockedMessage), nil
	}
	if ok, err := s.host.Accepts(r.Header.Get(tokenHeader)); !ok {
		return http.StatusUnauthorized, object{"error", "Unauthorized", "message", "Missing or invalid X-MCP-Token"}, err
	}
	if status, refusal := s.checkAgent(r.Header.Get(agentHeader)); refusal != nil {
		return status, refusal, nil
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, largestBody+1))
	if err != nil {
		return 0, nil, err
	}
	if len(body) > largestBody {
		body = nil
	}
	reply, err := s.answer(body)
	return http.StatusOK, reply, err
}

var notInAgent = regexp.MustCompile(`[^A-Za-z0-9._@-]`)

func (s *server) checkAgent(header string) (int, object) {
	agent := notInAgent.ReplaceAllString(header, "")
	agent = cmp.Or(agent[:min(len(agent), longestAgent)], "unknown")
	approved := slices.ContainsFunc(s.ApprovedAgents, func(name string) bool { return strings.EqualFold(name, agent) })
	switch {
	case s.RequireAgent && agent == "unknown":
		return http.StatusBadRequest, object{"error", "MissingAgent", "message", "Missing required X-MCP-Agent header"}
	case s.RequireApprovedAgent && !approved:
		return http.StatusForbidden, object{
			"error", "UnapprovedAgent", "message", "X-MCP-Agent is not in approvedAgents allowlist", "agent", agent,
		}
	}
	return http.StatusOK, nil
}
